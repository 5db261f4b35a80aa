#include "common/escape.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REPLACEMENT "\xef\xbf\xbd"

typedef struct character {
    const char *bytes;
    size_t length;
    uint32_t code; /* the byte itself, where it is not UTF-8 */
    bool valid;
} character;

static character decode(const char *text)
{
    static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *bytes = (const unsigned char *)text;
    character alone = { text, 1, bytes[0], bytes[0] < 0x80 };
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return alone;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return alone;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return alone;
    return (character){ text, length, code, true };
}

#define FOR_EACH_CHARACTER(c, text) for (character c = decode(text); (c).code; (c) = decode((c).bytes + (c).length))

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

void escape_invalid_utf8(FILE *out, const char *text)
{
    FOR_EACH_CHARACTER (c, text)
        copy(out, c);
}

void escape_json(FILE *out, const char *text)
{
    fputc('"', out);
    FOR_EACH_CHARACTER (c, text) {
        if (is_one_of(c, "\"\\"))
            fprintf(out, "\\%c", (int)c.code);
        else if (is_control(c))
            fprintf(out, "\\u%04x", c.code);
        else
            copy(out, c);
    }
    fputc('"', out);
}

void escape_printed_json(FILE *out, const char *text)
{
    while (*text) {
        size_t plain = 0;
        while (text[plain] && (unsigned char)text[plain] < 0x7f)
            plain++;
        fwrite(text, 1, plain, out);
        text += plain;
        if (!*text)
            break;
        character c = decode(text);
        if (is_control(c))
            fprintf(out, "\\u%04x", c.code);
        else
            copy(out, c);
        text += c.length;
    }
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
