#include "runtime/model/material.h"

#include <math.h>
#include <string.h>

#include "runtime/model/model.h"

static const qs_map NO_MAPS[QS_CORE_MAPS] = { QS_MAP_DEFAULTS, QS_MAP_DEFAULTS, QS_MAP_DEFAULTS, QS_MAP_DEFAULTS,
                                              QS_MAP_DEFAULTS };

const qs_material qs_plain_material = { .color = { 1, 1, 1, 1 },
                                        .image = -1,
                                        .alpha_cutoff = 0.5f,
                                        .roughness = 1,
                                        .emissive_strength = 1,
                                        .normal_scale = 1,
                                        .occlusion_strength = 1,
                                        .map_count = QS_CORE_MAPS,
                                        .maps = NO_MAPS,
                                        .extensions = "" };

const float *qs_mesh_uvs(const qs_mesh *mesh, uint32_t uv_set)
{
    return mesh->uv_set_count ? mesh->uv_sets[uv_set < mesh->uv_set_count ? uv_set : 0] : mesh->uvs;
}

bool qs_map_matrix(const qs_map *map, float m[6])
{
    float c = cosf(map->rotation), s = sinf(map->rotation);
    const float rows[6] = { c * map->scale[0],  s * map->scale[1], map->offset[0],
                            -s * map->scale[0], c * map->scale[1], map->offset[1] };
    memcpy(m, rows, sizeof rows);
    return m[0] != 1 || m[1] != 0 || m[2] != 0 || m[3] != 0 || m[4] != 1 || m[5] != 0;
}

void qs_map_apply(const qs_map *map, const float *uvs, size_t count, float *out)
{
    float m[6];
    qs_map_matrix(map, m);
    for (size_t i = 0; i < 2 * count; i += 2) {
        out[i] = m[0] * uvs[i] + m[1] * uvs[i + 1] + m[2];
        out[i + 1] = m[3] * uvs[i] + m[4] * uvs[i + 1] + m[5];
    }
}

const char *qs_map_fault(const qs_map *map, uint32_t image_count)
{
    if (map->image < -1 || map->image >= (int64_t)image_count)
        return "uses an image that the model does not have";
    if (map->uv_set >= QS_MOST_UV_SETS)
        return "reads a set of texture coordinates past the 32nd";
    if ((uint32_t)map->wrap[0] > QS_WRAP_MIRROR || (uint32_t)map->wrap[1] > QS_WRAP_MIRROR ||
        (uint32_t)map->mag_filter > QS_FILTER_LINEAR || (uint32_t)map->min_filter > QS_FILTER_LINEAR_MIPMAP_LINEAR)
        return "has an unknown wrapping or filter";
    float size = fabsf(map->offset[0]) + fabsf(map->offset[1]) + fabsf(map->rotation) + fabsf(map->scale[0]) +
                 fabsf(map->scale[1]);
    return size <= QS_MAX_COORDINATE ? NULL : "has a transform that is not finite, or is over 1e12";
}

const qs_map *qs_leading_map(const qs_material *material)
{
    const qs_map *color = &material->maps[QS_MAP_COLOR], *normal = &material->maps[QS_MAP_NORMAL];
    return color->image < 0 && normal->image >= 0 ? normal : color;
}
