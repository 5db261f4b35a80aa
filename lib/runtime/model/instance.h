/* The inside of an instance. */
#ifndef QS_RUNTIME_MODEL_INSTANCE_H
#define QS_RUNTIME_MODEL_INSTANCE_H

#include "runtime/model/model.h"

struct qs_instance {
    const qs_model *model;
    qs_arena arena;
    qs_transform *joints;  /* padded */
    qs_transform *palette; /* the same array as `joints`, unless the animator makes another */
    float *matrices;       /* NULL unless the model is stretched */
    const float *morphs;   /* NULL if it has none */
    const bool *active;    /* NULL if all are */
    const qs_draw *draws;
    uint32_t draw_count, vertex_count;
    uint32_t dressing; /* counts changes of skin or attachment, each of which outdates the poses mixed before it */
    void *state;       /* the animator's */
};

/* Takes over an empty arena. */
qs_instance *qs_instance_create_in(const qs_model *model, qs_arena arena, qs_error *err);
/* Identities in the instance's arena, padded. */
qs_transform *qs_instance_transforms(qs_instance *instance, size_t count, qs_error *err);

#endif
