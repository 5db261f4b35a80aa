#include "runtime/physics/elementary.h"

#include <math.h>

#include "runtime/base/assert.h"

/* Taylor series, nested so that the small terms are added first. Eight terms are enough up to pi / 4. */
static inline qs_sincos sincos_series(double x, int terms)
{
    static const double sin_ratios[] = { 1. / 6, 1. / 20, 1. / 42, 1. / 72, 1. / 110, 1. / 156, 1. / 210, 1. / 272 };
    static const double cos_ratios[] = { 1. / 2, 1. / 12, 1. / 30, 1. / 56, 1. / 90, 1. / 132, 1. / 182, 1. / 240 };
    double square = x * x, s = 1, c = 1;
    for (int i = terms - 1; i >= 0; i--) {
        s = 1 - square * sin_ratios[i] * s;
        c = 1 - square * cos_ratios[i] * c;
    }
    return (qs_sincos){ x * s, c };
}

qs_sincos qs_sincos_of(double angle)
{
    enum { FEW_TERMS = 3, ALL_TERMS = 8 };
    const double small_angle = 0.02;
    if (fabs(angle) < small_angle)
        return sincos_series(angle, FEW_TERMS);
    int quarters;
    qs_sincos rest = sincos_series(remquo(angle, M_PI_2, &quarters), ALL_TERMS);
    if ((unsigned)quarters & 1)
        rest = (qs_sincos){ rest.cos, -rest.sin };
    return (unsigned)quarters & 2 ? (qs_sincos){ -rest.sin, -rest.cos } : rest;
}

/* Halves the angle until its tangent is small, and then sums the series of the arctangent. */
static double acute_angle_of(double y, double x)
{
    double scale = 1;
    while (y > 0.1 * x) {
        x += sqrt(x * x + y * y); /* halves the angle */
        scale *= 2;
    }
    double tangent = y / x, sum = 0;
    for (int n = 15; n > 0; n -= 2)
        sum = 1.0 / n - tangent * tangent * sum;
    return scale * tangent * sum;
}

double qs_angle_of(double y, double x)
{
    QS_ASSERT(y >= 0 && (x != 0 || y != 0));
    return x < 0 ? M_PI - acute_angle_of(y, -x) : acute_angle_of(y, x);
}

/* The series of (1 - exp(-x)) / x, which is accurate for |x| up to ln 2 / 2. */
static double mean_decay_series(double x)
{
    double sum = 1;
    for (int n = 14; n > 1 && x != 0; n--)
        sum = 1 - x / n * sum;
    return sum;
}

double qs_decay(double x)
{
    QS_ASSERT(x >= 0);
    const double underflows = 700;
    if (x > underflows || x == 0)
        return x == 0;
    double halvings = floor(x / M_LN2 + 0.5), rest = x - halvings * M_LN2;
    return ldexp(1 - rest * mean_decay_series(rest), -(int)halvings);
}

double qs_mean_decay(double x)
{
    return x < M_LN2 / 2 ? mean_decay_series(x) : (1 - qs_decay(x)) / x;
}
