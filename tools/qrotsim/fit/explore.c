/* Settings that have no useful slope are scanned between descents, such as the clock's offset, and fling's window and
 * late lift. */
#include "qrotsim/fit/explore.h"

#include "common/allocate.h"

#define IN_SPINNER(field) offsetof(guess, scene.physics.spinner.field)
#define AN_ANGLE .least = -QS_NO_LIMIT, .most = QS_NO_LIMIT, .unit = 0.5

/* The bounds keep a replay quick. Past them a model is as good as `direct`, or spins too fast to log. */
const setting DAMPING = { "damping", IN_SPINNER(damping), .floor = 0.05, .most = 200 };
const setting GRIP = { "grip", IN_SPINNER(grip), .least = 0.05, .most = 1000 };
const setting MASS = { "mass", IN_SPINNER(mass), .least = 1e-4, .most = 1e4 };
const setting WINDOW = { "window", IN_SPINNER(fling_window), .least = 0.002, .most = 1 };
const setting LATE_LIFT = { "late-lift", IN_SPINNER(fling_late_lift), .most = INFINITY };
const setting GAIN = { "gain", IN_SPINNER(gain), .least = -1000, .most = 1000 };
const setting EASE = { "ease", IN_SPINNER(ease), .floor = 0.001, .most = 1 };
const setting RADIUS = { "ball-radius", offsetof(guess, scene.ball_scale), .least = 0.1, .most = 10 };
const setting SNAP = { NULL, IN_SPINNER(snap), AN_ANGLE };
const setting TILT = { NULL, IN_SPINNER(tilt), .most = 1.5, .unit = 0.5 };
const setting START_PITCH = { NULL, offsetof(guess, scene.physics.start.pitch), AN_ANGLE };
const setting LIMITS[] = { { NULL, IN_SPINNER(yaw_limits[0]), AN_ANGLE },
                           { NULL, IN_SPINNER(yaw_limits[1]), AN_ANGLE },
                           { NULL, IN_SPINNER(pitch_limits[0]), AN_ANGLE },
                           { NULL, IN_SPINNER(pitch_limits[1]), AN_ANGLE } };
static const double TIGHT_GRIP = 150, GRIP_RATIO = 1.4, USUAL_OFFSET = 0.05;

enum { MOST_ROUNDS = 4, SCAN_POINTS = 16 };
static const double WORTH_A_ROUND = 0.9; /* of the cost before */

bool find_rests(rests *self, const recording *trace, qs_error *err)
{
    *self = (rests){ allocate_zeroed(trace->stroke_count + 1, sizeof(double), err), 1 }; /* the first is 0 */
    if (!self->seconds)
        return false;
    for (size_t i = 0; i < trace->stroke_count; i++) {
        const qs_stroke *stroke = &trace->strokes[i];
        if (stroke_last_movement(stroke) != stroke->samples)
            self->seconds[i + 1] = stroke_release(stroke)->time - stroke_last_movement(stroke)->time;
    }
    qsort(self->seconds, trace->stroke_count + 1, sizeof(double), compare_numbers);
    for (size_t i = 1; i <= trace->stroke_count; i++) {
        if (self->seconds[i] > self->seconds[self->count - 1] + 1e-6)
            self->seconds[self->count++] = self->seconds[i];
    }
    return true;
}

/* A late lift under which the strokes with rests 0 to `last` fling, and no others. */
static double lift_after(const rests *self, size_t last)
{
    return last + 1 < self->count ? (self->seconds[last] + self->seconds[last + 1]) / 2 : 1.5 * self->seconds[last];
}

/* Scans coarsely over all the rests, and then finely round the best. */
static void scan_late_lift(descent *search, const rests *lifts)
{
    guess other = search->best;
    size_t first = 0, last = lifts->count - 1, best = 0;
    for (size_t stride = 2; stride > 1;) {
        stride = (last - first) / SCAN_POINTS + 1;
        double lowest = INFINITY;
        for (size_t i = first; i <= last; i += stride) {
            *setting_in(&LATE_LIFT, &other) = lift_after(lifts, i);
            double cost = descent_cost(search, &other);
            best = cost < lowest ? i : best;
            lowest = fmin(lowest, cost);
        }
        first = best > first + stride ? best - stride : first;
        last = best + stride < last ? best + stride : last;
    }
    *setting_in(&LATE_LIFT, &other) = lift_after(lifts, best);
    descent_offer(search, other, search->best.cost);
}

