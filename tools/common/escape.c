#include "common/escape.h"

#include <stdlib.h>
#include <string.h>

#include "../../lib/import/text/utf8.h"

#define REPLACEMENT "\xef\xbf\xbd"

static bool each(const char *text, void (*visit)(void *user, qs_character c), void *user)
{
    return qs_utf8_each(text, strlen(text), visit, user);
}

static void copy(FILE *out, qs_character c)
{
    if (c.code < 0x80)
        putc((int)c.code, out);
    else if (c.valid)
        fwrite(c.bytes, 1, c.length, out);
    else
        fputs(REPLACEMENT, out);
}

static bool is_one_of(qs_character c, const char *ascii)
{
    return c.code < 0x80 && strchr(ascii, (int)c.code);
}

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static bool is_control(qs_character c)
{
    return c.valid && (c.code < 0x20 || (c.code >= 0x7f && c.code < 0xa0) || (c.code >= 0x2028 && c.code <= 0x202e) ||
                       (c.code >= 0x2066 && c.code <= 0x2069));
}

bool is_utf8(const char *text)
{
    return each(text, NULL, NULL);
}

static void put_json(void *out, qs_character c)
{
    if (c.code >= 0x7f && is_control(c))
        fprintf(out, "\\u%04x", c.code);
    else
        copy(out, c);
}

void escape_printed_json(FILE *out, const char *text)
{
    each(text, put_json, out);
}

static void put_csv(void *out, qs_character c)
{
    if (c.code == '"')
        fputs("\"\"", out);
    else if (is_control(c) && !is_one_of(c, "\t\r\n"))
        fputs(REPLACEMENT, out);
    else
        copy(out, c);
}

void escape_csv(FILE *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@\t\r\n", first);
    bool quoted = formula || strpbrk(text, "\",;\t\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    each(text, put_csv, out);
    fputs(quoted ? "\"" : "", out);
}

static const char *entity(qs_character c)
{
    static const char special[] = "&<>\"'\t\n\r";
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "&#9;", "&#10;", "&#13;" };
    return is_one_of(c, special) ? entities[strchr(special, (int)c.code) - special] : NULL;
}

static void put_xml(void *out, qs_character c)
{
    const char *spelled = entity(c);
    if (spelled)
        fputs(spelled, out);
    else if (is_control(c) || c.code == 0xfffe || c.code == 0xffff) /* XML has no way to write most of these */
        fputs(REPLACEMENT, out);
    else
        copy(out, c);
}

void escape_xml(FILE *out, const char *text)
{
    each(text, put_xml, out);
}

static void put_markdown(void *out, qs_character c)
{
    bool starts_block = c.offset == 0 && is_one_of(c, "#+-=");
    if (is_one_of(c, "&<>"))
        fputs(entity(c), out);
    else if (is_one_of(c, "\\`*_[]|~$@") || starts_block || strncmp(c.bytes, "://", 3) == 0)
        fprintf(out, "\\%c", (int)c.code);
    else if (is_control(c))
        fputs(is_one_of(c, "\t\r\n") ? " " : REPLACEMENT, out);
    else
        copy(out, c);
}

void escape_markdown(FILE *out, const char *text)
{
    each(text, put_markdown, out);
}

static void put_terminal(void *out, qs_character c)
{
    if (c.valid && !is_control(c))
        copy(out, c);
    else
        fprintf(out, c.length == 1 ? "\\x%02x" : "\\u%04x", c.code);
}

void escape_terminal(FILE *out, const char *text)
{
    each(text, put_terminal, out);
}

static void add_width(void *width, qs_character c)
{
    *(size_t *)width += c.valid && !is_control(c) ? 1 : strlen(c.length == 1 ? "\\x00" : "\\u0000");
}

size_t terminal_width(const char *text)
{
    size_t width = 0;
    each(text, add_width, &width);
    return width;
}

char *escaped(void (*escape)(FILE *, const char *), const char *text)
{
    char *result = NULL;
    size_t size;
    FILE *out = open_memstream(&result, &size);
    if (!out)
        return NULL;
    escape(out, text);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return result;
    free(result);
    return NULL;
}
