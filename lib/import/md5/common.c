#include "import/md5/common.h"

#include <stdio.h>

#include "import/md5/md5.h"

bool qs_md5_recognise(qs_loader *loader)
{
    qs_loader quiet = { .data = loader->data, .size = loader->size };
    qs_lexer lex = qs_lexer_on(&quiet);
    return qs_lex_accept(&lex, "MD5Version");
}

/* Exporters do not escape quotes inside the command line, so it runs to the last one on the line. */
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

void qs_md5_read_joint(qs_lexer *lex, uint32_t index, uint32_t count, const char **name, int32_t *parent,
                       const char **late)
{
    if (*qs_lex_peek(lex) == '}')
        qs_lex_fail(lex, lex->at, "the list ends after %u joints, but numJoints is %u", index, count);
    *name = qs_lex_name(lex);
    const char *at = qs_lex_peek(lex);
    double number = qs_lex_number(lex);
    bool valid = number >= -1 && number < count && number != index && number == floor(number);
    if (!valid)
        qs_lex_fail(lex, at, "joint %u has the parent %g, but a parent must be -1 or another of the %u joints", index,
                    number, count);
    *parent = valid ? (int32_t)number : -1;
    if (*parent > (int32_t)index && !*late)
        *late = at;
}

const uint32_t *qs_md5_order_joints(qs_lexer *lex, const char *late, int32_t *parents, uint32_t count)
{
    const uint32_t unplaced = UINT32_MAX;
    uint32_t *places = lex->failed ? NULL : qs_keep_raw(lex->loader, count, 2 * sizeof *places), next = 0;
    if (!places) {
        qs_lex_stop(lex);
        return NULL;
    }
    uint32_t *waiting = places + count; /* a joint, and then its ancestors that have no place yet */
    memset(places, 0xFF, count * sizeof *places);
    for (uint32_t joint = 0; joint < count; joint++) {
        uint32_t depth = 0;
        for (int32_t at = (int32_t)joint; at >= 0 && places[at] == unplaced; at = parents[at]) {
            if (depth == count) {
                qs_lex_fail(lex, late, "joint %d is its own ancestor", at);
                return NULL;
            }
            waiting[depth++] = (uint32_t)at;
        }
        while (depth)
            places[waiting[--depth]] = next++;
    }
    for (uint32_t joint = 0; joint < count; joint++)
        parents[joint] = parents[joint] < 0 ? -1 : (int32_t)places[parents[joint]];
    qs_loader_warn(lex->loader, late, "this parent comes after its child, so the joints are taken in another order");
    return places;
}

void qs_md5_move_to_places(qs_lexer *lex, void *items, size_t size, const uint32_t *places, uint32_t count)
{
    char *before = lex->failed ? NULL : qs_scratch_raw(lex->loader, count, size);
    if (!before) {
        qs_lex_stop(lex);
        return;
    }
    memcpy(before, items, count * size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + places[i] * size, before + i * size, size);
}

void qs_md5_leave_rest(qs_lexer *lex, const char *block, const char *count_name, uint32_t count)
{
    /* The text that is left may be cut anywhere, even inside a comment, so errors in it are dropped. */
    qs_loader quiet = { 0 };
    qs_lexer rest = { &quiet, lex->at, lex->end, false };
    const char *at = qs_lex_peek(&rest);
    if (lex->failed || at == lex->end)
        return;
    if (qs_lex_accept(&rest, block))
        qs_loader_warn(lex->loader, at, "here is another %s, but %s is %u; the rest of the file is left out", block,
                       count_name, count);
    else
        qs_loader_warn(lex->loader, at, "the text from here on follows the last block, and is left out");
}

void qs_md5_close_list(qs_lexer *lex, uint32_t count, const char *what)
{
    if (qs_lex_accept_char(lex, '}') || lex->failed)
        return;
    char wanted[100];
    snprintf(wanted, sizeof wanted, "'}' after the %u %s declared", count, what);
    qs_lex_unexpected(lex, wanted);
}
