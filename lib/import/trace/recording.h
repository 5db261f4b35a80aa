/* The recording being read. Every format reports its pointers here, where they become strokes. */
#ifndef QS_IMPORT_TRACE_RECORDING_H
#define QS_IMPORT_TRACE_RECORDING_H

#include "import/trace/span.h"
#include "qskin/trace.h"
#include "runtime/base/loader.h"

enum { QS_MAX_FINGERS = 64 };
/* 2001 and 2096, in seconds since 1970. */
#define QS_FIRST_DATE 1e9
#define QS_LAST_DATE 4e9

typedef struct qs_finger {
    int64_t id;
    double x, y;
} qs_finger;

/* One report about one pointer. */
typedef struct qs_touch {
    const char *at; /* its place in the input */
    int64_t id;
    double time; /* in the file's own unit, so that subtracting the first is exact where the file's numbers are */
    double x, y; /* NaN in a release that gives no position */
} qs_touch;

typedef struct qs_recording {
    qs_loader *loader;
    qs_trace_opts opts;
    qs_span text;

    /* Set by the format. */
    const char *format;
    const char *no_strokes_hint;
    qs_trace_geometry geometry;
    double ticks_per_second;
    bool takes_time_unit;
    bool device_clock; /* times come from a real clock, which may jitter or restart */

    qs_vector samples;     /* qs_trace_sample */
    qs_vector stroke_ends; /* size_t, one past each stroke's last sample */
    qs_finger fingers[QS_MAX_FINGERS];
    size_t finger_count;
    bool in_stroke; /* fingers[0] is then the primary pointer */
    double clock_shift;
    bool warned_of_clock, warned_of_release, warned_of_finger;
} qs_recording;

/* The finger that is down with that id, or NULL. */
qs_finger *qs_recording_finger(qs_recording *recording, int64_t id);
/* The id of the finger that is down nearest to a touch, for reports that name none. */
int64_t qs_recording_nearest_finger(const qs_recording *recording, qs_touch touch);

/* A press starts a stroke if no other finger is down. A move or release of a finger that is not down is ignored. */
bool qs_recording_press(qs_recording *recording, qs_touch touch);
bool qs_recording_move(qs_recording *recording, qs_touch touch);
bool qs_recording_release(qs_recording *recording, qs_touch touch);
/* Forgets the fingers, and ends an open stroke at its last sample. */
bool qs_recording_lift_all(qs_recording *recording, const char *at);
/* Lifts all the fingers at a press which shows that their releases are missing. It warns if a stroke was open. */
bool qs_recording_abandon(qs_recording *recording, const char *at);

/* The recording must have at least one sample. */
const qs_trace_sample *qs_recording_last_sample(const qs_recording *recording);

#endif
