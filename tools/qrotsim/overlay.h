/* The finger, its trail and the spin axis. Each depends on the time alone, so any frame can be drawn by itself. */
#ifndef QROTSIM_OVERLAY_H
#define QROTSIM_OVERLAY_H

#include "qrotsim/pen.h"
#include "qrotsim/player.h"

typedef struct overlay {
    const scenario *scene;
    qs_trackball place; /* the ball in the frame */
    double trail;       /* seconds */
    bool finger, axis;
    bool rim; /* trace the ball's outline, for when a model takes its place */
    pen pen;
} overlay;

void overlay_draw(overlay *self, const qs_spin_state *state, qs_image *frame);

#endif
