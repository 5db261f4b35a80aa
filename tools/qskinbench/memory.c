#include "qskinbench/memory.h"

#include <stdlib.h>
#include <string.h>

void *must_exist(void *block)
{
    if (!block)
        exit(report_failure(EXIT_MACHINE, "out of memory"));
    return block;
}

void *must_allocate(size_t count, size_t size)
{
    return must_exist(calloc(count ? count : 1, size));
}

void *must_grow(void *items, size_t count, size_t size)
{
    bool is_full = (count & (count - 1)) == 0; /* capacities are powers of two */
    if (is_full)
        items = must_exist(reallocarray(items, count ? 2 * count : 1, size));
    memset((char *)items + count * size, 0, size);
    return items;
}

char *must_vformat(const char *format, va_list arguments)
{
    char *text;
    return must_exist(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *must_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = must_vformat(format, arguments);
    va_end(arguments);
    return text;
}

static bool write_to_memory(void *stream, const void *data, size_t size)
{
    must_exist(fwrite(data, 1, size, stream) == size ? stream : NULL);
    return true;
}

qs_sink memory_file_open(memory_file *file)
{
    file->stream = must_exist(open_memstream(&file->data, &file->size));
    return (qs_sink){ write_to_memory, file->stream };
}

char *memory_file_close(memory_file *file)
{
    return must_exist(fclose(file->stream) == 0 ? file->data : NULL);
}

void set_text(char *text, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, capacity, format, arguments);
    va_end(arguments);
}
