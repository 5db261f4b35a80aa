#include "qrotsim/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"

enum { WIDTH = 960, HEIGHT = 420, LEFT = 72, RIGHT = 936, TOP = 64, BOTTOM = 364 };
enum { COLUMNS = 2 * (RIGHT - LEFT), MAX_SAMPLES_PER_COLUMN = 512 };
static const double SAMPLE_RATE = 480;

/* Okabe and Ito's colours, which colour-blind readers can tell apart. */
static const char *const colors[DRAG_COUNT] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7" };

/* The extremes in one column of the plot, in the order in which they came, so that a long run keeps its peaks. */
typedef struct column {
    double first, second;
} column;

typedef struct axis {
    double end, tick;
} axis;

typedef struct chart {
    column curves[DRAG_COUNT][COLUMNS + 1];
    double peak;
    axis time, speed;
} chart;

static bool sample_column(player *play, double from, double to, column *extremes, qs_error *err)
{
    int samples = (int)fmin(floor((to - from) * SAMPLE_RATE) + 1, MAX_SAMPLES_PER_COLUMN);
    double low = INFINITY, high = -INFINITY;
    for (int i = 1; i <= samples; i++) {
        const qs_spin_state *state = player_at(play, fmin(to, from + (to - from) * i / samples), err);
        if (!state)
            return false;
        double speed = spin_speed(state);
        low = fmin(low, speed);
        high = fmax(high, speed);
        if (speed == low || speed == high)
            *extremes = (column){ speed == low ? high : low, speed };
    }
    return true;
}

static bool sample_curve(chart *self, scenario scene, int drag, qs_error *err)
{
    player play;
    scene.physics.spinner.drag = drag;
    bool ok = player_open(&play, &scene, err);
    double from = 0;
    for (int i = 0; ok && i <= COLUMNS; i++) {
        column *extremes = &self->curves[drag][i];
        double to = self->time.end * i / COLUMNS;
        ok = sample_column(&play, from, to, extremes, err);
        self->peak = fmax(self->peak, fmax(extremes->first, extremes->second));
        from = to;
    }
    player_close(&play);
    return ok;
}

