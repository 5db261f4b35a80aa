/* Reads a log of orientations: a table with a time and a quaternion in each row. */
#include <math.h>
#include <string.h>

#include "import/text/text.h"
#include "import/trace/csv/table.h"

enum { COMPONENTS = 4, COLUMNS = 1 + COMPONENTS, LINES_TO_HEADER = 100, ROWS_FOR_EACH_LEFT_OUT = 10 };
static const qs_role roles[COLUMNS] = { QS_ROLE_TIME, QS_ROLE_X, QS_ROLE_Y, QS_ROLE_Z, QS_ROLE_W };
static const char *const column_names[COLUMNS] = { "time", "qx", "qy", "qz", "qw" };

/* A quaternion's titles are one stem and x, y, z and w. Of several quaternions, the earliest stem here is read. */
static const char *const stems[] = { "q", "quat", "quaternion", "orientation", "rotation", "rot", "" };

static size_t columns_found(const qs_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < COLUMNS; i++)
        count += table->columns[roles[i]] != 0;
    return count;
}

static qs_table split_titles(qs_span line, char separator, const char *stem)
{
    static const char letters[] = "xyzw";
    qs_table table = { .separator = separator, .titles = { line } };
    qs_cells cells = { .rest = line, .separator = separator };
    int best_rank = 0;
    for (qs_span title; qs_cells_next(&cells, &title);) {
        char name[QS_NAME_CAPACITY];
        uint32_t unit;
        qs_plain_name(title, name);
        table.width++;
        int rank = qs_time_title_rank(name, &unit);
        if (rank && (!best_rank || rank < best_rank)) {
            best_rank = rank;
            table.time_unit = unit;
            table.columns[QS_ROLE_TIME] = table.width;
        }
        size_t length = strlen(stem);
        const char *letter = strlen(name) == length + 1 ? strchr(letters, name[length]) : NULL;
        if (letter && strncmp(name, stem, length) == 0)
            table.columns[roles[1 + letter - letters]] = table.width;
    }
    return table;
}

/* Replaces `best` if this line names more of the columns, or all of them: a comment above a header may name them too.
 * A bare x, y and z count only with a w, as they are more often a position. */
static void consider_header(qs_table *best, qs_span line, qs_span rest)
{
    for (const char *separator = "\t;,| "; *separator; separator++) {
        for (size_t i = 0; i < QS_COUNT(stems); i++) {
            qs_table table = split_titles(line, *separator, stems[i]);
            size_t found = columns_found(&table);
            bool counts = *stems[i] || found == COMPONENTS + (table.columns[QS_ROLE_TIME] != 0);
            table.body = rest;
            if (found == COLUMNS || (counts && found > columns_found(best)))
                *best = table;
            if (found == COLUMNS)
                return;
        }
    }
}

static bool find_header(qs_loader *loader, qs_table *table)
{
    qs_span rest = { loader->data, loader->data + loader->size }, line;
    *table = (qs_table){ 0 };
    int lines = 0;
    for (; lines < LINES_TO_HEADER && qs_take_line(&rest, &line); lines++) {
        line = qs_whole_line(line, loader->data);
        if (columns_found(table) == COLUMNS && qs_table_is_data(table, line))
            break;
        qs_take_text(&line, "#"); /* NumPy writes a header as a comment. */
        consider_header(table, line, rest);
    }
    for (size_t i = 0; lines && i < COLUMNS; i++)
        if (!table->columns[roles[i]])
            return qs_reject(loader, table->titles[0].at,
                             "there is no column %s; a log is CSV headed time,qx,qy,qz,qw, as --log writes it",
                             column_names[i]);
    return true;
}

/* A quaternion's components are within 1, so any point or comma in them marks decimals. */
static char find_decimal_mark(const qs_table *table)
{
    qs_span rest = table->body;
    for (qs_row row; qs_table_next_row(table, &rest, &row);) {
        for (size_t i = 1; i < COLUMNS; i++) {
            bool certain;
            char mark = qs_cell_decimal_mark(row.cells[roles[i]], &certain);
            if (mark)
                return mark;
        }
    }
    return table->separator == ';' ? ',' : '.';
}

