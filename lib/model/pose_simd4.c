#define LANES 4
#define POSE_KERNELS qs_pose_simd4
#define CROWD_KERNEL qs_crowd_simd4
#include "model/crowd_lanes.h"
#include "model/pose_lanes.h"
