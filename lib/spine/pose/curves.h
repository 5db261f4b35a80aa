/* The values of many channels at one time. */
#ifndef QS_SPINE_POSE_CURVES_H
#define QS_SPINE_POSE_CURVES_H

#include "math/cpu.h"
#include "spine/clip.h"

enum { CURVE_PADDING = 8 };

/* Both arrays need room for CURVE_PADDING more than `count`. */
void qs_spine_follow_curves(float *values, const spine_knot **knots, uint32_t count, float time);
#ifdef QS_BUILDS_AVX2
void qs_spine_follow_curves_avx2(float *values, const spine_knot **knots, uint32_t count, float time);
#endif

#endif
