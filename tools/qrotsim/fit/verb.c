#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "qrotsim/fit/search.h"
#include "qrotsim/plot.h"
#include "qrotsim/verbs.h"

enum { FLAGS_SIZE = 160, ADVICE_SIZE = 80, FEWEST_ROWS = 5 };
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

/* NaN if it never does. */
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
    for (size_t i = 0; i < log->count; i++)
        log->rows[i].time -= settings->offset;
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

static const char *flags_of(const fit *found, char text[FLAGS_SIZE])
{
    int length = snprintf(text, FLAGS_SIZE, "--drag %s", drag_names[found->scene.physics.spinner.drag]);
    for (const found_setting *at = found->settings; at < found->settings + found->setting_count; at++)
        length += snprintf(text + length, FLAGS_SIZE - length, " --%s %.6g", at->name, at->value);
    return text;
}

static int print_json(const fit *fits, double offset)
{
    cJSON *root = cJSON_CreateObject(), *list = json_list(root, "fits");
    for (const fit *found = fits; found < fits + DRAG_COUNT; found++) {
        cJSON *item = json_object(list, NULL);
        char flags[FLAGS_SIZE];
        json_text(item, "drag", drag_names[found->scene.physics.spinner.drag]);
        cJSON *untold = json_list(item, "untold");
        for (const found_setting *at = found->settings; at < found->settings + found->setting_count; at++) {
            const char *key = strcmp(at->name, "late-lift") == 0 ? "late_lift" : at->name;
            json_number(item, key, at->value);
            if (at->untold)
                json_text(untold, NULL, key);
        }
        json_number(item, "offset", offset + found->offset);
        json_number(item, "error", found->error);
        json_bool(item, "matches", found->matches);
        json_text(item, "flags", flags_of(found, flags));
    }
    geometry_add_json(&fits->scene.trace->geometry, root);
    return json_print(root);
}

static void print_table(const fit *fits, double offset)
{
    printf("%11s %10s  %s\n", "error (deg)", "offset (s)", "flags");
    for (const fit *found = fits; found < fits + DRAG_COUNT; found++) {
        char flags[FLAGS_SIZE];
        printf("%11g %10.3f  %s\n", found->error, round((offset + found->offset) * 1e3) / 1e3 + 0.0,
               flags_of(found, flags));
    }
}

static void warn_of_doubts(const fit *fits, const char *advice)
{
    const char *best = drag_names[fits->scene.physics.spinner.drag];
    if (!fits->matches) {
        report_warning(
            "no model fits this log: the nearest, %s, is %g degrees off; check --ball-center, --ball-radius, "
            "--fov and --offset, and that the log is of this recording, in right-handed axes with x right and y up%s",
            best, fits->error, advice);
        return;
    }
    for (const fit *other = fits + 1; other < fits + DRAG_COUNT && other->error <= fits->error * AS_WELL; other++)
        report_warning("the recording cannot tell %s from %s, which fits as well", best,
                       drag_names[other->scene.physics.spinner.drag]);
    for (const found_setting *at = fits->settings; at < fits->settings + fits->setting_count; at++) {
        if (at->untold && isinf(at->to))
            report_warning("the recording cannot tell --%s: any value from %g up does the same", at->name, at->from);
        else if (at->untold && at->to > 0)
            report_warning("the recording cannot tell --%s: any value from %g to below %g does the same", at->name,
                           at->from, at->to);
        else if (at->untold)
            report_warning(
                "the recording cannot tell --%s to within 5%%; record flicks of changing speed, and let them coast",
                at->name);
    }
}

static bool write_plot(const char *path, const fit *fits, const stored_log *log, qs_error *err)
{
    scenario_list scenes = { 0 };
    for (const fit *found = fits; found < fits + DRAG_COUNT && isfinite(found->error); found++) {
        scenario *scene = &scenes.items[scenes.count++];
        *scene = found->scene;
        snprintf(scene->label, sizeof scene->label, "%s (%g deg)", drag_names[scene->physics.spinner.drag],
                 found->error);
    }
    plot content = { &scenes, log, fits->offset, log->rows[log->count - 1].time - fits->offset };
    output *out = output_open(path, err);
    return out && output_close(out, plot_write(output_stream(out), &content, err), err);
}

static int fit_log(const fit_settings *settings, const recording *trace, stored_log *log)
{
    scenario start = { .trace = trace, .physics = settings->physics, .fps = settings->fps };
    start.physics.spinner = (qs_spinner_opts)QS_SPINNER_DEFAULTS;
    fit fits[DRAG_COUNT];
    char advice[ADVICE_SIZE] = "";
    qs_error err;
    if (!log_read(log, &(qs_source){ .path = settings->log }, QS_LOG_OF_APP, &settings->recording.load, &err) ||
        !align(log, trace, settings, advice, &err))
        return report_error(&err);
    recording_report_geometry(trace);
    if (!fit_search(&start, log, fits, &err) || (settings->plot && !write_plot(settings->plot, fits, log, &err)))
        return report_error(&err);
    warn_of_doubts(fits, advice);
    if (settings->json)
        return print_json(fits, settings->offset);
    if (!settings->plot || strcmp(settings->plot, "-") != 0)
        print_table(fits, settings->offset);
    return EXIT_DONE;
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

static const cli_option rows[] = {
    { "to", CLI_INPUT, AT(log), "LOG", "the orientations that an app logged, as CSV headed time,qx,qy,qz,qw",
      .required = true },
    { "offset", CLI_NUMBER, AT(offset), "SECONDS", "the log's time at the first press, to within half a second", "0",
      .min = -1e12, .max = 1e12 },
    { "fps", CLI_NUMBER, AT(fps), "N",
      "the app's frame rate, for per-frame; by default 30, 60, 120 and the log's are tried", .min = 1, .max = 1000 },
    { "plot", CLI_OUTPUT, AT(plot), "FILE.svg", .help = "the log's angular speed against that of the fits" },
    { "json", CLI_FLAG, AT(json), .help = "print JSON" },
    { 0 },
};

const cli_verb fit_verb = {
    .name = "fit",
    .operands = "TRACE",
    .summary = "find the drag model and settings that reproduce a log",
    .details = "Lists the best settings of each model, best first, with the root mean square angle that is left. The "
               "body is taken to be a sphere, at rest before the first press. The log may start at any orientation.",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Fit", rows), { &hit_test_group, AT(physics) }, RECORDING_USES(AT(recording)) },
    .examples = { { "qrotsim fit drag.csv --to app.csv --plot fit.svg", "find the settings that match an app" } },
    .settings_size = sizeof(fit_settings),
    .run = run,
};
