/* The manual as plain text, for --help. */
#include <string.h>

#include "common/cli/tables.h"

enum { INDENT = 2, MEANING_COLUMN = 28, LINE_WIDTH = 100 };

/* The cursor is at `margin` already. */
static void wrap(FILE *out, const char *text, int margin)
{
    int column = margin;
    bool line_ended = false;
    while (*text) {
        int length = (int)strcspn(text, " \n");
        if (line_ended || (column > margin && column + 1 + length > LINE_WIDTH)) {
            fprintf(out, "\n%*s", margin, "");
            column = margin;
        }
        column += (column > margin) + length;
        fprintf(out, "%s%.*s", column - length > margin ? " " : "", length, text);
        line_ended = text[length] == '\n';
        text += length + strspn(text + length, " \n");
    }
    fputc('\n', out);
}

static void heading(FILE *out, const char *title)
{
    fprintf(out, "\n%s:\n", title);
}

static void indented(FILE *out, const char *text)
{
    fprintf(out, "%*s", INDENT, "");
    wrap(out, text, INDENT);
}

static void entry(FILE *out, const char *term, const char *meaning)
{
    int room = MEANING_COLUMN - INDENT - (int)strlen(term);
    bool fits = room >= 2;
    fprintf(out, "%*s%s%s%*s", INDENT, "", term, fits ? "" : "\n", fits ? room : MEANING_COLUMN, "");
    wrap(out, meaning, MEANING_COLUMN);
}

static void example(FILE *out, const cli_example *shown)
{
    fprintf(out, "%*s%s\n", INDENT, "", shown->command);
    if (shown->purpose) {
        fprintf(out, "%*s", 3 * INDENT, "");
        wrap(out, shown->purpose, 3 * INDENT);
    }
}

bool cli_write_help(FILE *out, const cli_tool *tool, const cli_verb *only, qs_error *err)
{
    static const cli_format plain = { heading, indented, indented, entry, example };
    fprintf(out, "%s: %s\n", tool->name, tool->summary);
    return cli_describe(out, &plain, tool, only, err);
}
