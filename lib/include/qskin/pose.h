/* Posing as four jobs over the caller's buffers: sample, blend, compose, palette. None allocates or keeps any state,
 * so any thread may run any of them. Buffers need no alignment or padding. The model needs QS_MODEL_LOCAL_POSES. */
#ifndef QSKIN_POSE_H
#define QSKIN_POSE_H

#include "model.h"

enum { QS_REST = -1 }; /* in place of a clip: the rest, bind or setup pose */

enum {
    QS_POSE_LOOP = 1,       /* wrap the time round the clip, instead of clamping it */
    QS_POSE_JOINTS_ONLY = 2 /* the palette is not wanted, and may be left as it was */
};

/* Where a local pose is kept. Leave out the last two if you have no use for them: nothing is then written, and what is
 * read is no stretch, and the morphs at rest. */
typedef struct qs_pose {
    qs_transform *locals; /* one a joint, relative to its parent */
    qs_vec3 *stretches; /* one a joint, used with QS_MODEL_STRETCHED: scales along its axes, on top of its one scale */
    float *morphs;      /* one for each of the model's morphs */
} qs_pose;

typedef struct qs_box {
    qs_vec3 min, max;
} qs_box;

typedef struct qs_sample_job {
    uint32_t size;
    int32_t clip; /* or QS_REST */
    double time;
    uint32_t flags;        /* QS_POSE_LOOP, or 0 */
    uint32_t reserved;     /* 0 */
    qs_pose out;           /* always in the model's hierarchy, whatever the clip's is */
    qs_transform *scratch; /* room for the model's scratch_joints; may be NULL if that is 0 */
} qs_sample_job;

#define QS_SAMPLE_DEFAULTS                                                                                             \
    {                                                                                                                  \
        sizeof(qs_sample_job), QS_REST, 0, 0, 0, { NULL, NULL, NULL }, NULL                                            \
    }

QS_API bool qs_sample(const qs_model *model, const qs_sample_job *job, qs_error *err);

/* Moves the pose below it toward its own: rotations by slerp, the short way, and the rest linearly. */
typedef struct qs_layer {
    uint32_t size;
    float weight; /* from 0 to 1 */
    qs_pose pose;
    const float *joint_weights; /* one a joint, from 0 to 1, which multiply `weight`; or NULL */
    /* With locals here the layer is additive: it moves toward the pose below plus the change from this pose to its
     * own. A rotation r becomes r * inverse(reference) * own, translations and morphs add, and scales multiply. */
    qs_pose reference;
} qs_layer;

#define QS_LAYER_DEFAULTS                                                                                              \
    {                                                                                                                  \
        sizeof(qs_layer), 1, { NULL, NULL, NULL }, NULL,                                                               \
        {                                                                                                              \
            NULL, NULL, NULL                                                                                           \
        }                                                                                                              \
    }

typedef struct qs_blend_job {
    uint32_t size;
    uint32_t layer_count;
    const qs_layer *layers; /* applied in order */
    qs_pose base;           /* what lies under the first; with no locals, the rest pose */
    qs_pose out;            /* may be the base or the first layer's pose, but no later one's */
} qs_blend_job;

#define QS_BLEND_DEFAULTS                                                                                              \
    {                                                                                                                  \
        sizeof(qs_blend_job), 0, NULL, { NULL, NULL, NULL },                                                           \
        {                                                                                                              \
            NULL, NULL, NULL                                                                                           \
        }                                                                                                              \
    }

QS_API bool qs_blend(const qs_model *model, const qs_blend_job *job, qs_error *err);

/* From local to model space. Parents come before their children, so after an edit only that joint and those after it
 * need doing again; the joints before `first` must then be there already. */
typedef struct qs_compose_job {
    uint32_t size;
    uint32_t first, end; /* the joints from `first` up to `end`, or up to the last */
    uint32_t reserved;   /* 0 */
    qs_pose pose;
    qs_transform *joints;
    /* Three rows of four floats a joint, or NULL. Stretches count only with these, and then make the translations in
     * `joints` exact. */
    float *matrices;
} qs_compose_job;

#define QS_COMPOSE_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(qs_compose_job), 0, UINT32_MAX, 0, { NULL, NULL, NULL }, NULL, NULL                                     \
    }

QS_API bool qs_compose(const qs_model *model, const qs_compose_job *job, qs_error *err);

/* Applies the inverse binds. An output may be its input, or NULL if it is not wanted. */
typedef struct qs_palette_job {
    uint32_t size;
    uint32_t reserved; /* 0 */
    const qs_transform *joints;
    qs_transform *palette;
    const float *joint_matrices; /* from qs_compose; or NULL, and `matrices` are made from `joints` */
    float *matrices;
    qs_box *bounds;      /* holds every vertex skinned with `matrices`, or without those with `palette` */
    const float *morphs; /* that the bounds allow for; NULL for those at rest */
} qs_palette_job;

#define QS_PALETTE_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(qs_palette_job), 0, NULL, NULL, NULL, NULL, NULL, NULL                                                  \
    }

QS_API bool qs_palette(const qs_model *model, const qs_palette_job *job, qs_error *err);

#endif
