/* A yardstick runs frozen code in the same rounds as the other rows, so a row's time over its yardstick's, process by
 * process, moves only with the row's own code. */
#include "qskinbench/results/drift.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/results/statistics.h"

static const double similar_load = 0.1, extra_wait_allowed = 0.1;
enum { MIN_SIMILAR_PAIRS = 3 };

static double level_of(const series *s)
{
    double copy[MAX_SAMPLES];
    memcpy(copy, s->values, sizeof copy);
    return median(copy, s->count);
}

static series series_of(const row *r)
{
    series s = { .count = r->sample_count };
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

/* Picks, from the row's own rounds, the yardstick that is most like it: that of its storage, or yardstick-simd for
 * simd. */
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
 * nothing, so that process is left out while enough remain. With a GPU waiting is the work, and a coarse clock cannot
 * show it, so then all are kept. */
static void choose_processes(const results *run, const row *r, const row *yardstick, bool kept[MAX_SAMPLES])
{
    double extra[MAX_SAMPLES] = { 0 }, sorted[MAX_SAMPLES];
    if (!run->context.coarse_clock && (!r->key.is_gpu || run->context.software_renderer)) {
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
    series s = { 0 };
    bool kept[MAX_SAMPLES];
    choose_processes(run, r, yardstick, kept);
    for (uint32_t i = 0; i < r->sample_count; i++)
        if (kept[i])
            s.values[s.count++] = log(yardstick->samples[i].items_per_second / r->samples[i].items_per_second);
    s.level = level_of(&s);
    return s;
}

void find_drift(const comparison *c, change *own, series *before, series *after)
{
    const change *yardstick = own->yardstick = yardstick_of(c, own);
    own->drift = yardstick ? yardstick->plain : 0;
    if (yardstick && !c->absolute) {
        *before = over_yardstick(c->before, own->before, yardstick->before);
        *after = over_yardstick(c->after, own->after, yardstick->after);
    } else {
        *before = series_of(own->before);
        *after = series_of(own->after);
    }
}

static double change_between(const change *one, uint32_t old_process, uint32_t new_process)
{
    return log(one->before->samples[old_process].items_per_second / one->after->samples[new_process].items_per_second);
}

/* Load slows some rows more than others, so part of a drift can pass for a change. It cannot between an old and a new
 * process that met a similar load, so at least half of such pairs must be slower too. */
static bool is_unchanged_under_similar_load(const comparison *c, const change *own)
{
    size_t pairs = 0, slower = 0;
    bool old_kept[MAX_SAMPLES], new_kept[MAX_SAMPLES];
    choose_processes(c->before, own->before, own->yardstick->before, old_kept);
    choose_processes(c->after, own->after, own->yardstick->after, new_kept);
    for (uint32_t i = 0; i < own->before->sample_count; i++)
        for (uint32_t j = 0; j < own->after->sample_count; j++) {
            double drift = change_between(own->yardstick, i, j);
            bool similar = old_kept[i] && new_kept[j] && fabs(drift) < similar_load;
            pairs += similar;
            slower += similar && change_between(own, i, j) - drift > log1p(c->threshold);
        }
    return pairs >= MIN_SIMILAR_PAIRS && 2 * slower < pairs;
}

bool drift_may_explain(const comparison *c, const change *own)
{
    return !c->absolute && own->yardstick && is_unchanged_under_similar_load(c, own);
}
