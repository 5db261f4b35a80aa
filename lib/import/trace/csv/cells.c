#include <string.h>

#include "import/trace/csv/table.h"

static const char *skip_spaces(const char *at, const char *end)
{
    while (at < end && *at == ' ')
        at++;
    return at;
}

static const char *closing_quote(const char *quote, const char *end)
{
    for (;;) {
        quote = memchr(quote + 1, '"', end - quote - 1);
        if (!quote || quote + 1 == end || quote[1] != '"')
            return quote;
        quote++;
    }
}

bool qs_cells_next(qs_cells *cells, qs_span *cell)
{
    if (cells->row_ended)
        return false;
    const char *end = cells->rest.end, *start = skip_spaces(cells->rest.at, end), *at = start, *close = NULL;
    if (at < end && *at == '"') {
        close = closing_quote(at, end);
        cells->open_quote = close ? NULL : at;
        at = close ? close : end;
    }
    while (at < end && *at != cells->separator && !qs_is_line_end(*at))
        at++;
    *cell = qs_span_trim((qs_span){ start, at });
    if (close && close + 1 == cell->end)
        *cell = qs_span_trim((qs_span){ start + 1, close });
    cells->row_ended = at == end || *at != cells->separator;
    cells->rest.at = at + (at < end);
    return true;
}

void qs_plain_name(qs_span cell, char name[QS_NAME_CAPACITY])
{
    size_t length = 0;
    while (cell.at < cell.end && length < QS_NAME_CAPACITY) {
        char lower = (char)(*cell.at | 0x20);
        if ((unsigned char)*cell.at > '~') {
            bool micro = qs_take_text(&cell, "\xc2\xb5") || qs_take_text(&cell, "\xce\xbc");
            name[length++] = micro ? 'u' : *cell.at++;
            continue;
        }
        if (qs_is_digit(*cell.at) || (lower >= 'a' && lower <= 'z'))
            name[length++] = lower;
        cell.at++;
    }
    name[length < QS_NAME_CAPACITY ? length : 0] = '\0';
}

int qs_word_rank(const char *name, const char *words)
{
    for (int rank = 1; *words; rank++) {
        const char *letter = name;
        for (; *letter && *letter == *words; letter++)
            words++;
        if (!*letter && (!*words || *words == ' '))
            return rank;
        while (*words && *words++ != ' ')
            continue;
    }
    return 0;
}
