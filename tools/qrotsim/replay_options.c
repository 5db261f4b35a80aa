#include "qrotsim/replay_options.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "qrotsim/plot.h"

static void prepare(void *fields)
{
    ((replay_settings *)fields)->offset = NAN;
}

#define AT(field) offsetof(replay_settings, field)

static const cli_option option_table[] = {
    { "log", CLI_OUTPUT, AT(log), "FILE", .help = "the state in each frame, as CSV" },
    { "expect-log", CLI_INPUT, AT(expect_log), "FILE", .help = "compare with a stored log, and exit 1 on a change" },
    { "max-angle", CLI_CUSTOM, AT(max_angle), "ANGLE", "that --expect-log lets pass: radians, or degrees as in 0.5deg",
      "1e-6", .parse = parse_angle },
    { "offset", CLI_NUMBER, AT(offset), "SECONDS", "for --expect-log of an app's log: its time at the first press",
      .min = -1e12, .max = 1e12 },
    { "inverse", CLI_FLAG, AT(inverse), .help = "the log of --expect-log holds the inverse turn, as a camera's does" },
    { "any-start", CLI_FLAG, AT(any_start),
      .help = "the body of --expect-log has a fixed turn of its own, to be ignored" },
    { "plot", CLI_OUTPUT, AT(plot), "FILE.svg", .help = "angular speed over time, with the strokes shaded" },
    OVERLAY_OPTION(AT(overlay)),
    { "json", CLI_FLAG, AT(json), .help = "print the summary as JSON" },
    { "max_log_rows", CLI_LIMIT, AT(max_log_rows), .help = "frames logged or compared", .fallback = "20000000" },
    { 0 },
};

const cli_group results_group = { .title = "Results that need no GL", .options = option_table, .prepare = prepare };

bool replay_fills_stdout(const replay_settings *settings)
{
    const char *paths[] = { settings->frames.output, settings->frames.sheet, settings->log, settings->plot };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        if (paths[i] && strcmp(paths[i], "-") == 0)
            return true;
    }
    return false;
}

/* These are not errors, so that a script may pass the same flags while it varies the outputs. */
static void warn_of_idle_flags(const replay_settings *settings, const cli_args *args)
{
    for (const cli_option *option = picture_group.options; option->name && !frames_wanted(&settings->frames);
         option++) {
        if (cli_given(args, option->name))
            report_warning("--%s does nothing without -o, --sheet or --expect", option->name);
    }
}

/* `qrotsim --log drag.csv` reads as if --log took no value, and must not cost the user the recording. */
static bool spares_recording(const char *flag, const char *path, const qs_load_opts *load, qs_error *err)
{
    struct stat status;
    if (!path || strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    qs_load_opts quiet = *load;
    quiet.warn = NULL;
    quiet.note_file = NULL; /* looking does not make it an input */
    qs_trace *trace = qs_trace_load(&(qs_source){ .path = path }, NULL, &quiet, NULL);
    if (!trace)
        return true;
    qs_trace_free(trace);
    return tool_fail(err, QS_ERR_ARGUMENT, path,
                     "this is a recording, and --%s would replace it; write TRACE --%s FILE", flag, flag);
}

bool replay_settle(replay_settings *settings, const cli_args *args, qs_error *err)
{
    static const char *const needs[][2] = { { "max-angle", "expect-log" }, { "offset", "expect-log" },
                                            { "inverse", "expect-log" },   { "any-start", "expect-log" },
                                            { "side-by-side", "overlay" }, { "textures", "model" },
                                            { "material", "model" },       { "opaque", "model" } };
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        if (cli_given(args, needs[i][0]) && !cli_given(args, needs[i][1]))
            return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--%s needs --%s", needs[i][0], needs[i][1]);
    }
    if (settings->overlay.count && !settings->plot && !settings->picture.side_by_side)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--overlay needs --plot or --side-by-side");
    if (!args->operand_count && !cli_given(args, "omega")) {
        if (!args->given.count)
            return tool_fail(err, QS_ERR_ARGUMENT, NULL, "give a TRACE to replay, or --omega X,Y,Z; see --help");
        if (!spares_recording("log", settings->log, &settings->recording.load, err) ||
            !spares_recording("plot", settings->plot, &settings->recording.load, err))
            return false;
        report_warning("with no TRACE and no --omega, nothing moves");
    }
    if (!plot_check_name(settings->plot, err))
        return false;
    if (settings->json && replay_fills_stdout(settings))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--json needs standard output, so no other output may be -");
    const picture_options *picture = &settings->picture;
    if (picture->model && picture->texture)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "--texture is for the ball; give a --model its image with --material");
    if (!physics_settle(&settings->physics, args, err))
        return false;
    warn_of_idle_flags(settings, args);
    return true;
}
