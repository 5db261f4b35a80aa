/* What the two halves of the OpenGL device share: gl.c makes things, and gl_frame.c draws with them. */
#ifndef QSKINBENCH_GL_H
#define QSKINBENCH_GL_H

#include <epoxy/gl.h>

#include "qskinbench/device/device.h"

typedef struct gl_state {
    qs_gl *context;
    GLuint timer;            /* 0 where the device has none that sees all the work */
    GLuint preskinned_array; /* a vertex array, made when it is first needed */
} gl_state;

enum { VIEW, GRID, LIGHT, RANGE, FIRST, CONSTANT_COUNT };
enum { VERTICES, INDICES };

/* A handle points to one of these, in which only the fields of its own kind are set. */
typedef struct gl_object {
    GLuint program;
    GLint locations[CONSTANT_COUNT];
    qs_buffer_layout input;

    GLuint vertex_array, buffers[2]; /* a plain buffer is the first of these */
    GLuint weight_textures[2];

    qs_gl_palettes *palettes;

    GLuint framebuffer, renderbuffers[2];
    GLsizei side;
} gl_object;

void gl_submit(device *d, const frame *f);

#endif
