/* Packs rectangles into a small, squarish sheet. */
#ifndef QS_PLAY_LAYOUT_H
#define QS_PLAY_LAYOUT_H

#include <stb/stb_rect_pack.h>

#include "common/cli.h"

/* Places as many as fit within `largest`, sets their `was_packed`, and gives the size of the part that they use. */
bool lay_out(stbrp_rect *rectangles, size_t count, cli_size largest, cli_size *used, qs_error *err);

#endif
