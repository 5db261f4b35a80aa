/* From an option's text to its field. The tools never call setlocale, so strtod reads a decimal point. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli/tables.h"
#include "common/suggest.h"

static const double largest_exact_integer = 9007199254740992.0;

/* Returns where the number stops, or NULL. */
static const char *scan_number(const char *text, double *value)
{
    char digits[64];
    size_t length = strspn(text, "0123456789+-.eE");
    if (length == 0 || length >= sizeof digits)
        return NULL;
    memcpy(digits, text, length); /* alone, or strtod would take the 0x10 of a size for hexadecimal */
    digits[length] = '\0';
    char *end;
    *value = strtod(digits, &end);
    return *end == '\0' && isfinite(*value) ? text + length : NULL;
}

bool cli_read_number(const char *text, double *value)
{
    const char *end = scan_number(text, value);
    return end && *end == '\0';
}

static bool is_whole(double value)
{
    return value == floor(value) && fabs(value) <= largest_exact_integer;
}

static bool is_bounded(const cli_option *option)
{
    return option->min != 0 || option->max != 0 || option->above_min;
}

static bool has_max(const cli_option *option)
{
    return option->max > option->min && isfinite(option->max);
}

static bool in_bounds(const cli_option *option, double value)
{
    if (!is_bounded(option))
        return true;
    return (option->above_min ? value > option->min : value >= option->min) &&
           (!has_max(option) || value <= option->max);
}

static bool expected(const cli_option *option, const char *what, qs_error *err)
{
    char bounds[96] = "";
    if (has_max(option))
        snprintf(bounds, sizeof bounds, option->above_min ? " above %.12g and up to %.12g" : " from %.12g to %.12g",
                 option->min, option->max);
    else if (is_bounded(option))
        snprintf(bounds, sizeof bounds, option->above_min ? " above %.12g" : " of at least %.12g", option->min);
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected %s%s", what, bounds);
}

/* Exactly `count` numbers within the option's bounds, each pair split by one of `separators`. */
static bool scan_list(const cli_option *option, const char *text, const char *separators, double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && (!*text || !strchr(separators, *text++)))
            return false;
        text = scan_number(text + (i ? strspn(text, " ") : 0), &values[i]);
        if (!text || !in_bounds(option, values[i]))
            return false;
    }
    return *text == '\0';
}

static bool read_integer(const cli_option *option, const char *text, int64_t *field, qs_error *err)
{
    double value;
    if (!scan_list(option, text, "", &value, 1) || !is_whole(value))
        return expected(option, "a whole number", err);
    *field = (int64_t)value;
    return true;
}

static bool read_numbers(const cli_option *option, const char *text, double *field, qs_error *err)
{
    char what[64];
    snprintf(what, sizeof what, "%u comma-separated numbers", option->count);
    return scan_list(option, text, ",", field, option->count) || expected(option, what, err);
}

static bool read_size(const cli_option *option, const char *text, cli_size *field, qs_error *err)
{
    double sides[2];
    bool valid = scan_list(option, text, "xX", sides, 2);
    for (int i = 0; valid && i < 2; i++)
        valid = is_whole(sides[i]) && sides[i] >= 1 && sides[i] <= INT32_MAX;
    if (!valid)
        return expected(option, is_bounded(option) ? "WxH, two whole numbers" : "WxH, two whole numbers above 0", err);
    *field = (cli_size){ (uint32_t)sides[0], (uint32_t)sides[1] };
    return true;
}

/* Leaves `bound` as it is where the text is empty. */
static bool scan_bound(const char *text, const char *end, uint64_t *bound)
{
    double value;
    if (text == end)
        return true;
    if (scan_number(text, &value) != end || value < 0 || !is_whole(value))
        return false;
    *bound = (uint64_t)value;
    return true;
}

static bool read_range(const char *text, cli_range *field, qs_error *err)
{
    const char *colon = strchr(text, ':');
    cli_range range = { 0, UINT64_MAX };
    if (!colon || !scan_bound(text, colon, &range.first) || !scan_bound(colon + 1, text + strlen(text), &range.end) ||
        range.first >= range.end)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected A:B, whole numbers with 0 <= A < B");
    *field = range;
    return true;
}

static bool read_choice(const cli_option *option, const char *text, int *field, qs_error *err)
{
    suggestion names = { .given = text };
    for (int i = 0; option->choices[i]; i++) {
        if (strcmp(text, option->choices[i]) == 0) {
            *field = i;
            return true;
        }
        suggestion_offer(&names, option->choices[i]);
    }
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "%s", suggestion_advice(&names));
}

static bool read_limit(const char *text, uint64_t *field, qs_error *err)
{
    static const char units[] = "KMG";
    double value = 0;
    const char *end = scan_number(text, &value);
    const char *unit = end && *end ? strchr(units, *end) : NULL;
    if (unit) {
        value = ldexp(value, 10 * (int)(unit - units + 1));
        end++;
    }
    if (!end || *end || value < 1 || !is_whole(value))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected a whole number above 0, which may end in K, M or G");
    *field = (uint64_t)value;
    return true;
}

bool cli_read_value(const cli_option *option, const char *text, void *field, qs_error *err)
{
    switch (option->type) {
    case CLI_FLAG:
        *(bool *)field = true;
        return true;
    case CLI_TEXT:
    case CLI_INPUT:
    case CLI_OUTPUT:
        *(const char **)field = text;
        return true;
    case CLI_INTEGER:
        return read_integer(option, text, field, err);
    case CLI_NUMBER:
        return scan_list(option, text, "", field, 1) || expected(option, "a number", err);
    case CLI_NUMBERS:
        return read_numbers(option, text, field, err);
    case CLI_CHOICE:
        return read_choice(option, text, field, err);
    case CLI_SIZE:
        return read_size(option, text, field, err);
    case CLI_RANGE:
        return read_range(text, field, err);
    case CLI_LIMIT:
        return read_limit(text, field, err);
    case CLI_CUSTOM:
        break;
    }
    return option->parse(text, field, err);
}
