#include "math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#define POSE_KERNELS qs_pose_avx2
#include "model/pose_lanes.h"
#endif
