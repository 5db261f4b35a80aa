/* Quaternions. Angles are found in double and by atan2, since acos loses small ones. */
#include <math.h>

#include "runtime/math/vector.h"

static const qs_quat IDENTITY = { 0, 0, 0, 1 };

static qs_quat unit_quat(double x, double y, double z, double w)
{
    double length = sqrt(x * x + y * y + z * z + w * w);
    if (length == 0)
        return IDENTITY;
    return (qs_quat){ (float)(x / length), (float)(y / length), (float)(z / length), (float)(w / length) };
}

static double length3(double x, double y, double z)
{
    return sqrt(x * x + y * y + z * z);
}

qs_quat qs_quat_multiply(qs_quat a, qs_quat b)
{
    typedef float quad __attribute__((vector_size(16)));
    quad product = a.w * (quad){ b.x, b.y, b.z, b.w } + a.x * (quad){ 1, -1, 1, -1 } * (quad){ b.w, b.z, b.y, b.x } +
                   a.y * (quad){ 1, 1, -1, -1 } * (quad){ b.z, b.w, b.x, b.y } +
                   a.z * (quad){ -1, 1, 1, -1 } * (quad){ b.y, b.x, b.w, b.z };
    return (qs_quat){ product[0], product[1], product[2], product[3] };
}

qs_quat qs_quat_normalize(qs_quat q)
{
    return unit_quat(q.x, q.y, q.z, q.w);
}

qs_vec3 qs_quat_rotate(qs_quat q, qs_vec3 v)
{
    return qs_rotate(q, v);
}

/* It takes the shorter way, also from q to about -q, which real clips contain. */
qs_quat qs_quat_slerp(qs_quat a, qs_quat b, float t)
{
    float sign = qs_quat_dot(a, b) < 0 ? -1 : 1;
    qs_quat apart = qs_quat_combine(a, 1, b, -sign), together = qs_quat_combine(a, 1, b, sign);
    double angle = 2 * atan2(sqrt((double)qs_quat_dot(apart, apart)), sqrt((double)qs_quat_dot(together, together)));
    bool same = angle < 1e-9;
    double ka = same ? 1.0 - t : sin((1.0 - t) * angle), kb = sign * (same ? t : sin(t * angle));
    return unit_quat(ka * a.x + kb * b.x, ka * a.y + kb * b.y, ka * a.z + kb * b.z, ka * a.w + kb * b.w);
}

qs_quat qs_quat_between(qs_vec3 from, qs_vec3 to)
{
    double fx = from.x, fy = from.y, fz = from.z;
    double x = fy * to.z - fz * to.y, y = fz * to.x - fx * to.z, z = fx * to.y - fy * to.x;
    double sine = length3(x, y, z), cosine = fx * to.x + fy * to.y + fz * to.z;
    if (sine > 0) {
        double half = atan2(sine, cosine) / 2, factor = sin(half) / sine;
        return unit_quat(x * factor, y * factor, z * factor, cos(half));
    }
    if (cosine >= 0)
        return IDENTITY;
    /* Opposite directions: any perpendicular axis will do. */
    return fabs(fx) > fabs(fz) ? unit_quat(-fy, fx, 0, 0) : unit_quat(0, -fz, fy, 0);
}

qs_quat qs_quat_exp(qs_vec3 v)
{
    double angle = length3(v.x, v.y, v.z), factor = angle > 0 ? sin(angle) / angle : 1;
    return unit_quat(v.x * factor, v.y * factor, v.z * factor, cos(angle));
}

qs_vec3 qs_quat_log(qs_quat q)
{
    double sine = length3(q.x, q.y, q.z);
    if (sine == 0)
        return (qs_vec3){ q.w < 0 ? (float)M_PI : 0, 0, 0 };
    double factor = atan2(sine, q.w) / sine;
    return (qs_vec3){ (float)(q.x * factor), (float)(q.y * factor), (float)(q.z * factor) };
}
