#include "common/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/report.h"

/* cJSON refuses to print a tree with an invalid node, which is how a failure reaches json_write. */
static cJSON *add(cJSON *parent, const char *key, cJSON *item)
{
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    if (parent)
        parent->type = cJSON_Invalid;
    return NULL;
}

/* `text` is from malloc, or NULL after a failure. */
static void become_text(cJSON *item, char *text)
{
    cJSON_Delete(item->child);
    free(item->valuestring);
    item->child = NULL;
    item->valuestring = text;
    item->type = text ? cJSON_Raw : cJSON_Invalid;
}

/* cJSON prints doubles, and so would give a float 17 digits. */
static double rounded(float value, int digits)
{
    char text[32];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

cJSON *json_object(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateObject());
}

cJSON *json_list(cJSON *parent, const char *key)
{
    return add(parent, key, cJSON_CreateArray());
}

void json_text(cJSON *parent, const char *key, const char *text)
{
    add(parent, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

void json_bool(cJSON *parent, const char *key, bool value)
{
    add(parent, key, cJSON_CreateBool(value));
}

void json_number(cJSON *parent, const char *key, double value)
{
    add(parent, key, isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void json_numbers(cJSON *parent, const char *key, const double *values, size_t count)
{
    cJSON *list = json_list(parent, key);
    for (size_t i = 0; i < count; i++)
        json_number(list, NULL, values[i]);
}

void json_float(cJSON *parent, const char *key, float value)
{
    double brief = rounded(value, 7);
    json_number(parent, key, (float)brief == value ? brief : rounded(value, 9));
}

void json_floats(cJSON *parent, const char *key, const float *values, size_t count)
{
    cJSON *list = json_list(parent, key);
    for (size_t i = 0; i < count; i++)
        json_float(list, NULL, values[i]);
}

/* One of `floats` and `indices` is given. Each batch of rows is printed, and kept without its outer brackets. */
static void add_rows(cJSON *list, const float *floats, const uint32_t *indices, size_t rows, size_t columns)
{
    enum { BATCH_ROWS = 256 };
    cJSON *batch;
    for (size_t row = 0; row < rows && (batch = json_list(list, NULL));) {
        do {
            cJSON *numbers = json_list(batch, NULL);
            for (size_t i = row * columns; i < (row + 1) * columns; i++)
                json_number(numbers, NULL, floats ? rounded(floats[i], 9) : indices[i]);
        } while (++row < rows && row % BATCH_ROWS);
        char *text = cJSON_PrintUnformatted(batch);
        become_text(batch, text ? strndup(text + 1, strlen(text) - 2) : NULL);
        cJSON_free(text);
    }
}

void json_float_rows(cJSON *parent, const char *key, const float *values, size_t rows, size_t columns)
{
    add_rows(json_list(parent, key), values, NULL, rows, columns);
}

void json_index_rows(cJSON *parent, const char *key, const uint32_t *values, size_t rows, size_t columns)
{
    add_rows(json_list(parent, key), NULL, values, rows, columns);
}

void json_one_line(cJSON *item)
{
    if (!item)
        return;
    char *text = cJSON_PrintUnformatted(item), *line = NULL;
    become_text(item, text && asprintf(&line, "\n\t\t%s", text) >= 0 ? line : NULL);
    cJSON_free(text);
}

bool json_write(FILE *out, cJSON *root, qs_error *err)
{
    char *text = cJSON_Print(root);
    cJSON_Delete(root);
    if (!text)
        return tool_out_of_memory(err);
    escape_printed_json(out, text);
    fputc('\n', out);
    cJSON_free(text);
    return true;
}

int json_print(cJSON *root)
{
    qs_error err;
    return json_write(stdout, root, &err) ? EXIT_DONE : report_error(&err);
}
