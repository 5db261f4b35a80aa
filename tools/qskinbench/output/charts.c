/* The page's SVG charts: a crowd's times, ratios with their intervals, sweeps, and joint capacity. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "qskin/gl_technique.h"
#include "qskinbench/output/document.h"
#include "qskinbench/results/advice.h"

enum { WIDTH = 460, LABELS = 150, PLOT_END = 410, LINE = 18 };

/* Maps values to pixels. */
typedef struct scale {
    double low, high, from, to;
} scale;

static double place(scale s, double value)
{
    return s.high > s.low ? s.from + (value - s.low) / (s.high - s.low) * (s.to - s.from) : (s.from + s.to) / 2;
}

/* 1, 2 or 5 times a power of ten, giving about four ticks. */
static double tick_step(double range)
{
    double power = pow(10, floor(log10(range / 4)));
    return power * (range / power > 20 ? 10 : range / power > 8 ? 5 : 2);
}

static void label(FILE *out, double x, double y, const char *anchor, bool faint, const char *format, ...)
    TOOL_PRINTF(6, 7);
static void label(FILE *out, double x, double y, const char *anchor, bool faint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\"%s>", x, y + 4, anchor,
            faint ? " class=\"faint\"" : "");
    escape_xml(out, text);
    fputs("</text>\n", out);
    free(text);
}

static void rule(FILE *out, double x1, double y1, double x2, double y2, const char *class)
{
    fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, x1, y1, x2, y2);
}

static void begin_figure(FILE *out, const char *title, const char *caption, double height)
{
    fputs("<figure><figcaption><b>", out);
    escape_xml(out, title);
    fprintf(out, "</b> %s</figcaption>\n<svg role=\"img\" viewBox=\"0 0 %d %.0f\" width=\"%d\">\n", caption, WIDTH,
            height, WIDTH);
}

static void end_figure(FILE *out)
{
    fputs("</svg></figure>\n", out);
}

/* Opens the section before its first chart, so that a section with none leaves no trace. */
static void begin_section(FILE *out, bool *begun, const char *heading)
{
    if (!*begun)
        fprintf(out, "<h2>%s</h2>\n<div class=\"charts\">\n", heading);
    *begun = true;
}

static void end_section(FILE *out, bool begun)
{
    fputs(begun ? "</div>\n" : "", out);
}

/* The library's techniques keep their colours from chart to chart. Others take the rest, by their line in the chart. */
static const char *color_of(const char *technique, size_t line)
{
    static const char *const colors[] = { "#c2410c", "#d6a100", "#2563eb", "#13a37b", "#a855f7", "#0ea5e9",
                                          "#65a30d", "#e11d74", "#8a93a6", "#92603a", "#0f766e", "#f59eb5" };
    uint32_t known = 0;
    for (; known + 1 < COUNT_OF(colors) && qs_gl_technique_at(known); known++)
        if (strcmp(qs_gl_technique_at(known)->name, technique) == 0)
            return colors[known];
    return colors[known + line % (COUNT_OF(colors) - known)];
}

/* The passthrough and the yardsticks are left out: they would flatten the rest. */
static ratio charted_ratio(const results *run, const row *baseline, const row *r)
{
    bool charted =
        same_family(baseline, r) && strcmp(r->key.technique, PASSTHROUGH) != 0 && !is_yardstick(r->key.technique);
    return charted ? speed_against_baseline(run, r) : (ratio){ 0 };
}

static void ratio_chart(FILE *out, const results *run, const row *baseline, bool *begun)
{
    scale x = { log(0.8), log(1.25), LABELS, PLOT_END };
    size_t count = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        ratio speed = charted_ratio(run, baseline, r);
        count += speed.pairs > 0;
        x.low = speed.pairs ? fmin(x.low, log(speed.low)) : x.low;
        x.high = speed.pairs ? fmax(x.high, log(speed.high)) : x.high;
    }
    if (count == 0)
        return;
    begin_section(out, begun, "Speed against the baseline");
    double bottom = (double)count * LINE + 6, y = LINE / 2.0 + 3;
    begin_figure(out, baseline->name, "is 1; right is faster; grey is unsure", bottom + 20);
    double step = log(2) * fmax(ceil((x.high - x.low) / log(2) / 3 * 4), 1) / 4;
    step = step > log(2) / 2 ? log(2) * ceil(step / log(2) - 1e-9) : step;
    for (int i = (int)ceil(x.low / step); i * step <= x.high; i++) {
        rule(out, place(x, i * step), 0, place(x, i * step), bottom, i ? "rule" : "base");
        label(out, place(x, i * step), bottom + 10, "middle", true, "%.*g", i * step > 2 ? 4 : 2, exp(i * step));
    }
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        ratio speed = charted_ratio(run, baseline, r);
        if (speed.pairs == 0)
            continue;
        label(out, LABELS - 12, y, "end", is_control(r->key.technique), "%s%s", r->key.technique,
              is_control(r->key.technique) ? " (noise)" : "");
        fprintf(out,
                "<g class=\"%s\" fill=\"currentColor\"><path stroke=\"currentColor\" stroke-width=\"2\" "
                "d=\"M%.1f %.1fH%.1f\"/><circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\"/></g>\n",
                speed.verdict == VERDICT_BLIND ? "blind" : verdict_names[speed.verdict], place(x, log(speed.low)), y,
                place(x, log(speed.high)), place(x, log(speed.median)), y);
        label(out, WIDTH - 2, y, "end", false, "%.2f", speed.median);
        y += LINE;
    }
    end_figure(out);
}

