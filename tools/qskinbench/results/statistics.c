#include "qskinbench/results/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const verdict_names[VERDICT_COUNT] = { "inconclusive", "faster", "slower", "tie", NOT_LIMITED };

/* Identical programs differ by about this much, through where their code and data happen to lie. */
static const double negligible = 0.01;
static const double confidence = 0.95;
enum { POLISH_PASSES = 4 };

static int compare_numbers(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void sort_numbers(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_numbers);
}

double median(double *values, size_t count)
{
    sort_numbers(values, count);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

int interval_trim(size_t count)
{
    /* The number of values below the true median is binomial. */
    double term = pow(0.5, (double)count), tail = term;
    int trim = -1;
    while (tail <= (1 - confidence) / 2) {
        trim++;
        term *= (double)(count - (size_t)trim) / (trim + 1);
        tail += term;
    }
    return trim;
}

enum { EXACT_RANKS = 20 };

/* The orderings with u inversions are counted by the coefficients of a Gaussian binomial. */
static double chance_of_inversions(size_t at_most, size_t n, size_t m)
{
    double ways[EXACT_RANKS * EXACT_RANKS + 1] = { 1 }, total = 1, tail = 0;
    for (size_t i = 1; i <= n; i++) {
        for (size_t u = at_most; u >= m + i; u--)
            ways[u] -= ways[u - m - i];
        for (size_t u = i; u <= at_most; u++)
            ways[u] += ways[u - i];
        total = total * (double)(m + i) / (double)i;
    }
    for (size_t u = 0; u <= at_most; u++)
        tail += ways[u];
    return tail / total;
}

double mann_whitney_test(const double *lower, size_t lower_count, const double *higher, size_t higher_count)
{
    double inversions = 0;
    for (size_t i = 0; i < lower_count; i++)
        for (size_t j = 0; j < higher_count; j++)
            inversions += lower[i] > higher[j] ? 1 : lower[i] == higher[j] ? 0.5 : 0;
    if (lower_count <= EXACT_RANKS && higher_count <= EXACT_RANKS)
        return chance_of_inversions((size_t)ceil(inversions), lower_count, higher_count);
    double n = (double)lower_count, m = (double)higher_count;
    return erfc((n * m / 2 - inversions - 0.5) / sqrt(n * m * (n + m + 1) / 6)) / 2;
}

static int compare_pointed(const void *a, const void *b)
{
    return compare_numbers(*(double *const *)a, *(double *const *)b);
}

void holm_correction(double *p_values, size_t count)
{
    double **order = must_allocate(count, sizeof *order), highest = 0;
    for (size_t i = 0; i < count; i++)
        order[i] = &p_values[i];
    qsort(order, count, sizeof *order, compare_pointed);
    for (size_t i = 0; i < count; i++)
        *order[i] = highest = fmin(1, fmax(highest, *order[i] * (double)(count - i)));
    free(order);
}

/* Of times[i * stride] / divisors[i], where the time is above 0. */
static double median_quotient(const double *times, size_t stride, const double *divisors, size_t count, double *scratch)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (times[i * stride] > 0 && divisors[i] > 0)
            scratch[kept++] = times[i * stride] / divisors[i];
    return median(scratch, kept);
}

/* A shared machine flips between speeds, as a neighbour takes and leaves the core. Plain medians of two rows may then
 * fall on different sides, and be far apart for the same code. This is Tukey's median polish, with factors for terms:
 * a time is its row's median times its round's slowness, and each is found from the other in turn. */
void steady_medians(const double *times, size_t rows, size_t rounds, double *medians)
{
    double *slowness = must_allocate(2 * rounds + rows, sizeof *slowness), *scratch = slowness + rounds;
    for (int pass = 0; pass < POLISH_PASSES; pass++) {
        for (size_t i = 0; i < rounds; i++)
            slowness[i] = pass ? median_quotient(times + i, rounds, medians, rows, scratch) : 1;
        for (size_t i = 0; i < rows; i++)
            medians[i] = median_quotient(times + i * rounds, 1, slowness, rounds, scratch);
    }
    free(slowness);
}

/* Over the samples that have the field; 0 unless most do. */
static double median_of_field(const row *r, size_t offset)
{
    double values[MAX_SAMPLES];
    size_t count = 0;
    for (uint32_t i = 0; i < r->sample_count; i++) {
        values[count] = *(const double *)((const char *)&r->samples[i] + offset);
        count += values[count] > 0;
    }
    return 2 * count > r->sample_count ? median(values, count) : 0;
}

double median_rate(const row *r)
{
    return median_of_field(r, offsetof(sample, items_per_second));
}

double median_frame_time(const row *r)
{
    return median_of_field(r, offsetof(sample, real_time));
}

