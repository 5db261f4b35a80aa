/* Checked JSON values, and messages that give a value's path. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "import/gltf/document.h"

enum { PATH_BYTES = 200, MOST_WARNINGS = 50 };

/* One step of a path, linked towards the root. */
typedef struct step {
    const struct step *outer;
    const char *key; /* NULL in an array */
    size_t index;
} step;

static void write_path(const step *last, char *text, size_t capacity)
{
    if (last->outer)
        write_path(last->outer, text, capacity);
    size_t used = strlen(text);
    if (last->key)
        snprintf(text + used, capacity - used, "%s%.60s", used ? "." : "", last->key);
    else
        snprintf(text + used, capacity - used, "[%zu]", last->index);
}

/* Searching the tree when something is wrong spares every reader from tracking where it is. */
static bool find_path(const cJSON *node, const step *outer, const cJSON *at, char *text, size_t capacity)
{
    step here = { outer, NULL, 0 };
    for (const cJSON *child = node->child; child; child = child->next, here.index++) {
        here.key = child->string;
        if (child == at)
            write_path(&here, text, capacity);
        if (child == at || (child->child && find_path(child, &here, at, text, capacity)))
            return true;
    }
    return false;
}

QS_PRINTF(4, 0)
static void describe(const gltf_document *doc, const cJSON *at, qs_error *out, const char *format, va_list arguments)
{
    qs_error cause;
    char path[PATH_BYTES] = "";
    qs_error_vset(&cause, QS_ERR_INPUT, format, arguments);
    if (at && doc->root)
        find_path(doc->root, NULL, at, path, sizeof path);
    qs_error_set(out, QS_ERR_INPUT, "%s%s%s", path, path[0] ? ": " : "", cause.message);
}

void qs_gltf_error(gltf_document *doc, int32_t code, const cJSON *at, const char *format, ...)
{
    if (doc->failed)
        return;
    doc->failed = true;
    qs_error error;
    va_list arguments;
    va_start(arguments, format);
    describe(doc, at, &error, format, arguments);
    va_end(arguments);
    qs_loader_error(doc->loader, code, NULL, "%s", error.message);
}

void qs_gltf_warn(gltf_document *doc, const cJSON *at, const char *format, ...)
{
    if (doc->failed || !doc->loader->opts.warn || doc->loader->warning_count > MOST_WARNINGS)
        return;
    qs_error warning;
    va_list arguments;
    va_start(arguments, format);
    describe(doc, at, &warning, format, arguments);
    va_end(arguments);
    qs_loader_warn(doc->loader, NULL, "%s", warning.message);
}

void *qs_gltf_alloc(gltf_document *doc, size_t count, size_t size)
{
    void *memory = doc->failed ? NULL : qs_scratch(doc->loader, count, size);
    doc->failed = !memory;
    return memory;
}

const cJSON *qs_gltf_extension(const cJSON *object, const char *name)
{
    return qs_gltf_member(qs_gltf_member(object, "extensions"), name);
}

const cJSON *qs_gltf_array(gltf_document *doc, const cJSON *object, const char *key)
{
    const cJSON *member = qs_gltf_member(object, key);
    if (!member || cJSON_IsArray(member))
        return member;
    qs_gltf_error(doc, QS_ERR_INPUT, member, "this must be an array");
    return NULL;
}

bool qs_gltf_list(gltf_document *doc, const cJSON *object, const char *key, gltf_list *list)
{
    const cJSON *array = qs_gltf_array(doc, object, key);
    *list = (gltf_list){ key, qs_gltf_alloc(doc, (size_t)cJSON_GetArraySize(array), sizeof(const cJSON *)), 0 };
    if (!list->items)
        return false;
    FOR_EACH (item, array) {
        if (item->type != cJSON_Object)
            return qs_gltf_reject(doc, item, "this must be an object");
        list->items[list->count++] = item;
    }
    return true;
}

bool qs_gltf_check_shared(gltf_document *doc, const gltf_list *list)
{
    enum { MOST_MEMBERS = 64 };
    for (uint32_t i = 0; i < list->count; i++)
        if (cJSON_GetArraySize(list->items[i]) > MOST_MEMBERS)
            return qs_gltf_reject(doc, list->items[i], "it has over %d members; put your own under \"extras\"",
                                  MOST_MEMBERS);
    return true;
}

const char *qs_gltf_text(gltf_document *doc, const cJSON *object, const char *key, const char *absent)
{
    const cJSON *member = qs_gltf_member(object, key);
    if (member && !member->valuestring)
        qs_gltf_error(doc, QS_ERR_INPUT, member, "this must be a string");
    return member && member->valuestring ? member->valuestring : absent;
}

const char *qs_gltf_copy_text(gltf_document *doc, const cJSON *value)
{
    size_t length = cJSON_IsString(value) ? strlen(value->valuestring) : 0;
    char *copy = length ? qs_gltf_alloc(doc, length + 1, 1) : NULL;
    return copy ? memcpy(copy, value->valuestring, length) : NULL;
}

const char *qs_gltf_name(gltf_document *doc, const cJSON *object, const char *absent)
{
    const char *name = qs_gltf_copy_text(doc, qs_gltf_member(object, "name"));
    return name ? name : absent;
}

static bool is_whole(const cJSON *value)
{
    return value->type == cJSON_Number && value->valuedouble >= 0 && value->valuedouble <= UINT32_MAX &&
           value->valuedouble == (uint32_t)value->valuedouble;
}

uint32_t qs_gltf_whole(gltf_document *doc, const cJSON *value, uint32_t absent)
{
    if (value && is_whole(value))
        return (uint32_t)value->valuedouble;
    if (value)
        qs_gltf_error(doc, QS_ERR_INPUT, value, "this must be a whole number from 0 to %u", UINT32_MAX);
    return absent;
}

int32_t qs_gltf_index(gltf_document *doc, const cJSON *value, const gltf_list *list)
{
    if (!value)
        return -1;
    if (is_whole(value) && value->valuedouble < list->count)
        return (int32_t)value->valuedouble;
    if (cJSON_IsNumber(value))
        qs_gltf_error(doc, QS_ERR_INPUT, value, "there is no %s[%.10g]: there are %u", list->name, value->valuedouble,
                      list->count);
    else
        qs_gltf_error(doc, QS_ERR_INPUT, value, "this must be an index into \"%s\"", list->name);
    return -1;
}

float qs_gltf_number(gltf_document *doc, const cJSON *value, float absent)
{
    if (cJSON_IsNumber(value) && fabs(value->valuedouble) <= FLT_MAX)
        return (float)value->valuedouble;
    if (value)
        qs_gltf_error(doc, QS_ERR_INPUT, value, "this must be a finite number");
    return absent;
}

bool qs_gltf_numbers(gltf_document *doc, const cJSON *object, const char *key, float *out, uint32_t count)
{
    const cJSON *array = qs_gltf_array(doc, object, key);
    if (!array)
        return false;
    if ((uint32_t)cJSON_GetArraySize(array) != count)
        return qs_gltf_reject(doc, array, "this must have %u numbers, not %d", count, cJSON_GetArraySize(array));
    FOR_EACH (item, array)
        *out++ = qs_gltf_number(doc, item, 0);
    return true;
}
