/* Reads suite files. An unknown key is refused, since a misspelt one would silently measure something else. */
#include "qskinbench/plan/suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/json_input.h"
#include "common/output.h"
#include "common/suggest.h"
#include "qskinbench/plan/builtin.h"

enum { MAX_SETS = 256 };

static bool fail(qs_error *err, const char *message)
{
    return tool_fail(err, QS_ERR_INPUT, NULL, "%s", message);
}

/* Puts the place before the message. */
static bool at_place(qs_error *err, const char *place, const char *separator)
{
    char *message = must_format("%s", err->message);
    tool_error(err, QS_ERR_INPUT, NULL, "%.100s%s%s", place, separator, message);
    free(message);
    return false;
}

static bool find_key(size_t *index, const char *name, const char *const *keys, qs_error *err)
{
    suggestion names = { .given = name };
    for (*index = 0; keys[*index]; ++*index) {
        if (strcmp(keys[*index], name) == 0)
            return true;
        suggestion_offer(&names, keys[*index]);
    }
    return tool_fail(err, QS_ERR_INPUT, NULL, "unknown key; %s", suggestion_advice(&names));
}

static bool is_filled_list(const cJSON *value)
{
    return value && cJSON_IsArray(value) && value->child;
}

static bool read_choices(row_set *set, dimension d, const cJSON *list, const user_shaders *shaders, qs_error *err)
{
    if (!is_filled_list(list))
        return fail(err, "expected a list of one or more names");
    for (const cJSON *item = list->child; item; item = item->next)
        if (!(cJSON_IsString(item) ? choose(&set->chosen[d], d, item->valuestring, shaders, err)
                                   : fail(err, "expected names in quotes")))
            return false;
    return true;
}

static bool read_sweeps(row_set *set, const cJSON *object, qs_error *err)
{
    if (!cJSON_IsObject(object))
        return fail(err, "expected an object, such as {\"joints\": [32, 64]}");
    for (const cJSON *list = object->child; list; list = list->next) {
        axis a;
        if (!find_axis(&a, list->string, err))
            return false;
        if (!is_filled_list(list))
            return tool_fail(err, QS_ERR_INPUT, NULL, "%s takes a list of one or more numbers", list->string);
        for (const cJSON *item = list->child; item; item = item->next)
            if (!sweep_add(&set->sweeps[a], a, cJSON_IsNumber(item) ? item->valuedouble : 0, err))
                return false;
    }
    return true;
}

/* Its errors start with the rest of the place, or with a colon. */
static bool read_set(row_set *set, const cJSON *object, const user_shaders *shaders, qs_error *err)
{
    static const char *const keys[] = { "stages", "techniques", "storages", "cpu", "sweep", NULL };
    if (!cJSON_IsObject(object))
        return fail(err, ": expected an object");
    for (const cJSON *value = object->child; value; value = value->next) {
        size_t key;
        if (!find_key(&key, value->string, keys, err) ||
            !(key < DIMENSION_COUNT ? read_choices(set, (dimension)key, value, shaders, err)
                                    : read_sweeps(set, value, err))) {
            at_place(err, value->string, ": ");
            return at_place(err, ".", "");
        }
    }
    bool has_gpu_parts = set->chosen[STAGES] || set->chosen[TECHNIQUES] || set->chosen[STORAGES];
    for (axis a = 0; a < AXIS_COUNT; a++)
        has_gpu_parts |= a != AXIS_INSTANCES && set->sweeps[a].count > 0;
    return !(set->chosen[CPU_JOBS] && has_gpu_parts) ||
           fail(err, ": a set with \"cpu\" takes nothing else but a sweep of instances");
}

static bool read_sets(suite *s, const cJSON *list, const user_shaders *shaders, qs_error *err)
{
    if (!is_filled_list(list))
        return fail(err, "a suite needs \"sets\": a list of one or more objects");
    for (const cJSON *item = list->child; item; item = item->next) {
        char place[32];
        SET_TEXT(place, "sets[%zu]", s->set_count);
        if (s->set_count == MAX_SETS)
            return tool_fail(err, QS_ERR_INPUT, NULL, "a suite holds at most %d sets", MAX_SETS);
        if (!read_set(APPEND(s->sets, s->set_count), item, shaders, err))
            return at_place(err, place, "");
    }
    return true;
}

static bool read_root(suite *s, const cJSON *root, const user_shaders *shaders, qs_error *err)
{
    static const char *const keys[] = { "description", "sets", NULL };
    for (const cJSON *value = root->child; value; value = value->next) {
        size_t key;
        if (!find_key(&key, value->string, keys, err))
            return at_place(err, value->string, ": ");
        if (key == 0 && !cJSON_IsString(value))
            return fail(err, "description: expected a string");
        if (key == 0)
            SET_TEXT(s->description, "%s", value->valuestring);
        else if (!read_sets(s, value, shaders, err))
            return false;
    }
    return s->set_count > 0 || read_sets(s, NULL, shaders, err);
}

bool suite_read(suite *s, const qs_source *source, const qs_load_opts *opts, const user_shaders *shaders, qs_error *err)
{
    *s = (suite){ 0 };
    cJSON *root = json_load_object(source, opts, "a suite", err);
    if (!root)
        return false;
    bool read = read_root(s, root, shaders, err);
    cJSON_Delete(root);
    if (!read) {
        SET_TEXT(err->file, "%s", source->path);
        suite_release(s);
    }
    return read;
}

static const builtin_file *builtin_suite(uint32_t index, char name[64])
{
    for (const builtin_file *file = builtin_files; file->path; file++)
        if (sscanf(file->path, "bench/suites/%63[^.]", name) == 1 && index-- == 0)
            return file;
    return NULL;
}

bool builtin_suite_name(uint32_t index, char name[64])
{
    return builtin_suite(index, name) != NULL;
}

bool suite_open(suite *s, const char *name, const qs_load_opts *opts, const user_shaders *shaders, qs_error *err)
{
    char known[64];
    const builtin_file *file;
    for (uint32_t i = 0; (file = builtin_suite(i, known)); i++)
        if (strcmp(known, name) == 0)
            return suite_read(s, &(qs_source){ file->path, file->data, file->size, NULL },
                              &(qs_load_opts)QS_LOAD_DEFAULTS, shaders, err);
    if (strcmp(name, "-") == 0 || access(name, F_OK) == 0) {
        output_protect(name);
        return suite_read(s, &(qs_source){ .path = name }, opts, shaders, err);
    }
    suggestion names = { .given = name };
    char offered[16][64];
    for (uint32_t i = 0; i < COUNT_OF(offered) && builtin_suite(i, offered[i]); i++)
        suggestion_offer(&names, offered[i]);
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "\"%.200s\" is neither a file nor a built-in suite; %s", name,
                     suggestion_advice(&names));
}

void suite_release(suite *s)
{
    free(s->sets);
    *s = (suite){ 0 };
}
