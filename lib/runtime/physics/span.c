/* Within a span the finger turns steadily, so the motion is smooth and each model is one ordinary differential
 * equation. Under a finger it is stepped by Runge-Kutta; a free body needs steps only for its wobble. The step sizes
 * and the order of the arithmetic decide the bits of every stored log, so changing either is a change of format. */
#include "runtime/physics/span.h"

#include <inttypes.h>

#include "runtime/base/assert.h"
#include "runtime/base/error.h"

static const double RECIPE_RATE = 60;     /* the frames and events a second at which `torque` matches `per-frame` */
static const double MAX_STEP = 1.0 / 480; /* seconds, under a finger */
static const double MAX_TURN = 0.01;      /* radians a step, under a finger */
static const double MAX_RELAXATION = 0.1; /* e-foldings of damping and grip a step */
static const double MAX_WOBBLE = 0.03;    /* radians a step, in free motion */

double qs_torque_gain(const qs_laws *laws)
{
    return 1 / (RECIPE_RATE * laws->body.mean_moment);
}

bool qs_check_pace(qs_laws *laws, double pace, qs_error *err)
{
    if (pace <= laws->opts.max_speed)
        return true;
    laws->limit = QS_SPINNER_LIMIT_SPEED;
    return qs_fail(err, QS_ERR_LIMIT, "the motion is as fast as %.6g rad/s, and the limit (max_speed) is %.6g", pace,
                   laws->opts.max_speed);
}

static bool can_afford(qs_laws *laws, double steps, qs_error *err)
{
    if (steps <= (double)(laws->opts.max_steps - laws->steps))
        return true;
    laws->limit = QS_SPINNER_LIMIT_STEPS;
    return qs_fail(err, QS_ERR_LIMIT, "the motion needs more steps than the limit (max_steps) of %" PRIu64,
                   laws->opts.max_steps);
}

/* Decay would otherwise end in subnormal numbers, which are slow and whose squares vanish. */
static dvec flush_to_zero(dvec a)
{
    const double tiny = 1e-100;
    return (dvec){ fabs(a.x) < tiny ? 0 : a.x, fabs(a.y) < tiny ? 0 : a.y, fabs(a.z) < tiny ? 0 : a.z };
}

/* Steps cannot be undone, so an earlier time starts again from the beginning of the span. */
static void rewind_past(qs_span *span, double progress)
{
    if (span->progress == 0 || span->progress > progress) {
        span->progress = 0;
        span->reached = span->start;
    }
}

/* Damping only slows the clock of a free body: it follows the undamped path, and the decay is exact. */
static bool coast(qs_laws *laws, qs_span *span, double elapsed, double damping, qs_motion *motion, qs_error *err)
{
    const qs_body *body = &laws->body;
    double pace = qs_body_pace(body, &span->start);
    if (!qs_check_pace(laws, pace, err))
        return false;
    double clock = elapsed * qs_mean_decay(damping * elapsed);
    double steps = qs_body_is_symmetric(body) ? 0 : floor(clock * pace / MAX_WOBBLE);
    double step = steps > 0 ? MAX_WOBBLE / pace : 0;
    rewind_past(span, steps);
    if (!can_afford(laws, steps - span->progress, err))
        return false;
    double excess = qs_body_excess(body, &span->start);
    while (span->progress < steps) {
        span->reached.orientation = qs_body_wobble(body, &span->reached, step);
        span->reached.orientation = qs_body_restore(body, &span->reached, excess);
        span->progress++;
        laws->steps++;
    }
    *motion = span->reached;
    motion->orientation = qs_body_wobble(body, motion, clock - steps * step);
    motion->orientation = qs_body_turn(body, motion, clock);
    motion->momentum = flush_to_zero(dvec_scale(motion->momentum, qs_decay(damping * elapsed)));
    return true;
}

static dvec touch_after(const qs_span *span, double elapsed)
{
    return dquat_rotate(dquat_from_turn(dvec_scale(span->sweep, elapsed)), span->touch);
}

dvec qs_span_touch(const qs_span *span, double time)
{
    return touch_after(span, time - span->time);
}

/* The time derivative of a motion under a finger at `touch`. */
static inline qs_motion slope_of(const qs_laws *laws, const qs_span *span, dvec touch, qs_motion motion)
{
    dvec omega = qs_body_omega(&laws->body, &motion), torque;
    if (laws->opts.drag == QS_DRAG_GRIP) {
        dvec rolling = dvec_add_scaled(omega, -dvec_dot(omega, touch), touch);
        torque = dvec_scale(dvec_add_scaled(span->sweep, -1, rolling), laws->opts.grip);
    } else {
        torque = dvec_scale(span->sweep, qs_torque_gain(laws));
    }
    return (qs_motion){ dquat_multiply((dquat){ dvec_scale(omega, 0.5), 0 }, motion.orientation),
                        dvec_add_scaled(torque, -laws->opts.damping, motion.momentum) };
}

static inline qs_motion moved(qs_motion motion, double time, qs_motion slope)
{
    dquat q = motion.orientation, dq = slope.orientation;
    return (qs_motion){ { dvec_add_scaled(q.v, time, dq.v), q.w + time * dq.w },
                        dvec_add_scaled(motion.momentum, time, slope.momentum) };
}

