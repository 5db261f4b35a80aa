#include "qskinbench/results/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/results/drift.h"
#include "qskinbench/results/statistics.h"

const char *const outcome_names[OUTCOME_COUNT] = { "unchanged", NOT_LIMITED,    "unsure", "faster",  "new",
                                                   "revised",   "unmeasurable", "slower", "vanished" };

static const double significance = 0.05;

char *why_incomparable(const run_context *a, const run_context *b)
{
    if (*a->renderer && *b->renderer && a->software_renderer != b->software_renderer)
        return must_format("one is from a software renderer and the other from hardware (%s; %s)", a->renderer,
                           b->renderer);
    if (strcmp(a->model_hash, b->model_hash) != 0)
        return must_format("they are of different models (%s, hash %s; %s, hash %s)", a->model, a->model_hash, b->model,
                           b->model_hash);
    if (strcmp(a->clip, b->clip) != 0 || strcmp(a->skin, b->skin) != 0)
        return must_format("they are of different clips or skins (%s %s; %s %s)", a->clip, a->skin, b->clip, b->skin);
    if (a->tangents != b->tangents)
        return must_format("one skins tangents and the other does not");
    return NULL;
}

/* The yardsticks and the passthrough hold no skinning that a change could slow. */
static bool is_watched(const change *one)
{
    return !is_yardstick(one->after->key.technique) && strcmp(one->after->key.technique, PASSTHROUGH) != 0;
}

/* Each test makes Holm's correction stricter for the rest, so rows that cannot fail are not tested. */
static bool is_tested(const comparison *c, const change *one)
{
    return c->absolute || is_watched(one);
}

/* The test is one-sided, in the direction of the change. */
static double p_value_of(const change *one, const series *before, const series *after)
{
    const series *lower = one->judged > 0 ? before : after, *higher = one->judged > 0 ? after : before;
    return mann_whitney_test(lower->values, lower->count, higher->values, higher->count);
}

static void judge(comparison *c)
{
    size_t count = c->compared_count, tests = 0;
    double *p_values = must_allocate(count, sizeof *p_values);
    FOR_ITEMS (change, one, c->changes, count) {
        series before, after;
        find_drift(c, one, &before, &after);
        one->judged = expm1(after.level - before.level);
        if (is_tested(c, one))
            p_values[tests++] = p_value_of(one, &before, &after);
    }
    holm_correction(p_values, tests);
    const double *next = p_values;
    FOR_ITEMS (change, one, c->changes, count) {
        one->p_value = is_tested(c, one) ? *next++ : 1;
        if (one->judged > c->threshold)
            one->outcome = one->p_value < significance && !drift_may_explain(c, one) ? OUTCOME_SLOWER : OUTCOME_UNSURE;
        else if (1 / (1 + one->judged) > 1 + c->threshold && one->p_value < significance)
            one->outcome = OUTCOME_FASTER;
    }
    free(p_values);
}

static void find_blind_rows(comparison *c)
{
    size_t watched = 0;
    FOR_ITEMS (change, one, c->changes, c->compared_count) {
        if (!is_watched(one))
            continue;
        watched++;
        one->blind = !is_limited_by_skinning(c->after, one->after);
        c->blind_count += one->blind;
        if (one->blind && one->outcome == OUTCOME_UNCHANGED)
            one->outcome = OUTCOME_BLIND;
    }
    c->is_blind = c->failures == 0 && c->blind_count > 0 && c->blind_count == watched;
}

static bool same_work(const row *a, const row *b)
{
    return a->version == b->version && a->repeats == b->repeats;
}

static const row *timed_row(const results *run, const char *name)
{
    const row *found = results_find(run, name);
    return found && is_timed(found) ? found : NULL;
}

static change *add_change(comparison *c, const row *before, const row *after, outcome found)
{
    change *added = APPEND(c->changes, c->change_count);
    *added = (change){ before ? before->name : after->name, before, after, .reason = "", .outcome = found };
    return added;
}

