/* The inside of a canvas. */
#ifndef QS_GPU_RENDER_CANVAS_H
#define QS_GPU_RENDER_CANVAS_H

#include "gpu/gl/context.h"
#include "qskin/gl_canvas.h"

struct qs_gl_canvas {
    qs_gl_canvas_info info;
    GLuint framebuffer, renderbuffers[2];
    uint32_t band_rows; /* of pixels, read back at a time */
    uint8_t *band;      /* their samples */
    uint16_t *sums;     /* of one row of pixels, for each column of samples */
};

void qs_gl_canvas_bind(const qs_gl_canvas *canvas);

#endif
