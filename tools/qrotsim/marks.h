/* The finger, its trail and the spin axis. Each depends on the time alone, so any frame can be drawn by itself. */
#ifndef QROTSIM_MARKS_H
#define QROTSIM_MARKS_H

#include "qrotsim/pen.h"
#include "qrotsim/playback.h"

typedef struct marks {
    const scenario *scene;
    qs_trackball place; /* the ball in the frame */
    double trail;       /* seconds */
    bool finger, axis;
    bool rim; /* trace the ball's outline, for when a model takes its place */
    pen pen;
} marks;

void marks_draw(marks *self, const qs_spin_state *state, qs_image *frame);

#endif
