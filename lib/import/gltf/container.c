/* Recognising a file, opening the .glb wrapper and the JSON, and refusing what cannot be read. */
#include <string.h>

#include "import/gltf/document.h"

#define SPACE " \t\r\n"

bool qs_glb_recognise(qs_loader *loader)
{
    return memcmp(loader->data, "glTF", 4) == 0;
}

/* Looks for the key "asset" in the outermost object. Deeper down, a Spine file may have it as a name. */
bool qs_gltf_recognise(qs_loader *loader)
{
    static const char KEY[] = "\"asset\"";
    const char *at = loader->data + strspn(loader->data, SPACE), *end = loader->data + loader->size;
    if (*at != '{' || !memmem(at, (size_t)(end - at), KEY, strlen(KEY)))
        return false;
    for (int64_t depth = 0; at < end && (at += strcspn(at, "\"{}")) < end; at++) {
        if (depth == 1 && strncmp(at, KEY, strlen(KEY)) == 0)
            return true;
        depth += (*at == '{') - (*at == '}');
        if (*at == '"')
            for (at++; at < end && *at != '"'; at++)
                at += *at == '\\';
    }
    return false;
}

static bool refuse_version(gltf_document *doc, const cJSON *at, const char *version)
{
    qs_json_error(&doc->json, QS_ERR_UNSUPPORTED, at,
                  "this is glTF %.20s, and only 2.0 is read; export it again as glTF 2.0", version);
    return false;
}

static bool find_chunks(gltf_document *doc, gltf_bytes *json)
{
    const uint8_t *file = (const uint8_t *)doc->json.loader->data;
    size_t size = doc->json.loader->size;
    glb_header header;
    memcpy(&header, file, sizeof header);
    if (size >= sizeof header && header.version != 2)
        return refuse_version(doc, NULL, header.version == 1 ? "1.0" : "of an unknown version");
    /* The header's length is sometimes wrong, so it only says where to stop once the buffer has been seen. */
    for (size_t at = sizeof header; at + sizeof(glb_chunk) <= size && !doc->binary.data;) {
        glb_chunk chunk;
        memcpy(&chunk, file + at, sizeof chunk);
        if (at >= header.length && chunk.type != GLB_JSON && chunk.type != GLB_BINARY)
            break;
        at += sizeof chunk;
        if (chunk.length > size - at)
            return qs_json_reject(&doc->json, NULL,
                                  "the file is cut short: the chunk at byte %zu needs %u bytes, and has %zu",
                                  at - sizeof chunk, chunk.length, size - at);
        if (chunk.type == GLB_JSON && !json->data)
            *json = (gltf_bytes){ file + at, chunk.length };
        else if (chunk.type == GLB_BINARY)
            doc->binary = (gltf_bytes){ file + at, chunk.length };
        at += chunk.length;
    }
    return json->data || qs_json_reject(&doc->json, NULL, "this .glb has no JSON chunk; it may be cut short");
}

/* Keeps the whole file for its buffer, and makes the JSON chunk the loader's input. */
static bool unwrap(gltf_document *doc)
{
    qs_loader *loader = doc->json.loader;
    gltf_bytes json = { 0 };
    qs_arena *kept = find_chunks(doc, &json) ? qs_vector_extend(&doc->files, 1, sizeof *kept, loader->err) : NULL;
    if (!kept)
        return false;
    *kept = loader->input;
    loader->input = qs_arena_like(kept);
    loader->data += json.data - (const uint8_t *)loader->data;
    loader->size = json.size;
    /* What follows is the next chunk's header, which has been read, or the input's padding. */
    memset(loader->data + json.size, 0, sizeof(glb_chunk));
    return true;
}

static bool check_version(gltf_document *doc)
{
    const cJSON *asset = qs_gltf_required(doc, doc->json.root, "asset");
    const cJSON *version = qs_gltf_required(doc, asset, "version"), *least = qs_json_get(asset, "minVersion");
    if (!version)
        return false;
    /* Some exporters write it as a number. */
    const char *text = version->valuestring ? version->valuestring : version->valueint == 2 ? "2.0" : "1.0";
    if (text[0] != '2' || (text[1] && text[1] != '.'))
        return refuse_version(doc, version, strcmp(text, "1") == 0 ? "1.0" : text);
    if (cJSON_IsString(least) && strcmp(least->valuestring, "2.0") > 0 && strcmp(least->valuestring, "2.0.0") != 0)
        return refuse_version(doc, least, least->valuestring);
    return true;
}

