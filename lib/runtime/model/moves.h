/* A model's morph targets, regrouped by vertex. */
#ifndef QS_RUNTIME_MODEL_MOVES_H
#define QS_RUNTIME_MODEL_MOVES_H

#include "runtime/model/model.h"

/* What one morph does to one vertex. */
typedef struct qs_vertex_move {
    const qs_morph_target *target;
    uint32_t index, first_move; /* in the target's vertices, and in its moves */
} qs_vertex_move;

/* Vertices are numbered through all the meshes. A vertex's moves are in the order of its mesh's targets. */
typedef struct qs_move_index {
    const uint32_t *starts; /* of each vertex's moves, and their end */
    const qs_vertex_move *moves;
    const bool *uneven; /* for each vertex, whether some morph moves its weights by different amounts */
} qs_move_index;

bool qs_index_moves(qs_move_index *index, const qs_model *model, qs_arena *arena, qs_error *err);

#endif
