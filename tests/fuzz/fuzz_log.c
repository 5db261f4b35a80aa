/* The logs that qrotsim --expect-log and fit read. */
// seeds: tests/fuzz/cases/log/*
#include <stdlib.h>

#include "fuzz.h"
#include "qrotsim/log.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    qs_load_opts opts = fuzz_opts();
    log_kind kind = size % 2 ? LOG_OF_APP : LOG_STORED;
    stored_log log;
    qs_error err;
    if (!log_read(&log, &(qs_source){ .path = "log", .data = data, .size = size }, kind, &opts, &err))
        return 0;
    qs_spinner *spinner = qs_spinner_create(NULL, NULL);
    for (size_t i = 0; i < log.count; i++) {
        const log_row *row = &log.rows[i];
        const double q[] = { row->orientation.x, row->orientation.y, row->orientation.z, row->orientation.w };
        bool in_order = i == 0 || row->time > row[-1].time || (kind == LOG_OF_APP && row->time == row[-1].time);
        if (!in_order || !qs_spinner_reset(spinner, kind == LOG_STORED ? row->time : 0, q, NULL, NULL))
            abort();
    }
    qs_spinner_free(spinner);
    free(log.rows);
    return 0;
}
