/* Rows that are ready to run, and the rounds in which they are timed. */
#ifndef QSKINBENCH_ROUNDS_H
#define QSKINBENCH_ROUNDS_H

#include "qskinbench/measure/clocks.h"
#include "qskinbench/results/results.h"

typedef struct workload {
    uint32_t instances, copies; /* poses, and how often one call draws each */
    uint32_t repeats;           /* how often a shader skins each vertex */
} workload;

static inline workload workload_of(const row *r)
{
    return (workload){ r->instances, r->copies, r->repeats };
}

/* Of the last frame, in nanoseconds. */
typedef struct frame_parts {
    double submit; /* the CPU's time to encode the palettes and issue the draws */
    double gpu;    /* what the device's own timer counted, or 0 */
} frame_parts;

/* The first member of each kind's own struct. */
typedef struct timed_row timed_row;
struct timed_row {
    row *row;
    double items;
    const clocks *clocks;        /* NULL for the system's */
    void (*frame)(timed_row *t); /* returns when the work is done */
    /* Compares its output with the reference, and stores the errors in its row. */
    bool (*check)(timed_row *t, qs_error *err);
    /* Whether the last frame may be trusted. */
    bool (*succeeded)(timed_row *t, qs_error *err);
    /* These two are NULL on the CPU. The second cuts each draw to one primitive, for good. */
    frame_parts (*parts)(timed_row *t);
    void (*cut)(timed_row *t);
    void (*close)(timed_row *t);
};

static inline const clocks *clocks_of(const timed_row *t)
{
    return t->clocks ? t->clocks : &system_clocks;
}

/* The shortest of a few frames after one to warm up: for choosing sizes, not for results. */
double quick_frame_time(timed_row *t);

typedef struct rounds {
    double row_seconds; /* how long to spend on each row */
    double extension;   /* the most times that long, while a busy machine leaves a row too few good frames */
    double patience;    /* the most seconds to wait for the driver's threads */
    bool unsettled;     /* set if they were still busy then */
    bool on_hardware;   /* the rows run on a real GPU, whose clocks must be raised and whose driver may sleep */
    bool coarse_clock;  /* see process_clock_is_coarse */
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
/* Runs a row without pause until its frames stop getting faster. An idle GPU may run at a sixth of its top clock. */
void raise_clocks(timed_row *t, const rounds *how);
/* Warms the rows up, runs them in rounds, each in a new random order, and gives every row one sample. If one fails,
 * nothing is recorded; it is the last that `starting` was told of. */
bool time_in_rounds(timed_row *const *rows, size_t count, rounds *how, qs_error *err);

#endif
