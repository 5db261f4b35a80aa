#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qrotsim/log.h"

enum { TIME, COLUMN_COUNT = 5, LONGEST_FIELD = 63, LINES_TO_HEADER = 100 };
static const char *const column_names[COLUMN_COUNT] = { "time", "qx", "qy", "qz", "qw" };

/* Titles are compared without case or punctuation. The time's is a stem, a unit or both. A quaternion's four are one
 * stem and x, y, z and w; of several quaternions, the one with the earliest stem here is read. */
static const char *const time_stems[] = { "timestamp", "time", "elapsed", "t" };
static const char *const quaternion_stems[] = { "q", "quat", "quaternion", "orientation", "rotation", "rot", "" };
static const struct {
    const char *name;
    double ticks; /* in a second */
} time_units[] = {
    { "", 1 },
    { "s", 1 },
    { "sec", 1 },
    { "seconds", 1 },
    { "ms", 1e3 },
    { "milliseconds", 1e3 },
    { "millis", 1e3 },
    { "us", 1e6 },
    { "\xc2\xb5s", 1e6 },
    { "\xce\xbcs", 1e6 },
    { "ns", 1e9 },
};

typedef struct header {
    char separator;
    size_t places[COLUMN_COUNT]; /* of each column in a row, from 1 */
    size_t found;
    double ticks;
    uint32_t line;
} header;

typedef struct log_reader {
    stored_log *log;
    log_kind kind;
    const qs_load_opts *opts;
    size_t capacity;
    header titles;    /* the likeliest line, until one has every column */
    header commented; /* the likeliest comment above it, as NumPy writes a header so */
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

static void make_plain(char *title)
{
    char *out = title;
    for (const char *at = title; *at; at++) {
        if (isalnum((unsigned char)*at) || *at & 0x80)
            *out++ = (char)tolower((unsigned char)*at);
    }
    *out = '\0';
}

/* What follows the stem, or NULL. */
static const char *after(const char *title, const char *stem)
{
    return strncmp(title, stem, strlen(stem)) == 0 ? title + strlen(stem) : NULL;
}

/* 0 if it is no unit. */
static double ticks_of_unit(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(time_units); i++) {
        if (strcmp(name, time_units[i].name) == 0)
            return time_units[i].ticks;
    }
    return 0;
}

static double ticks_of_title(const char *title)
{
    double ticks = strlen(title) > 1 ? ticks_of_unit(title) : 0;
    for (size_t i = 0; i < COUNT_OF(time_stems) && ticks == 0; i++)
        ticks = ticks_of_unit(after(title, time_stems[i]));
    return ticks;
}

static header split_titles(char separator, const char *at, const char *end)
{
    header time = { .separator = separator };
    size_t quaternions[COUNT_OF(quaternion_stems)][4] = { 0 };
    for (size_t place = 1; at; place++) {
        char title[LONGEST_FIELD + 1];
        at = next_field(separator, at, end, title);
        make_plain(title);
        size_t length = strlen(title);
        if (!length)
            continue;
        if ((!time.found || strcmp(title, column_names[TIME]) == 0) && ticks_of_title(title) > 0)
            time = (header){ separator, { place }, .found = 1, .ticks = ticks_of_title(title) };
        const char *letters = "xyzw", *letter = strchr(letters, title[length - 1]);
        for (size_t i = 0; letter && i < COUNT_OF(quaternion_stems); i++) {
            if (after(title, quaternion_stems[i]) == title + length - 1)
                quaternions[i][letter - letters] = place;
        }
    }
    header best = time;
    for (size_t i = 0; i < COUNT_OF(quaternion_stems); i++) {
        header titles = time;
        for (size_t j = 0; j < 4; j++) {
            titles.places[TIME + 1 + j] = quaternions[i][j];
            titles.found += quaternions[i][j] > 0;
        }
        bool counts = *quaternion_stems[i] || titles.found == time.found + 4; /* a bare x is more often a position */
        best = counts && titles.found > best.found ? titles : best;
    }
    return best;
}

/* Replaces `best` if this line has more of the columns. */
static void look_for_header(header *best, const char *at, const char *end, uint32_t line)
{
    for (const char *separator = "\t;,| "; *separator; separator++) {
        header titles = split_titles(*separator, at, end);
        titles.line = line;
        *best = titles.found > best->found ? titles : *best;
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

static bool check_time(log_reader *reader, double time, const char *field)
{
    const stored_log *log = reader->log;
    double last = log->count ? log->rows[log->count - 1].time : -INFINITY;
    const char *comma = strrchr(field, ',');
    if (time < last && comma && strlen(comma) == 4 && reader->titles.separator != ';')
        return tool_fail(
            &reader->failure, QS_ERR_INPUT, NULL,
            "the times must rise, but '%s' is read with a decimal comma; if that marks thousands, remove it", field);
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
    char unit[LONGEST_FIELD + 1];
    make_plain(memcpy(unit, fields[TIME], sizeof unit));
    double ticks = ticks_of_unit(unit);
    titles->ticks = ticks > 0 && *unit ? ticks : titles->ticks;
    return ticks > 0;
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
    if (!check_time(reader, time, fields[TIME]))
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

static bool starts_with_number(char separator, const char *at, const char *end)
{
    char field[LONGEST_FIELD + 1];
    double value;
    next_field(separator, at, end, field);
    return cli_read_number(field, &value);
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
        if (is_comment(at) && reader->line <= LINES_TO_HEADER)
            look_for_header(&reader->commented, at + 1, end, reader->line);
        if (!blank && !above_header && !reader->log->count && reader->commented.found == COLUMN_COUNT &&
            starts_with_number(reader->commented.separator, at, end))
            reader->titles = reader->commented;
        if (!blank && reader->titles.found < COLUMN_COUNT) {
            look_for_header(&reader->titles, at, end, reader->line);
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
