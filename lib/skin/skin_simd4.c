#define LANES 4
#define SKIN_KERNEL qs_skin_simd4
#include "skin/skin_lanes.h"
