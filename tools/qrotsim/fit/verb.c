#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "qrotsim/fit/report.h"
#include "qrotsim/plot.h"
#include "qrotsim/verbs.h"

enum { ADVICE_SIZE = 80, FEWEST_ROWS = 5 };
static const double LONGEST_ROW = 1;          /* seconds from one to the next, on average */
static const double FIRST_TURN = 1 / DEGREES; /* well above a log's rounding */
static const double FIRST_MOVE = 0.02;        /* of the ball's radius: about as far */

typedef struct fit_settings {
    const char *log, *plot;
    double offset, fps;
    bool json;
    physics_options physics;
    recording_options recording;
} fit_settings;

/* The time at which the finger first moves, or NaN if it never does. */
static double time_of_first_move(const recording *trace)
{
    double far = FIRST_MOVE * trace->geometry.surface.ball_radius;
    for (const qs_stroke *stroke = trace->strokes; stroke < trace->strokes + trace->stroke_count; stroke++) {
        for (const qs_trace_sample *press = stroke->samples, *at = press; at <= stroke_release(stroke); at++) {
            if (hypot(at->x - press->x, at->y - press->y) > far)
                return at->time;
        }
    }
    return NAN;
}

/* The offset at which the body starts to turn as the finger starts to move, or NaN. */
static double likely_offset(const stored_log *log, const recording *trace)
{
    for (const log_row *row = log->rows; row < log->rows + log->count; row++) {
        if (rotation_angle(rotation_between(log->rows->orientation, row->orientation)) > FIRST_TURN)
            return row->time - time_of_first_move(trace);
    }
    return NAN;
}

/* Moves the log to the recording's clock, and refuses one that cannot be of the same run. `advice` is left with a
 * better offset, if the log suggests one. */
static bool align(stored_log *log, const recording *trace, const fit_settings *settings, char advice[ADVICE_SIZE],
                  qs_error *err)
{
    double first = log->rows[0].time, last = log->rows[log->count - 1].time, end = recording_end(trace);
    double likely = likely_offset(log, trace);
    if (fabs(likely - settings->offset) > MOST_OFFSET)
        snprintf(advice, ADVICE_SIZE, "; the log's first turn suggests --offset %.2f", likely);
    log_shift(log, settings->offset);
    double from = first - settings->offset, to = last - settings->offset;
    if (log->count < FEWEST_ROWS || first == last)
        return tool_fail(err, QS_ERR_INPUT, settings->log, "the log has too few rows, or times, to fit: %zu in %g s",
                         log->count, last - first);
    size_t during = 0;
    for (size_t i = 0; i < log->count && log->rows[i].time <= end; i++)
        during += log->rows[i].time > 0;
    double step = (last - first) / (double)(log->count - 1);
    if (step > LONGEST_ROW && (double)during < end / LONGEST_ROW + 1) {
        const char *unit = step < 1e3 ? "ms" : step < 1e6 ? "us" : "ns";
        return tool_fail(
            err, QS_ERR_INPUT, settings->log,
            "the log is for another time span: its %zu rows run from %.15g to %.15g s, but the strokes last %g s; "
            "if its times are in %s, head that column time_%s",
            log->count, first, last, end, unit, unit);
    }
    if (from > end + MOST_OFFSET || to <= 0)
        return tool_fail(
            err, QS_ERR_INPUT, settings->log,
            "the log is for another time span: it runs from %.15g to %.15g s, but the strokes from %.15g to "
            "%.15g s; give --offset with the log's time at the first press%s",
            first, last, settings->offset, settings->offset + end, advice);
    if (from - MOST_OFFSET > stroke_release(trace->strokes)->time ||
        to + MOST_OFFSET < trace->strokes[trace->stroke_count - 1].samples[0].time)
        report_warning("the log covers only %g to %g s of the recording's %g s", fmax(from, 0), fmin(to, end), end);
    return within_limit(fmax(to, end), settings->recording.load.max_seconds, "max_seconds", "seconds", err);
}

