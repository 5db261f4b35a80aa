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

static bool floats_equal(const float *a, const float *b, size_t count)
{
    while (count && a[count - 1] == b[count - 1])
        count--;
    return count == 0;
}

static bool maps_equal(const qs_map *a, const qs_map *b)
{
    return a->image == b->image && a->uv_set == b->uv_set && a->wrap[0] == b->wrap[0] && a->wrap[1] == b->wrap[1] &&
           a->mag_filter == b->mag_filter && a->min_filter == b->min_filter && floats_equal(a->offset, b->offset, 2) &&
           a->rotation == b->rotation && floats_equal(a->scale, b->scale, 2);
}

bool qs_materials_equal(const qs_material *a, const qs_material *b)
{
    if (!a || !b || a == b)
        return a == b;
    bool equal = floats_equal(a->color, b->color, 4) && a->alpha_mode == b->alpha_mode &&
                 a->alpha_cutoff == b->alpha_cutoff && a->double_sided == b->double_sided && a->unlit == b->unlit &&
                 a->metallic == b->metallic && a->roughness == b->roughness &&
                 floats_equal(a->emissive, b->emissive, 3) && a->emissive_strength == b->emissive_strength &&
                 a->normal_scale == b->normal_scale && a->occlusion_strength == b->occlusion_strength &&
                 a->map_count == b->map_count && strcmp(a->extensions, b->extensions) == 0;
    for (uint32_t i = 0; equal && i < a->map_count; i++)
        equal = maps_equal(&a->maps[i], &b->maps[i]);
    return equal;
}
