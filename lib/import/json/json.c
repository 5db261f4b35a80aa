#include "import/json/json.h"

#include <errno.h>
#include <string.h>

#include "import/text/c_locale.h"
#include "import/text/text.h"
#include "qskin/json.h"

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

static bool refuse_nesting(qs_loader *loader, const char *at)
{
    uint64_t limit = loader->opts.max_nesting < CJSON_NESTING_LIMIT ? loader->opts.max_nesting : CJSON_NESTING_LIMIT;
    return qs_loader_within(loader, at, limit + 1, limit, "max_nesting", "levels of nesting");
}

static bool follows(const char *text, const char *at, const char *marks)
{
    while (at > text && (unsigned char)at[-1] <= ' ')
        at--;
    return at > text && strchr(marks, at[-1]);
}

/* cJSON gives only where it stopped: at a bad value, or one byte into a bad key. It refuses a bracket where a value may
 * stand only for its own limit on depth. */
static void explain_failure(qs_loader *loader, const char *stop)
{
    const char *end = loader->data + loader->size;
    if (errno == ENOMEM)
        qs_loader_error(loader, QS_ERR_MEMORY, NULL, "out of memory while parsing the JSON");
    else if (!stop || (stop >= end && !(follows(loader->data, end, "}") && follows(loader->data, end - 1, ","))))
        qs_loader_error(loader, QS_ERR_INPUT, end, "the JSON ends too early; the file may be cut short");
    else if (stop - loader->data >= CJSON_NESTING_LIMIT && (*stop == '[' || *stop == '{') &&
             follows(loader->data, stop, "[,:"))
        refuse_nesting(loader, stop);
    else
        qs_loader_error(loader, QS_ERR_INPUT, stop,
                        "this is not valid JSON, which needs keys in double quotes and finite numbers, and has no "
                        "comments and no comma before a closing bracket");
}

static bool check_whole(qs_loader *loader, const cJSON *root, const char *stop)
{
    if (nests_deeper(root, loader->opts.max_nesting))
        return refuse_nesting(loader, NULL);
    stop += strspn(stop, " \t\r\n");
    return stop >= loader->data + loader->size ||
           qs_reject(loader, stop, "there is more text after the end of the JSON");
}

cJSON *qs_json_parse(qs_loader *loader)
{
    if (!qs_loader_decode_text(loader) || !check_cost(loader))
        return NULL;
    const char *stop = NULL;
    qs_locale previous = qs_c_locale_enter();
    errno = 0;
    cJSON *root = cJSON_ParseWithLengthOpts(loader->data, loader->size + 1, &stop, false);
    if (!root)
        explain_failure(loader, stop);
    qs_c_locale_leave(previous);
    if (root && check_whole(loader, root, stop))
        return root;
    cJSON_Delete(root);
    return NULL;
}

cJSON *qs_read_json(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return NULL;
    cJSON *root = qs_loader_open(&loader, source) ? qs_json_parse(&loader) : NULL;
    qs_loader_abandon(&loader);
    return root;
}

cJSON *qs_json_from_text(const char *text)
{
    qs_locale previous = qs_c_locale_enter();
    cJSON *root = cJSON_Parse(text);
    qs_c_locale_leave(previous);
    return root;
}

char *qs_json_to_text(const cJSON *node)
{
    qs_locale previous = qs_c_locale_enter();
    char *text = cJSON_PrintUnformatted(node);
    qs_c_locale_leave(previous);
    return text;
}
