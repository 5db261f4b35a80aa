#include "qrotsim/plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/escape.h"

enum { WIDTH = 960, LEFT = 72, RIGHT = 936, TOP = 64, BOTTOM = 364, HEIGHT = 420, LEGEND_ROW = 20 };
enum { COLUMNS = 2 * (RIGHT - LEFT), MAX_SAMPLES_PER_COLUMN = 512 };
static const double SAMPLE_RATE = 480;

/* Okabe and Ito's colours, which colour-blind readers can tell apart. Further curves repeat them, dashed. */
static const char *const colors[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#000000", "#56b4e9" };

/* The extremes in one column of the plot, in the order in which they came, so that a long run keeps its peaks. */
typedef struct column {
    double first, second;
} column;

typedef struct axis {
    double end, tick;
} axis;

typedef struct curve {
    const char *label;
    char style[96];
    column columns[COLUMNS + 1];
} curve;

typedef struct chart {
    curve curves[MAX_SCENARIOS + 1];
    size_t count;
    axis time, speed;
} chart;

/* Gives the angular speed at rising times. */
typedef bool (*speed_source)(void *source, double time, double *speed, qs_error *err);

static bool played_speed(void *play, double time, double *speed, qs_error *err)
{
    const qs_spin_state *state = playback_at(play, time, err);
    *speed = state ? spin_speed(state) : 0;
    return state != NULL;
}

typedef struct log_cursor {
    const plot *content;
    size_t next;
} log_cursor;

/* The mean speed between the rows on either side, or NaN where the log has none. */
static bool logged_speed(void *source, double time, double *speed, qs_error *err)
{
    (void)err;
    log_cursor *cursor = source;
    const stored_log *log = cursor->content->log;
    while (cursor->next < log->count && log->rows[cursor->next].time <= time + cursor->content->log_offset)
        cursor->next++;
    const log_row *after = &log->rows[cursor->next];
    *speed = NAN;
    if (cursor->next > 0 && cursor->next < log->count)
        *speed = rotation_angle(rotation_between(after[-1].orientation, after->orientation)) /
                 (after->time - after[-1].time);
    return true;
}

static bool sample_curve(curve *line, double end, speed_source speed_at, void *source, qs_error *err)
{
    for (int i = 0; i <= COLUMNS; i++) {
        double from = end * (i ? i - 1 : 0) / COLUMNS, to = end * i / COLUMNS, low = INFINITY, high = -INFINITY;
        int samples = (int)fmin(floor((to - from) * SAMPLE_RATE) + 1, MAX_SAMPLES_PER_COLUMN);
        line->columns[i] = (column){ NAN, NAN };
        for (int j = 1; j <= samples; j++) {
            double speed;
            if (!speed_at(source, fmin(to, from + (to - from) * j / samples), &speed, err))
                return false;
            low = fmin(low, speed);
            high = fmax(high, speed);
            if (speed == low || speed == high)
                line->columns[i] = (column){ speed == low ? high : low, speed };
        }
    }
    return true;
}

static bool sample_curves(chart *self, const plot *content, qs_error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < content->scenes->count; i++) {
        curve *line = &self->curves[self->count++];
        line->label = content->scenes->items[i].label;
        snprintf(line->style, sizeof line->style, "stroke=\"%s\" stroke-width=\"1.8\"%s", colors[i % COUNT_OF(colors)],
                 i < COUNT_OF(colors) ? "" : " stroke-dasharray=\"6 3\"");
        playback play;
        ok = playback_open(&play, &content->scenes->items[i], err) &&
             sample_curve(line, self->time.end, played_speed, &play, err);
        playback_close(&play);
    }
    if (!ok || !content->log)
        return ok;
    curve *line = &self->curves[self->count++];
    *line = (curve){ .label = "log", .style = "stroke=\"#b4b9c2\" stroke-width=\"6\"" };
    return sample_curve(line, self->time.end, logged_speed, &(log_cursor){ content, 0 }, err);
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

static void draw_curve(FILE *out, const chart *self, const curve *line)
{
    fputs("<polyline id=\"", out);
    escape_xml(out, line->label);
    fprintf(out, "\" fill=\"none\" %s stroke-linejoin=\"round\" points=\"", line->style);
    for (int i = 0; i <= COLUMNS; i++) {
        double x = x_of(self, self->time.end * i / COLUMNS);
        double first = y_of(self, line->columns[i].first), second = y_of(self, line->columns[i].second);
        if (fabs(first - second) > 0.5)
            fprintf(out, "%.1f,%.2f ", x, first);
        if (!isnan(second))
            fprintf(out, "%.1f,%.2f%c", x, second, i % 8 == 7 ? '\n' : ' ');
    }
    fputs("\"/>\n", out);
}

typedef struct point {
    int x, y;
} point;

/* Places the legend's entries in rows, the last of which is just above the chart. Returns how far the first rises. */
static int lay_out_legend(const chart *self, point places[MAX_SCENARIOS + 2])
{
    point at = { LEFT, 46 };
    for (size_t i = 0; i <= self->count; i++) {
        int width = 50 + 7 * (int)strlen(i < self->count ? self->curves[i].label : "finger down");
        if (at.x > LEFT && at.x + width > WIDTH)
            at = (point){ LEFT, at.y + LEGEND_ROW };
        places[i] = at;
        at.x += width;
    }
    int rise = at.y - places[0].y;
    for (size_t i = 0; i <= self->count; i++)
        places[i].y -= rise;
    return rise;
}

static void draw_legend(FILE *out, const chart *self, const point *places, bool has_strokes)
{
    for (size_t i = 0; i < self->count + has_strokes; i++) {
        if (i < self->count)
            fprintf(out, "<path d=\"M%d %dh20\" %s/>", places[i].x, places[i].y, self->curves[i].style);
        else
            fprintf(out, "<path d=\"M%d %dh20v12h-20z\" fill=\"#fbeecd\"/>", places[i].x, places[i].y - 6);
        fprintf(out, "<text x=\"%d\" y=\"%d\">", places[i].x + 26, places[i].y + 4);
        escape_xml(out, i < self->count ? self->curves[i].label : "finger down");
        fputs("</text>\n", out);
    }
}

static void draw(FILE *out, const chart *self, const recording *trace)
{
    const char *slash = trace->path ? strrchr(trace->path, '/') : NULL;
    const char *title = slash ? slash + 1 : trace->path ? trace->path : "free spin";
    point legend[MAX_SCENARIOS + 2];
    int rise = lay_out_legend(self, legend);
    fprintf(
        out,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 %d %d %d\" "
        "font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n<title>Angular speed over time</title>\n"
        "<path d=\"M0 %dH%dV%dH0z\" fill=\"#fff\"/>\n<text x=\"%d\" y=\"%d\" font-size=\"16\" font-weight=\"bold\">",
        WIDTH, HEIGHT + rise, -rise, WIDTH, HEIGHT + rise, -rise, WIDTH, HEIGHT, LEFT, 24 - rise);
    escape_xml(out, title);
    fputs("</text>\n", out);
    draw_strokes(out, self, trace);
    draw_axes(out, self);
    for (size_t i = self->count; i--;)
        draw_curve(out, self, &self->curves[i]);
    draw_legend(out, self, legend, trace->stroke_count > 0);
    fputs("</svg>\n", out);
}

bool plot_check_name(const char *path, qs_error *err)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (dot && (strcasecmp(dot, ".png") == 0 || strcasecmp(dot, ".jpg") == 0 || strcasecmp(dot, ".jpeg") == 0))
        return tool_fail(err, QS_ERR_ARGUMENT, path, "--plot writes SVG, so name the file .svg");
    return true;
}

bool plot_write(FILE *out, const plot *content, qs_error *err)
{
    chart *self = calloc(1, sizeof *self);
    if (!self)
        return tool_out_of_memory(err);
    self->time.end = fmax(content->duration, 0.01);
    self->time.tick = round_tick(self->time.end, 12);
    bool ok = sample_curves(self, content, err);
    double peak = 0;
    for (const curve *line = self->curves; line < self->curves + self->count; line++) {
        for (int i = 0; i <= COLUMNS; i++)
            peak = fmax(peak, fmax(line->columns[i].first, line->columns[i].second));
    }
    double highest = peak > 1e-9 ? peak : 1;
    self->speed.tick = round_tick(highest, 8);
    self->speed.end = self->speed.tick * ceil(highest / self->speed.tick);
    if (ok)
        draw(out, self, content->scenes->items[0].trace);
    free(self);
    return ok;
}
