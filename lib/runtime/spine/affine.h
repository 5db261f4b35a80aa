/* The plane geometry of Spine's solver, in double precision. Angles are degrees, counter-clockwise. */
#ifndef QS_RUNTIME_SPINE_AFFINE_H
#define QS_RUNTIME_SPINE_AFFINE_H

#include <stdint.h>
#include <string.h>

#include "runtime/math/constants.h"

#define RADIANS_PER_DEGREE (M_PI / 180)

typedef double point __attribute__((vector_size(2 * sizeof(double))));

/* The columns of a 2x2 matrix. */
typedef struct axes {
    point x, y;
} axes;

typedef struct affine {
    axes axes;
    point origin;
} affine;

static inline double lerp(double from, double to, double mix)
{
    return from + (to - from) * mix;
}

static inline double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

/* Into -180 up to, but not including, 180. */
static inline double wrap_half_open(double angle)
{
    return angle - 360 * floor((angle + 180) / 360);
}

static inline double wrap(double angle)
{
    return fabs(angle) <= 180 ? angle : wrap_half_open(angle);
}

static inline double dot(point a, point b)
{
    return a[0] * b[0] + a[1] * b[1];
}

static inline double cross(point a, point b)
{
    return a[0] * b[1] - a[1] * b[0];
}

static inline double norm(point v)
{
    return sqrt(dot(v, v));
}

static inline point quarter_turn(point v)
{
    return (point){ -v[1], v[0] };
}

/* Turns v by the angle of the unit vector `by`. */
static inline point turn(point v, point by)
{
    return v * by[0] + quarter_turn(v) * by[1];
}

/* atan2 in degrees, within 1e-11 and faster than libm's. The vector is folded into the first octant and turned
 * back by the nearest multiple of 22.5 degrees, which leaves a short series. */
static inline double angle_of(point v)
{
    static const double tangents[3] = { 0, M_SQRT2 - 1, 1 };
    double x = fabs(v[0]), y = fabs(v[1]), longer = x > y ? x : y, shorter = x > y ? y : x;
    double angle = 0;
    if (shorter != 0) {
        int sector = (shorter > 0.199 * longer) + (shorter > 0.668 * longer);
        double t = (shorter - tangents[sector] * longer) / (longer + tangents[sector] * shorter), t2 = t * t,
               t4 = t2 * t2;
        point terms = (point){ 1, 1.0 / 9 } - (point){ 1.0 / 3, 1.0 / 11 } * t2 +
                      ((point){ 1.0 / 5, 1.0 / 13 } - (point){ 1.0 / 7, 1.0 / 15 } * t2) * t4;
        angle = 22.5 * sector + t * (1 / RADIANS_PER_DEGREE) * (terms[0] + terms[1] * (t4 * t4));
    }
    angle = y > x ? 90 - angle : angle;
    return copysign(v[0] < 0 ? 180 - angle : angle, v[1]);
}

/* The cosine and the sine, within 1e-10 and several times faster than libm's: the nearest point of the compass, turned
 * by two short series. Right angles are exact. */
static inline point direction(double angle)
{
#define NEAR 0.92387953251128676 /* the cosine and the sine of 22.5 degrees */
#define FAR 0.38268343236508977
    static const point compass[16] = {
        { 1, 0 },  { NEAR, FAR },   { M_SQRT1_2, M_SQRT1_2 },   { FAR, NEAR },
        { 0, 1 },  { -FAR, NEAR },  { -M_SQRT1_2, M_SQRT1_2 },  { -NEAR, FAR },
        { -1, 0 }, { -NEAR, -FAR }, { -M_SQRT1_2, -M_SQRT1_2 }, { -FAR, -NEAR },
        { 0, -1 }, { FAR, -NEAR },  { M_SQRT1_2, -M_SQRT1_2 },  { NEAR, -FAR },
    };
#undef NEAR
#undef FAR
    const double integer_shift = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    const double unit = RADIANS_PER_DEGREE, unit2 = unit * unit;
    double shifted = angle * (1 / 22.5) + integer_shift;
    uint64_t nearest;
    memcpy(&nearest, &shifted, sizeof nearest);

    double rest = angle - 22.5 * (shifted - integer_shift);
    point squared = (point){ rest, rest } * rest;
    point low = (point){ 1, unit } - (point){ 1.0 / 2, unit / 6 } * unit2 * squared;
    point high = (point){ 1.0 / 24, unit / 120 } * (unit2 * unit2) -
                 (point){ 1.0 / 720, unit / 5040 } * (unit2 * unit2 * unit2) * squared;
    point series = low + high * (squared * squared);
    return compass[nearest % 16] * series[0] + compass[(nearest + 4) % 16] * rest * series[1];
}

static inline double determinant(axes m)
{
    return cross(m.x, m.y);
}

static inline point along(axes m, point v)
{
    return m.x * v[0] + m.y * v[1];
}

static inline axes compose(axes outer, axes inner)
{
    return (axes){ along(outer, inner.x), along(outer, inner.y) };
}

static inline axes turn_axes(axes m, double angle)
{
    point by = direction(angle);
    return (axes){ turn(m.x, by), turn(m.y, by) };
}

/* A singular matrix inverts to zero. */
static inline axes invert(axes m)
{
    double det = determinant(m), scale = fabs(det) > 1e-30 ? 1 / det : 0;
    return (axes){ (point){ m.y[1], -m.x[1] } * scale, (point){ -m.y[0], m.x[0] } * scale };
}

static inline point to_world(const affine *map, point local)
{
    return along(map->axes, local) + map->origin;
}

static inline point to_local(const affine *map, point world)
{
    return along(invert(map->axes), world - map->origin);
}

#endif
