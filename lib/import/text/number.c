#include "import/text/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_digit(const char *at, const char *end)
{
    return at < end && (unsigned)(*at - '0') < 10;
}

/* A uint64_t holds any number of this many digits, and a double holds the powers of ten up to this one exactly. */
enum { SAFE_DIGITS = 19, EXACT_POWERS = 22 };

typedef struct decimal {
    uint64_t digits; /* meaningless once digit_count passes SAFE_DIGITS */
    size_t digit_count;
} decimal;

static const char *scan_digits(const char *at, const char *end, decimal *number)
{
    for (; is_digit(at, end); at++, number->digit_count++)
        number->digits = number->digits * 10 + (uint64_t)(*at - '0');
    return at;
}

/* An `e` with no digits after it is not part of the number. */
static const char *scan_exponent(const char *at, const char *end, int64_t *exponent)
{
    if (at == end || (*at != 'e' && *at != 'E'))
        return at;
    const char *next = at + 1;
    bool negative = next < end && *next == '-';
    next += next < end && (*next == '-' || *next == '+');
    if (!is_digit(next, end))
        return at;
    int64_t value = 0;
    for (; is_digit(next, end); next++)
        value = value < 100000 ? value * 10 + (*next - '0') : value;
    *exponent += negative ? -value : value;
    return next;
}

/* strtod is given the digits without their point, which is the one thing that a locale changes. */
static bool convert_slowly(const char *at, const char *end, int64_t exponent, double *value)
{
    enum { MOST_DIGITS = 1100 }; /* any double, written out in full */
    char text[MOST_DIGITS + sizeof "e-9223372036854775808"], *out = text;
    if (end - at >= MOST_DIGITS)
        return false;
    for (; at < end; at++)
        if (*at != '.')
            *out++ = *at;
    snprintf(out, (size_t)(text + sizeof text - out), "e%lld", (long long)exponent);
    *value = strtod(text, NULL);
    return isfinite(*value);
}

const char *qs_scan_double(const char *at, const char *end, double *value)
{
    static const double POWERS[] = { 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                     1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
    const char *start = at;
    bool negative = at < end && *at == '-';
    at += at < end && (*at == '-' || *at == '+');
    decimal number = { 0, 0 };
    int64_t exponent = 0;
    at = scan_digits(at, end, &number);
    if (at < end && *at == '.') {
        const char *fraction = at + 1;
        at = scan_digits(fraction, end, &number);
        exponent = fraction - at;
    }
    if (number.digit_count == 0)
        return NULL;
    const char *digits_end = at;
    at = scan_exponent(at, end, &exponent);
    /* With both operands exact, one operation rounds correctly. */
    if (number.digit_count > SAFE_DIGITS || number.digits >> DBL_MANT_DIG || exponent < -EXACT_POWERS ||
        exponent > EXACT_POWERS)
        return convert_slowly(start, digits_end, exponent, value) ? at : NULL;
    double magnitude = (double)number.digits;
    magnitude = exponent < 0 ? magnitude / POWERS[-exponent] : magnitude * POWERS[exponent];
    *value = negative ? -magnitude : magnitude;
    return at;
}
