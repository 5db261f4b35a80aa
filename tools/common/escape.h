/* Writing a stranger's text so that it stays text. Bytes that are not UTF-8 become U+FFFD, or \xNN on a terminal. */
#ifndef QS_TOOLS_ESCAPE_H
#define QS_TOOLS_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

/* For json_write: text that is JSON already, in which the controls that cJSON leaves become \uXXXX. */
void escape_printed_json(FILE *out, const char *text);
/* A whole field, quoted if need be, and after an apostrophe if a spreadsheet would take it for a formula. */
void escape_csv(FILE *out, const char *text);
/* For content or a quoted attribute, in XML, SVG or HTML. */
void escape_xml(FILE *out, const char *text);
/* For a paragraph or a table cell. */
void escape_markdown(FILE *out, const char *text);
/* Spells out control characters and those that reorder text. */
void escape_terminal(FILE *out, const char *text);

/* What one of the above writes, for free(); NULL when out of memory. */
char *escaped(void (*escape)(FILE *, const char *), const char *text);

bool is_utf8(const char *text);

/* How many characters escape_terminal writes, for lining up columns. */
size_t terminal_width(const char *text);

#endif
