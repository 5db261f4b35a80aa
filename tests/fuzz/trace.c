#include "trace.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/spinner.h"
#include "qskin/trace.h"

enum { KEEP = 0, DISCARD = -1, MAX_STEPS = 300, MAX_EVENTS = 100 };
/* A load refuses later times, which a trace can span once its first press is moved to 0. */
static const double LATEST_TIME = 1e20;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void replay(const qs_trace *trace, int32_t drag, bool turntable)
{
    const qs_stroke *stroke = qs_trace_strokes(trace), *end = stroke + qs_trace_stroke_count(trace);
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = drag;
    opts.ball = (qs_trackball){ .center_x = stroke->samples->x, .center_y = stroke->samples->y, .radius = 200 };
    opts.turntable = turntable && (drag == QS_DRAG_DIRECT || drag == QS_DRAG_FLING);
    opts.viewport[0] = opts.viewport[1] = 500;
    opts.snap = 1;
    opts.max_steps = MAX_STEPS;
    qs_spinner *spinner = qs_spinner_create(&opts, NULL);
    require(spinner != NULL);
    for (size_t events = 0; stroke < end; stroke++) {
        for (size_t i = 0; i < stroke->count && events < MAX_EVENTS; i++, events++) {
            qs_trace_sample at = stroke->samples[i];
            (i == 0                  ? qs_spinner_press
             : i + 1 < stroke->count ? qs_spinner_move
                                     : qs_spinner_release)(spinner, at.time, at.x, at.y, NULL);
            const qs_spin_state *state = qs_spinner_state(spinner, at.time, NULL);
            require(!state || isfinite(state->orientation[3] + state->omega[0] + state->omega[1] + state->omega[2]));
        }
    }
    qs_spinner_free(spinner);
}

static bool append(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static void check_round_trip(const qs_trace *trace)
{
    const qs_stroke *strokes = qs_trace_strokes(trace);
    size_t count = qs_trace_stroke_count(trace), size;
    char *text;
    FILE *stream = open_memstream(&text, &size);
    require(stream &&
            qs_trace_write_csv(strokes, count, qs_trace_get_geometry(trace), (qs_sink){ append, stream }, NULL));
    require(fclose(stream) == 0);
    if (strokes[count - 1].samples[strokes[count - 1].count - 1].time <= LATEST_TIME) {
        qs_trace *again = qs_trace_load(&(qs_source){ .path = "again", .data = text, .size = size }, NULL, NULL, NULL);
        require(again && qs_trace_stroke_count(again) == count);
        for (size_t i = 0; i < count; i++) {
            qs_stroke stroke = qs_trace_strokes(again)[i];
            require(stroke.count == strokes[i].count);
            for (const qs_trace_sample *a = stroke.samples, *b = strokes[i].samples; stroke.count--; a++, b++)
                require(a->time == b->time && a->x == b->x && a->y == b->y);
        }
        qs_trace_free(again);
    }
    free(text);
}

int fuzz_trace(const uint8_t *data, size_t size, const char *formats)
{
    qs_load_opts opts = fuzz_opts();
    qs_error err;
    qs_trace *trace = qs_trace_load(&(qs_source){ .path = "fuzz", .data = data, .size = size }, NULL, &opts, &err);
    if (!trace) {
        require(err.code != QS_OK && err.message[0] && !strcmp(err.file, "fuzz"));
        return KEEP;
    }
    replay(trace, (int32_t)(size % (QS_DRAG_TRACKBALL + 1)), size % 2);
    check_round_trip(trace);
    int verdict = strstr(formats, qs_trace_format(trace)) ? KEEP : DISCARD;
    qs_trace_free(trace);
    return verdict;
}
