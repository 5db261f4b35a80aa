// seeds: testdata/traces/libinput.yml
#include "trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_trace(data, size, "libinput");
}
