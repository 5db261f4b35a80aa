#define LANES 4
#include "spine/pose/curves_lanes.h"

void qs_spine_follow_curves(float *values, const spine_knot **knots, uint32_t count, float time)
{
#ifdef QS_BUILDS_AVX2
    if (count > LANES && qs_cpu_has_avx2()) {
        qs_spine_follow_curves_avx2(values, knots, count, time);
        return;
    }
#endif
    follow_all(values, knots, count, time);
}
