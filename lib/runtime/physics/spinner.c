/* Turns events into spans. Two are kept: `past`, whose end is known, and `open`, which starts at the last event. A span
 * is integrated only when a later state is wanted, since an event at the same time may still change its sweep. The
 * models that have no use for the ball are handed on to screen.c. */
#include "qskin/spinner.h"

#include "runtime/base/arena.h"
#include "runtime/base/assert.h"
#include "runtime/base/error.h"
#include "runtime/physics/flick.h"
#include "runtime/physics/screen.h"
#include "runtime/physics/span.h"
#include "runtime/physics/trackball.h"

static const double MAX_TIME = 1e10;

struct qs_spinner {
    qs_arena arena;
    qs_laws laws;
    qs_span past;     /* between the last two event times */
    qs_span open;     /* from the last event on, with the finger at rest */
    bool settled;     /* whether `open` has its starting motion yet */
    bool same_stroke; /* whether the finger has held the ball since `past` began */
    bool pressed;     /* a finger outside the ball may be pressed without touching it */
    double x, y;      /* of the last event */
    qs_screen screen; /* used in place of the fields above if its `opts` are set */
    qs_spin_state state;
    qs_flick flick[]; /* one for fling, and otherwise none */
};

static bool check_opts(const qs_spinner_opts *opts, qs_error *err)
{
    if (opts->drag < QS_DRAG_TORQUE || opts->drag > QS_DRAG_TRACKBALL)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no drag model %d", opts->drag);
    if (opts->outside != QS_OUTSIDE_RIM && opts->outside != QS_OUTSIDE_RELEASE)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no rule %d for a finger outside the ball", opts->outside);
    if (!(opts->damping >= 0 && opts->damping <= 1e30 && opts->grip >= 0 && opts->grip <= 1e30))
        return qs_fail(err, QS_ERR_ARGUMENT, "the damping and the grip must be from 0 to 1e30");
    if (!(opts->frame_rate >= 1e-6 && opts->frame_rate <= 1e5))
        return qs_fail(err, QS_ERR_ARGUMENT, "the frame rate must be from 1e-6 to 1e5");
    if (!(opts->fling_window >= 1e-6 && opts->fling_window <= 1e3 && opts->fling_late_lift >= 0))
        return qs_fail(err, QS_ERR_ARGUMENT, "fling_window must be from 1e-6 to 1000, and fling_late_lift 0 or more");
    if (!(opts->max_speed > 0 && opts->max_speed <= 1e30))
        return qs_fail(err, QS_ERR_ARGUMENT, "max_speed must be above 0, and 1e30 at most");
    if (!opts->allocator.allocate != !opts->allocator.release)
        return qs_fail(err, QS_ERR_ARGUMENT, "an allocator needs both of its functions");
    return qs_trackball_check(&opts->ball, err);
}

qs_spinner *qs_spinner_create(const qs_spinner_opts *opts, qs_error *err)
{
    qs_laws laws = { .opts = QS_SPINNER_DEFAULTS };
    if (!qs_read_opts(&laws.opts, sizeof laws.opts, opts, err) || !check_opts(&laws.opts, err) ||
        (qs_uses_screen(&laws.opts) && !qs_screen_check(&laws.opts, err)) || !qs_body_init(&laws.body, &laws.opts, err))
        return NULL;
    qs_arena arena = { .allocator = laws.opts.allocator };
    bool flings = laws.opts.drag == QS_DRAG_FLING;
    qs_spinner *spinner = qs_arena_alloc(&arena, 1, sizeof *spinner + (flings ? sizeof(qs_flick) : 0), err);
    if (!spinner)
        return NULL;
    *spinner = (qs_spinner){ .arena = arena, .laws = laws };
    if (flings)
        spinner->flick->window = laws.opts.fling_window;
    if (qs_uses_screen(&laws.opts))
        spinner->screen = (qs_screen){ .opts = &spinner->laws.opts, .flick = flings ? spinner->flick : NULL };
    qs_spinner_reset(spinner, 0, NULL, NULL, NULL);
    return spinner;
}

void qs_spinner_free(qs_spinner *spinner)
{
    if (!spinner)
        return;
    qs_arena arena = spinner->arena;
    qs_arena_release(&arena);
}

