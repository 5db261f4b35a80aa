/* A document on the terminal, and as Markdown. */
#include <stdlib.h>
#include <string.h>

#include "common/escape.h"
#include "qskinbench/output/document.h"

enum { COLUMNS = 100, GAP = 2 };

/* How many bytes of already escaped text fit a line, breaking at a space where there is one. */
static size_t line_length(const char *text)
{
    size_t characters = 0, last_space = 0, i = 0;
    for (; text[i]; i++) {
        last_space = text[i] == ' ' ? i : last_space;
        if ((text[i] & 0xc0) != 0x80 && ++characters > COLUMNS)
            return last_space ? last_space : i;
    }
    return i;
}

static void write_wrapped(FILE *out, const char *prefix, const char *text)
{
    char *joined = must_format("%s%s", prefix, text), *safe = must_exist(escaped(escape_terminal, joined));
    for (const char *at = safe; *at; at += strspn(at, " ")) {
        size_t length = line_length(at);
        fprintf(out, "%.*s\n", (int)length, at);
        at += length;
    }
    free(joined);
    free(safe);
}

static void write_terminal_line(FILE *out, const block *table, char *const *cells, const size_t *widths)
{
    size_t pending = 0; /* spaces are held back, so that no line ends in them */
    for (size_t column = 0; table->text[column]; column++) {
        size_t width = terminal_width(cells[column]);
        if (width > widths[column]) {
            write_wrapped(out, "", cells[column]); /* too long a name gets a line to itself */
            pending = widths[column] + GAP;
            continue;
        }
        bool right = table->text[column] == 'r';
        pending += right ? widths[column] - width : 0;
        if (width > 0) {
            fprintf(out, "%*s", (int)pending, "");
            escape_terminal(out, cells[column]);
            pending = 0;
        }
        pending += GAP + (right ? 0 : widths[column] - width);
    }
    fputc('\n', out);
}

static void write_terminal_table(FILE *out, const block *table)
{
    size_t columns = strlen(table->text), widths[MAX_COLUMNS] = { 0 }, others = 0;
    for (size_t i = 0; i < table->cell_count; i++) {
        size_t width = terminal_width(table->cells[i]);
        widths[i % columns] = width > widths[i % columns] ? width : widths[i % columns];
    }
    for (size_t column = 1; column < columns; column++)
        others += widths[column] + GAP;
    if (others + widths[0] > COLUMNS)
        widths[0] = others < COLUMNS ? COLUMNS - others : 0;
    for (size_t i = 0; i < table->cell_count; i += columns)
        write_terminal_line(out, table, table->cells + i, widths);
}

static bool is_repeated_note(const document *d, const block *b)
{
    for (const block *earlier = d->blocks; b->kind == BLOCK_NOTE && earlier < b; earlier++)
        if (earlier->kind == BLOCK_NOTE && strcmp(earlier->text, b->text) == 0)
            return true;
    return false;
}

static bool follows_a_gap(const block *b, const block *before)
{
    return b->kind == BLOCK_HEADING || b->kind == BLOCK_ADVICE ||
           (b->kind != before->kind && b->kind != BLOCK_NOTE && before->kind != BLOCK_HEADING &&
            before->kind != BLOCK_TABLE) ||
           (before->kind == BLOCK_TABLE && b->kind > BLOCK_NOTE);
}

void write_terminal(FILE *out, const document *d)
{
    FOR_ITEMS (const block, b, d->blocks, d->block_count) {
        if (is_repeated_note(d, b))
            continue;
        if (b > d->blocks && follows_a_gap(b, b - 1))
            fputc('\n', out);
        if (b->kind == BLOCK_TABLE)
            write_terminal_table(out, b);
        else
            write_wrapped(out, b->kind == BLOCK_WARNING ? "Warning: " : "", b->text);
    }
}

static void write_markdown_table(FILE *out, const block *table)
{
    size_t columns = strlen(table->text);
    for (size_t i = 0; i < table->cell_count; i++) {
        fputs("| ", out);
        escape_markdown(out, table->cells[i]);
        fputs((i + 1) % columns ? " " : " |\n", out);
        for (size_t column = 0; i + 1 == columns && column <= columns; column++)
            fputs(column == columns ? "|\n" : table->text[column] == 'r' ? "| ---: " : "| --- ", out);
    }
}

static void write_markdown_block(FILE *out, const block *b)
{
    fputs(b->kind == BLOCK_HEADING ? "\n### " : b->kind == BLOCK_WARNING ? "\n> **Warning:** " : "\n", out);
    if (b->kind == BLOCK_TABLE) {
        write_markdown_table(out, b);
        return;
    }
    escape_markdown(out, b->text);
    fputc('\n', out);
}

/* A job summary is read from the top, so the findings go first. */
void write_markdown(FILE *out, const document *d)
{
    fprintf(out, "## %s\n", d->title);
    for (int conclusions = 1; conclusions >= 0; conclusions--)
        FOR_ITEMS (const block, b, d->blocks, d->block_count)
            if (b->kind != BLOCK_REMINDER && is_finding(b) == conclusions)
                write_markdown_block(out, b);
}
