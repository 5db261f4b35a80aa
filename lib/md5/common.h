/* What MD5 meshes and clips have in common. */
#ifndef QS_MD5_COMMON_H
#define QS_MD5_COMMON_H

#include <math.h>

#include "md5/lexer.h"

/* Reads the version and the command line. Returns the version as text. */
const char *qs_md5_read_preamble(qs_lexer *lex);
/* Reads the number after numJoints. */
uint32_t qs_md5_read_joint_count(qs_lexer *lex);
/* Reads the name and the parent of joint `index` among `count`. */
void qs_md5_read_joint(qs_lexer *lex, uint32_t index, uint32_t count, const char **name, int32_t *parent);
/* Reads the brace that must follow the last of `count` things. */
void qs_md5_close_list(qs_lexer *lex, uint32_t count, const char *what);

/* From the translation's x, y, z and the rotation's. w is rebuilt in double, since near a half turn float32 would
 * lose half its digits. */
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
