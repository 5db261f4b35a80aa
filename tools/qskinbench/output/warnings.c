/* What should make a reader doubt a run. */
#include <math.h>
#include <string.h>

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