/* Those that are read or kept, and those that can be left out without moving a vertex. */
static bool is_harmless(const char *extension)
{
    static const char *const PREFIXES[] = { "KHR_mesh_quantization",
                                            "EXT_meshopt_compression",
                                            "KHR_draco_mesh_compression",
                                            "KHR_animation_pointer",
                                            "KHR_texture_",
                                            "EXT_texture_",
                                            "MSFT_texture_",
                                            "KHR_materials_",
                                            "KHR_lights_",
                                            "EXT_lights_",
                                            "KHR_xmp",
                                            "KHR_technique",
                                            "KHR_node_",
                                            "EXT_mesh_gpu_instancing",
                                            "VRM" };
    for (size_t i = 0; i < QS_COUNT(PREFIXES); i++)
        if (strncmp(extension, PREFIXES[i], strlen(PREFIXES[i])) == 0)
            return true;
    return false;
}

static bool check_extensions(gltf_document *doc)
{
    const cJSON *required = qs_json_optional(&doc->json, doc->json.root, "extensionsRequired", cJSON_Array);
    FOR_EACH (&doc->json, item, required, cJSON_String) {
        if (strcmp(item->valuestring, "KHR_meshopt_compression") == 0)
            qs_json_error(&doc->json, QS_ERR_UNSUPPORTED, item,
                          "KHR_meshopt_compression is not read, though EXT_meshopt_compression is; convert the file "
                          "with: npx gltfpack -i IN.glb -o OUT.glb -cc -kn -af 0");
        if (!is_harmless(item->valuestring))
            qs_json_error(&doc->json, QS_ERR_UNSUPPORTED, item,
                          "the file needs the extension %.100s, which is not read; export it without that",
                          item->valuestring);
    }
    return !doc->json.failed;
}

static bool index_lists(gltf_document *doc)
{
    const struct {
        const char *key;
        gltf_list *list;
    } lists[] = { { "accessors", &doc->accessors }, { "animations", &doc->animations },
                  { "buffers", &doc->buffers },     { "bufferViews", &doc->views },
                  { "images", &doc->images },       { "materials", &doc->materials },
                  { "meshes", &doc->meshes },       { "nodes", &doc->nodes },
                  { "samplers", &doc->samplers },   { "scenes", &doc->scenes },
                  { "skins", &doc->skins },         { "textures", &doc->textures } };
    for (size_t i = 0; i < QS_COUNT(lists); i++)
        qs_gltf_list(doc, doc->json.root, lists[i].key, lists[i].list);
    qs_gltf_check_shared(doc, &doc->textures);
    qs_gltf_check_shared(doc, &doc->samplers);
    doc->buffer_data = qs_json_scratch(&doc->json, doc->buffers.count, sizeof *doc->buffer_data);
    doc->view_data = qs_json_scratch(&doc->json, doc->views.count, sizeof *doc->view_data);
    doc->arrays = qs_json_scratch(&doc->json, doc->accessors.count, sizeof *doc->arrays);
    return !doc->json.failed;
}

bool qs_gltf_open(gltf_document *doc, qs_loader *loader)
{
    *doc = (gltf_document){ .json.loader = loader, .files = { .arena = qs_arena_like(&loader->scratch) } };
    if ((!loader->is_text && qs_glb_recognise(loader) && !unwrap(doc)) || !qs_json_open(&doc->json, loader, "") ||
        !qs_json_is(&doc->json, doc->json.root, cJSON_Object))
        return false;
    qs_loader_drop_input(loader);
    return check_version(doc) && check_extensions(doc) && index_lists(doc);
}

void qs_gltf_close(gltf_document *doc)
{
    qs_json_close(&doc->json);
    qs_image_search_free(doc->image_search);
    qs_arena *files = doc->files.items;
    for (size_t i = 0; i < doc->files.count; i++)
        qs_arena_release(&files[i]);
    qs_vector_release(&doc->files);
}
