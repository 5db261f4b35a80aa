/* A comparison as a document. */
#include <string.h>

#include "qskinbench/output/document.h"
#include "qskinbench/results/statistics.h"

static void add_run(document *d, const char *which, const run_context *c)
{
    document_add(d, BLOCK_TEXT, "%s: %s, qskin %s, %s%s", which, c->date, c->version,
                 *c->renderer ? c->renderer : c->cpu, software_label(c));
}

static void note_difference(document *d, const char *what, const char *before, const char *after)
{
    if (strcmp(before, after) != 0)
        document_add(d, BLOCK_WARNING, "the %s differs: it was %s and is %s.", what, before, after);
}

static void add_differences(document *d, const comparison *c)
{
    const run_context *a = &c->before->context, *b = &c->after->context;
    note_difference(d, "device", a->renderer, b->renderer);
    note_difference(d, "driver", a->driver, b->driver);
    note_difference(d, "API", a->api, b->api);
    note_difference(d, "CPU", a->cpu, b->cpu);
    note_difference(d, "build", a->build, b->build);
    note_difference(d, "mesh layout", a->untuned ? "untuned" : "tuned", b->untuned ? "untuned" : "tuned");
    bool resized = false;
    FOR_ITEMS (const change, one, c->changes, c->compared_count)
        resized |= one->before->instances != one->after->instances || one->before->copies != one->after->copies;
    if (resized)
        document_add(d, BLOCK_WARNING,
                     "the sizes differ, so times are compared for one vertex. `run --like OLD.json` "
                     "repeats the old sizes.");
}

static void add_key(document *d, const comparison *c)
{
    document_add(d, BLOCK_TEXT,
                 "Old and new are million vertices a second, and changes are in time, so + is slower. The drift is the "
                 "change in the row's yardstick, whose code is frozen. It is %s. The p-values have Holm's correction.",
                 c->absolute ? "not taken out" : "taken out before the row is judged");
}

static void warn_of_missing_yardsticks(document *d, const comparison *c)
{
    const change *first = NULL;
    size_t count = 0;
    FOR_ITEMS (const change, one, c->changes, c->compared_count)
        if (!one->yardstick && count++ == 0)
            first = one;
    if (first)
        document_add(d, BLOCK_WARNING,
                     "the runs share no yardstick for %zu row%s, such as %s, so plain times are compared, and a busier "
                     "machine counts as slower code. Store a new baseline.",
                     count, plural(count), first->name);
}

static void warn_of_rows_left_out(document *d, const comparison *c, outcome why)
{
    const change *first = NULL;
    size_t count = 0;
    FOR_ITEMS (const change, one, c->changes, c->change_count)
        if (one->outcome == why && count++ == 0)
            first = one;
    if (first)
        document_add(d, BLOCK_WARNING, "%zu %s row%s not compared, such as %s: %s.", count, outcome_names[why],
                     count == 1 ? " is" : "s are", first->name, first->reason);
}

static void warn_of_blind_rows(document *d, const comparison *c)
{
    if (c->blind_count == 0)
        return;
    document_add(d, BLOCK_WARNING, "%zu row%s " NOT_LIMITED ", so a slower shader might not show there. They are in",
                 c->blind_count, c->blind_count == 1 ? " is" : "s are");
    const char *last = NULL;
    FOR_ITEMS (const change, one, c->changes, c->compared_count)
        if (one->blind && (!last || strcmp(last, one->after->key.group) != 0)) {
            document_append(d, "%s %s", last ? "," : "", one->after->key.group);
            last = one->after->key.group;
        }
    document_append(d, ".");
}

static void add_rate(document *d, const row *r)
{
    if (r)
        document_cell(d, "%.4g", median_rate(r) / 1e6);
    else
        document_cell(d, "%s", "");
}

static void add_change(document *d, const change *one)
{
    document_cell(d, "%s", one->name);
    add_rate(d, one->before);
    add_rate(d, one->after);
    if (was_compared(one)) {
        document_cell(d, "%+.1f%%", 100 * one->plain);
        document_cell(d, "%+.1f%%", 100 * one->drift);
        document_cell(d, "%+.1f%%", 100 * one->judged);
        document_cell(d, "%.3f", one->p_value);
    } else {
        for (int i = 0; i < 4; i++)
            document_cell(d, "%s", "");
    }
    document_cell(d, "%s", one->outcome == OUTCOME_BLIND ? "no verdict" : outcome_names[one->outcome]);
}

static void add_verdict(document *d, const comparison *c)
{
    size_t unsure = 0;
    FOR_ITEMS (const change, one, c->changes, c->change_count) {
        unsure += one->outcome == OUTCOME_UNSURE;
        if (one->outcome == OUTCOME_SLOWER)
            document_add(d, BLOCK_CONCLUSION, "%s is %.1f%% slower.", one->name, 100 * one->judged);
        if (one->outcome == OUTCOME_VANISHED)
            document_add(d, BLOCK_CONCLUSION, "%s has vanished%s%s.", one->name, *one->reason ? ": " : "", one->reason);
    }
    FOR_ITEMS (const capacity_fall, fall, c->falls, c->fall_count)
        document_add(d, BLOCK_CONCLUSION, "max_joints of %s/%s fell from %u to %u.", fall->before->technique,
                     fall->before->storage, fall->before->max_joints, fall->after);
    if (c->failures)
        document_add(d, BLOCK_CONCLUSION, "FAILED: %zu regression%s.", c->failures, plural(c->failures));
    else if (c->is_blind)
        document_add(d, BLOCK_CONCLUSION, "NO VERDICT: every row is " NOT_LIMITED ". Add the stage vertex or compute.");
    else
        document_add(d, BLOCK_CONCLUSION, "Passed: no %srow is significantly more than %g%% slower.",
                     c->compared_count < c->change_count ? "compared " : "", 100 * c->threshold);
    if (unsure)
        document_append(d, " %zu row%s past the threshold but within the noise; more --repetitions would tell.", unsure,
                        unsure == 1 ? " is" : "s are");
}

void describe_comparison(document *d, const comparison *c)
{
    *d = (document){ .title = "qskinbench: has anything become slower?" };
    add_run(d, "Old", &c->before->context);
    add_run(d, "New", &c->after->context);
    add_key(d, c);
    document_table(d, "lrrrrrrl", "row|old|new|change|drift|judged|p|verdict");
    for (size_t i = 0; i < c->change_count; i++)
        add_change(d, &c->changes[i]);
    add_differences(d, c);
    if (!c->absolute)
        warn_of_missing_yardsticks(d, c);
    warn_of_blind_rows(d, c);
    warn_of_rows_left_out(d, c, OUTCOME_REVISED);
    warn_of_rows_left_out(d, c, OUTCOME_UNMEASURABLE);
    add_verdict(d, c);
}
