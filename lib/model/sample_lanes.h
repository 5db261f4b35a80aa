/* The polynomial slerp with which keys are sampled. */
#ifndef QS_MODEL_SAMPLE_LANES_H
#define QS_MODEL_SAMPLE_LANES_H

#include "math/lanes_transform.h"
#include "model/pose.h"

/* Slerp's weight sin(t a) / sin(a) is a power series in d = cos(a) - 1, in which each term is the one before times
 * d (t^2 - i^2) / (i (2i + 1)). The short form is exact to float32 while a joint turns under 32 degrees a frame, and
 * further terms reach a half turn. */
enum { SHORT_TERMS = 3, MOST_TERMS = 24 };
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

LANES_INLINE lanes spread(lanes v, int index)
{
    return index == 0   ? SWIZZLE(v, 0, 0, 0, 0)
           : index == 1 ? SWIZZLE(v, 1, 1, 1, 1)
           : index == 2 ? SWIZZLE(v, 2, 2, 2, 2)
                        : SWIZZLE(v, 3, 3, 3, 3);
}

#endif
