/* What the turntable and three.js's controls share: their options, the pointer, and yaw and pitch as an orientation. */
#include "runtime/physics/screen.h"

#include "runtime/base/error.h"
#include "runtime/physics/trackball.h"

static const double MAX_GAIN = 1e6, MAX_PIXELS = 1e30, MAX_ANGLE = 1e30;

bool qs_screen_check_viewport(const double viewport[2], qs_error *err)
{
    return (viewport[0] >= 1e-12 && viewport[0] <= MAX_PIXELS && viewport[1] >= 1e-12 && viewport[1] <= MAX_PIXELS) ||
           qs_fail(err, QS_ERR_ARGUMENT, "this drag model needs the viewport's width and height, above 0 and finite");
}

bool qs_screen_check(qs_spinner_opts *opts, qs_error *err)
{
    if (opts->ease == QS_EASE_DEFAULT)
        opts->ease = opts->drag == QS_DRAG_ORBIT ? QS_ORBIT_EASE : QS_TRACKBALL_EASE;
    if (opts->turntable && opts->drag != QS_DRAG_DIRECT && opts->drag != QS_DRAG_FLING)
        return qs_fail(err, QS_ERR_ARGUMENT, "a turntable needs the drag model direct or fling");
    if (!(fabs(opts->gain) <= MAX_GAIN && opts->ease >= 0 && opts->ease <= 1))
        return qs_fail(err, QS_ERR_ARGUMENT, "the gain must be within 1e6 of 0, and the ease from 0 to 1");
    for (int axis = 0; axis < QS_ANGLES; axis++) {
        const double *limits = axis == QS_YAW ? opts->yaw_limits : opts->pitch_limits;
        if (!(limits[0] <= limits[1] && limits[0] <= MAX_ANGLE && limits[1] >= -MAX_ANGLE))
            return qs_fail(err, QS_ERR_ARGUMENT, "the %s's limits must be two angles, the lower one first",
                           axis == QS_YAW ? "yaw" : "pitch");
    }
    if (!(fabs(opts->tilt) < M_PI_2))
        return qs_fail(err, QS_ERR_ARGUMENT, "the tilt must be under a right angle");
    if (!(opts->snap == 0 || (opts->snap >= 1e-9 && opts->snap <= MAX_ANGLE)))
        return qs_fail(err, QS_ERR_ARGUMENT, "the snap must be 0, or an angle of 1e-9 or more");
    if (opts->turntable && opts->snap > 0 && opts->damping < 1e-9)
        return qs_fail(err, QS_ERR_ARGUMENT, "a snap needs damping, without which a coast never ends");
    return qs_screen_check_viewport(opts->viewport, err);
}

static double signed_angle_of(double y, double x)
{
    return y == 0 && x == 0 ? 0 : copysign(qs_angle_of(fabs(y), x), y);
}

static dquat about_x(double angle)
{
    return dquat_from_turn((dvec){ angle, 0, 0 });
}

static dquat about_y(double angle)
{
    return dquat_from_turn((dvec){ 0, angle, 0 });
}

/* Any roll stays in `base`, as if the body lay tilted on the table, so that the orientation is kept exactly. */
static void split_orientation(const qs_spinner_opts *opts, dquat orientation, qs_screen_motion *motion)
{
    dvec up = dquat_rotate(orientation, (dvec){ 0, 1, 0 });
    double pitch = up.y * up.y + up.z * up.z > 1e-18 ? signed_angle_of(up.z, up.y) : 0;
    dquat level = dquat_multiply(about_x(-pitch), orientation);
    double yaw = 2 * signed_angle_of(level.w < 0 ? -level.v.y : level.v.y, fabs(level.w));
    motion->base = dquat_multiply(about_y(-yaw), level);
    motion->angles[QS_YAW] = yaw;
    motion->angles[QS_PITCH] = pitch;
    for (int axis = 0; axis < QS_ANGLES; axis++) {
        /* The limits may lie whole turns away, as those from 90 to 270 degrees do from -135. */
        double angle = motion->angles[axis], gap = qs_screen_clamp(opts, axis, angle) - angle;
        double near = angle + 2 * M_PI * trunc(gap / (2 * M_PI)), far = near + copysign(2 * M_PI, gap);
        double near_kept = qs_screen_clamp(opts, axis, near), far_kept = qs_screen_clamp(opts, axis, far);
        motion->angles[axis] = fabs(near_kept - near) <= fabs(far_kept - far) + 1e-9 ? near_kept : far_kept;
    }
}

