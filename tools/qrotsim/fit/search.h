/* The settings under which each drag model comes nearest to a log. */
#ifndef QROTSIM_FIT_SEARCH_H
#define QROTSIM_FIT_SEARCH_H

#include "qrotsim/log.h"

enum { MOST_FOUND = 3 };
#define MOST_OFFSET 0.5 /* seconds, either way */
#define AS_WELL 1.1     /* errors within this ratio do not tell two models apart */

typedef struct found_setting {
    const char *name; /* of its flag */
    double value;
    bool untold;     /* the log cannot tell it to within 5% */
    double from, to; /* for late-lift, values between these do just the same; otherwise both are 0 */
} found_setting;

typedef struct fit {
    scenario scene;
    double offset; /* what the log's clock reads at time 0 */
    double error;  /* the root mean square angle in degrees, to three digits; infinite if the model cannot be played */
    bool matches;
    found_setting settings[MOST_FOUND];
    size_t setting_count;
} fit;

/* One for each model, best first, and of equals the simpler. `start` has the recording, the hit test and the defaults.
 * Where its fps is 0, per-frame tries 30, 60, 120 and the log's own rate. */
bool fit_search(const scenario *start, const stored_log *log, fit fits[DRAG_COUNT], qs_error *err);

#endif
