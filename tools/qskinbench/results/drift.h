/* Tells a change in the machine's speed from a change in the code. */
#ifndef QSKINBENCH_DRIFT_H
#define QSKINBENCH_DRIFT_H

#include "qskinbench/results/gate.h"

/* A row's times for one vertex in each process, as logarithms, so that factors add. */
typedef struct series {
    double values[MAX_SAMPLES];
    uint32_t count; /* the row's samples, less any that were left out */
    double level;   /* their median */
} series;

/* Sets a compared row's yardstick and drift, and fills in its two series. They are relative to the yardstick, unless
 * the row has none or the comparison is absolute. */
void find_drift(const comparison *c, change *own, series *before, series *after);
/* Whether a row may look slower only because load slows it more than its yardstick. */
bool drift_may_explain(const comparison *c, const change *own);

#endif
