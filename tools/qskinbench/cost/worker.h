/* The memory that costs_compile shares with the process that compiles for one chip. It holds no pointers. */
#ifndef QSKINBENCH_COST_WORKER_H
#define QSKINBENCH_COST_WORKER_H

#include "qskinbench/cost/costs.h"

#define COST_WORKER_VARIABLE "QSKINBENCH_COST_WORKER" /* holds the memory's file descriptor */

/* This is room for one chip's rows: every technique and every shader of the user's, in every storage. */
enum { MAX_COST_ROWS = 128 };

typedef struct cost_job {
    cost_shape shape;
    user_shaders shaders;
    bool needs_null_device; /* with no shim, only RADV's null device is sure not to be the machine's own GPU */
    char compiler[160];     /* the worker fills this in once the driver has started */
    uint32_t row_count, rows_done;
    cost rows[MAX_COST_ROWS];
    qs_error err;
} cost_job;

#endif
