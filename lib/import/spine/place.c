/* Naming the place of a fault. cJSON keeps neither parents nor positions, so both are found again when one is met. */
#include <stdio.h>

#include "import/spine/json.h"

enum { MAX_DEPTH = 12 }; /* no part of the format lies deeper */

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

static void spell(const trail *path, char *text, size_t capacity)
{
    size_t used = (size_t)snprintf(text, capacity, "$");
    for (int i = 0; i < path->depth && used < capacity; i++) {
        const char *key = path->nodes[i]->string;
        if (!key)
            used += (size_t)snprintf(text + used, capacity - used, "[%zu]", path->indices[i]);
        else if (key[0] == '\0' || strpbrk(key, ".[] "))
            used += (size_t)snprintf(text + used, capacity - used, "[\"%.100s\"]", key);
        else
            used += (size_t)snprintf(text + used, capacity - used, ".%.100s", key);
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

static const char *locate(const spine_reader *reader, const cJSON *node, char *text, size_t capacity)
{
    trail path = { .depth = 0 };
    find(&path, reader->root, node);
    spell(&path, text, capacity);
    return position(reader->loader, &path);
}

void qs_spine_complain(spine_reader *reader, const cJSON *node, const char *format, ...)
{
    if (reader->failed)
        return;
    reader->failed = true;
    qs_error cause;
    va_list arguments;
    va_start(arguments, format);
    qs_error_vset(&cause, QS_ERR_INPUT, format, arguments);
    va_end(arguments);

    char path[512];
    const char *at = locate(reader, node, path, sizeof path);
    qs_loader_error(reader->loader, QS_ERR_INPUT, at, "%s: %s", path, cause.message);
}

void qs_spine_warn(spine_reader *reader, const cJSON *node, const char *message)
{
    char path[512];
    const char *at = locate(reader, node, path, sizeof path);
    qs_loader_warn(reader->loader, at, "%s: %s", path, message);
}
