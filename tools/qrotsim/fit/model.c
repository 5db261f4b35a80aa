/* Each model is first brought near by its turns, and then settled by its orientations. What has no useful slope is
 * scanned between descents: the clock's offset, and fling's window and late lift. */
#include "qrotsim/fit/model.h"

#include "common/allocate.h"
#include "qrotsim/fit/inspect.h"

#define IN_SPINNER(field) offsetof(guess, scene.physics.spinner.field)
#define AN_ANGLE .least = -QS_NO_LIMIT, .most = QS_NO_LIMIT, .unit = 0.5

/* The bounds keep a replay quick. Past them a model is as good as `direct`, or spins too fast to log. */
static const setting DAMPING = { "damping", IN_SPINNER(damping), .floor = 0.05, .most = 200 };
static const setting GRIP = { "grip", IN_SPINNER(grip), .least = 0.05, .most = 1000 };
static const setting MASS = { "mass", IN_SPINNER(mass), .least = 1e-4, .most = 1e4 };
static const setting WINDOW = { "window", IN_SPINNER(fling_window), .least = 0.002, .most = 1 };
static const setting LATE_LIFT = { "late-lift", IN_SPINNER(fling_late_lift), .most = INFINITY };
static const setting GAIN = { "gain", IN_SPINNER(gain), .least = -1000, .most = 1000 };
static const setting EASE = { "ease", IN_SPINNER(ease), .floor = 0.001, .most = 1 };
static const setting RADIUS = { "ball-radius", offsetof(guess, scene.ball_scale), .least = 0.1, .most = 10 };
static const setting SNAP = { NULL, IN_SPINNER(snap), AN_ANGLE };
static const setting TILT = { NULL, IN_SPINNER(tilt), .most = 1.5, .unit = 0.5 };
static const setting START_PITCH = { NULL, offsetof(guess, scene.physics.start.pitch), AN_ANGLE };
static const setting LIMITS[] = { { NULL, IN_SPINNER(yaw_limits[0]), AN_ANGLE },
                                  { NULL, IN_SPINNER(yaw_limits[1]), AN_ANGLE },
                                  { NULL, IN_SPINNER(pitch_limits[0]), AN_ANGLE },
                                  { NULL, IN_SPINNER(pitch_limits[1]), AN_ANGLE } };
static const double FASTEST_STEPPED = 300; /* rad/s */
static const double TIGHT_GRIP = 150, GRIP_RATIO = 1.4, USUAL_OFFSET = 0.05;

enum { MOST_ROUNDS = 4, SCAN_POINTS = 16, INDEPENDENT_ROWS = 100 };
static const double WORTH_A_ROUND = 0.9; /* of the cost before */
static const double AS_GOOD = 1.02;      /* likewise */
static const double ROUNDING = 1e-16;    /* a cost */
static const double LEAST_NOISE = 1e-4 / DEGREES, TOLD_WITHIN = 0.05;
static const double FAR_OFF = 20 / DEGREES; /* an error at which orientations only mislead */
/* A clock offset, a limit or a starting pitch must be needed: the cost without it has to be this many times as high. */
static const double NEEDED = 1.5, UNNOTICED = 1e-3 / DEGREES;
/* An offset can also hide a wrong model's lag. It stands only if what is left is noise, or if it explains most. */
static const double OFFSET_NOISES = 3, OFFSET_EXPLAINS = 16;

/* How long each stroke's finger rests before it lifts, in order. Only which of these it passes matters to a late lift.
 */
typedef struct rests {
    double *seconds;
    size_t count;
} rests;

static bool find_rests(rests *self, const recording *trace, qs_error *err)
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

/* A late lift that lets rests 0 to `last` fling. */
static double lift_after(const rests *self, size_t last)
{
    return last + 1 < self->count ? (self->seconds[last] + self->seconds[last + 1]) / 2 : 1.5 * self->seconds[last];
}

/* Coarsely over all the rests, and then finely round the best. */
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

/* The damping and the window choose among the multiples, which gives them steps and not slopes. */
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

/* Two models have a second valley. A loose grip on an early clock can pass for a tight one. And fling's damping has no
 * slope unless some stroke flings, while too many that do lead the offset astray, so it stays near the
 * likeliest. */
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

static double as_good_as(const guess *best)
{
    return best->cost * AS_GOOD + ROUNDING;
}

static void add_late_lift(fit *result, guess *best, const rests *lifts)
{
    double value = *setting_in(&LATE_LIFT, best);
    size_t last = 0;
    while (last + 1 < lifts->count && lifts->seconds[last + 1] <= value + 1e-9)
        last++;
    double from = lifts->seconds[last], to = last + 1 < lifts->count ? lifts->seconds[last + 1] : INFINITY;
    bool untold = from < value * (1 - TOLD_WITHIN) || to > value * (1 + TOLD_WITHIN);
    result->settings[result->setting_count++] = (found_setting){ LATE_LIFT.name, value, untold, from, to };
}