static bool check_time(double time, qs_error *err)
{
    return fabs(time) <= MAX_TIME || qs_fail(err, QS_ERR_ARGUMENT, "a time must be within 1e10 seconds of 0");
}

static bool is_per_frame(const qs_spinner *spinner)
{
    return spinner->laws.opts.drag == QS_DRAG_PER_FRAME;
}

static bool is_fling(const qs_spinner *spinner)
{
    return spinner->laws.opts.drag == QS_DRAG_FLING;
}

static double last_frame_by(const qs_spinner *spinner, double time)
{
    return floor(time * spinner->laws.opts.frame_rate);
}

bool qs_spinner_reset(qs_spinner *spinner, double time, const double orientation[4], const double omega[3],
                      qs_error *err)
{
    const double *q = orientation ? orientation : (const double[]){ 0, 0, 0, 1 };
    dvec spin = omega ? (dvec){ omega[0], omega[1], omega[2] } : (dvec){ 0, 0, 0 };
    double square = q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3];
    if (!isnormal(square) || !isfinite(spin.x) || !isfinite(spin.y) || !isfinite(spin.z))
        return qs_fail(err, QS_ERR_ARGUMENT, "the orientation and the spin must be finite, and the first not zero");
    qs_motion start = { .orientation = dquat_normalize((dquat){ { q[0], q[1], q[2] }, q[3] }) };
    start.momentum = qs_body_momentum(&spinner->laws.body, start.orientation, spin);
    if (!check_time(time, err) || !qs_check_pace(&spinner->laws, qs_body_pace(&spinner->laws.body, &start), err))
        return false;
    if (spinner->screen.opts)
        qs_screen_reset(&spinner->screen, time, start.orientation, spin);
    qs_span span = { .time = time, .start = start, .frame = last_frame_by(spinner, time + QS_SAME_FRAME) };
    spinner->past = spinner->open = span;
    spinner->settled = true;
    spinner->same_stroke = spinner->pressed = false;
    spinner->laws.steps = 0;
    return true;
}

/* Integrates `past` to its end, which is where `open` starts. */
static bool settle(qs_spinner *spinner, qs_error *err)
{
    qs_span *past = &spinner->past, *open = &spinner->open;
    if (spinner->settled)
        return true;
    open->progress = 0;
    if (is_per_frame(spinner)) {
        open->frame = fmax(past->frame, last_frame_by(spinner, open->time - QS_SAME_FRAME));
        spinner->settled = qs_span_frame(&spinner->laws, past, open->frame, &open->start, err);
    } else {
        spinner->settled = qs_span_motion(&spinner->laws, past, open->time, &open->start, err);
    }
    return spinner->settled;
}

/* Makes `open` start at an event's time, unless it already does. */
static bool begin_event(qs_spinner *spinner, double time, double x, double y, bool *time_passed, qs_error *err)
{
    if (!(fabs(x) <= 1e300 && fabs(y) <= 1e300))
        return qs_fail(err, QS_ERR_ARGUMENT, "a position must be finite");
    *time_passed = time - spinner->open.time >= QS_SAME_TIME;
    if (!check_time(time, err) || (*time_passed && !settle(spinner, err)))
        return false;
    if (*time_passed) {
        spinner->past = spinner->open;
        spinner->open.time = time;
        spinner->settled = false;
        spinner->same_stroke = spinner->open.touching;
    }
    spinner->x = x;
    spinner->y = y;
    return true;
}

/* Moves the finger to `touch` at a steady speed during `past`. */
static void sweep_to(qs_spinner *spinner, dvec touch)
{
    qs_span *past = &spinner->past, *open = &spinner->open;
    QS_ASSERT(past->touching && open->time > past->time);
    past->sweep = dvec_scale(qs_arc_between(past->touch, touch), 1 / (open->time - past->time));
    past->progress = 0;
    spinner->settled = false;
    if (qs_follows_finger(&spinner->laws))
        open->push = past->sweep;
}

/* A move that takes no time has no velocity. Direct, fling and torque depend on the path alone, so they take it at
 * once. Grip lets it replace the end of the move before, as if the two had come in one batch. */
