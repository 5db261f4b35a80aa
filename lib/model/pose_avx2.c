#include "math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#define POSE_KERNELS qs_pose_avx2
#define CROWD_KERNEL qs_crowd_avx2
#include "model/crowd_lanes.h"
#include "model/pose_lanes.h"
#endif
