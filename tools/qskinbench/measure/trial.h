/* A row that is ready to be timed. */
#ifndef QSKINBENCH_TRIAL_H
#define QSKINBENCH_TRIAL_H

#include "qskinbench/results/results.h"

/* The first member of each kind's own struct. */
typedef struct trial trial;
struct trial {
    row *row;
    double items;
    void (*frame)(trial *t); /* returns when the work is done */
    /* Whether the last frame may be trusted. */
    bool (*succeeded)(trial *t, qs_error *err);
    /* Runs a frame and returns the GPU's own time for it, in nanoseconds. May be NULL. */
    double (*frame_on_gpu_timer)(trial *t);
    void (*close)(trial *t);
};

/* Nanoseconds. */
double wall_clock(void);
/* The shortest of a few frames after one to warm up: for choosing sizes, not for results. */
double quick_frame_time(trial *t);

typedef struct rounds {
    double row_seconds; /* how long to spend on each trial */
    uint32_t repetition, seed;
    /* Told of each trial before it runs, so that a crash can be laid at its door. */
    void (*starting)(void *user, const row *r);
    void *user;
} rounds;

/* Runs the trials in rounds, each in a new random order, and gives every row one sample. If one fails, nothing is
 * recorded; it is the last that `starting` was told of. */
bool time_in_rounds(trial *const *trials, size_t count, const rounds *how, qs_error *err);

#endif
