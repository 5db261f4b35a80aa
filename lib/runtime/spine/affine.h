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

/* atan2, and the cosine and the sine. The solver has some forty calls of these, so they are not inline. */
double qs_spine_angle_of(point v) __attribute__((const));
point qs_spine_direction(double angle) __attribute__((const));
#define angle_of qs_spine_angle_of
#define direction qs_spine_direction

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
    const double singular = 1e-30;
    double det = determinant(m), scale = fabs(det) > singular ? 1 / det : 0;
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
