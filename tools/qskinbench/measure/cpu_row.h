/* The cpu/JOB/VARIANT rows, which go through libqskin's public API on one thread. */
#ifndef QSKINBENCH_CPU_ROW_H
#define QSKINBENCH_CPU_ROW_H

#include "qskinbench/measure/geometry.h"
#include "qskinbench/measure/rounds.h"

typedef struct cpu_job {
    const char *name; /* JOB/VARIANT */
    const char *summary;
    const char *kernel;
    bool matrices;
    void (*frame)(timed_row *t); /* NULL for a yardstick */
} cpu_job;

/* Ends with a NULL name. */
extern const cpu_job cpu_jobs[];

timed_row *cpu_row_open(const character *a, row *r, uint32_t instances, qs_error *err);

#endif
