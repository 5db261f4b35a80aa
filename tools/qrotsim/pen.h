/* Smooth lines of varying width and opacity, drawn over a finished frame. */
#ifndef QROTSIM_PEN_H
#define QROTSIM_PEN_H

#include "qskin/image.h"

typedef struct pen_point {
    double x, y, radius; /* in pixels */
    double opacity;
} pen_point;

/* Segments gather in a mask, so that where they overlap they are not painted twice. */
typedef struct pen {
    uint32_t width, height;
    uint8_t *mask;
    uint32_t left, top, right, bottom; /* the part of the mask in use, without the last two */
} pen;

bool pen_open(pen *self, uint32_t width, uint32_t height, qs_error *err);
void pen_close(pen *self);
/* Adds a segment with round ends. A dot is one whose ends are the same. */
void pen_segment(pen *self, pen_point from, pen_point to);
/* Paints what has been added, in 0xRRGGBB, and starts afresh. */
void pen_paint(pen *self, qs_image *frame, uint32_t color);

#endif
