/* Loading a recording from text, and checking what it holds. */
#ifndef QS_TESTS_TRACE_READING_H
#define QS_TESTS_TRACE_READING_H

#include "qskin/trace.h"
#include "support/support.h"

typedef struct reading {
    const char *format; /* NULL if the load failed */
    char strokes[4096]; /* "time,x,y time,x,y | time,x,y ...", to 9 digits */
    char warnings[2048];
    qs_trace_geometry geometry;
    qs_error err;
} reading;

reading read_source(qs_source source, qs_trace_opts trace_opts, qs_load_opts opts);
reading read_with(const char *text, uint32_t time_unit, char decimal_mark);
reading read_text(const char *text);

/* `warning` is a part of the one expected, or NULL for none. */
void check_reading(const reading *got, const char *strokes, const char *warning, const char *file, int line);
void check_refusal(const reading *got, uint32_t error_line, const char *cause, const char *file, int line);

#define READING(call) ((const reading[]){ call })
#define assert_reading(got, strokes, warning) check_reading(READING(got), strokes, warning, __FILE__, __LINE__)
#define assert_reads(text, strokes) assert_reading(read_text(text), strokes, NULL)
#define assert_warns(text, strokes, warning) assert_reading(read_text(text), strokes, warning)
#define assert_refused(text, error_line, cause)                                                                        \
    check_refusal(READING(read_text(text)), error_line, cause, __FILE__, __LINE__)

/* `head`, `count` times `middle`, and `tail`, for free(). A %zu in `middle` counts from 0. */
char *repeated(const char *head, const char *middle, size_t count, const char *tail);

#endif
