/* What a run means, and what should make a reader doubt it, in plain words. */
#include <math.h>
#include <string.h>

#include "qskin/gl_technique.h"
#include "qskinbench/output/document.h"
#include "qskinbench/results/statistics.h"

static const double noise_allowed = 0.05, least_skinning_cost = 1.1, overhead_allowed = 0.25;

/* The groups that one warning is about. */
typedef struct doubt {
    const row *worst;
    size_t count;
    double figure;
} doubt;

static void note(doubt *d, bool applies, const row *r, double figure)
{
    if (applies && (d->count++ == 0 || figure > d->figure))
        *d = (doubt){ r, d->count, figure };
}

static void add_extent(document *d, doubt about)
{
    if (about.count > 1)
        document_append(d, " Likewise, if less, in %zu more group%s.", about.count - 1, about.count > 2 ? "s" : "");
}

static bool is_first_timed_of_group(const results *run, const row *r)
{
    for (const row *earlier = run->rows; earlier < r; earlier++)
        if (is_timed(earlier) && strcmp(earlier->key.group, r->key.group) == 0)
            return false;
    return is_timed(r);
}

void add_warnings(document *d, const results *run)
{
    doubt noise = { 0 }, skipped = { 0 }, overhead = { 0 };
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        ratio speed = speed_against_baseline(run, r);
        double spread = fmax(speed.high - 1, 1 - speed.low);
        note(&noise, speed.pairs && strcmp(r->key.technique, BASELINE_AGAIN) == 0 && spread > noise_allowed, r, spread);
        note(&skipped,
             speed.pairs && strcmp(r->key.technique, PASSTHROUGH) == 0 && strcmp(r->key.stage, "frame") != 0 &&
                 speed.median < least_skinning_cost,
             r, 1 / speed.median);
        note(&overhead, r->overhead > overhead_allowed && is_first_timed_of_group(run, r), r, r->overhead);
    }
    if (run->context.interrupted)
        document_add(d, BLOCK_WARNING, "the run was interrupted; rows have only the samples that were finished.");
    if (noise.count) {
        document_add(d, BLOCK_WARNING, "noise: in %s the baseline differs from itself by up to %.0f%%.",
                     noise.worst->key.group, 100 * noise.figure);
        add_extent(d, noise);
        document_append(d, " Trust no smaller difference there.");
    }
    if (skipped.count) {
        document_add(d, BLOCK_WARNING,
                     "in %s a shader that does not skin is only %.2f times as fast as the baseline: the driver may "
                     "be skipping the work, or something else limits it.",
                     skipped.worst->key.group, 1 / skipped.figure);
        add_extent(d, skipped);
    }
    if (overhead.count) {
        document_add(d, BLOCK_WARNING, "in %s, %.0f%% of a frame is fixed cost, such as issuing draws.",
                     overhead.worst->key.group, 100 * overhead.figure);
        add_extent(d, overhead);
    }
}

static void add_comparison(document *d, const char *rival, ratio speed)
{
    if (speed.verdict == VERDICT_INCONCLUSIVE)
        document_append(d, "not measurably different from %s", rival);
    else
        document_append(d, "%s than %s (%.2f times its speed)", verdict_names[speed.verdict], rival, speed.median);
}

/* A stage is summed up by one storage: the UBO, where it was measured. */
static bool speaks_for_stage(const results *run, const row *own)
{
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (r != own && is_timed(r) && strcmp(r->key.technique, own->key.technique) == 0 &&
            strcmp(r->key.group, own->key.group) == 0 &&
            (strcmp(r->key.storage, "ubo") == 0 || (r < own && strcmp(own->key.storage, "ubo") != 0)))
            return false;
    return true;
}

typedef struct tally {
    size_t faster, slower, level;
} tally;

