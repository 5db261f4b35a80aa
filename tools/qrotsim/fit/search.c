/* Each model is first brought near by its turns, and then settled by its orientations. What has no useful slope is
 * scanned between descents: the clock's offset, and fling's window and late lift. */
#include "qrotsim/fit/search.h"

#include "common/allocate.h"
#include "common/progress.h"
#include "qrotsim/fit/descent.h"

#define IN_SPINNER(field) offsetof(qs_spinner_opts, field)

/* The bounds keep a replay quick. Past them a model is as good as `direct`, or spins too fast to log. */
static const setting DAMPING = { "damping", IN_SPINNER(damping), 0.05, 0, 200 };
static const setting GRIP = { "grip", IN_SPINNER(grip), 0, 0.05, 1000 };
static const setting MASS = { "mass", IN_SPINNER(mass), 0, 1e-4, 1e4 };
static const setting WINDOW = { "window", IN_SPINNER(fling_window), 0, 0.002, 1 };
static const setting LATE_LIFT = { "late-lift", IN_SPINNER(fling_late_lift), 0, 0, INFINITY };
static const double FASTEST_STEPPED = 300; /* rad/s */
static const double TIGHT_GRIP = 150, GRIP_RATIO = 1.4, USUAL_OFFSET = 0.05;
static const double DIRECT_MARGIN = 1.5;

/* From the simplest, which wins a tie. */
static const struct {
    int32_t drag;
    const setting *settings[MOST_SETTINGS];
} models[DRAG_COUNT] = {
    { QS_DRAG_DIRECT, { NULL } },
    { QS_DRAG_FLING, { &DAMPING, &WINDOW } },
    { QS_DRAG_TORQUE, { &DAMPING, &MASS } },
    { QS_DRAG_GRIP, { &DAMPING, &GRIP } },
    { QS_DRAG_PER_FRAME, { &DAMPING, &MASS } },
};

enum { MOST_ROUNDS = 4, SCAN_POINTS = 16, INDEPENDENT_ROWS = 100 };
static const double WORTH_A_ROUND = 0.9; /* of the cost before */
static const double AS_GOOD = 1.02;      /* likewise */
static const double ROUNDING = 1e-16;    /* a cost */
static const double LEAST_NOISE = 1e-4 / DEGREES, TOLD_WITHIN = 0.05;
static const double FAR_OFF = 20 / DEGREES;                       /* an error at which orientations only mislead */
static const double MATCH_ANGLE = 2 / DEGREES, MATCH_SHARE = 0.1; /* of the log's spread */

/* How long each stroke's finger rests before it lifts, in order. Only which of these it passes matters to a late lift.
 */
typedef struct rests {
    double *seconds;
    size_t count;
} rests;

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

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

/* A finger's jitter gives the window many local minima. */
static void scan_window(descent *search)
{
    guess other = search->best;
    for (int i = 0; i < 2 * SCAN_POINTS; i++) {
        *setting_in(&WINDOW, &other) = 0.01 * pow(1.13, i);
        descent_offer(search, other, search->best.cost * (1 - 1e-6));
    }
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

static void come_near(descent *search, double first_reach, const rests *lifts)
{
    int32_t drag = search->best.scene.physics.spinner.drag;
    descent_use(search, BY_TURNS);
    guess from_first_row = search->best; /* many logs begin at the press */
    from_first_row.offset = search->match.log->rows[0].time;
    if (from_first_row.offset != 0 && fabs(from_first_row.offset) <= MOST_OFFSET)
        descent_offer(search, from_first_row, search->best.cost);
    scan_offset(search, first_reach);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        descent_run(search);
        double before = search->best.cost;
        scan_offset(search, INFINITY);
        if (drag == QS_DRAG_PER_FRAME)
            scan_within_frames(search);
        if (drag == QS_DRAG_FLING) {
            scan_late_lift(search, lifts);
            scan_window(search);
        }
        if (!(search->best.cost < before * WORTH_A_ROUND))
            break;
    }
}

/* Two models have a second valley. A loose grip on an early clock can pass for a tight one. And fling's damping has no
 * slope unless some stroke flings, while too many that do lead the offset astray, so it stays near the
 * likeliest. */
static void try_other_start(descent *search, guess start, const rests *lifts)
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
    come_near(search, USUAL_OFFSET, lifts);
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

/* A setting is told if a change of 5% stands out from the error by two standard deviations. Errors in nearby rows go
 * together, so only so many count. One that is not told goes back to its default, where that does as well. */
static void judge(descent *search, const guess *defaults, const rests *lifts, fit *result)
{
    double leverage[MOST_SETTINGS] = { 0 }, rows = fmin((double)search->match.log->count, INDEPENDENT_ROWS);
    if (isfinite(search->best.cost))
        descent_leverage(search, leverage);
    double noise = fmax(sqrt(search->best.cost), LEAST_NOISE) / sqrt(rows);
    for (size_t i = 0; i < search->setting_count; i++) {
        const setting *which = search->settings[i];
        double value = *setting_in(which, &search->best);
        bool untold =
            !(TOLD_WITHIN * leverage[i] > 2 * noise) || value == which->most || (value == which->least && value > 0);
        if (untold && search->best.cost < FAR_OFF * FAR_OFF)
            prefer_default(search, which, *defaults);
        result->settings[result->setting_count++] =
            (found_setting){ which->name, *setting_in(which, &search->best), untold, 0, 0 };
    }
    if (defaults->scene.physics.spinner.drag == QS_DRAG_FLING) {
        prefer_default(search, &LATE_LIFT, *defaults);
        add_late_lift(result, &search->best, lifts);
    }
    if (defaults->scene.physics.spinner.drag == QS_DRAG_PER_FRAME)
        result->settings[result->setting_count++] = (found_setting){ .name = "fps", .value = defaults->scene.fps };
}

