#include "qskinbench/results/json_input.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/results/memory.h"

/* cJSON takes about 100 bytes a value, so values are counted before it starts. */
enum { MAX_JSON_BYTES = 64 << 20, MAX_JSON_VALUES = 2000000 };

static bool keep_text(void *user, const void *data, size_t size)
{
    *(char **)user = must_exist(strndup(data, size));
    return true;
}

char *load_text(const qs_source *source, uint64_t max_bytes, qs_error *err)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_file_bytes = max_bytes;
    char *text = NULL;
    if (qs_read_text(source, &opts, (qs_sink){ keep_text, &text }, err))
        return text ? text : must_allocate(1, 1);
    if (err->code == QS_ERR_LIMIT)
        tool_error(err, QS_ERR_INPUT, source->path, "the file is larger than %llu KiB",
                   (unsigned long long)max_bytes / 1024);
    return NULL;
}

static void place_error(qs_error *err, const char *text, const char *at)
{
    err->line = err->column = 1;
    for (const char *c = text; c < at && *c; c++) {
        err->line += *c == '\n';
        err->column = *c == '\n' ? 1 : err->column + 1;
    }
}

static cJSON *parse_object(const char *text, const char *path, const char *what, qs_error *err)
{
    size_t values = 0;
    for (const char *c = text; *c; c++)
        values += *c == ',' || *c == '[' || *c == '{';
    if (values > MAX_JSON_VALUES) {
        tool_error(err, QS_ERR_INPUT, path, "more than %d values is too many for %s", MAX_JSON_VALUES, what);
        return NULL;
    }
    const char *end = text;
    cJSON *root = cJSON_ParseWithOpts(text, &end, true);
    if (cJSON_IsObject(root))
        return root;
    if (root)
        tool_error(err, QS_ERR_INPUT, path, "%s must be a JSON object", what);
    else
        tool_error(err, QS_ERR_INPUT, path, "this is not valid JSON, or is cut short; expected %s", what);
    place_error(err, text, root ? text : end);
    cJSON_Delete(root);
    return NULL;
}

cJSON *json_load_object(const qs_source *source, const char *what, qs_error *err)
{
    char *text = load_text(source, MAX_JSON_BYTES, err);
    cJSON *root = text ? parse_object(text, source->path, what, err) : NULL;
    free(text);
    return root;
}

bool json_is_whole_number(const cJSON *value, double min, double max)
{
    return cJSON_IsNumber(value) && value->valuedouble >= min && value->valuedouble <= max &&
           value->valuedouble == floor(value->valuedouble);
}