static bool write_plot(const char *path, const fit *fits, const stored_log *log, qs_error *err)
{
    scenario_list scenes = { 0 };
    for (const fit *found = fits; found < fits + DRAG_COUNT && isfinite(found->error); found++) {
        scenario *scene = &scenes.items[scenes.count++];
        *scene = found->scene;
        snprintf(scene->label, sizeof scene->label, "%s%s (%g deg)", drag_names[scene->physics.spinner.drag],
                 scene->physics.turntable ? " turntable" : "", fit_degrees(found->error));
    }
    plot content = { &scenes, log, fits->offset, log->rows[log->count - 1].time - fits->offset };
    output *out = output_open(path, err);
    return out && output_close(out, plot_write(output_stream(out), &content, err), err);
}

static int fit_log(const fit_settings *settings, const recording *trace, stored_log *log)
{
    scenario start = { .trace = trace, .physics = settings->physics, .fps = settings->fps };
    physics_prepare(&start.physics);
    findings found;
    char advice[ADVICE_SIZE] = "";
    qs_error err;
    if (!log_read(log, &(qs_source){ .path = settings->log }, QS_LOG_OF_APP, &settings->recording.load, &err) ||
        !align(log, trace, settings, advice, &err))
        return report_error(&err);
    recording_report_geometry(trace);
    if (!fit_search(&start, log, &found, &err) ||
        (settings->plot && !write_plot(settings->plot, found.fits, log, &err)))
        return report_error(&err);
    fit_warn(&found, advice);
    if (settings->json)
        return fit_print_json(&found, settings->offset);
    return settings->plot && strcmp(settings->plot, "-") == 0 ? EXIT_DONE : fit_print_table(&found, settings->offset);
}

static int run(void *fields, const cli_args *args)
{
    const fit_settings *settings = fields;
    recording trace;
    qs_error err;
    if (settings->json && settings->plot && strcmp(settings->plot, "-") == 0)
        return report_failure(EXIT_INPUT, "--json needs standard output, so no other output may be -");
    if (!plot_check_name(settings->plot, &err) ||
        !recording_load(&trace, args->operands[0], &settings->recording, &err))
        return report_error(&err);
    stored_log log;
    int status = fit_log(settings, &trace, &log);
    free(log.rows);
    recording_free(&trace);
    return status;
}

#define AT(field) offsetof(fit_settings, field)

static const cli_option option_table[] = {
    { "to", CLI_INPUT, AT(log), "LOG", "the orientations that an app logged, as CSV headed time,qx,qy,qz,qw",
      .required = true },
    { "offset", CLI_NUMBER, AT(offset), "SECONDS", "the log's time at the first press, to within half a second", "0",
      .min = -1e12, .max = 1e12 },
    { "fps", CLI_NUMBER, AT(fps), "N",
      "the app's frame rate, for per-frame, orbit and trackball; by default 30, 60, 120 and the log's are tried",
      .min = 1, .max = 1000 },
    { "plot", CLI_OUTPUT, AT(plot), "FILE.svg", .help = "the log's angular speed against that of the fits" },
    { "json", CLI_FLAG, AT(json), .help = "print JSON" },
    { 0 },
};

const cli_verb fit_verb = {
    .name = "fit",
    .operands = "TRACE",
    .summary = "find the drag model and settings that reproduce a log",
    .details = "Lists the best settings of each model, best first, with the root mean square angle that is left. The "
               "body is taken to be a sphere, at rest before the first press. The log may start at any orientation, "
               "and may be a camera's.",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Fit", option_table), { &hit_test_group, AT(physics) }, RECORDING_USES(AT(recording)) },
    .examples = { { "qrotsim fit drag.csv --to app.csv --plot fit.svg", "find the settings that match an app" } },
    .settings_size = sizeof(fit_settings),
    .run = run,
};
