/* Reads a stored run. Unknown fields are passed over, so that later releases may add some. */
#include <math.h>
#include <string.h>

#include "common/escape.h"
#include "common/json_input.h"
#include "qskinbench/cost/costs.h"
#include "qskinbench/results/fields.h"
#include "qskinbench/results/results.h"

/* Beyond these, ratios of times would overflow. */
static const double smallest_time = 1e-30, largest_number = 1e30;

typedef struct reader {
    results *run;
    const char *path;
    char place[64];
    qs_error *err;
} reader;

#define member cJSON_GetObjectItemCaseSensitive

static bool refuse(const reader *r, const char *name, const char *problem)
{
    return tool_fail(r->err, QS_ERR_INPUT, r->path, "%s%s%s %s", r->place, *r->place && *name ? "." : "", name,
                     problem);
}

static bool read_field(const reader *r, const cJSON *value, const field *f, void *to)
{
    switch (f->type) {
    case FIELD_TEXT:
        if (!cJSON_IsString(value))
            return refuse(r, f->name, "must be a string");
        set_text(to, f->size, "%s", value->valuestring);
        break;
    case FIELD_COUNT:
        if (!json_is_whole_number(value, 0, UINT32_MAX))
            return refuse(r, f->name, "must be a whole number, 0 or more");
        *(uint32_t *)to = (uint32_t)value->valuedouble;
        break;
    case FIELD_NUMBER:
        if (!cJSON_IsNumber(value) || !(value->valuedouble >= 0 && value->valuedouble <= largest_number))
            return refuse(r, f->name, "must be a finite number, 0 or more");
        *(double *)to = value->valuedouble;
        break;
    case FIELD_FLAG:
        if (!cJSON_IsBool(value))
            return refuse(r, f->name, "must be true or false");
        *(bool *)to = cJSON_IsTrue(value);
        break;
    }
    return true;
}

static bool read_fields(const reader *r, const cJSON *object, const field *fields, void *owner)
{
    for (const field *f = fields; f->name; f++) {
        const cJSON *value = member(object, f->name);
        if (value && !read_field(r, value, f, (char *)owner + f->offset))
            return false;
    }
    return true;
}

static const char *text_of(const cJSON *object, const char *name, const char *fallback)
{
    const cJSON *value = member(object, name);
    return value ? cJSON_IsString(value) ? value->valuestring : "" : fallback;
}

/* Names identify rows, so the repair that writing gives other text could make two the same, or one too long. */
static bool check_utf8(const reader *r, const char *field_name, const char *text)
{
    return is_utf8(text) || refuse(r, field_name, "must be UTF-8");
}

static row *row_named_in(const reader *r, const cJSON *entry)
{
    const char *name = text_of(entry, "name", "");
    row *found = results_find(r->run, name);
    if (!*name || strlen(name) >= sizeof found->name)
        refuse(r, "name", "must be a string of 1 to 191 bytes");
    else if (!found && r->run->row_count == MAX_ROWS)
        refuse(r, "", "is one row too many; a run holds at most 4096");
    else if (check_utf8(r, "name", name))
        return found ? found : results_add(r->run, name);
    return NULL;
}

static double nanoseconds_in(const char *unit)
{
    static const char *const units[] = { "ns", "us", "ms", "s" };
    double scale = 1;
    for (size_t i = 0; i < COUNT_OF(units); i++, scale *= 1000)
        if (strcmp(unit, units[i]) == 0)
            return scale;
    return 0;
}

static bool read_sample(const reader *r, const cJSON *entry, sample *s)
{
    if (!read_fields(r, entry, sample_fields, s))
        return false;
    double scale = nanoseconds_in(text_of(entry, "time_unit", "ns"));
    if (scale == 0)
        return refuse(r, "time_unit", "must be ns, us, ms or s");
    if (s->real_time < smallest_time)
        return refuse(r, "real_time", "must be above 0");
    s->real_time *= scale;
    s->cpu_time *= scale;
    s->submit_time *= scale;
    s->gpu_time *= scale;
    if (!member(entry, "items_per_second"))
        s->items_per_second = 1e9 / s->real_time;
    if (fmax(fmax(s->real_time, s->cpu_time), fmax(s->gpu_time, s->items_per_second)) > largest_number)
        return refuse(r, "", "has a time or a rate too large to compare");
    return s->items_per_second >= smallest_time || refuse(r, "items_per_second", "must be above 0");
}

static bool read_benchmark(const reader *r, const cJSON *entry)
{
    const char *type = text_of(entry, "run_type", "iteration");
    if (strcmp(type, "aggregate") == 0 || cJSON_IsTrue(member(entry, "error_occurred")))
        return true;
    if (strcmp(type, "iteration") != 0)
        return refuse(r, "run_type", "must be iteration or aggregate");
    row *into = row_named_in(r, entry);
    if (into && into->sample_count == 0 && r->run->context.workload_version > 0)
        into->version = r->run->context.workload_version;
    if (!into || !read_fields(r, entry, row_fields, into))
        return false;
    if (into->sample_count == MAX_SAMPLES)
        return refuse(r, "", "is one repetition too many; a row holds at most 100");
    sample *s = &into->samples[into->sample_count];
    s->repetition = into->sample_count++;
    into->state = ROW_CHECKED;
    return read_sample(r, entry, s);
}

