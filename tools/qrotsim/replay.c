#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/output.h"
#include "qrotsim/json.h"
#include "qrotsim/log.h"
#include "qrotsim/plot.h"
#include "qrotsim/replay_options.h"
#include "qrotsim/verbs.h"

enum { ADVICE_SIZE = 160 };

typedef struct replay {
    const replay_settings *settings;
    scenario scene;
    stored_log expected;
    double duration;
    frame_plan plan;
    qs_spin_state last; /* in the run's last frame */
    output *log, *plot;
} replay;

/* Plans the frames of a run that lasts `duration`, within the limits. */
static bool plan_run(replay *self, double duration, qs_error *err)
{
    const replay_settings *settings = self->settings;
    self->duration = duration;
    if (!frames_plan(&settings->frames, duration, &self->plan, err))
        return false;
    if ((settings->log || settings->expect_log) && self->plan.count > settings->max_log_rows)
        return tool_fail(err, QS_ERR_LIMIT, NULL,
                         "%" PRIu64 " frames are more than max_log_rows, %" PRIu64
                         "; ask for fewer with --duration, --fps, --every or --frames",
                         self->plan.count, settings->max_log_rows);
    uint64_t max_seconds = settings->recording.load.max_seconds;
    if (duration > (double)max_seconds)
        return tool_fail(err, QS_ERR_LIMIT, NULL,
                         "the run would last %.6g s, more than max_seconds, %" PRIu64
                         "; shorten it with --duration or --strokes, or check --time-unit",
                         duration, max_seconds);
    return true;
}

/* Also runs the physics to the end, so that whatever would be refused is refused before anything is written. */
static bool rehearse(replay *self, qs_error *err)
{
    const frame_options *frames = &self->settings->frames;
    if (frames->duration >= 0)
        return plan_run(self, frames->duration, err) &&
               scenario_state(&self->scene, (double)(self->plan.run_count - 1) / frames->fps, &self->last, err);
    /* The run lasts at least until the last release, which may already be too long. */
    if (!plan_run(self, recording_end(self->scene.trace), err) && err->code == QS_ERR_LIMIT)
        return false;
    return scenario_rest(&self->scene, &self->last, err) && plan_run(self, self->last.time, err);
}

/* Words the advice for a run that goes mostly in waiting, and is false for any other. */
static bool idle_advice(const replay *self, char advice[static ADVICE_SIZE])
{
    const double long_idle = 15;
    double idle = recording_idle_time(self->scene.trace, self->duration);
    snprintf(advice, ADVICE_SIZE, "%.0f of the run's %.0f s are waits between strokes, which --max-gap shortens", idle,
             self->duration);
    return idle > long_idle && idle > self->duration / 2;
}

static bool prepare(replay *self, qs_error *err)
{
    const char *expected = self->settings->expect_log;
    if (expected && !log_read(&self->expected, &(qs_source){ .path = expected }, &self->settings->recording.load, err))
        return false;
    if (rehearse(self, err))
        return true;
    if (err->code != QS_ERR_LIMIT || strstr(err->message, "max_speed")) /* the one limit that is not on length */
        return false;
    char advice[ADVICE_SIZE];
    size_t length = strlen(err->message);
    if (idle_advice(self, advice))
        snprintf(err->message + length, sizeof err->message - length, "; %s", advice);
    else if (self->scene.trace->stroke_count > 1 && !strstr(err->message, "--strokes"))
        snprintf(err->message + length, sizeof err->message - length, ", or pick fewer gestures with --strokes");
    return false;
}

/* Unless --duration is given, the plot lasts until every model in it has come to rest. */
static bool write_plot(const replay *self, qs_error *err)
{
    const replay_settings *settings = self->settings;
    double duration = self->duration;
    for (int drag = 0; drag < DRAG_COUNT && settings->frames.duration < 0; drag++) {
        scenario other = self->scene;
        other.physics.spinner.drag = drag;
        qs_spin_state rest = { 0 };
        if (settings->overlay >> drag & 1 && !scenario_rest(&other, &rest, err))
            return false;
        duration = fmax(duration, rest.time);
    }
    unsigned drags = settings->overlay | 1u << settings->physics.spinner.drag;
    return plot_write(output_stream(self->plot), &self->scene, drags, duration, err);
}

/* They replace the previous files only once the frames are done too. */
static bool write_texts(replay *self, qs_error *err)
{
    const replay_settings *settings = self->settings;
    if (settings->plot &&
        !((self->plot = output_open(settings->plot, err)) && write_plot(self, err) && output_finish(self->plot, err)))
        return false;
    return !settings->log ||
           ((self->log = output_open(settings->log, err)) &&
            log_write(output_stream(self->log), &self->scene, &self->plan, err) && output_finish(self->log, err));
}

