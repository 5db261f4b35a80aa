#include "qskin/trace.h"

#include <math.h>
#include <stdio.h>

#include "import/text/c_locale.h"
#include "import/text/number.h"
#include "runtime/base/error.h"

enum { LONGEST_LINE = 128 };

typedef struct writer {
    qs_sink sink;
    bool failed;
    size_t used;
    char buffer[8192];
} writer;

typedef struct digits {
    char text[32];
} digits;

static digits exact(double value)
{
    digits out;
    double again = NAN;
    for (int precision = 15; precision <= 17 && again != value; precision++) {
        int length = snprintf(out.text, sizeof out.text, "%.*g", precision, value);
        qs_scan_double(out.text, out.text + length, &again);
    }
    return out;
}

static void flush(writer *out)
{
    out->failed = out->failed || !out->sink.write(out->sink.user, out->buffer, out->used);
    out->used = 0;
}

QS_PRINTF(2, 3) static void put_line(writer *out, const char *format, ...)
{
    if (out->used + LONGEST_LINE > sizeof out->buffer)
        flush(out);
    va_list arguments;
    va_start(arguments, format);
    out->used += vsnprintf(out->buffer + out->used, LONGEST_LINE, format, arguments);
    va_end(arguments);
}

static void put_geometry(writer *out, const qs_trace_geometry *geometry)
{
    if (geometry->width > 0)
        put_line(out, "# viewport: %sx%s\n", exact(geometry->width).text, exact(geometry->height).text);
    if (geometry->left != 0 || geometry->top != 0)
        put_line(out, "# viewport-origin: %s,%s\n", exact(geometry->left).text, exact(geometry->top).text);
    if (geometry->y_scale != 1)
        put_line(out, "# y-scale: %s\n", exact(geometry->y_scale).text);
    if (geometry->ball_radius > 0)
        put_line(out, "# ball: %s,%s,%s\n", exact(geometry->ball_x).text, exact(geometry->ball_y).text,
                 exact(geometry->ball_radius).text);
}

static void put_stroke(writer *out, qs_stroke stroke)
{
    for (size_t i = 0; i < stroke.count && !out->failed; i++) {
        qs_trace_sample sample = stroke.samples[i];
        const char *phase = i == 0 ? "down" : i + 1 < stroke.count ? "move" : "up";
        put_line(out, "%s,%s,%s,%s\n", exact(sample.time).text, phase, exact(sample.x).text, exact(sample.y).text);
    }
}

static bool check_geometry(const qs_trace_geometry *g, qs_error *err)
{
    bool finite =
        isfinite(g->left + g->top + g->width + g->height + g->ball_x + g->ball_y + g->ball_radius + g->y_scale);
    bool viewport = (g->width > 0 && g->height > 0) || (g->width == 0 && g->height == 0);
    if (finite && viewport && g->ball_radius >= 0 && g->y_scale > 0)
        return true;
    return qs_fail(err, QS_ERR_ARGUMENT, "the geometry must be finite, with positive sizes and y_scale");
}

static bool check_strokes(const qs_stroke *strokes, size_t stroke_count, qs_error *err)
{
    double time = -INFINITY;
    for (size_t s = 0; s < stroke_count; s++) {
        if (strokes[s].count < 2)
            return qs_fail(err, QS_ERR_ARGUMENT, "stroke %zu needs a press and a release", s);
        for (size_t i = 0; i < strokes[s].count; i++) {
            qs_trace_sample sample = strokes[s].samples[i];
            if (!isfinite(sample.time) || !isfinite(sample.x) || !isfinite(sample.y) || sample.time < time)
                return qs_fail(err, QS_ERR_ARGUMENT, "sample %zu of stroke %zu is not finite, or is out of order", i,
                               s);
            time = sample.time;
        }
    }
    return true;
}

bool qs_trace_write_csv(const qs_stroke *strokes, size_t stroke_count, const qs_trace_geometry *geometry, qs_sink sink,
                        qs_error *err)
{
    qs_trace_geometry known = QS_TRACE_GEOMETRY_DEFAULTS;
    if (!qs_read_opts(&known, sizeof known, geometry, err) || !check_geometry(&known, err) ||
        !check_strokes(strokes, stroke_count, err))
        return false;
    writer out = { .sink = sink };
    qs_locale previous = qs_c_locale_enter();
    put_geometry(&out, &known);
    put_line(&out, "time,phase,x,y\n");
    for (size_t i = 0; i < stroke_count; i++)
        put_stroke(&out, strokes[i]);
    qs_c_locale_leave(previous);
    flush(&out);
    return !out.failed || qs_fail(err, QS_ERR_WRITE, "the recording could not be written");
}
