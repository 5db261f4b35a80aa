#include "qskinbench/results/results.h"

#include <stdlib.h>
#include <string.h>

#include "qskinbench/cost/costs.h"

const char *const axis_names[AXIS_COUNT] = { "joints", "weights", "vertices", "instances", "budget" };

const char *const picture_keys[PICTURE_COUNT] = { "frame_png", "character_png" };

static const char *take_part(const char *at, char *part, size_t room)
{
    at += *at == '/';
    size_t length = strcspn(at, "/");
    set_text(part, room, "%.*s", (int)length, at);
    return at + length;
}

static row_key split_name(const char *name)
{
    row_key key = { 0 };
    char device[16];
    const char *at = take_part(name, device, sizeof device);
    key.is_gpu = strcmp(device, "gpu") == 0;
    at = take_part(at, key.stage, sizeof key.stage);
    at = take_part(at, key.technique, sizeof key.technique);
    if (key.is_gpu)
        at = take_part(at, key.storage, sizeof key.storage);
    SET_TEXT(key.suffix, "%s", at);
    SET_TEXT(key.group, "%s/%s%s", device, key.stage, at);
    for (int i = 0; i < AXIS_COUNT; i++) {
        char label[32];
        SET_TEXT(label, "/%s:", axis_names[i]);
        const char *found = strstr(at, label);
        key.axes[i] = found ? (uint32_t)strtoul(found + strlen(label), NULL, 10) : 0;
    }
    return key;
}

void arguments_add(argument_list *list, const char *text)
{
    *APPEND(list->items, list->count) = must_format("%s", text);
}

static void arguments_release(argument_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

void results_release(results *run)
{
    free(run->rows);
    free(run->capacities);
    if (run->costs)
        costs_release(run->costs);
    free(run->costs);
    arguments_release(&run->files);
    arguments_release(&run->shaders);
    for (size_t i = 0; i < PICTURE_COUNT; i++)
        free(run->pictures[i]);
    *run = (results){ 0 };
}

row *results_add(results *run, const char *name)
{
    row *added = APPEND(run->rows, run->row_count);
    SET_TEXT(added->name, "%s", name);
    added->key = split_name(added->name);
    added->version = 1;
    return added;
}

/* From the end, since a file lists a row's samples together. */
row *results_find(const results *run, const char *name)
{
    for (size_t i = run->row_count; i-- > 0;)
        if (strcmp(run->rows[i].name, name) == 0)
            return &run->rows[i];
    return NULL;
}

capacity *results_find_capacity(const results *run, const char *technique_name, const char *storage)
{
    for (size_t i = 0; i < run->capacity_count; i++)
        if (strcmp(run->capacities[i].technique, technique_name) == 0 &&
            strcmp(run->capacities[i].storage, storage) == 0)
            return &run->capacities[i];
    return NULL;
}

void sibling_name(char name[MAX_ROW_NAME], const row *of, const char *technique_name)
{
    const row_key *key = &of->key;
    set_text(name, MAX_ROW_NAME, "%s/%s/%s%s%s%s", key->is_gpu ? "gpu" : "cpu", key->stage, technique_name,
             key->is_gpu ? "/" : "", key->storage, key->suffix);
}

const row *results_sibling(const results *run, const row *of, const char *technique_name)
{
    char name[MAX_ROW_NAME];
    sibling_name(name, of, technique_name);
    const row *found = results_find(run, name);
    return found && is_timed(found) ? found : NULL;
}

bool starts_group(const row *rows, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (strcmp(rows[i].key.group, rows[index].key.group) == 0)
            return false;
    return true;
}

bool same_family(const row *a, const row *b)
{
    return strcmp(a->key.group, b->key.group) == 0 && strcmp(a->key.storage, b->key.storage) == 0;
}

bool starts_family(const row *rows, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (same_family(&rows[i], &rows[index]))
            return false;
    return true;
}

const char *status_of(const row *r)
{
    if (is_timed(r))
        return "timed";
    return r->state == ROW_FAILED ? "failed" : r->state == ROW_UNMEASURABLE ? "unmeasurable" : "skipped";
}

bool is_yardstick(const char *technique_name)
{
    return strncmp(technique_name, YARDSTICK, strlen(YARDSTICK)) == 0;
}

bool is_control(const char *technique_name)
{
    return strcmp(technique_name, BASELINE_AGAIN) == 0 || strcmp(technique_name, PASSTHROUGH) == 0 ||
           is_yardstick(technique_name);
}

const char *baseline_of(const row *r)
{
    if (r->key.is_gpu)
        return BASELINE;
    return strcmp(r->key.stage, "pose") == 0 ? "single" : "scalar";
}
