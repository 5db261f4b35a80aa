/* Figures for how each stroke feels under one scenario. */
#ifndef QROTSIM_FEEL_MEASURE_H
#define QROTSIM_FEEL_MEASURE_H

#include "qrotsim/playback.h"

typedef enum feel_figure {
    FEEL_LAG,           /* the angle between the body's turn during the stroke and the finger's */
    FEEL_SLIP,          /* the farthest that the point first touched strays from the finger */
    FEEL_RELEASE_SPEED, /* just after the release */
    FEEL_COAST,         /* the turn from the release until the next press, or for ever; it may be infinite */
    FEEL_SETTLE,        /* the time for the spin to die down if nothing stopped it; likewise */
    FEEL_FIGURES
} feel_figure;

typedef struct stroke_feel {
    double figures[FEEL_FIGURES]; /* in degrees and seconds */
    bool lost_flick;              /* grip braked a flick by half or more between its last movement and the lift */
} stroke_feel;

/* Fills one for each stroke. */
bool feel_measure(const scenario *scene, stroke_feel *strokes, qs_error *err);

#endif
