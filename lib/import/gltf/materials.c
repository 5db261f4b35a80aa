/* Materials, with their maps and images. The extensions that have no field in qs_material are kept as JSON. */
#include <string.h>

#include "import/gltf/reader.h"
#include "runtime/model/material.h"

/* A material's maps, as they are collected. */
typedef struct map_list {
    qs_map *items;
    uint32_t count;
} map_list;

static int32_t read_image(gltf_reader *r, const cJSON *reference)
{
    gltf_document *doc = &r->doc;
    int32_t index = qs_gltf_index(doc, reference, &doc->images);
    if (index < 0 || r->image_numbers[index])
        return index < 0 ? -1 : (int32_t)r->image_numbers[index] - 1;
    const cJSON *json = doc->images.items[index];
    const char *uri = qs_json_string(&doc->json, json, "uri", "");
    const char *name = !uri[0] || qs_gltf_is_data(uri) ? qs_gltf_name(doc, json, "") : qs_gltf_path_of(doc, uri);
    const gltf_view *view = qs_gltf_view(doc, qs_json_get(json, "bufferView"));
    gltf_bytes bytes = view ? view->bytes : (gltf_bytes){ 0 };
    qs_error why;
    if (doc->json.failed)
        return -1;
    if (!view && !uri[0]) {
        qs_json_warn(&doc->json, json, "it has neither a \"uri\" nor a \"bufferView\"");
    } else if (!view && !qs_gltf_fetch(doc, uri, true, &bytes, &why)) {
        bytes = (gltf_bytes){ 0 };
        if (why.code == QS_ERR_MEMORY || why.code == QS_ERR_LIMIT)
            qs_json_error(&doc->json, why.code, json, "%s", why.message);
        qs_json_warn(&doc->json, json, "%s", why.message);
    }
    if (bytes.size > UINT32_MAX)
        qs_json_error(&doc->json, QS_ERR_UNSUPPORTED, json, "it is over 4 GiB");
    r->images[r->desc.image_count] = (qs_image_desc){ sizeof *r->images, (uint32_t)bytes.size, bytes.data, name };
    r->image_numbers[index] = ++r->desc.image_count;
    return (int32_t)r->desc.image_count - 1;
}

/* Some exporters write -1 for none. */
static int32_t index_or_none(gltf_document *doc, const cJSON *reference, const gltf_list *list)
{
    return reference && reference->valueint == -1 ? -1 : qs_gltf_index(doc, reference, list);
}

/* The place of a sampler's constant in `constants`, or 0, the default, if it is not there. */
static int32_t read_constant(gltf_document *doc, const cJSON *sampler, const char *key, const uint32_t *constants,
                             int32_t count)
{
    double given = qs_json_real(&doc->json, sampler, key, 0);
    while (count > 1 && constants[count - 1] != given)
        count--;
    return count - 1;
}

/* A texture with no image of its own has one in an extension, such as EXT_texture_webp or KHR_texture_basisu. */
static const cJSON *source_of(gltf_document *doc, const cJSON *texture)
{
    const cJSON *source = qs_json_get(texture, "source"), *extensions = qs_json_get(texture, "extensions");
    source = source ? source : qs_json_get(qs_json_get(extensions, "EXT_texture_webp"), "source");
    source = source || !extensions ? source : qs_json_get(extensions->child, "source");
    if (!source)
        qs_json_warn(&doc->json, texture, "it is left out, since it has no image");
    return source;
}

