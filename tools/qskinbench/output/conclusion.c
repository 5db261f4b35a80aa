/* What a run means, in plain words. Every claim names its stage, and the whole frame comes first, since a gain in one
 * part of it may not show in a game. */
#include <string.h>

#include "qskin/gl_technique.h"
#include "qskinbench/output/document.h"
#include "qskinbench/results/statistics.h"

#define FRAME "frame"
#define MAT3X4 "mat3x4"

static const double visible_error = 1e-4; /* of the diagonal */
enum { MAX_STAGES = 8, HEADLINE_STAGES = 2 };

static void add_comparison(document *d, const char *rival, ratio speed)
{
    if (speed.verdict == VERDICT_TIE)
        document_append(d, "tied with %s (within %g%%)", rival, 100 * TIE_MARGIN);
    else if (speed.verdict == VERDICT_INCONCLUSIVE)
        document_append(d, "inconclusive against %s (%.2f to %.2f times its speed)", rival, speed.low, speed.high);
    else
        document_append(d, "%s than %s (%.2f times its speed)", verdict_names[speed.verdict], rival, speed.median);
}

/* A row against both matrix techniques. */
typedef struct contest {
    ratio mat4, mat3x4;
    const char *rival; /* the one that decides it */
    ratio decisive;    /* against that one; no pairs if neither was timed beside the row */
} contest;

/* A win must be over both, so the result that is worse for the row decides. */
static contest contest_of(const results *run, const row *own)
{
    static const int merit[VERDICT_COUNT] = {
        [VERDICT_SLOWER] = 0, [VERDICT_INCONCLUSIVE] = 1, [VERDICT_TIE] = 2, [VERDICT_FASTER] = 3
    };
    contest c = { .mat4 = speed_against(run, own, results_sibling(run, own, BASELINE)),
                  .mat3x4 = speed_against(run, own, results_sibling(run, own, MAT3X4)) };
    int lead = merit[c.mat4.verdict] - merit[c.mat3x4.verdict];
    bool by_mat3x4 = c.mat3x4.pairs && (!c.mat4.pairs || lead > 0 || (lead == 0 && c.mat3x4.median < c.mat4.median));
    c.rival = by_mat3x4 ? MAT3X4 : BASELINE;
    c.decisive = by_mat3x4 ? c.mat3x4 : c.mat4;
    return c;
}

static bool challenges_matrices(const results *run, const row *r)
{
    return is_timed(r) && r->key.is_gpu && !is_control(r->key.technique) && strcmp(r->key.technique, BASELINE) != 0 &&
           strcmp(r->key.technique, MAT3X4) != 0 && contest_of(run, r).decisive.pairs > 0;
}

/* A group is summed up by one storage: the UBO, where it was measured. */
static bool speaks_for_group(const results *run, const row *own)
{
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (r != own && strcmp(r->key.technique, own->key.technique) == 0 &&
            strcmp(r->key.group, own->key.group) == 0 &&
            (strcmp(r->key.storage, "ubo") == 0 || (r < own && strcmp(own->key.storage, "ubo") != 0)) &&
            challenges_matrices(run, r))
            return false;
    return challenges_matrices(run, own);
}

/* What the first sentences are about: quat, or in a run without it the first other challenger. */
static const char *main_challenger(const results *run)
{
    const char *found = "";
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if ((!*found || strcmp(r->key.technique, "quat") == 0) && challenges_matrices(run, r))
            found = r->key.technique;
    return found;
}

/* How the main challenger did in one stage. */
typedef struct stage_result {
    const char *name;
    const row *unswept; /* may be NULL */
    size_t swept[VERDICT_COUNT];
} stage_result;

