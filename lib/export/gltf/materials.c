/* Materials: glTF's core fields, and the extensions that came with them. */
#include "export/materials.h"

#include <math.h>

#include "export/gltf/writer.h"
#include "runtime/model/material.h"

static float clamp_to_unit(float value)
{
    return fminf(fmaxf(value, 0), 1);
}

static void write_color(glb_writer *w, cJSON *owner, const char *key, const float *color, uint32_t count)
{
    float clamped[4];
    for (uint32_t i = 0; i < count; i++)
        clamped[i] = clamp_to_unit(color[i]);
    qs_glb_floats(w, owner, key, clamped, count);
}

/* Returns the textureInfo, or NULL if the map shows no image. */
static cJSON *write_map(glb_writer *w, cJSON *owner, const char *key, const qs_map *map, int32_t mesh)
{
    cJSON *info = qs_glb_put(w, owner, key, cJSON_CreateObject());
    if (qs_glb_write_map(w, info, map, mesh))
        return info;
    cJSON_Delete(cJSON_DetachItemViaPointer(owner, info));
    return NULL;
}

/* Below `owner`, turns each "index" among the material's maps into one among the file's textures. */
static void resolve_maps(glb_writer *w, cJSON *owner, const qs_material *material)
{
    for (cJSON *item = owner->child, *next; item; item = next) {
        next = item->next;
        cJSON *index = cJSON_GetObjectItemCaseSensitive(item, "index");
        if (!cJSON_IsNumber(index)) {
            resolve_maps(w, item, material);
            continue;
        }
        uint32_t place = (uint32_t)index->valueint;
        cJSON_Delete(cJSON_DetachItemViaPointer(item, index));
        if (place >= material->map_count || !qs_glb_write_map(w, item, &material->maps[place], -1))
            cJSON_Delete(cJSON_DetachItemViaPointer(owner, item));
    }
}

static void write_extensions(glb_writer *w, cJSON *json, const qs_material *material, const char *name)
{
    cJSON *extensions = material->extensions[0] ? qs_json_from_text(material->extensions) : NULL;
    if (extensions && cJSON_IsObject(extensions)) {
        resolve_maps(w, extensions, material);
        for (const cJSON *item = extensions->child; item; item = item->next)
            qs_glb_declare(w, item->string, false);
        qs_glb_put(w, json, "extensions", extensions);
    } else if (material->extensions[0]) {
        cJSON_Delete(extensions);
        w->failed = w->failed || !qs_fail(w->err, QS_ERR_INPUT,
                                          "the extensions of the material \"%.100s\" are not a JSON object", name);
    }
    if (material->unlit)
        qs_glb_extend(w, json, "KHR_materials_unlit");
    if (material->emissive_strength != 1)
        qs_glb_number(w, qs_glb_extend(w, json, "KHR_materials_emissive_strength"), "emissiveStrength",
                      fmaxf(material->emissive_strength, 0));
}

static void write_lighting(glb_writer *w, cJSON *json, cJSON *pbr, const qs_material *material)
{
    const qs_map *maps = material->maps;
    qs_glb_number(w, pbr, "metallicFactor", clamp_to_unit(material->metallic));
    qs_glb_number(w, pbr, "roughnessFactor", clamp_to_unit(material->roughness));
    write_map(w, pbr, "metallicRoughnessTexture", &maps[QS_MAP_METAL_ROUGHNESS], -1);
    cJSON *normal = write_map(w, json, "normalTexture", &maps[QS_MAP_NORMAL], -1);
    if (normal)
        qs_glb_number(w, normal, "scale", material->normal_scale);
    cJSON *occlusion = write_map(w, json, "occlusionTexture", &maps[QS_MAP_OCCLUSION], -1);
    if (occlusion)
        qs_glb_number(w, occlusion, "strength", clamp_to_unit(material->occlusion_strength));
    write_map(w, json, "emissiveTexture", &maps[QS_MAP_EMISSIVE], -1);
    write_color(w, json, "emissiveFactor", material->emissive, 3);
}

static qs_export_image given_image(const glb_writer *w, uint32_t mesh)
{
    return w->opts.images && w->opts.images[mesh].data ? w->opts.images[mesh] : (qs_export_image){ 0 };
}

static uint32_t write_material(glb_writer *w, uint32_t index)
{
    const qs_mesh *mesh = &w->model->meshes[index].info;
    qs_material material = mesh->surface ? *mesh->surface : qs_plain_material;
    if (!mesh->surface && given_image(w, index).is_mask) {
        material.alpha_mode = QS_ALPHA_MASK;
        material.double_sided = true;
    }
    cJSON *json = qs_glb_entry(w, &w->materials, mesh->material);
    cJSON *pbr = qs_glb_put(w, json, "pbrMetallicRoughness", cJSON_CreateObject());
    write_color(w, pbr, "baseColorFactor", material.color, 4);
    /* An image that the caller gives lies where the mesh's `uvs` put it. */
    qs_map color = *qs_leading_map(&material);
    color.image = material.image;
    write_map(w, pbr, "baseColorTexture", &color, (int32_t)index);
    write_lighting(w, json, pbr, &material);
    if (material.alpha_mode != QS_ALPHA_OPAQUE)
        qs_glb_text(w, json, "alphaMode", GLTF_ALPHA_MODES[material.alpha_mode]);
    if (material.alpha_mode == QS_ALPHA_MASK)
        qs_glb_number(w, json, "alphaCutoff", fmaxf(material.alpha_cutoff, 0));
    if (material.double_sided)
        qs_glb_put(w, json, "doubleSided", cJSON_CreateTrue());
    write_extensions(w, json, &material, mesh->material);
    return w->materials.count - 1;
}

const uint32_t *qs_glb_write_materials(glb_writer *w)
{
    uint32_t count = w->model->info.mesh_count;
    uint32_t *first_users = qs_glb_alloc(w, &w->arena, count, sizeof *first_users);
    uint32_t *materials = qs_glb_alloc(w, &w->arena, count, sizeof *materials);
    w->failed = !qs_glb_begin_textures(w) || !qs_group_materials(w->model, first_users, &w->arena, w->err);
    for (uint32_t i = 0; !w->failed && i < count; i++) {
        qs_export_image own = given_image(w, i), first = given_image(w, first_users[i]);
        bool is_shared = first_users[i] < i && own.data == first.data && own.is_mask == first.is_mask;
        materials[i] = is_shared ? materials[first_users[i]] : write_material(w, i);
    }
    return w->failed ? NULL : materials;
}
