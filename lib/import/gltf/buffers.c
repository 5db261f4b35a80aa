/* Buffers and their views, plain or compressed by EXT_meshopt_compression. */
#include <meshoptimizer.h>
#include <string.h>

#include "import/gltf/document.h"

static const gltf_bytes *read_buffer(gltf_document *doc, const cJSON *reference)
{
    int32_t index = qs_gltf_index(doc, reference, &doc->buffers);
    if (index < 0 || doc->buffer_data[index].data)
        return index < 0 ? NULL : &doc->buffer_data[index];
    const cJSON *json = doc->buffers.items[index];
    const char *uri = qs_json_string(&doc->json, json, "uri", "");
    uint32_t declared = qs_gltf_whole(doc, qs_json_get(json, "byteLength"), 0);
    gltf_bytes bytes = doc->binary;
    qs_error why;
    if (doc->json.failed)
        return NULL;
    if (uri[0] && !qs_gltf_fetch(doc, uri, false, &bytes, &why))
        qs_json_error(&doc->json, why.code, qs_json_get(json, "uri"), "%s", why.message);
    else if (!bytes.data)
        qs_json_complain(&doc->json, json, "it has no \"uri\", and the file has no binary chunk");
    else if (bytes.size + 3 < declared) /* some exporters count padding that they do not write */
        qs_json_complain(&doc->json, json, "it should have %u bytes but has %zu; its file may be cut short", declared,
                         bytes.size);
    doc->buffer_data[index] = bytes;
    return doc->json.failed ? NULL : &doc->buffer_data[index];
}

/* `json` is a view, or its compression extension, which has the same three fields. */
static bool read_range(gltf_document *doc, const cJSON *json, gltf_bytes *range)
{
    uint64_t offset = qs_gltf_whole(doc, qs_json_get(json, "byteOffset"), 0);
    uint64_t length = qs_gltf_whole(doc, qs_gltf_required(doc, json, "byteLength"), 0);
    const gltf_bytes *buffer = read_buffer(doc, qs_gltf_required(doc, json, "buffer"));
    if (!buffer || doc->json.failed)
        return false;
    if (offset + length > buffer->size)
        return qs_json_reject(&doc->json, json, "it ends at byte %llu, past the %zu of its buffer",
                              (unsigned long long)(offset + length), buffer->size);
    *range = (gltf_bytes){ buffer->data + offset, (size_t)length };
    return true;
}

typedef int (*decoder)(void *out, size_t count, size_t stride, const unsigned char *in, size_t size);
typedef void (*filter)(void *data, size_t count, size_t stride);

/* meshoptimizer asserts what these two functions check, so a wrong file must never reach it. */
static decoder choose_decoder(const char *mode, uint32_t count, uint32_t stride)
{
    bool holds_indices = stride == 2 || stride == 4;
    if (strcmp(mode, "ATTRIBUTES") == 0 && stride > 0 && stride <= 256 && stride % 4 == 0)
        return meshopt_decodeVertexBuffer;
    if (strcmp(mode, "TRIANGLES") == 0 && holds_indices && count % 3 == 0)
        return meshopt_decodeIndexBuffer;
    return strcmp(mode, "INDICES") == 0 && holds_indices ? meshopt_decodeIndexSequence : NULL;
}

static filter choose_filter(const char *name, uint32_t stride)
{
    if (strcmp(name, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8))
        return meshopt_decodeFilterOct;
    if (strcmp(name, "QUATERNION") == 0 && stride == 8)
        return meshopt_decodeFilterQuat;
    return strcmp(name, "EXPONENTIAL") == 0 && stride % 4 == 0 ? meshopt_decodeFilterExp : NULL;
}

static bool decompress(gltf_document *doc, const cJSON *json, gltf_bytes *plain)
{
    uint32_t count = qs_gltf_whole(doc, qs_gltf_required(doc, json, "count"), 0);
    uint32_t stride = qs_gltf_whole(doc, qs_gltf_required(doc, json, "byteStride"), 0);
    const char *mode = qs_json_string(&doc->json, json, "mode", ""),
               *filter_name = qs_json_string(&doc->json, json, "filter", "NONE");
    gltf_bytes packed;
    if (!read_range(doc, json, &packed))
        return false;
    decoder decode = choose_decoder(mode, count, stride);
    filter unfilter = choose_filter(filter_name, stride);
    if (!decode || (!unfilter && strcmp(filter_name, "NONE") != 0))
        return qs_json_reject(&doc->json, json,
                              "mode \"%.30s\" with filter \"%.30s\" cannot hold %u elements of %u bytes", mode,
                              filter_name, count, stride);
    /* No codec shrinks its data as much as this, so a larger claim is refused before memory is spent on it. */
    enum { BEST_RATIO = 1024 };
    bool plausible = (uint64_t)count * stride / BEST_RATIO <= packed.size;
    uint8_t *out = plausible ? qs_json_scratch(&doc->json, count, stride) : NULL;
    if (!out || decode(out, count, stride, packed.data, packed.size) != 0)
        return qs_json_reject(&doc->json, json, "the compressed data is damaged, or of a later version of the codec");
    if (unfilter)
        unfilter(out, count, stride);
    *plain = (gltf_bytes){ out, (size_t)count * stride };
    return true;
}

const gltf_view *qs_gltf_view(gltf_document *doc, const cJSON *reference)
{
    int32_t index = qs_gltf_index(doc, reference, &doc->views);
    if (index < 0)
        return NULL;
    gltf_view *view = &doc->view_data[index];
    if (view->bytes.data)
        return view;
    const cJSON *json = doc->views.items[index], *compression = qs_gltf_extension(json, "EXT_meshopt_compression");
    view->stride = qs_gltf_whole(doc, qs_json_get(json, "byteStride"), 0);
    bool ok = compression ? decompress(doc, compression, &view->bytes) : read_range(doc, json, &view->bytes);
    return ok ? view : NULL;
}
