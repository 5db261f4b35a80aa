/* Angular speed over time, as SVG. */
#ifndef QROTSIM_PLOT_H
#define QROTSIM_PLOT_H

#include "qrotsim/player.h"

/* `drags` has bit 1 << QS_DRAG_* for each model to draw. */
bool plot_write(FILE *out, const scenario *scene, unsigned drags, double duration, qs_error *err);

#endif
