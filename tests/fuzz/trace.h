/* The body of each trace format's fuzz target. */
#ifndef QS_TESTS_FUZZ_TRACE_H
#define QS_TESTS_FUZZ_TRACE_H

#include "fuzz.h"

/* Loads the bytes, replays them, and checks that they survive being written as our CSV. An input that has turned into
 * another format is kept out of the corpus, so that the target spends its time on `formats`. */
int fuzz_trace(const uint8_t *data, size_t size, const char *formats);

#endif
