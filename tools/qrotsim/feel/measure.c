/* Three spinners take the same events, one at a time: the body; `direct`, whose turn is the finger's; and `fling`,
 * whose release speed is the flick's. For orbit and trackball, the finger's turn is theirs with no ease. */
#include "qrotsim/feel/measure.h"

#include "qrotsim/rotation.h"

enum { BODY, FINGER, FLICK, SPINNERS };
enum { MOST_SAMPLES_A_MOVE = 32, MOST_SAMPLES_A_COAST = 1024 };
static const double SAMPLES_A_SECOND = 240, SAMPLES_A_RADIAN = 10, LIMIT_SAMPLES_A_RADIAN = 500;
static const double LONGEST_COAST = 1e6; /* seconds, after which an undamped one is taken to be endless */
static const double SLOWEST_FLICK = 0.5; /* rad/s */

/* Where the finger took hold, and how the body and the finger were turned then. */
typedef struct hold {
    vector point;
    rotation body, finger;
} hold;

static hold hold_at(const qs_spin_state *body, const qs_spin_state *finger)
{
    return (hold){ { finger->touch[0], finger->touch[1], finger->touch[2] },
                   rotation_of(body->orientation),
                   rotation_of(finger->orientation) };
}

static bool widen_slip(playback *plays, const hold *from, double start, double end, double *slip, qs_error *err)
{
    int samples = (int)fmin(floor((end - start) * SAMPLES_A_SECOND) + 1, MOST_SAMPLES_A_MOVE);
    for (int i = 1; i <= samples; i++) {
        double time = fmin(start + (end - start) * i / samples, end);
        const qs_spin_state *body = playback_peek(&plays[BODY], time, err);
        const qs_spin_state *finger = body ? playback_peek(&plays[FINGER], time, err) : NULL;
        if (!finger)
            return false;
        hold now = hold_at(body, finger);
        vector a = rotation_apply(rotation_between(from->body, now.body), from->point);
        vector b = rotation_apply(rotation_between(from->finger, now.finger), from->point);
        *slip = fmax(*slip, 2 * atan2(vector_length(vector_add(a, -1, b)), vector_length(vector_add(a, 1, b))));
    }
    return true;
}

/* The time of the control's frame that takes an event. */
static double frame_taking(const scenario *scene, double time)
{
    return ceil((time - QS_CONTROL_EVENT_SLACK - 1e-9) * scene->fps) / scene->fps;
}

/* When the free motion after a release starts. A control's frame that takes the release may take moves too. */
static double coast_start(const scenario *scene, double release)
{
    return physics_is_control(&scene->physics) ? frame_taking(scene, release) + 1 / scene->fps : release;
}

static bool peek_all(playback *plays, double time, qs_spin_state *states, qs_error *err)
{
    for (int i = 0; i < SPINNERS; i++) {
        const qs_spin_state *state = playback_peek(&plays[i], time, err);
        if (!state)
            return false;
        states[i] = *state;
    }
    return true;
}

static bool step_all(playback *plays, qs_spin_state *states, qs_error *err)
{
    for (int i = 0; i < SPINNERS; i++) {
        if (!playback_step(&plays[i], err))
            return false;
    }
    return peek_all(plays, plays->sent, states, err);
}

/* Plays one stroke, and leaves the figures in radians. */
static bool measure_drag(playback *plays, const scenario *scene, const qs_stroke *stroke, stroke_feel *feel,
                         qs_error *err)
{
    qs_spin_state states[SPINNERS];
    if (!step_all(plays, states, err))
        return false;
    hold press = hold_at(&states[BODY], &states[FINGER]), held = press;
    const qs_trace_sample *last_movement = stroke_last_movement(stroke);
    double moving_speed = 0;
    for (const qs_trace_sample *at = stroke->samples + 1; at <= stroke_release(stroke); at++) {
        bool touched = states[FINGER].touching;
        if (!step_all(plays, states, err) ||
            (touched && !widen_slip(plays, &held, at[-1].time, at->time, &feel->figures[FEEL_SLIP], err)))
            return false;
        held = touched ? held : hold_at(&states[BODY], &states[FINGER]);
        moving_speed = at == last_movement ? spin_speed(&states[BODY]) : moving_speed;
    }
    if (physics_is_control(&scene->physics) && !peek_all(plays, frame_taking(scene, plays->sent), states, err))
        return false;
    hold lift = hold_at(&states[BODY], &states[FINGER]);
    feel->figures[FEEL_LAG] = rotation_angle(
        rotation_between(rotation_between(press.finger, lift.finger), rotation_between(press.body, lift.body)));
    if (!peek_all(plays, coast_start(scene, plays->sent), states, err))
        return false;
    feel->figures[FEEL_RELEASE_SPEED] = spin_speed(&states[BODY]);
    feel->lost_flick = spin_speed(&states[FLICK]) > SLOWEST_FLICK && spin_speed(&states[BODY]) < moving_speed / 2;
    return true;
}

/* Damping only slows a free body's clock. This is how far that clock gets in a time. */
static double slowed(double rate, double time)
{
    return rate > 0 ? -expm1(-rate * time) / rate : time;
}

