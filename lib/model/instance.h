/* The inside of an instance. */
#ifndef QS_MODEL_INSTANCE_H
#define QS_MODEL_INSTANCE_H

#include "model/model.h"

struct qs_instance {
    const qs_model *model;
    qs_arena arena;
    qs_transform *joints;  /* padded, and with the identity at index -1 */
    qs_transform *palette; /* the same array as `joints` in a model with an animator */
    const bool *active;    /* NULL if all are */
    const qs_draw *draws;
    uint32_t draw_count, vertex_count;
    void *state; /* the animator's */

    /* For keyed clips. */
    const struct qs_pose_kernels *kernels;
    qs_transform *sampled;     /* a row of tracks */
    qs_transform *clip_joints; /* like `joints`, in a clip's own hierarchy */
};

#endif
