#define LANES 4
#define POSE_KERNELS qs_pose_simd4
#define NARROWER NULL
#include "runtime/model/pose/all_lanes.h"
