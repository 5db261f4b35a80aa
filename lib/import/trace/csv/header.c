/* Finds the header among the lines at the top, and the columns by their titles. */
#include <string.h>

#include "import/trace/csv/table.h"

enum { HEADER_WITHIN_BYTES = 256 * 1024, BARE_TIME_RANK = 100 };

/* The titles of each role, in the form that qs_plain_name gives. Where a table has several titles for one role, the
 * earliest here wins. */
static const char *const role_titles[QS_ROLE_COUNT] = {
    [QS_ROLE_TIME] = "clienttimestamp timestamp t time ts elapsed elapsedtime eventtime",
    [QS_ROLE_X] = "x positiondx clientx posx xpos positionx xposition xcoord xcoordinate touchx mousex pointerx "
                  "cursorx locationx pagex screenx",
    [QS_ROLE_Y] = "y positiondy clienty posy ypos positiony yposition ycoord ycoordinate touchy mousey pointery "
                  "cursory locationy pagey screeny",
    [QS_ROLE_PHASE] = "phase touchphase event eventtype action state type",
    [QS_ROLE_PRESSED] = "pressed ispressed down isdown touching pendown",
    [QS_ROLE_STROKE] = "stroke strokeid gestureid",
    [QS_ROLE_POINTER] = "pointerid touchid fingerid pointer finger",
    [QS_ROLE_BUTTON] = "button",
    [QS_ROLE_BUTTONS] = "buttons",
};

static const char *const unit_names[] = {
    [QS_TIME_SECONDS] = "s sec secs second seconds",
    [QS_TIME_MILLISECONDS] = "ms msec msecs millis millisecond milliseconds",
    [QS_TIME_MICROSECONDS] = "us usec usecs micros microsecond microseconds",
    [QS_TIME_NANOSECONDS] = "ns nsec nsecs nanos nanosecond nanoseconds",
};

typedef struct candidate {
    qs_table table;
    int ranks[QS_ROLE_COUNT];
    qs_span twins[QS_ROLE_COUNT]; /* a second title of the same rank */
    bool has_record_time;
    int needed_found; /* of time, x and y */
} candidate;

uint32_t qs_time_unit_named(const char *name)
{
    for (uint32_t unit = QS_TIME_SECONDS; unit < QS_COUNT(unit_names); unit++)
        if (qs_word_rank(name, unit_names[unit]))
            return unit;
    return QS_TIME_AUTO;
}

/* The rank of the name's first `length` characters. */
static int stem_rank(const char *name, size_t length, qs_role role)
{
    char stem[QS_NAME_CAPACITY] = "";
    memcpy(stem, name, length);
    return qs_word_rank(stem, role_titles[role]);
}

/* `time` is seconds by definition. After it come titles with a unit, then those without. */
int qs_time_title_rank(const char *name, uint32_t *unit)
{
    *unit = strcmp(name, "time") ? QS_TIME_AUTO : QS_TIME_SECONDS;
    int rank = qs_word_rank(name, role_titles[QS_ROLE_TIME]);
    if (rank)
        return *unit ? 1 : BARE_TIME_RANK + rank;
    for (size_t length = 0; name[length]; length++) {
        const char *suffix = name + length + (strncmp(name + length, "in", 2) ? 0 : 2);
        *unit = qs_time_unit_named(suffix);
        rank = *unit ? stem_rank(name, length, QS_ROLE_TIME) : 0;
        if (rank)
            return 1 + rank * (int)QS_COUNT(unit_names) + (int)*unit;
        if (*unit && !length && name[1]) /* a unit alone, such as "seconds" */
            return 2 * BARE_TIME_RANK + (int)*unit;
    }
    return 0;
}

static int title_rank(const char *name, qs_role role)
{
    int rank = qs_word_rank(name, role_titles[role]);
    for (size_t length = 1; !rank && (role == QS_ROLE_X || role == QS_ROLE_Y) && length < strlen(name); length++)
        if (qs_word_rank(name + length, "px pixel pixels pt dp mm"))
            rank = stem_rank(name, length, role);
    return rank;
}

