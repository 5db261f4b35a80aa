/* What is kept of a material: its base colour, that colour's image, and how its alpha and back faces are drawn. */
#include <math.h>
#include <string.h>

#include "import/gltf/reader.h"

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

static int32_t read_wrap(gltf_document *doc, const cJSON *sampler, const char *key)
{
    uint32_t wrap = qs_gltf_whole(doc, qs_json_get(sampler, key), GLTF_REPEAT);
    return wrap == GLTF_CLAMP_TO_EDGE ? QS_WRAP_CLAMP : wrap == GLTF_MIRRORED_REPEAT ? QS_WRAP_MIRROR : QS_WRAP_REPEAT;
}

static void read_texture(gltf_reader *r, const cJSON *reference, qs_material_desc *material)
{
    gltf_document *doc = &r->doc;
    /* Some exporters write -1 for no texture. */
    int32_t index = reference && reference->valueint == -1 ? -1 : qs_gltf_index(doc, reference, &doc->textures);
    if (index < 0)
        return;
    const cJSON *texture = doc->textures.items[index], *source = qs_json_get(texture, "source");
    source = source ? source : qs_json_get(qs_gltf_extension(texture, "EXT_texture_webp"), "source");
    if (!source)
        qs_json_warn(&doc->json, texture, "it is left out: only PNG, JPEG and WebP images are read");
    material->image = read_image(r, source);
    const cJSON *sampler_index = qs_json_get(texture, "sampler");
    int32_t sampler =
        sampler_index && sampler_index->valueint == -1 ? -1 : qs_gltf_index(doc, sampler_index, &doc->samplers);
    material->wrap[0] = read_wrap(doc, sampler < 0 ? NULL : doc->samplers.items[sampler], "wrapS");
    material->wrap[1] = read_wrap(doc, sampler < 0 ? NULL : doc->samplers.items[sampler], "wrapT");
}

static gltf_mapping read_mapping(gltf_document *doc, const cJSON *use)
{
    const cJSON *transform = qs_gltf_extension(use, "KHR_texture_transform");
    float offset[2] = { 0, 0 }, scale[2] = { 1, 1 };
    qs_gltf_numbers(doc, transform, "offset", offset, 2);
    qs_gltf_numbers(doc, transform, "scale", scale, 2);
    float angle = (float)qs_json_real(&doc->json, transform, "rotation", 0), c = cosf(angle), s = sinf(angle);
    uint32_t set = qs_gltf_whole(doc, qs_json_get(use, "texCoord"), 0);
    return (gltf_mapping){ qs_gltf_whole(doc, qs_json_get(transform, "texCoord"), set),
                           transform != NULL,
                           { { c * scale[0], s * scale[1], offset[0] }, { -s * scale[0], c * scale[1], offset[1] } } };
}

int32_t qs_gltf_read_material(gltf_reader *r, const cJSON *reference)
{
    gltf_document *doc = &r->doc;
    int32_t index = reference && reference->valueint == -1 ? -1 : qs_gltf_index(doc, reference, &doc->materials);
    if (index < 0 || r->material_numbers[index])
        return index < 0 ? -1 : (int32_t)r->material_numbers[index] - 1;
    const cJSON *json = doc->materials.items[index];
    uint32_t place = r->desc.material_count++;
    r->material_numbers[index] = place + 1;
    r->origins[QS_PART_MATERIAL][place] = (uint32_t)index;
    qs_material_desc *material = &r->materials[place];
    *material = (qs_material_desc)QS_MATERIAL_DESC_DEFAULTS;
    material->name = qs_gltf_name(doc, json, "");
    const char *alpha = qs_json_string(&doc->json, json, "alphaMode", "OPAQUE");
    material->alpha_mode = strcmp(alpha, "MASK") == 0    ? QS_ALPHA_MASK
                           : strcmp(alpha, "BLEND") == 0 ? QS_ALPHA_BLEND
                                                         : QS_ALPHA_OPAQUE;
    material->alpha_cutoff = (float)qs_json_real(&doc->json, json, "alphaCutoff", material->alpha_cutoff);
    material->double_sided = cJSON_IsTrue(qs_json_get(json, "doubleSided"));

    const cJSON *diffuse = qs_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    const cJSON *base = diffuse ? diffuse : qs_json_get(json, "pbrMetallicRoughness");
    const cJSON *use = qs_json_get(base, diffuse ? "diffuseTexture" : "baseColorTexture");
    qs_gltf_numbers(doc, base, diffuse ? "diffuseFactor" : "baseColorFactor", material->color, 4);
    read_texture(r, qs_json_get(use, "index"), material);
    /* Quantised coordinates are scaled back by the transform of whichever texture there is. */
    r->mappings[place] = read_mapping(doc, use ? use : qs_json_get(json, "normalTexture"));
    return (int32_t)place;
}
