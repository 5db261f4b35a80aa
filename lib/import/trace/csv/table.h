/* Tables as people and spreadsheets save them: cells, the header, numbers and the geometry lines. */
#ifndef QS_IMPORT_TRACE_CSV_TABLE_H
#define QS_IMPORT_TRACE_CSV_TABLE_H

#include "import/trace/recording.h"

/* cells.c */

enum { QS_NAME_CAPACITY = 40 };

/* A space as the separator stands for any run of spaces. */
typedef struct qs_cells {
    qs_span rest;
    char separator;
    bool row_ended;
    const char *open_quote; /* one that never closes */
} qs_cells;

/* The next cell of the row, trimmed and without its quotes. False past the last, with `rest` at the next row. */
bool qs_cells_next(qs_cells *cells, qs_span *cell);
/* Gives a cell's plain name: its letters and digits in lower case, so that "Time (ms)", "time_ms" and "timeMs" are
 * equal. The name is empty if it would be too long. */
void qs_plain_name(qs_span cell, char name[QS_NAME_CAPACITY]);
/* Returns the name's place, from 1, among the space-separated `words`, or 0 if it is not there. */
int qs_word_rank(const char *name, const char *words);

/* header.c */

typedef enum qs_role {
    QS_ROLE_TIME,
    QS_ROLE_X,
    QS_ROLE_Y,
    QS_ROLE_PHASE,
    QS_ROLE_PRESSED,
    QS_ROLE_STROKE,
    QS_ROLE_POINTER,
    QS_ROLE_BUTTON,
    QS_ROLE_BUTTONS, /* the DOM's mask of those held */
    QS_ROLE_Z,       /* these two complete a quaternion, in a log */
    QS_ROLE_W,
    QS_ROLE_COUNT
} qs_role;

typedef enum qs_layout { QS_LAYOUT_OWN, QS_LAYOUT_BALABIT, QS_LAYOUT_SAPIMOUSE, QS_LAYOUT_FLUTTER } qs_layout;

typedef struct qs_table {
    qs_span body; /* the text below the header */
    char separator;
    size_t width;
    size_t columns[QS_ROLE_COUNT]; /* from 1; 0 if there is none */
    qs_span titles[QS_ROLE_COUNT];
    qs_layout layout;
    uint32_t time_unit; /* a QS_TIME_* value */
    bool clock_times;   /* H:MM:SS.ffffff, read as microseconds */
} qs_table;

/* Finds the header, and reads the geometry lines above it. */
bool qs_table_find(qs_recording *recording, qs_table *table);
/* The QS_TIME_* value that a plain name such as "ms" stands for. */
uint32_t qs_time_unit_named(const char *name);
/* How well a plain name suits a column of times: 1 is best, and 0 not at all. It also gives the unit that it names. */
int qs_time_title_rank(const char *name, uint32_t *unit);
/* Whether the line has a number in the table's x column. */
bool qs_table_is_data(const qs_table *table, qs_span line);

/* geometry.c */

/* Takes in a line such as "# viewport: 390x844", and ignores any other. */
bool qs_read_geometry_line(qs_recording *recording, qs_span line);

/* numbers.c */

bool qs_cell_number(qs_span cell, char decimal_mark, double *value);
/* [H:]MM:SS.fff with either decimal mark, or an ISO 8601 date and time, in microseconds. */
bool qs_cell_clock(qs_span cell, double *microseconds);
/* The decimal mark that a number seems to use, or 0. `certain` is false if it could separate thousands instead. */
char qs_cell_decimal_mark(qs_span cell, bool *certain);

/* rows.c */

typedef struct qs_row {
    const char *at;
    qs_span cells[QS_ROLE_COUNT]; /* `at` is NULL where the row has no such cell */
    const char *surplus;          /* a filled cell past the header's width */
    const char *open_quote;
} qs_row;

/* The next row that is neither blank nor a comment. */
bool qs_table_next_row(const qs_table *table, qs_span *rest, qs_row *row);

typedef enum qs_phase {
    QS_PHASE_UNKNOWN,
    QS_PHASE_DOWN,
    QS_PHASE_MOVE,
    QS_PHASE_UP,
    QS_PHASE_CANCEL,
    QS_PHASE_HOVER
} qs_phase;

qs_phase qs_phase_named(qs_span cell);

/* infer.c: what the header leaves open, told from the values. */

/* The ticks in a second, for a QS_TIME_* value. QS_TIME_AUTO counts as seconds. */
double qs_ticks_per_second(uint32_t unit);
/* Passes over a row of units, notes the form of the times, and finds a phase column that has an unknown title. */
void qs_infer_from_first_row(qs_table *table);
bool qs_infer_decimal_mark(qs_recording *recording, const qs_table *table, char *mark);
/* Warns if the samples that have been read have next to no different times. */
void qs_warn_of_rounded_times(const qs_recording *recording, const qs_table *table);
/* Sets ticks_per_second from the unit, or else from the samples that have been read. */
bool qs_infer_time_unit(qs_recording *recording, const qs_table *table);

#endif
