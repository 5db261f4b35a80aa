// seeds: testdata/traces/sa*.csv testdata/traces/balabit.csv testdata/traces/flutter.csv
#include "trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_trace(data, size, "csv balabit sapimouse flutter");
}
