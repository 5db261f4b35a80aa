/* Filling in a qs_error, and reading the callers' growable structs. */
#ifndef QS_RUNTIME_BASE_ERROR_H
#define QS_RUNTIME_BASE_ERROR_H

#include <stdarg.h>

#include "qskin/base.h"

/* For MinGW's GCC, "printf" names Microsoft's old one, which has no %zu. In C11 mode it links its own. */
#if defined(__MINGW32__) && !defined(__clang__)
#define QS_PRINTF(format_index, first_argument) __attribute__((format(gnu_printf, format_index, first_argument)))
#else
#define QS_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#endif
#define QS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* err may be NULL. Both clear the file and the place. */
void qs_error_set(qs_error *err, int32_t code, const char *format, ...) QS_PRINTF(3, 4);
void qs_error_vset(qs_error *err, int32_t code, const char *format, va_list arguments) QS_PRINTF(3, 0);
void qs_error_set_file(qs_error *err, const char *file);

static inline bool qs_failure(void)
{
    return false;
}

/* For `return qs_fail(...)`. A macro, so that static analysis sees the false. */
#define qs_fail(err, code, ...) (qs_error_set(err, code, __VA_ARGS__), qs_failure())

/* Copies a caller's options over `known`, which holds the defaults. `given` starts with its uint32_t size, or is
 * NULL. */
bool qs_read_opts(void *known, size_t known_size, const void *given, qs_error *err);

/* A faster qs_read_opts for calls that are made in every frame: a struct of this release's size is simply copied. */
#define QS_READ_OPTS(known, given, err)                                                                                \
    ((given) && (given)->size == sizeof *(known) ? (*(known) = *(given), true)                                         \
                                                 : qs_read_opts(known, sizeof *(known), given, err))

#endif
