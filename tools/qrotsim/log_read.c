#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "qrotsim/log.h"

enum { COLUMN_COUNT = 5, LONGEST_FIELD = 63 };
static const char *const column_names[COLUMN_COUNT] = { "time", "qx", "qy", "qz", "qw" };

typedef struct log_reader {
    stored_log *log;
    const qs_load_opts *opts;
    size_t capacity;
    char separator;              /* 0 until the header is read */
    size_t places[COLUMN_COUNT]; /* of each column in a row, from 1 */
    uint32_t line;
    qs_error failure;
} log_reader;

/* Copies the field at `at` without quotes and spaces, and returns where the next one starts, or NULL after the last. */
static const char *next_field(const log_reader *reader, const char *at, const char *end, char field[LONGEST_FIELD + 1])
{
    const char *stop = memchr(at, reader->separator, (size_t)(end - at)), *last = stop ? stop : end;
    while (at < last && (*at == ' ' || *at == '"'))
        at++;
    while (last > at && (last[-1] == ' ' || last[-1] == '"'))
        last--;
    size_t length = last - at <= LONGEST_FIELD ? (size_t)(last - at) : 0;
    memcpy(field, at, length);
    field[length] = '\0';
    return stop ? stop + 1 : NULL;
}

static bool read_header(log_reader *reader, const char *at, const char *end)
{
    size_t length = (size_t)(end - at);
    reader->separator = memchr(at, '\t', length) ? '\t' : memchr(at, ';', length) ? ';' : ',';
    for (size_t place = 1; at; place++) {
        char field[LONGEST_FIELD + 1];
        at = next_field(reader, at, end, field);
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            reader->places[i] = strcasecmp(field, column_names[i]) == 0 ? place : reader->places[i];
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (!reader->places[i])
            return tool_fail(&reader->failure, QS_ERR_INPUT, NULL,
                             "there is no column %s; --expect-log takes a file that --log wrote", column_names[i]);
    }
    return true;
}

static bool append(log_reader *reader, log_row row)
{
    stored_log *log = reader->log;
    if (log->count == reader->capacity) {
        reader->capacity = reader->capacity * 2 + 1024;
        if (!within_limit((double)(reader->capacity * sizeof row), reader->opts->max_memory, "max_memory", "bytes",
                          &reader->failure))
            return false;
        log_row *rows = realloc(log->rows, reader->capacity * sizeof row);
        if (!rows)
            return tool_out_of_memory(&reader->failure);
        log->rows = rows;
    }
    log->rows[log->count++] = row;
    return true;
}

static bool read_row(log_reader *reader, const char *at, const char *end)
{
    double values[COLUMN_COUNT] = { NAN, NAN, NAN, NAN, NAN };
    for (size_t place = 1; at; place++) {
        char field[LONGEST_FIELD + 1], *comma;
        at = next_field(reader, at, end, field);
        if ((comma = strchr(field, ',')) != NULL)
            *comma = '.';
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            if (reader->places[i] == place && !cli_read_number(field, &values[i]))
                values[i] = NAN;
        }
    }
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (isnan(values[i]))
            return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "%s is missing or not a number", column_names[i]);
    }
    const stored_log *log = reader->log;
    if (values[0] < 0 || (log->count && values[0] <= log->rows[log->count - 1].time))
        return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "the times must rise, from 0 or later");
    if (!(fabs(hypot(hypot(values[1], values[2]), hypot(values[3], values[4])) - 1) < 0.01))
        return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "the quaternion is not of unit length");
    return within_limit(values[0], reader->opts->max_seconds, "max_seconds", "seconds", &reader->failure) &&
           append(reader, (log_row){ values[0], { values[1], values[2], values[3], values[4] } });
}

static bool read_lines(void *user, const void *data, size_t size)
{
    log_reader *reader = user;
    for (const char *at = data, *stop = at + size; at < stop;) {
        const char *end = at + strcspn(at, "\r\n");
        reader->line++;
        if (end < stop && *end == '\0')
            return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "a log is text, but this has a zero byte");
        bool blank = *at == '#' || at + strspn(at, " \t,;") >= end;
        if (!blank && !(reader->separator ? read_row : read_header)(reader, at, end))
            return false;
        at = end < stop ? end + 1 + (end[0] == '\r' && end[1] == '\n') : stop;
    }
    return true;
}

bool log_read(stored_log *log, const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    *log = (stored_log){ 0 };
    log_reader reader = { .log = log, .opts = opts };
    if (qs_read_text(source, opts, (qs_sink){ read_lines, &reader }, err))
        return log->count > 0 || tool_fail(err, QS_ERR_INPUT, source->path, "the log has no rows");
    if (reader.failure.code != QS_OK) {
        tool_error(err, reader.failure.code, source->path, "%s", reader.failure.message);
        err->line = reader.line;
    }
    free(log->rows);
    *log = (stored_log){ 0 };
    return false;
}
