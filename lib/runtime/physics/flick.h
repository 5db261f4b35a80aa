/* The last moments of a stroke, from which `fling` takes its spin. */
#ifndef QS_RUNTIME_PHYSICS_FLICK_H
#define QS_RUNTIME_PHYSICS_FLICK_H

#include <stdbool.h>
#include <stddef.h>

#include "runtime/physics/vector.h"

#define QS_SAME_TIME 1e-9  /* Events closer than this are simultaneous. */
#define QS_SAME_FRAME 1e-6 /* A time this close to a frame is at it, since files round their times. */

enum { QS_FLICK_MARKS = 1024 };

typedef struct qs_flick_mark {
    double time;
    union {
        dquat orientation;
        dvec angles; /* a turntable's yaw and pitch, as x and y */
    };
} qs_flick_mark;

/* A ring of the body's orientations at rising times, between which it turned steadily. Of three marks that fall within
 * 1/511 of the window the middle one is dropped, so the ring spans the window at any event rate. For 80 ms, none is
 * dropped below 12 kHz. */
typedef struct qs_flick {
    double window;
    size_t count; /* of marks since the press; the ring keeps the latest */
    qs_flick_mark marks[QS_FLICK_MARKS];
} qs_flick;

void qs_flick_start(qs_flick *flick, qs_flick_mark mark);
/* A mark at the time of the last one replaces it, as the two came in one batch. */
void qs_flick_add(qs_flick *flick, qs_flick_mark mark);
double qs_flick_last_time(const qs_flick *flick);
/* The mean angular velocity over the window that ends at the last mark, or since the press if that is later. */
dvec qs_flick_spin(const qs_flick *flick);
/* The mean rates of yaw and pitch over the same window, for a turntable's marks. */
dvec qs_flick_rates(const qs_flick *flick);

#endif
