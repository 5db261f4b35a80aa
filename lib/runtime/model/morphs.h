/* An instance's own copy of the weights and normals that morphs move. */
#ifndef QS_RUNTIME_MODEL_MORPHS_H
#define QS_RUNTIME_MODEL_MORPHS_H

#include "runtime/model/model.h"

typedef struct qs_morpher {
    qs_draw *draws; /* NULL if the model has no morphs */
    float *weights; /* that the draws show */
} qs_morpher;

/* It starts with every weight at 0. */
bool qs_morpher_init(qs_morpher *morpher, const qs_model *model, qs_arena *arena, qs_error *err);
/* Costs a step for each vertex of each target that was or is in use, in the meshes whose weights change. */
void qs_morpher_set(qs_morpher *morpher, const qs_model *model, const float *weights);

#endif
