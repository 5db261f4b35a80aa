/* A Spine texture atlas, in the layout of 3.x or of 4.x: which part of which image each qs_draw.region is.
 * It never changes once loaded. Loading reads the text alone, and opens no image.
 *
 * qs_spine_triangles does all that drawing needs of an atlas. To do it yourself, find a draw's region, and map each of
 * its mesh's UVs with qs_atlas_map. The packer may have trimmed the image's empty margins. That never moves the
 * vertices of a mesh, but it does shrink a quad (see qs_spine_mesh_is_quad): pass its four skinned corners and UVs
 * through qs_atlas_trim_quad before mapping them. */
#ifndef QSKIN_ATLAS_H
#define QSKIN_ATLAS_H

#include "load.h"

typedef struct qs_atlas qs_atlas;

typedef struct qs_atlas_page {
    const char *image;      /* a file name as the atlas gives it: check where it leads before opening it */
    uint32_t width, height; /* in pixels; 0 if the atlas gives none, and then the image's own size applies */
    bool premultiplied;     /* also false if the atlas does not say, as in 3.x */
    bool states_alpha;      /* whether the atlas states `premultiplied`, as 4.x always does */
    bool nearest;           /* the page asks for magnification without filtering */
    bool repeat_x, repeat_y;
} qs_atlas_page;

/* Where one image lies on a page. Positions and sizes are in pixels, from the page's top left. */
typedef struct qs_atlas_region {
    const char *name; /* without spaces at its ends */
    uint32_t page;
    uint32_t x, y;
    uint32_t width, height;           /* after trimming and before rotation, so swapped on the page at 90 and 270 */
    uint32_t full_width, full_height; /* before trimming; above 0 */
    int32_t left, bottom;             /* the margins that were trimmed from those two sides */
    uint32_t rotation;                /* 0, 90, 180 or 270 degrees counter-clockwise */
    int32_t index;                    /* the number of an image in a numbered series, or -1 */
} qs_atlas_region;

QS_API qs_atlas *qs_atlas_load(const qs_source *source, const qs_load_opts *opts, qs_error *err);
/* Accepts NULL. */
QS_API void qs_atlas_free(qs_atlas *atlas);

/* What these return lives as long as the atlas. An index out of range gives NULL. */
QS_API uint32_t qs_atlas_page_count(const qs_atlas *atlas);
QS_API const qs_atlas_page *qs_atlas_page_at(const qs_atlas *atlas, uint32_t index);
QS_API uint32_t qs_atlas_region_count(const qs_atlas *atlas);
QS_API const qs_atlas_region *qs_atlas_region_at(const qs_atlas *atlas, uint32_t index);
/* The first region with that name, or NULL. Spaces at the ends of a name count only where regions differ by them. */
QS_API const qs_atlas_region *qs_atlas_find(const qs_atlas *atlas, const char *name);

/* Takes a UV over the untrimmed image (v = 0 at the top) to pixels on the page. Divide by the page's size for a
 * texture coordinate. The map is affine. `pixel` may be `uv`. */
QS_API void qs_atlas_map(const qs_atlas_region *region, const float uv[2], float pixel[2]);

/* Shrinks a quad in place to the part that trimming kept. Both arrays hold its four corners in the mesh's order:
 * `positions` three floats each, as from qs_skin, and `uvs` two floats each. `uvs` is only written. */
QS_API void qs_atlas_trim_quad(const qs_atlas_region *region, float positions[12], float uvs[8]);

#endif
