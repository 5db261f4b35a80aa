#include "runtime/math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#define SKIN_KERNEL qs_skin_avx2
#define SKIN_ANY_RUN qs_skin_any_run_avx2
#include "runtime/skin/skin_lanes.h"
#endif
