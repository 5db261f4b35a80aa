/* Small inline arithmetic on the public value types, for loops over vertices. */
#ifndef QS_RUNTIME_MATH_VECTOR_H
#define QS_RUNTIME_MATH_VECTOR_H

#include "qskin/transform.h"
#include "runtime/math/constants.h"

static inline qs_vec3 qs_add(qs_vec3 a, qs_vec3 b)
{
    return (qs_vec3){ a.x + b.x, a.y + b.y, a.z + b.z };
}

static inline qs_vec3 qs_subtract(qs_vec3 a, qs_vec3 b)
{
    return (qs_vec3){ a.x - b.x, a.y - b.y, a.z - b.z };
}

static inline qs_vec3 qs_scale(qs_vec3 v, float factor)
{
    return (qs_vec3){ v.x * factor, v.y * factor, v.z * factor };
}

/* Component by component. */
static inline qs_vec3 qs_times(qs_vec3 a, qs_vec3 b)
{
    return (qs_vec3){ a.x * b.x, a.y * b.y, a.z * b.z };
}

static inline qs_vec3 qs_cross(qs_vec3 a, qs_vec3 b)
{
    return (qs_vec3){ a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x };
}

static inline float qs_dot(qs_vec3 a, qs_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* A zero vector stays zero. */
static inline qs_vec3 qs_normalize(qs_vec3 v)
{
    float length = sqrtf(qs_dot(v, v));
    return length == 0 ? (qs_vec3){ 0, 0, 0 } : qs_scale(v, 1 / length);
}

static inline qs_vec3 qs_least(qs_vec3 a, qs_vec3 b)
{
    return (qs_vec3){ a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z };
}

static inline qs_vec3 qs_greatest(qs_vec3 a, qs_vec3 b)
{
    return (qs_vec3){ a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z };
}

/* The quaternion must be of unit length. */
static inline qs_vec3 qs_rotate(qs_quat q, qs_vec3 v)
{
    qs_vec3 axis = { q.x, q.y, q.z }, twice = qs_scale(qs_cross(axis, v), 2);
    return qs_add(qs_add(v, qs_scale(twice, q.w)), qs_cross(axis, twice));
}

static inline qs_vec3 qs_apply(const qs_transform *t, qs_vec3 p)
{
    return qs_add(t->translation, qs_scale(qs_rotate(t->rotation, p), t->scale));
}

static inline qs_quat qs_conjugate(qs_quat q)
{
    return (qs_quat){ -q.x, -q.y, -q.z, q.w };
}

/* a * ka + b * kb */
static inline qs_quat qs_quat_combine(qs_quat a, float ka, qs_quat b, float kb)
{
    return (qs_quat){ a.x * ka + b.x * kb, a.y * ka + b.y * kb, a.z * ka + b.z * kb, a.w * ka + b.w * kb };
}

static inline float qs_quat_dot(qs_quat a, qs_quat b)
{
    return (a.x * b.x + a.y * b.y) + (a.z * b.z + a.w * b.w);
}

static inline float qs_length(qs_vec3 v)
{
    return sqrtf(qs_dot(v, v));
}

static inline bool qs_is_finite(qs_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* Makes `v` a unit vector at right angles to the unit `axis`, or returns false if it lies along the axis. */
static inline bool qs_make_perpendicular(qs_vec3 *v, qs_vec3 axis)
{
    qs_vec3 across = qs_subtract(*v, qs_scale(axis, qs_dot(*v, axis)));
    float length = qs_length(across);
    if (!(length > 1e-4f * qs_length(*v)))
        return false;
    *v = qs_scale(across, 1 / length);
    return true;
}

/* The next three are inline and in float, unlike the public forms, since IK is a long chain of them. */
static inline qs_quat qs_then(qs_quat first, qs_quat second)
{
    const qs_quat a = second, b = first;
    return (qs_quat){ a.w * b.x + a.x * b.w + (a.y * b.z - a.z * b.y), a.w * b.y + a.y * b.w + (a.z * b.x - a.x * b.z),
                      a.w * b.z + a.z * b.w + (a.x * b.y - a.y * b.x),
                      a.w * b.w - a.x * b.x - (a.y * b.y + a.z * b.z) };
}

static inline qs_quat qs_unit(qs_quat q)
{
    float factor = 1 / sqrtf(q.x * q.x + q.y * q.y + (q.z * q.z + q.w * q.w));
    return (qs_quat){ q.x * factor, q.y * factor, q.z * factor, q.w * factor };
}

static inline qs_quat qs_turn_about(qs_vec3 axis, float angle)
{
    float sine = sinf(angle / 2);
    return (qs_quat){ axis.x * sine, axis.y * sine, axis.z * sine, cosf(angle / 2) };
}

#endif
