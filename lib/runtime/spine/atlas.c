/* Finding an atlas's regions, and where their images lie on its pages. */
#include "runtime/spine/atlas.h"

#include <string.h>

void qs_atlas_free(qs_atlas *atlas)
{
    if (atlas) {
        qs_arena arena = atlas->arena;
        qs_arena_release(&arena);
    }
}

uint32_t qs_atlas_page_count(const qs_atlas *atlas)
{
    return atlas->page_count;
}

const qs_atlas_page *qs_atlas_page_at(const qs_atlas *atlas, uint32_t index)
{
    return index < atlas->page_count ? &atlas->pages[index] : NULL;
}

uint32_t qs_atlas_region_count(const qs_atlas *atlas)
{
    return atlas->region_count;
}

const qs_atlas_region *qs_atlas_region_at(const qs_atlas *atlas, uint32_t index)
{
    return index < atlas->region_count ? &atlas->regions[index] : NULL;
}

/* Like qs_names_find, for the first `length` bytes of the name. */
static int32_t find_start(const qs_names *names, const char *name, size_t length)
{
    size_t low = 0, high = names->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strncmp(names->entries[middle].text, name, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const char *found = low < names->count ? names->entries[low].text : NULL;
    return found && strncmp(found, name, length) == 0 && !found[length] ? names->entries[low].value : -1;
}

const qs_atlas_region *qs_atlas_find(const qs_atlas *atlas, const char *name)
{
    int32_t index = qs_names_find(&atlas->spellings, name);
    if (index < 0) {
        name += strspn(name, " \t");
        size_t length = strlen(name);
        while (length && strchr(" \t", name[length - 1]))
            length--;
        index = find_start(&atlas->names, name, length);
    }
    return index < 0 ? NULL : &atlas->regions[index];
}

void qs_atlas_map(const qs_atlas_region *region, const float uv[2], float pixel[2])
{
    float width = (float)region->width, height = (float)region->height;
    float top = (float)region->full_height - (float)region->bottom - height;
    float x = uv[0] * (float)region->full_width - (float)region->left, y = uv[1] * (float)region->full_height - top;
    const float turned[4][2] = { { x, y }, { y, width - x }, { width - x, height - y }, { height - y, x } };
    const float *within = turned[region->rotation / 90 % 4];
    pixel[0] = (float)region->x + within[0];
    pixel[1] = (float)region->y + within[1];
}

void qs_atlas_trim_quad(const qs_atlas_region *region, float positions[12], float uvs[8])
{
    float full_width = (float)region->full_width, full_height = (float)region->full_height;
    float left = (float)region->left / full_width, right = left + (float)region->width / full_width;
    float bottom = (float)region->bottom / full_height, top = bottom + (float)region->height / full_height;
    const float kept[4][2] = { { left, bottom }, { left, top }, { right, top }, { right, bottom } };
    for (int axis = 0; axis < 3; axis++) {
        float origin = positions[axis], up = positions[3 + axis] - origin, across = positions[9 + axis] - origin;
        for (int corner = 0; corner < 4; corner++)
            positions[3 * corner + axis] = origin + across * kept[corner][0] + up * kept[corner][1];
    }
    for (int corner = 0; corner < 4; corner++) {
        uvs[2 * corner] = kept[corner][0];
        uvs[2 * corner + 1] = 1 - kept[corner][1];
    }
}
