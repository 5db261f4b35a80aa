/* --expect-log. The motion is sampled at the log's own times, so the log may be of another frame rate. */
#include <math.h>

#include "qrotsim/fit/inspect.h"
#include "qrotsim/fit/residuals.h"

static const double TIME_SLACK = 1e-6; /* for a log whose times were rounded */

typedef struct comparison {
    playback play;
    scenario scene;
    bool framewise, of_app;
    double max_angle;
    size_t count, failures;
    double first_failure, worst_time, worst_angle;
} comparison;

static bool compare_at(comparison *self, double time, const log_row *row, qs_error *err)
{
    const qs_spin_state *state =
        playback_at(&self->play, self->framewise ? scenario_nearest_frame(&self->scene, time) : time, err);
    if (!state)
        return false;
    double angle = rotation_angle(rotation_between(rotation_of(state->orientation), row->orientation));
    self->count++;
    if (angle > self->max_angle && self->failures++ == 0)
        self->first_failure = time;
    if (angle > self->worst_angle) {
        self->worst_angle = angle;
        self->worst_time = time;
    }
    return true;
}

/* Two logs of one run may start or end at times that differ by less than this. */
static double spacing_of(const stored_log *log, const frame_plan *plan)
{
    double stored = log->count > 1 ? log->rows[1].time - log->rows[0].time : 0;
    return fmax(stored, (double)plan->step / plan->options->fps) * 0.999;
}

/* A run without --duration ends when the spin dies down, so a change that is within --max-angle may still lengthen or
 * shorten it. The log must reach the last release, and is taken to stand still after its end. */
static bool covers_run(const stored_log *log, const scenario *scene, const frame_plan *plan)
{
    double spacing = spacing_of(log, plan), end = log->rows[log->count - 1].time;
    double run_end = plan_time(plan, plan->count - 1);
    if (log->rows[0].time - plan_time(plan, 0) >= spacing)
        return false;
    if (plan->options->range.end < plan->run_count)
        return run_end - end < spacing;
    if (plan->options->duration >= 0)
        return fabs(run_end - end) < spacing;
    return recording_end(scene->trace) - end < spacing;
}

static bool compare_all(comparison *self, const stored_log *log, const frame_plan *plan, qs_error *err)
{
    const cli_range *range = &plan->options->range;
    double from = (double)range->first / plan->options->fps - TIME_SLACK;
    double to = (double)range->end / plan->options->fps - TIME_SLACK;
    const log_row *last = &log->rows[log->count - 1];
    for (const log_row *row = log->rows; row <= last && row->time < to; row++) {
        if (row->time >= from && !compare_at(self, row->time, row, err))
            return false;
    }
    double beyond = last->time + spacing_of(log, plan);
    for (uint64_t i = 0; !self->of_app && i < plan->count; i++) {
        if (plan_time(plan, i) >= beyond && !compare_at(self, plan_time(plan, i), last, err))
            return false;
    }
    return true;
}

static bool remove_own_turn(stored_log *log, const scenario *scene, qs_error *err)
{
    matcher match;
    bool ok = matcher_open(&match, log, scene, err);
    if (ok && isfinite(matcher_compare(&match, scene, 0, BY_ORIENTATION, NULL))) {
        for (log_row *row = log->rows; row < log->rows + log->count; row++)
            row->orientation = rotation_product(row->orientation, rotation_inverse(match.mean_start));
    }
    matcher_close(&match);
    return ok;
}

/* Makes the allowances that fit makes, so that what it has matched passes here. */
static bool tidy_app_log(expectation *expected, const scenario *scene, qs_error *err)
{
    stored_log *log = &expected->log;
    size_t strays = 0;
    if (!drop_stray_rows(log, NULL, 0, &strays, err) || !drop_stray_rows(log, scene, 0, &strays, err))
        return false;
    if (strays)
        report_warning("rows of the log that jump away from their neighbours are left out: %zu", strays);
    return !expected->any_start || remove_own_turn(log, scene, err);
}

int log_expect(expectation *expected, const scenario *scene, const frame_plan *plan)
{
    const char *path = expected->path;
    const stored_log *log = &expected->log;
    double max_angle = expected->max_angle;
    qs_error err;
    if (expected->of_app && !tidy_app_log(expected, scene, &err))
        return report_error(&err);
    comparison result = { .scene = *scene, .of_app = expected->of_app, .max_angle = max_angle };
    result.framewise =
        physics_is_control(&scene->physics) && log_set_frames(&result.scene, log_frame_time(log, scene->fps));
    bool ok = playback_open(&result.play, &result.scene, &err) && compare_all(&result, log, plan, &err);
    playback_close(&result.play);
    if (!ok)
        return report_error(&err);
    double end = log->rows[log->count - 1].time;
    bool covered = covers_run(log, scene, plan);
    if (!covered && expected->of_app)
        report_warning("the log runs from %g to %g s, and the replay from %g to %g s", log->rows[0].time, end,
                       plan_time(plan, 0), plan_time(plan, plan->count - 1));
    if (!result.count || !(covered || expected->of_app) || (result.failures && result.first_failure > end))
        return report_failure(EXIT_MISMATCH,
                              "%s: the log runs from %g to %g s, but the replay from %g to %g s; if only the flags "
                              "differ, give the --duration and --frames that wrote it",
                              path, log->rows[0].time, end, plan_time(plan, 0), plan_time(plan, plan->count - 1));
    if (result.failures)
        return report_failure(EXIT_MISMATCH,
                              "%s: %zu of %zu frames differ by more than --max-angle %g rad, first at %g s; the worst "
                              "is %.3g rad (%.3g degrees) at %g s",
                              path, result.failures, result.count, max_angle, result.first_failure, result.worst_angle,
                              result.worst_angle * DEGREES, result.worst_time);
    return report_failure(EXIT_DONE, "%s: %zu frames match, within %.3g rad", path, result.count, result.worst_angle);
}
