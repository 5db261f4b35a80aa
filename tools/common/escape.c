#include "common/escape.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/report.h"

#define REPLACEMENT "\xef\xbf\xbd"

typedef struct character {
    const char *bytes;
    size_t length;
    uint32_t code; /* the byte itself, where it is not UTF-8 */
    bool valid;
} character;

typedef struct text_reader {
    const char *at, *end;
    size_t next, count;
    uint32_t codes[64];
} text_reader;

/* The code is 0 at the end. */
static character next_character(text_reader *reader)
{
    if (reader->next == reader->count) {
        reader->next = 0;
        reader->count =
            qs_decode_utf8(reader->at, (size_t)(reader->end - reader->at), reader->codes, COUNT_OF(reader->codes));
    }
    character c = { reader->at, 1, (unsigned char)*reader->at, reader->count > 0 };
    if (c.valid) {
        c.code = reader->codes[reader->next++];
        c.length = QS_UTF8_BYTES(c.code);
    }
    reader->at += c.length;
    return c;
}

#define FOR_EACH_CHARACTER(c, text)                                                                                    \
    text_reader reader = { .at = (text), .end = strchr(text, '\0') };                                                  \
    for (character c; ((c) = next_character(&reader)).code;)

static void copy(FILE *out, character c)
{
    if (c.valid)
        fwrite(c.bytes, 1, c.length, out);
    else
        fputs(REPLACEMENT, out);
}

static bool is_one_of(character c, const char *ascii)
{
    return c.code < 0x80 && strchr(ascii, (int)c.code);
}

/* C0 and C1 controls, line separators, and the marks that reorder text. */
static bool is_control(character c)
{
    return c.valid && (c.code < 0x20 || (c.code >= 0x7f && c.code < 0xa0) || (c.code >= 0x2028 && c.code <= 0x202e) ||
                       (c.code >= 0x2066 && c.code <= 0x2069));
}

bool is_utf8(const char *text)
{
    FOR_EACH_CHARACTER (c, text)
        if (!c.valid)
            return false;
    return true;
}

void escape_printed_json(FILE *out, const char *text)
{
    const char *unwritten = text;
    FOR_EACH_CHARACTER (c, text) {
        if (c.code < 0x7f || (c.valid && !is_control(c)))
            continue;
        fwrite(unwritten, 1, (size_t)(c.bytes - unwritten), out);
        fprintf(out, c.valid ? "\\u%04x" : REPLACEMENT, c.code);
        unwritten = c.bytes + c.length;
    }
    fputs(unwritten, out);
}

void escape_csv(FILE *out, const char *text)
{
    char first = text[strspn(text, " ")];
    bool formula = first && strchr("=+-@\t\r\n", first);
    bool quoted = formula || strpbrk(text, "\",;\t\r\n");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    FOR_EACH_CHARACTER (c, text) {
        if (c.code == '"')
            fputs("\"\"", out);
        else if (is_control(c) && !is_one_of(c, "\t\r\n"))
            fputs(REPLACEMENT, out);
        else
            copy(out, c);
    }
    fputs(quoted ? "\"" : "", out);
}

static const char *entity(character c)
{
    static const char special[] = "&<>\"'\t\n\r";
    static const char *const entities[] = { "&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "&#9;", "&#10;", "&#13;" };
    return is_one_of(c, special) ? entities[strchr(special, (int)c.code) - special] : NULL;
}

void escape_xml(FILE *out, const char *text)
{
    FOR_EACH_CHARACTER (c, text) {
        const char *spelled = entity(c);
        if (spelled)
            fputs(spelled, out);
        else if (is_control(c) || c.code == 0xfffe || c.code == 0xffff) /* XML has no way to write most of these */
            fputs(REPLACEMENT, out);
        else
            copy(out, c);
    }
}

void escape_markdown(FILE *out, const char *text)
{
    FOR_EACH_CHARACTER (c, text) {
        bool starts_block = c.bytes == text && is_one_of(c, "#+-=");
        if (is_one_of(c, "&<>"))
            fputs(entity(c), out);
        else if (is_one_of(c, "\\`*_[]|~$@") || starts_block || strncmp(c.bytes, "://", 3) == 0)
            fprintf(out, "\\%c", (int)c.code);
        else if (is_control(c))
            fputs(is_one_of(c, "\t\r\n") ? " " : REPLACEMENT, out);
        else
            copy(out, c);
    }
}

/* Returns the length of the spelling, or 0 for a character that is safe as it is. */
static size_t spell_out(character c, char spelling[static 12])
{
    if (c.valid && !is_control(c))
        return 0;
    return (size_t)snprintf(spelling, 12, c.length == 1 ? "\\x%02x" : "\\u%04x", c.code);
}

void escape_terminal(FILE *out, const char *text)
{
    char spelling[12];
    FOR_EACH_CHARACTER (c, text) {
        if (spell_out(c, spelling))
            fputs(spelling, out);
        else
            copy(out, c);
    }
}

size_t terminal_width(const char *text)
{
    char spelling[12];
    size_t width = 0;
    FOR_EACH_CHARACTER (c, text) {
        size_t spelled = spell_out(c, spelling);
        width += spelled ? spelled : 1;
    }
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
