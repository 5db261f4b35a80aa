#define LANES 4
#define SKIN_KERNEL qs_skin_simd4
#include "runtime/skin/skin_lanes.h"
