#include "qrotsim/json.h"
#include "qrotsim/recording.h"
#include "qrotsim/verbs.h"

typedef struct info_settings {
    bool json;
    recording_options recording;
} info_settings;

static void print_json(const recording *trace)
{
    printf("{\"format\": \"%s\",\n", trace->format);
    json_number(stdout, " \"duration\": ", recording_end(trace));
    fputs(",\n \"geometry\": ", stdout);
    geometry_write_json(&trace->geometry, stdout);
    fputs(",\n \"strokes\": [", stdout);
    for (size_t i = 0; i < trace->stroke_count; i++) {
        const qs_trace_sample *press = trace->strokes[i].samples, *release = stroke_release(&trace->strokes[i]);
        printf("%s\n  {\"index\": %zu", i ? "," : "", trace->first_stroke + i);
        json_number(stdout, ", \"time\": ", press->time);
        json_number(stdout, ", \"duration\": ", release->time - press->time);
        json_numbers(stdout, ", \"start\": ", (const double[]){ press->x, press->y }, 2);
        json_numbers(stdout, ", \"end\": ", (const double[]){ release->x, release->y }, 2);
        printf(", \"samples\": %zu}", trace->strokes[i].count);
    }
    puts("\n ]}");
}

static void print_table(const recording *trace)
{
    char text[GEOMETRY_TEXT_SIZE];
    printf("format:   %s\nstrokes:  %zu in %.3f s\ngeometry: %s\n\n", trace->format, trace->stroke_count,
           recording_end(trace), geometry_describe(&trace->geometry, text));
    printf("%6s %10s %9s %8s  %s\n", "stroke", "time", "duration", "samples", "path");
    for (size_t i = 0; i < trace->stroke_count; i++) {
        const qs_trace_sample *press = trace->strokes[i].samples, *release = stroke_release(&trace->strokes[i]);
        printf("%6zu %10.3f %9.3f %8zu  %g,%g to %g,%g\n", trace->first_stroke + i, press->time,
               release->time - press->time, trace->strokes[i].count, press->x, press->y, release->x, release->y);
    }
}

static int run(void *fields, const cli_args *args)
{
    const info_settings *settings = fields;
    recording trace;
    qs_error err;
    if (!recording_load(&trace, args->operands[0], &settings->recording, &err))
        return report_error(&err);
    (settings->json ? print_json : print_table)(&trace);
    recording_free(&trace);
    return EXIT_DONE;
}

static const cli_option rows[] = { { "json", CLI_FLAG, offsetof(info_settings, json), .help = "print JSON" }, { 0 } };
static const cli_group group = { .title = "Output", .options = rows };
static const cli_use uses[] = { { &group, 0 }, RECORDING_USES(offsetof(info_settings, recording)), { 0 } };
static const cli_example examples[] = { { "qrotsim info drag.csv", "list the strokes" }, { 0 } };

const cli_verb info_verb = {
    .name = "info",
    .operands = "TRACE",
    .summary = "list a recording's format, geometry and strokes",
    .min_operands = 1,
    .max_operands = 1,
    .uses = uses,
    .examples = examples,
    .settings_size = sizeof(info_settings),
    .run = run,
};
