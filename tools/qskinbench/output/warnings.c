/* What should make a reader doubt a run. */
#include <math.h>
#include <string.h>

#include "qskinbench/output/document.h"
#include "qskinbench/results/advice.h"

static const double noise_allowed = 0.05, overhead_allowed = 0.25;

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
        document_append(d, " The same holds in %zu more group%s of rows.", about.count - 1, plural(about.count - 1));
}

void add_warnings(document *d, const results *run)
{
    doubt noise = { 0 }, blind = { 0 }, overhead = { 0 };
    for (size_t i = 0; i < run->row_count; i++) {
        const row *first = &run->rows[i];
        const contest c = starts_group(run->rows, i) ? contest_of(run, first) : (contest){ 0 };
        const row *leader = contest_leader(run, &c);
        if (!leader)
            continue;
        double spread = control_error(run, first);
        note(&noise, spread > noise_allowed, first, spread);
        note(&blind, c.blind, first, 1 / c.passthrough);
        note(&overhead, leader->overhead > overhead_allowed, first, leader->overhead);
    }
    if (run->context.interrupted)
        document_add(d, BLOCK_WARNING, "the run was interrupted, so rows have only the samples that were finished.");
    if (*run->context.renderer && is_compute_gpu(&run->context))
        document_add(
            d, BLOCK_WARNING,
            "this GPU runs graphics shaders on a sliver of the chip (two TPCs), so only the compute stage shows "
            "what it can do. The other stages say little about a GPU made for graphics.");
    if (blind.count) {
        document_add(d, BLOCK_WARNING,
                     "%s is " NOT_LIMITED
                     ": a shader that skins nothing has only %.2f times the speed of one that does. "
                     "So it gives no verdict, and a gate cannot see a slower shader there.",
                     blind.worst->key.group, 1 / blind.figure);
        add_extent(d, blind);
    }
    if (noise.count) {
        document_add(
            d, BLOCK_WARNING,
            "the machine is noisy: in %s the baseline differs from itself by up to %.0f%%, so trust no smaller "
            "difference there.",
            noise.worst->key.group, 100 * noise.figure);
        add_extent(d, noise);
    }
    if (overhead.count) {
        document_add(d, BLOCK_WARNING, "in %s, %.0f%% of a frame is fixed cost, such as issuing draws.",
                     overhead.worst->key.group, 100 * overhead.figure);
        add_extent(d, overhead);
    }
}