/* One classical Runge-Kutta step from the span's last grid point. Flattened, its stages stay in registers. */
__attribute__((flatten)) static qs_motion drag_step(const qs_laws *laws, const qs_span *span, double step)
{
    dvec touch[3] = { span->touch, span->touch, span->touch };
    if (laws->opts.drag == QS_DRAG_GRIP) {
        dquat half_step = dquat_from_turn(dvec_scale(span->sweep, step / 2));
        touch[0] = touch_after(span, span->progress);
        touch[1] = dquat_rotate(half_step, touch[0]);
        touch[2] = dquat_rotate(half_step, touch[1]);
    }
    qs_motion from = span->reached;
    qs_motion k1 = slope_of(laws, span, touch[0], from);
    qs_motion k2 = slope_of(laws, span, touch[1], moved(from, step / 2, k1));
    qs_motion k3 = slope_of(laws, span, touch[1], moved(from, step / 2, k2));
    qs_motion k4 = slope_of(laws, span, touch[2], moved(from, step, k3));
    qs_motion to = moved(from, step / 6, moved(moved(k1, 1, k4), 2, moved(k2, 1, k3)));
    return (qs_motion){ dquat_normalize(to.orientation), flush_to_zero(to.momentum) };
}

/* The longest step that the finger and the parameters allow, whatever the body's speed. */
static bool find_longest_step(qs_laws *laws, const qs_span *span, double *step, qs_error *err)
{
    bool grips = laws->opts.drag == QS_DRAG_GRIP;
    double lightest = laws->body.inverse[laws->body.least], sweep = dvec_length(span->sweep);
    double gain = lightest * (grips ? laws->opts.grip : qs_torque_gain(laws));
    double rate = laws->opts.damping + (grips ? gain : 0), pace = rate * MAX_TURN / MAX_RELAXATION;
    if (pace > laws->opts.max_speed) {
        laws->limit = QS_SPINNER_LIMIT_RATES;
        return qs_fail(err, QS_ERR_LIMIT,
                       "damping and grip of %.6g/s count as %.6g rad/s, and the limit (max_speed) is %.6g", rate, pace,
                       laws->opts.max_speed);
    }
    /* The finger's own speed needs no limit, since it sweeps half a turn at most. */
    pace = fmax(pace, fmax(sweep, sqrt(gain * sweep * MAX_TURN)));
    *step = pace * MAX_STEP > MAX_TURN ? MAX_TURN / pace : MAX_STEP;
    return true;
}

/* Takes whole steps up to `elapsed`, each short enough for the body's speed at its start, and a part step on a copy. */
static bool drag(qs_laws *laws, qs_span *span, double elapsed, qs_motion *motion, qs_error *err)
{
    QS_ASSERT(span->touching && (laws->opts.drag == QS_DRAG_TORQUE || laws->opts.drag == QS_DRAG_GRIP));
    double longest;
    if (!find_longest_step(laws, span, &longest, err))
        return false;
    rewind_past(span, elapsed);
    while (!dvec_is_zero(span->sweep) || !dvec_is_zero(span->reached.momentum)) {
        double pace = qs_body_pace(&laws->body, &span->reached);
        if (!qs_check_pace(laws, pace, err))
            return false;
        double step = pace * longest > MAX_TURN ? MAX_TURN / pace : longest;
        if (span->progress + step > elapsed)
            break;
        /* Steps that are shorter still are about to meet the limit on speed, which is the better explanation. */
        double fewest = (elapsed - span->progress) / fmax(longest, MAX_TURN / laws->opts.max_speed);
        if (!can_afford(laws, fmax(1, floor(fewest)), err))
            return false;
        span->reached = drag_step(laws, span, step);
        span->progress += step;
        laws->steps++;
    }
    *motion = elapsed > span->progress ? drag_step(laws, span, elapsed - span->progress) : span->reached;
    return true;
}

bool qs_span_motion(qs_laws *laws, qs_span *span, double time, qs_motion *motion, qs_error *err)
{
    double elapsed = time - span->time;
    QS_ASSERT(elapsed >= 0 && laws->opts.drag != QS_DRAG_PER_FRAME);
    if (!span->touching || (laws->opts.drag == QS_DRAG_TORQUE && dvec_is_zero(span->sweep)))
        return coast(laws, span, elapsed, laws->opts.damping, motion, err);
    if (!qs_follows_finger(laws))
        return drag(laws, span, elapsed, motion, err);
    *motion = (qs_motion){ .orientation = dquat_turned(span->start.orientation, dvec_scale(span->sweep, elapsed)) };
    return true;
}

/* Each frame scales the momentum, adds the last torque, and turns the body freely for one period. */
bool qs_span_frame(qs_laws *laws, qs_span *span, double frame, qs_motion *motion, qs_error *err)
{
    double frames = fmax(0, frame - span->frame), period = 1 / laws->opts.frame_rate;
    double kept = qs_decay(laws->opts.damping / RECIPE_RATE);
    rewind_past(span, frames);
    while (span->progress < frames && !(dvec_is_zero(span->push) && dvec_is_zero(span->reached.momentum))) {
        qs_span one = { .start = span->reached };
        one.start.momentum =
            dvec_add_scaled(dvec_scale(one.start.momentum, kept), period / laws->body.mean_moment, span->push);
        if (!can_afford(laws, frames - span->progress, err))
            return false;
        laws->steps++;
        if (!coast(laws, &one, period, 0, &span->reached, err))
            return false;
        span->progress++;
    }
    *motion = span->reached;
    return true;
}
