#include "runtime/math/cpu.h"

#ifdef QS_BUILDS_AVX2
#define LANES 8
#define SAMPLE_PACKED qs_qsk_sample_avx2
#include "runtime/qsk/bands_lanes.h"
#endif
