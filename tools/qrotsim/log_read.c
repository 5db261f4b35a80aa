#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qrotsim/log.h"

enum { TIME, COLUMN_COUNT = 5, LONGEST_FIELD = 63, LINES_TO_HEADER = 100 };
static const char *const column_names[COLUMN_COUNT] = { "time", "qx", "qy", "qz", "qw" };

/* Other titles of the time, without case or punctuation, and their ticks in a second. */
static const struct {
    const char *title;
    double ticks;
} time_titles[] = {
    { "t", 1 },        { "timestamp", 1 },     { "times", 1 },    { "seconds", 1 },
    { "timems", 1e3 }, { "timestampms", 1e3 }, { "timeus", 1e6 }, { "timens", 1e9 },
};

typedef struct header {
    char separator;
    size_t places[COLUMN_COUNT]; /* of each column in a row, from 1 */
    size_t found, width;
    double ticks;
    uint32_t line;
} header;

typedef struct log_reader {
    stored_log *log;
    log_kind kind;
    const qs_load_opts *opts;
    size_t capacity;
    header titles; /* the likeliest line, until one has every column */
    uint32_t line;
    qs_error failure;
} log_reader;

/* Copies the field at `at` without quotes and spaces, and returns where the next one starts, or NULL after the last. */
static const char *next_field(char separator, const char *at, const char *end, char field[LONGEST_FIELD + 1])
{
    while (at < end && *at == ' ')
        at++;
    size_t length = 0;
    for (bool quoted = false; at < end && (quoted || *at != separator); at++) {
        quoted ^= *at == '"';
        if (end - at >= 3 && memcmp(at, "\xe2\x88\x92", 3) == 0 && length < LONGEST_FIELD) { /* a typographic minus */
            field[length++] = '-';
            at += 2;
        } else if (end - at >= 2 && memcmp(at, "\xc2\xa0", 2) == 0) { /* a no-break space */
            at++;
        } else if (*at != '"' && (length || (*at != ' ' && *at != '\t')) && length <= LONGEST_FIELD) {
            field[length++] = *at;
        }
    }
    length = length > LONGEST_FIELD ? 0 : length;
    while (length && (field[length - 1] == ' ' || field[length - 1] == '\t'))
        length--;
    field[length] = '\0';
    return at < end ? at + 1 : NULL;
}

static void place_column(header *titles, size_t column, double ticks)
{
    titles->found += !titles->places[column];
    titles->places[column] = titles->width;
    titles->ticks = column == TIME ? ticks : titles->ticks;
}

static void consider_title(header *titles, char *title)
{
    char *out = title;
    for (const char *at = title; *at; at++) {
        if (isalnum((unsigned char)*at) || *at & 0x80)
            *out++ = (char)tolower((unsigned char)*at);
    }
    *out = '\0';
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (strcmp(title, column_names[i]) == 0)
            place_column(titles, i, 1);
    }
    for (size_t i = 0; i < COUNT_OF(time_titles) && !titles->places[TIME]; i++) {
        if (strcmp(title, time_titles[i].title) == 0)
            place_column(titles, TIME, time_titles[i].ticks);
    }
}

static void look_for_header(log_reader *reader, const char *line, const char *end)
{
    for (const char *separator = "\t;,| "; *separator; separator++) {
        header titles = { .separator = *separator, .line = reader->line };
        for (const char *at = line; at;) {
            char field[LONGEST_FIELD + 1];
            at = next_field(*separator, at, end, field);
            titles.width++;
            consider_title(&titles, field);
        }
        if (titles.found > reader->titles.found)
            reader->titles = titles;
    }
}

static bool reject_header(log_reader *reader)
{
    size_t missing = 0;
    while (missing < COLUMN_COUNT - 1 && reader->titles.places[missing])
        missing++;
    reader->line = reader->titles.line;
    return tool_fail(&reader->failure, QS_ERR_INPUT, NULL,
                     "there is no column %s; a log is CSV headed time,qx,qy,qz,qw, as --log writes it",
                     column_names[missing]);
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

static bool check_time(log_reader *reader, double time)
{
    const stored_log *log = reader->log;
    double last = log->count ? log->rows[log->count - 1].time : -INFINITY;
    if (time < last)
        return tool_fail(&reader->failure, QS_ERR_INPUT, NULL,
                         "the times must rise, but %.15g s comes after %.15g s; put the rows in order of time", time,
                         last);
    if (reader->kind == LOG_OF_APP)
        return true;
    if (time < 0 || time == last)
        return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "the times must rise, from 0 or later");
    return within_limit(time, reader->opts->max_seconds, "max_seconds", "seconds", &reader->failure);
}