/* Differences below this are no reason to prefer a model. */
static double rounded(double degrees)
{
    double unit = pow(10, fmax(floor(log10(degrees)) - 2, -5));
    return isfinite(degrees) ? round(degrees / unit) * unit : degrees;
}

static bool fit_model(size_t model, scenario scene, const stored_log *log, const rests *lifts, fit *result,
                      qs_error *err)
{
    qs_spinner_opts *opts = &scene.physics.spinner;
    opts->drag = models[model].drag;
    opts->max_speed = opts->drag == QS_DRAG_FLING ? opts->max_speed : FASTEST_STEPPED;
    const guess defaults = { .scene = scene };
    descent search = { .settings = models[model].settings, .best = defaults };
    search.setting_count = search.settings[0] ? MOST_SETTINGS : 0;
    bool ok = descent_open(&search, log, err);
    if (ok) {
        *setting_in(&LATE_LIFT, &search.best) = 0;
        come_near(&search, INFINITY, lifts);
        try_other_start(&search, defaults, lifts);
        if (opts->drag == QS_DRAG_FLING)
            try_nearby_windows(&search);
        descent_use(&search, BY_ORIENTATION);
        if (search.best.cost < FAR_OFF * FAR_OFF)
            descent_run(&search);
        guess on_time = search.best;
        on_time.offset = 0;
        descent_offer(&search, on_time, search.best.cost + ROUNDING);
        *result = (fit){ 0 };
        judge(&search, &defaults, lifts, result);
        double error = sqrt(search.best.cost), spread = matcher_spread(&search.match, search.residuals);
        result->scene = search.best.scene;
        result->offset = search.best.offset;
        result->error = rounded(error * DEGREES);
        result->matches = error <= fmin(MATCH_ANGLE, MATCH_SHARE * spread + 1e-12);
    }
    descent_close(&search);
    return ok;
}

/* An app logs once a frame, but drops some, and rounds its times. So this is the mean of the steps near the median. */
static bool find_log_rate(const stored_log *log, double *rate, qs_error *err)
{
    size_t count = log->count - 1, near = 0;
    double *steps = allocate_zeroed(count, sizeof *steps, err), sum = 0;
    if (!steps)
        return false;
    for (size_t i = 0; i < count; i++)
        steps[i] = log->rows[i + 1].time - log->rows[i].time;
    qsort(steps, count, sizeof *steps, compare_numbers);
    for (size_t i = 0; i < count; i++) {
        bool counts = fabs(steps[i] - steps[count / 2]) <= 0.3 * steps[count / 2];
        sum += counts ? steps[i] : 0;
        near += counts;
    }
    free(steps);
    *rate = fmin(fmax(round((double)near / sum), 1), 1000);
    return true;
}

/* Best first. `direct` is every other model's limit, so none goes before it just by smoothing over rounded times. */
static void rank(const fit *results, fit fits[DRAG_COUNT])
{
    for (size_t i = 0; i < DRAG_COUNT; i++) {
        size_t place = i;
        for (; place > 0; place--) {
            const fit *ahead = &fits[place - 1];
            bool favoured = ahead->matches && ahead->scene.physics.spinner.drag == QS_DRAG_DIRECT;
            if (ahead->error <= results[i].error * (favoured ? DIRECT_MARGIN : 1))
                break;
            fits[place] = *ahead;
        }
        fits[place] = results[i];
    }
}

bool fit_search(const scenario *start, const stored_log *log, fit fits[DRAG_COUNT], qs_error *err)
{
    /* There is a job for each model, and for each further rate of the last, which is per-frame. */
    enum { PER_FRAME = DRAG_COUNT - 1, RATES = 4 };
    double rates[RATES] = { start->fps > 0 ? start->fps : 60, 30, 120 };
    rests lifts;
    if (!find_log_rate(log, &rates[RATES - 1], err) || !find_rests(&lifts, start->trace, err))
        return false;
    bool odd_rate = rates[3] != rates[0] && rates[3] != rates[1] && rates[3] != rates[2];
    int jobs = start->fps > 0 ? DRAG_COUNT : PER_FRAME + RATES - !odd_rate, failures = 0;
    fit results[PER_FRAME + RATES];
    progress_begin("models", (uint64_t)jobs);
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
    for (int job = 0; job < jobs; job++) {
        size_t model = job < PER_FRAME ? job : PER_FRAME;
        scenario scene = *start;
        scene.fps = rates[job - model];
        qs_error unused;
        failures += !fit_model(model, scene, log, &lifts, &results[job], &unused);
        progress_advance(1);
    }
    progress_end();
    free(lifts.seconds);
    if (failures)
        return tool_out_of_memory(err);
    for (int job = DRAG_COUNT; job < jobs; job++) {
        if (results[job].error < results[PER_FRAME].error)
            results[PER_FRAME] = results[job];
    }
    rank(results, fits);
    return true;
}