/* Against the faster of the matrix techniques, since that is the one to beat. */
static void conclude_stage(document *d, const results *run, const row *own, tally *count)
{
    const row *mat4 = results_sibling(run, own, BASELINE), *mat3x4 = results_sibling(run, own, "mat3x4");
    ratio against_mat4 = paired_speed(own, mat4), against_mat3x4 = paired_speed(own, mat3x4);
    if (!against_mat4.pairs && !against_mat3x4.pairs)
        return;
    bool mat3x4_leads = against_mat3x4.pairs && (!against_mat4.pairs || against_mat3x4.median < against_mat4.median);
    verdict found = (mat3x4_leads ? against_mat3x4 : against_mat4).verdict;
    count->faster += found == VERDICT_FASTER;
    count->slower += found == VERDICT_SLOWER;
    count->level += found == VERDICT_INCONCLUSIVE;
    if (*own->key.suffix && !own->key.axes[AXIS_BUDGET])
        return;
    document_add(d, BLOCK_CONCLUSION, "%s%s (%s): %s is ", own->key.stage, own->key.suffix, own->key.storage,
                 own->key.technique);
    if (against_mat4.pairs)
        add_comparison(d, BASELINE, against_mat4);
    document_append(d, "%s", against_mat4.pairs && against_mat3x4.pairs ? " and " : "");
    if (against_mat3x4.pairs)
        add_comparison(d, "mat3x4", against_mat3x4);
    document_append(d, ".");
}

static bool challenges_matrices(const results *run, const row *r)
{
    return is_timed(r) && r->key.is_gpu && !is_control(r->key.technique) && strcmp(r->key.technique, BASELINE) != 0 &&
           strcmp(r->key.technique, "mat3x4") != 0 &&
           (results_sibling(run, r, BASELINE) || results_sibling(run, r, "mat3x4"));
}

/* What the last sentence is about: quat, or in a run without it the first other challenger. */
static const char *main_challenger(const results *run)
{
    const char *found = "";
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if ((!*found || strcmp(r->key.technique, "quat") == 0) && challenges_matrices(run, r))
            found = r->key.technique;
    return found;
}

static void conclude_cpu(document *d, const results *run)
{
    const row *simd = results_find(run, "cpu/skin/simd");
    ratio gain = simd ? speed_against_baseline(run, simd) : (ratio){ 0 };
    if (!gain.pairs)
        return;
    document_add(d, BLOCK_CONCLUSION, "CPU: SIMD skinning has %.1f times the speed of the plain reference",
                 gain.median);
    ratio rival = paired_speed(simd, results_sibling(run, simd, "simd-mat3x4"));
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
        if (is_timed(r) && !*r->key.suffix && strcmp(r->key.technique, BASELINE) == 0 && r->exact_error > 1e-4) {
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
    tally count = { 0 };
    size_t timed = 0, failed = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        timed += is_timed(r);
        failed += r->state == ROW_FAILED;
        bool is_main = strcmp(r->key.technique, challenger) == 0, is_users = !qs_gl_find_technique(r->key.technique);
        if ((is_main || is_users) && challenges_matrices(run, r) && speaks_for_stage(run, r))
            conclude_stage(d, run, r, is_main ? &count : &(tally){ 0 });
    }
    conclude_cpu(d, run);
    conclude_form(d, run);
    size_t total = count.faster + count.slower + count.level;
    document_add(d, BLOCK_CONCLUSION, "Conclusion: ");
    if (failed)
        document_append(d, "%zu row%s FAILED; ", failed, failed == 1 ? "" : "s");
    if (total == 0)
        document_append(d, "%s",
                        timed ? "these rows do not set quat against a matrix technique on the GPU."
                              : "nothing was timed.");
    else if (strcmp(challenger, "quat") != 0)
        document_append(d, "%s beats the best matrices in %zu of %zu workload%s, and loses in %zu.", challenger,
                        count.faster, total, total == 1 ? "" : "s", count.slower);
    else if (count.level == total)
        document_append(d, "quaternions and the best matrices are too close to tell apart here.");
    else if (count.faster == total || count.slower == total)
        document_append(d, "%s are faster here, for this model.", count.faster ? "quaternions" : "matrices");
    else
        document_append(d, "of %zu workloads, quaternions beat the best matrices in %zu, lose in %zu and tie in %zu.",
                        total, count.faster, count.slower, count.level);
    if (run->context.software_renderer)
        document_append(d, " This is a software renderer, which says little about a GPU.");
}
