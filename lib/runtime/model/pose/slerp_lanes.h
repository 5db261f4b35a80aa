/* Slerp as a polynomial, since nlerp is not exact and sines are slow.
 *
 * Slerp's weight sin(t a) / sin(a) is a power series in d = cos(a) - 1, in which each term is the one before times
 * d (t^2 - i^2) / (i (2i + 1)). A few terms are exact to float32 while the two rotations are under 32 degrees apart, as
 * neighbouring keys mostly are. Any others go through half the angle, since the weight is also
 * sin(2t a/2) / sin(a/2) / (2 cos(a/2)), and there the same series is short for every angle. */
#ifndef QS_RUNTIME_MODEL_POSE_SLERP_LANES_H
#define QS_RUNTIME_MODEL_POSE_SLERP_LANES_H

#include "runtime/math/lanes_quads.h"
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

/* The weights for vector `index` of LANES transforms as they lie in memory, which holds one or half of one. */
LANES_INLINE lanes transform_weights(lanes rotations, lanes linear, int index)
{
#if LANES == 8
    return spread(index < 4 ? SHUFFLE(rotations, linear, 0, 1, 2, 3, 8, 9, 10, 11)
                            : SHUFFLE(rotations, linear, 4, 5, 6, 7, 12, 13, 14, 15),
                  index % 4);
#else
    return spread(index % 2 ? linear : rotations, index / 2);
#endif
}

#endif
