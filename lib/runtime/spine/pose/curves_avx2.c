#include "runtime/spine/pose/curves.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#include "runtime/spine/pose/curves_lanes.h"

LANES_TARGET void qs_spine_follow_curves_avx2(float *values, const spine_knot **knots, uint32_t count, float time)
{
    follow_all(values, knots, count, time);
}
#endif