static bool list_comparable_rows(comparison *c, qs_error *err)
{
    FOR_ITEMS (const row, before, c->before->rows, c->before->row_count) {
        const row *after = timed_row(c->after, before->name);
        if (!is_timed(before) || !after || !same_work(before, after))
            continue;
        if (before->sample_count < MIN_SAMPLES || after->sample_count < MIN_SAMPLES)
            return tool_fail(err, QS_ERR_INPUT, NULL, "%s has fewer than %d repetitions, too few to tell a change",
                             before->name, MIN_SAMPLES);
        add_change(c, before, after, OUTCOME_UNCHANGED)->plain = median_rate(before) / median_rate(after) - 1;
    }
    c->compared_count = c->change_count;
    return true;
}

static void list_other_rows(comparison *c)
{
    FOR_ITEMS (const row, before, c->before->rows, c->before->row_count) {
        const row *after = results_find(c->after, before->name);
        if (!is_timed(before))
            continue;
        if (!after)
            add_change(c, before, NULL, OUTCOME_VANISHED);
        else if (!is_timed(after))
            add_change(c, before, NULL, after->state == ROW_UNMEASURABLE ? OUTCOME_UNMEASURABLE : OUTCOME_VANISHED)
                ->reason = after->reason;
        else if (!same_work(before, after))
            add_change(c, before, after, OUTCOME_REVISED)->reason =
                before->version != after->version
                    ? "its work has changed, so store a new baseline"
                    : "its shader repeats the skinning another number of times, so run with --like";
    }
    FOR_ITEMS (const row, after, c->after->rows, c->after->row_count)
        if (is_timed(after) && !timed_row(c->before, after->name))
            add_change(c, NULL, after, OUTCOME_NEW);
}

/* A gate that could not fail must not pass.  */
static bool gates_something(const comparison *c, qs_error *err)
{
    const change *left_out = NULL;
    FOR_ITEMS (const change, one, c->changes, c->change_count) {
        if (was_compared(one) && is_watched(one))
            return true;
        if (!left_out && (one->outcome == OUTCOME_REVISED || one->outcome == OUTCOME_UNMEASURABLE))
            left_out = one;
    }
    return !left_out || tool_fail(err, QS_ERR_INPUT, NULL, "no row can be compared. %s is %s: %s", left_out->name,
                                  outcome_names[left_out->outcome], left_out->reason);
}

static bool has_times(const results *run)
{
    for (size_t i = 0; i < run->row_count; i++)
        if (is_timed(&run->rows[i]))
            return true;
    return false;
}

static bool can_compare(const comparison *c, qs_error *err)
{
    if (c->before->context.interrupted || c->after->context.interrupted)
        return tool_fail(err, QS_ERR_INPUT, NULL, "the %s run was interrupted, so it cannot be compared; run it again",
                         c->before->context.interrupted ? "old" : "new");
    if (!has_times(c->before))
        return tool_fail(err, QS_ERR_INPUT, NULL, "the old run has no times, so nothing could fail against it");
    char *why = why_incomparable(&c->before->context, &c->after->context);
    if (!why)
        return true;
    tool_error(err, QS_ERR_INPUT, NULL, "the runs cannot be compared: %s", why);
    free(why);
    return false;
}

bool compare_runs(comparison *c, qs_error *err)
{
    bool listed = can_compare(c, err) && list_comparable_rows(c, err);
    if (listed)
        list_other_rows(c);
    if (!listed || !gates_something(c, err)) {
        comparison_release(c);
        return false;
    }
    judge(c);
    for (size_t i = 0; i < c->before->capacity_count; i++) {
        const capacity *before = &c->before->capacities[i];
        const capacity *after = results_find_capacity(c->after, before->technique, before->storage);
        if (before->max_joints > (after ? after->max_joints : 0))
            *APPEND(c->falls, c->fall_count) = (capacity_fall){ before, after ? after->max_joints : 0 };
    }
    c->failures = c->fall_count;
    for (size_t i = 0; i < c->change_count; i++)
        c->failures += c->changes[i].outcome >= OUTCOME_SLOWER;
    find_blind_rows(c);
    return true;
}

void comparison_release(comparison *c)
{
    free(c->changes);
    free(c->falls);
}
