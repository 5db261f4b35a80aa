/* The log: CSV with a row for each frame. */
#ifndef QROTSIM_LOG_H
#define QROTSIM_LOG_H

#include "common/frames/frames.h"
#include "qrotsim/playback.h"
#include "qrotsim/rotation.h"

bool log_write(FILE *out, const scenario *scene, const frame_plan *plan, qs_error *err);

typedef struct log_row {
    double time;
    rotation orientation;
} log_row;

/* At least one row, at times that never fall. `rows` is for free(). */
typedef struct stored_log {
    log_row *rows;
    size_t count;
} stored_log;

/* Takes the flags of qs_read_log. */
bool log_read(stored_log *log, const qs_source *source, uint32_t flags, const qs_load_opts *opts, qs_error *err);

/* Compares the motion with a stored log, reports what it finds and returns the exit status. The plan is not empty. */
int log_expect(const char *path, const stored_log *log, double max_angle, const scenario *scene,
               const frame_plan *plan);

static inline double plan_time(const frame_plan *plan, uint64_t position)
{
    return (double)(plan->first + position * plan->step) / plan->options->fps;
}

#endif
