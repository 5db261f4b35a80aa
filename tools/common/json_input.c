#include "common/json_input.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/load_limits.h"

enum { BYTES_A_VALUE = 128 }; /* in cJSON's tree, with its key */

static bool keep_text(void *user, const void *data, size_t size)
{
    *(char **)user = strndup(data, size);
    return true;
}

char *load_text(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    char *text = NULL;
    if (!qs_read_text(source, opts, (qs_sink){ keep_text, &text }, err))
        return NULL;
    if (!text)
        tool_error(err, QS_ERR_MEMORY, NULL, "out of memory");
    return text;
}

static void place_error(qs_error *err, const char *text, const char *at)
{
    err->line = err->column = 1;
    for (const char *c = text; c < at && *c; c++) {
        err->line += *c == '\n';
        err->column = *c == '\n' ? 1 : err->column + 1;
    }
}

/* cJSON has no limits to set, so the text is measured before it starts. */
static bool is_within_limits(const char *text, const qs_load_opts *opts, qs_error *err)
{
    double values = 0, depth = 0, deepest = 0;
    bool quoted = false;
    const char *c = text;
    for (; *c; c++) {
        if (quoted && *c == '\\' && c[1])
            c++;
        else if (*c == '"')
            quoted = !quoted;
        else if (!quoted && (*c == '[' || *c == '{'))
            deepest = fmax(deepest, ++depth);
        else if (!quoted && (*c == ']' || *c == '}'))
            depth--;
        values += !quoted && (*c == ',' || *c == '[' || *c == '{');
    }
    return within_limit(deepest, opts->max_nesting, "max_nesting", "levels of nesting", err) &&
           within_limit(2 * (double)(c - text) + values * BYTES_A_VALUE, opts->max_memory, "max_memory",
                        "bytes of memory", err);
}

static cJSON *parse_object(const char *text, const char *what, qs_error *err)
{
    const char *end = text;
    cJSON *root = cJSON_ParseWithOpts(text, &end, true);
    if (cJSON_IsObject(root))
        return root;
    if (root)
        tool_error(err, QS_ERR_INPUT, NULL, "%s must be a JSON object", what);
    else
        tool_error(err, QS_ERR_INPUT, NULL,
                   "this is not valid JSON, which has keys in double quotes, finite numbers, no comments and no comma "
                   "before a closing bracket; or it is cut short. Expected %s",
                   what);
    place_error(err, text, root ? text : end);
    cJSON_Delete(root);
    return NULL;
}

cJSON *json_load_object(const qs_source *source, const qs_load_opts *opts, const char *what, qs_error *err)
{
    char *text = load_text(source, opts, err);
    if (!text)
        return NULL;
    cJSON *root = is_within_limits(text, opts, err) ? parse_object(text, what, err) : NULL;
    if (!root)
        snprintf(err->file, sizeof err->file, "%s", source->path);
    free(text);
    return root;
}

bool json_is_whole_number(const cJSON *value, double min, double max)
{
    return cJSON_IsNumber(value) && value->valuedouble >= min && value->valuedouble <= max &&
           value->valuedouble == floor(value->valuedouble);
}
