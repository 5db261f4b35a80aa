/* Costs in memory and as JSON. */
#include "qskinbench/cost/costs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/json.h"
#include "common/json_input.h"

enum { FORMAT_VERSION = 1, MAX_STORED_ROWS = 10000 };

const char *const figure_names[] = { "instructions", "registers", "loads", "cycles", "spills" };

void costs_release(costs *c)
{
    free(c->chips);
    free(c->rows);
    *c = (costs){ 0 };
}

const cost *costs_find(const costs *c, const char *chip, const char *technique_name, const char *storage)
{
    FOR_ITEMS (const cost, row, c->rows, c->row_count)
        if (strcmp(row->chip, chip) == 0 && strcmp(row->technique, technique_name) == 0 &&
            strcmp(row->storage, storage) == 0)
            return row;
    return NULL;
}

void costs_add_json(cJSON *root, const costs *c)
{
    cJSON *context = json_object(root, "context");
    json_text(context, "kind", "compiler output; nothing was run or timed");
    json_number(context, "format_version", FORMAT_VERSION);
    json_text(context, "qskin_version", qs_version());
    json_number(context, "joints", c->shape.joints);
    json_number(context, "weights", c->shape.weights);
    json_bool(context, "tangents", c->shape.tangents);
    char *advice = costs_advice(c, NULL);
    json_text(root, "advice", advice);
    free(advice);
    cJSON *chips = json_list(root, "chips"), *rows = json_list(root, "costs");
    FOR_ITEMS (const compiled_chip, chip, c->chips, c->chip_count) {
        cJSON *item = json_object(chips, NULL);
        json_text(item, "chip", chip->name);
        json_text(item, *chip->compiler ? "compiler" : "skipped", *chip->compiler ? chip->compiler : chip->reason);
        json_one_line(item);
    }
    FOR_ITEMS (const cost, row, c->rows, c->row_count) {
        cJSON *item = json_object(rows, NULL);
        json_text(item, "chip", row->chip);
        json_text(item, "technique", row->technique);
        json_text(item, "storage", row->storage);
        for (size_t i = 0; i < FIGURE_COUNT; i++)
            json_number(item, figure_names[i], row->figures[i]);
        json_one_line(item);
    }
}

static const cJSON *field(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Returns false if the field is not a string, or does not fit. */
static bool read_text(char *text, size_t capacity, const cJSON *object, const char *key)
{
    const char *given = cJSON_GetStringValue(field(object, key));
    set_text(text, capacity, "%s", given ? given : "");
    return given && strlen(given) < capacity;
}

static bool read_row(costs *c, const cJSON *item, const char *path, qs_error *err)
{
    cost row;
    if (!read_text(row.chip, sizeof row.chip, item, "chip") ||
        !read_text(row.technique, sizeof row.technique, item, "technique") ||
        !read_text(row.storage, sizeof row.storage, item, "storage"))
        return tool_fail(err, QS_ERR_INPUT, path, "costs[%zu] needs a chip, a technique and a storage", c->row_count);
    for (size_t i = 0; i < FIGURE_COUNT; i++) {
        const cJSON *value = field(item, figure_names[i]);
        row.figures[i] = cJSON_GetNumberValue(value);
        bool is_absent = i != INSTRUCTIONS && (!value || cJSON_IsNull(value));
        if (!is_absent && !(row.figures[i] >= 0 && isfinite(row.figures[i])))
            return tool_fail(err, QS_ERR_INPUT, path, "costs[%zu].%s must be a number, 0 or more", c->row_count,
                             figure_names[i]);
    }
    if (costs_find(c, row.chip, row.technique, row.storage))
        return tool_fail(err, QS_ERR_INPUT, path, "costs[%zu] repeats an earlier row", c->row_count);
    *APPEND(c->rows, c->row_count) = row;
    return true;
}

bool costs_read(costs *c, const cJSON *root, const char *path, qs_error *err)
{
    *c = (costs){ 0 };
    const cJSON *context = field(root, "context"), *rows = field(root, "costs"), *chips = field(root, "chips"), *item;
    if (!cJSON_IsArray(rows) || !rows->child)
        return tool_fail(err, QS_ERR_INPUT, path,
                         "it has no costs; the other file is from `qskinbench cost`, so this one must be too");
    if (cJSON_GetNumberValue(field(context, "format_version")) > FORMAT_VERSION)
        return tool_fail(err, QS_ERR_UNSUPPORTED, path, "a later qskinbench wrote it");
    if (cJSON_GetArraySize(rows) > MAX_STORED_ROWS || cJSON_GetArraySize(chips) > MAX_STORED_ROWS)
        return tool_fail(err, QS_ERR_UNSUPPORTED, path, "it has more than %d costs or chips", MAX_STORED_ROWS);
    const cJSON *joints = field(context, "joints"), *weights = field(context, "weights");
    c->shape = (cost_shape){ json_is_whole_number(joints, 0, UINT32_MAX) ? (uint32_t)joints->valuedouble : 0,
                             json_is_whole_number(weights, 0, 4) ? (uint32_t)weights->valuedouble : 0,
                             cJSON_IsTrue(field(context, "tangents")) };
    cJSON_ArrayForEach(item, chips)
    {
        compiled_chip *chip = APPEND(c->chips, c->chip_count);
        read_text(chip->name, sizeof chip->name, item, "chip");
        read_text(chip->compiler, sizeof chip->compiler, item, "compiler");
        read_text(chip->reason, sizeof chip->reason, item, "skipped");
    }
    for (item = rows->child; item; item = item->next)
        if (!read_row(c, item, path, err))
            return false;
    return true;
}