static bool jump_to(qs_spinner *spinner, dvec touch, qs_error *err)
{
    qs_span *open = &spinner->open;
    int32_t drag = spinner->laws.opts.drag;
    if (drag == QS_DRAG_GRIP && spinner->same_stroke)
        sweep_to(spinner, touch);
    if (drag == QS_DRAG_GRIP || drag == QS_DRAG_PER_FRAME)
        return true;
    if (!settle(spinner, err))
        return false;
    dvec arc = qs_arc_between(open->touch, touch);
    if (qs_follows_finger(&spinner->laws))
        open->start.orientation = dquat_turned(open->start.orientation, arc);
    else
        open->start.momentum = dvec_add_scaled(open->start.momentum, qs_torque_gain(&spinner->laws), arc);
    return true;
}

static bool drag_to(qs_spinner *spinner, dvec touch, bool time_passed, bool sets_push, qs_error *err)
{
    qs_span *open = &spinner->open;
    if (!time_passed && dvec_is_zero(dvec_add_scaled(touch, -1, open->touch)))
        return true;
    if (time_passed)
        sweep_to(spinner, touch);
    else if (!jump_to(spinner, touch, err))
        return false;
    if (is_per_frame(spinner) && sets_push)
        open->push = dvec_cross(open->touch, touch);
    open->touch = touch;
    open->progress = 0;
    return true;
}

static bool let_go(qs_spinner *spinner, qs_error *err)
{
    qs_span *open = &spinner->open;
    if (is_per_frame(spinner)) {
        /* A frame at this very time still feels the last move. */
        double frame = last_frame_by(spinner, open->time + QS_SAME_FRAME);
        qs_motion after;
        if (!settle(spinner, err) || !qs_span_frame(&spinner->laws, open, frame, &after, err))
            return false;
        open->start = after;
        open->frame = frame;
    }
    open->touching = spinner->same_stroke = false;
    open->push = (dvec){ 0, 0, 0 };
    open->progress = 0;
    return true;
}

static qs_flick_mark mark_of(const qs_span *span)
{
    return (qs_flick_mark){ .time = span->time, .orientation = span->start.orientation };
}

/* Whether a finger at the last event's position can hold the ball, and where. */
static bool find_touch(const qs_spinner *spinner, dvec *touch)
{
    const qs_spinner_opts *opts = &spinner->laws.opts;
    return qs_trackball_hit(&opts->ball, spinner->x, spinner->y, touch) || opts->outside == QS_OUTSIDE_RIM;
}

/* `goes_on` is for a finger that may have held the ball all along, whose flick then stays in one piece. */
static bool take_hold(qs_spinner *spinner, bool goes_on, qs_error *err)
{
    qs_span *open = &spinner->open;
    goes_on = goes_on && open->touching;
    if (open->touching && !let_go(spinner, err))
        return false;
    open->touching = find_touch(spinner, &open->touch);
    open->progress = 0;
    if (!open->touching || !qs_follows_finger(&spinner->laws))
        return true;
    if (is_fling(spinner) && !goes_on) /* even if settling fails, a finger that touches has a flick */
        qs_flick_start(spinner->flick, mark_of(open));
    if (!settle(spinner, err))
        return false;
    open->start.momentum = (dvec){ 0, 0, 0 };
    if (is_fling(spinner) && !goes_on)
        qs_flick_add(spinner->flick, mark_of(open));
    return true;
}

bool qs_spinner_place(qs_spinner *spinner, const qs_trackball *ball, qs_error *err)
{
    if (!qs_trackball_check(ball, err))
        return false;
    spinner->laws.opts.ball = *ball;
    return !spinner->pressed || take_hold(spinner, true, err);
}

bool qs_spinner_resize(qs_spinner *spinner, double width, double height, qs_error *err)
{
    if (!qs_screen_check_viewport((const double[]){ width, height }, err))
        return false;
    spinner->laws.opts.viewport[0] = width;
    spinner->laws.opts.viewport[1] = height;
    return true;
}

static bool press(qs_spinner *spinner, double time, double x, double y, qs_error *err)
{
    bool time_passed;
    if (!begin_event(spinner, time, x, y, &time_passed, err))
        return false;
    spinner->pressed = true;
    return take_hold(spinner, false, err);
}

/* Only movements leave marks, so that a finger may rest for any number of events. Such a pause ends where `past`
 * starts. */
