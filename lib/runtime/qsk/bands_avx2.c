#include "runtime/math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#define BAND_KERNELS qs_qsk_bands_avx2
#include "runtime/qsk/bands_lanes.h"
#endif
