#include "qskinbench/results/contest.h"

#include <math.h>
#include <string.h>

#include "qskin/buffers.h"

bool uses_matrices(const char *technique)
{
    const qs_technique *known = qs_find_technique(technique);
    return known && known->encode_matrices;
}

/* A user's shader has passed the check, and is taken at its word. */
bool skins_as_matrices(const char *technique)
{
    const qs_technique *known = qs_find_technique(technique);
    return known ? !known->decode && !(known->flags & (QS_TECHNIQUE_DUALQUAT | QS_TECHNIQUE_EXACT))
                 : !is_control(technique);
}

bool competes_with(const row *r, const row *first)
{
    return is_timed(r) && r->key.is_gpu && !is_control(r->key.technique) && strcmp(r->key.group, first->key.group) == 0;
}

/* A software renderer's GPU is the CPU. With no timer, the GPU's time is what the frame took after it was issued. */
bottleneck bottleneck_of(const results *run, const row *r)
{
    double cpu = median_submit_time(r), gpu = median_gpu_time(r);
    if (run->context.software_renderer || cpu == 0)
        return BOTTLENECK_UNKNOWN;
    return cpu > (gpu > 0 ? gpu : median_frame_time(r) - cpu) ? BOTTLENECK_CPU : BOTTLENECK_GPU;
}

/* Of the matrices or of the others, in the group of `first` or only in its family. */
static const row *fastest(const results *run, const row *first, bool matrices, bool in_family)
{
    const row *best = NULL;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        if (!competes_with(r, first) || uses_matrices(r->key.technique) != matrices ||
            (in_family && !same_family(r, first)))
            continue;
        int lead = best ? skins_as_matrices(r->key.technique) - skins_as_matrices(best->key.technique) : 1;
        if (lead > 0 || (lead == 0 && shown_rate(run, r) > shown_rate(run, best)))
            best = r;
    }
    return best;
}

static void find_disagreement(contest *c, const results *run, const row *first)
{
    const row *wins = NULL, *loses = NULL;
    for (size_t i = 0; i < run->row_count; i++) {
        const row *family = &run->rows[i];
        if (strcmp(family->key.group, first->key.group) != 0 || !starts_family(run->rows, i))
            continue;
        const row *own = fastest(run, family, false, true), *rival = fastest(run, family, true, true);
        verdict found = own && rival ? speed_against(run, own, rival).verdict : VERDICT_INCONCLUSIVE;
        if (found == VERDICT_FASTER && is_limited_by_skinning(run, rival))
            wins = own;
        if (found == VERDICT_SLOWER && is_limited_by_skinning(run, own))
            loses = own;
    }
    c->wins = loses ? wins : NULL;
    c->loses = wins ? loses : NULL;
}

const row *contest_leader(const results *run, const contest *c)
{
    if (!c->matrices || !c->challenger)
        return c->matrices ? c->matrices : c->challenger;
    return shown_rate(run, c->challenger) > shown_rate(run, c->matrices) ? c->challenger : c->matrices;
}

contest contest_of(const results *run, const row *first)
{
    contest c = { .matrices = fastest(run, first, true, false), .challenger = fastest(run, first, false, false) };
    const row *leader = contest_leader(run, &c);
    if (!leader)
        return c;
    /* Rows of different shards shared no process, so the leader then meets the best of its own storage. */
    if (c.matrices && c.challenger && c.matrices->shard != c.challenger->shard) {
        c.matrices = fastest(run, leader, true, true);
        c.challenger = fastest(run, leader, false, true);
    }
    const row *slower = leader == c.matrices ? c.challenger : c.matrices;
    if (slower)
        c.speed = speed_against(run, c.challenger, c.matrices);
    /* The two may be in different storages, of which skinning limits only one. */
    c.passthrough = fmax(passthrough_speed(run, leader), slower ? passthrough_speed(run, slower) : 0);
    c.blind = c.passthrough > 0 && c.passthrough < LEAST_PASSTHROUGH_SPEED;
    if (c.blind)
        c.speed.verdict = VERDICT_BLIND;
    c.bottleneck = bottleneck_of(run, leader);
    find_disagreement(&c, run, first);
    return c;
}

bool is_in_best_storage(const results *run, const row *own)
{
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (is_timed(r) && strcmp(r->key.technique, own->key.technique) == 0 &&
            strcmp(r->key.group, own->key.group) == 0 && shown_rate(run, r) > shown_rate(run, own))
            return false;
    return true;
}
