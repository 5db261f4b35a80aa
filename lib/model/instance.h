/* The inside of an instance. */
#ifndef QS_MODEL_INSTANCE_H
#define QS_MODEL_INSTANCE_H

#include "model/model.h"

struct qs_instance {
    const qs_model *model;
    qs_arena arena;
    qs_transform *joints;  /* with room for QS_POSE_PADDING more, so that SIMD code needs no tail */
    qs_transform *palette; /* the same array as `joints` in a model with an animator */
    const bool *active;    /* NULL if all are */
    const qs_draw *draws;
    uint32_t draw_count, vertex_count;
    void *state; /* the animator's, or else scratch for sampling */
};

enum { QS_POSE_PADDING = 8 };

#endif
