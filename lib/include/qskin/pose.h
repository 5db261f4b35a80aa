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

/* The buffers of a local pose. `stretches` and `morphs` may be NULL. A job then writes nothing to them, and reads them
 * as no stretch and as the morphs' rest weights. */
typedef struct qs_pose {
    qs_transform *locals; /* one a joint, relative to its parent */
    /* With QS_MODEL_STRETCHED, each joint's scales along its own axes, which multiply its uniform scale. */
    qs_vec3 *stretches;
    float *morphs; /* one for each of the model's morphs */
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

/* A layer moves the pose below it toward its own pose. Rotations are blended by slerp along the shorter arc, and
 * everything else linearly. */
typedef struct qs_layer {
    uint32_t size;
    float weight; /* from 0 to 1 */
    qs_pose pose;
    const float *joint_weights; /* one a joint, from 0 to 1, which multiply `weight`; or NULL */
    /* If `reference` has locals, the layer is additive: it adds the change from `reference` to `pose` to the pose
     * below. A rotation r becomes r * inverse(reference) * own, translations and morphs add, and scales multiply. */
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
    qs_pose base;           /* the pose below the first layer; if it has no locals, the rest pose */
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

/* Takes a pose from local space to model space. Parents come before their children, so after an edit only the edited
 * joint and those after it need composing again. The output must then already hold the joints before `first`. */
typedef struct qs_compose_job {
    uint32_t size;
    uint32_t first, end; /* compose from `first` up to but not including `end`, which may be past the last joint */
    uint32_t reserved;   /* 0 */
    qs_pose pose;
    qs_transform *joints;
    /* An output of one 3x4 matrix a joint, row by row, or NULL. The pose's stretches are applied only if this is given,
     * and the translations in `joints` are then exact too. */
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
    qs_box *bounds;      /* gets a box round the vertices as `matrices` skin them, or else as `palette` does */
    const float *morphs; /* the morph weights that the bounds allow for; NULL for the rest weights */
} qs_palette_job;

#define QS_PALETTE_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(qs_palette_job), 0, NULL, NULL, NULL, NULL, NULL, NULL                                                  \
    }

QS_API bool qs_palette(const qs_model *model, const qs_palette_job *job, qs_error *err);

#endif