typedef struct bar {
    const row *row;
    double milliseconds;
} bar;

static int compare_bars(const void *a, const void *b)
{
    double x = ((const bar *)a)->milliseconds, y = ((const bar *)b)->milliseconds;
    return (x > y) - (x < y);
}

/* Each technique in its best storage and in the advised one, and the fastest passthrough, from the fastest down. */
static size_t list_bars(bar *bars, const results *run, const row *first, const row *advised)
{
    size_t count = 0;
    FOR_ITEMS (const row, r, run->rows, run->row_count) {
        bool is_floor =
            is_timed(r) && strcmp(r->key.group, first->key.group) == 0 && strcmp(r->key.technique, PASSTHROUGH) == 0;
        if ((is_floor || competes_with(r, first)) &&
            (is_in_best_storage(run, r) || (!is_floor && advised && strcmp(r->key.storage, advised->key.storage) == 0)))
            bars[count++] = (bar){ r, crowd_milliseconds(run, r) };
    }
    qsort(bars, count, sizeof *bars, compare_bars);
    return count;
}

static void crowd_chart(FILE *out, const results *run, const row *first, const row *advised)
{
    bar *bars = must_allocate(run->row_count, sizeof *bars);
    size_t count = list_bars(bars, run, first, advised);
    char caption[160];
    SET_TEXT(caption, "is %s. Milliseconds for %u characters; shorter is better.%s", stage_words(first->key.stage),
             crowd_of(first), contest_of(run, first).blind ? " It is " NOT_LIMITED "." : "");
    begin_figure(out, first->key.stage, caption, (double)count * LINE + 6);
    const scale x = { 0, bars[count - 1].milliseconds, LABELS, PLOT_END - 10 };
    double y = LINE / 2.0 + 3;
    FOR_ITEMS (const bar, b, bars, count) {
        const row_key *key = &b->row->key;
        bool is_floor = is_control(key->technique);
        bool is_advised = advised && strcmp(key->technique, advised->key.technique) == 0 &&
                          strcmp(key->storage, advised->key.storage) == 0;
        fprintf(out, "<g%s><rect x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"12\" fill=\"%s\"/>\n",
                is_advised ? " class=\"advised\"" : "", LABELS, y - 6, place(x, b->milliseconds) - LABELS,
                is_floor ? "var(--inconclusive)" : color_of(key->technique, 0));
        if (is_floor)
            label(out, LABELS - 12, y, "end", true, "no skinning at all");
        else
            label(out, LABELS - 12, y, "end", false, "%s/%s", key->technique, key->storage);
        label(out, place(x, b->milliseconds) + 6, y, "start", is_floor, "%.*f", digits_of(b->milliseconds),
              b->milliseconds);
        fputs("</g>\n", out);
        y += LINE;
    }
    end_figure(out);
    free(bars);
}

/* Whole frames come first. */
void write_crowd_charts(FILE *out, const results *run)
{
    const row *advised = advise(run).chosen;
    fputs("<div class=\"charts\">\n", out);
    for (int whole = 1; whole >= 0; whole--)
        for (size_t i = 0; i < run->row_count; i++) {
            const contest c = starts_group(run->rows, i) ? contest_of(run, &run->rows[i]) : (contest){ 0 };
            const row *leader = contest_leader(run, &c);
            if (leader && !*leader->key.suffix && (leader->palettes > 0) == whole && run->context.vertices > 0)
                crowd_chart(out, run, leader, advised);
        }
    fputs("</div>\n", out);
}

/* Whether two rows belong in one chart of this axis. */
static bool same_sweep(const row *a, const row *b, axis along)
{
    bool same = is_timed(b) && b->key.axes[along] > 0 && !is_control(b->key.technique) &&
                strcmp(a->key.stage, b->key.stage) == 0 && strcmp(a->key.storage, b->key.storage) == 0;
    for (axis other = 0; other < AXIS_COUNT; other++)
        same &= other == along || a->key.axes[other] == b->key.axes[other];
    return same;
}

typedef struct point {
    const char *technique;
    size_t line; /* the index of its technique's first point */
    double value, rate;
} point;

static int compare_points(const void *a, const void *b)
{
    const point *p = a, *q = b;
    return p->line != q->line ? (p->line > q->line) - (p->line < q->line)
                              : (p->value > q->value) - (p->value < q->value);
}

