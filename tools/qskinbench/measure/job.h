/* A run in memory that is shared with its worker processes, which do all the measuring. Speed ratios move from one
 * process to the next, so each sample needs its own; and a driver that crashes then takes only a worker with it. */
#ifndef QSKINBENCH_JOB_H
#define QSKINBENCH_JOB_H

#include "qskinbench/measure/scene.h"

#define WORKER_VARIABLE "QSKINBENCH_JOB_DESCRIPTOR"

enum { CHECK_PASS = -1 };   /* in place of a repetition: check and size every row */
enum { WORKER_AGAIN = 10 }; /* an exit status: a row failed, and the others need a fresh process */
enum { MAX_CAPACITIES = 256 };

typedef struct job_settings {
    int32_t api;
    bool require_hardware;
    char device[256]; /* each of these three is empty when not given */
    char clip[512], skin[512];
    uint32_t instances; /* 0 to fit the device */
    qs_load_opts load;  /* without its pointers */
} job_settings;

typedef struct job {
    size_t bytes;
    job_settings settings;
    user_shaders shaders;
    run_context context;
    size_t source_count, row_count, capacity_count;

    int32_t repetition;
    /* What the worker is at: a row's index, or -1. Read after a crash. */
    volatile int64_t current_row;
    volatile uint32_t rows_done; /* by this worker */
    qs_error error;              /* that ends the whole run */

    capacity capacities[MAX_CAPACITIES];
    bool has_frame;
    uint8_t frame[FRAME_SIDE * FRAME_SIDE * 4];
    row rows[]; /* then the model's files */
} job;

/* Copies the plan and the files, which must be in memory. Returns the descriptor that a worker maps, or -1. */
int job_create(job **made, const results *plan, const qs_source *sources, size_t source_count, qs_error *err);
/* NULL if the descriptor holds no job. */
job *job_map(int descriptor);
void job_unmap(job *j);
/* For free(). They point into the job. */
qs_source *job_sources(job *j);

/* The whole life of a worker; returns its exit status. */
int work(job *j);

/* Runs the checks and every repetition, and fills in `run`, which holds the plan. Returns the number of the signal
 * that interrupted it, 0 if none did, or -1 on failure. */
int run_workers(results *run, const job_settings *settings, const user_shaders *shaders, const qs_source *sources,
                size_t source_count, qs_error *err);

#endif
