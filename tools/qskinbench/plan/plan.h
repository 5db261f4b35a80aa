/* From the command line to the rows that a run will measure. */
#ifndef QSKINBENCH_PLAN_H
#define QSKINBENCH_PLAN_H

#include "common/cli.h"
#include "qskinbench/plan/suite.h"

typedef struct shard {
    uint32_t number, count; /* from 1; both 0 for a whole run */
} shard;

typedef struct plan_options {
    bool quick;
    const char *suite, *filter, *like;
    cli_list chosen[CPU_JOBS]; /* stages, techniques and storages */
    cli_list sweeps, budgets, shaders;
    shard shard;
} plan_options;

/* Fills a plan_options. */
extern const cli_group plan_group;

typedef struct plan {
    results run; /* rows with no times yet */
    user_shaders *shaders;
    const qs_load_opts *limits;
    results like; /* the stored run that it repeats; otherwise zero */
} plan;

/* Release it after a failure too. */
bool plan_make(plan *p, const plan_options *options, const qs_load_opts *limits, qs_error *err);
void plan_release(plan *p);

#endif
