/* What MD5 meshes and clips have in common. */
#ifndef QS_IMPORT_MD5_COMMON_H
#define QS_IMPORT_MD5_COMMON_H

#include <math.h>

#include "import/md5/lexer.h"

/* Reads the version and the command line. Returns the version as text. */
const char *qs_md5_read_preamble(qs_lexer *lex);
/* Reads the number after numJoints. */
uint32_t qs_md5_read_joint_count(qs_lexer *lex);
/* Reads the name and the parent of joint `index` among `count`. Sets *late, if it is still NULL, to where a parent is
 * named that comes after its child. */
void qs_md5_read_joint(qs_lexer *lex, uint32_t index, uint32_t count, const char **name, int32_t *parent,
                       const char **late);
/* Sorts a list in which a parent comes after its child, with a warning. Returns each joint's place in an order that has
 * parents first and is otherwise the file's, and renumbers `parents` to match. Returns NULL if they form a loop. */
const uint32_t *qs_md5_order_joints(qs_lexer *lex, const char *late, int32_t *parents, uint32_t count);
/* Moves each item to its place. */
void qs_md5_move_to_places(qs_lexer *lex, void *items, size_t size, const uint32_t *places, uint32_t count);
/* Warns of whatever follows the last block: exporters append a second copy, or write over a longer file. */
void qs_md5_leave_rest(qs_lexer *lex, const char *block, const char *count_name, uint32_t count);
/* Reads the brace that must follow the last of `count` things. */
void qs_md5_close_list(qs_lexer *lex, uint32_t count, const char *what);

/* Makes a transform of six numbers: the translation, and the rotation's x, y and z. w is rebuilt in double, since near
 * a half turn float32 would lose half its digits. */
static inline qs_transform qs_md5_transform(const double v[6])
{
    double squares = v[3] * v[3] + v[4] * v[4] + v[5] * v[5], w = 0, factor = 1;
    if (squares < 1)
        w = -sqrt(1 - squares);
    else
        factor = 1 / sqrt(squares);
    return (qs_transform){ { (float)(v[3] * factor), (float)(v[4] * factor), (float)(v[5] * factor), (float)w },
                           { (float)v[0], (float)v[1], (float)v[2] },
                           1 };
}

#endif
