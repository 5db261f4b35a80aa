#include <float.h>
#include <math.h>

#include "import/text/text.h"
#include "import/trace/formats.h"

/* The description of a keyboard, before its first event, runs to several hundred lines. */
enum { LINES_TO_RECOGNISE = 5000 };

struct qs_trace {
    qs_arena arena;
    const char *format;
    qs_trace_geometry geometry;
    const qs_stroke *strokes;
    size_t stroke_count;
};

static const struct {
    bool (*owns_line)(qs_span line);
    bool (*read)(qs_recording *recording);
} event_logs[] = {
    { qs_is_evemu_line, qs_read_evemu },
    { qs_is_getevent_line, qs_read_getevent },
    { qs_is_libinput_line, qs_read_libinput },
};

static bool read_by_content(qs_recording *recording)
{
    if (qs_is_json_recording(recording->text))
        return qs_read_json_recording(recording);
    qs_span rest = recording->text, line;
    size_t lines = 0;
    for (; lines < LINES_TO_RECOGNISE && qs_take_line(&rest, &line); lines++)
        for (size_t i = 0; i < QS_COUNT(event_logs); i++)
            if (event_logs[i].owns_line(line))
                return event_logs[i].read(recording);
    if (!lines)
        return qs_reject(recording->loader, NULL, "no strokes: the file is empty");
    return qs_read_csv_recording(recording);
}

static bool read_strokes(qs_recording *recording, const qs_source *source)
{
    qs_loader *loader = recording->loader;
    if (!qs_loader_open(loader, source) || !qs_loader_decode_text(loader))
        return false;
    recording->text = (qs_span){ loader->data, loader->data + loader->size };
    if (!read_by_content(recording) || !qs_recording_lift_all(recording, NULL))
        return false;
    if (recording->opts.time_unit && !recording->takes_time_unit)
        qs_loader_warn(loader, NULL, "--time-unit has no effect, as this format fixes the unit");
    return recording->stroke_ends.count || qs_reject(loader, NULL, "no strokes: %s", recording->no_strokes_hint);
}

/* In doubles, 2.008 - 2 is 0.008000000000000007. A result within that error of a whole microsecond or nanosecond is
 * taken to be it, so that a gesture has the same bits wherever its clock started. */
static double seconds_between(double first, double time, double ticks_per_second)
{
    static const double grids[] = { 1e6, 1e9 };
    double seconds = (time - first) / ticks_per_second;
    double error = DBL_EPSILON * fmax(fabs(first), fabs(time)) / ticks_per_second;
    for (size_t i = 0; first != 0 && i < QS_COUNT(grids); i++) {
        double whole = round(seconds * grids[i]) / grids[i];
        if (fabs(whole - seconds) <= error)
            return whole;
    }
    return seconds;
}

static qs_trace *keep_trace(const qs_recording *recording)
{
    qs_loader *loader = recording->loader;
    qs_loader_drop_input(loader);
    qs_trace *trace = qs_keep(loader, 1, sizeof *trace);
    qs_stroke *strokes = trace ? qs_keep_raw(loader, recording->stroke_ends.count, sizeof *strokes) : NULL;
    qs_trace_sample *samples = strokes ? qs_keep_raw(loader, recording->samples.count, sizeof *samples) : NULL;
    if (!samples)
        return NULL;

    const qs_trace_sample *read = recording->samples.items;
    double time = 0;
    for (size_t i = 0; i < recording->samples.count; i++) {
        time = fmax(time, seconds_between(read[0].time, read[i].time, recording->ticks_per_second));
        samples[i] = (qs_trace_sample){ time, read[i].x, read[i].y };
    }
    const size_t *ends = recording->stroke_ends.items;
    for (size_t i = 0, start = 0; i < recording->stroke_ends.count; start = ends[i++])
        strokes[i] = (qs_stroke){ samples + start, ends[i] - start };
    trace->format = recording->format;
    trace->geometry = recording->geometry;
    trace->strokes = strokes;
    trace->stroke_count = recording->stroke_ends.count;
    return trace;
}

static bool read_trace_opts(qs_trace_opts *opts, const qs_trace_opts *given, qs_error *err)
{
    if (!qs_read_opts(opts, sizeof *opts, given, err))
        return false;
    if (opts->time_unit > QS_TIME_NANOSECONDS)
        return qs_fail(err, QS_ERR_ARGUMENT, "time_unit is %u, which is no QS_TIME_* value", opts->time_unit);
    if (opts->decimal_mark && opts->decimal_mark != '.' && opts->decimal_mark != ',')
        return qs_fail(err, QS_ERR_ARGUMENT, "decimal_mark must be '.', ',' or 0");
    return true;
}

qs_trace *qs_trace_load(const qs_source *source, const qs_trace_opts *trace_opts, const qs_load_opts *opts,
                        qs_error *err)
{
    qs_loader loader;
    qs_recording recording = {
        .loader = &loader, .opts = QS_TRACE_DEFAULTS, .geometry = QS_TRACE_GEOMETRY_DEFAULTS, .ticks_per_second = 1
    };
    if (!read_trace_opts(&recording.opts, trace_opts, err) || !qs_loader_begin(&loader, opts, err))
        return NULL;
    recording.samples.arena = qs_arena_like(&loader.scratch);
    recording.stroke_ends.arena = qs_arena_like(&loader.scratch);

    qs_trace *trace = read_strokes(&recording, source) ? keep_trace(&recording) : NULL;
    qs_vector_release(&recording.samples);
    qs_vector_release(&recording.stroke_ends);
    if (trace) {
        trace->arena = qs_loader_finish(&loader);
        return trace;
    }
    if (err && !err->file[0] && loader.file) /* a vector that cannot grow names no file */
        qs_error_set_file(err, loader.file);
    qs_loader_abandon(&loader);
    return NULL;
}

void qs_trace_free(qs_trace *trace)
{
    if (!trace)
        return;
    qs_arena arena = trace->arena;
    qs_arena_release(&arena);
}

const char *qs_trace_format(const qs_trace *trace)
{
    return trace->format;
}

size_t qs_trace_stroke_count(const qs_trace *trace)
{
    return trace->stroke_count;
}

const qs_stroke *qs_trace_strokes(const qs_trace *trace)
{
    return trace->strokes;
}

const qs_trace_geometry *qs_trace_get_geometry(const qs_trace *trace)
{
    return &trace->geometry;
}
