#include "export/gltf/writer.h"

#include <math.h>
#include <string.h>

cJSON *qs_glb_put(glb_writer *w, cJSON *parent, const char *key, cJSON *item)
{
    if (!w->failed && (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item)))
        return item;
    cJSON_Delete(item);
    if (!w->failed)
        qs_error_set(w->err, QS_ERR_MEMORY, "out of memory while writing the JSON");
    w->failed = true;
    return NULL;
}

void qs_glb_number(glb_writer *w, cJSON *parent, const char *key, double value)
{
    qs_glb_put(w, parent, key, cJSON_CreateNumber(value));
}

void qs_glb_text(glb_writer *w, cJSON *parent, const char *key, const char *text)
{
    qs_glb_put(w, parent, key, cJSON_CreateString(text));
}

void qs_glb_floats(glb_writer *w, cJSON *parent, const char *key, const float *values, uint32_t count)
{
    qs_glb_put(w, parent, key, cJSON_CreateFloatArray(values, (int)count));
}

cJSON *qs_glb_entry(glb_writer *w, glb_list *list, const char *name)
{
    if (list->count++ == 0)
        list->json = qs_glb_put(w, w->root, list->key, cJSON_CreateArray());
    cJSON *entry = qs_glb_put(w, list->json, NULL, cJSON_CreateObject());
    if (name[0])
        qs_glb_text(w, entry, "name", name);
    return entry;
}

void *qs_glb_alloc(glb_writer *w, qs_arena *arena, size_t count, size_t size)
{
    void *memory = w->failed ? NULL : qs_arena_zalloc(arena, count, size, w->err);
    w->failed = !memory;
    return memory;
}

uint32_t qs_glb_view(glb_writer *w, const void *data, size_t size, uint32_t target)
{
    size_t offset = w->buffer.count, padding = -size & 3;
    if (!w->failed && offset + size > INT32_MAX)
        w->failed = !qs_fail(w->err, QS_ERR_UNSUPPORTED, "the .glb would be over 2 GiB");
    char *place = w->failed ? NULL : qs_vector_extend(&w->buffer, size + padding, 1, w->err);
    w->failed = !place;
    if (place)
        memset((char *)memcpy(place, data, size) + size, 0, padding);
    cJSON *view = qs_glb_entry(w, &w->views, "");
    qs_glb_number(w, view, "buffer", 0);
    qs_glb_number(w, view, "byteOffset", (double)offset);
    qs_glb_number(w, view, "byteLength", (double)size);
    if (target)
        qs_glb_number(w, view, "target", target);
    return w->views.count - 1;
}

uint32_t qs_glb_accessor(glb_writer *w, glb_elements elements, cJSON **json)
{
    static const char *const TYPES[] = { [1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4" };
    size_t size = (size_t)elements.count * elements.width * (elements.type == GLTF_UNSIGNED_SHORT ? 2 : 4);
    cJSON *accessor = qs_glb_entry(w, &w->accessors, "");
    if (elements.data)
        qs_glb_number(w, accessor, "bufferView", qs_glb_view(w, elements.data, size, elements.target));
    qs_glb_number(w, accessor, "componentType", elements.type);
    qs_glb_number(w, accessor, "count", elements.count);
    qs_glb_text(w, accessor, "type", TYPES[elements.width]);
    if (json)
        *json = accessor;
    return w->accessors.count - 1;
}

void qs_glb_bounds(glb_writer *w, cJSON *accessor, const float *values, size_t count, uint32_t width)
{
    float low[3] = { INFINITY, INFINITY, INFINITY }, high[3] = { -INFINITY, -INFINITY, -INFINITY };
    for (size_t i = 0; i < count * width; i++) {
        low[i % width] = fminf(low[i % width], values[i]);
        high[i % width] = fmaxf(high[i % width], values[i]);
    }
    qs_glb_floats(w, accessor, "min", low, width);
    qs_glb_floats(w, accessor, "max", high, width);
}
