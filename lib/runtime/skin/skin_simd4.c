#define LANES 4
#define SKIN_KERNEL qs_skin_simd4
#define SKIN_ANY_RUN qs_skin_any_run_simd4
#include "runtime/skin/skin_lanes.h"
