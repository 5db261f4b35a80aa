/* How a model looks: its images, its materials, and each mesh's texture coordinates and colours. */
#include <string.h>

#include "runtime/build/builder.h"
#include "runtime/model/material.h"

static bool copy_images(qs_builder *b)
{
    qs_model_image *images = qs_keep(b->loader, b->desc->image_count, sizeof *images);
    for (uint32_t i = 0; images && i < b->desc->image_count; i++) {
        const qs_image_desc *given = &b->desc->images[i];
        if (!(images[i].name = qs_build_name(b, given->name)))
            return false;
        if (!given->data || !given->data_size)
            continue;
        images[i].size = given->data_size;
        if (!(images[i].data = qs_keep_text(b->loader, given->data, given->data_size)))
            return false;
    }
    b->model->images = images;
    b->model->info.image_count = b->desc->image_count;
    return images != NULL;
}

static bool copy_maps(const qs_builder *b, const qs_material_desc *given, qs_part part, qs_material *material)
{
    if (given->map_count && !given->maps)
        return qs_build_reject(b, part, "its maps are missing");
    material->map_count = given->map_count > QS_CORE_MAPS ? given->map_count : QS_CORE_MAPS;
    qs_map *maps = qs_keep_raw(b->loader, material->map_count, sizeof *maps);
    if (!maps)
        return false;
    for (uint32_t i = 0; i < material->map_count; i++)
        maps[i] = i < given->map_count ? given->maps[i] : (qs_map)QS_MAP_DEFAULTS;
    if (!given->map_count) {
        maps[QS_MAP_COLOR].image = given->image;
        memcpy(maps[QS_MAP_COLOR].wrap, given->wrap, sizeof given->wrap);
    }
    for (uint32_t i = 0; i < material->map_count; i++)
        if (qs_map_fault(&maps[i], b->desc->image_count))
            return qs_build_reject(b, part, "map %u %s", i, qs_map_fault(&maps[i], b->desc->image_count));
    material->maps = maps;
    material->image = maps[QS_MAP_COLOR].image;
    memcpy(material->wrap, maps[QS_MAP_COLOR].wrap, sizeof material->wrap);
    return true;
}

static bool copy_material(const qs_builder *b, const qs_material_desc *given, uint32_t index, qs_material *material)
{
    qs_part part = { QS_PART_MATERIAL, index, 0 };
    const float factors[] = { given->alpha_cutoff,      given->metallic,     given->roughness,
                              given->emissive_strength, given->normal_scale, given->occlusion_strength };
    if ((uint32_t)given->alpha_mode > QS_ALPHA_BLEND)
        return qs_build_reject(b, part, "its alpha mode is unknown");
    if (qs_first_unusable(given->color, 4) < 4 || qs_first_unusable(given->emissive, 3) < 3 ||
        qs_first_unusable(factors, QS_COUNT(factors)) < QS_COUNT(factors))
        return qs_build_reject(b, part, "one of its colours or factors " QS_UNUSABLE);
    *material = (qs_material){ .alpha_mode = given->alpha_mode,
                               .alpha_cutoff = given->alpha_cutoff,
                               .double_sided = given->double_sided != 0,
                               .unlit = given->unlit != 0,
                               .metallic = given->metallic,
                               .roughness = given->roughness,
                               .emissive_strength = given->emissive_strength,
                               .normal_scale = given->normal_scale,
                               .occlusion_strength = given->occlusion_strength,
                               .extensions = qs_build_name(b, given->extensions) };
    memcpy(material->color, given->color, sizeof given->color);
    memcpy(material->emissive, given->emissive, sizeof given->emissive);
    return material->extensions && copy_maps(b, given, part, material);
}

