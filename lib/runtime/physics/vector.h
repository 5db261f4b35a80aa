/* Vectors and quaternions in double precision, which cglm lacks. */
#ifndef QS_RUNTIME_PHYSICS_VECTOR_H
#define QS_RUNTIME_PHYSICS_VECTOR_H

#include <math.h>

#include "runtime/physics/elementary.h"

typedef struct dvec {
    double x, y, z;
} dvec;

typedef struct dquat {
    dvec v;
    double w;
} dquat;

static inline dvec dvec_add(dvec a, dvec b)
{
    return (dvec){ a.x + b.x, a.y + b.y, a.z + b.z };
}

static inline dvec dvec_scale(dvec a, double s)
{
    return (dvec){ a.x * s, a.y * s, a.z * s };
}

/* a + s b */
static inline dvec dvec_add_scaled(dvec a, double s, dvec b)
{
    return dvec_add(a, dvec_scale(b, s));
}

static inline double dvec_dot(dvec a, dvec b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline dvec dvec_cross(dvec a, dvec b)
{
    return (dvec){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

static inline double dvec_length(dvec a)
{
    return sqrt(dvec_dot(a, a));
}

static inline int dvec_is_zero(dvec a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

static inline void dvec_store(dvec a, double out[3])
{
    out[0] = a.x;
    out[1] = a.y;
    out[2] = a.z;
}

static inline dquat dquat_multiply(dquat a, dquat b)
{
    dvec v = dvec_add_scaled(dvec_add_scaled(dvec_cross(a.v, b.v), a.w, b.v), b.w, a.v);
    return (dquat){ v, a.w * b.w - dvec_dot(a.v, b.v) };
}

static inline dquat dquat_normalize(dquat q)
{
    double scale = 1 / sqrt(dvec_dot(q.v, q.v) + q.w * q.w);
    return (dquat){ dvec_scale(q.v, scale), q.w * scale };
}

static inline dvec dquat_rotate(dquat q, dvec a)
{
    dvec twice = dvec_scale(dvec_cross(q.v, a), 2);
    return dvec_add(dvec_add_scaled(a, q.w, twice), dvec_cross(q.v, twice));
}

static inline dvec dquat_unrotate(dquat q, dvec a)
{
    return dquat_rotate((dquat){ q.v, -q.w }, a);
}

/* A turn of |turn| about `turn`. */
static inline dquat dquat_from_turn(dvec turn)
{
    double angle = dvec_length(turn);
    if (angle == 0)
        return (dquat){ { 0, 0, 0 }, 1 };
    qs_sincos half = qs_sincos_of(angle / 2);
    return (dquat){ dvec_scale(turn, half.sin / angle), half.cos };
}

/* q, followed by a turn about an axis of the world. */
static inline dquat dquat_turned(dquat q, dvec turn)
{
    return dvec_is_zero(turn) ? q : dquat_normalize(dquat_multiply(dquat_from_turn(turn), q));
}

/* The shortest turn for dquat_turned to take one unit quaternion to another. */
static inline dvec dquat_turn_between(dquat from, dquat to)
{
    dquat turn = dquat_multiply(to, (dquat){ dvec_scale(from.v, -1), from.w });
    double sine = dvec_length(turn.v);
    return sine > 0 ? dvec_scale(turn.v, copysign(2 * qs_angle_of(sine, fabs(turn.w)), turn.w) / sine) : turn.v;
}

#endif
