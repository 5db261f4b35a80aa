/* Tells a change in the machine's speed from a change in the code. */
#ifndef QSKINBENCH_DRIFT_H
#define QSKINBENCH_DRIFT_H

#include "qskinbench/results/gate.h"

/* A row's times for one vertex in each process, as logarithms, so that factors add. */
typedef struct series {
    const row *row;
    double values[MAX_SAMPLES];
    uint32_t count; /* the row's samples, less any that were left out */
    double level;   /* their median */
} series;

/* Sets the drift and the rule of each compared row, and fills in its two series: less that drift, unless the
 * comparison is absolute. */
void find_drift(comparison *c, series *before, series *after);
/* Whether a row may look slower only because the drift that was taken out was not its own. */
bool drift_may_explain(const comparison *c, const change *one);

#endif
