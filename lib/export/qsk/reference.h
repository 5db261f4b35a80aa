/* Poses and skins a model in plain double arithmetic, which gives the same bits on every machine. The runtime's
 * kernels do not, so whatever decides a file's bytes, or a verdict on them, comes through here. */
#ifndef QS_EXPORT_QSK_REFERENCE_H
#define QS_EXPORT_QSK_REFERENCE_H

#include "runtime/model/moves.h"

/* Arithmetic on these rounds as it does on plain doubles. */
typedef double qsk_pair __attribute__((vector_size(2 * sizeof(double))));

/* Three axes and an origin. The fourth row is 0, and is there for the vector units. */
typedef union qsk_matrix {
    double columns[4][4];
    qsk_pair pairs[4][2];
} qsk_matrix;

/* The vertices of all the meshes, numbered consecutively, and their weights. */
typedef struct qsk_reference {
    const qs_model *model;
    uint32_t vertex_count;
    size_t *starts;       /* where each vertex's weights start, and then where the last ones end */
    uint32_t *joints;     /* the joint of each weight */
    double (*weights)[4]; /* weight times the position in the bind pose, then the weight */
    qsk_matrix *inverse_binds;
    /* A joint's radius is the greatest distance, in its own space, to a position that it weights, or -1 if it weights
     * none. Its lever is the same with each distance multiplied by its weight. */
    double *radii, *levers;
    bool *morphed; /* for each joint, whether a morph moves any of its vertices */
    qs_move_index morphs;
    double *morph_lengths; /* each morph's longest move */
} qsk_reference;

/* Fails for a model that has no local poses, or whose clips stay packed. */
bool qs_qsk_reference(qsk_reference *reference, const qs_model *model, qs_arena *arena, qs_error *err);

/* A weight's position in its joint's space. */
void qs_qsk_offset(const qs_model *model, const qs_mesh_data *mesh, uint32_t weight, double offset[3]);

typedef struct qsk_pose {
    qsk_matrix *joints;     /* the model's and, after them, the clip's */
    qsk_matrix *palette;    /* each of the model's after its inverse bind */
    double (*locals)[3][4]; /* by QS_CURVE_* property */
    double *morphs;
    const bool *only; /* the joints that curves are to pose, with all their ancestors; or NULL for all */
} qsk_pose;

/* The pose serves only this clip, for as long as its keys stay the same. */
bool qs_qsk_pose_room(qsk_pose *pose, const qsk_reference *reference, const qs_clip_data *clip, qs_arena *arena,
                      qs_error *err);
/* `at` is a frame number for evenly spaced keyframes, or a time for curves. Without a clip it is the rest pose. The
 * clip may belong to another model with the same skeleton. */
void qs_qsk_pose(const qsk_reference *reference, const qs_clip_data *clip, double at, const qsk_pose *pose);

/* A cubic rotation is not normalised. */
void qs_qsk_evaluate(const qs_curve *curve, qs_curve_place at, bool one_scale, double *out);

/* An upper bound on how much the matrix lengthens any vector. It is exact if the axes are at right angles. */
double qs_qsk_largest_scale(const qsk_matrix *matrix);

static inline bool qsk_has_curves(const qs_clip_data *clip)
{
    return clip && clip->sample;
}

/* What a model that is not stretched makes of three scales. */
static inline float qsk_one_scale(const float scales[3])
{
    bool equal = scales[0] == scales[1] && scales[1] == scales[2];
    return equal ? scales[0] : (float)(((double)scales[0] + scales[1] + scales[2]) / 3);
}

static inline double qsk_squared(const double v[3])
{
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
}

static inline double qsk_length(const double v[3])
{
    return sqrt(qsk_squared(v));
}

/* Unlike fmax and fmin, these need no call. */
static inline double qsk_larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double qsk_smaller(double a, double b)
{
    return a < b ? a : b;
}

/* Adds the image of `v`, whose last number is 1 for a point and 0 for a direction, or those times a weight. */
static inline void qsk_add_image(double sum[4], const qsk_matrix *matrix, const double v[4])
{
    const qsk_pair(*m)[2] = matrix->pairs;
    qsk_pair xy = (m[0][0] * v[0] + m[1][0] * v[1]) + (m[2][0] * v[2] + m[3][0] * v[3]);
    qsk_pair z = (m[0][1] * v[0] + m[1][1] * v[1]) + (m[2][1] * v[2] + m[3][1] * v[3]);
    sum[0] += xy[0];
    sum[1] += xy[1];
    sum[2] += z[0];
}

static inline qsk_matrix qsk_difference(const qsk_matrix *a, const qsk_matrix *b)
{
    qsk_matrix difference;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++)
        difference.pairs[i / 2][i % 2] = a->pairs[i / 2][i % 2] - b->pairs[i / 2][i % 2];
    return difference;
}

static inline bool qsk_is_posed(const qsk_pose *pose, uint32_t joint)
{
    return !pose->only || pose->only[joint];
}

/* Adds what one of a vertex's morphs does to it in the pose, at this weight. */
void qs_qsk_add_move(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex, const qs_vertex_move *move,
                     double amount, double sum[4]);

static inline void qsk_skin_unmorphed(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex,
                                      double position[4])
{
    double sum[4] = { 0, 0, 0, 0 };
    for (size_t p = reference->starts[vertex]; p < reference->starts[vertex + 1]; p++)
        qsk_add_image(sum, &pose->palette[reference->joints[p]], reference->weights[p]);
    for (int i = 0; i < 4; i++)
        position[i] = sum[i];
}

/* Adds what all the pose's morphs do to the vertex. */
void qs_qsk_add_morphs(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex, double sum[4]);

static inline void qsk_skin(const qsk_reference *reference, const qsk_pose *pose, uint32_t vertex, double position[4])
{
    qsk_skin_unmorphed(reference, pose, vertex, position);
    if (reference->morphs.starts[vertex] < reference->morphs.starts[vertex + 1])
        qs_qsk_add_morphs(reference, pose, vertex, position);
}

typedef struct qsk_box {
    double low[3], high[3];
} qsk_box;

#define QSK_EMPTY_BOX ((qsk_box){ { INFINITY, INFINITY, INFINITY }, { -INFINITY, -INFINITY, -INFINITY } })

static inline void qsk_box_include(qsk_box *box, const double point[3])
{
    for (int i = 0; i < 3; i++) {
        box->low[i] = point[i] < box->low[i] ? point[i] : box->low[i];
        box->high[i] = point[i] > box->high[i] ? point[i] : box->high[i];
    }
}

#endif
