/* Headings, paragraphs and tables of plain text, which the terminal, Markdown and HTML each show in their own way. */
#ifndef QSKINBENCH_DOCUMENT_H
#define QSKINBENCH_DOCUMENT_H

#include "qskinbench/results/gate.h"

typedef enum block_kind {
    BLOCK_HEADING,
    BLOCK_TEXT,
    BLOCK_NOTE, /* it explains the table above it; the terminal shows each note once */
    BLOCK_WARNING,
    BLOCK_CONCLUSION,
    BLOCK_ADVICE,
    BLOCK_REMINDER, /* for the terminal alone, where the start scrolls away */
    BLOCK_TABLE
} block_kind;

enum { MAX_COLUMNS = 12 };

typedef struct block {
    block_kind kind;
    char *text;   /* of a table, an l or an r for each column's alignment */
    char **cells; /* line after line, starting with the headings */
    size_t cell_count;
} block;

static inline bool is_finding(const block *b)
{
    return b->kind == BLOCK_ADVICE || b->kind == BLOCK_CONCLUSION || b->kind == BLOCK_WARNING;
}

/* Start from { title }. */
typedef struct document {
    const char *title;
    block *blocks;
    size_t block_count;
} document;

void document_add(document *d, block_kind kind, const char *format, ...) TOOL_PRINTF(3, 4);
/* Continues the last block's text. */
void document_append(document *d, const char *format, ...) TOOL_PRINTF(2, 3);
/* `headings` are split by '|'. */
void document_table(document *d, const char *alignments, const char *headings);
void document_cell(document *d, const char *format, ...) TOOL_PRINTF(2, 3);
void document_release(document *d);

/* Fits 100 columns. */
void write_terminal(FILE *out, const document *d);
void write_markdown(FILE *out, const document *d);
/* With a run, the page also has its charts and its frame. */
void write_html(FILE *out, const document *d, const results *run);
void write_crowd_charts(FILE *out, const results *run);
void write_charts(FILE *out, const results *run);

void describe_run(document *d, const results *run);
void add_advice(document *d, const results *run);
void add_reminder(document *d, const results *run);
/* The advice as one paragraph, for free(). */
char *advice_as_text(const results *run);
void add_warnings(document *d, const results *run);
void add_conclusion(document *d, const results *run);
void describe_comparison(document *d, const comparison *c);

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* ", a software renderer" or nothing, to follow the renderer's name. */
const char *software_label(const run_context *context);

/* Such as "a whole frame". */
const char *stage_words(const char *stage);
/* The decimals with which a time is worth printing. */
int digits_of(double milliseconds);

#endif
