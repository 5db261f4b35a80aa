#include "import/trace/csv/table.h"

static const char *const unit_flags[] = {
    [QS_TIME_SECONDS] = "s", [QS_TIME_MILLISECONDS] = "ms", [QS_TIME_MICROSECONDS] = "us", [QS_TIME_NANOSECONDS] = "ns"
};
/* No device reports once a second or less. A table made by hand may, but then it is short, or its steps are small. */
enum { SLOW_STEP_SECONDS = 4, FEW_SAMPLES = 5, MANY_SAMPLES = 50 };

double qs_ticks_per_second(uint32_t unit)
{
    return unit == QS_TIME_NANOSECONDS    ? 1e9
           : unit == QS_TIME_MICROSECONDS ? 1e6
           : unit == QS_TIME_MILLISECONDS ? 1e3
                                          : 1;
}

static bool is_unit_row(const qs_row *row, uint32_t *time_unit)
{
    for (qs_role role = QS_ROLE_TIME; role <= QS_ROLE_Y; role++) {
        char name[QS_NAME_CAPACITY];
        qs_plain_name(row->cells[role], name);
        if (role == QS_ROLE_TIME)
            *time_unit = qs_time_unit_named(name);
        if (name[0] && !(role == QS_ROLE_TIME ? *time_unit != 0 : qs_word_rank(name, "px pixel pixels pt dp mm") != 0))
            return false;
    }
    return qs_phase_named(row->cells[QS_ROLE_PHASE]) == QS_PHASE_UNKNOWN;
}

/* Finds the column of phases, from the first row in which the pointer is not hovering. */
static size_t column_of_phases(const qs_table *table)
{
    qs_span rest = table->body, cell;
    bool hovers = true;
    for (qs_row row; hovers && qs_table_next_row(table, &rest, &row);) {
        qs_cells cells = { .rest = { row.at, rest.end }, .separator = table->separator };
        hovers = false;
        for (size_t column = 1; qs_cells_next(&cells, &cell); column++) {
            qs_phase phase = qs_phase_named(cell);
            if (phase == QS_PHASE_DOWN || phase == QS_PHASE_MOVE)
                return column;
            hovers |= phase == QS_PHASE_HOVER;
        }
    }
    return table->columns[QS_ROLE_PHASE];
}

void qs_infer_from_first_row(qs_table *table)
{
    qs_span rest = table->body;
    qs_row row;
    uint32_t unit;
    if (!qs_table_next_row(table, &rest, &row))
        return;
    if (is_unit_row(&row, &unit)) {
        table->time_unit = unit ? unit : table->time_unit;
        table->body = rest;
        if (!qs_table_next_row(table, &rest, &row))
            return;
    }
    double time;
    table->clock_times = qs_cell_clock(row.cells[QS_ROLE_TIME], &time);
    if (table->clock_times)
        table->time_unit = QS_TIME_MICROSECONDS;
    if (!table->columns[QS_ROLE_PRESSED] && qs_phase_named(row.cells[QS_ROLE_PHASE]) == QS_PHASE_UNKNOWN)
        table->columns[QS_ROLE_PHASE] = column_of_phases(table);
}

bool qs_infer_decimal_mark(qs_recording *recording, const qs_table *table, char *mark)
{
    *mark = (char)recording->opts.decimal_mark;
    qs_span rest = table->body, with_comma = { 0 }, with_point = { 0 };
    for (qs_row row; !*mark && qs_table_next_row(table, &rest, &row);) {
        for (qs_role role = table->clock_times ? QS_ROLE_X : QS_ROLE_TIME; role <= QS_ROLE_Y && !*mark; role++) {
            bool certain = false;
            char seen = qs_cell_decimal_mark(row.cells[role], &certain);
            qs_span *example = seen == ',' ? &with_comma : &with_point;
            if (certain)
                *mark = seen;
            else if (seen && !example->at)
                *example = row.cells[role];
        }
    }
    if (*mark)
        return true;
    bool whole_numbers = table->layout == QS_LAYOUT_SAPIMOUSE && !recording->opts.time_unit;
    if (whole_numbers && !with_comma.at != !with_point.at) {
        *mark = with_comma.at ? '.' : ',';
        return true;
    }
    /* Semicolons go with decimal commas, and the other separators with points. */
    bool semicolons = table->separator == ';';
    *mark = with_comma.at ? ',' : '.';
    if (with_comma.at && (with_point.at || !semicolons))
        return qs_reject(recording->loader, with_comma.at,
                         "the comma in '%.*s' could mark decimals or thousands; settle it with --decimal-mark comma "
                         "or --decimal-mark point",
                         QS_SHOWN(with_comma));
    if (with_point.at && semicolons)
        qs_loader_warn(recording->loader, with_point.at,
                       "'%.*s' is read with a decimal point; if that marks thousands, give --decimal-mark comma",
                       QS_SHOWN(with_point));
    return true;
}

