/* Levenberg-Marquardt over the clock's offset and a drag model's smooth settings. */
#ifndef QROTSIM_FIT_DESCENT_H
#define QROTSIM_FIT_DESCENT_H

#include "qrotsim/fit/residuals.h"

enum { MOST_UNKNOWNS = 9 };
#define MOST_OFFSET 0.5 /* seconds, either way */

/* A step of 1 in a setting is about as far as a linear model can be trusted. With a `unit` it adds that much. Otherwise
 * it multiplies value + floor by e, so that steps are ratios, and yet a damping can reach 0. */
typedef struct setting {
    const char *name; /* the name of its flag */
    size_t place;     /* its offset in a guess */
    double floor, least, most, unit;
} setting;

typedef struct guess {
    scenario scene;
    double offset; /* what the log's clock reads at time 0 */
    double cost;   /* the mean square residual */
} guess;

extern const setting OFFSET;

typedef struct descent {
    matcher match;
    const setting *unknowns[MOST_UNKNOWNS]; /* the offset, while it is one, comes first */
    size_t count;
    residual_kind kind;
    guess best;
    vector *residuals;             /* of `best` */
    vector *slopes[MOST_UNKNOWNS]; /* also room for the residuals of other guesses */
} descent;

static inline double *setting_in(const setting *which, guess *from)
{
    return (double *)((char *)from + which->place);
}

/* For a descent whose unknowns and `best` are set. End with descent_close, even after a failure. */
bool descent_open(descent *self, const stored_log *log, qs_error *err);
void descent_close(descent *self);
/* Leaves a setting out of all further descents. */
void descent_fix(descent *self, const setting *which);

/* Measures `best`, and every later guess, by this kind of residual. */
void descent_use(descent *self, residual_kind kind);
double descent_cost(descent *self, const guess *other);
/* Takes a guess, with its offset in bounds, as `best` if its cost is below `limit`. */
bool descent_offer(descent *self, guess other, double limit);
/* Goes downhill until that gains little. */
void descent_run(descent *self);
/* For each unknown, the root mean square angle that a step of 1 is worth when the others may make up for it. */
void descent_leverage(descent *self, double leverage[MOST_UNKNOWNS]);

#endif
