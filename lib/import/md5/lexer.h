/* MD5's tokens. The common cases are inline, and lean on the zero bytes that follow the input. */
#ifndef QS_IMPORT_MD5_LEXER_H
#define QS_IMPORT_MD5_LEXER_H

#include <string.h>

#include "qskin/transform.h"
#include "runtime/base/endian.h"
#include "runtime/base/loader.h"

/* The first error sticks: after it every read gives zero and stays at the end of the input. So a reader checks
 * `failed` once a record, and before it uses a value as an index. */
typedef struct qs_lexer {
    qs_loader *loader;
    const char *at, *end;
    bool failed;
} qs_lexer;

static inline qs_lexer qs_lexer_on(qs_loader *loader)
{
    return (qs_lexer){ loader, loader->data, loader->data + loader->size, false };
}

/* Each of these returns false, for `return qs_lex_...(...)`. */
bool qs_lex_fail(qs_lexer *lex, const char *at, const char *format, ...) QS_PRINTF(3, 4);
bool qs_lex_unexpected(qs_lexer *lex, const char *wanted);
/* Stops the lexer, for an error that the loader already holds. */
bool qs_lex_stop(qs_lexer *lex);

void qs_lex_skip_comments(qs_lexer *lex);
double qs_lex_any_number(qs_lexer *lex);
uint32_t qs_lex_any_whole(qs_lexer *lex);
bool qs_lex_word_in_any_case(qs_lexer *lex, const char *word);
void qs_lex_missing(qs_lexer *lex, const char *token);

/* The text between quotes, which has no escapes. It stays in the input. */
const char *qs_lex_string(qs_lexer *lex, size_t *length);
/* Reads a quoted string into the result arena. It never returns NULL. */
const char *qs_lex_name(qs_lexer *lex);
/* Reads a count, and refuses it unless the rest of the file has `bytes_each` for each thing counted. */
uint32_t qs_lex_count(qs_lexer *lex, size_t bytes_each, const char *what);
/* Passes over a { } block. */
void qs_lex_skip_block(qs_lexer *lex);

/* A space or any control character but NUL. */
static inline bool qs_is_blank(char c)
{
    return (unsigned char)(c - 1) < ' ';
}

/* Moves to the next token, and returns where it starts. */
static inline const char *qs_lex_peek(qs_lexer *lex)
{
    const char *at = lex->at;
    while (qs_is_blank(*at))
        at++;
    lex->at = at;
    if (__builtin_expect(*at == '/', 0))
        qs_lex_skip_comments(lex);
    return lex->at;
}

static inline bool qs_lex_accept_char(qs_lexer *lex, char wanted)
{
    bool found = *qs_lex_peek(lex) == wanted;
    lex->at += found;
    return found;
}

static inline void qs_lex_char(qs_lexer *lex, char wanted)
{
    if (!qs_lex_accept_char(lex, wanted))
        qs_lex_missing(lex, (char[]){ wanted, '\0' });
}

static inline bool qs_lex_accept(qs_lexer *lex, const char *word)
{
    const char *at = qs_lex_peek(lex);
    size_t length = strlen(word);
    if (memcmp(at, word, length) != 0 || at[length] != ' ')
        return qs_lex_word_in_any_case(lex, word);
    lex->at += length;
    return true;
}

static inline void qs_lex_word(qs_lexer *lex, const char *word)
{
    if (!qs_lex_accept(lex, word))
        qs_lex_missing(lex, word);
}

/* Reads up to eight digits at once, and sets how many there were. */
static inline uint32_t qs_eight_digits(const char *at, unsigned *count)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    /* Each digit becomes its value. Adding 0x76 then sets the top bit of any byte that is above 9. */
    bytes = qs_from_le64(bytes) ^ 0x3030303030303030u;
    uint64_t others = ((bytes + 0x7676767676767676u) | bytes) & 0x8080808080808080u;
    *count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;
    bytes <<= (64 - 8 * *count) & 63;
    bytes = (bytes * 10 + (bytes >> 8)) & 0x00FF00FF00FF00FFu;
    bytes = (bytes * 100 + (bytes >> 16)) & 0x0000FFFF0000FFFFu;
    return (uint32_t)(bytes * 10000 + (bytes >> 32));
}

static inline uint32_t qs_lex_whole(qs_lexer *lex)
{
    const char *at = qs_lex_peek(lex);
    unsigned count;
    uint32_t value = qs_eight_digits(at, &count);
    if (__builtin_expect(count == 0 || !qs_is_blank(at[count]), 0))
        return qs_lex_any_whole(lex);
    lex->at = at + count;
    return value;
}

/* Reads a number, which must be finite and no larger than QS_MAX_COORDINATE. */
static inline double qs_lex_number(qs_lexer *lex)
{
    static const double POWERS[2][9] = { { 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8 },
                                         { -1e0, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7, -1e8 } };
    const char *at = qs_lex_peek(lex);
    bool negative = *at == '-';
    at += negative;
    int32_t whole = 0;
    for (int i = 0; i < 6 && (unsigned)(*at - '0') < 10; i++)
        whole = whole * 10 + (*at++ - '0');
    unsigned count;
    uint32_t fraction = qs_eight_digits(at + 1, &count);
    if (__builtin_expect(*at != '.' || count == 0 || !qs_is_blank(at[1 + count]), 0))
        return qs_lex_any_number(lex);
    lex->at = at + 1 + count;
    return (whole * POWERS[0][count] + fraction) / POWERS[negative][count];
}

/* Reads `count` numbers in parentheses. */
static inline void qs_lex_tuple(qs_lexer *lex, double *values, int count)
{
    qs_lex_char(lex, '(');
    for (int i = 0; i < count; i++)
        values[i] = qs_lex_number(lex);
    qs_lex_char(lex, ')');
}

static inline qs_vec3 qs_lex_vec3(qs_lexer *lex)
{
    double v[3];
    qs_lex_tuple(lex, v, 3);
    return (qs_vec3){ (float)v[0], (float)v[1], (float)v[2] };
}

#endif
