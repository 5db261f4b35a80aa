#include "runtime/base/loader.h"

#include <string.h>

bool qs_loader_begin(qs_loader *loader, const qs_load_opts *opts, qs_error *err)
{
    *loader = (qs_loader){ .opts = QS_LOAD_DEFAULTS, .err = err };
    if (!qs_read_opts(&loader->opts, sizeof loader->opts, opts, err))
        return false;
    if (!loader->opts.allocator.allocate != !loader->opts.allocator.release)
        return qs_fail(err, QS_ERR_ARGUMENT, "an allocator needs both of its functions");
    if (loader->opts.flags &
        ~(uint32_t)(QS_LOAD_NO_NORMALS | QS_LOAD_NO_LAYOUT | QS_LOAD_PACKED_CLIPS | QS_LOAD_TANGENTS | QS_LOAD_STRETCH |
                    QS_LOAD_FEWEST_JOINTS | QS_LOAD_ROUNDED_DELAYS))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a load flag is set that qskin %s does not know", QS_VERSION);
    loader->budget.cap = loader->opts.max_memory;
    loader->result = (qs_arena){ .allocator = loader->opts.allocator, .budget = &loader->budget };
    loader->scratch = loader->input = loader->result;
    return true;
}

void qs_loader_drop_input(qs_loader *loader)
{
    qs_arena_release(&loader->input);
    loader->data = NULL;
    loader->size = 0;
}

qs_arena qs_loader_finish(qs_loader *loader)
{
    qs_loader_drop_input(loader);
    qs_arena_release(&loader->scratch);
    qs_arena result = loader->result;
    result.budget = NULL;
    loader->result = qs_arena_like(&loader->result);
    return result;
}

void qs_loader_abandon(qs_loader *loader)
{
    qs_arena result = qs_loader_finish(loader);
    qs_arena_release(&result);
}

static void *name_file_on_failure(qs_loader *loader, void *memory)
{
    if (!memory)
        qs_error_set_file(loader->err, loader->file);
    return memory;
}

void *qs_keep(qs_loader *loader, size_t count, size_t size)
{
    return name_file_on_failure(loader, qs_arena_zalloc(&loader->result, count, size, loader->err));
}

void *qs_keep_raw(qs_loader *loader, size_t count, size_t size)
{
    return name_file_on_failure(loader, qs_arena_alloc(&loader->result, count, size, loader->err));
}

void *qs_scratch(qs_loader *loader, size_t count, size_t size)
{
    return name_file_on_failure(loader, qs_arena_zalloc(&loader->scratch, count, size, loader->err));
}

void *qs_scratch_raw(qs_loader *loader, size_t count, size_t size)
{
    return name_file_on_failure(loader, qs_arena_alloc(&loader->scratch, count, size, loader->err));
}

char *qs_keep_text(qs_loader *loader, const char *text, size_t length)
{
    char *copy = qs_keep_raw(loader, length + 1, 1);
    if (copy) {
        memcpy(copy, text, length);
        copy[length] = '\0';
    }
    return copy;
}

char *qs_keep_name(qs_loader *loader, const char *text, size_t length)
{
    return (loader->decode_name ? loader->decode_name : qs_keep_text)(loader, text, length);
}

static void set_place(const qs_loader *loader, const char *at, qs_error *err)
{
    qs_error_set_file(err, loader->file);
    if (!at || !loader->data || at < loader->data || at > loader->data + loader->size)
        return;
    err->offset = (uint64_t)(at - loader->data);
    if (!loader->is_text)
        return;
    /* CR alone ends lines only in a file that has no LF: Android's tools write CR CR LF. */
    char line_end = memchr(loader->data, '\n', loader->size) ? '\n' : '\r';
    const char *line = loader->data;
    err->line = err->column = 1;
    for (const char *next; (next = memchr(line, line_end, (size_t)(at - line))); line = next + 1)
        err->line++;
    for (; line < at; line++)
        err->column += (*line & 0xC0) != 0x80; /* UTF-8's continuation bytes start no character */
}

void qs_loader_error(qs_loader *loader, int32_t code, const char *at, const char *format, ...)
{
    if (!loader->err)
        return;
    va_list arguments;
    va_start(arguments, format);
    qs_error_vset(loader->err, code, format, arguments);
    va_end(arguments);
    set_place(loader, at, loader->err);
}

void qs_loader_warn(qs_loader *loader, const char *at, const char *format, ...)
{
    if (!loader->opts.warn || loader->warning_count > QS_MOST_WARNINGS)
        return;
    qs_error warning;
    va_list arguments;
    va_start(arguments, format);
    qs_error_vset(&warning, QS_ERR_INPUT, format, arguments);
    va_end(arguments);
    if (loader->warning_count++ == QS_MOST_WARNINGS)
        qs_error_set(&warning, QS_ERR_INPUT, "there are further warnings, which are not shown");
    set_place(loader, at, &warning);
    loader->opts.warn(loader->opts.warn_user, &warning);
}

bool qs_loader_within(qs_loader *loader, const char *at, uint64_t value, uint64_t limit, const char *limit_name,
                      const char *what)
{
    return value <= limit || qs_reject_as(loader, QS_ERR_LIMIT, at, "%llu %s is over the limit of %llu (%s)",
                                          (unsigned long long)value, what, (unsigned long long)limit, limit_name);
}
