/* The search widens only while nothing explains the log: first to more settings, and then to the log's inverse. */
#include "qrotsim/fit/search.h"

#include "common/allocate.h"
#include "common/progress.h"
#include "qrotsim/fit/inspect.h"

enum { USUAL_RATES = 4, RATES = 7 };
static const double DIRECT_MARGIN = 1.5;
static const double WORTH_MORE_SETTINGS = 0.7; /* of the error without them */
/* A match leaves no more than a few times the noise, or an angle that nobody could see. */
static const double MATCH_NOISES = 3, UNSEEN = 0.05 / DEGREES, MATCH_SHARE = 0.1; /* of the log's spread */
static const double NOISE_SHARE = 0.5; /* of the spread, past which a log is too noisy to show any motion */
static const double ONLY_NOISE = 1.4, OVER_NOISE = 0.2 / DEGREES, LARGE_ERROR = 2 / DEGREES, ROUNDING = 1e-3 / DEGREES;

/* The models are listed from the simplest, which wins a tie. */
static const struct {
    int32_t drag;
    bool turntable;
} models[] = {
    { QS_DRAG_DIRECT, false }, { QS_DRAG_ORBIT, false }, { QS_DRAG_TRACKBALL, false },
    { QS_DRAG_DIRECT, true },  { QS_DRAG_FLING, false }, { QS_DRAG_FLING, true },
    { QS_DRAG_TORQUE, false }, { QS_DRAG_GRIP, false },  { QS_DRAG_PER_FRAME, false },
};

/* A model at one frame rate, and its best fit so far. */
typedef struct candidate {
    scenario scene;
    bool rare_rate;
    fit best;
} candidate;

typedef struct search {
    stored_log *log;
    bool inverse; /* whether `log` is now the inverse of the file */
    candidate candidates[COUNT_OF(models) * RATES];
    int count;
} search;

static void list_candidates(search *self, const scenario *start, double log_rate)
{
    const double rates[RATES] = { start->fps > 0 ? start->fps : log_rate, 60, 30, 120, 75, 90, 144 };
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        scenario scene = *start;
        scene.physics.spinner.drag = models[i].drag;
        scene.physics.turntable = models[i].turntable;
        for (size_t j = 0; j < (start->fps == 0 && physics_uses(&scene.physics, "fps") ? RATES : 1); j++) {
            scene.fps = rates[j];
            if (j == 0 || rates[j] != rates[0])
                self->candidates[self->count++] =
                    (candidate){ scene, j >= USUAL_RATES, { .scene = scene, .error = INFINITY, .noise = INFINITY } };
        }
    }
}

static void invert(search *self)
{
    log_invert(self->log);
    self->inverse = !self->inverse;
}

static const fit *nearest(const search *self)
{
    const fit *best = &self->candidates->best;
    for (const candidate *at = self->candidates; at < self->candidates + self->count; at++)
        best = at->best.error < best->error ? &at->best : best;
    return best;
}

typedef enum stage { PLAIN, WIDE_CONTROLS, WIDE_FOLLOWERS, WIDE_OTHERS, RARE_RATES } stage;

static bool takes_part(const candidate *at, stage now, int32_t nearest_drag)
{
    const scenario *scene = &at->scene;
    const physics_options *physics = &scene->physics;
    if (at->rare_rate || now == RARE_RATES)
        return at->rare_rate && now == RARE_RATES && physics->spinner.drag == nearest_drag;
    bool follows =
        !physics->turntable && (physics->spinner.drag == QS_DRAG_DIRECT || physics->spinner.drag == QS_DRAG_FLING);
    bool has_more = physics_on_screen(physics) || scene->trace->geometry.radius_from != FROM_FLAG;
    return now == PLAIN || (has_more && now == (physics_is_control(physics) ? WIDE_CONTROLS
                                                : follows                   ? WIDE_FOLLOWERS
                                                                            : WIDE_OTHERS));
}

/* `margin` is how much better a fit must be to replace the one before. */
static bool fit_all(search *self, stage now, double margin, qs_error *err)
{
    int failures = 0;
    int32_t nearest_drag = nearest(self)->scene.physics.spinner.drag;
    progress_begin("models", (uint64_t)self->count);
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
    for (int i = self->count - 1; i >= 0; i--) { /* The slowest come last in the list. */
        candidate *at = &self->candidates[i];
        fit found = { .error = INFINITY };
        failures += takes_part(at, now, nearest_drag) &&
                    !fit_model(&at->scene, self->log, now == PLAIN ? NULL : &at->best, &found, NULL);
        found.inverse = self->inverse;
        if (found.error + ROUNDING < at->best.error * margin)
            at->best = found;
        progress_advance(1);
    }
    progress_end();
    return !failures || tool_out_of_memory(err);
}

/* A wrong model can only add to the noise that it leaves, so the least noise of any fit is the log's own. */
static double least_noise(const search *self)
{
    double noise = INFINITY;
    for (const candidate *at = self->candidates; at < self->candidates + self->count; at++)
        noise = fmin(noise, at->best.noise);
    return isfinite(noise) ? noise : 0;
}

