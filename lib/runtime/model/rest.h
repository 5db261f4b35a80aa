/* What the rest pose tells of a model whose bind pose may be another. */
#ifndef QS_RUNTIME_MODEL_REST_H
#define QS_RUNTIME_MODEL_REST_H

#include "runtime/model/model.h"

/* Sets the diagonal from the vertices at rest, and QS_MODEL_STRETCHED if unequal scales would show. `scale` gets the
 * most by which a joint's weights grow from the bind pose to the rest pose. The model needs its reach and draws. */
bool qs_measure_rest(qs_loader *loader, qs_model *model, float *scale);

/* Deciding whether a model is stretched may pose this many joints, and skin this many vertices. */
#define QS_MOST_STRETCH_STEPS 3e7

/* Whether, at some key, a vertex would be off by more than `bearable` of the diagonal if every joint had one scale. A
 * model that is too large to be sure of counts as such. It must have QS_MODEL_STRETCHED meanwhile. */
bool qs_stretch_shows(const qs_model *model, float bearable, bool *shows, qs_error *err);

#endif