double median_submit_time(const row *r)
{
    return median_of_field(r, offsetof(sample, submit_time));
}

double median_gpu_time(const row *r)
{
    return median_of_field(r, offsetof(sample, gpu_time));
}

static verdict verdict_of(ratio speed, double noise)
{
    if (interval_trim(speed.pairs) < 0)
        return VERDICT_INCONCLUSIVE;
    if (speed.low > 1 + negligible && speed.median - 1 > noise)
        return VERDICT_FASTER;
    if (speed.high < 1 - negligible && 1 - speed.median > noise)
        return VERDICT_SLOWER;
    bool within_margin = fmax(noise, fmax(speed.high - 1, 1 - speed.low)) <= TIE_MARGIN;
    return within_margin ? VERDICT_TIE : VERDICT_INCONCLUSIVE;
}

ratio paired_speed(const row *r, const row *against, double noise)
{
    ratio result = { 0 };
    double ratios[MAX_SAMPLES];
    if (!r || !against || r == against || !is_timed(r) || r->shard != against->shard)
        return result;
    for (uint32_t i = 0; i < r->sample_count; i++)
        for (uint32_t j = 0; j < against->sample_count; j++)
            if (r->samples[i].repetition == against->samples[j].repetition) {
                ratios[result.pairs++] = r->samples[i].items_per_second / against->samples[j].items_per_second;
                break;
            }
    if (result.pairs == 0)
        return result;
    result.median = median(ratios, result.pairs);
    int trim = interval_trim(result.pairs);
    size_t outside = trim < 0 ? 0 : (size_t)trim;
    result.low = ratios[outside];
    result.high = ratios[result.pairs - 1 - outside];
    result.verdict = verdict_of(result, noise);
    return result;
}

static const row *baseline_row(const results *run, const row *r)
{
    return results_sibling(run, r, baseline_of(r));
}

double control_error(const results *run, const row *r)
{
    double error = 0;
    FOR_ITEMS (const row, control, run->rows, run->row_count) {
        if (strcmp(control->key.technique, BASELINE_AGAIN) != 0 || strcmp(control->key.group, r->key.group) != 0)
            continue;
        ratio speed = paired_speed(control, baseline_row(run, control), 0);
        error = speed.pairs ? fmax(error, fmax(speed.high - 1, 1 - speed.low)) : error;
    }
    return error;
}

/* The baselines of a group's storages are all tied to the first, by their ratios to it. */
static double baseline_rate(const results *run, const row *baseline)
{
    for (const row *first = run->rows; first < baseline; first++) {
        if (strcmp(first->key.technique, baseline->key.technique) != 0 ||
            strcmp(first->key.group, baseline->key.group) != 0)
            continue;
        ratio speed = is_timed(first) ? paired_speed(baseline, first, 0) : (ratio){ 0 };
        if (speed.pairs)
            return median_rate(first) * speed.median;
    }
    return median_rate(baseline);
}

double shown_rate(const results *run, const row *r)
{
    const row *baseline = baseline_row(run, r);
    ratio speed = paired_speed(r, baseline, 0);
    return speed.pairs     ? baseline_rate(run, baseline) * speed.median
           : r == baseline ? baseline_rate(run, r)
                           : median_rate(r);
}

ratio speed_against(const results *run, const row *r, const row *against)
{
    ratio speed = paired_speed(r, against, 0);
    if (speed.pairs == 0)
        return speed;
    if (against != baseline_row(run, r)) {
        speed.median = shown_rate(run, r) / shown_rate(run, against);
        speed.low = fmin(speed.low, speed.median);
        speed.high = fmax(speed.high, speed.median);
    }
    speed.verdict = verdict_of(speed, control_error(run, r));
    return speed;
}

double passthrough_speed(const results *run, const row *r)
{
    const row *control = results_sibling(run, r, PASSTHROUGH);
    FOR_ITEMS (const row, other, run->rows, run->row_count)
        if (!control && is_timed(other) && strcmp(other->key.technique, PASSTHROUGH) == 0 &&
            strcmp(other->key.group, r->key.group) == 0)
            control = other;
    return paired_speed(control, r, 0).median;
}

bool is_limited_by_skinning(const results *run, const row *r)
{
    double speed = passthrough_speed(run, r);
    return speed == 0 || speed >= LEAST_PASSTHROUGH_SPEED;
}

ratio speed_against_baseline(const results *run, const row *r)
{
    const row *baseline = baseline_row(run, r);
    ratio speed = speed_against(run, r, baseline);
    if (speed.pairs && !is_control(r->key.technique) && !is_limited_by_skinning(run, speed.median < 1 ? r : baseline))
        speed.verdict = VERDICT_BLIND;
    return speed;
}
