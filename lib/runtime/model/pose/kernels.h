/* The SIMD kernels that pose keyed clips. They trust their arguments, which the jobs have checked. */
#ifndef QS_RUNTIME_MODEL_POSE_KERNELS_H
#define QS_RUNTIME_MODEL_POSE_KERNELS_H

#include "runtime/math/cpu.h"
#include "runtime/model/pose/curve_bands.h"

enum { QS_WIDEST_CROWD = 8, QS_MATRIX_FLOATS = 12, QS_BLEND_BATCH = 96 };

/* Up to QS_BLEND_BATCH joints of one layer. `out` may be either of the others. Scales are whole, and morphs are not
 * used. */
typedef struct qs_blend_work {
    qs_pose out, below, layer;
    /* Which to mix, and the last again up to a multiple of eight. With stretches, they must be 0, 1, 2 and so on. */
    const uint32_t *joints;
    const float *joint_weights; /* may be NULL */
    float weight;               /* from 0 to 1 */
    size_t count;
} qs_blend_work;

/* Eight transforms, transposed. */
typedef struct qs_transform_block {
    float columns[sizeof(qs_transform) / sizeof(float)][QS_BAND];
} qs_transform_block;

/* An affine map down a chain of joints: where it takes the three axes, and the origin. Fourth elements are 0. */
typedef struct qs_descent {
    float columns[4][4];
} qs_descent;

/* The box in bind space round the weights of one joint. It is laid out as a transform, and loaded like one. */
typedef struct qs_joint_box {
    qs_vec3 centre;
    float used; /* 1, or 0 if the joint has no weights */
    qs_vec3 half;
    float spare;
} qs_joint_box;

typedef struct qs_pose_kernels {
    /* A padded row of tracks, or the local transform of each of the clip's joints. */
    void (*sample_tracks)(qs_transform *tracks, const qs_clip_data *clip, qs_moment moment);
    void (*sample_joints)(qs_transform *locals, const qs_clip_data *clip, qs_moment moment);
    /* Each band's place is its row, if it has a table, and otherwise from qs_place_in_span. */
    void (*apply_bands)(const qs_pose *out, const qs_curve_band *bands, const qs_curve_place *places, size_t count,
                        double time);
    /* Gives each joint the one scale and the stretch that qs_split_scale makes of their product. */
    void (*split_scales)(const qs_pose *pose, size_t count);
    void (*blend)(const qs_blend_work *work);
    /* What an additive layer gives at full weight. `out` is padded. */
    void (*add_change)(qs_transform *out, const qs_transform *below, const qs_transform *reference,
                       const qs_transform *layer, size_t count);
    /* `world` may be `constants` or `locals`. */
    void (*compose)(qs_transform *world, const qs_hierarchy *hierarchy, const qs_transform *constants,
                    const qs_transform *tracks);
    void (*compose_range)(qs_transform *world, const int32_t *parents, const qs_transform *locals, uint32_t first,
                          uint32_t end);
    /* The map from the space of `ancestor`, which may be -1, to the axes of a joint under it, before its scale. */
    void (*find_descent)(qs_descent *map, const int32_t *parents, const qs_pose *pose, int32_t joint, int32_t ancestor);
    /* The links must be those of the joints from `first` up to `end`. `joints` may be the pose's locals. */
    void (*compose_matrices)(qs_transform *joints, float *matrices, const qs_hierarchy *hierarchy, const qs_pose *pose,
                             uint32_t first, uint32_t end);
    /* Applies the inverse binds, in place if wanted; the second gives matrices. */
    void (*make_palette)(qs_transform *out, const qs_transform *joints, const qs_transform_block *inverse_binds,
                         size_t count);
    void (*make_palette_rows)(float *out, const qs_transform *joints, const qs_transform_block *inverse_binds,
                              size_t count);
    void (*multiply_matrices)(float *out, const float *a, const float *b, size_t count);
    /* The box round the joints' boxes, each first grown by `margin` and then moved by its matrix, or with no matrices
     * by its transform. */
    qs_box (*bound)(const qs_joint_box *boxes, float margin, const qs_transform *palette, const float *matrices,
                    size_t count);

    /* Samples and composes `crowd_width` characters. The clip's hierarchy must have steps. */
    void (*crowd)(qs_transform *const *worlds, const qs_moment *moments, const qs_clip_data *clip);
    size_t crowd_width;
    const struct qs_pose_kernels *narrower; /* for what is left of a crowd; or NULL */
} qs_pose_kernels;

extern const qs_pose_kernels qs_pose_simd4;
#ifdef QS_BUILDS_AVX2
extern const qs_pose_kernels qs_pose_avx2;
#endif

#endif
