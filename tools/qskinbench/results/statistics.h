/* Order statistics only: timings have long tails, and these assume nothing about their shape. */
#ifndef QSKINBENCH_STATISTICS_H
#define QSKINBENCH_STATISTICS_H

#include "qskinbench/results/results.h"

void sort_numbers(double *values, size_t count);
/* Sorts `values`. 0 for none. */
double median(double *values, size_t count);
/* How many of the lowest, and of the highest, of `count` sorted values lie outside a confidence interval of at least
 * 95% for their median. -1 if they are too few for one. */
int interval_trim(size_t count);
/* The chance that `higher` would rank at least this far above `lower` if both came from one source: the one-sided
 * Mann-Whitney test. Each has 1 to MAX_SAMPLES values. */
double mann_whitney_test(const double *lower, size_t lower_count, const double *higher, size_t higher_count);
/* Holm's correction for having made `count` tests, in place. */
void holm_correction(double *p_values, size_t count);
/* Each row's median time, with the slowness that all the rows shared in a round taken out. `times` has `rounds` for
 * one row after another, with 0 for a frame that does not count. A row with none that counts gets 0. */
void steady_medians(const double *times, size_t rows, size_t rounds, double *medians);

double median_rate(const row *r);
double median_frame_time(const row *r);
/* These two are 0 for a row that has no such time. */
double median_submit_time(const row *r);
double median_gpu_time(const row *r);

typedef enum verdict {
    VERDICT_INCONCLUSIVE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_TIE,
    VERDICT_BLIND,
    VERDICT_COUNT
} verdict;
extern const char *const verdict_names[VERDICT_COUNT];

#define NOT_LIMITED "not limited by skinning" /* what every output says of a blind stage */
#define TIE_MARGIN 0.03                       /* a tie's whole interval lies this near to 1 */
#define LEAST_PASSTHROUGH_SPEED 1.1           /* against a row that skinning limits */

/* Above 1 is faster. */
typedef struct ratio {
    size_t pairs; /* 0 where there is nothing to compare */
    double median, low, high;
    verdict verdict;
} ratio;

/* From samples of the same process, two by two. Either row may be NULL. No difference within `noise` of 1 counts. */
ratio paired_speed(const row *r, const row *against, double noise);
/* How far from 1 the interval of the baseline against itself reaches in this row's group; 0 with no such control. */
double control_error(const results *run, const row *r);
/* The vertices a second to show: the baseline's median times the row's ratio. Two plain medians may come from
 * processes that met different loads, and would then contradict the ratio beside them. */
double shown_rate(const results *run, const row *r);
/* The quotient of the two shown rates, with the paired interval, and a verdict that allows for the control. */
ratio speed_against(const results *run, const row *r, const row *against);
/* The same against the row's baseline. There is no verdict where neither of the two is limited by skinning. */
ratio speed_against_baseline(const results *run, const row *r);

/* The speed of the passthrough in the row's storage, or else in any, against the row; 0 where there is none. */
double passthrough_speed(const results *run, const row *r);
/* False if the passthrough is hardly faster. Then something else limits the row, and a slower shader might not show. */
bool is_limited_by_skinning(const results *run, const row *r);

#endif
