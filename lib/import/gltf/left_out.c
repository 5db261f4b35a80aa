/* Naming what a file holds and its model does not, so that whoever converts the model can say what is lost. */
#include <stdio.h>
#include <string.h>

#include "import/gltf/reader.h"

enum { MOST_NAMES = 12 }; /* of attributes, and of extensions */

typedef struct phrases {
    char text[900];
    uint32_t names;
} phrases;

QS_PRINTF(2, 3) static void add(phrases *list, const char *format, ...)
{
    char phrase[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase, sizeof phrase, format, arguments);
    va_end(arguments);
    size_t used = strlen(list->text);
    snprintf(list->text + used, sizeof list->text - used, "%s%s", used ? ", " : "", phrase);
}

static void add_count(phrases *list, uint32_t count, const char *one, const char *several)
{
    if (count)
        add(list, "%u %s", count, count == 1 ? one : several);
}

/* Once for each name, up to a number after which the rest are only hinted at. */
static void add_name(phrases *list, const char *kind, const char *name)
{
    char phrase[100];
    snprintf(phrase, sizeof phrase, "the %s \"%.60s\"", kind, name);
    if (list->names <= MOST_NAMES && !strstr(list->text, phrase))
        add(list, "%s", list->names++ < MOST_NAMES ? phrase : "more of that kind");
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes && strncmp(text, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes != NULL;
}

static void list_nodes(const gltf_reader *r, phrases *list)
{
    const gltf_document *doc = &r->doc;
    uint32_t hidden = 0, elsewhere = 0, empty = 0;
    for (uint32_t i = 0; i < doc->nodes.count; i++) {
        const gltf_node *node = &r->nodes[i];
        const cJSON *json = doc->nodes.items[i];
        bool has_mesh = qs_json_get(json, "mesh");
        elsewhere += has_mesh && !node->in_scene;
        hidden += has_mesh && node->in_scene && node->hidden;
        empty += !has_mesh && !node->is_joint && qs_json_get(json, "name") && !qs_json_get(json, "children") &&
                 !qs_json_get(json, "camera") && !qs_gltf_extension(json, "KHR_lights_punctual");
    }
    add_count(list, qs_json_size(qs_json_get(doc->json.root, "cameras")), "camera", "cameras");
    add_count(list, qs_json_size(qs_json_get(qs_gltf_extension(doc->json.root, "KHR_lights_punctual"), "lights")),
              "light", "lights");
    add_count(list, hidden, "hidden mesh", "hidden meshes");
    add_count(list, elsewhere, "mesh outside the scene", "meshes outside the scene");
    add_count(list, empty, "empty node outside the skeleton", "empty nodes outside the skeleton");
}

static void list_attributes(qs_json *json, const cJSON *attributes, const char *kind, const char *const *kept,
                            phrases *list)
{
    FOR_EACH (json, item, attributes, QS_JSON_ANY)
        if (item->string && !starts_with_any(item->string, kept))
            add_name(list, kind, item->string);
}

static void list_primitives(gltf_reader *r, phrases *list)
{
    static const char *const ATTRIBUTES[] = { "POSITION", "NORMAL",  "TANGENT",  "TEXCOORD_",
                                              "COLOR_0",  "JOINTS_", "WEIGHTS_", NULL };
    static const char *const MOVES[] = { "POSITION", "NORMAL", "TANGENT", NULL };
    qs_json *json = &r->doc.json;
    uint32_t unread = 0;
    for (uint32_t i = 0; i < r->doc.meshes.count; i++) {
        const cJSON *primitives = r->meshes[i].parts ? qs_json_get(r->doc.meshes.items[i], "primitives") : NULL;
        unread += qs_json_size(primitives) - r->meshes[i].part_count;
        FOR_EACH (json, primitive, primitives, QS_JSON_ANY) {
            const cJSON *targets = qs_json_get(primitive, "targets");
            list_attributes(json, qs_json_get(primitive, "attributes"), "attribute", ATTRIBUTES, list);
            FOR_EACH (json, target, targets, QS_JSON_ANY)
                list_attributes(json, target, "morphed attribute", MOVES, list);
        }
    }
    add_count(list, unread, "primitive that is not triangles", "primitives that are not triangles");
}

static bool is_in_a_material(const gltf_reader *r, const char *extension)
{
    for (uint32_t i = 0; i < r->desc.material_count; i++)
        if (qs_gltf_extension(r->doc.materials.items[r->origins[QS_PART_MATERIAL][i]], extension))
            return true;
    return false;
}

static void list_extensions(gltf_reader *r, phrases *list)
{
    /* These are read, or what they hold is counted above. */
    static const char *const KNOWN[] = { "KHR_mesh_quantization",
                                         "EXT_meshopt_compression",
                                         "KHR_draco_mesh_compression",
                                         "KHR_animation_pointer",
                                         "KHR_node_visibility",
                                         "EXT_mesh_gpu_instancing",
                                         "KHR_lights_punctual",
                                         "KHR_texture_",
                                         "EXT_texture_",
                                         "MSFT_texture_",
                                         "KHR_materials_unlit",
                                         "KHR_materials_emissive_strength",
                                         NULL };
    enum { MOST_LOOKED_UP = 100 };
    const cJSON *used = qs_json_get(r->doc.json.root, "extensionsUsed");
    uint32_t looked_up = 0;
    list->names = 0;
    FOR_EACH (&r->doc.json, item, used, QS_JSON_ANY)
        if (item->valuestring && !starts_with_any(item->valuestring, KNOWN) &&
            (looked_up++ >= MOST_LOOKED_UP || !is_in_a_material(r, item->valuestring)))
            add_name(list, "extension", item->valuestring);
}

/* The names of morphs are the one kind that is read. */
static bool has_extras(const cJSON *object)
{
    const cJSON *extras = qs_json_get(object, "extras");
    return extras &&
           (cJSON_IsObject(extras) ? qs_json_size(extras) > (qs_json_get(extras, "targetNames") != NULL) : true);
}

static void list_extras(const gltf_document *doc, phrases *list)
{
    const gltf_list *const owners[] = { &doc->scenes, &doc->nodes,     &doc->meshes,
                                        &doc->skins,  &doc->materials, &doc->animations };
    if (has_extras(doc->json.root) || has_extras(qs_json_get(doc->json.root, "asset")))
        add(list, "the file's own \"extras\"");
    for (size_t i = 0; i < QS_COUNT(owners); i++) {
        uint32_t count = 0;
        for (uint32_t k = 0; k < owners[i]->count; k++)
            count += has_extras(owners[i]->items[k]);
        if (count)
            add(list, "\"extras\" on %u of its %s", count, owners[i]->name);
    }
}

const char *qs_gltf_list_left_out(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    phrases list = { "", 0 };
    list_nodes(r, &list);
    add_count(&list, doc->animations.count - r->desc.clip_count, "clip with a fault", "clips with faults");
    add_count(&list, r->unplayed_channels, "channel that moves no joint or morph",
              "channels that move no joint or morph");
    add_count(&list, doc->materials.count - r->desc.material_count, "unused material", "unused materials");
    add_count(&list, doc->images.count - r->desc.image_count, "unused image", "unused images");
    list_extras(doc, &list);
    list_primitives(r, &list);
    list_extensions(r, &list);
    return doc->json.failed ? NULL : qs_keep_name(doc->json.loader, list.text, strlen(list.text));
}
