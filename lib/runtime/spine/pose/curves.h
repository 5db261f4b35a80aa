/* The values of many channels at one time. */
#ifndef QS_RUNTIME_SPINE_POSE_CURVES_H
#define QS_RUNTIME_SPINE_POSE_CURVES_H

#include "runtime/math/cpu.h"
#include "runtime/model/kernels.h"
#include "runtime/spine/clip.h"

enum { CURVE_PADDING = 8 };

/* Both arrays need room for CURVE_PADDING more than `count`. */
typedef void spine_follow_curves(float *values, const spine_knot **knots, uint32_t count, float time);

spine_follow_curves qs_spine_follow_curves_simd4, qs_spine_follow_curves_avx2;
/* By a qs_kernels' `vectors`. */
extern spine_follow_curves *const qs_spine_curve_kernels[QS_VECTOR_KINDS];

#endif
