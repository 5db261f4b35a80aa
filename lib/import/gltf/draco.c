/* KHR_draco_mesh_compression. A primitive's stream gives its triangles, and the elements of the accessors that the
 * extension lists. Those are then read as any others are, so that the accessor decides what is normalised. */
#include "import/gltf/draco_stream.h"
#include "import/gltf/reader.h"

static bool has_memory(gltf_document *doc, const qs_draco_stream *stream)
{
    qs_loader *loader = doc->json.loader;
    doc->json.failed |= !qs_within(loader, NULL, loader->budget.used + stream->working_bytes, max_memory,
                                   "bytes to decode a Draco stream");
    return !doc->json.failed;
}

static bool refuse(gltf_document *doc, const cJSON *extension, const qs_draco_stream *stream)
{
    qs_json_error(&doc->json, stream->out_of_memory ? QS_ERR_MEMORY : QS_ERR_INPUT, extension,
                  "the Draco stream cannot be read: %s", stream->fault);
    return false;
}

/* The stream's header may ask for no more than its accessors declare and the limits allow. */
static bool check_counts(gltf_document *doc, const cJSON *extension, const qs_draco_stream *stream)
{
    qs_loader *loader = doc->json.loader;
    if (stream->vertex_count > stream->point_count)
        return qs_json_reject(&doc->json, extension, "the Draco stream has %u vertices, but its accessors have %u",
                              stream->vertex_count, stream->point_count);
    doc->json.failed = !qs_within(loader, NULL, stream->triangle_count, max_triangles, "triangles in a Draco stream");
    return !doc->json.failed && has_memory(doc, stream);
}

static void list_attributes(gltf_document *doc, const cJSON *primitive, const cJSON *extension, qs_draco_stream *stream)
{
    const cJSON *ids = qs_json_required(&doc->json, extension, "attributes", cJSON_Object);
    const cJSON *references = qs_json_get(primitive, "attributes");
    enum { MOST_ATTRIBUTES = 255 };
    if (qs_json_size(ids) > MOST_ATTRIBUTES)
        qs_json_complain(&doc->json, ids, "a Draco stream has at most %d attributes", MOST_ATTRIBUTES);
    qs_draco_attribute *attributes = qs_json_scratch(&doc->json, qs_json_size(ids), sizeof *attributes);
    stream->attributes = attributes;
    FOR_EACH (&doc->json, id, ids, QS_JSON_ANY) {
        const cJSON *reference = qs_json_get(references, id->string);
        qs_draco_attribute *attribute = &attributes[stream->attribute_count];
        if (reference && qs_gltf_count(doc, reference) != stream->point_count)
            qs_json_complain(&doc->json, reference, "a Draco stream's accessors must all have POSITION's count");
        attribute->unique_id = qs_gltf_whole(doc, id, 0);
        attribute->elements = qs_gltf_supply_elements(doc, reference, &attribute->component_type, &attribute->width);
        stream->attribute_count += attribute->elements != NULL;
    }
}

bool qs_gltf_read_draco(gltf_document *doc, const cJSON *primitive, const cJSON *extension, qs_mesh_desc *part)
{
    const gltf_view *view = qs_gltf_view(doc, qs_gltf_required(doc, extension, "bufferView"));
    if (!view)
        return false;
    qs_draco_stream stream = { view->bytes.data, view->bytes.size, .point_count = part->vertex_count };
    if (!qs_draco_read_header(&stream))
        return refuse(doc, extension, &stream);
    if (!check_counts(doc, extension, &stream))
        return false;
    list_attributes(doc, primitive, extension, &stream);
    part->triangles = stream.triangles = qs_json_scratch(&doc->json, stream.triangle_count, 3 * sizeof(uint32_t));
    part->triangle_count = stream.triangle_count;
    stream.spare_bytes = doc->json.loader->opts.max_memory - doc->json.loader->budget.used;
    return !doc->json.failed &&
           (qs_draco_decode(&stream) || (has_memory(doc, &stream) && refuse(doc, extension, &stream)));
}
