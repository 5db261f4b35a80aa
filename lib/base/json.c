#include "base/json.h"

#include <errno.h>
#include <string.h>

#include "base/number.h"

/* A node and up to two strings, with malloc's overhead on each. */
enum { BYTES_PER_VALUE = 80, BYTES_PER_STRING = 32 };

typedef unsigned char bytes16 __attribute__((vector_size(16)));

typedef struct json_census {
    uint64_t values, quotes;
} json_census;

/* Counts inside strings too, which can only overestimate. Reads into the input's padding. */
static json_census take_census(const char *text, size_t size)
{
    json_census census = { 1, 0 };
    for (size_t at = 0; at < size;) {
        bytes16 values = { 0 }, quotes = { 0 };
        for (int round = 0; round < 255 && at < size; round++, at += sizeof(bytes16)) {
            bytes16 group;
            memcpy(&group, text + at, sizeof group);
            values -= (bytes16)((group == ',') | ((group | 0x20) == '{'));
            quotes -= (bytes16)(group == '"');
        }
        for (size_t lane = 0; lane < sizeof(bytes16); lane++) {
            census.values += values[lane];
            census.quotes += quotes[lane];
        }
    }
    return census;
}

/* The first bracket that opens more than `limit` levels, or NULL. */
static const char *find_too_deep(const char *at, const char *end, uint64_t limit)
{
    int64_t depth = 0;
    for (; (at += strcspn(at, "\"[]{}")) < end; at++) {
        if (*at == '"') {
            for (at++; at < end && *at != '"'; at++)
                at += *at == '\\';
        } else if (*at == '[' || *at == '{') {
            if (++depth > 0 && (uint64_t)depth > limit)
                return at;
        } else if (*at) {
            depth--;
        }
    }
    return NULL;
}

static bool check_cost(qs_loader *loader)
{
    json_census census = take_census(loader->data, loader->size);
    uint64_t tree = census.values * BYTES_PER_VALUE + census.quotes / 2 * BYTES_PER_STRING + loader->size;
    if (!qs_within(loader, NULL, loader->budget.used + tree, max_memory, "bytes of memory for this JSON"))
        return false;
    loader->budget.used += tree;
    return true;
}

static bool nests_deeper(const cJSON *node, uint64_t limit)
{
    if (limit == 0)
        return true;
    for (node = node->child; node; node = node->next)
        if ((node->type & (cJSON_Array | cJSON_Object)) && nests_deeper(node, limit - 1))
            return true;
    return false;
}

/* cJSON stops at its own limit, so ours can wait for the tree, which is quicker to search than the text. */
static bool check_nesting(qs_loader *loader, const cJSON *root)
{
    uint64_t limit = loader->opts.max_nesting < CJSON_NESTING_LIMIT ? loader->opts.max_nesting : CJSON_NESTING_LIMIT;
    if (root && !nests_deeper(root, limit))
        return true;
    const char *deep = find_too_deep(loader->data, loader->data + loader->size, limit);
    return !deep || qs_loader_within(loader, deep, limit + 1, limit, "max_nesting", "levels of nesting");
}

/* The last byte before `at` that is not white space, or 0. */
static char byte_before(const char *text, const char *at)
{
    while (at > text)
        if ((unsigned char)*--at > ' ')
            return *at;
    return 0;
}

/* What is wrong with the token at `at`, if it is one of the liberties that looser dialects take; otherwise NULL. */
static const char *name_liberty(const char *text, const char *at, bool wants_key)
{
    if ((*at == '}' || *at == ']') && byte_before(text, at) == ',')
        return "remove the comma before this bracket";
    if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
        return "remove this comment";
    if (wants_key)
        return "a key needs double quotes (in Spine's export settings, choose the format JSON)";
    at += *at == '-';
    return strncmp(at, "NaN", 3) == 0 || strncmp(at, "Infinity", 8) == 0 ? "numbers must be finite" : NULL;
}

/* cJSON stops at a bad value, but one byte into a bad key. */
static bool is_in_key(const char *text, const char *stop)
{
    if (stop - text < 2 || strchr("\"{[,: \t\r\n", stop[-1]))
        return false;
    char before = byte_before(text, stop - 1);
    return (before == '{' && stop[-1] != '}') || (before == ',' && !strchr("0123456789", stop[-1]));
}

static void explain_failure(qs_loader *loader, const char *stop)
{
    if (errno == ENOMEM) {
        qs_loader_error(loader, QS_ERR_MEMORY, NULL, "out of memory while parsing the JSON");
        return;
    }
    const char *end = loader->data + loader->size;
    bool in_key = stop && is_in_key(loader->data, stop);
    const char *at = stop ? stop - in_key : end;
    if (at + strspn(at, " \t\r\n") >= end) {
        qs_loader_error(loader, QS_ERR_INPUT, end, "the JSON ends too early; the file may be cut short");
        return;
    }
    const char *liberty = name_liberty(loader->data, at, in_key);
    qs_loader_error(loader, QS_ERR_INPUT, at, "this is not valid JSON%s%s", liberty ? ": " : "",
                    liberty ? liberty : "");
}

cJSON *qs_json_parse(qs_loader *loader)
{
    if (!qs_loader_decode_text(loader) || !check_cost(loader))
        return NULL;
    const char *stop = NULL;
    locale_t previous = qs_c_locale_enter();
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(loader->data, loader->size + 1, &stop, false);
    if (!root)
        explain_failure(loader, stop);
    qs_c_locale_leave(previous);
    if (!check_nesting(loader, root) || !root) {
        cJSON_Delete(root);
        return NULL;
    }
    stop += strspn(stop, " \t\r\n");
    if (stop >= loader->data + loader->size)
        return root;
    cJSON_Delete(root);
    qs_loader_error(loader, QS_ERR_INPUT, stop, "there is more text after the end of the JSON");
    return NULL;
}
