#include "runtime/base/error.h"

#include <stdio.h>
#include <string.h>

const char *qs_version(void)
{
    return QS_VERSION;
}

void qs_error_vset(qs_error *err, int32_t code, const char *format, va_list arguments)
{
    if (!err)
        return;
    /* An argument may be the message that is being replaced. */
    qs_error fresh = { .code = code };
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    *err = fresh;
}

void qs_error_set(qs_error *err, int32_t code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    qs_error_vset(err, code, format, arguments);
    va_end(arguments);
}

void qs_error_set_file(qs_error *err, const char *file)
{
    if (!err || !file)
        return;
    /* The end of a long path says more than its start. */
    size_t length = strlen(file), room = sizeof err->file - sizeof "...";
    bool cut = length > room;
    snprintf(err->file, sizeof err->file, "%s%s", cut ? "..." : "", cut ? file + length - room : file);
}

const char *qs_error_format(const qs_error *err, char *text, size_t capacity)
{
    char place[32] = "";
    if (err->line && err->column)
        snprintf(place, sizeof place, ":%u:%u", err->line, err->column);
    else if (err->line)
        snprintf(place, sizeof place, ":%u", err->line);
    if (err->file[0])
        snprintf(text, capacity, "%s%s: %s", err->file, place, err->message);
    else
        snprintf(text, capacity, "%s", err->message);
    return text;
}

bool qs_read_opts(void *known, size_t known_size, const void *given, qs_error *err)
{
    if (!given)
        return true;
    uint32_t size;
    memcpy(&size, given, sizeof size);
    if (size < sizeof size)
        return qs_fail(err, QS_ERR_ARGUMENT, "the options' size is not set; start from their *_DEFAULTS");
    const unsigned char *bytes = given;
    for (size_t i = known_size; i < size; i++)
        if (bytes[i])
            return qs_fail(err, QS_ERR_UNSUPPORTED, "an option is set that qskin %s does not know", QS_VERSION);
    size_t shared = size < known_size ? size : known_size;
    memcpy((char *)known + sizeof size, bytes + sizeof size, shared - sizeof size);
    return true;
}
