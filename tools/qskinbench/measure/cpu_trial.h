/* The cpu/JOB/VARIANT rows, which go through libqskin's public API on one thread. */
#ifndef QSKINBENCH_CPU_TRIAL_H
#define QSKINBENCH_CPU_TRIAL_H

#include "qskinbench/measure/subject.h"
#include "qskinbench/measure/trial.h"

typedef struct cpu_job {
    const char *name; /* JOB/VARIANT */
    const char *summary;
    const char *kernel;
    bool matrices;
    void (*frame)(trial *t);
} cpu_job;

/* Ends with a NULL name. */
extern const cpu_job cpu_jobs[];

trial *cpu_trial_open(const actor *a, row *r, uint32_t instances, qs_error *err);
/* Compares its output with the reference, and stores the errors in its row. */
bool cpu_trial_check(trial *t, qs_error *err);

#endif
