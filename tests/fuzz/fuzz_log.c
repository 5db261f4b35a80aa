/* The logs that qrotsim --expect-log and fit read. */
// seeds: tests/fuzz/cases/log/*
#include <stdlib.h>

#include "fuzz.h"
#include "qrotsim/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    uint32_t flags = size % 2 ? QS_LOG_OF_APP : 0;
    stored_log log;
    qs_error err;
    if (!log_read(&log, &(qs_source){ .path = "log", .data = data, .size = size }, flags, &opts, &err))
        return 0;
    qs_spinner *spinner = qs_spinner_create(NULL, NULL);
    for (size_t i = 0; i < log.count; i++) {
        const log_row *row = &log.rows[i];
        const double q[] = { row->orientation.x, row->orientation.y, row->orientation.z, row->orientation.w };
        bool in_order = i == 0 || row->time > row[-1].time || (flags && row->time == row[-1].time);
        if (!in_order || !qs_spinner_reset(spinner, flags ? 0 : row->time, q, NULL, NULL))
            abort();
    }
    qs_spinner_free(spinner);
    free(log.rows);
    return 0;
}
