#include "runtime/math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#define POSE_KERNELS qs_pose_avx2
#define NARROWER (&qs_pose_simd4)
#include "runtime/model/pose/all_lanes.h"
#endif
