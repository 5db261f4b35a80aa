/* Dual quaternions. */
#include <math.h>

#include "runtime/math/vector.h"

qs_dualquat qs_dualquat_from_transform(qs_transform t)
{
    qs_vec3 half = qs_scale(t.translation, 0.5f);
    return (qs_dualquat){ t.rotation, qs_quat_multiply((qs_quat){ half.x, half.y, half.z, 0 }, t.rotation) };
}

qs_transform qs_dualquat_to_transform(qs_dualquat d)
{
    float length_squared = qs_quat_dot(d.real, d.real);
    qs_quat product = qs_quat_multiply(d.dual, qs_conjugate(d.real));
    qs_vec3 translation = { product.x, product.y, product.z };
    return (qs_transform){ qs_quat_normalize(d.real),
                           qs_scale(translation, length_squared > 0 ? 2 / length_squared : 0), 1 };
}

qs_dualquat qs_dualquat_blend(const qs_dualquat *terms, const float *weights, size_t count)
{
    qs_dualquat sum = { { 0, 0, 0, 0 }, { 0, 0, 0, 0 } };
    for (size_t i = 0; i < count; i++) {
        float weight = qs_quat_dot(terms[0].real, terms[i].real) < 0 ? -weights[i] : weights[i];
        sum.real = qs_quat_combine(sum.real, 1, terms[i].real, weight);
        sum.dual = qs_quat_combine(sum.dual, 1, terms[i].dual, weight);
    }
    return sum;
}
