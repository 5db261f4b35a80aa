/* A model is first fitted roughly to the log's turns, and then exactly to its orientations. Any setting that the fit
 * can do without is dropped. */
#include "qrotsim/fit/model.h"

#include <stdlib.h>

#include "qrotsim/fit/explore.h"
#include "qrotsim/fit/inspect.h"

enum { INDEPENDENT_ROWS = 100 };
static const double FASTEST_STEPPED = 300; /* rad/s */
static const double LEAST_NOISE = 1e-4 / DEGREES, DETERMINED_WITHIN = 0.05;
static const double FAR_OFF = 20 / DEGREES; /* an error at which orientations only mislead */
/* A clock offset, a limit or a starting pitch must be needed: the cost without it has to be this many times as high. */
static const double NEEDED = 1.5, UNNOTICED = 1e-3 / DEGREES;
/* An offset can also hide a wrong model's lag. It stands only if what is left is noise, or if it explains most. */
static const double OFFSET_NOISES = 3, OFFSET_EXPLAINS = 16;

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
    bool untold = from < value * (1 - DETERMINED_WITHIN) || to > value * (1 + DETERMINED_WITHIN);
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

/* A setting counts as determined if a change of 5% stands out from the error by two standard deviations. Errors in
 * nearby rows go together, so at most INDEPENDENT_ROWS count. A setting that is not determined goes back to its
 * default, where that does as well. */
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
        bool untold = !(DETERMINED_WITHIN * leverage[i] > 2 * noise) || at_bound;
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

/* An ease makes up for much of a wrong offset, so a wide search may end in a worse valley than the narrow one did. */
static void offer_narrow_fit(descent *search, const fit *narrow)
{
    guess other = search->best;
    other.offset = narrow->offset;
    *setting_in(&GAIN, &other) = narrow->scene.physics.spinner.gain;
    *setting_in(&EASE, &other) = narrow->scene.physics.spinner.ease;
    if (descent_offer(search, other, search->best.cost))
        descend_if_near(search);
}

static void settle(descent *search, guess plain, const fit *narrow)
{
    const physics_options *physics = &search->best.scene.physics;
    descent_use(search, BY_ORIENTATION);
    descend_if_near(search);
    if (narrow && physics_is_control(physics) && isfinite(narrow->error))
        offer_narrow_fit(search, narrow);
    for (int round = 0; round < 2 && !isnan(search->match.frame_time) && search->best.cost < FAR_OFF * FAR_OFF; round++)
        scan_frame_phase(search);
    settle_offset(search);
    if (physics_is_control(physics)) {
        guess undamped = search->best;
        *setting_in(&EASE, &undamped) = 1;
        descent_offer(search, undamped, as_good_as(&search->best));
    }
    if (narrow && physics_uses(physics, "tilt"))
        drop_unless_needed(search, &TILT, 0, NEEDED);
    if (!physics_uses(physics, "yaw-limits"))
        return;
    for (size_t i = 0; narrow && i < COUNT_OF(LIMITS); i++)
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
    } else if (isfinite(result->error)) {
        /* The first row gave the starting yaw, but the body may have turned a little by then. */
        double twist = remainder(2 * atan2(start.y, start.w), 2 * M_PI);
        double unseen = result->error + UNNOTICED;
        twist = hypot(start.x, start.z) < unseen && physics->spinner.snap == 0 ? twist : 0;
        result->own_turn = twist == 0 && rotation_angle(start) > unseen;
        physics->start.yaw += twist;
        physics->spinner.yaw_limits[0] += twist;
        physics->spinner.yaw_limits[1] += twist;
    }
    log_set_frames(&result->scene, search->match.frame_time - result->offset);
}

bool fit_model(const scenario *scene, const stored_log *log, const fit *narrow, fit *result, qs_error *err)
{
    bool wide = narrow != NULL;
    descent search;
    rests lifts = { 0 };
    pose_problem(&search, scene, log, wide);
    const guess start = search.best;
    bool ok = descent_open(&search, log, err) && find_rests(&lifts, scene->trace, err);
    if (ok) {
        explore(&search, &lifts, wide);
        settle(&search, (guess){ .scene = *scene }, narrow);
        *result = (fit){ 0 };
        judge(&search, &start, &lifts, result);
        conclude(&search, result);
    }
    free(lifts.seconds);
    descent_close(&search);
    return ok;
}