static dvec yaw_axis(double pitch)
{
    qs_sincos tilt = qs_sincos_of(pitch);
    return (dvec){ 0, tilt.cos, tilt.sin };
}

void qs_screen_reset(qs_screen *self, double time, dquat orientation, dvec omega)
{
    qs_screen_motion *start = &self->open;
    *start = (qs_screen_motion){ .base = orientation };
    self->before = self->last = (qs_pointer){ .time = time };
    if (self->opts->drag != QS_DRAG_TRACKBALL) {
        split_orientation(self->opts, orientation, start);
        start->rates[QS_YAW] = dvec_dot(omega, yaw_axis(start->angles[QS_PITCH]));
        start->rates[QS_PITCH] = omega.x;
    }
    if (self->opts->turntable)
        qs_turntable_start(self);
    else
        qs_control_start(self, omega);
    self->past = self->open;
}

bool qs_screen_event(qs_screen *self, qs_event event, qs_pointer at, qs_error *err)
{
    const qs_spinner_opts *opts = self->opts;
    if (event != QS_EVENT_PRESS && !self->last.pressed)
        return true;
    if (!(fabs(at.x) <= MAX_PIXELS && fabs(at.y) <= MAX_PIXELS))
        return qs_fail(err, QS_ERR_ARGUMENT, "a position must be finite");
    double per_pixel = opts->drag == QS_DRAG_TRACKBALL ? opts->gain / (opts->viewport[0] / 2)
                                                       : 2 * M_PI * opts->gain / opts->viewport[1];
    double turn[QS_ANGLES] = { 0, 0 };
    if (event != QS_EVENT_PRESS) {
        turn[QS_YAW] = per_pixel * (at.x - self->last.x);
        turn[QS_PITCH] = per_pixel * (at.y - self->last.y);
    }
    bool time_passed = at.time - self->last.time >= QS_SAME_TIME;
    if (time_passed)
        self->before = self->last;
    else
        at.time = self->last.time;
    self->last = at;
    if (opts->turntable)
        qs_turntable_event(self, event, turn, time_passed);
    else
        qs_control_event(self, event, turn);
    return true;
}

void qs_screen_state(const qs_screen *self, double time, qs_spin_state *state)
{
    const qs_spinner_opts *opts = self->opts;
    time = opts->turntable ? fmax(time, self->before.time) : time;
    qs_screen_motion motion = opts->turntable ? qs_turntable_motion(self, time) : qs_control_motion(self, time);
    dquat orientation = motion.base;
    dvec omega = dvec_scale(motion.turn, opts->frame_rate);
    if (opts->drag != QS_DRAG_TRACKBALL) {
        double yaw = motion.angles[QS_YAW], pitch = motion.angles[QS_PITCH];
        orientation = dquat_multiply(dquat_multiply(about_x(pitch), about_y(yaw)), motion.base);
        omega = dvec_add_scaled((dvec){ motion.rates[QS_PITCH], 0, 0 }, motion.rates[QS_YAW], yaw_axis(pitch));
    }
    const qs_pointer *from = time < self->last.time ? &self->before : &self->last, *to = &self->last;
    *state = (qs_spin_state){ .time = time, .orientation[3] = orientation.w, .touching = from->pressed };
    dvec_store(orientation.v, state->orientation);
    dvec_store(omega, state->omega);
    double share = from->time < to->time ? fmax(time - from->time, 0) / (to->time - from->time) : 0;
    if (from->pressed)
        qs_trackball_point(&opts->ball, from->x + share * (to->x - from->x), from->y + share * (to->y - from->y),
                           state->touch);
}
