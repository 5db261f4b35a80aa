/* Decides whether a run is worse than an earlier one. */
#ifndef QSKINBENCH_GATE_H
#define QSKINBENCH_GATE_H

#include "qskinbench/results/results.h"

typedef enum outcome {
    OUTCOME_UNCHANGED,
    OUTCOME_UNSURE, /* slower than the threshold allows, but noise or drift may explain it */
    OUTCOME_FASTER,
    OUTCOME_NEW,
    OUTCOME_SLOWER, /* this and the next fail the gate */
    OUTCOME_VANISHED
} outcome;
extern const char *const outcome_names[6];

/* Changes are in the time for one vertex: 0.25 is a quarter slower. */
typedef struct change {
    const char *name;
    const row *before, *after; /* NULL unless timed */
    const char *reason;        /* that the new run gives for having no time, or empty */
    double plain, drift, judged;
    double chance;     /* of so large a change from noise alone, allowing for the number of rows */
    bool stands_alone; /* no other row of its kind can tell the machine's drift */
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
    change *changes;
    size_t change_count;
    capacity_fall *falls;
    size_t fall_count;
    size_t failures;
} comparison;

/* Why times from the two runs mean different things, for free(); NULL if they do not. */
char *why_incomparable(const run_context *a, const run_context *b);
/* Fills in the rest from the first four fields. Nothing needs releasing after a failure. */
bool compare_runs(comparison *c, qs_error *err);
void comparison_release(comparison *c);

#endif