/* The frame's comes first. Returns how many there are. */
static size_t gather_stages(const results *run, const char *challenger, stage_result stages[MAX_STAGES])
{
    size_t count = 0;
    for (int frames = 1; frames >= 0; frames--)
        FOR_ITEMS (const row, r, run->rows, run->row_count) {
            if ((strcmp(r->key.stage, FRAME) == 0) != frames || strcmp(r->key.technique, challenger) != 0 ||
                !speaks_for_group(run, r))
                continue;
            size_t i = 0;
            while (i < count && strcmp(stages[i].name, r->key.stage) != 0)
                i++;
            if (i == MAX_STAGES)
                continue;
            if (i == count)
                stages[count++] = (stage_result){ .name = r->key.stage };
            if (*r->key.suffix)
                stages[i].swept[contest_of(run, r).decisive.verdict]++;
            else
                stages[i].unswept = r;
        }
    return count;
}

static size_t swept_count(const stage_result *stage)
{
    size_t total = 0;
    for (verdict v = 0; v < VERDICT_COUNT; v++)
        total += stage->swept[v];
    return total;
}

static void add_sweeps(document *d, const stage_result *stage, const char *challenger)
{
    size_t total = swept_count(stage);
    document_append(d,
                    "%s is faster than the best matrices in %zu of %zu swept workload%s, slower in %zu and tied in %zu",
                    challenger, stage->swept[VERDICT_FASTER], total, plural(total), stage->swept[VERDICT_SLOWER],
                    stage->swept[VERDICT_TIE]);
    if (stage->swept[VERDICT_INCONCLUSIVE])
        document_append(d, "; the result is inconclusive in %zu", stage->swept[VERDICT_INCONCLUSIVE]);
}

static void add_winner(document *d, const results *run, const row *own)
{
    contest c = contest_of(run, own);
    bool is_quat = strcmp(own->key.technique, "quat") == 0;
    const char *name = is_quat ? "quaternions" : own->key.technique;
    if (c.decisive.verdict == VERDICT_FASTER)
        document_append(d, "%s %s faster", name, is_quat ? "are" : "is");
    else if (c.decisive.verdict == VERDICT_SLOWER)
        document_append(d, "matrices are faster");
    else if (c.decisive.verdict == VERDICT_TIE)
        document_append(d, "%s and matrices tie, within %g%%", name, 100 * TIE_MARGIN);
    else
        document_append(d, "the result is inconclusive");
    document_append(d, " (%s has %.2f to %.2f times the speed of %s", own->key.technique, c.decisive.low,
                    c.decisive.high, c.rival);
    double noise = control_error(run, own);
    if (c.decisive.verdict == VERDICT_INCONCLUSIVE && noise > 0)
        document_append(d, ", and mat4 differs from itself by up to %.1f%%", 100 * noise);
    document_append(d, ")");
}

static void add_stage_sentence(document *d, const results *run, const stage_result *stage, const char *challenger)
{
    if (strcmp(stage->name, FRAME) == 0)
        document_append(d, "a whole frame, ");
    else
        document_append(d, "the %s stage alone, ", stage->name);
    if (stage->unswept)
        add_winner(d, run, stage->unswept);
    else
        add_sweeps(d, stage, challenger);
    document_append(d, ".");
}

static size_t count_rows(const results *run, const char *status)
{
    size_t count = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        count += strcmp(status_of(r), status) == 0;
    return count;
}

static void add_headline(document *d, const results *run, const stage_result *stages, size_t count,
                         const char *challenger)
{
    document_add(d, BLOCK_CONCLUSION, "Conclusion:");
    for (size_t i = 0; i < count && i < HEADLINE_STAGES; i++) {
        document_append(d, i ? " In " : " in ");
        add_stage_sentence(d, run, &stages[i], challenger);
    }
    if (count == 0)
        document_append(d, " %s.",
                        count_rows(run, "timed")
                            ? "the timed rows do not set quat against a matrix technique on the GPU"
                            : "nothing was timed");
    else if (strcmp(stages[0].name, FRAME) != 0)
        document_append(d, " There is no result for a whole frame.");
    if (run->context.stretch > visible_error)
        document_append(
            d,
            " Quaternions cannot hold this model: it has unequal scale, and with one scale for each joint a "
            "vertex is up to %.3g%% of the diagonal off. Only matrices pose it exactly.",
            100 * run->context.stretch);
    size_t failed = count_rows(run, "failed"), unmeasurable = count_rows(run, "unmeasurable");
    if (failed)
        document_append(d, " %zu row%s FAILED.", failed, plural(failed));
    if (unmeasurable)
        document_append(d, " Nothing is concluded from %zu unmeasurable row%s.", unmeasurable, plural(unmeasurable));
    if (run->context.software_renderer)
        document_append(d, " This is a software renderer, which says little about a GPU.");
}

