/* cmocka, and the checks that every loader's tests share. Tests run from the project's root. */
#ifndef QS_TESTS_SUPPORT_H
#define QS_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "support/counting.h"
#include "support/random.h"

/* Unlike cmocka's own, works in double and fails on NaN. */
#define assert_near(got, want, tolerance) check_near(got, want, tolerance, #got, __FILE__, __LINE__)
void check_near(double got, double want, double tolerance, const char *what, const char *file, int line);
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, const char *file, int line);

double vec3_distance(qs_vec3 a, qs_vec3 b);
/* Up to sign. */
double quat_distance(qs_quat a, qs_quat b);

/* The file's bytes and a NUL, for free(). size may be NULL. */
char *read_whole_file(const char *path, size_t *size);
/* A copy, for free(), with the first `old` replaced. Fails the test if there is none. */
char *replace_text(const char *text, const char *old, const char *replacement);
qs_source text_source(const char *path, const char *text);

/* Loads the source, uses the result and frees it. */
typedef bool (*load_function)(const qs_source *source, const qs_load_opts *opts, qs_error *err);
/* Fails each allocation in turn: each must end in QS_ERR_MEMORY with nothing left allocated. */
void sweep_allocations(load_function load, qs_source source);
/* Loads every proper prefix of a source in memory: each must load, or be refused with the file's name and a cause,
 * with nothing left allocated. Returns how many were refused. */
size_t sweep_truncations(load_function load, qs_source source);

#endif
