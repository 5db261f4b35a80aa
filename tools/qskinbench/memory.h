/* The benchmark has nothing to save when memory runs out, so these end the process with a message instead. */
#ifndef QSKINBENCH_MEMORY_H
#define QSKINBENCH_MEMORY_H

#include <stdarg.h>
#include <stdio.h>

#include "common/report.h"

void *must_exist(void *block) __attribute__((returns_nonnull));
/* Zeroed, for free(). */
void *must_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for item number `count` in an array that only this has grown, and clears it. */
void *must_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *must_vformat(const char *format, va_list arguments) TOOL_PRINTF(1, 0) __attribute__((returns_nonnull));
char *must_format(const char *format, ...) TOOL_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Bytes that are written to memory. It must stay in place while it is open. */
typedef struct memory_file {
    FILE *stream;
    char *data; /* for free(), with a NUL after the last byte */
    size_t size;
} memory_file;

qs_sink memory_file_open(memory_file *file);
/* Returns its data. */
char *memory_file_close(memory_file *file);

/* Prints into a char array, cut to fit. */
#define SET_TEXT(array, ...) set_text(array, sizeof(array), __VA_ARGS__)
void set_text(char *text, size_t capacity, const char *format, ...) TOOL_PRINTF(3, 4);

/* An array that has not grown yet is NULL, to which C does not let even 0 be added. */
// NOLINTNEXTLINE(bugprone-macro-parentheses): `type` cannot be in parentheses
#define FOR_ITEMS(type, item, items, count) for (type *item = (items); item && item < (items) + (count); item++)

#define APPEND(items, count) ((items) = must_grow(items, count, sizeof *(items)), &(items)[(count)++])

#endif
