/* The inside of an atlas. */
#ifndef QS_RUNTIME_SPINE_ATLAS_H
#define QS_RUNTIME_SPINE_ATLAS_H

#include "qskin/atlas.h"
#include "runtime/base/arena.h"
#include "runtime/base/names.h"

struct qs_atlas {
    qs_arena arena;
    qs_atlas_page *pages;
    qs_atlas_region *regions;
    uint32_t page_count, region_count;
    qs_names names, spellings; /* of the regions: without the spaces round them, and as their lines have them */
};

#endif