/* Skips a row of units under the header. Such a row has no digits, and names the time's unit in the time column. */
static void take_units(qs_table *table)
{
    qs_span rest = table->body;
    qs_row row;
    if (!qs_table_next_row(table, &rest, &row))
        return;
    char name[QS_NAME_CAPACITY];
    for (size_t i = COLUMNS; i--;) {
        qs_plain_name(row.cells[roles[i]], name);
        if (strpbrk(name, "0123456789"))
            return;
    }
    uint32_t unit = qs_time_unit_named(name);
    table->time_unit = unit ? unit : table->time_unit;
    table->body = unit || !name[0] ? rest : table->body;
}

typedef struct reader {
    qs_loader *loader;
    qs_table table;
    char decimal_mark;
    bool of_app;
    qs_log_row *rows;
    size_t count, left_out;
    qs_row first_left_out;
} reader;

static bool read_cell(const reader *r, const qs_row *row, size_t column, double *value, bool explain)
{
    qs_span cell = row->cells[roles[column]];
    if (qs_cell_number(cell, r->decimal_mark, value) || qs_cell_number(cell, r->decimal_mark == '.' ? ',' : '.', value))
        return true;
    cell = cell.at ? cell : (qs_span){ row->at, row->at };
    return explain && qs_reject(r->loader, cell.at, "%s is '%.*s'; expected a finite number", column_names[column],
                                QS_SHOWN(cell));
}

static bool read_values(const reader *r, const qs_row *row, qs_log_row *values, bool explain)
{
    double *q = values->orientation;
    if (!read_cell(r, row, 0, &values->time, explain))
        return false;
    for (size_t i = 0; i < COMPONENTS; i++)
        if (!read_cell(r, row, 1 + i, &q[i], explain))
            return false;
    double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    return fabs(length - 1) < (r->of_app ? 0.1 : 0.01) ||
           (explain && qs_reject(r->loader, row->at, "the quaternion is not of unit length"));
}

static bool read_row(reader *r, const qs_row *row)
{
    qs_log_row *next = &r->rows[r->count];
    if (!read_values(r, row, next, !r->of_app)) {
        r->first_left_out = r->left_out++ ? r->first_left_out : *row;
        return r->of_app;
    }
    double last = r->count++ ? next[-1].time : -INFINITY, most = (double)r->loader->opts.max_seconds;
    next->time /= qs_ticks_per_second(r->table.time_unit);
    if (next->time < last)
        return qs_reject(r->loader, row->at,
                         "the times must rise, but %.15g s comes after %.15g s; put the rows in order of time",
                         next->time, last);
    if (!r->of_app && (next->time < 0 || next->time == last))
        return qs_reject(r->loader, row->at, "the times must rise, from 0 or later");
    return r->of_app || next->time <= most ||
           qs_reject_as(r->loader, QS_ERR_LIMIT, row->at, "%.15g seconds is past the limit of %.0f (max_seconds)",
                        next->time, most);
}

static bool read_rows(reader *r)
{
    if (!find_header(r->loader, &r->table))
        return false;
    take_units(&r->table);
    r->decimal_mark = find_decimal_mark(&r->table);
    r->rows = qs_scratch_raw(r->loader, qs_count_lines(r->table.body), sizeof *r->rows);
    qs_span rest = r->table.body;
    for (qs_row row; r->rows && qs_table_next_row(&r->table, &rest, &row);)
        if (!read_row(r, &row))
            return false;
    if (r->left_out * ROWS_FOR_EACH_LEFT_OUT > r->count)
        return read_values(r, &r->first_left_out, &(qs_log_row){ 0 }, true);
    if (r->left_out)
        qs_loader_warn(r->loader, r->first_left_out.at,
                       "rows with no time or no unit quaternion are left out: %zu, from this one on", r->left_out);
    return r->rows && (r->count || qs_reject(r->loader, NULL, "the log is empty: it has no rows"));
}

bool qs_read_log(const qs_source *source, uint32_t flags, const qs_load_opts *opts, qs_sink sink, qs_error *err)
{
    qs_loader loader;
    if (!qs_loader_begin(&loader, opts, err))
        return false;
    reader r = { .loader = &loader, .of_app = flags & QS_LOG_OF_APP };
    bool done = qs_loader_open(&loader, source) && qs_loader_decode_text(&loader) && read_rows(&r) &&
                (sink.write(sink.user, r.rows, r.count * sizeof *r.rows) ||
                 qs_reject_as(&loader, QS_ERR_WRITE, NULL, "the log's rows were refused"));
    qs_loader_abandon(&loader);
    return done;
}
