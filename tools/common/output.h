/* Files that appear whole or not at all. Threads may each write their own. */
#ifndef QS_TOOLS_OUTPUT_H
#define QS_TOOLS_OUTPUT_H

#include <stdio.h>

#include "qskin/base.h"

typedef struct output output;

/* Marks a file as an input, under whatever name or link it is later reached. cli_main does so for operands. */
void output_protect(const char *path);
/* Fails if `path` is an input, as output_open would. For refusing before long work. */
bool output_allowed(const char *path, qs_error *err);
/* Creates a folder and its parents, where missing. */
bool output_make_folder(const char *path, qs_error *err);

/* Starts a temporary file beside `path`, creating the folder if need be. It does not outlive the process.
 * "-" is standard output; devices and pipes are written directly. */
output *output_open(const char *path, qs_error *err);
/* Write through either. Failures are remembered, so they need no checking until the end. */
FILE *output_stream(output *out);
qs_sink output_sink(output *out);

/* Optional: ends the writing but does not yet replace `path`. Finish several files, then commit them all, so that a
 * full disk leaves every previous one untouched. `out` must still be ended. */
bool output_finish(output *out, qs_error *err);

/* Every output ends in one of these three, which free it. */
bool output_commit(output *out, qs_error *err);
void output_discard(output *out); /* accepts NULL */
/* Commits if `written`, and otherwise discards; where the sink was at fault, `err` then gets the file and the cause.
 * As in `return output_close(out, qs_write_something(output_sink(out), err), err);` */
bool output_close(output *out, bool written, qs_error *err);

/* A whole file at once. */
bool output_write_file(const char *path, const void *data, size_t size, qs_error *err);

#endif
