/* An offscreen picture, anti-aliased by supersampling, which every driver can do. Anything may draw on it with GL,
 * in premultiplied alpha and with no gamma conversion. It has a depth and a stencil buffer. */
#ifndef QSKIN_GL_CANVAS_H
#define QSKIN_GL_CANVAS_H

#include "gl.h"
#include "image.h"

typedef struct qs_gl_canvas qs_gl_canvas;

typedef struct qs_gl_canvas_info {
    uint32_t width, height; /* in pixels */
    uint32_t supersample;   /* samples along each side of a pixel, so the viewport is this many times as large */
} qs_gl_canvas_info;

/* `supersample` is 1 to 8. It is lowered if the device cannot hold a canvas of that size, or if the canvas would have
 * more than 2^26 samples. */
QS_API qs_gl_canvas *qs_gl_canvas_create(qs_gl *gl, uint32_t width, uint32_t height, uint32_t supersample,
                                         qs_error *err);
/* Accepts NULL. */
QS_API void qs_gl_canvas_free(qs_gl_canvas *canvas);
QS_API const qs_gl_canvas_info *qs_gl_canvas_describe(const qs_gl_canvas *canvas);

/* Starts a picture: binds the canvas, sets the viewport, and clears to `color`, which is not premultiplied. */
QS_API void qs_gl_canvas_clear(qs_gl_canvas *canvas, const float color[4]);
/* Averages the samples into the caller's image, which has the canvas's size. Fails if any drawing on the canvas has
 * failed. */
QS_API bool qs_gl_canvas_read(qs_gl_canvas *canvas, qs_image *image, qs_error *err);

#endif
