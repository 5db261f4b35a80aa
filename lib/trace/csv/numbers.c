/* Numbers as spreadsheets show them: either decimal mark, grouped thousands and the typographic minus. */
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "trace/csv/table.h"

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
        char c = *cell.at++;
        if (c == '.' && decimal_mark != '.')
            return false;
        *out++ = c == decimal_mark ? '.' : c;
    }
    return qs_scan_double(plain, out, value) == out;
}

/* Takes exactly `count` digits, which must lie in the range. */
static bool take_field(qs_span *rest, size_t count, int least, int most, int *value)
{
    if (leading_digits(*rest) < count)
        return false;
    for (*value = 0; count--; rest->at++)
        *value = *value * 10 + (*rest->at - '0');
    return *value >= least && *value <= most;
}

/* Takes "2026-03-01T" or "2026-03-01 ", and gives the minutes since 1970. */
static bool take_date(qs_span *cell, double *minutes)
{
    qs_span rest = *cell;
    int year, month, day;
    if (!take_field(&rest, 4, 1, 9999, &year) || !qs_take_text(&rest, "-") || !take_field(&rest, 2, 1, 12, &month) ||
        !qs_take_text(&rest, "-") || !take_field(&rest, 2, 1, 31, &day) ||
        !(qs_take_text(&rest, "T") || qs_take_text(&rest, " ")))
        return false;
    year -= month < 3; /* years start in March, so that a leap day comes last */
    int days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day - 719469;
    *minutes = days * 1440.0;
    *cell = rest;
    return true;
}

/* Cuts off a final "Z", "+01", "+0100" or "+01:00", and gives the minutes by which it is ahead of UTC. */
static int cut_zone(qs_span *cell)
{
    const char *sign = cell->at;
    while (sign < cell->end && *sign != 'Z' && *sign != '+' && *sign != '-')
        sign++;
    qs_span rest = { sign, cell->end };
    int hours = 0, minutes = 0;
    if (qs_take_text(&rest, "+") || qs_take_text(&rest, "-")) {
        if (!take_field(&rest, 2, 0, 23, &hours))
            return 0;
        if ((qs_take_text(&rest, ":") || !qs_span_empty(rest)) && !take_field(&rest, 2, 0, 59, &minutes))
            return 0;
    } else if (!qs_take_text(&rest, "Z")) {
        return 0;
    }
    if (qs_span_empty(rest))
        cell->end = sign;
    return (*sign == '-' ? -1 : 1) * (60 * hours + minutes);
}

bool qs_cell_clock(qs_span cell, double *microseconds)
{
    if (qs_span_empty(cell))
        return false;
    double midnight = 0, minutes = 0, seconds;
    bool dated = take_date(&cell, &midnight);
    if (dated)
        midnight -= cut_zone(&cell);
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
