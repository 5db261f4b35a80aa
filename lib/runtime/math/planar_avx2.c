#include "runtime/math/planar.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#include "runtime/math/planar_lanes.h"

LANES_TARGET void qs_planar_to_transforms_avx2(qs_transform *out, const float *maps, size_t stride, size_t count)
{
    convert_all(out, maps, stride, count);
}
#endif
