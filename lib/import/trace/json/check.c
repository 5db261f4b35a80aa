/* Checks JSON's grammar without recursion, at a byte of memory for each level. */
#include <string.h>

#include "import/trace/json/cursor.h"

typedef struct checker {
    qs_loader *loader;
    const char *at, *end;
    qs_vector closers; /* char: the bracket that each open level waits for */
} checker;

static bool expected(const checker *c, const char *what)
{
    if (c->at >= c->end)
        return qs_reject(c->loader, c->end, "the JSON is cut off: expected %s", what);
    qs_span found = { c->at, c->at + 1 + strcspn(c->at + 1, ",:]} \t\r\n") };
    if (qs_is_line_end(*c->at))
        return qs_reject(c->loader, c->at, "not valid JSON: expected %s before the end of the line", what);
    return qs_reject(c->loader, c->at, "not valid JSON: expected %s, but found `%.*s`", what, QS_SHOWN(found));
}

static bool take(checker *c, char wanted)
{
    if (*c->at != wanted)
        return false;
    c->at = qs_json_skip_space(c->at + 1);
    return true;
}

static bool check_string(checker *c)
{
    const char *at = c->at + 1;
    while (*at != '"' && (unsigned char)*at >= ' ')
        at += *at == '\\' && (unsigned char)at[1] >= ' ' ? 2 : 1;
    c->at = at;
    return take(c, '"') || expected(c, "a closing quote");
}

static bool take_digits(const char **at)
{
    const char *start = *at;
    while (qs_is_digit(**at))
        ++*at;
    return *at > start;
}

static bool check_scalar(checker *c)
{
    if (*c->at == '"')
        return check_string(c);
    qs_span rest = { c->at, c->end };
    if (!qs_take_text(&rest, "true") && !qs_take_text(&rest, "false") && !qs_take_text(&rest, "null")) {
        qs_take_text(&rest, "-");
        bool fine = take_digits(&rest.at);
        if (fine && qs_take_text(&rest, "."))
            fine = take_digits(&rest.at);
        if (fine && (*rest.at | 0x20) == 'e') {
            rest.at += rest.at[1] == '+' || rest.at[1] == '-' ? 2 : 1;
            fine = take_digits(&rest.at);
        }
        if (!fine)
            return expected(c, "a number, a string, true, false, null, [ or {");
    }
    c->at = qs_json_skip_space(rest.at);
    return true;
}

static bool check_key(checker *c)
{
    if (*c->at != '"')
        return expected(c, "a name in double quotes");
    return check_string(c) && (take(c, ':') || expected(c, "a colon"));
}

static char closer(const checker *c)
{
    return ((const char *)c->closers.items)[c->closers.count - 1];
}

/* Goes down through opening brackets, and past the first value that holds no others. */
static bool descend(checker *c)
{
    for (;;) {
        if (c->closers.count && closer(c) == '}' && !check_key(c))
            return false;
        char close = take(c, '[') ? ']' : take(c, '{') ? '}' : 0;
        if (!close)
            return check_scalar(c);
        if (take(c, close))
            return true;
        char *top = qs_vector_extend(&c->closers, 1, 1, c->loader->err);
        if (!top)
            return false;
        *top = close;
    }
}

/* Goes up through closing brackets, to the next value or the top. */
static bool ascend(checker *c)
{
    while (c->closers.count) {
        if (take(c, ','))
            return true;
        if (!take(c, closer(c)))
            return expected(c, closer(c) == ']' ? "a comma or ]" : "a comma or }");
        c->closers.count--;
    }
    return c->at == c->end || *c->at == '[' || *c->at == '{' || expected(c, "the end of the file");
}

bool qs_json_check(qs_loader *loader)
{
    checker c = { .loader = loader,
                  .at = qs_json_skip_space(loader->data),
                  .end = loader->data + loader->size,
                  .closers.arena = qs_arena_like(&loader->scratch) };
    bool fine;
    do
        fine = descend(&c) && ascend(&c);
    while (fine && (c.closers.count || c.at < c.end));
    qs_vector_release(&c.closers);
    return fine;
}