/* A row of units under the header has no number, and that of the time in its place. */
static bool take_units(header *titles, char fields[COLUMN_COUNT][LONGEST_FIELD + 1])
{
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (strpbrk(fields[i], "0123456789"))
            return false;
    }
    char title[LONGEST_FIELD + sizeof "time"];
    snprintf(title, sizeof title, "time%.*s", LONGEST_FIELD, fields[TIME]);
    header unit = { .width = 1 };
    consider_title(&unit, title);
    titles->ticks = unit.found && *fields[TIME] ? unit.ticks : titles->ticks;
    return unit.found;
}

static bool read_row(log_reader *reader, const char *at, const char *end)
{
    header *titles = &reader->titles;
    char fields[COLUMN_COUNT + 1][LONGEST_FIELD + 1] = { "" }; /* the last is for the other columns */
    for (size_t place = 1; at; place++) {
        size_t column = 0;
        while (column < COLUMN_COUNT && titles->places[column] != place)
            column++;
        at = next_field(titles->separator, at, end, fields[column]);
    }
    if (!reader->log->count && take_units(titles, fields))
        return true;
    double values[COLUMN_COUNT];
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        char number[LONGEST_FIELD + 1], *comma = strchr(memcpy(number, fields[i], sizeof number), ',');
        if (comma)
            *comma = '.';
        if (!cli_read_number(number, &values[i]))
            return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "%s is '%s'; expected a finite number",
                             column_names[i], fields[i]);
    }
    double time = values[TIME] / titles->ticks,
           length = hypot(hypot(values[1], values[2]), hypot(values[3], values[4]));
    if (!check_time(reader, time))
        return false;
    if (!(fabs(length - 1) < (reader->kind == LOG_STORED ? 0.01 : 0.1)))
        return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "the quaternion is not of unit length");
    return append(reader, (log_row){ time, rotation_of(values + 1) });
}

/* A spreadsheet's #N/A or #REF! is a bad value, and must not pass for a comment. */
static bool is_comment(const char *line)
{
    size_t capitals = *line == '#' ? strspn(line + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") : 0;
    return *line == '#' && !(capitals && strspn(line + 1 + capitals, "/!?"));
}

static bool read_lines(void *user, const void *data, size_t size)
{
    log_reader *reader = user;
    size_t above_header = 0;
    for (const char *at = data, *stop = at + size;
         at < stop && (above_header < LINES_TO_HEADER || reader->titles.found == COLUMN_COUNT);) {
        const char *end = at + strcspn(at, "\r\n");
        reader->line++;
        if (end < stop && *end == '\0')
            return tool_fail(&reader->failure, QS_ERR_INPUT, NULL, "a log is text, but this has a zero byte");
        bool blank = is_comment(at) || at + strspn(at, " \t,;|\"") >= end;
        if (!blank && reader->titles.found < COLUMN_COUNT) {
            look_for_header(reader, at, end);
            above_header++;
        } else if (!blank && !read_row(reader, at, end)) {
            return false;
        }
        at = end < stop ? end + 1 + (end[0] == '\r' && end[1] == '\n') : stop;
    }
    return !above_header || reader->titles.found == COLUMN_COUNT || reject_header(reader);
}

bool log_read(stored_log *log, const qs_source *source, log_kind kind, const qs_load_opts *opts, qs_error *err)
{
    *log = (stored_log){ 0 };
    log_reader reader = { .log = log, .kind = kind, .opts = opts };
    if (qs_read_text(source, opts, (qs_sink){ read_lines, &reader }, err))
        return log->count > 0 || tool_fail(err, QS_ERR_INPUT, source->path, "the log is empty: it has no rows");
    if (reader.failure.code != QS_OK) {
        tool_error(err, reader.failure.code, source->path, "%s", reader.failure.message);
        err->line = reader.line;
    }
    free(log->rows);
    *log = (stored_log){ 0 };
    return false;
}
