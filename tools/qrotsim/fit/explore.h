/* The first half of a fit: the settings that are searched, and the scans that bring a model near a log. */
#ifndef QROTSIM_FIT_EXPLORE_H
#define QROTSIM_FIT_EXPLORE_H

#include "qrotsim/fit/descent.h"

enum { LIMIT_COUNT = 4 };
#define AS_GOOD 1.02   /* A cost within this ratio of another is no worse. */
#define ROUNDING 1e-16 /* So is one within this much. */

extern const setting DAMPING, GRIP, MASS, WINDOW, LATE_LIFT, GAIN, EASE, RADIUS, SNAP, TILT, START_PITCH,
    LIMITS[LIMIT_COUNT];

/* How long each stroke's finger rests before it lifts, in order. A late lift matters only by which of these rests it
 * exceeds. */
typedef struct rests {
    double *seconds;
    size_t count;
} rests;

/* `seconds` is for free(), even after a failure. */
bool find_rests(rests *self, const recording *trace, qs_error *err);

/* Leaves the best guess that it finds in the descent, measured BY_TURNS. */
void explore(descent *search, const rests *lifts, bool wide);

#endif
