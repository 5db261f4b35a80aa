#define LANES 4
#include "runtime/spine/pose/curves_lanes.h"

void qs_spine_follow_curves_simd4(float *values, const spine_knot **knots, uint32_t count, float time)
{
    follow_all(values, knots, count, time);
}

spine_follow_curves *const qs_spine_curve_kernels[QS_VECTOR_KINDS] = {
    [QS_VECTORS_4] = qs_spine_follow_curves_simd4,
#ifdef QS_BUILDS_AVX2
    [QS_VECTORS_AVX2] = qs_spine_follow_curves_avx2,
#endif
};
