/* The manual as a man page. */
#include <ctype.h>
#include <string.h>

#include "common/cli/tables.h"

static void roff(FILE *out, const char *text)
{
    fputs("\\&", out); /* or a leading dot would be a request */
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n.sp\n\\&", out);
        else if (*text == '\\')
            fputs("\\e", out);
        else if (*text == '-')
            fputs("\\-", out);
        else if (*text == '\'')
            fputs("\\(aq", out);
        else
            fputc(*text, out);
    }
    fputc('\n', out);
}

static void heading(FILE *out, const char *title)
{
    if (strcmp(title, "Usage") == 0)
        title = "Synopsis";
    /* What follows the title proper names verbs or options, whose case matters. */
    size_t length = strcspn(title, "(,");
    fputs(".SH ", out);
    for (size_t i = 0; i < length; i++)
        fputc(toupper((unsigned char)title[i]), out);
    roff(out, title + length);
}

static void usage(FILE *out, const char *line)
{
    roff(out, line);
    fputs(".br\n", out);
}

static void entry(FILE *out, const char *term, const char *meaning)
{
    fputs(".TP\n.B\n", out);
    roff(out, term);
    roff(out, meaning);
}

static void example(FILE *out, const cli_example *shown)
{
    entry(out, shown->command, shown->purpose ? shown->purpose : "");
}

bool cli_write_man(FILE *out, const cli_tool *tool, qs_error *err)
{
    static const cli_format man = { heading, usage, roff, entry, example };
    fprintf(out, ".TH %s 1 \"\" \"qskin %s\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n%s \\- ", tool->name, QS_VERSION,
            tool->name);
    roff(out, tool->summary);
    return cli_describe(out, &man, tool, NULL, err);
}
