/* Pieces of the input: lines, words and whole numbers. */
#ifndef QS_IMPORT_TRACE_SPAN_H
#define QS_IMPORT_TRACE_SPAN_H

#include "qskin/base.h"

typedef struct qs_span {
    const char *at, *end;
} qs_span;

/* The arguments for "%.*s", cut to suit a message. */
#define QS_SHOWN(span) ((span).end - (span).at < 40 ? (int)((span).end - (span).at) : 40), (span).at

static inline bool qs_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool qs_is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool qs_span_empty(qs_span span)
{
    return span.at == span.end;
}

/* Without the spaces, tabs, NULs and no-break spaces at either end. */
qs_span qs_span_trim(qs_span span);
/* Puts back the leading tabs of a trimmed line, which may be empty cells. `text` is the start of the input. */
qs_span qs_whole_line(qs_span line, const char *text);
/* Counts the lines that are not blank. */
size_t qs_count_lines(qs_span text);
bool qs_span_is(qs_span span, const char *text);
bool qs_span_equal(qs_span a, qs_span b);

/* Each of these takes something from the front of `rest`, if it is there. */
bool qs_take_text(qs_span *rest, const char *text);
bool qs_take_line(qs_span *rest, qs_span *line); /* the next that is not blank, trimmed */
qs_span qs_take_word(qs_span *rest);

/* These read the whole of `word`. */
bool qs_span_integer(qs_span word, int base, int64_t *value); /* 12 digits at most, with an optional minus */
bool qs_span_microseconds(qs_span word, int64_t *value);      /* from seconds with a fraction */

#endif