/* The rate at which a free spin decays, in 1/s. The models that step by frames decay in steps. */
static double decay_rate(const scenario *scene)
{
    const qs_spinner_opts *opts = &scene->physics.spinner;
    if (!physics_is_control(&scene->physics))
        return opts->damping * (opts->drag == QS_DRAG_PER_FRAME ? scene->fps / 60 : 1);
    bool orbits = opts->drag == QS_DRAG_ORBIT;
    double ease = opts->ease != QS_EASE_DEFAULT ? opts->ease : orbits ? QS_ORBIT_EASE : QS_TRACKBALL_EASE;
    return -log1p(-ease) * scene->fps / (orbits ? 1 : 2);
}

/* How long the release speed would take to make the coast's turn. per-frame decays before its first frame's turn. */
static double coast_time(const scenario *scene, double rate, double from, double to)
{
    if (!physics_uses(&scene->physics, "fps"))
        return slowed(rate, to - from);
    bool is_control = physics_is_control(&scene->physics);
    double period = 1 / scene->fps, frames = floor((to + 1e-6) / period) - floor((from + 1e-6) / period) + is_control;
    return period * (is_control ? 1 : exp(-rate * period)) * slowed(rate, fmax(frames, 0) * period) /
           slowed(rate, period);
}

/* A sphere keeps its speed but for the decay. Any other body's varies as it tumbles, and a limit stops an angle dead,
 * so theirs is averaged. */
static bool undamped_speed(playback *play, const scenario *scene, double rate, double from, double wait, double *speed,
                           qs_error *err)
{
    int32_t body = scene->physics.spinner.body;
    double clock = slowed(rate, wait), sum = 0;
    bool is_sphere = body == QS_BODY_HOLLOW_SPHERE || body == QS_BODY_SOLID_SPHERE;
    bool limited = physics_uses(&scene->physics, "yaw-limits");
    if ((is_sphere && !limited) || isinf(clock) || wait <= 0)
        return true;
    int samples = (int)fmin(ceil(*speed * clock * (limited ? LIMIT_SAMPLES_A_RADIAN : SAMPLES_A_RADIAN)) + 16,
                            MOST_SAMPLES_A_COAST);
    for (int i = 0; i < samples; i++) {
        double reached = clock * (i + 0.5) / samples, time = rate > 0 ? -log1p(-rate * reached) / rate : reached;
        if (physics_uses(&scene->physics, "fps"))
            time = floor(time * scene->fps) / scene->fps;
        const qs_spin_state *state = playback_peek(play, from + time, err);
        if (!state)
            return false;
        sum += spin_speed(state) * exp(rate * time);
    }
    *speed = sum / samples;
    return true;
}

static bool measure_coast(playback *play, const scenario *scene, double until, double *figures, qs_error *err)
{
    double rate = decay_rate(scene), from = coast_start(scene, play->sent), speed = figures[FEEL_RELEASE_SPEED],
           mean = speed;
    if (speed == 0)
        return true;
    /* With no damping, only the limits can end a coast. */
    bool may_stop = rate == 0 && isinf(until) && physics_uses(&scene->physics, "yaw-limits");
    for (int doublings = 0; may_stop && isinf(until) && ldexp(1 / speed, doublings) < LONGEST_COAST; doublings++) {
        const qs_spin_state *state = playback_peek(play, from + ldexp(1 / speed, doublings), err);
        if (!state)
            return false;
        until = spin_speed(state) == 0 ? state->time : until;
    }
    if (!undamped_speed(play, scene, rate, from, until - from, &mean, err))
        return false;
    speed = physics_on_screen(&scene->physics) ? speed : mean;
    figures[FEEL_COAST] = mean * coast_time(scene, rate, from, until);
    figures[FEEL_SETTLE] = speed <= REST_SPEED ? 0 : rate > 0 ? log(speed / REST_SPEED) / rate : INFINITY;
    return true;
}

bool feel_measure(const scenario *scene, stroke_feel *strokes, qs_error *err)
{
    playback plays[SPINNERS] = { 0 };
    bool ok = playback_open(&plays[BODY], scene, err);
    for (int i = FINGER; ok && i <= FLICK; i++) {
        scenario ideal = { .trace = scene->trace, .physics = scene->physics, .fps = scene->fps };
        if (!physics_is_control(&scene->physics))
            ideal.physics.spinner.drag = i == FINGER ? QS_DRAG_DIRECT : QS_DRAG_FLING;
        ideal.physics.turntable = physics_uses(&scene->physics, "turntable");
        ideal.physics.spinner.ease = 1;
        ideal.physics.spinner.body = QS_BODY_HOLLOW_SPHERE;
        ideal.physics.spinner.max_speed = 1e30;
        ideal.physics.omega[0] = ideal.physics.omega[1] = ideal.physics.omega[2] = 0;
        ok = playback_open(&plays[i], &ideal, err);
    }
    const recording *trace = scene->trace;
    for (size_t i = 0; ok && i < trace->stroke_count; i++) {
        stroke_feel *feel = &strokes[i];
        double next_press = i + 1 < trace->stroke_count ? trace->strokes[i + 1].samples[0].time : INFINITY;
        *feel = (stroke_feel){ 0 };
        ok = measure_drag(plays, scene, &trace->strokes[i], feel, err) &&
             measure_coast(&plays[BODY], scene, next_press, feel->figures, err);
        feel->lost_flick &= scene->physics.spinner.drag == QS_DRAG_GRIP;
        for (int figure = 0; figure < FEEL_SETTLE; figure++)
            feel->figures[figure] *= DEGREES;
    }
    for (int i = 0; i < SPINNERS; i++)
        playback_close(&plays[i]);
    return ok;
}
