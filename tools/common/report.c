#include "common/report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "common/progress.h"

enum { MESSAGE_BYTES = 4096 };

static const char *tool_name = "qskin";

void report_set_tool(const char *name)
{
    tool_name = name;
}

const char *report_tool(void)
{
    return tool_name;
}

static void print_line(const char *kind, const char *text)
{
    flockfile(stderr);
    progress_clear();
    fprintf(stderr, "%s: %s", tool_name, kind);
    escape_terminal(stderr, text);
    fputc('\n', stderr);
    funlockfile(stderr);
}

/* The last max_* in the message is the library's own word; earlier ones could be a file's. */
static void add_limit_advice(char *text, size_t capacity, const char *message)
{
    const char *name = NULL;
    for (const char *at = message; (at = strstr(at, "max_")); at++)
        name = at;
    size_t used = strlen(text);
    if (name && !strstr(message, "--limit"))
        snprintf(text + used, capacity - used, "; raise it with --limit %.*s=N",
                 (int)strspn(name, "abcdefghijklmnopqrstuvwxyz_"), name);
}

int report_error(const qs_error *err)
{
    char text[MESSAGE_BYTES];
    qs_error_format(err, text, sizeof text);
    if (err->code == QS_ERR_LIMIT)
        add_limit_advice(text, sizeof text, err->message);
    char *rest = text;
    if (err->code == QS_ERR_DEVICE)
        while (strchr(rest, '\n'))
            print_line("", strsep(&rest, "\n"));
    if (*rest)
        print_line("", rest);
    bool machine = err->code == QS_ERR_MEMORY || err->code == QS_ERR_WRITE || err->code == QS_ERR_DEVICE;
    return machine ? EXIT_MACHINE : EXIT_INPUT;
}

static void print_formatted(const char *kind, const char *format, va_list arguments) TOOL_PRINTF(2, 0);
static void print_formatted(const char *kind, const char *format, va_list arguments)
{
    char text[MESSAGE_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    print_line(kind, text);
}

int report_failure(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_formatted("", format, arguments);
    va_end(arguments);
    return status;
}

void report_warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_formatted("warning: ", format, arguments);
    va_end(arguments);
}

void report_load_warning(void *unused, const qs_error *warning)
{
    (void)unused;
    char text[MESSAGE_BYTES];
    print_line("warning: ", qs_error_format(warning, text, sizeof text));
}

void tool_error(qs_error *err, int32_t code, const char *file, const char *format, ...)
{
    if (!err)
        return;
    qs_error filled = { .code = code }; /* apart, since the arguments may point into `err` */
    snprintf(filled.file, sizeof filled.file, "%s", file ? file : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(filled.message, sizeof filled.message, format, arguments);
    va_end(arguments);
    *err = filled;
}
