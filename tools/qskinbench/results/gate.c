#include "qskinbench/results/gate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/results/statistics.h"

const char *const outcome_names[6] = { "unchanged", "unsure", "faster", "new", "slower", "vanished" };

static const double significance = 0.05, similar_load = 0.1;
enum { MIN_SIMILAR_PAIRS = 3, MAX_WITNESSES = 32 };
enum { MIN_SAMPLES = 5, MIN_KIND = 3 }; /* with two rows, a median cannot tell which of them moved */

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
    if (a->workload_version != b->workload_version)
        return must_format("their workload versions differ (%u; %u), so measure the baseline again",
                           a->workload_version, b->workload_version);
    return NULL;
}

/* A row's times for one vertex, as logarithms, so that factors add. */
typedef struct series {
    const row *row;
    double values[MAX_SAMPLES];
    double level; /* their median */
} series;

static double level_of(const series *s)
{
    double copy[MAX_SAMPLES];
    memcpy(copy, s->values, sizeof copy);
    return median(copy, s->row->sample_count);
}

static series series_of(const row *r)
{
    series s = { .row = r };
    for (uint32_t i = 0; i < r->sample_count; i++)
        s.values[i] = -log(r->samples[i].items_per_second);
    s.level = level_of(&s);
    return s;
}

static bool ran_together(const row *a, const row *b)
{
    if (a->shard != b->shard || a->sample_count != b->sample_count || strcmp(a->key.group, b->key.group) != 0)
        return false;
    for (uint32_t i = 0; i < a->sample_count; i++)
        if (a->samples[i].repetition != b->samples[i].repetition)
            return false;
    return true;
}

/* A process that ran while the machine was busy is slow in all its rows alike. Taking that out leaves each row's own
 * scatter, which is far smaller. */
static void remove_process_drift(series *all, size_t count)
{
    bool *done = must_allocate(count, sizeof *done);
    size_t *members = must_allocate(count, sizeof *members);
    double *offsets = must_allocate(count, sizeof *offsets);
    for (size_t first = 0; first < count; first++) {
        size_t size = 0;
        for (size_t i = first; i < count && !done[first]; i++)
            if (ran_together(all[first].row, all[i].row))
                members[size++] = i;
        for (uint32_t process = 0; size > 1 && process < all[first].row->sample_count; process++) {
            for (size_t i = 0; i < size; i++)
                offsets[i] = all[members[i]].values[process] - all[members[i]].level;
            double common = median(offsets, size);
            for (size_t i = 0; i < size; i++)
                all[members[i]].values[process] -= common;
        }
        for (size_t i = 0; i < size; i++) {
            done[members[i]] = true;
            all[members[i]].level = level_of(&all[members[i]]);
        }
    }
    free(done);
    free(members);
    free(offsets);
}

/* Rows are of one kind if they were timed in the same rounds; failing enough of those, if on the same processor. */
static size_t changes_of_kind(double *found, const series *before, const series *after, size_t count, size_t index)
{
    size_t size = 0;
    const row *own = after[index].row;
    for (int wide = 0; wide < 2 && size < MIN_KIND; wide++) {
        size = 0;
        for (size_t i = 0; i < count; i++) {
            const row *other = after[i].row;
            if (wide ? other->key.is_gpu == own->key.is_gpu
                     : strcmp(other->key.group, own->key.group) == 0 && other->shard == own->shard &&
                           before[i].row->shard == before[index].row->shard)
                found[size++] = after[i].level - before[i].level;
        }
    }
    return size;
}

/* Of two middle values it takes the one nearer to no change, so that half the rows slowing is not taken for drift. */
static double drift_among(double *changes, size_t count)
{
    sort_numbers(changes, count);
    double low = changes[(count - 1) / 2], high = changes[count / 2];
    return low > 0 ? low : high < 0 ? high : 0;
}

static double change_between(const change *one, uint32_t old_process, uint32_t new_process)
{
    return log(one->before->samples[old_process].items_per_second / one->after->samples[new_process].items_per_second);
}

/* Load slows some rows more than others, so part of a drift can pass for a change. It cannot between an old and a new
 * process that met a similar load, which the rows that shared the rounds bear witness to. */
static bool is_unchanged_under_similar_load(const comparison *c, const change *own)
{
    const change *witnesses[MAX_WITNESSES];
    size_t count = 0, pairs = 0, slower = 0;
    FOR_ITEMS (const change, other, c->changes, c->change_count)
        if (count < MAX_WITNESSES && ran_together(own->before, other->before) && ran_together(own->after, other->after))
            witnesses[count++] = other;
    for (uint32_t i = 0; count >= MIN_KIND && i < own->before->sample_count; i++)
        for (uint32_t j = 0; j < own->after->sample_count; j++) {
            double changes[MAX_WITNESSES];
            for (size_t k = 0; k < count; k++)
                changes[k] = change_between(witnesses[k], i, j);
            double drift = drift_among(changes, count);
            bool similar = fabs(drift) < similar_load;
            pairs += similar;
            slower += similar && change_between(own, i, j) - drift > log1p(c->threshold);
        }
    return pairs >= MIN_SIMILAR_PAIRS && 2 * slower < pairs;
}