/* The least of 1, 2 or 5 times a power of ten that cuts `range` into no more than `parts`. */
static double round_tick(double range, int parts)
{
    double least = range / parts, power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static double x_of(const chart *self, double time)
{
    return LEFT + (RIGHT - LEFT) * fmin(time / self->time.end, 1);
}

static double y_of(const chart *self, double speed)
{
    return BOTTOM - (BOTTOM - TOP) * speed / self->speed.end;
}

/* Strokes that would overlap on the page are drawn as one. */
static void draw_strokes(FILE *out, const chart *self, const recording *trace)
{
    const double thinnest = 0.75;
    const qs_stroke *stroke = trace->strokes;
    fputs("<g id=\"strokes\" fill=\"#f0c24b\" fill-opacity=\"0.28\">\n", out);
    for (size_t i = 0; i < trace->stroke_count && stroke[i].samples[0].time <= self->time.end;) {
        double left = x_of(self, stroke[i].samples[0].time), right = left + thinnest;
        do
            right = fmax(right, x_of(self, stroke_release(&stroke[i])->time));
        while (++i < trace->stroke_count && x_of(self, stroke[i].samples[0].time) < right);
        fprintf(out, "<rect x=\"%.2f\" y=\"%d\" width=\"%.2f\" height=\"%d\"/>\n", left, TOP, right - left,
                BOTTOM - TOP);
    }
    fputs("</g>\n", out);
}

static void draw_axes(FILE *out, const chart *self)
{
    for (int i = 0; i * self->speed.tick <= self->speed.end * 1.0001; i++) {
        double y = y_of(self, i * self->speed.tick);
        fprintf(out, "<path d=\"M%d %.2fH%d\" stroke=\"%s\"/>", LEFT, y, RIGHT, i ? "#dfe2e6" : "#555");
        fprintf(out, "<text x=\"%d\" y=\"%.2f\" text-anchor=\"end\">%g</text>\n", LEFT - 8, y + 4,
                i * self->speed.tick);
    }
    for (int i = 0; i * self->time.tick <= self->time.end * 1.0001; i++) {
        double x = x_of(self, i * self->time.tick);
        fprintf(out, "<path d=\"M%.2f %dv5\" stroke=\"#555\"/>", x, BOTTOM);
        fprintf(out, "<text x=\"%.2f\" y=\"%d\" text-anchor=\"middle\">%g</text>\n", x, BOTTOM + 20,
                i * self->time.tick);
    }
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">time (s)</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 12);
    fprintf(out, "<text transform=\"translate(18 %d) rotate(-90)\" text-anchor=\"middle\">%s</text>\n",
            (TOP + BOTTOM) / 2, "angular speed (rad/s)");
}

static void draw_curve(FILE *out, const chart *self, int drag)
{
    fprintf(out, "<polyline id=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"1.8\" stroke-linejoin=\"round\"",
            drag_names[drag], colors[drag]);
    fputs(" points=\"", out);
    for (int i = 0; i <= COLUMNS; i++) {
        double x = x_of(self, self->time.end * i / COLUMNS);
        double first = y_of(self, self->curves[drag][i].first), second = y_of(self, self->curves[drag][i].second);
        if (fabs(first - second) > 0.5)
            fprintf(out, "%.1f,%.2f ", x, first);
        fprintf(out, "%.1f,%.2f%c", x, second, i % 8 == 7 ? '\n' : ' ');
    }
    fputs("\"/>\n", out);
}

static void draw_legend(FILE *out, unsigned drags, bool has_strokes)
{
    int x = LEFT;
    for (int drag = 0; drag < DRAG_COUNT; drag++) {
        if (!(drags >> drag & 1))
            continue;
        fprintf(out, "<path d=\"M%d 46h20\" stroke=\"%s\" stroke-width=\"3\"/><text x=\"%d\" y=\"50\">%s</text>\n", x,
                colors[drag], x + 26, drag_names[drag]);
        x += 50 + 7 * (int)strlen(drag_names[drag]);
    }
    if (has_strokes)
        fprintf(out, "<path d=\"M%d 40h20v12h-20z\" fill=\"#fbeecd\"/><text x=\"%d\" y=\"50\">finger down</text>\n", x,
                x + 26);
}

static void draw(FILE *out, const chart *self, const recording *trace, unsigned drags)
{
    const char *slash = trace->path ? strrchr(trace->path, '/') : NULL;
    const char *title = slash ? slash + 1 : trace->path ? trace->path : "free spin";
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n<title>Angular speed over time</title>\n"
            "<path d=\"M0 0H%dV%dH0z\" fill=\"#fff\"/>\n<text x=\"%d\" y=\"24\" font-size=\"16\" font-weight=\"bold\">",
            WIDTH, HEIGHT, WIDTH, HEIGHT, WIDTH, HEIGHT, LEFT);
    escape_xml(out, title);
    fputs("</text>\n", out);
    draw_strokes(out, self, trace);
    draw_axes(out, self);
    for (int drag = DRAG_COUNT - 1; drag >= 0; drag--) {
        if (drags >> drag & 1)
            draw_curve(out, self, drag);
    }
    draw_legend(out, drags, trace->stroke_count > 0);
    fputs("</svg>\n", out);
}

bool plot_write(FILE *out, const scenario *scene, unsigned drags, double duration, qs_error *err)
{
    chart *self = calloc(1, sizeof *self);
    if (!self)
        return tool_out_of_memory(err);
    self->time.end = fmax(duration, 0.01);
    self->time.tick = round_tick(self->time.end, 12);
    bool ok = true;
    for (int drag = 0; ok && drag < DRAG_COUNT; drag++)
        ok = !(drags >> drag & 1) || sample_curve(self, *scene, drag, err);
    double highest = self->peak > 1e-9 ? self->peak : 1;
    self->speed.tick = round_tick(highest, 8);
    self->speed.end = self->speed.tick * ceil(highest / self->speed.tick);
    if (ok)
        draw(out, self, scene->trace, drags);
    free(self);
    return ok;
}
