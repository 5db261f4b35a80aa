/* Loads a Spine atlas, then finds each region and maps a trimmed quad onto its page. */
// seeds: testdata/spine/*.atlas
#include <math.h>
#include <stdlib.h>

#include "fuzz.h"
#include "qskin/atlas.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    qs_atlas *atlas = qs_atlas_load(&(qs_source){ .path = "fuzz.atlas", .data = data, .size = size }, &opts, NULL);
    for (uint32_t i = 0; atlas && i < qs_atlas_region_count(atlas); i++) {
        const qs_atlas_region *region = qs_atlas_find(atlas, qs_atlas_region_at(atlas, i)->name);
        if (!region || !qs_atlas_page_at(atlas, region->page))
            abort();
        float corners[12] = { 0, 0, 0, 0, 1, 0, 1, 1, 0, 1, 0, 0 }, uvs[8];
        qs_atlas_trim_quad(region, corners, uvs);
        qs_atlas_map(region, uvs, uvs);
        if (!isfinite(corners[0] + corners[7] + uvs[0] + uvs[1]))
            abort();
    }
    qs_atlas_free(atlas);
    return 0;
}
