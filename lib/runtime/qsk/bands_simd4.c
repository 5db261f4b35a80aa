#define LANES 4
#define SAMPLE_SHEET qs_qsk_sample_sheet_simd4
#include "runtime/qsk/bands_lanes.h"