static void consider_title(candidate *c, qs_span title)
{
    char name[QS_NAME_CAPACITY];
    qs_plain_name(title, name);
    c->has_record_time |= !strcmp(name, "recordtimestamp");
    for (qs_role role = 0; name[0] && role <= QS_ROLE_BUTTONS; role++) {
        uint32_t unit = c->table.time_unit;
        int rank = role == QS_ROLE_TIME ? qs_time_title_rank(name, &unit) : title_rank(name, role);
        if (rank && rank == c->ranks[role])
            c->twins[role] = title;
        if (!rank || (c->ranks[role] && rank >= c->ranks[role]))
            continue;
        c->needed_found += role <= QS_ROLE_Y && !c->ranks[role];
        c->ranks[role] = rank;
        c->twins[role].at = NULL;
        c->table.columns[role] = c->table.width;
        c->table.titles[role] = title;
        c->table.time_unit = unit;
    }
}

static candidate best_split(qs_span line, qs_span rest)
{
    candidate best = { 0 };
    for (const char *separator = ",;\t|: "; *separator; separator++) {
        candidate c = { .table = { .body = rest, .separator = *separator } };
        qs_cells cells = { .rest = line, .separator = *separator };
        for (qs_span title; qs_cells_next(&cells, &title);) {
            c.table.width++;
            consider_title(&c, title);
        }
        if (c.needed_found > best.needed_found)
            best = c;
    }
    return best;
}

static bool is_titled(const qs_table *table, qs_role role, const char *title)
{
    char name[QS_NAME_CAPACITY];
    qs_plain_name(table->titles[role], name);
    return !strcmp(name, title);
}

static bool adopt(qs_recording *recording, const candidate *c, qs_table *table)
{
    for (qs_role role = 0; role <= QS_ROLE_PHASE; role++)
        if (c->twins[role].at)
            return qs_reject(recording->loader, c->twins[role].at, "two columns are headed '%.*s'; rename one of them",
                             QS_SHOWN(c->twins[role]));
    *table = c->table;
    if (is_titled(table, QS_ROLE_X, "positiondx")) {
        table->layout = QS_LAYOUT_FLUTTER;
    } else if (is_titled(table, QS_ROLE_TIME, "clienttimestamp") && is_titled(table, QS_ROLE_PHASE, "state") &&
               table->columns[QS_ROLE_BUTTON]) {
        table->layout = c->has_record_time ? QS_LAYOUT_BALABIT : QS_LAYOUT_SAPIMOUSE;
        table->time_unit = c->has_record_time ? QS_TIME_SECONDS : QS_TIME_MILLISECONDS;
    }
    return true;
}

static bool reject_header(qs_recording *recording, const candidate *nearest)
{
    static const char *const needed[] = { "time", "x", "y" };
    if (nearest->needed_found < 2)
        return qs_reject(recording->loader, recording->text.at,
                         "not a recording: found no CSV header such as `time,phase,x,y`, and it is not evemu, "
                         "libinput, getevent, rrweb, pointer events or WebDriver actions");
    qs_role missing = QS_ROLE_TIME;
    while (missing < QS_ROLE_Y && nearest->ranks[missing])
        missing++;
    return qs_reject(recording->loader, nearest->table.titles[missing == QS_ROLE_X ? QS_ROLE_Y : QS_ROLE_X].at,
                     "the header has no `%s` column; expected `time,phase,x,y`", needed[missing]);
}

bool qs_table_is_data(const qs_table *table, qs_span line)
{
    qs_row row;
    double x;
    return qs_table_next_row(table, &line, &row) &&
           (qs_cell_number(row.cells[QS_ROLE_X], '.', &x) || qs_cell_number(row.cells[QS_ROLE_X], ',', &x));
}

/* The header is the last line before the data that could be one, as a title or a comment may well name the columns. */
bool qs_table_find(qs_recording *recording, qs_table *table)
{
    candidate found = { 0 };
    qs_span rest = recording->text, line;
    while (qs_take_line(&rest, &line) && line.end - recording->text.at <= HEADER_WITHIN_BYTES) {
        if (!qs_read_geometry_line(recording, line))
            return false;
        qs_span split = qs_whole_line(line, recording->text.at);
        if (qs_take_text(&line, "# "))
            split = line; /* as NumPy writes a header */
        candidate c = best_split(split, rest);
        if (c.needed_found == 3 || c.needed_found > found.needed_found)
            found = c;
        else if (found.needed_found == 3 && qs_table_is_data(&found.table, split))
            break;
    }
    return found.needed_found == 3 ? adopt(recording, &found, table) : reject_header(recording, &found);
}