static qs_map read_texture_info(gltf_reader *r, const cJSON *info)
{
    gltf_document *doc = &r->doc;
    qs_map map = QS_MAP_DEFAULTS;
    const cJSON *transform = qs_gltf_extension(info, "KHR_texture_transform");
    qs_gltf_numbers(doc, transform, "offset", map.offset, 2);
    qs_gltf_numbers(doc, transform, "scale", map.scale, 2);
    map.rotation = (float)qs_json_real(&doc->json, transform, "rotation", 0);
    /* Some exporters write -1, with an index of -1. */
    double set = qs_json_real(&doc->json, transform, "texCoord", qs_json_real(&doc->json, info, "texCoord", 0));
    map.uv_set = set >= 0 && set < QS_MOST_UV_SETS ? (uint32_t)set : 0;
    int32_t index = index_or_none(doc, qs_json_get(info, "index"), &doc->textures);
    if (index < 0)
        return map;
    const cJSON *texture = doc->textures.items[index];
    map.image = read_image(r, source_of(doc, texture));
    index = index_or_none(doc, qs_json_get(texture, "sampler"), &doc->samplers);
    const cJSON *sampler = index < 0 ? NULL : doc->samplers.items[index];
    map.wrap[0] = read_constant(doc, sampler, "wrapS", GLTF_WRAPS, QS_COUNT(GLTF_WRAPS));
    map.wrap[1] = read_constant(doc, sampler, "wrapT", GLTF_WRAPS, QS_COUNT(GLTF_WRAPS));
    map.mag_filter = read_constant(doc, sampler, "magFilter", GLTF_FILTERS, QS_FILTER_LINEAR + 1);
    map.min_filter = read_constant(doc, sampler, "minFilter", GLTF_FILTERS, QS_COUNT(GLTF_FILTERS));
    return map;
}

/* `info` is glTF's textureInfo, or NULL. A fault in one is no reason to refuse the model. */
static qs_map read_map(gltf_reader *r, const cJSON *info)
{
    qs_json_attempt attempt;
    qs_json_try(&r->doc.json, &attempt);
    qs_map map = read_texture_info(r, info);
    if (!qs_json_forgive(&r->doc.json, &attempt, true))
        return map;
    qs_json_warn(&r->doc.json, NULL, "%s; that texture is left out", attempt.fault.message);
    return (qs_map)QS_MAP_DEFAULTS;
}

static float read_factor(qs_json *json, const cJSON *object, const char *key, double absent)
{
    const cJSON *node = qs_json_get(object, key);
    bool is_usable = cJSON_IsNumber(node) && fabs(node->valuedouble) <= QS_MAX_COORDINATE;
    if (node && !is_usable)
        qs_json_warn(json, node, "this is not a usable number, so it is taken as %g", absent);
    return (float)(is_usable ? node->valuedouble : absent);
}

/* Whatever an extension calls it, an object with an "index" is a textureInfo. */
static bool is_texture_info(const cJSON *node)
{
    return cJSON_IsNumber(qs_json_get(node, "index"));
}

static uint32_t count_texture_infos(const cJSON *node)
{
    uint32_t count = 0;
    for (const cJSON *item = node ? node->child : NULL; item; item = item->next)
        count += is_texture_info(item) ? 1 : count_texture_infos(item);
    return count;
}

/* Moves each textureInfo below `node` into `maps`, and leaves its place there as its "index". */
static void take_maps(gltf_reader *r, cJSON *node, map_list *maps)
{
    for (cJSON *item = node->child; item; item = item->next) {
        if (!is_texture_info(item)) {
            take_maps(r, item, maps);
            continue;
        }
        maps->items[maps->count] = read_map(r, item);
        cJSON_SetNumberHelper(cJSON_GetObjectItemCaseSensitive(item, "index"), maps->count++);
        cJSON_DeleteItemFromObjectCaseSensitive(item, "texCoord");
        cJSON_DeleteItemFromObjectCaseSensitive(item, "extensions");
    }
}

/* Each material is read once, so its part of the tree is edited in place. */
static const char *take_extensions(gltf_reader *r, cJSON *extensions, map_list *maps)
{
    /* The first two have fields. The others point into lists of the file that are not kept. */
    static const char *const NOT_KEPT[] = { "KHR_materials_unlit",  "KHR_materials_emissive_strength",
                                            "KHR_techniques_webgl", "KHR_xmp",
                                            "KHR_xmp_json_ld",      "MSFT_lod" };
    qs_json *json = &r->doc.json;
    if (!cJSON_IsObject(extensions))
        return NULL;
    for (size_t i = 0; i < QS_COUNT(NOT_KEPT); i++)
        cJSON_DeleteItemFromObjectCaseSensitive(extensions, NOT_KEPT[i]);
    if (!extensions->child)
        return NULL;
    take_maps(r, extensions, maps);
    char *text = qs_json_to_text(extensions);
    if (!text)
        qs_json_error(json, QS_ERR_MEMORY, extensions, "out of memory");
    const char *kept =
        qs_gltf_copy_text(&r->doc, &(cJSON){ .type = text ? cJSON_String : cJSON_NULL, .valuestring = text });
    cJSON_free(text);
    return kept;
}

