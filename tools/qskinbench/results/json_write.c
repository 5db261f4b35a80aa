/* Google Benchmark's layout, with one entry to a line so that runs diff well. */
#include "common/json.h"
#include "qskinbench/cost/costs.h"
#include "qskinbench/results/fields.h"
#include "qskinbench/results/results.h"
#include "qskinbench/results/statistics.h"

static bool is_zero(const char *bytes, size_t size)
{
    while (size > 0 && bytes[size - 1] == 0)
        size--;
    return size == 0;
}

static void add_fields(cJSON *object, const field *fields, const void *owner)
{
    for (const field *f = fields; f->name; f++) {
        const void *value = (const char *)owner + f->offset;
        if (f->optional && is_zero(value, f->size))
            continue;
        if (f->type == FIELD_TEXT)
            json_text(object, f->name, value);
        else if (f->type == FIELD_FLAG)
            json_bool(object, f->name, *(const bool *)value);
        else
            json_number(object, f->name, f->type == FIELD_COUNT ? *(const uint32_t *)value : *(const double *)value);
    }
}

static cJSON *add_entry(cJSON *list, const row *r)
{
    cJSON *entry = json_object(list, NULL);
    json_text(entry, "name", r->name);
    return entry;
}

static void add_samples(cJSON *list, const results *run, const row *r)
{
    FOR_ITEMS (const sample, s, r->samples, r->sample_count) {
        cJSON *entry = add_entry(list, r);
        json_text(entry, "run_name", r->name);
        json_text(entry, "run_type", "iteration");
        json_number(entry, "family_index", (double)(r - run->rows));
        json_number(entry, "repetitions", r->sample_count);
        json_text(entry, "time_unit", "ns");
        add_fields(entry, sample_fields, s);

        add_fields(entry, row_fields, r);
        json_one_line(entry);
    }
}

static void add_summary(cJSON *list, const results *run, const row *r)
{
    cJSON *entry = add_entry(list, r);
    json_number(entry, "items_per_second", shown_rate(run, r));
    ratio speed = speed_against_baseline(run, r);
    if (speed.pairs > 0) {
        json_text(entry, "baseline", baseline_of(r));
        json_number(entry, "ratio", speed.median);
        json_number(entry, "ratio_low", speed.low);
        json_number(entry, "ratio_high", speed.high);
        json_text(entry, "verdict", verdict_names[speed.verdict]);
    }
    json_one_line(entry);
}

static void add_untimed(cJSON *list, const row *r)
{
    cJSON *entry = add_entry(list, r);
    json_text(entry, "status", status_of(r));
    json_text(entry, "reason", r->reason);
    json_one_line(entry);
}

static void add_arguments(cJSON *context, const char *key, const argument_list *given)
{
    cJSON *list = given->count ? json_list(context, key) : NULL;
    for (size_t i = 0; i < given->count; i++)
        json_text(list, NULL, given->items[i]);
}

void results_add_json(cJSON *root, const results *run)
{
    cJSON *context = json_object(root, "context");
    add_fields(context, context_fields, &run->context);
    add_arguments(context, "model_files", &run->files);
    add_arguments(context, "shaders", &run->shaders);
    cJSON *benchmarks = json_list(root, "benchmarks"), *summary = json_list(root, "summary");
    cJSON *not_timed = json_list(root, "not_timed"), *compiler = json_list(root, "compiler");
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        if (is_timed(r)) {
            add_samples(benchmarks, run, r);
            add_summary(summary, run, r);
        } else {
            add_untimed(not_timed, r);
        }
        if (has_compiler_output(r)) {
            cJSON *entry = add_entry(compiler, r);
            add_fields(entry, compiler_fields, &r->compiled);
            json_one_line(entry);
        }
    }
    cJSON *uniforms = json_list(root, "uniforms");
    FOR_ITEMS (const capacity, c, run->capacities, run->capacity_count) {
        cJSON *entry = json_object(uniforms, NULL);
        add_fields(entry, capacity_fields, c);
        json_one_line(entry);
    }
    for (size_t i = 0; i < PICTURE_COUNT; i++)
        if (run->pictures[i])
            json_text(root, picture_keys[i], run->pictures[i]);
    if (run->costs)
        costs_add_json(json_object(root, "compiled_for_gpu"), run->costs);
}

void must_write_json(FILE *out, cJSON *root)
{
    must_exist(json_write(out, root, NULL) ? out : NULL);
}
