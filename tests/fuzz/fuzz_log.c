/* The logs that qrotsim --expect-log reads. */
// seeds: tests/fuzz/cases/log/*
#include <stdlib.h>

#include "fuzz.h"
#include "qrotsim/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    stored_log log;
    qs_error err;
    if (!log_read(&log, &(qs_source){ .path = "log", .data = data, .size = size }, &opts, &err))
        return 0;
    qs_spinner *spinner = qs_spinner_create(NULL, NULL);
    for (size_t i = 0; i < log.count; i++) {
        const log_row *row = &log.rows[i];
        if ((i > 0 && row->time <= row[-1].time) || !qs_spinner_reset(spinner, row->time, row->orientation, NULL, NULL))
            abort();
    }
    qs_spinner_free(spinner);
    free(log.rows);
    return 0;
}
