/* What the costs say about the choice of a technique, in words. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/cost/costs.h"

#define MATRICES "mat3x4"
#define QUATERNIONS "quat-fold"

/* One technique's figure over another's, across the chips that give it for both. */
typedef struct spread {
    double least, most, mean; /* the mean is geometric */
    size_t chips;
} spread;

static spread compare_figure(const costs *c, const cost *like, const char *rival, int figure)
{
    spread s = { .least = INFINITY };
    FOR_ITEMS (const cost, row, c->rows, c->row_count) {
        if (strcmp(row->technique, like->technique) != 0 || strcmp(row->storage, like->storage) != 0)
            continue;
        const cost *other = costs_find(c, row->chip, rival, row->storage);
        double ratio = other ? row->figures[figure] / other->figures[figure] : NAN;
        if (isnormal(ratio))
            s = (spread){ fmin(s.least, ratio), fmax(s.most, ratio), s.mean + log(ratio), s.chips + 1 };
    }
    s.mean = s.chips ? exp(s.mean / (double)s.chips) : NAN;
    return s;
}

static bool gives_a_matrix_result(const char *name)
{
    const qs_technique *t = qs_find_technique(name);
    return t && !t->decode && !(t->flags & (QS_TECHNIQUE_DUALQUAT | QS_TECHNIQUE_EXACT));
}

/* Compares the techniques in the last storage that was compiled, since that is the one that engines prefer. */
static const cost *find_cheapest(const costs *c)
{
    const cost *cheapest = NULL, *last = c->row_count ? &c->rows[c->row_count - 1] : NULL;
    FOR_ITEMS (const cost, row, c->rows, c->row_count)
        if (strcmp(row->chip, last->chip) == 0 && strcmp(row->storage, last->storage) == 0 &&
            gives_a_matrix_result(row->technique) &&
            (!cheapest || compare_figure(c, row, cheapest->technique, INSTRUCTIONS).mean < 1))
            cheapest = row;
    return cheapest;
}

static void print_ratios(FILE *out, const costs *c, const cost *folded)
{
    static const int shown[] = { INSTRUCTIONS, CYCLES, LOADS };
    fputs(" Beside " MATRICES ", " QUATERNIONS " takes ", out);
    for (size_t i = 0; i < COUNT_OF(shown); i++) {
        spread s = compare_figure(c, folded, MATRICES, shown[i]);
        if (s.chips && lround(100 * s.least) != lround(100 * s.most))
            fprintf(out, "%.2f to ", s.least);
        if (s.chips)
            fprintf(out, "%.2f times the %s, ", s.most, figure_names[shown[i]]);
    }
    fputs("and two thirds of the palette's bytes.", out);
}

char *costs_advice(const costs *c, const char **cheapest_name)
{
    const cost *cheapest = find_cheapest(c);
    if (cheapest_name)
        *cheapest_name = cheapest ? cheapest->technique : NULL;
    if (!cheapest)
        return NULL;
    size_t chips = compare_figure(c, cheapest, cheapest->technique, INSTRUCTIONS).chips;
    char *text;
    size_t size;
    FILE *out = must_exist(open_memstream(&text, &size));
    if (chips == 1)
        fprintf(out, "By the output of the compiler for %s", cheapest->chip);
    else
        fprintf(out, "By the output of the compilers for %zu chips, taken together", chips);
    fprintf(
        out,
        ", %s needs the fewest instructions of the compiled techniques that skin as matrices do, in the storage %s.",
        cheapest->technique, cheapest->storage);
    const cost *folded = costs_find(c, cheapest->chip, QUATERNIONS, cheapest->storage);
    if (folded && costs_find(c, cheapest->chip, MATRICES, cheapest->storage))
        print_ratios(out, c, folded);
    fputs(" These are counts, not timings: only a run on the GPU itself tells its speed.", out);
    fclose(out);
    return must_exist(text);
}
