/* Slerp as a polynomial, since nlerp is not exact and sines are slow.
 *
 * Slerp's weight sin(t a) / sin(a) is a power series in d = cos(a) - 1, in which each term is the one before times
 * d (t^2 - i^2) / (i (2i + 1)). A few terms are exact to float32 while the two rotations are under 32 degrees apart, as
 * neighbouring keys mostly are. Any others go through half the angle, since the weight is also
 * sin(2t a/2) / sin(a/2) / (2 cos(a/2)), and there the same series is short for every angle. */
#ifndef QS_RUNTIME_MODEL_POSE_SLERP_LANES_H
#define QS_RUNTIME_MODEL_POSE_SLERP_LANES_H

#include "runtime/math/lanes_transform.h"
#include "runtime/model/pose/kernels.h"

enum { SHORT_TERMS = 3, HALF_ANGLE_TERMS = 7 };
#define SHORT_REACH (-0.04f)

typedef struct slerp_series {
    lanes terms[SHORT_TERMS + 1]; /* terms[0] is t */
} slerp_series;

typedef struct slerp_weights {
    lanes from, to;
} slerp_weights;

LANES_INLINE lanes term_ratio(lanes t, int i)
{
    float divisor = 1.0f / (float)(i * (2 * i + 1));
    return madd(t * t, splat(divisor), splat((float)(-i * i) * divisor));
}

LANES_INLINE void find_terms(lanes *terms, lanes t, int last)
{
    terms[0] = t;
    UNROLLED
    for (int i = 1; i <= last; i++)
        terms[i] = terms[i - 1] * term_ratio(t, i);
}

LANES_INLINE lanes sum_terms(const lanes *terms, lanes d, int last)
{
    lanes sum = terms[last];
    UNROLLED
    for (int i = last - 1; i >= 0; i--)
        sum = madd(sum, d, terms[i]);
    return sum;
}

LANES_INLINE slerp_series series_for(lanes t)
{
    slerp_series series;
    find_terms(series.terms, t, SHORT_TERMS);
    return series;
}

typedef struct half_angle_series {
    lanes from[HALF_ANGLE_TERMS + 1], to[HALF_ANGLE_TERMS + 1];
} half_angle_series;

LANES_INLINE void find_half_angle_series(half_angle_series *series, lanes t)
{
    find_terms(series->from, 2 - 2 * t, HALF_ANGLE_TERMS);
    find_terms(series->to, 2 * t, HALF_ANGLE_TERMS);
}

/* For d from -1 to 0. */
LANES_INLINE slerp_weights half_angle_weights(const half_angle_series *series, lanes d)
{
    lanes cosine = square_root(madd(d, splat(0.5f), splat(1))), factor = 0.5f / cosine;
    return (slerp_weights){ sum_terms(series->from, cosine - 1, HALF_ANGLE_TERMS) * factor,
                            sum_terms(series->to, cosine - 1, HALF_ANGLE_TERMS) * factor };
}

LANES_APART slerp_weights any_weights(lanes t, lanes d)
{
    half_angle_series series;
    find_half_angle_series(&series, t);
    return half_angle_weights(&series, d);
}

LANES_INLINE slerp_weights weights_for(const slerp_series *from, const slerp_series *to, lanes d)
{
    if (__builtin_expect(any_lane(d < SHORT_REACH), 0))
        return any_weights(to->terms[0], d);
    return (slerp_weights){ sum_terms(from->terms, d, SHORT_TERMS), sum_terms(to->terms, d, SHORT_TERMS) };
}

LANES_INLINE lanes absolute(lanes value)
{
    return (lanes)((lane_bits)value & INT32_MAX);
}

/* Quaternions that are not transposed come as four vectors, in which quad q of vector i has that of lane 4q + i. This
 * gives each lane's dot product, and `spread` takes a lane's number back to its quad. */
LANES_INLINE lanes dot_quads(const lanes a[4], const lanes b[4])
{
    lanes p0 = a[0] * b[0], p1 = a[1] * b[1], p2 = a[2] * b[2], p3 = a[3] * b[3];
    lanes low = MIX(p0, p1, 0, 1, 4, 5) + MIX(p0, p1, 2, 3, 6, 7),
          high = MIX(p2, p3, 0, 1, 4, 5) + MIX(p2, p3, 2, 3, 6, 7);
    return MIX(low, high, 0, 2, 4, 6) + MIX(low, high, 1, 3, 5, 7);
}

LANES_INLINE void load_each_quad(lanes quads[4], const float *const rows[LANES], size_t offset)
{
    UNROLLED
    for (int i = 0; i < 4; i++)
        quads[i] = load_quads(rows[i] + offset, rows[i + LANES - 4] + offset);
}

LANES_INLINE lanes spread(lanes v, int index)
{
    return index == 0   ? SWIZZLE(v, 0, 0, 0, 0)
           : index == 1 ? SWIZZLE(v, 1, 1, 1, 1)
           : index == 2 ? SWIZZLE(v, 2, 2, 2, 2)
                        : SWIZZLE(v, 3, 3, 3, 3);
}

#endif
