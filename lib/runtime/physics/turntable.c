/* The turntable: the finger sets yaw and pitch at once, and fling lets them coast. Each has a closed form from one
 * event to the next, so neither the event rate nor the frame rate changes the motion. */
#include "runtime/physics/screen.h"

/* An angle goes one way between events, so it is enough to clamp where it ends. A limit stops it dead. */
static qs_screen_motion glide(const qs_spinner_opts *opts, qs_screen_motion motion, double elapsed, double damping)
{
    if (motion.rates[QS_YAW] == 0 && motion.rates[QS_PITCH] == 0)
        return motion;
    double clock = elapsed * qs_mean_decay(damping * elapsed), kept = qs_decay(damping * elapsed);
    for (int axis = 0; axis < QS_ANGLES; axis++) {
        double unlimited = motion.angles[axis] + motion.rates[axis] * clock;
        motion.angles[axis] = qs_screen_clamp(opts, axis, unlimited);
        motion.rates[axis] *= motion.angles[axis] == unlimited ? kept : 0;
    }
    return motion;
}

/* Sets the yaw's rate so that the coast ends on the nearest multiple of the snap that the limits allow. */
static void aim_at_snap(const qs_spinner_opts *opts, qs_screen_motion *motion)
{
    if (opts->snap == 0)
        return;
    double yaw = motion->angles[QS_YAW], slack = 1e-9 * opts->snap;
    double end = qs_screen_clamp(opts, QS_YAW, yaw + motion->rates[QS_YAW] / opts->damping);
    double least = ceil((opts->yaw_limits[0] - slack) / opts->snap),
           most = floor((opts->yaw_limits[1] + slack) / opts->snap);
    if (least <= most)
        motion->rates[QS_YAW] =
            (fmin(fmax(floor(end / opts->snap + 0.5), least), most) * opts->snap - yaw) * opts->damping;
}

void qs_turntable_start(qs_screen *self)
{
    if (self->open.rates[QS_YAW] != 0)
        aim_at_snap(self->opts, &self->open);
}

static qs_flick_mark mark_of(double time, const qs_screen_motion *motion)
{
    return (qs_flick_mark){ .time = time, .angles = { motion->angles[QS_YAW], motion->angles[QS_PITCH], 0 } };
}

/* As for the ball, only movements leave marks, and a pause ends at the previous event. */
static void track_flick(qs_screen *self, qs_event event, bool moved)
{
    qs_flick *flick = self->flick;
    if (event == QS_EVENT_PRESS)
        qs_flick_start(flick, mark_of(self->last.time, &self->open));
    if (moved && self->before.time > qs_flick_last_time(flick))
        qs_flick_add(flick, mark_of(self->before.time, &self->past));
    if (moved)
        qs_flick_add(flick, mark_of(self->last.time, &self->open));
    if (event == QS_EVENT_RELEASE &&
        self->last.time - qs_flick_last_time(flick) < self->opts->fling_late_lift + QS_SAME_TIME) {
        dvec rates = qs_flick_rates(flick);
        self->open.rates[QS_YAW] = rates.x;
        self->open.rates[QS_PITCH] = rates.y;
    }
}

void qs_turntable_event(qs_screen *self, qs_event event, const double turn[QS_ANGLES], bool time_passed)
{
    const qs_spinner_opts *opts = self->opts;
    qs_screen_motion *open = &self->open;
    double elapsed = self->last.time - self->before.time;
    if (time_passed) {
        self->past = *open;
        *open = glide(opts, *open, elapsed, opts->damping);
    }
    for (int axis = 0; axis < QS_ANGLES; axis++) {
        open->angles[axis] = qs_screen_clamp(opts, axis, open->angles[axis] + turn[axis]);
        open->rates[axis] = 0;
        if (time_passed)
            self->sweep[axis] = turn[axis] / elapsed;
    }
    if (self->flick)
        track_flick(self, event, turn[QS_YAW] != 0 || turn[QS_PITCH] != 0);
    if (event == QS_EVENT_RELEASE)
        aim_at_snap(opts, open);
}

qs_screen_motion qs_turntable_motion(const qs_screen *self, double time)
{
    const qs_spinner_opts *opts = self->opts;
    bool is_past = time < self->last.time, swept = self->before.pressed;
    if (!is_past && !(swept && self->last.pressed && time == self->last.time))
        return glide(opts, self->open, time - self->last.time, opts->damping);
    qs_screen_motion motion = self->past;
    for (int axis = 0; swept && axis < QS_ANGLES; axis++)
        motion.rates[axis] = self->sweep[axis];
    motion = glide(opts, motion, time - self->before.time, swept ? 0 : opts->damping);
    /* At a move's own time the body has the rates at which it got there, and the angles of every event so far. */
    for (int axis = 0; !is_past && axis < QS_ANGLES; axis++)
        motion.angles[axis] = self->open.angles[axis];
    return motion;
}
