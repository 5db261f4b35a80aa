/* An allocator that counts what goes through it, and fails allocation number `fail_at`, from 1, unless that is 0. */
#ifndef QS_TESTS_COUNTING_H
#define QS_TESTS_COUNTING_H

#include "qskin/load.h"

typedef struct counting_heap {
    size_t allocations, live_blocks, live_bytes, peak_bytes, fail_at;
} counting_heap;

qs_allocator counting_allocator(counting_heap *heap);

#endif
