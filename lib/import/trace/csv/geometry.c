/* The comment lines that record a trace's geometry. A spreadsheet may have quoted them, padded them with separators,
 * or split them at their commas and joined them with its own. */
#include <string.h>

#include "import/trace/csv/table.h"

enum { VIEWPORT, ORIGIN, Y_SCALE, BALL, MAX_NUMBERS = 3 };
static const double MAX_VALUE = 1e12;

static const struct {
    const char *name, *form;
    size_t count, first_positive;
} settings[] = {
    [VIEWPORT] = { "viewport", "`# viewport: WIDTHxHEIGHT`, both above 0", 2, 0 },
    [ORIGIN] = { "viewportorigin", "`# viewport-origin: LEFT,TOP`", 2, 2 },
    [Y_SCALE] = { "yscale", "`# y-scale: FACTOR`, above 0", 1, 0 },
    [BALL] = { "ball", "`# ball: X,Y,RADIUS`, with a radius above 0", 3, 2 },
};

static bool take_filler(qs_span *rest, char decimal_mark)
{
    if (qs_take_text(rest, "\xc3\x97") || qs_take_text(rest, "px"))
        return true;
    bool filler = strchr(" \t;|\"xX,", *rest->at) != NULL;
    if (*rest->at == decimal_mark && rest->end - rest->at > 1 && qs_is_digit(rest->at[1]))
        filler = false;
    rest->at += filler;
    return filler;
}

static bool read_numbers(qs_span rest, char decimal_mark, size_t wanted, double *numbers)
{
    size_t count = 0;
    while (!qs_span_empty(rest)) {
        qs_span number = { rest.at, rest.at };
        while (!qs_span_empty(rest) && !take_filler(&rest, decimal_mark))
            number.end = ++rest.at;
        if (!qs_span_empty(number) && (count == wanted || !qs_cell_number(number, decimal_mark, &numbers[count++])))
            return false;
    }
    return count == wanted;
}

static bool read_setting(qs_span text, size_t setting, double *numbers)
{
    size_t count = settings[setting].count;
    if (!read_numbers(text, '.', count, numbers) && !read_numbers(text, ',', count, numbers))
        return false;
    for (size_t i = 0; i < count; i++)
        if (numbers[i] > MAX_VALUE || numbers[i] <= (i >= settings[setting].first_positive ? 0 : -MAX_VALUE))
            return false;
    return true;
}

bool qs_read_geometry_line(qs_recording *recording, qs_span line)
{
    qs_take_text(&line, "\"");
    const char *colon = qs_take_text(&line, "#") ? memchr(line.at, ':', line.end - line.at) : NULL;
    if (!colon)
        return true;
    char name[QS_NAME_CAPACITY];
    qs_plain_name((qs_span){ line.at, colon }, name);
    qs_trace_geometry *g = &recording->geometry;
    double *const fields[][MAX_NUMBERS] = {
        [VIEWPORT] = { &g->width, &g->height },
        [ORIGIN] = { &g->left, &g->top },
        [Y_SCALE] = { &g->y_scale },
        [BALL] = { &g->ball_x, &g->ball_y, &g->ball_radius },
    };
    for (size_t setting = 0; setting < QS_COUNT(settings); setting++) {
        double numbers[MAX_NUMBERS] = { 0 };
        if (strcmp(name, settings[setting].name) != 0)
            continue;
        if (!read_setting((qs_span){ colon + 1, line.end }, setting, numbers))
            return qs_reject(recording->loader, colon + 1, "expected %s", settings[setting].form);
        for (size_t i = 0; i < settings[setting].count; i++)
            *fields[setting][i] = numbers[i];
    }
    return true;
}
