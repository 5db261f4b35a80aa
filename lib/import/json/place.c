/* Naming the place of a fault. cJSON keeps neither parents nor positions, so both are found again when one is met. */
#include <stdio.h>

#include "import/json/fields.h"

enum { MAX_DEPTH = 12 }; /* no value that a reader checks lies deeper */

typedef struct trail {
    const cJSON *nodes[MAX_DEPTH];
    size_t indices[MAX_DEPTH];
    int depth;
} trail;

static bool find(trail *path, const cJSON *from, const cJSON *wanted)
{
    if (from == wanted)
        return true;
    if (path->depth == MAX_DEPTH)
        return false;
    int level = path->depth++;
    path->indices[level] = 0;
    for (const cJSON *child = from->child; child; child = child->next, path->indices[level]++) {
        path->nodes[level] = child;
        if (find(path, child, wanted))
            return true;
    }
    path->depth--;
    return false;
}

static void spell(const trail *path, const char *root_name, char *text, size_t capacity)
{
    size_t used = (size_t)snprintf(text, capacity, "%s", root_name);
    for (int i = 0; i < path->depth && used < capacity; i++) {
        const char *key = path->nodes[i]->string;
        if (!key)
            used += (size_t)snprintf(text + used, capacity - used, "[%zu]", path->indices[i]);
        else if (key[0] == '\0' || strpbrk(key, ".[] "))
            used += (size_t)snprintf(text + used, capacity - used, "[\"%.100s\"]", key);
        else
            used += (size_t)snprintf(text + used, capacity - used, "%s%.100s", used ? "." : "", key);
    }
}

/* Returns the place after the next `wanted` that is outside any string or bracket, and after the spaces there. */
static const char *skip_past(const char *at, const char *end, char wanted)
{
    bool quoted = false;
    for (int depth = 0; at < end && (quoted || depth > 0 || *at != wanted); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (quoted)
            at += *at == '\\';
        else
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    do
        at++;
    while (at < end && (unsigned char)*at <= ' ');
    return at < end ? at : end;
}

static const char *position(const qs_loader *loader, const trail *path)
{
    const char *at = loader->data, *end = at + loader->size;
    for (int i = 0; i < path->depth; i++) {
        bool in_object = path->nodes[i]->string != NULL;
        at = skip_past(at, end, in_object ? '{' : '[');
        for (size_t skipped = 0; skipped < path->indices[i]; skipped++)
            at = skip_past(at, end, ',');
        if (in_object)
            at = skip_past(at, end, ':');
    }
    return at;
}

/* Puts the node's path before the message. Returns its place in the text, or NULL. */
QS_PRINTF(4, 0)
static const char *describe(const qs_json *json, const cJSON *node, qs_error *out, const char *format,
                            va_list arguments)
{
    qs_error cause;
    trail path = { .depth = 0 };
    char text[512] = "";
    bool found = node && json->root && find(&path, json->root, node);
    if (found)
        spell(&path, json->root_name, text, sizeof text);
    qs_error_vset(&cause, QS_ERR_INPUT, format, arguments);
    qs_error_set(out, QS_ERR_INPUT, "%s%s%s", text, text[0] ? ": " : "", cause.message);
    return found && json->loader->data ? position(json->loader, &path) : NULL;
}

void qs_json_error(qs_json *json, int32_t code, const cJSON *at, const char *format, ...)
{
    if (json->failed)
        return;
    json->failed = true;
    qs_error error;
    va_list arguments;
    va_start(arguments, format);
    const char *place = describe(json, at, &error, format, arguments);
    va_end(arguments);
    qs_loader_error(json->loader, code, place, "%s", error.message);
}

void qs_json_warn(qs_json *json, const cJSON *at, const char *format, ...)
{
    /* Finding a path costs a pass over the tree, so it is not done for warnings that nobody will see. */
    if (json->failed || !json->loader->opts.warn || json->loader->warning_count > QS_MOST_WARNINGS)
        return;
    qs_error warning;
    va_list arguments;
    va_start(arguments, format);
    const char *place = describe(json, at, &warning, format, arguments);
    va_end(arguments);
    qs_loader_warn(json->loader, place, "%s", warning.message);
}
