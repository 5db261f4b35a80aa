/* A rigid body, and how it tumbles when nothing pushes it. */
#ifndef QS_RUNTIME_PHYSICS_BODY_H
#define QS_RUNTIME_PHYSICS_BODY_H

#include "qskin/spinner.h"
#include "runtime/physics/vector.h"

/* Moments and momenta are kept in units of the mean moment, so a sphere's momentum is its angular velocity. */
typedef struct qs_body {
    double mean_moment;
    double inverse[3];       /* the inverse of the moment about each axis */
    int least, middle, most; /* the axes, by their moments */
} qs_body;

typedef struct qs_motion {
    dquat orientation;
    dvec momentum; /* in the world */
} qs_motion;

static inline bool qs_body_is_sphere(const qs_body *body)
{
    return body->inverse[body->least] == body->inverse[body->most];
}

static inline dvec qs_body_omega(const qs_body *body, const qs_motion *motion)
{
    if (qs_body_is_sphere(body))
        return motion->momentum;
    dvec own = dquat_unrotate(motion->orientation, motion->momentum);
    const double *inverse = body->inverse;
    return dquat_rotate(motion->orientation, (dvec){ own.x * inverse[0], own.y * inverse[1], own.z * inverse[2] });
}

bool qs_body_init(qs_body *body, const qs_spinner_opts *opts, qs_error *err);
dvec qs_body_momentum(const qs_body *body, dquat orientation, dvec omega);
/* A bound, in rad/s, on every part of the free motion from here on. For a sphere it is the angular speed. */
double qs_body_pace(const qs_body *body, const qs_motion *motion);

/* Free motion is a steady turn about the momentum and a wobble about the body's own axes. The two commute, so the
 * turn is made once, exactly, however many steps the wobble takes. */
dquat qs_body_turn(const qs_body *body, const qs_motion *motion, double time);
dquat qs_body_wobble(const qs_body *body, const qs_motion *motion, double time);
/* With two equal moments the wobble is exact for any time; otherwise it needs short steps. */
bool qs_body_is_symmetric(const qs_body *body);

/* The excess is twice the energy, less what it would be with the same momentum about the middle axis; free motion keeps
 * it. Near 0 its logarithm sets the time between flips, so even rounding errors in it would show. */
double qs_body_excess(const qs_body *body, const qs_motion *motion);
/* The orientation, nudged to undo a small drift from that excess. */
dquat qs_body_restore(const qs_body *body, const qs_motion *motion, double excess);

#endif
