/* A line of ASCII text over a frame. */
#ifndef QROTSIM_LABEL_H
#define QROTSIM_LABEL_H

#include "qrotsim/pen.h"
#include "qrotsim/playback.h"

/* At the top of the frame, in the middle, and small enough to fit. */
void label_draw(pen *tip, const char text[LABEL_SIZE], qs_image *frame);

#endif
