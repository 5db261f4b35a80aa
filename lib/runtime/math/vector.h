/* Small inline arithmetic on the public value types, for loops over vertices. */
#ifndef QS_RUNTIME_MATH_VECTOR_H
#define QS_RUNTIME_MATH_VECTOR_H

#include "runtime/math/cglm_bridge.h"

static inline qs_vec3 qs_add(qs_vec3 a, qs_vec3 b)
{
    return from_vec3s(glms_vec3_add(to_vec3s(a), to_vec3s(b)));
}

static inline qs_vec3 qs_subtract(qs_vec3 a, qs_vec3 b)
{
    return from_vec3s(glms_vec3_sub(to_vec3s(a), to_vec3s(b)));
}

static inline qs_vec3 qs_scale(qs_vec3 v, float factor)
{
    return from_vec3s(glms_vec3_scale(to_vec3s(v), factor));
}

static inline qs_vec3 qs_cross(qs_vec3 a, qs_vec3 b)
{
    return from_vec3s(glms_vec3_cross(to_vec3s(a), to_vec3s(b)));
}

static inline float qs_dot(qs_vec3 a, qs_vec3 b)
{
    return glms_vec3_dot(to_vec3s(a), to_vec3s(b));
}

/* cglm's own rotation normalises the quaternion on every call. */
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
    return glms_quat_dot(to_versors(a), to_versors(b));
}

#endif
