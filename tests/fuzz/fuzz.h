/* What every fuzz target shares. */
#ifndef QS_TESTS_FUZZ_H
#define QS_TESTS_FUZZ_H

#include "qskin/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Low enough that whatever passes them is quick, and high enough for every file in testdata. */
static inline qs_load_opts fuzz_opts(void)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.max_memory = 64U << 20;
    opts.max_joints = 1024;
    opts.max_vertices = 20000;
    opts.max_frames = 2000;
    opts.max_image_pixels = 1U << 20;
    opts.max_samples = 20000;
    opts.max_seconds = 120;
    return opts;
}

#endif
