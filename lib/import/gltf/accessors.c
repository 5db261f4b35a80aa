/* Accessors of any component type and stride, sparse or not, as plain arrays. Each is decoded once, so channels
 * that share their times get the same pointer; tightly packed floats are used where they lie. */
#include <string.h>

#include "import/gltf/document.h"

/* Where elements lie, and how to read one. */
typedef struct elements {
    const uint8_t *data; /* NULL for zeros */
    size_t stride;
    uint32_t count, width, type;
    bool normalised;
} elements;

static uint32_t component_size(uint32_t type)
{
    return type <= GLTF_UNSIGNED_BYTE ? 1 : type <= GLTF_UNSIGNED_SHORT ? 2 : 4;
}

static uint32_t read_component_type(gltf_document *doc, const cJSON *json)
{
    const cJSON *field = qs_gltf_required(doc, json, "componentType");
    uint32_t type = qs_gltf_whole(doc, field, GLTF_FLOAT);
    if (type < GLTF_BYTE || type > GLTF_FLOAT)
        qs_json_complain(&doc->json, field, "%u is not a component type", type);
    return type;
}

/* 0 for the types that nothing here uses. */
static uint32_t width_of(const char *type)
{
    if (strncmp(type, "VEC", 3) == 0 && type[3] >= '2' && type[3] <= '4' && !type[4])
        return (uint32_t)(type[3] - '0');
    return strcmp(type, "SCALAR") == 0 ? 1 : strcmp(type, "MAT4") == 0 ? 16 : 0;
}

/* Fills `data` and `stride` from the "bufferView" and "byteOffset" of `json`. */
static bool locate(gltf_document *doc, const cJSON *json, const cJSON *view_index, elements *e)
{
    uint64_t offset = qs_gltf_whole(doc, qs_json_get(json, "byteOffset"), 0);
    const gltf_view *view = qs_gltf_view(doc, view_index);
    if (!view || doc->json.failed)
        return false;
    uint32_t size = e->width * component_size(e->type);
    e->stride = view->stride ? view->stride : size;
    if (e->stride < size)
        return qs_json_reject(&doc->json, json, "its elements have %u bytes, but its view's stride is %zu", size,
                              e->stride);
    uint64_t end = offset + (e->count ? (uint64_t)(e->count - 1) * e->stride + size : 0);
    if (end > view->bytes.size)
        return qs_json_reject(&doc->json, json, "its %u elements end at byte %llu, past the %zu of bufferViews[%d]",
                              e->count, (unsigned long long)end, view->bytes.size, view_index->valueint);
    e->data = view->bytes.data + offset;
    return true;
}

#define READ_AS(type, at) (*(const type *)memcpy(&(type){ 0 }, at, sizeof(type)))

static inline double component(const uint8_t *element, uint32_t type, size_t i)
{
    switch (type) {
    case GLTF_BYTE:
        return (int8_t)element[i];
    case GLTF_UNSIGNED_BYTE:
        return element[i];
    case GLTF_SHORT:
        return READ_AS(int16_t, element + 2 * i);
    case GLTF_UNSIGNED_SHORT:
        return READ_AS(uint16_t, element + 2 * i);
    case GLTF_INT:
        return READ_AS(int32_t, element + 4 * i);
    case GLTF_UNSIGNED_INT:
        return READ_AS(uint32_t, element + 4 * i);
    default:
        return READ_AS(float, element + 4 * i);
    }
}

/* Both write every element of `e`, four bytes a component. */
typedef void (*converter)(const elements *e, void *out);

static void to_floats(const elements *e, void *out)
{
    static const double LARGEST[] = { INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, INT32_MAX, UINT32_MAX };
    bool scaled = e->normalised && e->type != GLTF_FLOAT;
    double unit = scaled ? 1 / LARGEST[e->type - GLTF_BYTE] : 1;
    float *next = out;
    for (size_t row = 0; row < e->count; row++)
        for (size_t i = 0; i < e->width; i++) {
            double value = component(e->data + row * e->stride, e->type, i) * unit;
            *next++ = scaled && value < -1 ? -1 : (float)value;
        }
}

/* What cannot be an index becomes one that is out of every range. */
static void to_integers(const elements *e, void *out)
{
    uint32_t *next = out;
    size_t count = e->count, width = e->width;
    if (e->stride == width * component_size(e->type)) {
        width *= count;
        count = 1;
    }
    for (size_t row = 0; row < count; row++, next += width) {
        const uint8_t *data = e->data + row * e->stride;
        if (e->type == GLTF_UNSIGNED_BYTE)
            for (size_t i = 0; i < width; i++)
                next[i] = data[i];
        else if (e->type == GLTF_UNSIGNED_SHORT)
            for (size_t i = 0; i < width; i++)
                next[i] = READ_AS(uint16_t, data + 2 * i);
        else
            for (size_t i = 0; i < width; i++) {
                double value = component(data, e->type, i);
                next[i] = value >= 0 && value <= UINT32_MAX ? (uint32_t)value : UINT32_MAX;
            }
    }
}

