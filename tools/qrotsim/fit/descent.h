/* Levenberg-Marquardt over the clock's offset and a drag model's smooth settings. */
#ifndef QROTSIM_FIT_DESCENT_H
#define QROTSIM_FIT_DESCENT_H

#include "qrotsim/fit/residuals.h"
#include "qrotsim/fit/search.h"

enum { MOST_SETTINGS = 2, MOST_UNKNOWNS = MOST_SETTINGS + 1 };

/* It is searched as log(value + floor), so that steps are ratios, and yet a damping can reach 0. */
typedef struct setting {
    const char *name; /* of its flag */
    size_t offset;    /* in qs_spinner_opts */
    double floor, least, most;
} setting;

typedef struct guess {
    scenario scene;
    double offset; /* what the log's clock reads at time 0 */
    double cost;   /* the mean square residual */
} guess;

typedef struct descent {
    matcher match;
    const setting *const *settings;
    size_t setting_count;
    residual_kind kind;
    guess best;
    vector *residuals;             /* of `best` */
    vector *slopes[MOST_UNKNOWNS]; /* also room for the residuals of other guesses */
} descent;

static inline double *setting_in(const setting *which, guess *from)
{
    return (double *)((char *)&from->scene.physics.spinner + which->offset);
}

/* For a descent whose settings and `best` are set. End with descent_close, even after a failure. */
bool descent_open(descent *self, const stored_log *log, qs_error *err);
void descent_close(descent *self);

/* Measures `best` by this kind of residual, as all that follows is. */
void descent_use(descent *self, residual_kind kind);
double descent_cost(descent *self, const guess *other);
/* Takes a guess, with its offset in bounds, as `best` if its cost is below `limit`. */
bool descent_offer(descent *self, guess other, double limit);
/* Goes downhill until that gains little. */
void descent_run(descent *self);
/* For each setting, the root mean square angle that its logarithm is worth when the other unknowns may make up for it.
 */
void descent_leverage(descent *self, double leverage[MOST_SETTINGS]);

#endif
