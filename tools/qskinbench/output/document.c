#include "qskinbench/output/document.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void document_add(document *d, block_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(d->blocks, d->block_count) = (block){ .kind = kind, .text = must_vformat(format, arguments) };
    va_end(arguments);
}

void document_append(document *d, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char **text = &d->blocks[d->block_count - 1].text, *start = *text, *more = must_vformat(format, arguments);
    va_end(arguments);
    *text = must_format("%s%s", start, more);
    free(start);
    free(more);
}

void document_table(document *d, const char *alignments, const char *headings)
{
    document_add(d, BLOCK_TABLE, "%s", alignments);
    for (size_t i = 0; alignments[i]; i++) {
        size_t length = strcspn(headings, "|");
        document_cell(d, "%.*s", (int)length, headings);
        headings += length + (headings[length] == '|');
    }
}

void document_cell(document *d, const char *format, ...)
{
    block *table = &d->blocks[d->block_count - 1];
    va_list arguments;
    va_start(arguments, format);
    *APPEND(table->cells, table->cell_count) = must_vformat(format, arguments);
    va_end(arguments);
}

void document_release(document *d)
{
    FOR_ITEMS (block, b, d->blocks, d->block_count) {
        for (size_t i = 0; i < b->cell_count; i++)
            free(b->cells[i]);
        free(b->cells);
        free(b->text);
    }
    free(d->blocks);
}

const char *software_label(const run_context *context)
{
    return context->software_renderer ? ", a software renderer" : "";
}