/* Tries offsets on either side, in ever smaller steps from a frame down. */
static void scan_within_frames(descent *search)
{
    for (int halvings = 0; halvings < 7; halvings++) {
        guess middle = search->best;
        for (int side = -1; side <= 1; side += 2) {
            guess other = middle;
            other.offset += ldexp(side / middle.scene.fps, -halvings);
            descent_offer(search, other, search->best.cost);
        }
    }
}

/* The body trails the finger by 1 / grip, for which an offset makes up. So this scan keeps their sum. */
static void scan_tighter_grips(descent *search)
{
    guess other = search->best;
    double *grip = setting_in(&GRIP, &other), lag = other.offset + 1 / *grip;
    for (int i = 0; i < SCAN_POINTS && *grip * GRIP_RATIO <= GRIP.most; i++) {
        *grip *= GRIP_RATIO;
        other.offset = lag - 1 / *grip;
        descent_offer(search, other, search->best.cost);
    }
}

static void scan_offset(descent *search, double reach)
{
    guess other = search->best;
    if (!isfinite(descent_cost(search, &other)))
        return;
    double shift = matcher_best_shift(&search->match, fmax(-reach, -MOST_OFFSET - other.offset),
                                      fmin(reach, MOST_OFFSET - other.offset));
    other.offset += shift;
    if (shift != 0)
        descent_offer(search, other, search->best.cost);
}

/* Tries `count` values of a setting, each `ratio` times the one before. */
static void scan(descent *search, const setting *which, double first, double ratio, int count)
{
    guess other = search->best;
    for (int i = 0; i < count; i++) {
        *setting_in(which, &other) = first * pow(ratio, i);
        descent_offer(search, other, search->best.cost * (1 - 1e-6));
    }
}

/* The gain may be negative, as it is for a panorama that is seen from inside. */
static void scan_gain_and_ease(descent *search)
{
    scan(search, &GAIN, 1.0 / 16, 2, 8);
    scan(search, &GAIN, -0.25, 2, 4);
    if (physics_is_control(&search->best.scene.physics))
        scan(search, &EASE, 1, 0.5, 8);
}

/* A smaller ball and a lighter body both turn it farther, so a scan of one would only make up for the other. */
static void scan_radius_and_mass(descent *search, double ratio)
{
    enum { RADII = 4 };
    guess middle = search->best;
    for (int i = 0; i < RADII; i++) {
        guess best = search->best, start = middle;
        start.scene.ball_scale *= pow(ratio, i - (RADII - 1) / 2.0);
        *setting_in(&MASS, &start) *= middle.scene.ball_scale / start.scene.ball_scale;
        if (descent_offer(search, start, INFINITY))
            descent_run(search);
        descent_offer(search, best, search->best.cost);
    }
}

/* The damping and the window decide which multiple a coast ends on, so the cost has steps in them and no slope. Each
 * usual snap is therefore scanned. */
static void scan_snaps(descent *search, guess unsnapped)
{
    static const double degrees[] = { 180, 120, 90, 60, 45, 30, 15, 10 };
    unsnapped.offset = search->best.offset;
    *setting_in(&GAIN, &unsnapped) = *setting_in(&GAIN, &search->best);
    /* The log's extremes fall short of a multiple that a coast was still making for. */
    *setting_in(&LIMITS[0], &unsnapped) = -QS_NO_LIMIT;
    *setting_in(&LIMITS[1], &unsnapped) = QS_NO_LIMIT;
    for (size_t i = 0; i < COUNT_OF(degrees); i++) {
        guess best = search->best, start = unsnapped;
        *setting_in(&SNAP, &start) = degrees[i] / DEGREES;
        if (descent_offer(search, start, INFINITY)) {
            scan(search, &DAMPING, 0.5, 1.3, SCAN_POINTS);
            descent_run(search);
            scan(search, &WINDOW, 0.02, 1.17, SCAN_POINTS);
            scan(search, &DAMPING, 0.5, 1.3, SCAN_POINTS);
            descent_run(search);
        }
        descent_offer(search, best, search->best.cost * AS_GOOD);
    }
}