static bool commit(output **out, qs_error *err)
{
    output *finished = *out;
    *out = NULL;
    return !finished || output_commit(finished, err);
}

static void print_summary(const replay *self)
{
    const recording *trace = self->scene.trace;
    const char *drag = drag_names[self->scene.physics.spinner.drag];
    const double *q = self->last.orientation;
    if (self->settings->json) {
        printf("{\"drag\": \"%s\", \"strokes\": %zu, \"frames\": %" PRIu64, drag, trace->stroke_count,
               self->plan.count);
        json_number(stdout, ", \"duration\": ", self->last.time);
        json_numbers(stdout, ",\n \"orientation\": ", q, 4);
        json_numbers(stdout, ",\n \"omega\": ", self->last.omega, 3);
        fputs(",\n \"geometry\": ", stdout);
        geometry_write_json(&trace->geometry, stdout);
        puts("}");
    } else if (!replay_fills_stdout(self->settings)) {
        printf("%s, %zu stroke%s, %" PRIu64 " frame%s; at %.3f s it is at [%.6f, %.6f, %.6f, %.6f], turning at %.3g "
               "rad/s\n",
               drag, trace->stroke_count, trace->stroke_count == 1 ? "" : "s", self->plan.count,
               self->plan.count == 1 ? "" : "s", self->last.time, q[0], q[1], q[2], q[3], spin_speed(&self->last));
    }
}

static void warn_of_dull_run(const replay *self)
{
    const replay_settings *settings = self->settings;
    const recording *trace = self->scene.trace;
    if (trace->stroke_count && !recording_meets_ball(trace))
        report_warning("no stroke touches the ball; check --viewport, --ball-center and --ball-radius");
    bool shows_waits = settings->frames.output || settings->frames.sheet || settings->plot || settings->log;
    char advice[ADVICE_SIZE];
    if (shows_waits && isinf(settings->recording.max_gap) && idle_advice(self, advice))
        report_warning("%s", advice);
}

static int produce(replay *self)
{
    const replay_settings *settings = self->settings;
    qs_error err;
    if (!prepare(self, &err))
        return report_error(&err);
    if (!self->plan.count && settings->expect_log)
        return report_failure(EXIT_INPUT, "--frames and --every pick none of the frames 0 to %" PRIu64,
                              self->plan.run_count - 1);
    recording_report_geometry(self->scene.trace);
    warn_of_dull_run(self);
    if (!write_texts(self, &err))
        return report_error(&err);
    int status = EXIT_DONE;
    if (frames_wanted(&settings->frames))
        status = picture_write(&settings->picture, &settings->recording.load, &self->scene, &self->plan);
    if (settings->expect_log && status <= EXIT_MISMATCH) {
        int compared =
            log_expect(settings->expect_log, &self->expected, settings->max_angle, &self->scene, &self->plan);
        status = compared > status ? compared : status;
    }
    if (status > EXIT_MISMATCH)
        return status;
    if (!commit(&self->log, &err) || !commit(&self->plot, &err))
        return report_error(&err);
    print_summary(self);
    return status;
}

static int run(void *fields, const cli_args *args)
{
    replay_settings *settings = fields;
    recording trace;
    qs_error err;
    if (!replay_settle(settings, args, &err) ||
        !recording_load(&trace, args->operand_count ? args->operands[0] : NULL, &settings->recording, &err))
        return report_error(&err);
    replay self = { .settings = settings, .scene = { &trace, settings->physics, settings->frames.fps } };
    int status = produce(&self);
    output_discard(self.log);
    output_discard(self.plot);
    free(self.expected.rows);
    recording_free(&trace);
    return status;
}

static const cli_example examples[] = {
    { "qrotsim drag.csv -o frames --sheet sheet.png", "draw each frame, and a contact sheet" },
    { "qrotsim drag.csv --drag grip -o - | ffmpeg -i - drag.mp4", "make a video" },
    { "qrotsim drag.csv --plot speed.svg --overlay all", "compare the drag models" },
    { "qrotsim drag.csv --log golden.csv", "store the motion" },
    { "qrotsim drag.csv --expect-log golden.csv --max-angle 0.1deg", "fail if it has changed" },
    { "qrotsim --body box --omega 0.1,6,0 --damping 0 --axis -o flip.apng", "flip about the middle axis" },
    { 0 },
};

const cli_verb replay_verb = {
    .name = "replay",
    .operands = "[TRACE]",
    .summary = "replay a recording to frames, a log or a plot",
    .details = "Time 0 is the first press. Without a trace the body spins from --omega. Without --duration the run "
               "lasts until the spin falls below 0.01 rad/s, and at most 10 s past the last release.",
    .max_operands = 1,
    .uses = replay_uses,
    .examples = examples,
    .settings_size = sizeof(replay_settings),
    .run = run,
};
