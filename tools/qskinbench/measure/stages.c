#include "qskinbench/measure/stages.h"

#include <string.h>

enum { WHOLE_FRAME = STAGE_SENDS_PALETTES | STAGE_SHADES };

/* clang-format off */
const stage stages[] = {
    { "vertex", "the vertex shader alone, on triangles that cover no pixel",
      3, 0, 1, { ROLE_UNSEEN } },
    { "feedback", "skinning into a buffer through transform feedback",
      2, STAGE_WRITES_VERTICES, 1, { ROLE_FEEDBACK } },
    { "compute", "skinning into a buffer in a compute shader",
      2, STAGE_WRITES_VERTICES, 1, { ROLE_COMPUTE } },
    { "upload", "encoding and sending the palettes",
      3, STAGE_SENDS_PALETTES | STAGE_SKINS_NOTHING, 1, { ROLE_UNSEEN } },
    { "frame", "sending the palettes and drawing a shaded crowd",
      3, WHOLE_FRAME, 1, { ROLE_SHADED } },
    { "passes", "two shadow maps and a main pass with motion, skinned in each vertex shader",
      1, WHOLE_FRAME | STAGE_SKINS_PREVIOUS, 3, { ROLE_SHADOW, ROLE_SHADOW, ROLE_MOTION } },
    { "preskin", "the same three passes, from vertices that a compute shader skins once",
      1, WHOLE_FRAME | STAGE_WRITES_VERTICES | STAGE_PRESKINS, 4, { ROLE_COMPUTE, ROLE_SHADOW, ROLE_SHADOW, ROLE_MOTION } },
    { 0 },
};
/* clang-format on */

const stage *stage_find(const char *name)
{
    for (const stage *s = stages; s->name; s++)
        if (strcmp(s->name, name) == 0)
            return s;
    return NULL;
}