void qs_warn_of_rounded_times(const qs_recording *recording, const qs_table *table)
{
    enum { LARGEST_BATCH = 20 }; /* of samples that a device stamps with one time */
    const qs_trace_sample *samples = recording->samples.items;
    size_t count = recording->samples.count, times = 1;
    for (size_t i = 1; i < count; i++)
        times += samples[i].time != samples[i - 1].time;
    qs_span title = table->titles[QS_ROLE_TIME];
    if (times == 1 ? count >= FEW_SAMPLES : count > LARGEST_BATCH * times)
        qs_loader_warn(recording->loader, title.at,
                       "column '%.*s' has only %zu different time%s for %zu samples, so the finger's speed is lost; "
                       "if a spreadsheet rounded it, save it again with every digit shown",
                       QS_SHOWN(title), times, times == 1 ? "" : "s", count);
}

/* Whether at least half of the steps from one time to the next are shorter than `limit`. */
static bool steps_are_below(const qs_recording *recording, double limit)
{
    const qs_trace_sample *samples = recording->samples.items;
    size_t steps = 0, short_steps = 0;
    for (size_t i = 1; i < recording->samples.count; i++) {
        double step = samples[i].time - samples[i - 1].time;
        steps += step > 0;
        short_steps += step > 0 && step < limit;
    }
    return 2 * short_steps >= steps;
}

/* The coarsest unit in which samples come more often than once a second. */
static uint32_t likeliest_unit(const qs_recording *recording)
{
    uint32_t unit = QS_TIME_SECONDS;
    while (unit < QS_TIME_NANOSECONDS && !steps_are_below(recording, qs_ticks_per_second(unit)))
        unit++;
    return unit;
}

static bool guess_time_unit(const qs_recording *recording, qs_span title, uint32_t *unit)
{
    *unit = likeliest_unit(recording);
    if (*unit == QS_TIME_SECONDS)
        return true;
    double date = qs_recording_last_sample(recording)->time / qs_ticks_per_second(*unit);
    if (date < QS_FIRST_DATE || date > QS_LAST_DATE)
        return qs_reject(recording->loader, title.at,
                         "the time unit of column '%.*s' is ambiguous; settle it with --time-unit s, ms, us or ns "
                         "(the steps between rows suggest %s)",
                         QS_SHOWN(title), unit_flags[*unit]);
    qs_loader_warn(recording->loader, title.at,
                   "column '%.*s' names no unit, and is read as %s since 1970; --time-unit settles it", QS_SHOWN(title),
                   unit_flags[*unit]);
    return true;
}

bool qs_infer_time_unit(qs_recording *recording, const qs_table *table)
{
    qs_span title = table->titles[QS_ROLE_TIME];
    uint32_t unit = recording->opts.time_unit && !table->clock_times ? recording->opts.time_unit : table->time_unit;
    if (!unit && !guess_time_unit(recording, title, &unit))
        return false;
    int slow_step = recording->samples.count >= MANY_SAMPLES ? 1 : SLOW_STEP_SECONDS;
    if (!recording->opts.time_unit && unit == QS_TIME_SECONDS && recording->samples.count >= FEW_SAMPLES &&
        !steps_are_below(recording, slow_step))
        qs_loader_warn(recording->loader, title.at,
                       "column '%.*s' is read as seconds, which puts most rows %d s or more apart; if that is wrong, "
                       "give --time-unit %s",
                       QS_SHOWN(title), slow_step, unit_flags[likeliest_unit(recording)]);
    recording->ticks_per_second = qs_ticks_per_second(unit);
    return true;
}
