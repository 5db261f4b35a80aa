/* The built-in character and suites, embedded at build time by mk/bench.mk. */
#ifndef QSKINBENCH_BUILTIN_H
#define QSKINBENCH_BUILTIN_H

#include <stddef.h>

typedef struct builtin_file {
    const char *path; /* from the project's root */
    const unsigned char *data;
    size_t size;
} builtin_file;

/* Ends with a NULL path. */
extern const builtin_file builtin_files[];

#endif
