/* The box that is drawn in place of the ball, as a model with a mesh for each face. */
#ifndef QROTSIM_BOX_H
#define QROTSIM_BOX_H

#include "qskin/gl_render.h"

/* Centred on the origin, with `edges` along x, y and z, in proportion. */
qs_model *box_create(const double edges[3], qs_error *err);
/* Gives the faces the colours of the ball's badges. */
bool box_paint(qs_gl_renderer *renderer, const double edges[3], qs_error *err);

#endif
