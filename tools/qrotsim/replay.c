#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/output.h"
#include "qrotsim/log.h"
#include "qrotsim/plot.h"
#include "qrotsim/replay_options.h"
#include "qrotsim/verbs.h"

enum { ADVICE_SIZE = 160 };

typedef struct replay {
    const replay_settings *settings;
    const recording *trace;
    scenario_list scenes; /* the first is that of the flags, which alone is logged */
    expectation expected;
    double duration;
    frame_plan plan;
    outcome last;  /* of the first scenario, in the run's last frame */
    bool too_long; /* max_seconds is the limit that was passed */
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
    self->too_long = duration > (double)max_seconds;
    if (self->too_long)
        return tool_fail(err, QS_ERR_LIMIT, NULL,
                         "the run would last %.6g s, more than max_seconds, %" PRIu64
                         "; shorten it with --duration or --strokes, or check --time-unit",
                         duration, max_seconds);
    return true;
}

/* When the last of the first `count` scenarios comes to rest. */
static bool find_rest(const replay *self, size_t count, outcome *latest, qs_error *err)
{
    *latest = (outcome){ .state.time = -1 };
    for (size_t i = 0; i < count; i++) {
        outcome end;
        bool ok = scenario_rest(&self->scenes.items[i], &end, err);
        if (!ok || end.state.time > latest->state.time)
            *latest = end;
        if (!ok)
            return false;
    }
    return true;
}

/* Also runs the physics to the end, so that whatever would be refused is refused before anything is written. */
static bool rehearse(replay *self, qs_error *err)
{
    const frame_options *frames = &self->settings->frames;
    size_t drawn = self->settings->picture.side_by_side ? self->scenes.count : 1;
    if (frames->duration < 0) {
        /* The run lasts at least until the last release, which may already be too long. */
        if (!plan_run(self, recording_end(self->trace), err) && err->code == QS_ERR_LIMIT)
            return false;
        if (!find_rest(self, drawn, &self->last, err) || !plan_run(self, self->last.state.time, err))
            return false;
        if (drawn == 1)
            return true;
    } else if (!plan_run(self, frames->duration, err)) {
        return false;
    }
    double end = (double)(self->plan.run_count - 1) / frames->fps;
    for (size_t i = drawn; i--;) {
        if (!scenario_state(&self->scenes.items[i], end, &self->last, err))
            return false;
    }
    return true;
}

/* Writes the advice for a run that is spent mostly in waiting, and returns false for any other run. */
static bool idle_advice(const replay *self, char advice[static ADVICE_SIZE])
{
    const double long_idle = 15;
    double idle = recording_idle_time(self->trace, self->duration);
    snprintf(advice, ADVICE_SIZE, "%.0f of the run's %.0f s are waits between strokes, which --max-gap shortens", idle,
             self->duration);
    return idle > long_idle && idle > self->duration / 2;
}

static bool prepare(replay *self, qs_error *err)
{
    const replay_settings *settings = self->settings;
    expectation *expected = &self->expected;
    *expected = (expectation){ settings->expect_log, .max_angle = settings->max_angle, .any_start = settings->any_start,
                               .of_app = settings->inverse || settings->any_start || !isnan(settings->offset) };
    if (expected->path && !log_read(&expected->log, &(qs_source){ .path = expected->path },
                                    expected->of_app ? QS_LOG_OF_APP : 0, &settings->recording.load, err))
        return false;
    log_shift(&expected->log, isnan(settings->offset) ? 0 : settings->offset);
    if (settings->inverse)
        log_invert(&expected->log);
    if (rehearse(self, err))
        return true;
    bool too_fast = self->last.limit == QS_SPINNER_LIMIT_SPEED || self->last.limit == QS_SPINNER_LIMIT_RATES;
    if (err->code != QS_ERR_LIMIT || too_fast) /* the other limits are on length */
        return false;
    char advice[ADVICE_SIZE];
    if (idle_advice(self, advice))
        return tool_fail(err, err->code, err->file, "%s; %s", err->message, advice);
    if (self->trace->stroke_count > 1 && !self->too_long)
        return tool_fail(err, err->code, err->file, "%s, or pick fewer gestures with --strokes", err->message);
    return false;
}

/* Unless --duration is given, the plot lasts until every curve in it has come to rest. */
static bool write_plot(const replay *self, qs_error *err)
{
    outcome rest = { 0 };
    if (self->settings->frames.duration < 0 && self->scenes.count > 1 &&
        !find_rest(self, self->scenes.count, &rest, err))
        return false;
    plot content = { .scenes = &self->scenes, .duration = fmax(self->duration, rest.state.time) };
    return plot_write(output_stream(self->plot), &content, err);
}

/* Writes the plot and the log. They replace the previous files only once the frames are done too. */
static bool write_texts(replay *self, qs_error *err)
{
    const replay_settings *settings = self->settings;
    if (settings->plot &&
        !((self->plot = output_open(settings->plot, err)) && write_plot(self, err) && output_finish(self->plot, err)))
        return false;
    return !settings->log ||
           ((self->log = output_open(settings->log, err)) &&
            log_write(output_stream(self->log), self->scenes.items, &self->plan, err) && output_finish(self->log, err));
}

