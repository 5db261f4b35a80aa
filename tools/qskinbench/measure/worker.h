/* The state of a worker process, which takes the rows one group at a time. */
#ifndef QSKINBENCH_WORKER_H
#define QSKINBENCH_WORKER_H

#include "qskinbench/measure/gpu_row.h"
#include "qskinbench/measure/job.h"

typedef struct worker {
    job *job;
    character character;
    device device; /* its context is NULL if no row needs one */
    scene scene;   /* of the current group */
    row **group;
    size_t group_size;
    bool compiler_tells; /* the driver has described a shader */
} worker;

timed_row *worker_open(worker *w, row *r, workload size, qs_error *err);
/* Records why a row has no time. Returns false if this process must end. */
bool worker_give_up(worker *w, row *r, const qs_error *err);

/* Checks the group's rows and gives them sizes. Returns false if this process must end. */
bool check_and_fit_group(worker *w);

#endif
