/* glTF's own kinds of value: extensions, lists, indices into them, names and vectors. */
#include "import/gltf/document.h"

const cJSON *qs_gltf_extension(const cJSON *object, const char *name)
{
    return qs_json_get(qs_json_get(object, "extensions"), name);
}

bool qs_gltf_list(gltf_document *doc, const cJSON *object, const char *key, gltf_list *list)
{
    const cJSON *array = qs_json_optional(&doc->json, object, key, cJSON_Array);
    *list = (gltf_list){ key, qs_json_scratch(&doc->json, qs_json_size(array), sizeof(const cJSON *)), 0 };
    if (!list->items)
        return false;
    FOR_EACH (&doc->json, item, array, cJSON_Object)
        list->items[list->count++] = item;
    return !doc->json.failed;
}

bool qs_gltf_check_shared(gltf_document *doc, const gltf_list *list)
{
    enum { MOST_MEMBERS = 64 };
    for (uint32_t i = 0; i < list->count; i++)
        if (qs_json_size(list->items[i]) > MOST_MEMBERS)
            return qs_json_reject(&doc->json, list->items[i], "it has over %d members; put your own under \"extras\"",
                                  MOST_MEMBERS);
    return true;
}

const char *qs_gltf_copy_text(gltf_document *doc, const cJSON *value)
{
    size_t length = cJSON_IsString(value) ? strlen(value->valuestring) : 0;
    char *copy = length ? qs_json_scratch(&doc->json, length + 1, 1) : NULL;
    return copy ? memcpy(copy, value->valuestring, length) : NULL;
}

const char *qs_gltf_name(gltf_document *doc, const cJSON *object, const char *absent)
{
    const char *name = qs_gltf_copy_text(doc, qs_json_get(object, "name"));
    return name ? name : absent;
}

uint32_t qs_gltf_whole(gltf_document *doc, const cJSON *value, uint32_t absent)
{
    uint32_t whole = value ? (uint32_t)qs_json_integer(&doc->json, value, 0, UINT32_MAX, "the number") : 0;
    return value && !doc->json.failed ? whole : absent;
}

int32_t qs_gltf_index(gltf_document *doc, const cJSON *value, const gltf_list *list)
{
    if (!value || !qs_json_is(&doc->json, value, cJSON_Number))
        return -1;
    if ((uint32_t)value->valueint < list->count && value->valuedouble == value->valueint)
        return value->valueint;
    qs_json_complain(&doc->json, value, "there is no %s[%.10g]: there are %u", list->name, value->valuedouble,
                     list->count);
    return -1;
}

bool qs_gltf_numbers(gltf_document *doc, const cJSON *object, const char *key, float *out, uint32_t count)
{
    const cJSON *array = qs_json_optional(&doc->json, object, key, cJSON_Array);
    if (!array)
        return false;
    if (qs_json_size(array) != count)
        return qs_json_reject(&doc->json, array, "this must have %u numbers, not %u", count, qs_json_size(array));
    FOR_EACH (&doc->json, item, array, QS_JSON_ANY)
        *out++ = (float)qs_json_real_of(&doc->json, item, 0);
    return true;
}
