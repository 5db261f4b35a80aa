#define LANES 4
#define SAMPLE_PACKED qs_qsk_sample_simd4
#include "runtime/qsk/bands_lanes.h"
