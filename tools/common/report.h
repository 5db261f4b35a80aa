/* Errors and warnings on standard error, and exit statuses. Any thread may report. */
#ifndef QS_TOOLS_REPORT_H
#define QS_TOOLS_REPORT_H

#include "qskin/base.h"

#define TOOL_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    EXIT_DONE = 0,
    EXIT_MISMATCH = 1, /* a comparison or verification failed */
    EXIT_INPUT = 2,    /* bad usage or bad input */
    EXIT_MACHINE = 3   /* no usable device, out of memory, cannot write */
};

/* cli_main calls this. */
void report_set_tool(const char *name);
const char *report_tool(void);

/* Prints "tool: file:line:column: message" with control characters escaped, and returns the exit status for its code.
 * A QS_ERR_LIMIT whose message names a max_* limit is told how to raise it. The message of a QS_ERR_DEVICE may have
 * several lines. */
int report_error(const qs_error *err);
/* Prints "tool: message" likewise, and returns `status`. */
int report_failure(int status, const char *format, ...) TOOL_PRINTF(2, 3);
void report_warning(const char *format, ...) TOOL_PRINTF(1, 2);
/* A callback for qs_load_opts.warn. */
void report_load_warning(void *unused, const qs_error *warning);

/* Fills `err` with a QS_ERR_* code and no line. `err` and `file` may be NULL. */
void tool_error(qs_error *err, int32_t code, const char *file, const char *format, ...) TOOL_PRINTF(4, 5);

static inline bool tool_failure(void)
{
    return false;
}

/* For `return tool_fail(...)`. A macro, so that static analysis sees the false. */
#define tool_fail(err, code, file, ...) (tool_error(err, code, file, __VA_ARGS__), tool_failure())
#define tool_out_of_memory(err) tool_fail(err, QS_ERR_MEMORY, NULL, "out of memory")

#endif
