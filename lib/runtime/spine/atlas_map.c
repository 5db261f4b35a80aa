/* Where a region's image lies on its page. */
#include "qskin/atlas.h"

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