static bool read_untimed(const reader *r, const cJSON *entry)
{
    row *into = row_named_in(r, entry);
    if (!into)
        return false;
    if (into->sample_count > 0)
        return refuse(r, "name", "also has times");
    const char *status = text_of(entry, "status", "");
    into->state = strcmp(status, "failed") == 0         ? ROW_FAILED
                  : strcmp(status, "unmeasurable") == 0 ? ROW_UNMEASURABLE
                                                        : ROW_SKIPPED;
    SET_TEXT(into->reason, "%s", text_of(entry, "reason", ""));
    return true;
}

static bool read_compiler_output(const reader *r, const cJSON *entry)
{
    row *into = results_find(r->run, text_of(entry, "name", ""));
    return into ? read_fields(r, entry, compiler_fields, &into->compiled)
                : refuse(r, "name", "must be that of a row in benchmarks or not_timed");
}

static bool read_capacity(const reader *r, const cJSON *entry)
{
    capacity read = { 0 };
    if (!read_fields(r, entry, capacity_fields, &read))
        return false;
    if (!*read.technique || !*read.storage || !member(entry, "max_joints"))
        return refuse(r, "", "needs a technique, a storage and max_joints");
    if (!check_utf8(r, "technique", read.technique) || !check_utf8(r, "storage", read.storage))
        return false;
    if (r->run->capacity_count == MAX_ROWS || results_find_capacity(r->run, read.technique, read.storage))
        return refuse(r, "", "repeats an earlier entry, or is one too many");
    *APPEND(r->run->capacities, r->run->capacity_count) = read;
    return true;
}

static bool read_list(reader *r, const cJSON *root, const char *name, bool (*read)(const reader *, const cJSON *))
{
    const cJSON *list = member(root, name);
    SET_TEXT(r->place, "%s", name);
    if (list && !cJSON_IsArray(list))
        return refuse(r, "", "must be a list");
    size_t index = 0;
    for (const cJSON *entry = list ? list->child : NULL; entry; entry = entry->next) {
        SET_TEXT(r->place, "%s[%zu]", name, index++);
        if (!(cJSON_IsObject(entry) ? read(r, entry) : refuse(r, "", "must be an object")))
            return false;
    }
    return true;
}

static bool read_pictures(reader *r, const cJSON *root)
{
    for (size_t i = 0; i < PICTURE_COUNT; i++) {
        const char *text = text_of(root, picture_keys[i], "");
        SET_TEXT(r->place, "%s", picture_keys[i]);
        if (text[strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=")])
            return refuse(r, "", "must be base64");
        r->run->pictures[i] = *text ? must_format("%s", text) : NULL;
    }
    return true;
}

static bool read_arguments(const reader *r, const cJSON *context, const char *key, argument_list *into)
{
    const cJSON *list = member(context, key);
    if (list && !cJSON_IsArray(list))
        return refuse(r, key, "must be a list");
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        if (!cJSON_IsString(item))
            return refuse(r, key, "must hold only strings");
        arguments_add(into, item->valuestring);
    }
    return true;
}

static bool read_costs(const reader *r, const cJSON *object)
{
    r->run->costs = object ? must_allocate(1, sizeof *r->run->costs) : NULL;
    return !object || costs_read(r->run->costs, object, r->path, r->err);
}

static bool read_run(reader *r, const cJSON *root)
{
    const cJSON *context = member(root, "context");
    if (!cJSON_IsObject(context) || !member(root, "benchmarks"))
        return refuse(r, "this is not a run:", "it needs \"context\" and \"benchmarks\", as from `run -o FILE.json`");
    SET_TEXT(r->place, "context");
    if (!read_fields(r, context, context_fields, &r->run->context) ||
        !read_arguments(r, context, "model_files", &r->run->files) ||
        !read_arguments(r, context, "shaders", &r->run->shaders))
        return false;
    if (r->run->context.format_version > FORMAT_VERSION)
        return refuse(r, "format_version", "is from a later qskinbench; use that one");
    return read_list(r, root, "benchmarks", read_benchmark) && read_list(r, root, "not_timed", read_untimed) &&
           read_list(r, root, "compiler", read_compiler_output) && read_list(r, root, "uniforms", read_capacity) &&
           read_pictures(r, root) && read_costs(r, member(root, "compiled_for_gpu"));
}

bool results_read(results *run, const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    *run = (results){ 0 };
    cJSON *root = json_load_object(source, opts, "a benchmark run", err);
    bool read = root && read_run(&(reader){ .run = run, .path = source->path, .err = err }, root);
    cJSON_Delete(root);
    if (!read)
        results_release(run);
    return read;
}
