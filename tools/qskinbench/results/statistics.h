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
double rank_test(const double *lower, size_t lower_count, const double *higher, size_t higher_count);
/* Holm's correction for having made `count` tests, in place. */
void allow_for_many_tests(double *chances, size_t count);

double median_rate(const row *r);
double median_frame_time(const row *r);
/* 0 unless the timer agreed with the wall clock in most processes. */
double median_gpu_time(const row *r);

typedef enum verdict { VERDICT_INCONCLUSIVE, VERDICT_FASTER, VERDICT_SLOWER } verdict;
extern const char *const verdict_names[3];

/* Above 1 is faster. */
typedef struct ratio {
    size_t pairs; /* 0 where there is nothing to compare */
    double median, low, high;
    verdict verdict;
} ratio;

/* From samples of the same process, two by two. Either row may be NULL. */
ratio paired_speed(const row *r, const row *against);
ratio speed_against_baseline(const results *run, const row *r);

#endif
