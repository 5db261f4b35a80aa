/* The JSON as a cJSON tree in an arena.
 *
 * glTF is a few long arrays of tiny objects, and as one tree they cost more in malloc and free than in parsing. So
 * cJSON is given one item of a top-level array at a time, which is copied and freed while malloc's caches hold it. */
#include <string.h>

#include "import/gltf/document.h"
#include "import/text/c_locale.h"
#include "import/text/text.h"

typedef struct tree_reader {
    qs_loader *loader;
    qs_arena *arena;
    const char *at, *end;
    bool explained; /* the loader has the error */
} tree_reader;

/* With no children yet. */
static cJSON *copy_node(tree_reader *t, const cJSON *from, const char *key)
{
    size_t key_size = key ? strlen(key) + 1 : 0, text_size = from->valuestring ? strlen(from->valuestring) + 1 : 0;
    cJSON *node = qs_arena_alloc(t->arena, 1, sizeof *node + key_size + text_size, t->loader->err);
    t->explained = !node;
    if (!node)
        return NULL;
    char *texts = (char *)(node + 1);
    *node = (cJSON){ .type = from->type, .valueint = from->valueint, .valuedouble = from->valuedouble };
    node->string = key ? memcpy(texts, key, key_size) : NULL;
    node->valuestring = text_size ? memcpy(texts + key_size, from->valuestring, text_size) : NULL;
    return node;
}

static cJSON *copy_tree(tree_reader *t, const cJSON *from, const char *key, uint64_t depth)
{
    bool too_deep = (from->type & (cJSON_Array | cJSON_Object)) && depth >= t->loader->opts.max_nesting;
    cJSON *node = too_deep ? NULL : copy_node(t, from, key), **link = node ? &node->child : NULL;
    for (const cJSON *child = from->child; node && child; child = child->next, link = &(*link)->next)
        if (!(*link = copy_tree(t, child, child->string, depth + 1)))
            return NULL;
    return node;
}

static bool accept_mark(tree_reader *t, char mark)
{
    while (t->at < t->end && (unsigned char)*t->at <= ' ')
        t->at++;
    bool found = t->at < t->end && *t->at == mark;
    t->at += found;
    return found;
}

static cJSON *parse_value(tree_reader *t, const char *key, uint64_t depth)
{
    cJSON *parsed = cJSON_ParseWithLengthOpts(t->at, (size_t)(t->end - t->at) + 1, &t->at, false);
    cJSON *copy = parsed ? copy_tree(t, parsed, key, depth) : NULL;
    cJSON_Delete(parsed);
    return copy;
}

/* After its opening bracket. */
static cJSON *parse_array(tree_reader *t, const char *key)
{
    cJSON *array = copy_tree(t, &(cJSON){ .type = cJSON_Array }, key, 1);
    if (!array || accept_mark(t, ']'))
        return array;
    for (cJSON **link = &array->child; (*link = parse_value(t, NULL, 2)); link = &(*link)->next)
        if (!accept_mark(t, ','))
            return accept_mark(t, ']') ? array : NULL;
    return NULL;
}

static cJSON *parse_root(tree_reader *t)
{
    cJSON *root = accept_mark(t, '{') ? copy_tree(t, &(cJSON){ .type = cJSON_Object }, NULL, 0) : NULL;
    if (!root)
        return NULL;
    cJSON **link = &root->child;
    do {
        const char *key = cJSON_GetStringValue(parse_value(t, NULL, 1));
        if (!key || !accept_mark(t, ':') ||
            !(*link = accept_mark(t, '[') ? parse_array(t, key) : parse_value(t, key, 1)))
            return NULL;
        link = &(*link)->next;
    } while (accept_mark(t, ','));
    return accept_mark(t, '}') && t->at + strspn(t->at, " \t\r\n") >= t->end ? root : NULL;
}

const cJSON *qs_gltf_parse(qs_loader *loader, qs_arena *arena)
{
    if (!qs_loader_decode_text(loader) || !qs_json_fits(loader))
        return NULL;
    tree_reader t = { loader, arena, loader->data, loader->data + loader->size, false };
    qs_locale previous = qs_c_locale_enter();
    const cJSON *root = parse_root(&t);
    qs_c_locale_leave(previous);
    if (root || t.explained)
        return root;
    /* The parse of the whole says where the fault is, and what. */
    qs_arena_release(arena);
    cJSON *whole = qs_json_parse(loader);
    if (whole)
        qs_loader_error(loader, QS_ERR_INPUT, NULL, "its JSON must be an object, with \"asset\" in it");
    cJSON_Delete(whole);
    return NULL;
}
