/* Numbers as spreadsheets show them: either decimal mark, grouped thousands and the typographic minus. */
#include <math.h>
#include <string.h>
#include <time.h>

#include "import/text/number.h"
#include "import/trace/csv/table.h"

enum { LONGEST_NUMBER = 64 };

static size_t leading_digits(qs_span text)
{
    size_t count = 0;
    while (text.at + count < text.end && qs_is_digit(text.at[count]))
        count++;
    return count;
}

static bool take_minus(qs_span *rest)
{
    return qs_take_text(rest, "-") || qs_take_text(rest, "\xe2\x88\x92");
}

static bool could_lead_groups(qs_span text)
{
    size_t digits = leading_digits(text);
    return digits >= 1 && digits <= 3 && *text.at != '0';
}

static bool take_group_mark(qs_span *rest, char decimal_mark)
{
    const char *const marks[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x99"
    };
    for (size_t i = 0; i < QS_COUNT(marks); i++) {
        qs_span after = *rest;
        if (qs_take_text(&after, marks[i]) && leading_digits(after) == 3) {
            *rest = after;
            return true;
        }
    }
    return false;
}

bool qs_cell_number(qs_span cell, char decimal_mark, double *value)
{
    if (qs_span_empty(cell))
        return false;
    if (decimal_mark == '.' && qs_scan_double(cell.at, cell.end, value) == cell.end)
        return true;
    if (cell.end - cell.at > LONGEST_NUMBER)
        return false;
    char plain[LONGEST_NUMBER + QS_INPUT_PADDING] = "", *out = plain;
    if (take_minus(&cell))
        *out++ = '-';
    bool in_groups = could_lead_groups(cell);
    while (!qs_span_empty(cell)) {
        if (in_groups && !qs_is_digit(*cell.at))
            in_groups = take_group_mark(&cell, decimal_mark);
        char c = take_minus(&cell) ? '-' : *cell.at++;
        if (c == '.' && decimal_mark != '.')
            return false;
        *out++ = c == decimal_mark ? '.' : c;
    }
    return qs_scan_double(plain, out, value) == out;
}

/* Takes what strptime reads as `format` from the front of `rest`. */
static bool take_time(qs_span *rest, const char *format, struct tm *time)
{
    char text[LONGEST_NUMBER] = "";
    size_t length = (size_t)(rest->end - rest->at);
    memcpy(text, rest->at, length < sizeof text ? length : sizeof text - 1);
    const char *stop = strptime(text, format, time);
    rest->at += stop ? stop - text : 0;
    return stop != NULL;
}

/* Cuts "2026-03-01T" or "2026-03-01 " from the front and any zone from the end, and gives that day's start in minutes
 * since 1970. */
static bool cut_date(qs_span *cell, double *minutes)
{
    struct tm day = { 0 }, zone = { 0 };
    qs_span rest = *cell;
    if (leading_digits(rest) != 4 || !take_time(&rest, "%Y-%m-%d", &day) ||
        !(qs_take_text(&rest, "T") || qs_take_text(&rest, " ")))
        return false;
    const char *sign = rest.at;
    while (sign < rest.end && *sign != 'Z' && *sign != '+' && *sign != '-')
        sign++;
    qs_span tail = { sign, rest.end };
    bool zoned = take_time(&tail, "%z", &zone) && qs_span_empty(tail);
    *cell = (qs_span){ rest.at, zoned ? sign : rest.end };
    *minutes = (double)(timegm(&day) - zone.tm_gmtoff) / 60;
    return true;
}

bool qs_cell_clock(qs_span cell, double *microseconds)
{
    if (qs_span_empty(cell))
        return false;
    double midnight = 0, minutes = 0, seconds;
    bool dated = cut_date(&cell, &midnight);
    int colons = 0;
    for (const char *colon; (colon = memchr(cell.at, ':', cell.end - cell.at)); cell.at = colon + 1) {
        int64_t part;
        if (++colons > 2 || !qs_is_digit(*cell.at) || !qs_span_integer((qs_span){ cell.at, colon }, 10, &part))
            return false;
        minutes = minutes * 60 + (double)part;
    }
    char decimal_mark = memchr(cell.at, ',', cell.end - cell.at) ? ',' : '.';
    if (colons < (dated ? 2 : 1) || !leading_digits(cell) || !qs_cell_number(cell, decimal_mark, &seconds))
        return false;
    *microseconds = (midnight + minutes) * 60e6 + round(seconds * 1e6);
    return true;
}

char qs_cell_decimal_mark(qs_span cell, bool *certain)
{
    take_minus(&cell);
    const char *last = NULL, *previous = NULL;
    for (const char *at = cell.at; at < cell.end; at++) {
        if (*at == '.' || *at == ',') {
            previous = last;
            last = at;
        }
    }
    if (!last)
        return 0;
    if (previous && *previous == *last) {
        *certain = true;
        return *last == '.' ? ',' : '.';
    }
    *certain = !(could_lead_groups(cell) && cell.at + leading_digits(cell) == last && cell.end - last == 4 &&
                 leading_digits((qs_span){ last + 1, cell.end }) == 3);
    return *last;
}
