/* A free body keeps its momentum L in the world, so only its orientation needs solving. Its energy splits into a
 * sphere's, with the middle moment, and one term each for the least and the greatest axis. Each part alone is a steady
 * turn with an exact solution, and composing those keeps |L| exactly and the energy from drifting. */
#include "runtime/physics/body.h"

#include "runtime/base/assert.h"
#include "runtime/base/error.h"

static bool is_size(double value)
{
    return value >= 1e-30 && value <= 1e30;
}

static bool are_sizes(const double values[3])
{
    return is_size(values[0]) && is_size(values[1]) && is_size(values[2]);
}

static bool find_moments(const qs_spinner_opts *opts, double moments[3], qs_error *err)
{
    if (opts->body < QS_BODY_HOLLOW_SPHERE || opts->body > QS_BODY_MOMENTS)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no body %d", opts->body);
    if (!is_size(opts->mass) || !is_size(opts->radius) || !are_sizes(opts->box) || !are_sizes(opts->inertia))
        return qs_fail(err, QS_ERR_ARGUMENT, "the body's mass, sizes and moments must be from 1e-30 to 1e30");
    for (int i = 0; i < 3; i++) {
        double a = opts->box[(i + 1) % 3], b = opts->box[(i + 2) % 3];
        if (opts->body == QS_BODY_MOMENTS)
            moments[i] = opts->inertia[i];
        else if (opts->body == QS_BODY_BOX)
            moments[i] = opts->mass * (a * a + b * b) / 12;
        else
            moments[i] = opts->mass * opts->radius * opts->radius * 2 / (opts->body == QS_BODY_SOLID_SPHERE ? 5 : 3);
    }
    return true;
}

bool qs_body_init(qs_body *body, const qs_spinner_opts *opts, qs_error *err)
{
    double moments[3];
    if (!find_moments(opts, moments, err))
        return false;
    if (opts->drag == QS_DRAG_FLING) /* a fling keeps its axis and ignores mass, as in apps */
        moments[0] = moments[1] = moments[2] = 1;
    int least = 0, most = 2;
    for (int i = 0; i < 3; i++) {
        least = moments[i] < moments[least] ? i : least;
        most = moments[i] > moments[most] ? i : most;
    }
    *body = (qs_body){ .least = least, .middle = 3 - least - most, .most = most };
    body->mean_moment = moments[least] == moments[most] ? moments[0] : (moments[0] + moments[1] + moments[2]) / 3;
    for (int i = 0; i < 3; i++)
        body->inverse[i] = body->mean_moment / moments[i];
    QS_ASSERT(least != most && body->inverse[least] >= body->inverse[body->middle] &&
              body->inverse[body->middle] >= body->inverse[most]);
    return true;
}

bool qs_body_is_symmetric(const qs_body *body)
{
    double middle = body->inverse[body->middle];
    return middle == body->inverse[body->least] || middle == body->inverse[body->most];
}

dvec qs_body_momentum(const qs_body *body, dquat orientation, dvec omega)
{
    dvec own = dquat_unrotate(orientation, omega);
    const double *inverse = body->inverse;
    return dquat_rotate(orientation, (dvec){ own.x / inverse[0], own.y / inverse[1], own.z / inverse[2] });
}

double qs_body_pace(const qs_body *body, const qs_motion *motion)
{
    /* The speed if all the energy went into the lightest axis, or that of the turn about the momentum. */
    double energy = fabs(dvec_dot(motion->momentum, qs_body_omega(body, motion)));
    double turn = dvec_length(motion->momentum) * body->inverse[body->middle];
    double lightest = sqrt(energy * body->inverse[body->least]);
    return lightest > turn ? lightest : turn;
}

dquat qs_body_turn(const qs_body *body, const qs_motion *motion, double time)
{
    return dquat_turned(motion->orientation, dvec_scale(motion->momentum, body->inverse[body->middle] * time));
}

/* The exact motion under the part of the energy by which one axis differs from the middle one. It turns q, which is
 * x, y, z, w, about that axis, and the body's view of the momentum the other way. */
static inline void wobble_about(const qs_body *body, int i, double time, double q[4], double own[3])
{
    int j = (i + 1) % 3, k = (i + 2) % 3;
    qs_sincos half = qs_sincos_of(own[i] * ((body->inverse[i] - body->inverse[body->middle]) * time / 2));
    double s = half.sin, c = half.cos, sine = 2 * s * c, cosine = 1 - 2 * s * s;
    double qi = q[i], qj = q[j], own_j = own[j];
    q[i] = c * qi + s * q[3];
    q[3] = c * q[3] - s * qi;
    q[j] = c * qj + s * q[k];
    q[k] = c * q[k] - s * qj;
    own[j] = cosine * own_j + sine * own[k];
    own[k] = cosine * own[k] - sine * own_j;
}

dquat qs_body_wobble(const qs_body *body, const qs_motion *motion, double time)
{
    /* Half of Blanes and Moan's symmetric fourth-order splitting with six stages; the axes take turns. */
    static const double shares[] = { 0.0792036964311957,  0.209515106613362, 0.353172906049774, -0.143851773179818,
                                     -0.0420650803577195, 0.434336666566456, 0.2193769557534996 };
    enum { HALF = QS_COUNT(shares), LAST = 2 * (HALF - 1) };
    if (qs_body_is_sphere(body) || time == 0)
        return motion->orientation;
    double q[4] = { [3] = motion->orientation.w }, own[3];
    dvec_store(motion->orientation.v, q);
    dvec_store(dquat_unrotate(motion->orientation, motion->momentum), own);
    if (qs_body_is_symmetric(body)) {
        wobble_about(body, body->least, time, q, own);
        wobble_about(body, body->most, time, q, own);
    } else {
        for (int i = 0; i <= LAST; i++)
            wobble_about(body, i % 2 ? body->most : body->least, shares[i < HALF ? i : LAST - i] * time, q, own);
    }
    return dquat_normalize((dquat){ { q[0], q[1], q[2] }, q[3] });
}

/* Half the gradient of the excess, at a momentum in the body's frame. */
static dvec excess_slope(const qs_body *body, dvec own)
{
    const double *inverse = body->inverse, middle = inverse[body->middle];
    return (dvec){ own.x * (inverse[0] - middle), own.y * (inverse[1] - middle), own.z * (inverse[2] - middle) };
}

double qs_body_excess(const qs_body *body, const qs_motion *motion)
{
    dvec own = dquat_unrotate(motion->orientation, motion->momentum);
    return dvec_dot(own, excess_slope(body, own));
}

/* One Newton step along the slope of the excess, made as a turn of the body so that the momentum stays as it is. */
dquat qs_body_restore(const qs_body *body, const qs_motion *motion, double excess)
{
    dvec own = dquat_unrotate(motion->orientation, motion->momentum), slope = excess_slope(body, own);
    double newton = (excess - dvec_dot(own, slope)) / (2 * dvec_dot(slope, slope));
    if (!(fabs(newton) * body->inverse[body->least] < 0.1)) /* on the middle axis itself, where there is no slope */
        return motion->orientation;
    dvec half_turn = dvec_scale(dvec_cross(slope, own), newton / (2 * dvec_dot(own, own)));
    return dquat_multiply(motion->orientation, (dquat){ half_turn, 1 });
}
