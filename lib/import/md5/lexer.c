#include "import/md5/lexer.h"

#include <math.h>
#include <stdio.h>

#include "import/text/number.h"
#include "runtime/model/model.h"

enum { LONGEST_QUOTE = 40 };

bool qs_lex_stop(qs_lexer *lex)
{
    lex->failed = true;
    lex->at = lex->end;
    return false;
}

bool qs_lex_fail(qs_lexer *lex, const char *at, const char *format, ...)
{
    if (lex->failed)
        return false;
    qs_error cause;
    va_list arguments;
    va_start(arguments, format);
    qs_error_vset(&cause, QS_ERR_INPUT, format, arguments);
    va_end(arguments);
    qs_loader_error(lex->loader, cause.code, at, "%s", cause.message);
    return qs_lex_stop(lex);
}

static bool ends_token(const qs_lexer *lex, const char *at)
{
    return at == lex->end || qs_is_blank(*at) || (*at && strchr("(){}\"/", *at));
}

bool qs_lex_unexpected(qs_lexer *lex, const char *wanted)
{
    const char *at = qs_lex_peek(lex);
    if (at == lex->end)
        return qs_lex_fail(lex, at, "expected %s, but the file ends here", wanted);
    if (*at == '\0')
        return qs_lex_fail(lex, at, "expected %s, but found a NUL byte", wanted);
    int length = 1;
    while (length < LONGEST_QUOTE && !ends_token(lex, at + length))
        length++;
    if (memmem(at, (size_t)length, QS_NO_BREAK_SPACE, 2))
        return qs_lex_fail(lex, at, "expected %s, but found a no-break space; replace it with a plain one", wanted);
    return qs_lex_fail(lex, at, "expected %s, but found '%.*s'", wanted, length, at);
}

void qs_lex_missing(qs_lexer *lex, const char *token)
{
    char quoted[LONGEST_QUOTE];
    snprintf(quoted, sizeof quoted, "'%s'", token);
    qs_lex_unexpected(lex, quoted);
}

void qs_lex_skip_comments(qs_lexer *lex)
{
    for (const char *at = lex->at;; lex->at = at) {
        if (qs_is_blank(*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\r\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *close = strstr(at + 2, "*/");
            if (!close) {
                qs_lex_fail(lex, at, "this comment is never closed");
                return;
            }
            at = close + 2;
        } else {
            return;
        }
    }
}

bool qs_lex_word_in_any_case(qs_lexer *lex, const char *word)
{
    const char *at = lex->at;
    for (; *word; word++, at++)
        if (*at != *word && !(*word >= 'A' && (*at ^ *word) == 0x20))
            return false;
    if (!ends_token(lex, at))
        return false;
    lex->at = at;
    return true;
}

double qs_lex_any_number(qs_lexer *lex)
{
    double value;
    const char *start = lex->at, *stop = qs_scan_double(start, lex->end, &value);
    if (stop && *stop == ',')
        return qs_lex_unexpected(lex, "a number with a decimal point (export it again in an English locale)");
    if (!stop || !ends_token(lex, stop))
        return qs_lex_unexpected(lex, "a finite number");
    if (fabs(value) > QS_MAX_COORDINATE)
        return qs_lex_fail(lex, start, "%g is too large; the most is %g", value, QS_MAX_COORDINATE);
    lex->at = stop;
    return value;
}

uint32_t qs_lex_any_whole(qs_lexer *lex)
{
    double value;
    const char *stop = qs_scan_double(lex->at, lex->end, &value);
    if (!stop || !ends_token(lex, stop) || value < 0 || value > INT32_MAX || value != floor(value))
        return qs_lex_unexpected(lex, "a whole number from 0 to 2147483647");
    lex->at = stop;
    return (uint32_t)value;
}

const char *qs_lex_string(qs_lexer *lex, size_t *length)
{
    *length = 0;
    if (!qs_lex_accept_char(lex, '"')) {
        qs_lex_unexpected(lex, "a name in quotes");
        return "";
    }
    const char *text = lex->at;
    size_t span = strcspn(text, "\"\n");
    if (text[span] != '"') {
        qs_lex_fail(lex, text - 1, "this quote is not closed on its line");
        return "";
    }
    lex->at = text + span + 1;
    *length = span;
    return text;
}

const char *qs_lex_name(qs_lexer *lex)
{
    size_t length;
    const char *text = qs_lex_string(lex, &length);
    const char *name = lex->failed ? NULL : qs_keep_name(lex->loader, text, length);
    if (!name)
        qs_lex_stop(lex);
    return name ? name : "";
}

uint32_t qs_lex_count(qs_lexer *lex, size_t bytes_each, const char *what)
{
    const char *at = qs_lex_peek(lex);
    uint32_t count = qs_lex_whole(lex);
    size_t left = (size_t)(lex->end - lex->at);
    if (count > left / bytes_each)
        return qs_lex_fail(lex, at,
                           "%u %s cannot fit in the %zu bytes that follow; the count is wrong or the file is cut",
                           count, what, left);
    return count;
}

void qs_lex_skip_block(qs_lexer *lex)
{
    qs_lex_char(lex, '{');
    while (!lex->failed && !qs_lex_accept_char(lex, '}')) {
        size_t length;
        if (*lex->at == '"')
            qs_lex_string(lex, &length);
        else if (*lex->at == '\0' || *lex->at == '{')
            qs_lex_missing(lex, "}");
        else
            lex->at++;
    }
}
