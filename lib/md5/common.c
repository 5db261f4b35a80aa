#include "md5/common.h"

#include <stdio.h>

#include "md5/md5.h"

bool qs_md5_recognise(qs_loader *loader)
{
    qs_loader quiet = { .data = loader->data, .size = loader->size };
    qs_lexer lex = qs_lexer_on(&quiet);
    return qs_lex_accept(&lex, "MD5Version");
}

/* Exporters do not escape quotes inside it, so it runs to the last one on the line. */
static void skip_command_line(qs_lexer *lex)
{
    size_t length;
    qs_lex_string(lex, &length);
    const char *last = memrchr(lex->at, '"', strcspn(lex->at, "\r\n"));
    qs_lexer ahead = *lex;
    if (last && !qs_lex_accept(&ahead, "numJoints") && !qs_lex_accept(&ahead, "numFrames"))
        lex->at = last + 1;
}

const char *qs_md5_read_preamble(qs_lexer *lex)
{
    qs_lex_word(lex, "MD5Version");
    const char *at = qs_lex_peek(lex);
    uint32_t number = qs_lex_whole(lex);
    const char *version = number == 10     ? "10"
                          : number == 11   ? "11"
                          : number == 12   ? "12"
                          : number == 4843 ? "4843"
                                           : "";
    if (!lex->failed && !version[0]) {
        qs_loader_error(lex->loader, QS_ERR_UNSUPPORTED, at,
                        "MD5 version %u is not supported (10, 11, 12 and 4843 are); convert it to version 10", number);
        qs_lex_stop(lex);
    }
    if (qs_lex_accept(lex, "commandline"))
        skip_command_line(lex);
    return version;
}

uint32_t qs_md5_read_joint_count(qs_lexer *lex)
{
    const char *at = qs_lex_peek(lex);
    uint32_t count = qs_lex_count(lex, sizeof "\"\"0(0 0 0)(0 0 0)" - 1, "joints");
    return qs_within(lex->loader, at, count, max_joints, "joints") ? count : qs_lex_stop(lex);
}

void qs_md5_read_joint(qs_lexer *lex, uint32_t index, uint32_t count, const char **name, int32_t *parent)
{
    if (*qs_lex_peek(lex) == '}')
        qs_lex_fail(lex, lex->at, "the list ends after %u joints, but numJoints is %u", index, count);
    *name = qs_lex_name(lex);
    const char *at = qs_lex_peek(lex);
    double number = qs_lex_number(lex);
    bool valid = number >= -1 && number < index && number == floor(number);
    if (!valid)
        qs_lex_fail(lex, at, "joint %u has the parent %g, but a parent must be -1 or an earlier joint", index, number);
    *parent = valid ? (int32_t)number : -1;
}

void qs_md5_close_list(qs_lexer *lex, uint32_t count, const char *what)
{
    if (qs_lex_accept_char(lex, '}') || lex->failed)
        return;
    char wanted[100];
    snprintf(wanted, sizeof wanted, "'}' after the %u %s declared", count, what);
    qs_lex_unexpected(lex, wanted);
}
