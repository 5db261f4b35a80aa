/* A 2x2 map is z -> Az + B conj(z) for complex A and B. With s = |A| + |B|, the quaternion w + iz = sqrt(A/s),
 * x + iy = sqrt(B/s) tilts the plane so that, scaled by s and seen from above, it has undergone that map. */
#ifndef QS_RUNTIME_MATH_PLANAR_LANES_H
#define QS_RUNTIME_MATH_PLANAR_LANES_H

#include "runtime/math/lanes_transform.h"

typedef struct complex_lanes {
    lanes re, im;
} complex_lanes;

/* The square root of a complex number of moderate length. The larger part comes from a sum and the smaller from a
 * division, so nothing cancels; the half-angle formulas are 500 times less exact. */
LANES_INLINE complex_lanes complex_root(lanes re, lanes im, lanes length)
{
    lanes larger = square_root((length + flip_sign(re, re)) * 0.5f);
    lanes smaller = im / (larger + larger + 1e-30f);
    lane_bits left = re < 0;
    return (complex_lanes){ choose(left, smaller, larger), choose(left, larger, smaller) };
}

LANES_INLINE lanes larger_magnitude(lanes a, lanes b)
{
    a = flip_sign(a, a);
    b = flip_sign(b, b);
    return choose(a > b, a, b);
}

LANES_INLINE lanes_transform convert(const float *const maps[LANES])
{
    lanes m[4], tail[4];
    load_columns(m, maps, 0);
    load_columns(tail, maps, 2);
    /* Dividing by the largest entry keeps the squares below in range. */
    lanes unit = larger_magnitude(larger_magnitude(m[0], m[1]), larger_magnitude(m[2], m[3]));
    lane_bits usable = unit > 1e-30f;
    lanes half = choose(usable, 0.5f / unit, splat(0));
    lanes a_re = choose(usable, (m[0] + m[3]) * half, splat(1)), a_im = (m[2] - m[1]) * half;
    lanes b_re = (m[0] - m[3]) * half, b_im = (m[2] + m[1]) * half;
    lanes a_length = square_root(a_re * a_re + a_im * a_im), b_length = square_root(b_re * b_re + b_im * b_im);
    /* Scaling the roots, and not what they are taken of, lets the divisions overlap. */
    lanes sum = a_length + b_length, to_unit = 1 / square_root(sum);
    complex_lanes a = complex_root(a_re, a_im, a_length), b = complex_root(b_re, b_im, b_length);
    return (lanes_transform){
        scale3((lanes3){ b.re, b.im, a.im }, to_unit), a.re * to_unit, { tail[2], tail[3], splat(0) }, sum * unit
    };
}

/* Lanes from `count` on repeat the last map. */
LANES_INLINE void convert_some(qs_transform *out, const float *maps, size_t stride, size_t count)
{
    const float *from[LANES];
    float *to[LANES];
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++) {
        size_t index = lane_within(lane, count);
        from[lane] = maps + index * stride;
        to[lane] = (float *)&out[index];
    }
    lanes_transform converted = convert(from);
    store_transforms(to, 0, &converted);
}

LANES_INLINE void convert_all(qs_transform *out, const float *maps, size_t stride, size_t count)
{
    size_t first = 0;
    for (; first + LANES <= count; first += LANES)
        convert_some(out + first, maps + first * stride, stride, LANES);
    if (first < count)
        convert_some(out + first, maps + first * stride, stride, count - first);
}

#endif