/* The control that skins nothing feels load least, and also falls behind when all the others get faster. */
static bool drift_may_explain(const comparison *c, const change *one)
{
    return !c->absolute &&
           (strcmp(one->after->key.technique, PASSTHROUGH) == 0 || is_unchanged_under_similar_load(c, one));
}

static void judge(comparison *c, const series *before, series *after, size_t count)
{
    double *kin = must_allocate(count, sizeof *kin), *chances = must_allocate(count, sizeof *chances);
    for (size_t i = 0; i < count; i++) {
        change *one = &c->changes[i];
        size_t kin_count = changes_of_kind(kin, before, after, count, i);
        one->stands_alone = kin_count == 1;
        double drift = one->stands_alone ? 0 : drift_among(kin, kin_count), removed = c->absolute ? 0 : drift;
        one->plain = median_rate(one->before) / median_rate(one->after) - 1;
        one->drift = expm1(one->stands_alone ? kin[0] : drift);
        one->judged = expm1(after[i].level - before[i].level - removed);
        size_t n = one->before->sample_count, m = one->after->sample_count;
        for (size_t j = 0; j < m; j++)
            after[i].values[j] -= removed;
        /* Doubled, since the data chose the direction. */
        chances[i] = 2 * (one->judged > 0 ? rank_test(before[i].values, n, after[i].values, m)
                                          : rank_test(after[i].values, m, before[i].values, n));
    }
    allow_for_many_tests(chances, count);
    for (size_t i = 0; i < count; i++) {
        change *one = &c->changes[i];
        one->chance = chances[i];
        if (one->judged > c->threshold)
            one->outcome = one->chance < significance && !drift_may_explain(c, one) ? OUTCOME_SLOWER : OUTCOME_UNSURE;
        else if (1 / (1 + one->judged) > 1 + c->threshold && one->chance < significance)
            one->outcome = OUTCOME_FASTER;
    }
    free(kin);
    free(chances);
}

static const row *timed_row(const results *run, const char *name)
{
    const row *found = results_find(run, name);
    return found && is_timed(found) ? found : NULL;
}

static bool compare_shared_rows(comparison *c, qs_error *err)
{
    for (size_t i = 0; i < c->before->row_count; i++) {
        const row *before = &c->before->rows[i], *after = timed_row(c->after, before->name);
        if (!is_timed(before) || !after)
            continue;
        if (before->sample_count < MIN_SAMPLES || after->sample_count < MIN_SAMPLES)
            return tool_fail(err, QS_ERR_INPUT, NULL, "%s has fewer than %d repetitions, too few to tell a change",
                             before->name, MIN_SAMPLES);
        *APPEND(c->changes, c->change_count) =
            (change){ .name = before->name, .before = before, .after = after, .reason = "" };
    }
    size_t count = c->change_count;
    series *before = must_allocate(2 * count, sizeof *before), *after = before + count;
    for (size_t i = 0; i < count; i++) {
        before[i] = series_of(c->changes[i].before);
        after[i] = series_of(c->changes[i].after);
    }
    if (!c->absolute) {
        remove_process_drift(before, count);
        remove_process_drift(after, count);
    }
    judge(c, before, after, count);
    free(before);
    return true;
}

static void list_unshared_rows(comparison *c)
{
    for (size_t i = 0; i < c->before->row_count; i++) {
        const row *before = &c->before->rows[i], *after = results_find(c->after, before->name);
        if (is_timed(before) && !(after && is_timed(after)))
            *APPEND(c->changes, c->change_count) = (change){ .name = before->name,
                                                             .before = before,
                                                             .reason = after ? after->reason : "",
                                                             .outcome = OUTCOME_VANISHED };
    }
    for (size_t i = 0; i < c->after->row_count; i++) {
        const row *after = &c->after->rows[i];
        if (is_timed(after) && !timed_row(c->before, after->name))
            *APPEND(c->changes, c->change_count) =
                (change){ .name = after->name, .after = after, .reason = "", .outcome = OUTCOME_NEW };
    }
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
    if (!can_compare(c, err) || !compare_shared_rows(c, err)) {
        comparison_release(c);
        return false;
    }
    list_unshared_rows(c);
    for (size_t i = 0; i < c->before->capacity_count; i++) {
        const capacity *before = &c->before->capacities[i];
        const capacity *after = results_find_capacity(c->after, before->technique, before->storage);
        if (before->max_joints > (after ? after->max_joints : 0))
            *APPEND(c->falls, c->fall_count) = (capacity_fall){ before, after ? after->max_joints : 0 };
    }
    c->failures = c->fall_count;
    for (size_t i = 0; i < c->change_count; i++)
        c->failures += c->changes[i].outcome >= OUTCOME_SLOWER;
    return true;
}

void comparison_release(comparison *c)
{
    free(c->changes);
    free(c->falls);
}
