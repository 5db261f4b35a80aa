/* Decides whether a run is worse than an earlier one. */
#ifndef QSKINBENCH_GATE_H
#define QSKINBENCH_GATE_H

#include "qskinbench/results/results.h"

enum { MIN_SAMPLES = 5 }; /* of a row, to compare it */

typedef enum outcome {
    OUTCOME_UNCHANGED,
    OUTCOME_BLIND,  /* it seems unchanged, but it is not limited by skinning, so a slower shader might not show */
    OUTCOME_UNSURE, /* slower than the threshold allows, but noise or drift may explain it */
    OUTCOME_FASTER,
    OUTCOME_NEW,
    OUTCOME_REVISED, /* its version or its repeats differ; this and the next are not compared */
    OUTCOME_UNMEASURABLE,
    OUTCOME_SLOWER, /* this and the next fail the gate */
    OUTCOME_VANISHED,
    OUTCOME_COUNT
} outcome;
extern const char *const outcome_names[OUTCOME_COUNT];

/* Changes are in the time for one vertex: 0.25 is a quarter slower. */
typedef struct change {
    const char *name;
    const row *before, *after; /* NULL unless timed */
    const char *reason;        /* that the new run gives for having no time, or empty */
    double plain, drift, judged;
    double p_value;                 /* the chance of so large a change from noise alone, with Holm's correction */
    const struct change *yardstick; /* that gave the drift; with none, the plain times are judged */
    bool blind;
    outcome outcome;
} change;

typedef struct capacity_fall {
    const capacity *before;
    uint32_t after;
} capacity_fall;

typedef struct comparison {
    const results *before, *after;
    double threshold; /* 0.1 is 10% */
    bool absolute;
    change *changes; /* those that were compared come first */
    size_t change_count, compared_count;
    capacity_fall *falls;
    size_t fall_count;
    size_t failures;
    size_t blind_count; /* of the compared rows that are not limited by skinning, whatever their outcome */
    bool is_blind;      /* nothing failed, and no row could have shown a slower shader */
} comparison;

static inline bool was_compared(const change *one)
{
    return one->outcome != OUTCOME_REVISED && one->before && one->after;
}

static inline const char *drift_rule_of(const change *one)
{
    return one->yardstick ? YARDSTICK : "none";
}

/* Why times from the two runs mean different things, for free(); NULL if they do not. */
char *why_incomparable(const run_context *a, const run_context *b);
/* Fills in the rest from the first four fields. Nothing needs releasing after a failure. */
bool compare_runs(comparison *c, qs_error *err);
void comparison_release(comparison *c);

#endif