bool qs_build_materials(qs_builder *b)
{
    uint32_t count = b->desc->material_count;
    qs_material *surfaces = copy_images(b) ? qs_keep_raw(b->loader, count, sizeof *surfaces) : NULL;
    b->surfaces = surfaces;
    b->material_names = surfaces ? qs_scratch(b->loader, count, sizeof *b->material_names) : NULL;
    for (uint32_t i = 0; b->material_names && i < count; i++)
        if (!copy_material(b, &b->desc->materials[i], i, &surfaces[i]) ||
            !(b->material_names[i] = qs_build_name(b, b->desc->materials[i].name)))
            return false;
    return b->material_names != NULL;
}

/* Exporters leave NaN in the texture coordinates and colours of faces that nobody sees. Those become 0, as does
 * everything if `given` is NULL. */
static const float *copy_attribute(const qs_builder *b, uint32_t mesh, const float *given, size_t width)
{
    size_t vertex_count = b->desc->meshes[mesh].vertex_count, count = width * vertex_count;
    float *copy = (given ? qs_keep_raw : qs_keep)(b->loader, vertex_count, width * sizeof *copy);
    if (!copy || !given)
        return copy;
    size_t bad = qs_first_unusable(memcpy(copy, given, count * sizeof *copy), count);
    if (bad < count)
        qs_build_warn(b, (qs_part){ QS_PART_MESH, mesh, 0 },
                      width == 2 ? "texture coordinates that are not finite became 0"
                                 : "colours that are not finite became 0");
    for (size_t i = bad; i < count; i++)
        copy[i] = fabsf(copy[i]) <= QS_MAX_COORDINATE ? copy[i] : 0;
    return copy;
}

static bool copy_uvs(const qs_builder *b, uint32_t index, qs_mesh *mesh)
{
    const qs_mesh_desc *given = &b->desc->meshes[index];
    const float *const *sources = given->uv_set_count ? given->uv_sets : &given->uvs;
    uint32_t count = given->uv_set_count ? given->uv_set_count : 1;
    const qs_map *map = qs_leading_map(mesh->surface);
    float matrix[6];
    bool transforms = qs_map_matrix(map, matrix);
    if (!sources)
        return qs_build_reject(b, ((qs_part){ QS_PART_MESH, index, 0 }), "its sets of texture coordinates are missing");
    if (count == 1 && !transforms)
        return (mesh->uvs = copy_attribute(b, index, sources[0], 2)) != NULL;
    const float **sets = qs_keep(b->loader, count, sizeof *sets);
    for (uint32_t i = 0; i < count; i++)
        if (!sets || !(sets[i] = copy_attribute(b, index, sources[i], 2)))
            return false;
    mesh->uv_sets = sets;
    mesh->uv_set_count = count;
    mesh->uvs = qs_mesh_uvs(mesh, map->uv_set);
    if (!transforms)
        return true;
    float *moved = qs_scratch_raw(b->loader, given->vertex_count, 2 * sizeof *moved);
    if (moved)
        qs_map_apply(map, mesh->uvs, given->vertex_count, moved);
    return moved && (mesh->uvs = copy_attribute(b, index, moved, 2));
}

bool qs_build_surface(const qs_builder *b, uint32_t index)
{
    const qs_mesh_desc *given = &b->desc->meshes[index];
    qs_mesh *mesh = &b->model->meshes[index].info;
    if (given->material < -1 || given->material >= (int64_t)b->desc->material_count)
        return qs_build_reject(b, ((qs_part){ QS_PART_MESH, index, 0 }), "it uses material %d, but there are %u",
                               given->material, b->desc->material_count);
    mesh->surface = given->material < 0 ? &qs_plain_material : &b->surfaces[given->material];
    mesh->material = given->material < 0 ? "" : b->material_names[given->material];
    if (mesh->surface->image >= 0 && !b->model->images[mesh->surface->image].data)
        mesh->texture = b->model->images[mesh->surface->image].name;
    mesh->flat = given->flat != 0;
    return (mesh->name = qs_build_name(b, given->name)) && copy_uvs(b, index, mesh) &&
           (!given->colors || (mesh->colors = copy_attribute(b, index, given->colors, 4)));
}
