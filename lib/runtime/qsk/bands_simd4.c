#define LANES 4
#define BAND_KERNELS qs_qsk_bands_simd4
#include "runtime/qsk/bands_lanes.h"
