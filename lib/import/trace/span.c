#include "import/trace/span.h"

#include <string.h>

enum { MAX_DIGITS = 12, MICROSECONDS = 1000000 };

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\0';
}

static bool is_no_break_space(const char *at)
{
    return at[0] == '\xc2' && at[1] == '\xa0';
}

qs_span qs_span_trim(qs_span span)
{
    while (span.at < span.end) {
        bool has_pair = span.end - span.at >= 2;
        if (is_blank(*span.at))
            span.at++;
        else if (is_blank(span.end[-1]))
            span.end--;
        else if (has_pair && is_no_break_space(span.at))
            span.at += 2;
        else if (has_pair && is_no_break_space(span.end - 2))
            span.end -= 2;
        else
            break;
    }
    return span;
}

bool qs_span_is(qs_span span, const char *text)
{
    return qs_take_text(&span, text) && qs_span_empty(span);
}

bool qs_span_equal(qs_span a, qs_span b)
{
    return a.end - a.at == b.end - b.at && !memcmp(a.at, b.at, a.end - a.at);
}

bool qs_take_text(qs_span *rest, const char *text)
{
    const char *at = rest->at;
    for (; *text; text++, at++)
        if (at == rest->end || *at != *text)
            return false;
    rest->at = at;
    return true;
}

bool qs_take_line(qs_span *rest, qs_span *line)
{
    while (rest->at < rest->end) {
        const char *end = rest->at;
        while (end < rest->end && !qs_is_line_end(*end))
            end++;
        *line = qs_span_trim((qs_span){ rest->at, end });
        rest->at = end + (end < rest->end);
        if (!qs_span_empty(*line))
            return true;
    }
    return false;
}

qs_span qs_take_word(qs_span *rest)
{
    while (rest->at < rest->end && is_blank(*rest->at))
        rest->at++;
    const char *start = rest->at;
    while (rest->at < rest->end && !is_blank(*rest->at))
        rest->at++;
    return (qs_span){ start, rest->at };
}

bool qs_span_integer(qs_span word, int base, int64_t *value)
{
    bool negative = qs_take_text(&word, "-");
    if (qs_span_empty(word) || word.end - word.at > MAX_DIGITS)
        return false;
    int64_t sum = 0;
    for (const char *at = word.at; at < word.end; at++) {
        int letter = (*at | 0x20) - 'a';
        int digit = qs_is_digit(*at) ? *at - '0' : letter >= 0 ? letter + 10 : base;
        if (digit >= base)
            return false;
        sum = sum * base + digit;
    }
    *value = negative ? -sum : sum;
    return true;
}

bool qs_span_microseconds(qs_span word, int64_t *value)
{
    const char *point = memchr(word.at, '.', word.end - word.at);
    if (!point || !qs_is_digit(*word.at) || !qs_span_integer((qs_span){ word.at, point }, 10, value))
        return false;
    *value *= MICROSECONDS;
    int64_t worth = MICROSECONDS;
    for (const char *at = point + 1; at < word.end; at++) {
        if (!qs_is_digit(*at))
            return false;
        worth /= 10;
        *value += worth * (*at - '0');
    }
    return true;
}

qs_span qs_whole_line(qs_span line, const char *text)
{
    while (line.at > text && !qs_is_line_end(line.at[-1]))
        line.at--;
    return line;
}

size_t qs_count_lines(qs_span text)
{
    size_t count = 0;
    for (qs_span line; qs_take_line(&text, &line);)
        count++;
    return count;
}
