/* The settings under which one drag model comes nearest to a log. */
#ifndef QROTSIM_FIT_MODEL_H
#define QROTSIM_FIT_MODEL_H

#include "qrotsim/fit/descent.h"

enum { MOST_FOUND = 5 };

typedef struct found_setting {
    const char *name; /* of its flag */
    double value;
    bool untold;     /* the log cannot tell it to within 5% */
    double from, to; /* for late-lift, values between these do just the same; otherwise both are 0 */
} found_setting;

typedef struct fit {
    scenario scene; /* it starts where the log does */
    double offset;  /* what the log's clock reads at time 0 */
    /* In radians: the root mean square angle that is left, infinite if the model cannot be played; the worst one; and
     * the part of the first that changes from row to row, which no law could explain. */
    double error, worst, noise;
    bool inverse;  /* the log holds the inverse of this motion, as a camera's does */
    bool own_turn; /* the body lies turned on the table, in a way that `scene` cannot hold */
    bool matches;
    found_setting settings[MOST_FOUND]; /* the numbers; a turntable's angles are in `scene` alone */
    size_t setting_count;
} fit;

/* `scene` has the recording, the model, its frame rate and the defaults. Given the `narrow` fit that it found before,
 * it also looks for the ball's radius, the limits, the snap and the tilt. It leaves `inverse` and `matches` false, and
 * fails only for want of memory.
 */
bool fit_model(const scenario *scene, const stored_log *log, const fit *narrow, fit *result, qs_error *err);

#endif
