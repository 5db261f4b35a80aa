#include "common/json_input.h"

#include <math.h>
#include <string.h>

#include "common/report.h"
#include "qskin/json.h"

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

cJSON *json_load_object(const qs_source *source, const qs_load_opts *opts, const char *what, qs_error *err)
{
    cJSON *root = qs_read_json(source, opts, err);
    if (!root || cJSON_IsObject(root))
        return root;
    tool_error(err, QS_ERR_INPUT, source->path, "%s must be a JSON object", what);
    cJSON_Delete(root);
    return NULL;
}

bool json_is_whole_number(const cJSON *value, double min, double max)
{
    return cJSON_IsNumber(value) && value->valuedouble >= min && value->valuedouble <= max &&
           value->valuedouble == floor(value->valuedouble);
}
