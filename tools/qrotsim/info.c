#include "qrotsim/recording.h"
#include "qrotsim/verbs.h"

typedef struct info_settings {
    bool json;
    recording_options recording;
} info_settings;

static int print_json(const recording *trace)
{
    cJSON *root = cJSON_CreateObject();
    json_text(root, "format", trace->format);
    json_number(root, "duration", recording_end(trace));
    geometry_add_json(&trace->geometry, root);
    cJSON *strokes = json_list(root, "strokes");
    for (size_t i = 0; i < trace->stroke_count; i++) {
        const qs_trace_sample *press = trace->strokes[i].samples, *release = stroke_release(&trace->strokes[i]);
        cJSON *stroke = json_object(strokes, NULL);
        json_number(stroke, "index", (double)(trace->first_stroke + i));
        json_number(stroke, "time", press->time);
        json_number(stroke, "duration", release->time - press->time);
        json_numbers(stroke, "start", (const double[]){ press->x, press->y }, 2);
        json_numbers(stroke, "end", (const double[]){ release->x, release->y }, 2);
        json_number(stroke, "samples", (double)trace->strokes[i].count);
        json_one_line(stroke);
    }
    return json_print(root);
}

static int print_table(const recording *trace)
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
    return EXIT_DONE;
}

static int run(void *fields, const cli_args *args)
{
    const info_settings *settings = fields;
    recording trace;
    qs_error err;
    if (!recording_load(&trace, args->operands[0], &settings->recording, &err))
        return report_error(&err);
    int status = (settings->json ? print_json : print_table)(&trace);
    recording_free(&trace);
    return status;
}

static const cli_option option_table[] = { { "json", CLI_FLAG, offsetof(info_settings, json), .help = "print JSON" },
                                           { 0 } };

const cli_verb info_verb = {
    .name = "info",
    .operands = "TRACE",
    .summary = "list a recording's format, geometry and strokes",
    .min_operands = 1,
    .max_operands = 1,
    .uses = { CLI_OWN("Output", option_table), RECORDING_USES(offsetof(info_settings, recording)) },
    .examples = { { "qrotsim info drag.csv", "list the strokes" } },
    .settings_size = sizeof(info_settings),
    .run = run,
};