static bool track_flick(qs_spinner *spinner, bool moved, bool holds, qs_error *err)
{
    qs_flick *flick = spinner->flick;
    qs_span *past = &spinner->past, *open = &spinner->open;
    if (!settle(spinner, err))
        return false;
    if (moved && past->time > qs_flick_last_time(flick))
        qs_flick_add(flick, mark_of(past));
    if (moved)
        qs_flick_add(flick, mark_of(open));
    if (!holds && open->time - qs_flick_last_time(flick) < spinner->laws.opts.fling_late_lift + QS_SAME_TIME)
        open->start.momentum = qs_flick_spin(flick);
    return true;
}

static bool follow(qs_spinner *spinner, double time, double x, double y, bool lifts, qs_error *err)
{
    bool time_passed, moved = x != spinner->x || y != spinner->y;
    if (!spinner->pressed)
        return true;
    if (!begin_event(spinner, time, x, y, &time_passed, err))
        return false;
    spinner->pressed = !lifts;
    if (!spinner->open.touching)
        return lifts || take_hold(spinner, false, err);
    dvec touch;
    bool holds = find_touch(spinner, &touch) && !lifts;
    return drag_to(spinner, touch, time_passed, holds, err) &&
           (!is_fling(spinner) || track_flick(spinner, moved, holds, err)) && (holds || let_go(spinner, err));
}

static bool take_event(qs_spinner *spinner, qs_event event, double time, double x, double y, qs_error *err)
{
    if (spinner->screen.opts)
        return check_time(time, err) &&
               qs_screen_event(&spinner->screen, event, (qs_pointer){ time, x, y, event != QS_EVENT_RELEASE }, err);
    return event == QS_EVENT_PRESS ? press(spinner, time, x, y, err)
                                   : follow(spinner, time, x, y, event == QS_EVENT_RELEASE, err);
}

bool qs_spinner_press(qs_spinner *spinner, double time, double x, double y, qs_error *err)
{
    return take_event(spinner, QS_EVENT_PRESS, time, x, y, err);
}

bool qs_spinner_move(qs_spinner *spinner, double time, double x, double y, qs_error *err)
{
    return take_event(spinner, QS_EVENT_MOVE, time, x, y, err);
}

bool qs_spinner_release(qs_spinner *spinner, double time, double x, double y, qs_error *err)
{
    return take_event(spinner, QS_EVENT_RELEASE, time, x, y, err);
}

static bool find_motion(qs_spinner *spinner, qs_span *span, double time, qs_motion *motion, qs_error *err)
{
    if (is_per_frame(spinner)) {
        /* A frame that the next event is at belongs to the next span, even if the event is a little later. */
        double frame = last_frame_by(spinner, time + QS_SAME_FRAME);
        span = frame > last_frame_by(spinner, spinner->open.time - QS_SAME_FRAME) ? &spinner->open : span;
        return (span != &spinner->open || settle(spinner, err)) &&
               qs_span_frame(&spinner->laws, span, frame, motion, err);
    }
    return (span != &spinner->open || settle(spinner, err)) && qs_span_motion(&spinner->laws, span, time, motion, err);
}

const qs_spin_state *qs_spinner_state(qs_spinner *spinner, double time, qs_error *err)
{
    if (!check_time(time, err))
        return NULL;
    if (spinner->screen.opts) {
        qs_screen_state(&spinner->screen, time, &spinner->state);
        return &spinner->state;
    }
    time = fmax(time, spinner->past.time);
    qs_span *span = time < spinner->open.time ? &spinner->past : &spinner->open;
    qs_motion motion;
    if (!find_motion(spinner, span, time, &motion, err))
        return NULL;
    dvec omega = qs_body_omega(&spinner->laws.body, &motion);
    if (span->touching && qs_follows_finger(&spinner->laws))
        omega = time == span->time ? span->push : span->sweep;
    qs_spin_state *state = &spinner->state;
    *state = (qs_spin_state){ .time = time, .orientation[3] = motion.orientation.w, .touching = span->touching };
    dvec_store(motion.orientation.v, state->orientation);
    dvec_store(omega, state->omega);
    if (span->touching)
        dvec_store(qs_span_touch(span, time), state->touch);
    return state;
}

int32_t qs_spinner_limit(const qs_spinner *spinner)
{
    return spinner->laws.limit;
}