static bool leaves_only(const search *self, double noises)
{
    return nearest(self)->error <= noises * least_noise(self) + ROUNDING;
}

/* Under any model the body turns roughly with the finger, which tells a camera's log from an object's. */
static bool choose_likelier_way(search *self, qs_error *err)
{
    double costs[2];
    for (int way = 0; way < 2; way++) {
        matcher match;
        bool ok = matcher_open(&match, self->log, &self->candidates->scene, err);
        if (ok && isfinite(matcher_compare(&match, &self->candidates->scene, 0, BY_TURNS, NULL)))
            costs[way] = matcher_compare(&match, &self->candidates->scene,
                                         matcher_best_shift(&match, -MOST_OFFSET, MOST_OFFSET), BY_TURNS, NULL);
        else
            costs[way] = INFINITY;
        matcher_close(&match);
        if (!ok)
            return false;
        invert(self);
    }
    if (costs[1] < costs[0])
        invert(self);
    return true;
}

/* The models that are quickest to search go first. Frames at a wrong rate leave steps that pass for noise, so a model
 * that has frames tries the rarer rates unless it is exact. */
static bool widen(search *self, qs_error *err)
{
    for (stage now = WIDE_CONTROLS; now <= WIDE_OTHERS && !leaves_only(self, ONLY_NOISE); now++) {
        if (!fit_all(self, now, WORTH_MORE_SETTINGS, err))
            return false;
    }
    return nearest(self)->error <= UNSEEN || fit_all(self, RARE_RATES, 1, err);
}

static bool search_both_ways(search *self, qs_error *err)
{
    if (!choose_likelier_way(self, err) || !fit_all(self, PLAIN, 1, err) || !widen(self, err))
        return false;
    if (leaves_only(self, MATCH_NOISES) || nearest(self)->error < LARGE_ERROR)
        return true;
    invert(self);
    if (!fit_all(self, PLAIN, WORTH_MORE_SETTINGS, err))
        return false;
    if (nearest(self)->inverse == self->inverse)
        return widen(self, err);
    invert(self);
    return true;
}

static bool find_spread(const stored_log *log, double *spread, qs_error *err)
{
    matcher match;
    bool ok = matcher_open(&match, log, NULL, err);
    *spread = ok ? matcher_spread(&match) : 0;
    matcher_close(&match);
    return ok;
}

double fit_degrees(double radians)
{
    double degrees = radians * DEGREES, unit = pow(10, fmax(floor(log10(degrees)) - 2, -5));
    return isfinite(degrees) ? round(degrees / unit) * unit : degrees;
}

/* `direct` on the ball is the limit of several models, so none goes before it just by smoothing over rounded times. */
static bool goes_before(const fit *later, const fit *earlier)
{
    const physics_options *physics = &earlier->scene.physics;
    bool favoured = earlier->matches && physics->spinner.drag == QS_DRAG_DIRECT && !physics->turntable;
    return fit_degrees(later->error) * (favoured ? DIRECT_MARGIN : 1) < fit_degrees(earlier->error);
}

static void rank(search *self, findings *found)
{
    fit ranked[COUNT_OF(self->candidates)];
    found->noise = least_noise(self);
    for (int i = 0; i < self->count; i++) {
        fit *next = &self->candidates[i].best;
        /* Beside much noise, as from few rows or an uneven clock, a wrong law leaves little more than the right one. */
        double allowed = fmax(fmin(MATCH_NOISES * found->noise, ONLY_NOISE * found->noise + OVER_NOISE), UNSEEN);
        double unexplained = sqrt(fmax(next->error * next->error - found->noise * found->noise, 0));
        next->matches = found->spread >= STILL && next->error <= allowed &&
                        unexplained <= MATCH_SHARE * found->spread && next->error <= NOISE_SHARE * found->spread;
        int place = i;
        for (; place > 0 && goes_before(next, &ranked[place - 1]); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = *next;
    }
    bool listed[DRAG_COUNT] = { false };
    for (int i = 0, count = 0; i < self->count; i++) {
        int32_t drag = ranked[i].scene.physics.spinner.drag;
        if (!listed[drag])
            found->fits[count++] = ranked[i];
        listed[drag] = true;
    }
}

bool fit_search(const scenario *start, stored_log *log, findings *found, qs_error *err)
{
    *found = (findings){ 0 };
    search *self = allocate_zeroed(1, sizeof *self, err);
    double rate;
    bool ok = self && find_log_rate(log, &rate, err) && drop_stray_rows(log, NULL, 0, &found->stray_rows, err);
    for (int round = 0; ok && round < 2; round++) {
        size_t before = found->stray_rows;
        self->log = log;
        self->count = 0;
        list_candidates(self, start, rate);
        ok = search_both_ways(self, err) &&
             (round > 0 || drop_stray_rows(log, &nearest(self)->scene, nearest(self)->offset, &found->stray_rows, err));
        if (found->stray_rows == before)
            break;
    }
    ok = ok && find_spread(log, &found->spread, err);
    if (ok) {
        rank(self, found);
        found->one_axis = has_one_axis(log, start->trace);
    }
    free(self);
    return ok;
}
