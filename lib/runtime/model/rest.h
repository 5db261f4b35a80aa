/* What the rest pose tells of a model whose bind pose may be another. */
#ifndef QS_RUNTIME_MODEL_REST_H
#define QS_RUNTIME_MODEL_REST_H

#include "runtime/model/model.h"

/* Sets the diagonal from the vertices at rest, and QS_MODEL_STRETCHED if unequal scales would show. `scale` gets the
 * most by which a joint's weights grow from the bind pose to the rest pose. The model needs its reach and draws. */
bool qs_measure_rest(qs_loader *loader, qs_model *model, float *scale);

#endif
