/* What is seen to spin: the ball, or a box or a model in its place. */
#ifndef QROTSIM_FIGURE_H
#define QROTSIM_FIGURE_H

#include "qrotsim/picture.h"
#include "qskin/gl_ball.h"

/* Starts zeroed, and ends in figure_close whatever has failed. */
typedef struct figure {
    qs_trackball place;
    qs_image *texture;
    qs_gl_ball *ball;
    const double *box; /* the edges, if the model is the box */
    qs_model *model;   /* if not NULL, it and the four below stand in for the ball */
    qs_instance *instance;
    texture_set model_textures;
    qs_gl_renderer *renderer;
    qs_gl_view view;
} figure;

/* Reads the files, for a figure whose `place` and `box` are set, on a canvas of `size`. It needs no GL. */
bool figure_load(figure *self, const picture_options *options, const qs_load_opts *load, cli_size size, qs_error *err);
bool figure_upload(figure *self, qs_gl *gl, qs_error *err);
bool figure_draw(figure *self, qs_gl_canvas *canvas, const double q[4], qs_error *err);
void figure_close(figure *self);

#endif
