#include "qskinbench/cost/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/json.h"
#include "common/json_input.h"
#include "qskin/json.h"
#include "qskinbench/output/document.h"

typedef struct cost_change {
    char name[96];
    const char *outcome; /* "same", "changed", "costlier", "vanished" or "new" */
    bool failed;
    char details[256]; /* each figure that differs */
} cost_change;

typedef struct cost_comparison {
    costs before, after;
    double threshold;
    cost_change *changes;
    size_t change_count, failures;
} cost_comparison;

bool is_cost_file(const qs_source *source, const qs_load_opts *load)
{
    cJSON *root = qs_read_json(source, load, NULL);
    bool has_costs = cJSON_GetObjectItemCaseSensitive(root, "costs");
    cJSON_Delete(root);
    return has_costs;
}

static bool check_comparable(const costs *before, const costs *after, qs_error *err)
{
    cost_shape a = before->shape, b = after->shape;
    if (a.joints != b.joints || a.weights != b.weights || a.tangents != b.tangents)
        return tool_fail(
            err, QS_ERR_INPUT, NULL,
            "the costs cannot be compared: one is for %u joints and %u weights%s, and the other for %u and %u%s",
            a.joints, a.weights, a.tangents ? " with tangents" : "", b.joints, b.weights,
            b.tangents ? " with tangents" : "");
    FOR_ITEMS (const compiled_chip, was, before->chips, before->chip_count)
        FOR_ITEMS (const compiled_chip, is, after->chips, after->chip_count)
            if (strcmp(was->name, is->name) == 0 && *was->compiler && *is->compiler &&
                strcmp(was->compiler, is->compiler) != 0)
                return tool_fail(err, QS_ERR_INPUT, NULL,
                                 "the costs cannot be compared: %s was compiled for by %s, and then by %s. Make the "
                                 "old costs again with the new driver",
                                 was->name, was->compiler, is->compiler);
    return true;
}

/* Either row may be NULL. */
static void add_change(cost_comparison *c, const cost *before, const cost *after)
{
    const cost *either = before ? before : after;
    cost_change *one = APPEND(c->changes, c->change_count);
    SET_TEXT(one->name, "%s/%s/%s", either->chip, either->technique, either->storage);
    one->failed = !after;
    for (size_t i = 0; before && after && i < FIGURE_COUNT; i++) {
        double was = before->figures[i], is = after->figures[i];
        size_t used = strlen(one->details);
        if (islessgreater(was, is))
            set_text(one->details + used, sizeof one->details - used, "%s%s %g to %g", used ? ", " : "",
                     figure_names[i], was, is);
        one->failed |= is - was > was * c->threshold;
    }
    one->outcome = !before         ? "new"
                   : !after        ? "vanished"
                   : one->failed   ? "costlier"
                   : *one->details ? "changed"
                                   : "same";
    c->failures += one->failed;
}

static void describe(document *d, const cost_comparison *c)
{
    size_t differing = 0;
    FOR_ITEMS (const cost_change, one, c->changes, c->change_count)
        differing += strcmp(one->outcome, "same") != 0;
    document_add(
        d, BLOCK_CONCLUSION,
        "%s: of %zu shaders, %zu differ, and %zu of those vanished or have a figure that rose by more than %g%%. "
        "The figures are compiler output, not timings.",
        c->failures ? "FAILED" : "Passed", c->change_count, differing, c->failures, 100 * c->threshold);
    if (differing)
        document_table(d, "lll", "Chip, technique and storage|Outcome|Figures");
    FOR_ITEMS (const cost_change, one, c->changes, c->change_count)
        if (strcmp(one->outcome, "same") != 0) {
            document_cell(d, "%s", one->name);
            document_cell(d, "%s", one->outcome);
            document_cell(d, "%s", one->details);
        }
}

static void write_json(FILE *out, const cost_comparison *c)
{
    cJSON *root = cJSON_CreateObject();
    json_text(root, "kind", "compiler output; nothing was run or timed");
    json_bool(root, "passed", c->failures == 0);
    json_number(root, "threshold", 100 * c->threshold);
    cJSON *list = json_list(root, "changes");
    FOR_ITEMS (const cost_change, one, c->changes, c->change_count) {
        cJSON *item = json_object(list, NULL);
        json_text(item, "name", one->name);
        json_text(item, "outcome", one->outcome);
        json_text(item, "figures", one->details);
        json_one_line(item);
    }
    must_write_json(out, root);
}

static void write_records(FILE *out, format f, const cost_comparison *c)
{
    if (f == FORMAT_CSV)
        fputs("name,outcome,compiler_output\n", out);
    else
        junit_begin(out, "qskinbench compare, of compiler output", c->change_count, c->failures, 0);
    FOR_ITEMS (const cost_change, one, c->changes, c->change_count) {
        char message[sizeof one->details + 32];
        SET_TEXT(message, "%s%s%s", one->outcome, *one->details ? ": " : "", one->details);
        if (f == FORMAT_CSV) {
            escape_csv(out, one->name);
            fprintf(out, ",%s,\"%s\"\n", one->outcome, one->details);
        } else {
            junit_case(out, one->name, 0, one->failed ? "failure" : NULL, message);
        }
    }
    if (f == FORMAT_JUNIT)
        junit_end(out);
}

static void write_comparison(FILE *out, format f, const void *subject)
{
    if (f == FORMAT_JSON) {
        write_json(out, subject);
    } else if (f == FORMAT_CSV || f == FORMAT_JUNIT) {
        write_records(out, f, subject);
    } else {
        document d = { .title = "qskinbench compare" };
        describe(&d, subject);
        write_and_release(out, f, &d, NULL);
    }
}

static bool read_file(costs *c, const qs_source *source, const qs_load_opts *load, qs_error *err)
{
    cJSON *root = json_load_object(source, load, "a file of costs", err);
    bool read = root && costs_read(c, root, source->path, err);
    cJSON_Delete(root);
    return read;
}

int compare_cost_files(const qs_source sources[2], double threshold, const output_options *output,
                       const qs_load_opts *load)
{
    cost_comparison c = { .threshold = threshold };
    qs_error err;
    bool done = read_file(&c.before, &sources[0], load, &err) && read_file(&c.after, &sources[1], load, &err) &&
                check_comparable(&c.before, &c.after, &err);
    FOR_ITEMS (const cost, was, c.before.rows, done ? c.before.row_count : 0)
        add_change(&c, was, costs_find(&c.after, was->chip, was->technique, was->storage));
    FOR_ITEMS (const cost, is, c.after.rows, done ? c.after.row_count : 0)
        if (!costs_find(&c.before, is->chip, is->technique, is->storage))
            add_change(&c, NULL, is);
    done = done && write_outputs(output, (findings){ .write = write_comparison, .subject = &c }, &err);
    costs_release(&c.before);
    costs_release(&c.after);
    free(c.changes);
    return !done ? report_error(&err) : c.failures ? EXIT_MISMATCH : EXIT_DONE;
}
