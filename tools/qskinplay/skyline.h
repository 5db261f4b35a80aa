/* Packs rectangles into a small, squarish sheet. */
#ifndef QS_PLAY_SKYLINE_H
#define QS_PLAY_SKYLINE_H

#include "common/cli.h"

typedef struct rectangle {
    uint32_t x, y, width, height;
} rectangle;

/* Sets each x and y, leaving `padding` between rectangles and round the edge. It packs best with the tallest first. */
bool pack_rectangles(rectangle *rectangles, size_t count, uint32_t padding, cli_size *sheet, qs_error *err);

#endif