static void read_factors(gltf_document *doc, const cJSON *json, qs_material_desc *material)
{
    qs_json *in = &doc->json;
    const char *alpha = qs_json_string(in, json, "alphaMode", "");
    for (int32_t mode = 0; mode < (int32_t)QS_COUNT(GLTF_ALPHA_MODES); mode++)
        material->alpha_mode = strcmp(alpha, GLTF_ALPHA_MODES[mode]) == 0 ? mode : material->alpha_mode;
    material->alpha_cutoff = read_factor(in, json, "alphaCutoff", material->alpha_cutoff);
    material->double_sided = cJSON_IsTrue(qs_json_get(json, "doubleSided"));
    material->unlit = qs_gltf_extension(json, "KHR_materials_unlit") != NULL;
    material->normal_scale = read_factor(in, qs_json_get(json, "normalTexture"), "scale", 1);
    material->occlusion_strength = read_factor(in, qs_json_get(json, "occlusionTexture"), "strength", 1);
    material->emissive_strength =
        read_factor(in, qs_gltf_extension(json, "KHR_materials_emissive_strength"), "emissiveStrength", 1);
    const cJSON *emissive = qs_json_get(json, "emissiveFactor");
    for (int i = 0; i < 3 && cJSON_IsNumber(cJSON_GetArrayItem(emissive, i)); i++)
        material->emissive[i] = (float)qs_json_real_of(in, cJSON_GetArrayItem(emissive, i), 0);
}

/* The older specular-glossiness model stands in as a rough or smooth surface that is not metal. It is also kept. */
static void read_base(gltf_reader *r, const cJSON *json, qs_material_desc *material, qs_map *maps)
{
    qs_json *in = &r->doc.json;
    const cJSON *pbr = qs_json_get(json, "pbrMetallicRoughness");
    const cJSON *glossy = qs_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    qs_gltf_numbers(&r->doc, glossy ? glossy : pbr, glossy ? "diffuseFactor" : "baseColorFactor", material->color, 4);
    maps[QS_MAP_COLOR] =
        read_map(r, glossy ? qs_json_get(glossy, "diffuseTexture") : qs_json_get(pbr, "baseColorTexture"));
    maps[QS_MAP_METAL_ROUGHNESS] = read_map(r, qs_json_get(pbr, "metallicRoughnessTexture"));
    material->metallic = read_factor(in, pbr, "metallicFactor", glossy && !pbr ? 0 : 1);
    material->roughness = read_factor(in, pbr, "roughnessFactor",
                                      glossy && !pbr ? 1 - read_factor(in, glossy, "glossinessFactor", 1) : 1);
}

int32_t qs_gltf_read_material(gltf_reader *r, const cJSON *reference)
{
    gltf_document *doc = &r->doc;
    int32_t index = index_or_none(doc, reference, &doc->materials);
    if (index < 0 || r->material_numbers[index])
        return index < 0 ? -1 : (int32_t)r->material_numbers[index] - 1;
    const cJSON *json = doc->materials.items[index];
    cJSON *extensions = cJSON_GetObjectItemCaseSensitive(json, "extensions");
    map_list maps = { qs_json_scratch(&doc->json, (size_t)QS_CORE_MAPS + count_texture_infos(extensions),
                                      sizeof(qs_map)),
                      QS_CORE_MAPS };
    if (!maps.items)
        return -1;
    uint32_t place = r->desc.material_count++;
    r->material_numbers[index] = place + 1;
    r->origins[QS_PART_MATERIAL][place] = (uint32_t)index;
    qs_material_desc *material = &r->materials[place];
    *material = (qs_material_desc)QS_MATERIAL_DESC_DEFAULTS;
    material->name = qs_gltf_name(doc, json, "");
    read_factors(doc, json, material);
    read_base(r, json, material, maps.items);
    maps.items[QS_MAP_NORMAL] = read_map(r, qs_json_get(json, "normalTexture"));
    maps.items[QS_MAP_OCCLUSION] = read_map(r, qs_json_get(json, "occlusionTexture"));
    maps.items[QS_MAP_EMISSIVE] = read_map(r, qs_json_get(json, "emissiveTexture"));
    material->extensions = take_extensions(r, extensions, &maps);
    material->maps = maps.items;
    material->map_count = maps.count;
    return (int32_t)place;
}
