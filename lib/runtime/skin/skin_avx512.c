#include "runtime/math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 16
#define SKIN_KERNEL qs_skin_avx512
#include "runtime/skin/skin_lanes.h"
#endif