static void come_near(descent *search, double first_reach, const rests *lifts, bool wide)
{
    const physics_options *physics = &search->best.scene.physics;
    descent_use(search, BY_TURNS);
    guess from_first_row = search->best; /* many logs begin at the press */
    from_first_row.offset = search->match.log->rows[0].time;
    if (from_first_row.offset != 0 && fabs(from_first_row.offset) <= MOST_OFFSET)
        descent_offer(search, from_first_row, search->best.cost);
    scan_offset(search, first_reach);
    if (physics_on_screen(physics))
        scan_gain_and_ease(search);
    else if (wide && physics_uses(physics, "mass"))
        scan_radius_and_mass(search, M_SQRT2);
    else if (wide)
        scan(search, &RADIUS, 0.25, M_SQRT2, 10);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        descent_run(search);
        double before = search->best.cost;
        scan_offset(search, INFINITY);
        if (physics_uses(physics, "fps"))
            scan_within_frames(search);
        if (physics_on_screen(physics))
            scan_gain_and_ease(search);
        if (physics->spinner.drag == QS_DRAG_FLING) {
            scan_late_lift(search, lifts);
            scan(search, &WINDOW, 0.01, 1.13, 2 * SCAN_POINTS); /* A finger's jitter gives it many local minima. */
        }
        if (!(search->best.cost < before * WORTH_A_ROUND))
            break;
    }
}

/* Two models have a second local minimum. A loose grip on an early clock can pass for a tight one. Fling's damping has
 * no slope unless some stroke flings, but too many flings lead the offset astray, so the offset is kept near its
 * likeliest value. */
static void try_other_start(descent *search, guess start, const rests *lifts, bool wide)
{
    int32_t drag = start.scene.physics.spinner.drag;
    if (drag == QS_DRAG_GRIP && *setting_in(&GRIP, &search->best) < TIGHT_GRIP)
        *setting_in(&GRIP, &start) = TIGHT_GRIP;
    else if (drag == QS_DRAG_FLING)
        *setting_in(&LATE_LIFT, &start) = lift_after(lifts, lifts->count - 1);
    else
        return;
    guess first = search->best;
    double log_start = search->match.log->rows[0].time;
    start.offset = log_start > 0 && log_start <= MOST_OFFSET ? log_start : 0;
    search->best = start;
    come_near(search, USUAL_OFFSET, lifts, wide);
    descent_offer(search, first, search->best.cost);
    if (drag == QS_DRAG_GRIP) {
        double before = search->best.cost;
        scan_tighter_grips(search);
        if (search->best.cost < before)
            descent_run(search);
    }
}

/* A window's minima lie an event or two apart, and the damping makes up for much of a wrong one. Only a descent from
 * each tells them apart. */
static void try_nearby_windows(descent *search)
{
    static const double ratios[] = { 0.8, 0.88, 0.94, 1.06, 1.13, 1.25 };
    guess middle = search->best;
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        guess best = search->best, start = middle;
        *setting_in(&WINDOW, &start) *= ratios[i];
        descent_offer(search, start, INFINITY);
        descent_run(search);
        descent_offer(search, best, search->best.cost * AS_GOOD + ROUNDING);
    }
}

void explore(descent *search, const rests *lifts, bool wide)
{
    const guess start = search->best;
    const physics_options *physics = &start.scene.physics;
    *setting_in(&LATE_LIFT, &search->best) = 0;
    come_near(search, INFINITY, lifts, wide);
    try_other_start(search, start, lifts, wide);
    if (physics->spinner.drag == QS_DRAG_FLING)
        try_nearby_windows(search);
    if (wide && physics_uses(physics, "mass"))
        scan_radius_and_mass(search, 1.15);
    if (wide && physics->turntable)
        scan_snaps(search, start);
}
