#include "utf8.h"

#ifndef QS_ISO_C
#include <errno.h>
#include <iconv.h>
#include <string.h>

#define REPLACEMENT "\xEF\xBF\xBD"

enum { LAST_CODE = 0x10FFFF, LONGEST_CHARACTER = 4 };

static bool is_open(iconv_t converter)
{
    return converter && (intptr_t)converter != -1;
}

static void decode(iconv_t converter, size_t available, qs_character *c)
{
    uint32_t code = UINT32_MAX;
    char *in = (char *)c->bytes, *out = (char *)&code;
    size_t left = available < LONGEST_CHARACTER ? available : LONGEST_CHARACTER, room = sizeof code;
    iconv(converter, &in, &left, &out, &room);
    if (code <= LAST_CODE)
        *c = (qs_character){ c->bytes, c->offset, (size_t)(in - c->bytes), code, true };
}

bool qs_utf8_each(const char *text, size_t length, void (*visit)(void *user, qs_character c), void *user)
{
    iconv_t converter = NULL; /* most text is ASCII, and needs none */
    bool valid = true;
    for (size_t at = 0; at < length;) {
        qs_character c = { text + at, at, 1, (unsigned char)text[at], (unsigned char)text[at] < 0x80 };
        if (!c.valid && !converter)
            converter = iconv_open("WCHAR_T", "UTF-8");
        if (!c.valid && is_open(converter))
            decode(converter, length - at, &c);
        if (visit)
            visit(user, c);
        valid &= c.valid;
        at += c.length;
    }
    if (is_open(converter))
        iconv_close(converter);
    return valid;
}

size_t qs_utf8_from(const char *encoding, size_t unit, const char *text, size_t length, char *out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (!is_open(converter))
        return SIZE_MAX;
    size_t total = 0;
    while (length >= unit) {
        char piece[32768], *end = piece;
        size_t room = sizeof piece - sizeof REPLACEMENT;
        if (iconv(converter, (char **)&text, &length, &end, &room) == SIZE_MAX && errno != E2BIG && length >= unit) {
            end = stpcpy(end, REPLACEMENT);
            text += unit;
            length -= unit;
        }
        if (out)
            memcpy(out + total, piece, (size_t)(end - piece));
        total += (size_t)(end - piece);
    }
    iconv_close(converter);
    return total;
}
#endif