static bool apply_sparse(gltf_document *doc, const cJSON *sparse, const elements *dense, converter convert,
                         uint32_t *out)
{
    const cJSON *index_json = qs_gltf_required(doc, sparse, "indices");
    const cJSON *value_json = qs_gltf_required(doc, sparse, "values");
    elements values = *dense;
    values.count = qs_gltf_whole(doc, qs_gltf_required(doc, sparse, "count"), 0);
    elements indices = { .count = values.count, .width = 1, .type = read_component_type(doc, index_json) };
    if (values.count > dense->count)
        return qs_json_reject(&doc->json, sparse, "it replaces %u elements of %u", values.count, dense->count);
    if (!locate(doc, index_json, qs_gltf_required(doc, index_json, "bufferView"), &indices) ||
        !locate(doc, value_json, qs_gltf_required(doc, value_json, "bufferView"), &values))
        return false;
    uint32_t count = values.count;
    values.count = indices.count = 1;
    for (uint32_t i = 0; i < count; i++, values.data += values.stride, indices.data += indices.stride) {
        uint32_t index = 0;
        to_integers(&indices, &index);
        if (index >= dense->count)
            return qs_json_reject(&doc->json, index_json, "it names element %u, but there are %u", index, dense->count);
        convert(&values, out + (size_t)index * dense->width);
    }
    return true;
}

static const void *decode(gltf_document *doc, const cJSON *json, const gltf_array *array, uint32_t flags,
                          converter convert)
{
    const cJSON *view = qs_json_get(json, "bufferView"), *sparse = qs_json_get(json, "sparse");
    elements e = { .count = array->count, .width = array->width, .type = read_component_type(doc, json) };
    e.normalised = e.type != GLTF_FLOAT && ((flags & GLTF_FRACTIONS) || cJSON_IsTrue(qs_json_get(json, "normalized")));
    e.data = array->supplied;
    e.stride = (size_t)e.width * component_size(e.type);
    if (doc->json.failed || (view && !e.data && !locate(doc, json, view, &e)))
        return NULL;
    if (e.data && !sparse && e.type == (convert == to_floats ? GLTF_FLOAT : GLTF_UNSIGNED_INT) &&
        e.stride == 4 * e.width && (uintptr_t)e.data % 4 == 0)
        return e.data;
    uint32_t *out = qs_json_scratch(&doc->json, e.count, 4 * (size_t)e.width);
    if (out && e.data)
        convert(&e, out);
    return out && (!sparse || apply_sparse(doc, sparse, &e, convert, out)) ? out : NULL;
}

static gltf_array *find_array(gltf_document *doc, const cJSON *reference, uint32_t width, uint32_t flags)
{
    int32_t index = qs_gltf_index(doc, reference, &doc->accessors);
    if (index < 0)
        return NULL;
    const cJSON *json = doc->accessors.items[index];
    gltf_array *array = &doc->arrays[index];
    if (!array->width) {
        array->count = qs_gltf_count(doc, reference);
        array->width = width_of(qs_json_string(&doc->json, json, "type", ""));
    }
    if (array->width != width && !((flags & GLTF_OR_WIDER) && array->width == width + 1))
        qs_json_complain(&doc->json, reference, "accessors[%d] has the type \"%.20s\", but this needs %u %s", index,
                         qs_json_string(&doc->json, json, "type", ""), flags & GLTF_OR_WIDER ? width + 1 : width,
                         width == 1 ? "component" : "components");
    return doc->json.failed ? NULL : array;
}

gltf_array *qs_gltf_floats(gltf_document *doc, const cJSON *reference, uint32_t width, uint32_t flags)
{
    gltf_array *array = find_array(doc, reference, width, flags);
    if (array && !array->floats)
        array->floats = decode(doc, doc->accessors.items[array - doc->arrays], array, flags, to_floats);
    return array && array->floats ? array : NULL;
}

const gltf_array *qs_gltf_integers(gltf_document *doc, const cJSON *reference, uint32_t width)
{
    gltf_array *array = find_array(doc, reference, width, 0);
    if (array && !array->integers)
        array->integers = decode(doc, doc->accessors.items[array - doc->arrays], array, 0, to_integers);
    return array && array->integers ? array : NULL;
}

uint8_t *qs_gltf_supply_elements(gltf_document *doc, const cJSON *reference, uint32_t *component_type, uint32_t *width)
{
    int32_t index = qs_gltf_index(doc, reference, &doc->accessors);
    if (index < 0)
        return NULL;
    const cJSON *json = doc->accessors.items[index];
    uint32_t count = qs_gltf_count(doc, reference);
    *component_type = read_component_type(doc, json);
    *width = width_of(qs_json_string(&doc->json, json, "type", ""));
    uint8_t *room =
        *width ? qs_json_scratch(&doc->json, count, (size_t)*width * component_size(*component_type)) : NULL;
    doc->arrays[index] = (gltf_array){ .supplied = room, .count = count, .width = *width };
    return room;
}

uint32_t qs_gltf_count(gltf_document *doc, const cJSON *reference)
{
    int32_t index = qs_gltf_index(doc, reference, &doc->accessors);
    if (index >= 0 && !doc->arrays[index].count)
        doc->arrays[index].count = qs_gltf_whole(doc, qs_gltf_required(doc, doc->accessors.items[index], "count"), 0);
    return index < 0 ? 0 : doc->arrays[index].count;
}
