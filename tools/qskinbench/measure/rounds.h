/* A row that is ready to be timed. */
#ifndef QSKINBENCH_ROUNDS_H
#define QSKINBENCH_ROUNDS_H

#include "qskinbench/results/results.h"

/* The first member of each kind's own struct. */
typedef struct timed_row timed_row;
struct timed_row {
    row *row;
    double items;
    void (*frame)(timed_row *t); /* returns when the work is done */
    /* Whether the last frame may be trusted. */
    bool (*succeeded)(timed_row *t, qs_error *err);
    /* Runs a frame and returns the GPU's own time for it, in nanoseconds. May be NULL. */
    double (*frame_on_gpu_timer)(timed_row *t);
    void (*close)(timed_row *t);
};

/* Nanoseconds. */
double wall_clock(void);
/* The shortest of a few frames after one to warm up: for choosing sizes, not for results. */
double quick_frame_time(timed_row *t);

typedef struct rounds {
    double row_seconds; /* how long to spend on each timed_row */
    uint32_t repetition, seed;
    /* Told of each row before it runs, so that a crash can be laid at its door. */
    void (*starting)(void *user, const row *r);
    void *user;
} rounds;

/* Runs the rows in rounds, each in a new random order, and gives every row one sample. If one fails, nothing is
 * recorded; it is the last that `starting` was told of. */
bool time_in_rounds(timed_row *const *rows, size_t count, const rounds *how, qs_error *err);

#endif
