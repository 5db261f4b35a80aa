/* The motion from one event to the next, under each drag model. */
#ifndef QS_RUNTIME_PHYSICS_SPAN_H
#define QS_RUNTIME_PHYSICS_SPAN_H

#include "runtime/physics/body.h"

typedef struct qs_laws {
    qs_spinner_opts opts;
    qs_body body;
    uint64_t steps; /* taken so far */
    int32_t limit;  /* the QS_SPINNER_LIMIT_* that was passed last */
} qs_laws;

/* Whether the touched point stays under the finger. */
static inline bool qs_follows_finger(const qs_laws *laws)
{
    return laws->opts.drag == QS_DRAG_DIRECT || laws->opts.drag == QS_DRAG_FLING;
}

/* Steps fall on a grid that only the span's start decides, and a time between two is reached by a part step on a copy.
 * That is why asking for a state changes no later one. */
typedef struct qs_span {
    double time; /* of its start */
    qs_motion start;
    bool touching;
    dvec touch;   /* at the start */
    dvec sweep;   /* the finger's angular velocity, p x dp/dt */
    dvec push;    /* direct and fling: the finger's angular velocity before the span; per-frame: the event's torque */
    double frame; /* per-frame: the last frame that `start` includes */
    /* The last grid point reached, and how far along it is in seconds or steps. 0 stands for the start. */
    qs_motion reached;
    double progress;
} qs_span;

/* The finger's point at a time. */
dvec qs_span_touch(const qs_span *span, double time);
/* Gives the motion at any time from the span's start on. */
bool qs_span_motion(qs_laws *laws, qs_span *span, double time, qs_motion *motion, qs_error *err);
/* For the per-frame model, gives the motion after any frame from the span's own `frame` on. */
bool qs_span_frame(qs_laws *laws, qs_span *span, double frame, qs_motion *motion, qs_error *err);
/* The momentum that the torque model gains while the finger sweeps one radian. */
double qs_torque_gain(const qs_laws *laws);
bool qs_check_pace(qs_laws *laws, double pace, qs_error *err);

#endif
