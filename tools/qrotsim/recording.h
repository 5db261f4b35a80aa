/* A recording as the flags shape it: the picked strokes, with idle time cut, and where the ball is. */
#ifndef QROTSIM_RECORDING_H
#define QROTSIM_RECORDING_H

#include "common/load_limits.h"
#include "qrotsim/geometry.h"

typedef struct recording_options {
    cli_range strokes;
    double max_gap;
    int time_unit, decimal_mark;
    geometry_options geometry;
    qs_load_opts load;
} recording_options;

extern const cli_group recording_group;

/* The entries of a verb's `uses` for a recording_options at `offset` in its settings. */
#define RECORDING_USES(offset)                                                                                         \
    { &recording_group, (offset) }, { &geometry_group, (offset) + offsetof(recording_options, geometry) },             \
    {                                                                                                                  \
        &load_limits_group, (offset) + offsetof(recording_options, load)                                               \
    }

typedef struct recording {
    const char *path;
    char *format;
    qs_stroke *strokes; /* the first is pressed at time 0 */
    size_t stroke_count;
    size_t first_stroke;      /* the number that strokes[0] has in the file */
    qs_trace_sample *samples; /* of all the strokes, in order */
    size_t sample_count;
    geometry geometry;
} recording;

/* A NULL path gives a recording with no strokes. Nothing needs freeing when this fails. */
bool recording_load(recording *self, const char *path, const recording_options *options, qs_error *err);
void recording_free(recording *self);
/* The time of the last release, or 0. */
double recording_end(const recording *self);
/* How much of the time up to `until` goes in waits of several seconds between strokes. */
double recording_idle_time(const recording *self, double until);
/* Says on standard error where the geometry came from. */
void recording_report_geometry(const recording *self);

static inline const qs_trace_sample *stroke_release(const qs_stroke *stroke)
{
    return &stroke->samples[stroke->count - 1];
}

/* The last sample at which the finger had moved, or the press. */
const qs_trace_sample *stroke_last_movement(const qs_stroke *stroke);

#endif
