/* Laying a model's morphs out beside its blocks. */
#ifndef QS_RUNTIME_SKIN_PATCHES_H
#define QS_RUNTIME_SKIN_PATCHES_H

#include "runtime/skin/layout.h"

/* What one morph does to one vertex. */
typedef struct qs_vertex_move {
    const struct qs_morph_target *target;
    uint32_t index, first_move; /* in the target's vertices, and in its moves */
} qs_vertex_move;

/* The model's targets, regrouped by vertex of the whole draw list. */
typedef struct qs_move_index {
    const uint32_t *starts; /* of each vertex's moves, and their end */
    const qs_vertex_move *moves;
    const uint32_t *draws; /* of each vertex */
    const bool *uneven;    /* for each vertex, whether some morph moves its weights by different amounts */
    uint32_t *patch_of;    /* scratch: a zero for each morph */
    bool turns_tangents;
} qs_move_index;

/* In the loader's scratch memory. */
bool qs_index_moves(qs_move_index *index, qs_loader *loader, const qs_layout_plan *plan);

/* Gives a finished run its patches, if any morph moves a vertex of it. */
bool qs_patch_run(qs_block_run *run, const qs_move_index *index, qs_loader *loader, const qs_layout_plan *plan);

#endif
