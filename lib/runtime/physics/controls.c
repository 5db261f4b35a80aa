/* three.js's OrbitControls and TrackballControls, which step once a frame. Frames without events form a geometric
 * series, so any number of them are stepped at once. */
#include "runtime/physics/screen.h"

/* Raises `base` to a whole power by repeated squaring, since the last bit of pow differs between systems. */
static double power(double base, double count)
{
    double product = 1;
    for (uint64_t bits = (uint64_t)count; bits; bits >>= 1) {
        product *= bits & 1 ? base : 1;
        base = base > 1e-150 ? base * base : 0;
    }
    return product;
}

/* Each step applies the share `ease` of what is pending. An angle moves in one direction throughout, so one clamp
 * serves for all the steps. */
static void step_orbit(const qs_spinner_opts *opts, qs_screen_motion *motion, double steps)
{
    double kept = power(1 - opts->ease, steps);
    for (int axis = 0; axis < QS_ANGLES; axis++) {
        motion->moved[axis] = qs_screen_clamp(opts, axis, motion->moved[axis] + motion->pending[axis] * (1 - kept));
        motion->pending[axis] *= kept;
    }
}

/* The last frame is stepped by itself, since the rates are those of that frame. */
static void run_orbit(const qs_spinner_opts *opts, qs_screen_motion *motion, double frames)
{
    for (int last = frames == 1; last <= 1; last++) {
        step_orbit(opts, motion, last ? 1 : frames - 1);
        for (int axis = 0; axis < QS_ANGLES; axis++) {
            motion->rates[axis] = (motion->moved[axis] - motion->angles[axis]) * opts->frame_rate;
            motion->angles[axis] = motion->moved[axis];
        }
    }
}

/* A frame with no movement repeats the last turn, a little shorter, even under a resting finger. */
static void run_trackball(const qs_spinner_opts *opts, qs_screen_motion *motion, double frames)
{
    dvec moved = { motion->pending[QS_PITCH], motion->pending[QS_YAW], 0 };
    motion->pending[QS_YAW] = motion->pending[QS_PITCH] = 0;
    bool fresh = !dvec_is_zero(moved);
    if (fresh) {
        dvec axis = { moved.x * qs_sincos_of(opts->tilt).cos, moved.y, 0 };
        motion->turn = dvec_length(axis) > 0 ? dvec_scale(axis, dvec_length(moved) / dvec_length(axis)) : moved;
    }
    double ratio = sqrt(1 - opts->ease), repeats = frames - fresh, kept = power(ratio, repeats);
    double turns = fresh + (ratio < 1 ? ratio * (1 - kept) / (1 - ratio) : repeats);
    motion->base = dquat_turned(motion->base, dvec_scale(motion->turn, turns));
    motion->turn = dvec_scale(motion->turn, kept);
}

static qs_screen_motion run_to(const qs_spinner_opts *opts, qs_screen_motion motion, double frame)
{
    if (frame > motion.frame)
        (opts->drag == QS_DRAG_ORBIT ? run_orbit : run_trackball)(opts, &motion, frame - motion.frame);
    motion.frame = fmax(motion.frame, frame);
    return motion;
}

void qs_control_start(qs_screen *self, dvec omega)
{
    const qs_spinner_opts *opts = self->opts;
    qs_screen_motion *start = &self->open;
    /* For a body at rest, a frame at this very time is yet to come, so that it takes the first events. */
    bool spins = !dvec_is_zero(omega);
    start->frame = floor((self->last.time + (spins ? QS_SAME_FRAME : -QS_CONTROL_EVENT_SLACK)) * opts->frame_rate);
    start->turn = dvec_scale(omega, 1 / opts->frame_rate);
    for (int axis = 0; opts->drag == QS_DRAG_ORBIT && opts->ease > 0 && axis < QS_ANGLES; axis++)
        start->pending[axis] = start->rates[axis] / opts->frame_rate * (1 - opts->ease) / opts->ease;
    for (int axis = 0; axis < QS_ANGLES; axis++)
        start->moved[axis] = start->angles[axis];
}

void qs_control_event(qs_screen *self, qs_event event, const double turn[QS_ANGLES])
{
    const qs_spinner_opts *opts = self->opts;
    qs_screen_motion *open = &self->open;
    double frame_before = ceil((self->last.time - QS_CONTROL_EVENT_SLACK - QS_SAME_TIME) * opts->frame_rate) - 1;
    if (frame_before > open->frame) {
        self->past = *open;
        *open = run_to(opts, *open, frame_before);
    }
    bool forgets = event == QS_EVENT_PRESS && opts->drag == QS_DRAG_TRACKBALL;
    for (int axis = 0; axis < QS_ANGLES; axis++)
        open->pending[axis] = forgets ? 0 : open->pending[axis] + turn[axis];
    /* A browser reports a move before it reports a release in a new place. */
    bool moves = event == QS_EVENT_MOVE || turn[QS_YAW] != 0 || turn[QS_PITCH] != 0;
    if (moves && opts->drag == QS_DRAG_ORBIT)
        step_orbit(opts, open, 1);
}

qs_screen_motion qs_control_motion(const qs_screen *self, double time)
{
    double frame = floor((time + QS_SAME_FRAME) * self->opts->frame_rate);
    return run_to(self->opts, frame >= self->open.frame ? self->open : self->past, frame);
}
