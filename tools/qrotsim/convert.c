#include "common/output.h"
#include "qrotsim/recording.h"
#include "qrotsim/verbs.h"

typedef struct convert_settings {
    const char *output;
    recording_options recording;
} convert_settings;

static bool write_csv(const recording *trace, const char *path, qs_error *err)
{
    output *out = output_open(path, err);
    if (!out)
        return false;
    const qs_trace_geometry *surface = &trace->geometry.surface;
    return output_close(out, qs_trace_write_csv(trace->strokes, trace->stroke_count, surface, output_sink(out), err),
                        err);
}

static int run(void *fields, const cli_args *args)
{
    const convert_settings *settings = fields;
    recording trace;
    qs_error err;
    if (!recording_load(&trace, args->operands[0], &settings->recording, &err))
        return report_error(&err);
    recording_report_geometry(&trace);
    int status = write_csv(&trace, settings->output, &err) ? EXIT_DONE : report_error(&err);
    recording_free(&trace);
    return status;
}

static const cli_option option_table[] = {
    { "output", CLI_OUTPUT, offsetof(convert_settings, output), "FILE", "the CSV to write", "-", .letter = 'o' },
    { 0 },
};

const cli_verb convert_verb = {
    .name = "convert",
    .operands = "TRACE",
    .summary = "write a recording as our CSV, with its geometry",
    .details = "The CSV replays to the same bits as the recording does under the same flags.",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Output", option_table), RECORDING_USES(offsetof(convert_settings, recording)) },
    .examples = { { "qrotsim convert session.json --strokes 3:5 --max-gap 1 -o flick.csv",
                    "keep two gestures of a long recording" } },
    .settings_size = sizeof(convert_settings),
    .run = run,
};
