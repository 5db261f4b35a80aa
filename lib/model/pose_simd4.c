#define LANES 4
#define POSE_KERNELS qs_pose_simd4
#include "model/pose_lanes.h"
