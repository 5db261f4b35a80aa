/* A run in memory that is shared with its worker processes, which do all the measuring. Speed ratios move from one
 * process to the next, so each sample needs its own; and a driver that crashes then takes only a worker with it. */
#ifndef QSKINBENCH_JOB_H
#define QSKINBENCH_JOB_H

#include <limits.h>

#include "qskinbench/measure/crowd.h"

#define WORKER_VARIABLE "QSKINBENCH_JOB_DESCRIPTOR"

/* In place of a repetition: check and size every row, and then draw the character for the report. */
enum { CHECK_PASS = -2, PORTRAIT_PASS = -1 };
enum { MAX_CAPACITIES = 256 };

/* A worker says how it ended before it tidies up, which a broken driver may not survive. */
typedef enum worker_state {
    WORKER_BUSY,
    WORKER_DONE,
    WORKER_AGAIN /* a row failed, so the context cannot be trusted, and the others need a fresh process */
} worker_state;

/* The choices of --api; it ends with NULL. */
extern const char *const api_names[];
/* Between those and QS_GL_OPENGL, QS_GL_ES and QS_GL_VULKAN. An unknown name gives QS_GL_ANY. */
int32_t api_named(const char *name);
const char *api_name(int32_t api);

typedef struct job_settings {
    int32_t api;
    bool require_hardware, built_in;
    char device[256]; /* each of these three is empty when not given */
    char clip[512], skin[512];
    uint32_t instances;                 /* 0 to fit the device */
    double deadline;                    /* the seconds that a worker may go without a step */
    run_context like;                   /* of the stored run that must compare with this one; otherwise zero */
    qs_load_opts load;                  /* without its pointers */
    char root[PATH_MAX], map[PATH_MAX]; /* in place of those two of its paths, or empty */
} job_settings;

typedef struct job {
    size_t bytes;
    job_settings settings;
    user_shaders shaders;
    run_context context;
    size_t source_count, row_count, capacity_count;

    int32_t repetition;
    /* What the worker is at: a row's index, or -1. Read after a crash or a hang. */
    volatile int64_t current_row;
    volatile uint32_t rows_done; /* by this worker */
    volatile uint32_t steps;     /* rises before each frame and each compilation */
    volatile worker_state state;
    bool unsettled; /* the driver's threads never rest, so nobody waits for them again */
    qs_error error; /* that ends the whole run */

    capacity capacities[MAX_CAPACITIES];
    bool has_picture[PICTURE_COUNT];
    uint8_t pictures[PICTURE_COUNT][PICTURE_SIDE * PICTURE_SIDE * 4];
    row rows[]; /* then the model's files */
} job;

/* Copies the plan and the sources. Returns the descriptor that a worker maps, or -1. */
int job_create(job **made, const results *plan, const qs_source *sources, size_t source_count, qs_error *err);
/* NULL if the descriptor holds no job. */
job *job_map(int descriptor);
void job_unmap(job *j);
/* For free(). They point into the job. */
qs_source *job_sources(job *j);

/* The whole life of a worker; returns its exit status. With a NULL `api`, the settings choose one. */
int work(job *j, const device_api *api);

/* Runs the checks and every repetition, and fills in `run`, which holds the plan. Returns the number of the signal
 * that interrupted it, 0 if none did, or -1 on failure. Unless it is 0, `run` has the samples that were finished. */
int run_workers(results *run, const job_settings *settings, const user_shaders *shaders, const qs_source *sources,
                size_t source_count, qs_error *err);

#endif
