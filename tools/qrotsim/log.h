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

/* Takes `offset` from every time. */
void log_shift(stored_log *log, double offset);
void log_invert(stored_log *log);
/* The time of one frame, if the rows were written at frames of this rate, and otherwise NaN. */
double log_frame_time(const stored_log *log, double fps);
/* A press falls anywhere between an app's frames. So orbit and trackball take the log's frames as their own, where it
 * shows them. Returns whether they did; a row is then to be compared at scenario_nearest_frame. */
bool log_set_frames(scenario *scene, double frame_time);

static inline double scenario_nearest_frame(const scenario *scene, double time)
{
    return scene->frame_phase + round((time - scene->frame_phase) * scene->fps) / scene->fps;
}

typedef struct expectation {
    const char *path;
    stored_log log; /* on the recording's clock */
    double max_angle;
    bool of_app;    /* then it may have stray rows, and cover only part of the run */
    bool any_start; /* the fixed turn of the body that suits best is taken out of it */
} expectation;

/* Compares the motion with a stored log, reports what it finds and returns the exit status. The plan is not empty. An
 * app's log loses its stray rows. */
int log_expect(expectation *expected, const scenario *scene, const frame_plan *plan);

static inline double plan_time(const frame_plan *plan, uint64_t position)
{
    return (double)(plan->first + position * plan->step) / plan->options->fps;
}

#endif
