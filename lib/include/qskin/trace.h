/* Recorded drags: reading any supported recording as strokes, and writing strokes as our CSV. */
#ifndef QSKIN_TRACE_H
#define QSKIN_TRACE_H

#include "load.h"

/* Immutable once loaded, so threads may share it. */
typedef struct qs_trace qs_trace;

/* This struct and qs_stroke never grow, so they may be put in arrays. */
typedef struct qs_trace_sample {
    double time; /* seconds since the recording's first press */
    double x, y; /* in the file's own coordinates, y down */
} qs_trace_sample;

/* One contact of the primary pointer. The first sample is the press and the last the release, so there are at least
 * two. All values are finite. Times may repeat but never fall, within a stroke or from one to the next. */
typedef struct qs_stroke {
    const qs_trace_sample *samples;
    size_t count;
} qs_stroke;

/* What a recording says about its surface, in the samples' coordinates. */
typedef struct qs_trace_geometry {
    uint32_t size;
    double left, top;                   /* the viewport's corner; not 0 where a device's axes start elsewhere */
    double width, height;               /* of the viewport; 0 if unknown */
    double ball_x, ball_y, ball_radius; /* the radius is in x units; 0 if unknown */
    double y_scale;                     /* a y unit is as long as this many x units; 1 unless known to differ */
} qs_trace_geometry;

#define QS_TRACE_GEOMETRY_DEFAULTS                                                                                     \
    {                                                                                                                  \
        sizeof(qs_trace_geometry), 0, 0, 0, 0, 0, 0, 0, 1                                                              \
    }

enum {
    QS_TIME_AUTO = 0,
    QS_TIME_SECONDS = 1,
    QS_TIME_MILLISECONDS = 2,
    QS_TIME_MICROSECONDS = 3,
    QS_TIME_NANOSECONDS = 4
};

/* These options settle what a CSV file leaves open. Other formats do not need them. Error messages name them by
 * qrotsim's flags. */
typedef struct qs_trace_opts {
    uint32_t size;
    uint32_t time_unit;    /* a QS_TIME_* value: --time-unit s|ms|us|ns */
    uint32_t decimal_mark; /* '.' or ',', or 0 to tell from the file: --decimal-mark point|comma */
} qs_trace_opts;

#define QS_TRACE_DEFAULTS                                                                                              \
    {                                                                                                                  \
        sizeof(qs_trace_opts), QS_TIME_AUTO, 0                                                                         \
    }

/* Recognises the format by content. Both option structs may be NULL. A recording with no strokes is an error, whose
 * message says so. The loader does not check max_seconds, because the caller may cut idle time before replaying the
 * trace. */
QS_API qs_trace *qs_trace_load(const qs_source *source, const qs_trace_opts *trace_opts, const qs_load_opts *opts,
                               qs_error *err);
QS_API void qs_trace_free(qs_trace *trace); /* accepts NULL */

/* "csv", "balabit", "sapimouse", "flutter", "evemu", "libinput", "getevent", "pointer-events", "rrweb" or
 * "webdriver". Later releases may add names. */
QS_API const char *qs_trace_format(const qs_trace *trace);

/* What these return lives as long as the trace. */
QS_API size_t qs_trace_stroke_count(const qs_trace *trace); /* at least 1 */
QS_API const qs_stroke *qs_trace_strokes(const qs_trace *trace);
QS_API const qs_trace_geometry *qs_trace_get_geometry(const qs_trace *trace);

/* Writes our CSV, with as many digits as it takes to load the same bits again (a load moves the first press to time
 * 0). The strokes may be the caller's own, and must keep the rules of qs_stroke. geometry may be NULL. */
QS_API bool qs_trace_write_csv(const qs_stroke *strokes, size_t stroke_count, const qs_trace_geometry *geometry,
                               qs_sink sink, qs_error *err);

/* One row of a CSV log of orientations. This struct never grows. The quaternion is as the file has it, so its length is
 * only close to 1. */
typedef struct qs_log_row {
    double time;
    double orientation[4];
} qs_log_row;

/* An app's log has a clock of its own, whose times may be negative or repeat, and up to one row in eleven with no time
 * or no unit quaternion is left out with a warning. Without this flag the times must rise from 0, as those of qrotsim
 * --log do. */
enum { QS_LOG_OF_APP = 1 };

/* Reads CSV headed time,qx,qy,qz,qw or the like, in any form that a recording may have. It sends the rows to `sink` in
 * one piece: an array of at least one qs_log_row, in order of time. */
QS_API bool qs_read_log(const qs_source *source, uint32_t flags, const qs_load_opts *opts, qs_sink sink, qs_error *err);

#endif
