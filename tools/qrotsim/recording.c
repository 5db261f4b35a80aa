#include "qrotsim/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/allocate.h"

static const char *const time_units[] = { "auto", "s", "ms", "us", "ns", NULL }; /* in the order of QS_TIME_* */
static const char *const decimal_marks[] = { "auto", "point", "comma", NULL };

static void prepare(void *fields)
{
    recording_options *options = fields;
    options->strokes.end = UINT64_MAX;
    options->max_gap = INFINITY;
}

#define AT(field) offsetof(recording_options, field)

static const cli_option option_table[] = {
    { "strokes", CLI_RANGE, AT(strokes), "A:B", .help = "only strokes A to B-1, counted from 0 as info lists them" },
    { "max-gap", CLI_NUMBER, AT(max_gap), "SECONDS", "shorten longer waits between strokes to this", .max = INFINITY },
    { "time-unit", CLI_CHOICE, AT(time_unit), NULL, "of a CSV file's times", "auto", .choices = time_units },
    { "decimal-mark", CLI_CHOICE, AT(decimal_mark), NULL, "of a CSV file's numbers", "auto", .choices = decimal_marks },
    { 0 },
};

const cli_group recording_group = { "Recording", option_table, prepare };

/* Copies the strokes that are wanted, moved earlier in time. */
static bool pick_strokes(recording *self, const qs_trace *trace, const recording_options *options, qs_error *err)
{
    size_t total = qs_trace_stroke_count(trace), end = options->strokes.end < total ? options->strokes.end : total;
    if (options->strokes.first >= end)
        return tool_fail(err, QS_ERR_ARGUMENT, self->path,
                         "--strokes picks no strokes; the file has %zu, from 0 to %zu", total, total - 1);
    self->first_stroke = options->strokes.first;
    self->stroke_count = end - self->first_stroke;
    const qs_stroke *picked = qs_trace_strokes(trace) + self->first_stroke;
    for (size_t i = 0; i < self->stroke_count; i++)
        self->sample_count += picked[i].count;
    self->strokes = allocate_zeroed(self->stroke_count, sizeof *self->strokes, err);
    self->samples = allocate_zeroed(self->sample_count, sizeof *self->samples, err);
    if (!self->strokes || !self->samples)
        return false;

    qs_trace_sample *next = self->samples;
    double from = picked[0].samples[0].time, to = 0, latest = 0; /* the file's time `from` becomes `to` */
    for (size_t i = 0; i < self->stroke_count; i++) {
        if (i > 0 && picked[i].samples[0].time - stroke_release(&picked[i - 1])->time > options->max_gap) {
            from = picked[i].samples[0].time;
            to = latest + options->max_gap;
        }
        self->strokes[i] = (qs_stroke){ next, picked[i].count };
        for (size_t j = 0; j < picked[i].count; j++, next++) {
            *next = picked[i].samples[j];
            next->time = latest = next->time - from + to;
        }
    }
    return true;
}

bool recording_load(recording *self, const char *path, const recording_options *options, qs_error *err)
{
    *self = (recording){ .path = path };
    if (!path)
        return geometry_find(&self->geometry, NULL, &options->geometry, err);
    qs_trace_opts reading = QS_TRACE_DEFAULTS;
    reading.time_unit = (uint32_t)options->time_unit;
    reading.decimal_mark = (uint32_t) "\0.,"[options->decimal_mark];
    qs_trace *trace = qs_trace_load(&(qs_source){ .path = path }, &reading, &options->load, err);
    if (!trace)
        return false;
    self->format = strdup(qs_trace_format(trace));
    bool ok = (self->format || tool_out_of_memory(err)) && pick_strokes(self, trace, options, err) &&
              geometry_find(&self->geometry, trace, &options->geometry, err);
    qs_trace_free(trace);
    if (!ok)
        recording_free(self);
    return ok;
}

void recording_free(recording *self)
{
    free(self->format);
    free(self->strokes);
    free(self->samples);
}

double recording_end(const recording *self)
{
    return self->stroke_count ? stroke_release(&self->strokes[self->stroke_count - 1])->time : 0;
}

double recording_idle_time(const recording *self, double until)
{
    const double short_wait = 3; /* the body may well be coasting */
    double idle = 0;
    for (size_t i = 1; i < self->stroke_count; i++) {
        double wait = fmin(self->strokes[i].samples[0].time, until) - stroke_release(&self->strokes[i - 1])->time;
        idle += wait > short_wait ? wait : 0;
    }
    return idle;
}

void recording_report_geometry(const recording *self)
{
    char text[GEOMETRY_TEXT_SIZE];
    if (self->path)
        report_failure(EXIT_DONE, "%s", geometry_describe(&self->geometry, text));
}

const qs_trace_sample *stroke_last_movement(const qs_stroke *stroke)
{
    const qs_trace_sample *at = stroke_release(stroke);
    while (at > stroke->samples && at->x == at[-1].x && at->y == at[-1].y)
        at--;
    return at;
}
