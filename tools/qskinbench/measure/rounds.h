/* Rows that are ready to run, and the rounds in which they are timed. */
#ifndef QSKINBENCH_ROUNDS_H
#define QSKINBENCH_ROUNDS_H

#include "qskinbench/results/results.h"

typedef struct workload {
    uint32_t instances, copies; /* poses, and how often one call draws each */
} workload;

/* The first member of each kind's own struct. */
typedef struct timed_row timed_row;
struct timed_row {
    row *row;
    double items;
    bool overhead_only;          /* cut each draw to one primitive */
    void (*frame)(timed_row *t); /* returns when the work is done */
    /* Compares its output with the reference, and stores the errors in its row. It must have one copy. */
    bool (*check)(timed_row *t, qs_error *err);
    /* Whether the last frame may be trusted. */
    bool (*succeeded)(timed_row *t, qs_error *err);
    /* Runs a frame and returns the GPU's own time for it, in nanoseconds. May be NULL. */
    double (*frame_on_gpu_timer)(timed_row *t);
    void (*close)(timed_row *t);
};

/* Nanoseconds: that have passed, and that all the process's threads have run for. */
double wall_clock(void);
double process_clock(void);
/* The shortest of a few frames after one to warm up: for choosing sizes, not for results. */
double quick_frame_time(timed_row *t);

typedef struct rounds {
    double row_seconds; /* how long to spend on each row */
    double extension;   /* the most times that long, while a busy machine leaves a row too few good frames */
    double patience;    /* the most seconds to wait for the driver's threads */
    bool unsettled;     /* set if they were still busy then */
    uint32_t repetition, seed;
    /* Told of each row before it runs, so that a crash or a hang can be put down to it. May be NULL. */
    void (*starting)(void *user, const row *r);
    void *user;
} rounds;

static inline void announce(const rounds *how, const timed_row *t)
{
    if (how->starting)
        how->starting(how->user, t->row);
}

/* Runs frames of one or more rows until the driver has stopped compiling. */
bool warm_up(timed_row *const *rows, size_t count, rounds *how, qs_error *err);
/* Warms the rows up, runs them in rounds, each in a new random order, and gives every row one sample. If one fails,
 * nothing is recorded; it is the last that `starting` was told of. */
bool time_in_rounds(timed_row *const *rows, size_t count, rounds *how, qs_error *err);

#endif
