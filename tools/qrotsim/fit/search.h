/* Tries every drag model on a log, and judges which of them match it. */
#ifndef QROTSIM_FIT_SEARCH_H
#define QROTSIM_FIT_SEARCH_H

#include "qrotsim/fit/model.h"

#define STILL 1e-9 /* A log whose spread is less never turns. */

typedef struct findings {
    fit fits[DRAG_COUNT]; /* one for each model, best first, and of equals the simpler */
    double noise;         /* the log's own, as a root mean square angle in radians */
    double spread;        /* of its orientations round their mean, likewise */
    size_t stray_rows;    /* that were left out */
    bool one_axis;
} findings;

/* `start` has the recording, the hit test and the defaults. Where its fps is 0, the models that step by frames try the
 * log's own rate and those of common screens. The log loses its stray rows, and is left inverted if the best fit is of
 * its inverse.
 */
bool fit_search(const scenario *start, stored_log *log, findings *found, qs_error *err);

/* To three digits, since smaller differences are no reason to prefer a model. */
double fit_degrees(double radians);

#endif
