/* The state of a worker process, which takes the rows one group at a time. */
#ifndef QSKINBENCH_WORKER_H
#define QSKINBENCH_WORKER_H

#include "qskinbench/measure/gpu_row.h"
#include "qskinbench/measure/job.h"

typedef struct worker {
    job *job;
    character character;
    device device; /* it is not opened if no row needs it */
    scene scene;   /* of the current group */
    row **group;
    size_t group_size;
} worker;

timed_row *worker_open(worker *w, row *r, workload size, qs_error *err);
bool worker_on_hardware(const worker *w, const row *r);
/* What all of the worker's rounds have in common. */
rounds worker_rounds(worker *w);
/* Records why a row has no time. Returns false if this process must end. */
bool worker_give_up(worker *w, row *r, const qs_error *err);

/* Checks the group's rows and gives them sizes. Returns false if this process must end. */
bool check_and_fit_group(worker *w);

/* Draws the character as qskinplay would, with its textures, in a context of its own. `path` is NULL for the built-in
 * one. */
bool draw_portrait(const character *a, const char *path, const qs_load_opts *load, uint8_t *pixels, qs_error *err);

#endif