static void prefer_default(descent *search, const setting *which, guess defaults)
{
    guess other = search->best;
    *setting_in(which, &other) = *setting_in(which, &defaults);
    descent_offer(search, other, as_good_as(&search->best));
}

static void descend_if_near(descent *search)
{
    if (search->best.cost < FAR_OFF * FAR_OFF)
        descent_run(search);
}

/* Fixes an unknown at a plain value, unless the log needs another. The others may make up for the change. */
static void drop_unless_needed(descent *search, const setting *which, double plain, double times_the_cost)
{
    descent with = *search;
    guess without = search->best;
    *setting_in(which, &without) = plain;
    descent_fix(search, which);
    bool plays = descent_offer(search, without, INFINITY);
    if (plays && search->best.cost > as_good_as(&with.best))
        descend_if_near(search);
    if (plays && search->best.cost <= with.best.cost * times_the_cost + UNNOTICED * UNNOTICED)
        return;
    *search = with;
    descent_use(search, BY_ORIENTATION);
}

/* Each event that falls into the wrong frame leaves a step in the cost, and no slope leads to the narrow floor. */
static void scan_frame_phase(descent *search)
{
    enum { SIDE = 12, PASSES = 3 };
    double before = search->best.cost;
    for (int pass = 0; pass < PASSES && search->best.cost > UNNOTICED * UNNOTICED; pass++) {
        guess other = search->best;
        double middle = other.offset, step = pow(SIDE / 2.0, -pass) / (2 * SIDE * other.scene.fps);
        for (int i = -SIDE; i <= SIDE; i++) {
            other.offset = middle + i * step;
            descent_offer(search, other, search->best.cost * (1 - 1e-6));
        }
    }
    if (search->best.cost < before)
        descent_run(search);
}

/* Any offset within a frame or so does the same for a control, and the likeliest has a frame at the press. */
static void settle_offset(descent *search)
{
    guess aligned = search->best;
    double frame_time = search->match.frame_time, period = 1 / aligned.scene.fps;
    for (int later = 0; later <= 1 && !isnan(frame_time); later++) {
        aligned.offset = frame_time + (floor((search->best.offset - frame_time) / period) + later) * period;
        if (descent_offer(search, aligned, as_good_as(&search->best)))
            break;
    }
    bool is_noise =
        sqrt(search->best.cost) <= OFFSET_NOISES * matcher_noise(&search->match, search->residuals) + UNNOTICED;
    drop_unless_needed(search, &OFFSET, 0, is_noise ? NEEDED : OFFSET_EXPLAINS);
}

/* A setting is told if a change of 5% stands out from the error by two standard deviations. Errors in nearby rows go
 * together, so only so many count. One that is not told goes back to its default, where that does as well. */
static void judge(descent *search, const guess *defaults, const rests *lifts, fit *result)
{
    double leverage[MOST_UNKNOWNS] = { 0 }, rows = fmin((double)search->match.log->count, INDEPENDENT_ROWS);
    if (isfinite(search->best.cost))
        descent_leverage(search, leverage);
    double noise = fmax(sqrt(search->best.cost), LEAST_NOISE) / sqrt(rows);
    for (size_t i = 0; i < search->count; i++) {
        const setting *which = search->unknowns[i];
        if (which == &OFFSET || !which->name)
            continue;
        double value = *setting_in(which, &search->best);
        bool at_bound = which != &EASE && (value == which->most || (value == which->least && value > 0));
        bool untold = !(TOLD_WITHIN * leverage[i] > 2 * noise) || at_bound;
        if (untold && search->best.cost < FAR_OFF * FAR_OFF)
            prefer_default(search, which, *defaults);
        double unit = which == &RADIUS ? defaults->scene.trace->geometry.surface.ball_radius : 1;
        result->settings[result->setting_count++] =
            (found_setting){ which->name, unit * *setting_in(which, &search->best), untold, 0, 0 };
    }
    if (defaults->scene.physics.spinner.drag == QS_DRAG_FLING) {
        prefer_default(search, &LATE_LIFT, *defaults);
        add_late_lift(result, &search->best, lifts);
    }
    if (physics_uses(&defaults->scene.physics, "fps"))
        result->settings[result->setting_count++] = (found_setting){ .name = "fps", .value = defaults->scene.fps };
}