static void add_contest(document *d, const results *run, const row *own)
{
    contest c = contest_of(run, own);
    document_add(d, BLOCK_CONCLUSION, "%s%s (%s): %s is ", own->key.stage, own->key.suffix, own->key.storage,
                 own->key.technique);
    if (c.mat4.pairs)
        add_comparison(d, BASELINE, c.mat4);
    document_append(d, "%s", c.mat4.pairs && c.mat3x4.pairs ? " and " : "");
    if (c.mat3x4.pairs)
        add_comparison(d, MAT3X4, c.mat3x4);
    document_append(d, ".");
}

/* For the main challenger and for each shader of the user's. Of sweeps, only budgets get a line each. */
static void add_contests(document *d, const results *run, const char *challenger)
{
    for (int frames = 1; frames >= 0; frames--)
        FOR_ITEMS (const row, r, run->rows, run->row_count)
            if ((strcmp(r->key.stage, FRAME) == 0) == frames && (!*r->key.suffix || r->key.axes[AXIS_BUDGET]) &&
                (strcmp(r->key.technique, challenger) == 0 || !qs_gl_find_technique(r->key.technique)) &&
                speaks_for_group(run, r))
                add_contest(d, run, r);
}

static void conclude_cpu(document *d, const results *run)
{
    const row *simd = results_find(run, "cpu/skin/simd");
    ratio gain = simd ? speed_against_baseline(run, simd) : (ratio){ 0 };
    if (!gain.pairs)
        return;
    document_add(d, BLOCK_CONCLUSION, "CPU: SIMD skinning has %.1f times the speed of the plain reference",
                 gain.median);
    ratio rival = speed_against(run, simd, results_sibling(run, simd, "simd-mat3x4"));
    document_append(d, "%s", rival.pairs ? ", and is " : "");
    if (rival.pairs)
        add_comparison(d, "the same with matrices", rival);
    document_append(d, ".");
}

static void conclude_form(document *d, const results *run)
{
    const capacity *quat = results_find_capacity(run, "quat", "ubo"),
                   *mat4 = results_find_capacity(run, BASELINE, "ubo");
    if (quat && mat4)
        document_add(d, BLOCK_CONCLUSION, "Capacity: a UBO holds %u joints as quat and %u as mat4.", quat->max_joints,
                     mat4->max_joints);
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (is_timed(r) && !*r->key.suffix && strcmp(r->key.technique, BASELINE) == 0 &&
            r->exact_error > visible_error) {
            document_add(d, BLOCK_CONCLUSION,
                         "Accuracy: the four-weight bind form, with either palette, is up to %.2g%% of the diagonal "
                         "from exact skinning.",
                         100 * r->exact_error);
            return;
        }
}

void add_conclusion(document *d, const results *run)
{
    const char *challenger = main_challenger(run);
    stage_result stages[MAX_STAGES];
    size_t count = gather_stages(run, challenger, stages);
    add_headline(d, run, stages, count, challenger);
    add_contests(d, run, challenger);
    for (size_t i = 0; i < count; i++)
        if (swept_count(&stages[i]) && (stages[i].unswept || i >= HEADLINE_STAGES)) {
            document_add(d, BLOCK_CONCLUSION, "%s: ", stages[i].name);
            add_sweeps(d, &stages[i], challenger);
            document_append(d, ".");
        }
    conclude_cpu(d, run);
    conclude_form(d, run);
}
