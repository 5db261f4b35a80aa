#include "common/allocate.h"
#include "qrotsim/log.h"

static bool keep_rows(void *user, const void *data, size_t size)
{
    stored_log *log = user;
    const qs_log_row *rows = data;
    log->count = size / sizeof *rows;
    log->rows = allocate_zeroed(log->count, sizeof *log->rows, NULL);
    for (size_t i = 0; log->rows && i < log->count; i++)
        log->rows[i] = (log_row){ rows[i].time, rotation_of(rows[i].orientation) };
    return log->rows != NULL;
}

bool log_read(stored_log *log, const qs_source *source, uint32_t flags, const qs_load_opts *opts, qs_error *err)
{
    *log = (stored_log){ 0 };
    return qs_read_log(source, flags, opts, (qs_sink){ keep_rows, log }, err);
}
