#include <string.h>

#include "import/trace/csv/table.h"

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* A spreadsheet's #N/A or #REF! in the first column is a bad value, and must not pass for a comment. */
static bool is_comment(qs_span rest)
{
    while (qs_take_text(&rest, " "))
        continue;
    qs_take_text(&rest, "\"");
    if (!qs_take_text(&rest, "#"))
        return false;
    const char *at = rest.at;
    while (at < rest.end && (is_capital(*at) || *at == '0'))
        at++;
    return at == rest.at || at == rest.end || !strchr("/!?", *at);
}

/* Returns whether any cell is filled. */
static bool split_row(const qs_table *table, qs_span *rest, qs_row *row)
{
    *row = (qs_row){ .at = rest->at };
    qs_cells cells = { .rest = *rest, .separator = table->separator };
    bool filled = false;
    qs_span cell;
    for (size_t column = 1; qs_cells_next(&cells, &cell); column++) {
        filled |= !qs_span_empty(cell);
        for (qs_role role = 0; role < QS_ROLE_COUNT; role++)
            if (table->columns[role] == column)
                row->cells[role] = cell;
        if (column > table->width && !row->surplus && !qs_span_empty(cell))
            row->surplus = cell.at;
    }
    row->open_quote = cells.open_quote;
    *rest = cells.rest;
    return filled;
}

bool qs_table_next_row(const qs_table *table, qs_span *rest, qs_row *row)
{
    while (!qs_span_empty(*rest)) {
        qs_span comment;
        if (is_comment(*rest))
            qs_take_line(rest, &comment);
        else if (split_row(table, rest, row))
            return true;
    }
    return false;
}

/* Strips what surrounds the phase in names such as pointerdown, ACTION_MOVE, touchesEnded and PointerUpEvent. */
static const char *without_prefixes(char *name)
{
    static const char *const prefixes[] = { "action", "pointer", "mouse", "touches", "touch", "finger", "phase" };
    size_t length = strlen(name);
    if (length > 5 && !strcmp(name + length - 5, "event"))
        name[length - 5] = '\0';
    for (size_t i = 0; i < QS_COUNT(prefixes); i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
            name += strlen(prefixes[i]);
    return name;
}

qs_phase qs_phase_named(qs_span cell)
{
    static const char *const words[] = {
        [QS_PHASE_DOWN] = "down press pressed start started begin began dragstart",
        [QS_PHASE_MOVE] = "move moved moving drag dragged dragging update changed stationary",
        [QS_PHASE_UP] = "up release released end ended lift lifted dragend",
        [QS_PHASE_CANCEL] = "cancel cancelled canceled",
        [QS_PHASE_HOVER] = ("hover hovermove hoverenter hoverexit enter exit leave over out add added remove removed "
                            "scroll wheel click dblclick"),
    };
    if (qs_span_is(cell, "move")) /* nearly every row */
        return QS_PHASE_MOVE;
    char name[QS_NAME_CAPACITY];
    qs_plain_name(cell, name);
    const char *word = without_prefixes(name);
    for (qs_phase phase = QS_PHASE_DOWN; phase < QS_COUNT(words); phase++)
        if (qs_word_rank(word, words[phase]))
            return phase;
    return QS_PHASE_UNKNOWN;
}