static bool commit(output **out, qs_error *err)
{
    output *finished = *out;
    *out = NULL;
    return !finished || output_commit(finished, err);
}

static int print_summary(const replay *self)
{
    const recording *trace = self->trace;
    const char *drag = self->scenes.items[0].label;
    const qs_spin_state *last = &self->last.state;
    const double *q = last->orientation;
    if (self->settings->json) {
        cJSON *root = cJSON_CreateObject();
        json_text(root, "drag", drag_names[self->scenes.items->physics.spinner.drag]);
        json_bool(root, "turntable", physics_uses(&self->scenes.items->physics, "turntable"));
        json_number(root, "strokes", (double)trace->stroke_count);
        json_number(root, "frames", (double)self->plan.count);
        json_number(root, "duration", last->time);
        json_numbers(root, "orientation", q, 4);
        json_numbers(root, "omega", last->omega, 3);
        geometry_add_json(&trace->geometry, root);
        return json_print(root);
    }
    if (!replay_fills_stdout(self->settings))
        printf("%s, %zu stroke%s, %" PRIu64 " frame%s; at %.3f s it is at [%.6f, %.6f, %.6f, %.6f], turning at %.3g "
               "rad/s\n",
               drag, trace->stroke_count, trace->stroke_count == 1 ? "" : "s", self->plan.count,
               self->plan.count == 1 ? "" : "s", last->time, q[0], q[1], q[2], q[3], spin_speed(last));
    return EXIT_DONE;
}

static void warn_of_dull_run(const replay *self)
{
    const replay_settings *settings = self->settings;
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
    recording_report_geometry(self->trace);
    scenario_warn_of_geometry(self->scenes.items);
    warn_of_dull_run(self);
    if (!write_texts(self, &err))
        return report_error(&err);
    int status = EXIT_DONE;
    if (frames_wanted(&settings->frames))
        status = picture_write(&settings->picture, &settings->recording.load, &self->scenes, &self->plan);
    if (settings->expect_log && status <= EXIT_MISMATCH) {
        int compared = log_expect(&self->expected, self->scenes.items, &self->plan);
        status = compared > status ? compared : status;
    }
    if (status > EXIT_MISMATCH)
        return status;
    if (!commit(&self->log, &err) || !commit(&self->plot, &err))
        return report_error(&err);
    int printed = print_summary(self);
    return printed > status ? printed : status;
}

static int run(void *fields, const cli_args *args)
{
    replay_settings *settings = fields;
    recording trace;
    replay self = { .settings = settings, .trace = &trace };
    qs_error err;
    if (!replay_settle(settings, args, &err))
        return report_error(&err);
    scenario first = { .trace = &trace, .physics = settings->physics, .fps = settings->frames.fps };
    if (!overlay_expand(&self.scenes, first, &settings->overlay, args, &err) ||
        !recording_load(&trace, args->operand_count ? args->operands[0] : NULL, &settings->recording, &err))
        return report_error(&err);
    if (settings->picture.side_by_side && !cli_given(args, "size"))
        settings->frames.size = picture_size(settings->frames.size, self.scenes.count);
    int status = produce(&self);
    output_discard(self.log);
    output_discard(self.plot);
    free(self.expected.log.rows);
    recording_free(&trace);
    return status;
}

#define AT(field) offsetof(replay_settings, field)

const cli_verb replay_verb = {
    .name = "replay",
    .operands = "[TRACE]",
    .summary = "replay a recording to frames, a log or a plot",
    .details = "Time 0 is the first press. Without a trace the body spins from --omega. Without --duration the run "
               "lasts until the spin falls below 0.01 rad/s, and at most 10 s past the last release.",
    .max_operands = 1,
    .uses = { { &results_group, 0 },
              { &physics_group, AT(physics) },
              { &hit_test_group, AT(physics) },
              { &frames_group, AT(frames) },
              { &picture_group, AT(picture) },
              { &textures_group, AT(picture.model_textures) },
              RECORDING_USES(AT(recording)) },
    .examples = { { "qrotsim drag.csv -o frames --sheet sheet.png", "draw each frame, and a contact sheet" },
                  { "qrotsim drag.csv --drag grip -o - | ffmpeg -i - drag.mp4", "make a video" },
                  { "qrotsim drag.csv --plot speed.svg --overlay all", "compare the drag models" },
                  { "qrotsim drag.csv --drag fling --overlay fling:half-life=0.3 --side-by-side -o both.apng",
                    "compare settings" },
                  { "qrotsim drag.csv --turntable --pitch-limits=-10deg,60deg --snap 90deg -o viewer.apng",
                    "a product viewer" },
                  { "qrotsim drag.csv --log golden.csv", "store the motion" },
                  { "qrotsim drag.csv --expect-log golden.csv --max-angle 0.1deg", "fail if it has changed" },
                  { "qrotsim --body box --omega 0.1,6,0 --damping 0 --axis -o flip.apng",
                    "flip about the middle axis" } },
    .settings_size = sizeof(replay_settings),
    .run = run,
};
