/* Laying a model's morphs out beside its blocks. */
#ifndef QS_RUNTIME_SKIN_PATCHES_H
#define QS_RUNTIME_SKIN_PATCHES_H

#include "runtime/model/moves.h"
#include "runtime/skin/layout.h"

typedef struct qs_patcher {
    qs_loader *loader;
    const qs_model *model;
    qs_move_index index;
    uint32_t *meshes;   /* of each vertex */
    uint32_t *patch_of; /* scratch: a zero for each morph */
    bool turns_tangents;
} qs_patcher;

/* It lives in the loader's scratch memory. */
bool qs_patcher_init(qs_patcher *patcher, qs_loader *loader, const qs_model *model);

/* Gives a finished run its patches, if any morph moves a vertex of it. */
bool qs_patch_run(const qs_patcher *patcher, qs_block_run *run);

#endif
