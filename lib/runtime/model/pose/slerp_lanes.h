/* Slerp as a polynomial, since nlerp is not exact and sines are slow. */
#ifndef QS_RUNTIME_MODEL_POSE_SLERP_LANES_H
#define QS_RUNTIME_MODEL_POSE_SLERP_LANES_H

#include "runtime/math/lanes_transform.h"
#include "runtime/model/pose/kernels.h"

/* Slerp's weight sin(t a) / sin(a) is a power series in d = cos(a) - 1, in which each term is the one before times
 * d (t^2 - i^2) / (i (2i + 1)). The short form is exact to float32 while a joint turns under 32 degrees a frame, and
 * further terms reach a half turn. */
enum { SHORT_TERMS = 3, MOST_TERMS = 24, HALF_ARC_TERMS = 6 };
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

LANES_INLINE slerp_series series_for(lanes t)
{
    slerp_series series = { { t } };
    UNROLLED
    for (int i = 1; i <= SHORT_TERMS; i++)
        series.terms[i] = series.terms[i - 1] * term_ratio(t, i);
    return series;
}

LANES_INLINE lanes sum_short(const slerp_series *series, lanes d)
{
    lanes sum = series->terms[SHORT_TERMS];
    UNROLLED
    for (int i = SHORT_TERMS - 1; i >= 0; i--)
        sum = madd(sum, d, series->terms[i]);
    return sum;
}

LANES_INLINE slerp_weights weights_for(const slerp_series *from, const slerp_series *to, lanes d)
{
    slerp_weights weights = { sum_short(from, d), sum_short(to, d) };
    if (__builtin_expect(!any_lane(d < SHORT_REACH), 1))
        return weights;
    lanes cube = d * d * d;
    slerp_weights term = { from->terms[SHORT_TERMS] * cube, to->terms[SHORT_TERMS] * cube };
    /* Terms are never negative, and each is at most half the one before. */
    for (int i = SHORT_TERMS + 1; i <= MOST_TERMS && any_lane(term.from + term.to > 3e-8f); i++) {
        term.from *= term_ratio(from->terms[0], i) * d;
        term.to *= term_ratio(to->terms[0], i) * d;
        weights.from += term.from;
        weights.to += term.to;
    }
    return weights;
}

LANES_INLINE lanes half_arc_weight(lanes t, lanes d)
{
    lanes sum = splat(1);
    UNROLLED
    for (int i = HALF_ARC_TERMS; i > 0; i--)
        sum = madd(term_ratio(t, i) * d, sum, splat(1));
    return sum * t;
}

LANES_INLINE lanes dot4(lanes3 u, lanes w, lanes3 other_u, lanes other_w)
{
    return madd(u.x, other_u.x, u.y * other_u.y) + madd(u.z, other_u.z, w * other_w);
}

/* Turns a's rotation toward b's, for t from 0 to 1, at one cost for any angle and either sign. Their sum points midway,
 * and from there to the nearer end is at most a quarter turn, where a few terms are exact to float32. */
LANES_INLINE void slerp_any(lanes_transform *a, const lanes_transform *b, lanes t)
{
    lanes sign = flip_sign(splat(1), dot4(a->u, a->w, b->u, b->w));
    lanes3 u = madd3(b->u, sign, a->u);
    lanes w = madd(b->w, sign, a->w), length = square_root(dot4(u, w, u, w));
    lanes d = madd(length, splat(0.5f), splat(-1)), along = madd(t, splat(2), splat(-1));
    lanes outward = flip_sign(along, along);
    lanes middle = half_arc_weight(1 - outward, d), end = half_arc_weight(outward, d) * length;
    lanes from_a = middle + choose(along < 0, end, splat(0)),
          from_b = (middle + choose(along < 0, splat(0), end)) * sign;
    u = madd3(b->u, from_b, scale3(a->u, from_a));
    w = madd(b->w, from_b, a->w * from_a);
    /* Two zeros give the identity. */
    lanes squared = dot4(u, w, u, w), nothing = choose(squared == 0, splat(1), splat(0));
    lanes to_unit = 1 / square_root(squared + nothing);
    a->u = scale3(u, to_unit);
    a->w = madd(w, to_unit, nothing);
}

LANES_INLINE lanes spread(lanes v, int index)
{
    return index == 0   ? SWIZZLE(v, 0, 0, 0, 0)
           : index == 1 ? SWIZZLE(v, 1, 1, 1, 1)
           : index == 2 ? SWIZZLE(v, 2, 2, 2, 2)
                        : SWIZZLE(v, 3, 3, 3, 3);
}

#endif
