/* What a context holds, and the steps of opening one. */
#ifndef QS_GPU_GL_CONTEXT_H
#define QS_GPU_GL_CONTEXT_H

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include "qskin/gl.h"
#include "runtime/base/error.h"

struct qs_gl {
    qs_gl_device device; /* its strings point below */
    EGLDisplay display;
    EGLContext context;
    /* 1x1. With no surface, even a draw that discards everything needs a complete framebuffer. */
    GLuint framebuffer, renderbuffer;
    char file[128], renderer[256], vendor[128], version[128], failure[256];
};

/* Tries one display, with QS_GL_OPENGL or QS_GL_ES. Returns NULL only when out of memory; otherwise device.failure
 * tells whether it worked. */
qs_gl *qs_gl_open(EGLDisplay display, int32_t api, qs_error *err);

static inline bool qs_gl_works(const qs_gl *gl)
{
    return gl->failure[0] == '\0';
}

static inline GLint qs_gl_integer(GLenum name)
{
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

/* Compute shaders and shader storage came together, in OpenGL 4.3 and OpenGL ES 3.1. */
static inline bool qs_gl_has_compute(const qs_gl *gl)
{
    return gl->device.gl_version >= (gl->device.api == QS_GL_ES ? 31 : 43);
}

#endif
