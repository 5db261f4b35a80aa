/* A yardstick runs frozen code in the same rounds as the other rows, so a row's time over its yardstick's, process by
 * process, moves only with the row's own code. Runs with no yardstick fall back on the median change among similar
 * rows, which takes a slowdown of most of them for drift. */
#include "qskinbench/results/drift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/results/statistics.h"

static const double similar_load = 0.1, extra_wait_allowed = 0.1;
enum { MIN_SIMILAR_PAIRS = 3, MAX_WITNESSES = 32 };
enum { MIN_KIND = 3 }; /* with two rows, a median cannot tell which of them moved */

static double level_of(const series *s)
{
    double copy[MAX_SAMPLES];
    memcpy(copy, s->values, sizeof copy);
    return median(copy, s->count);
}

static series series_of(const row *r)
{
    series s = { .row = r, .count = r->sample_count };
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

static bool shared_rounds(const change *a, const change *b)
{
    return ran_together(a->before, b->before) && ran_together(a->after, b->after);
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

static void shift(series *s, double by)
{
    for (uint32_t i = 0; i < s->count; i++)
        s->values[i] -= by;
    s->level -= by;
}

static void use_median_rule(comparison *c, series *before, series *after)
{
    size_t count = c->compared_count;
    double *kin = must_allocate(count, sizeof *kin), *drifts = must_allocate(count, sizeof *drifts);
    if (!c->absolute) {
        remove_process_drift(before, count);
        remove_process_drift(after, count);
    }
    for (size_t i = 0; i < count; i++) {
        size_t kin_count = changes_of_kind(kin, before, after, count, i);
        c->changes[i].rule = kin_count > 1 ? RULE_MEDIAN : RULE_NONE;
        drifts[i] = drift_among(kin, kin_count);
        c->changes[i].drift = expm1(drifts[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (!c->absolute && c->changes[i].rule == RULE_MEDIAN)
            shift(&after[i], drifts[i]);
    free(kin);
    free(drifts);
}

/* The one from the row's own rounds whose code is most like the row's: that of its storage, or yardstick-simd for simd.
 */
static const change *yardstick_of(const comparison *c, const change *own)
{
    if (is_yardstick(own->after->key.technique))
        return own;
    const change *best = NULL;
    size_t best_likeness = 0;
    FOR_ITEMS (const change, other, c->changes, c->compared_count) {
        if (!is_yardstick(other->after->key.technique) || !shared_rounds(own, other))
            continue;
        const char *kind = other->after->key.technique + strlen(YARDSTICK);
        kind += *kind == '-';
        size_t likeness = strstr(own->after->key.technique, kind) ? 2 + strlen(kind) : 1;
        likeness +=
            strcmp(own->after->key.storage, other->after->key.storage) == 0 ? sizeof own->after->key.technique : 0;
        if (likeness > best_likeness) {
            best = other;
            best_likeness = likeness;
        }
    }
    return best;
}

/* Raises each process's figure to how much longer than the least it waited, as a share of the shortest frame. */
static void note_extra_waits(const row *r, double *extra)
{
    double least = INFINITY, shortest = INFINITY;
    for (uint32_t i = 0; i < r->sample_count; i++) {
        least = fmin(least, r->samples[i].real_time - r->samples[i].cpu_time);
        shortest = fmin(shortest, r->samples[i].real_time);
    }
    for (uint32_t i = 0; i < r->sample_count; i++)
        extra[i] = fmax(extra[i], (r->samples[i].real_time - r->samples[i].cpu_time - least) / shortest);
}

/* Where other programs took the processor in nearly every frame of the row or of its yardstick, their ratio means
 * nothing, so that process is left out while enough remain. With a GPU, waiting is the work, and all are kept. */
static void choose_processes(const results *run, const row *r, const row *yardstick, bool kept[MAX_SAMPLES])
{
    double extra[MAX_SAMPLES] = { 0 }, sorted[MAX_SAMPLES];
    if (!r->key.is_gpu || run->context.software_renderer) {
        note_extra_waits(r, extra);
        note_extra_waits(yardstick, extra);
    }
    memcpy(sorted, extra, sizeof sorted);
    sort_numbers(sorted, r->sample_count);
    for (uint32_t i = 0; i < MAX_SAMPLES; i++)
        kept[i] = extra[i] <= fmax(extra_wait_allowed, sorted[MIN_SAMPLES - 1]);
}

static series over_yardstick(const results *run, const row *r, const row *yardstick)
{
    series s = { .row = r };
    bool kept[MAX_SAMPLES];
    choose_processes(run, r, yardstick, kept);
    for (uint32_t i = 0; i < r->sample_count; i++)
        if (kept[i])
            s.values[s.count++] = log(yardstick->samples[i].items_per_second / r->samples[i].items_per_second);
    s.level = level_of(&s);
    return s;
}

/* A row whose own rounds had no yardstick takes the drift of all those on its processor, if there are any. */
static void use_yardsticks(comparison *c, size_t index, series *before, series *after, double *scratch)
{
    change *own = &c->changes[index];
    const change *beside = yardstick_of(c, own);
    size_t count = 0;
    FOR_ITEMS (const change, other, c->changes, c->compared_count)
        if (beside ? other == beside
                   : is_yardstick(other->after->key.technique) && other->after->key.is_gpu == own->after->key.is_gpu)
            scratch[count++] = log1p(other->plain);
    if (count == 0)
        return;
    double drift = median(scratch, count);
    own->rule = RULE_YARDSTICK;
    own->drift = expm1(drift);
    if (beside && !c->absolute) {
        *before = over_yardstick(c->before, own->before, beside->before);
        *after = over_yardstick(c->after, own->after, beside->after);
    } else {
        *before = series_of(before->row);
        *after = series_of(after->row);
        shift(after, c->absolute ? 0 : drift);
    }
}

void find_drift(comparison *c, series *before, series *after)
{
    for (size_t i = 0; i < c->compared_count; i++) {
        before[i] = series_of(c->changes[i].before);
        after[i] = series_of(c->changes[i].after);
    }
    use_median_rule(c, before, after);
    double *scratch = must_allocate(c->compared_count, sizeof *scratch);
    for (size_t i = 0; i < c->compared_count; i++)
        use_yardsticks(c, i, &before[i], &after[i], scratch);
    free(scratch);
}

static double change_between(const change *one, uint32_t old_process, uint32_t new_process)
{
    return log(one->before->samples[old_process].items_per_second / one->after->samples[new_process].items_per_second);
}

static size_t find_witnesses(const comparison *c, const change *own, const change *witnesses[MAX_WITNESSES])
{
    if (own->rule == RULE_YARDSTICK) {
        witnesses[0] = yardstick_of(c, own);
        return witnesses[0] != NULL;
    }
    size_t count = 0;
    FOR_ITEMS (const change, other, c->changes, c->compared_count)
        if (count < MAX_WITNESSES && shared_rounds(own, other))
            witnesses[count++] = other;
    return count >= MIN_KIND ? count : 0;
}

/* Load slows some rows more than others, so part of a drift can pass for a change. It cannot between an old and a new
 * process that met a similar load. */
static bool is_unchanged_under_similar_load(const comparison *c, const change *own)
{
    const change *witnesses[MAX_WITNESSES];
    size_t count = find_witnesses(c, own, witnesses), pairs = 0, slower = 0;
    bool old_kept[MAX_SAMPLES], new_kept[MAX_SAMPLES];
    memset(old_kept, true, sizeof old_kept);
    memset(new_kept, true, sizeof new_kept);
    if (count > 0 && own->rule == RULE_YARDSTICK) {
        choose_processes(c->before, own->before, witnesses[0]->before, old_kept);
        choose_processes(c->after, own->after, witnesses[0]->after, new_kept);
    }
    for (uint32_t i = 0; count > 0 && i < own->before->sample_count; i++)
        for (uint32_t j = 0; j < own->after->sample_count; j++) {
            double changes[MAX_WITNESSES];
            for (size_t k = 0; k < count; k++)
                changes[k] = change_between(witnesses[k], i, j);
            double drift = drift_among(changes, count);
            bool similar = old_kept[i] && new_kept[j] && fabs(drift) < similar_load;
            pairs += similar;
            slower += similar && change_between(own, i, j) - drift > log1p(c->threshold);
        }
    return pairs >= MIN_SIMILAR_PAIRS && 2 * slower < pairs;
}

/* Another release may have made most rows faster, which the median rule takes for a faster machine. */
static bool may_only_have_fallen_behind(const comparison *c, const change *one)
{
    return one->rule == RULE_MEDIAN && one->plain <= c->threshold &&
           c->before->context.workload_version != c->after->context.workload_version;
}

/* The control that skins nothing feels load least, and also falls behind when all the others get faster. */
bool drift_may_explain(const comparison *c, const change *one)
{
    return !c->absolute && (strcmp(one->after->key.technique, PASSTHROUGH) == 0 ||
                            may_only_have_fallen_behind(c, one) || is_unchanged_under_similar_load(c, one));
}
