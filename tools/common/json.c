#include "common/json.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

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

/* The shortest decimal that rounds to `value`. Any of FLT_DIG digits or fewer is found by the first round. */
static double shortest_decimal(float value)
{
    if (value == 0 || !isfinite(value))
        return value;
    int exponent = (int)floor(log10(fabs((double)value)));
    for (int digits = isnormal(value) ? FLT_DIG : 1; digits <= FLT_DECIMAL_DIG; digits++) {
        int places = digits - 1 - exponent;
        double scale = pow(10, abs(places));
        double decimal = places < 0 ? rint(value / scale) * scale : rint(value * scale) / scale;
        if ((float)decimal == value)
            return decimal;
    }
    return value;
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
    json_number(parent, key, shortest_decimal(value));
}

void json_floats(cJSON *parent, const char *key, const float *values, size_t count)
{
    cJSON *list = json_list(parent, key);
    for (size_t i = 0; i < count; i++)
        json_float(list, NULL, values[i]);
}

/* One of `floats` and `indices` is given. */
static void add_rows(cJSON *list, const float *floats, const uint32_t *indices, size_t rows, size_t columns)
{
    if (!list || !rows || !columns)
        return;
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    bool ok = out;
    for (size_t i = 0; ok && i < rows * columns; i++) {
        const char *before = i % columns ? "," : i ? "],[" : "[[";
        if (!floats)
            ok = fprintf(out, "%s%u", before, indices[i]) > 0;
        else if (isfinite(floats[i]))
            ok = fprintf(out, "%s%.9g", before, shortest_decimal(floats[i])) > 0;
        else
            ok = fprintf(out, "%snull", before) > 0;
    }
    ok = ok && fputs("]]", out) >= 0;
    if (out && (fclose(out) != 0 || !ok)) {
        free(text);
        text = NULL;
    }
    become_text(list, text);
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
