/* A mesh's morph targets, regrouped by vertex, which is how a vertex shader needs them. */
#ifndef QS_RUNTIME_BUFFERS_DELTAS_H
#define QS_RUNTIME_BUFFERS_DELTAS_H

#include "runtime/model/model.h"

uint64_t qs_count_deltas(const qs_mesh_data *mesh);
/* Returns where each vertex's deltas start, and then their count, in the arena; or NULL. Writes the deltas too, of
 * `delta_size` bytes each, unless `out` is NULL. */
const uint32_t *qs_group_deltas(const qs_mesh_data *mesh, void *out, size_t delta_size, qs_arena *arena, qs_error *err);

#endif
