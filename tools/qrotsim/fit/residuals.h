/* How far a scenario's motion is from a log. */
#ifndef QROTSIM_FIT_RESIDUALS_H
#define QROTSIM_FIT_RESIDUALS_H

#include "qrotsim/log.h"

typedef enum residual_kind {
    /* The turn in each tenth of a second. An error early on does not carry over, so far-off settings still point the
     * way to the right ones. */
    BY_TURNS,
    /* The orientation in each row, from the starting one that suits best. Sharper, but it wraps round at half a turn.
     */
    BY_ORIENTATION
} residual_kind;

/* The log, and room to compare with it. Each thread needs its own. */
typedef struct matcher {
    const stored_log *log;
    vector *log_path, *path; /* the sums of the turns from row to row: the log's, and the last motion's */
    double *variances;       /* room for matcher_noise */
    double frame_time;       /* from log_frame_time */
    rotation mean_start;     /* of `starts` */
    rotation *starts;        /* the starting orientation that each row asks for */
} matcher;

/* For scenarios with the model and the frame rate of `scene`, which may be NULL. End with matcher_close, even after a
 * failure. */
bool matcher_open(matcher *self, const stored_log *log, const scenario *scene, qs_error *err);
void matcher_close(matcher *self);

/* Fills a residual for each row, in radians, unless `residuals` is NULL, and gives their mean square: infinite if the
 * motion passes a limit. `offset` is what the log's clock reads at time 0. */
double matcher_compare(matcher *self, const scenario *scene, double offset, residual_kind kind, vector *residuals);
/* The change of offset, from `least` to `most`, at which the last motion that was compared BY_TURNS suits best. */
double matcher_best_shift(const matcher *self, double least, double most);
/* The root mean square angle between the log's orientations and their mean. */
double matcher_spread(matcher *self);
/* The root mean square of the part of some residuals BY_ORIENTATION that changes from row to row. */
double matcher_noise(matcher *self, const vector *residuals);

#endif
