/* What each stage of a run showed, in a sentence or two. */
#include <string.h>

#include "qskin/buffers.h"
#include "qskinbench/output/document.h"
#include "qskinbench/results/advice.h"

static void add_comparison(document *d, const char *rival, ratio speed)
{
    if (speed.verdict == VERDICT_TIE)
        document_append(d, "ties with %s, within %g%%", rival, 100 * TIE_MARGIN);
    else if (speed.verdict == VERDICT_INCONCLUSIVE)
        document_append(d, "cannot be told from %s (%.2f to %.2f times its speed)", rival, speed.low, speed.high);
    else
        document_append(d, "is %s than %s (%.2f times its speed)", verdict_names[speed.verdict], rival, speed.median);
}

static void add_match(document *d, const results *run, const row *own, const row *rival)
{
    char name[MAX_ROW_NAME];
    SET_TEXT(name, "%s/%s", rival->key.technique, rival->key.storage);
    document_append(d, " %s/%s ", own->key.technique, own->key.storage);
    add_comparison(d, name, speed_against(run, own, rival));
    document_append(d, ".");
}

/* A user's shader always gets a sentence. So does a technique that would win, had it the same result as the rest. */
static void add_other_matches(document *d, const results *run, const contest *c)
{
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        if (r == c->challenger || !competes_with(r, c->matrices) || !is_in_best_storage(run, r) ||
            !speed_against(run, r, c->matrices).pairs)
            continue;
        if (!qs_find_technique(r->key.technique)) {
            add_match(d, run, r, c->matrices);
        } else if (!skins_as_matrices(r->key.technique) &&
                   speed_against(run, r, contest_leader(run, c)).verdict == VERDICT_FASTER) {
            add_match(d, run, r, contest_leader(run, c));
            document_append(d, " Its result differs, though: see \"vs exact\".");
        }
    }
}

static void conclude_group(document *d, const results *run, const contest *c)
{
    const row *leader = contest_leader(run, c);
    document_add(d, BLOCK_CONCLUSION, "%s%s (%s):", leader->key.stage, leader->key.suffix,
                 stage_words(leader->key.stage));
    if (c->blind) {
        document_append(d, " " NOT_LIMITED ", so there is no verdict.");
    } else {
        add_match(d, run, c->challenger, c->matrices);
        add_other_matches(d, run, c);
    }
    if (c->wins)
        document_append(d, " The storages disagree: %s wins in %s, and matrices in %s.", c->wins->key.technique,
                        c->wins->key.storage, c->loses->key.storage);
    if (c->bottleneck != BOTTLENECK_UNKNOWN)
        document_append(d, " The %s limits it.", c->bottleneck == BOTTLENECK_CPU ? "CPU" : "GPU");
}

static void conclude_sweeps(document *d, const size_t counts[VERDICT_COUNT])
{
    size_t total = 0;
    for (verdict v = 0; v < VERDICT_COUNT; v++)
        total += counts[v];
    if (total == 0)
        return;
    document_add(d, BLOCK_CONCLUSION,
                 "Of %zu swept workload%s, the best matrices lose in %zu, win in %zu and tie in %zu", total,
                 plural(total), counts[VERDICT_FASTER], counts[VERDICT_SLOWER], counts[VERDICT_TIE]);
    if (counts[VERDICT_INCONCLUSIVE])
        document_append(d, "; the result is inconclusive in %zu", counts[VERDICT_INCONCLUSIVE]);
    if (counts[VERDICT_BLIND])
        document_append(d, "; the stage is " NOT_LIMITED " in %zu", counts[VERDICT_BLIND]);
    document_append(d, ".");
}

static void conclude_cpu(document *d, const results *run)
{
    const row *simd = results_find(run, "cpu/skin/simd");
    ratio gain = simd ? speed_against_baseline(run, simd) : (ratio){ 0 };
    if (!gain.pairs)
        return;
    document_add(d, BLOCK_CONCLUSION, "On the CPU, SIMD skinning has %.1f times the speed of the plain reference.",
                 gain.median);
    ratio rival = speed_against(run, simd, results_sibling(run, simd, "simd-mat3x4"));
    if (!rival.pairs)
        return;
    document_append(d, " Skinning from a palette of quaternions ");
    add_comparison(d, "skinning from ready-made matrices", rival);
    document_append(d, ".");
}

static void count_lost_rows(document *d, const results *run)
{
    size_t failed = 0, unmeasurable = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        failed += r->state == ROW_FAILED;
        unmeasurable += r->state == ROW_UNMEASURABLE;
    }
    if (failed)
        document_add(d, BLOCK_CONCLUSION, "%zu row%s FAILED.", failed, plural(failed));
    if (unmeasurable)
        document_add(d, BLOCK_CONCLUSION, "Nothing is concluded from %zu unmeasurable row%s.", unmeasurable,
                     plural(unmeasurable));
}

void add_conclusion(document *d, const results *run)
{
    size_t swept[VERDICT_COUNT] = { 0 };
    count_lost_rows(d, run);
    for (size_t i = 0; i < run->row_count; i++) {
        const row *first = &run->rows[i];
        const contest c = starts_group(run->rows, i) ? contest_of(run, first) : (contest){ 0 };
        if (!c.speed.pairs && !c.blind)
            continue;
        if (!*first->key.suffix || first->key.axes[AXIS_BUDGET])
            conclude_group(d, run, &c);
        else
            swept[c.speed.verdict]++;
    }
    conclude_sweeps(d, swept);
    conclude_cpu(d, run);
}