static void draw_sweep(FILE *out, const point *points, size_t count, scale x, scale y)
{
    double step = tick_step(y.high);
    for (int i = 0; i * step <= y.high; i++) {
        rule(out, x.from, place(y, i * step), x.to, place(y, i * step), i ? "rule" : "base");
        label(out, x.from - 10, place(y, i * step), "end", true, "%g", i * step);
    }
    size_t lines = 0;
    FOR_ITEMS (const point, p, points, count) {
        double px = place(x, log(p->value)), py = place(y, p->rate);
        bool starts_line = p == points || p->line != p[-1].line;
        lines += starts_line;
        const char *color = color_of(p->technique, lines - 1);
        if (starts_line) {
            fprintf(out, "<circle cx=\"350\" cy=\"%zu\" r=\"4\" fill=\"%s\"/>\n", lines * LINE, color);
            label(out, 360, (double)lines * LINE, "start", false, "%s", p->technique);
        } else {
            fprintf(out, "<path stroke=\"%s\" stroke-width=\"2\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", color,
                    place(x, log(p[-1].value)), place(y, p[-1].rate), px, py);
        }
        fprintf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\"/>\n", px, py, color);
        const point *first = points;
        while (first->value != p->value)
            first++;
        if (first == p)
            label(out, px, y.from + 14, "middle", true, "%.0f", p->value);
    }
}

static void sweep_chart(FILE *out, const results *run, const row *first, axis along, bool *begun)
{
    point *points = must_allocate(run->row_count, sizeof *points);
    scale x = { INFINITY, 0, 50, 320 }, y = { 0, 0, 200, 10 };
    size_t count = 0;
    for (const row *r = first; r < run->rows + run->row_count; r++) {
        if (!same_sweep(first, r, along))
            continue;
        point *p = &points[count++];
        *p = (point){ r->key.technique, 0, r->key.axes[along], shown_rate(run, r) / 1e6 };
        while (strcmp(points[p->line].technique, p->technique) != 0)
            p->line++;
        x.low = fmin(x.low, log(p->value));
        x.high = fmax(x.high, log(p->value));
        y.high = fmax(y.high, 1.05 * p->rate);
    }
    if (x.high > x.low) {
        char caption[96];
        SET_TEXT(caption, "million vertices a second, by %s", axis_names[along]);
        char *title = must_format("%s %s", first->key.stage, first->key.storage);
        for (axis other = 0; other < AXIS_COUNT; other++)
            if (other != along && first->key.axes[other])
                set_text(strchr(caption, 0), sizeof caption - strlen(caption), ", %s %u", axis_names[other],
                         first->key.axes[other]);
        qsort(points, count, sizeof *points, compare_points);
        begin_section(out, begun, "Sweeps");
        begin_figure(out, title, caption, 226);
        draw_sweep(out, points, count, x, y);
        end_figure(out);
        free(title);
    }
    free(points);
}

static void capacity_chart(FILE *out, const results *run, const capacity *first, bool *begun)
{
    const capacity *end = run->capacities + run->capacity_count;
    scale x = { 0, 1, LABELS, PLOT_END - 10 };
    size_t count = 0;
    bool all_at_limit = true;
    for (const capacity *c = run->capacities; c < end; c++) {
        if (strcmp(c->storage, first->storage) != 0)
            continue;
        if (c < first)
            return;
        count++;
        x.high = fmax(x.high, c->max_joints);
        all_at_limit &= c->at_index_limit;
    }
    if (all_at_limit)
        return;
    begin_section(out, begun, "Joint capacity");
    begin_figure(out, first->storage, "holds this many joints for one character", (double)count * LINE + 6);
    double y = LINE / 2.0 + 3;
    for (const capacity *c = first; c < end; c++) {
        if (strcmp(c->storage, first->storage) != 0)
            continue;
        label(out, LABELS - 12, y, "end", false, "%s", c->technique);
        fprintf(out, "<rect x=\"%d\" y=\"%.1f\" width=\"%.1f\" height=\"12\" fill=\"%s\"/>\n", LABELS, y - 6,
                place(x, c->max_joints) - LABELS, color_of(c->technique, 0));
        label(out, place(x, c->max_joints) + 6, y, "start", false, "%u%s", c->max_joints, c->at_index_limit ? "+" : "");
        y += LINE;
    }
    end_figure(out);
}

static bool starts_sweep(const results *run, const row *r, axis along)
{
    for (const row *earlier = run->rows; earlier < r; earlier++)
        if (same_sweep(r, earlier, along))
            return false;
    return true;
}

void write_charts(FILE *out, const results *run)
{
    bool begun = false;
    for (axis along = 0; along < AXIS_COUNT; along++)
        FOR_ITEMS (const row, r, run->rows, run->row_count)
            if (same_sweep(r, r, along) && starts_sweep(run, r, along))
                sweep_chart(out, run, r, along, &begun);
    end_section(out, begun);
    begun = false;
    FOR_ITEMS (const row, r, run->rows, run->row_count)
        if (is_timed(r) && strcmp(r->key.technique, baseline_of(r)) == 0)
            ratio_chart(out, run, r, &begun);
    end_section(out, begun);
    begun = false;
    for (size_t i = 0; i < run->capacity_count; i++)
        capacity_chart(out, run, &run->capacities[i], &begun);
    end_section(out, begun);
}
