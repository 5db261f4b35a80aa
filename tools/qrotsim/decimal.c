#include "qrotsim/decimal.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { DIGITS = 17 };

/* The leading digits of a size from 1e-4 to 1e6, correctly rounded, and how many of them are decimals. */
static uint64_t leading_digits(double size, int *decimals)
{
    double power = 1e11;
    for (*decimals = 11; size * power < 1e16 || fma(size, power, -1e16) < 0; ++*decimals)
        power *= 10;
    /* The power is exact, the product an even integer, and fma gives exactly what the product lost. */
    double product = size * power;
    return (uint64_t)((int64_t)product + llrint(fma(size, power, -product)));
}

char *decimal_write(char *out, double value)
{
    double size = fabs(value);
    if (value == 0) {
        *out = '0';
        return out + 1;
    }
    if (!(size >= 1e-4 && size < 1e6))
        return out + snprintf(out, DECIMAL_SIZE, "%.*g", DIGITS, value);
    int decimals;
    uint64_t digits = leading_digits(size, &decimals);
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[DECIMAL_SIZE], *end = text + sizeof text, *at = end;
    for (int place = 0; digits > 0 || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place > 0)
            *--at = '.';
        *--at = (char)('0' + digits % 10);
    }
    if (value < 0)
        *--at = '-';
    return mempcpy(out, at, (size_t)(end - at));
}