/* Lists the unknowns, and sets `best` to where the search starts. Limits start at the log's own extremes. */
static void pose_problem(descent *search, const scenario *scene, const stored_log *log, bool wide)
{
    static const setting *const smooth[] = { &GAIN, &EASE, &DAMPING, &WINDOW, &MASS, &GRIP };
    *search = (descent){ .best.scene = *scene, .unknowns = { &OFFSET }, .count = 1 };
    physics_options *physics = &search->best.scene.physics;
    qs_spinner_opts *opts = &physics->spinner;
    opts->max_speed = opts->drag == QS_DRAG_FLING ? opts->max_speed : FASTEST_STEPPED;
    opts->ease = opts->drag == QS_DRAG_ORBIT ? QS_ORBIT_EASE : QS_TRACKBALL_EASE;
    bool glides = opts->drag != QS_DRAG_DIRECT || (wide && physics->turntable); /* `direct` does so only to a snap. */
    for (size_t i = 0; i < COUNT_OF(smooth); i++) {
        if (physics_uses(physics, smooth[i]->name) && (smooth[i] != &DAMPING || glides))
            search->unknowns[search->count++] = smooth[i];
    }
    if (physics_uses(physics, "yaw-limits")) {
        double unused[2];
        find_log_angles(log, &physics->start, wide ? opts->yaw_limits : unused, wide ? opts->pitch_limits : unused);
        search->unknowns[search->count++] = &START_PITCH;
        for (size_t i = 0; wide && i < COUNT_OF(LIMITS); i++)
            search->unknowns[search->count++] = &LIMITS[i];
    } else if (wide && physics_uses(physics, "tilt")) {
        opts->tilt = TILT.unit; /* At 0 it has no slope. */
        search->unknowns[search->count++] = &TILT;
    } else if (wide) {
        search->best.scene.ball_scale = 1;
        search->unknowns[search->count++] = &RADIUS;
    }
}

static void settle(descent *search, guess plain, bool wide)
{
    const physics_options *physics = &search->best.scene.physics;
    descent_use(search, BY_ORIENTATION);
    descend_if_near(search);
    for (int round = 0; round < 2 && !isnan(search->match.frame_time) && search->best.cost < FAR_OFF * FAR_OFF; round++)
        scan_frame_phase(search);
    settle_offset(search);
    if (physics_is_control(physics)) {
        guess undamped = search->best;
        *setting_in(&EASE, &undamped) = 1;
        descent_offer(search, undamped, as_good_as(&search->best));
    }
    if (wide && physics_uses(physics, "tilt"))
        drop_unless_needed(search, &TILT, 0, NEEDED);
    if (!physics_uses(physics, "yaw-limits"))
        return;
    for (size_t i = 0; wide && i < COUNT_OF(LIMITS); i++)
        drop_unless_needed(search, &LIMITS[i], *setting_in(&LIMITS[i], &plain), NEEDED);
    drop_unless_needed(search, &START_PITCH, 0, NEEDED);
    if (physics->spinner.drag == QS_DRAG_DIRECT && physics->spinner.snap == 0)
        descent_fix(search, &DAMPING);
}

static void conclude(descent *search, fit *result)
{
    descent_use(search, BY_ORIENTATION);
    result->scene = search->best.scene;
    result->offset = search->best.offset;
    result->error = sqrt(search->best.cost);
    result->noise = isfinite(result->error) ? matcher_noise(&search->match, search->residuals) : INFINITY;
    for (size_t i = 0; i < search->match.log->count; i++)
        result->worst = fmax(result->worst, vector_length(search->residuals[i]));
    physics_options *physics = &result->scene.physics;
    rotation start = search->match.mean_start;
    if (isfinite(result->error) && !physics_uses(physics, "yaw-limits")) {
        physics->start.base = start;
    } else if (isfinite(result->error) && physics->spinner.snap == 0) {
        /* The first row gave the starting yaw, but the body may have turned a little by then. */
        double twist = remainder(2 * atan2(start.y, start.w), 2 * M_PI);
        twist = hypot(start.x, start.z) < result->error + UNNOTICED ? twist : 0;
        physics->start.yaw += twist;
        physics->spinner.yaw_limits[0] += twist;
        physics->spinner.yaw_limits[1] += twist;
    }
    log_set_frames(&result->scene, search->match.frame_time - result->offset);
}

bool fit_model(const scenario *scene, const stored_log *log, bool wide, fit *result, qs_error *err)
{
    descent search;
    rests lifts = { 0 };
    pose_problem(&search, scene, log, wide);
    const guess start = search.best;
    bool ok = descent_open(&search, log, err) && find_rests(&lifts, scene->trace, err);
    if (ok) {
        *setting_in(&LATE_LIFT, &search.best) = 0;
        come_near(&search, INFINITY, &lifts, wide);
        try_other_start(&search, start, &lifts, wide);
        if (scene->physics.spinner.drag == QS_DRAG_FLING)
            try_nearby_windows(&search);
        if (wide && physics_uses(&scene->physics, "mass"))
            scan_radius_and_mass(&search, 1.15);
        if (wide && scene->physics.turntable)
            scan_snaps(&search, start);
        settle(&search, (guess){ .scene = *scene }, wide);
        *result = (fit){ 0 };
        judge(&search, &start, &lifts, result);
        conclude(&search, result);
    }
    free(lifts.seconds);
    descent_close(&search);
    return ok;
}
