/* The drag models that turn the body by the finger's movement across the screen, and have no use for the ball. */
#ifndef QS_RUNTIME_PHYSICS_SCREEN_H
#define QS_RUNTIME_PHYSICS_SCREEN_H

#include "qskin/spinner.h"
#include "runtime/physics/flick.h"

enum { QS_YAW, QS_PITCH, QS_ANGLES };

typedef enum qs_event { QS_EVENT_PRESS, QS_EVENT_MOVE, QS_EVENT_RELEASE } qs_event;

typedef struct qs_pointer {
    double time, x, y;
    bool pressed;
} qs_pointer;

/* The motion from one event on. An orbit's and a turntable's orientation is Rx(pitch) Ry(yaw) base. */
typedef struct qs_screen_motion {
    dquat base;                                 /* for the trackball, the whole orientation */
    double angles[QS_ANGLES], rates[QS_ANGLES]; /* at the event on a turntable, and in `frame` for an orbit */
    double frame;                               /* the last frame that has been stepped */
    double moved[QS_ANGLES];                    /* an orbit's angles after the moves since that frame */
    double pending[QS_ANGLES];                  /* the yaw and pitch that later frames have yet to apply */
    dvec turn;                                  /* the trackball's turn in `frame` */
} qs_screen_motion;

typedef struct qs_screen {
    const qs_spinner_opts *opts;
    qs_flick *flick;             /* for fling, and otherwise NULL */
    qs_pointer before, last;     /* at the last two event times */
    qs_screen_motion past, open; /* before the last event, and from it on */
    double sweep[QS_ANGLES];     /* a turntable's rates between those two times, if the finger was down */
} qs_screen;

static inline bool qs_uses_screen(const qs_spinner_opts *opts)
{
    return opts->turntable || opts->drag == QS_DRAG_ORBIT || opts->drag == QS_DRAG_TRACKBALL;
}

/* screen.c */

/* Also replaces QS_EASE_DEFAULT with the model's own. */
bool qs_screen_check(qs_spinner_opts *opts, qs_error *err);
bool qs_screen_check_viewport(const double viewport[2], qs_error *err);
void qs_screen_reset(qs_screen *self, double time, dquat orientation, dvec omega);
bool qs_screen_event(qs_screen *self, qs_event event, qs_pointer at, qs_error *err);
void qs_screen_state(const qs_screen *self, double time, qs_spin_state *state);

static inline double qs_screen_clamp(const qs_spinner_opts *opts, int axis, double angle)
{
    const double *limits = axis == QS_YAW ? opts->yaw_limits : opts->pitch_limits;
    return angle < limits[0] ? limits[0] : angle > limits[1] ? limits[1] : angle;
}

/* turntable.c and controls.c. They are given an event after `before` and `last` have been updated for it. `turn` is the
 * yaw and pitch that the event adds. */

void qs_turntable_start(qs_screen *self);
void qs_turntable_event(qs_screen *self, qs_event event, const double turn[QS_ANGLES], bool time_passed);
qs_screen_motion qs_turntable_motion(const qs_screen *self, double time);

void qs_control_start(qs_screen *self, dvec omega);
void qs_control_event(qs_screen *self, qs_event event, const double turn[QS_ANGLES]);
qs_screen_motion qs_control_motion(const qs_screen *self, double time);

#endif
