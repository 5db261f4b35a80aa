/* What a context holds, and the steps of opening one. */
#ifndef QS_GPU_GL_CONTEXT_H
#define QS_GPU_GL_CONTEXT_H

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include "qskin/gl.h"
#include "runtime/base/error.h"

enum { QS_GL_FILE_BYTES = 128 };

/* It is open if `device` is not NULL. */
typedef struct qs_gbm {
    void *device;
    void (*destroy)(void *device);
    int file;
} qs_gbm;

/* Lists the files that GBM may be tried on, and returns how many there are. */
uint32_t qs_gbm_find_nodes(char (*paths)[QS_GL_FILE_BYTES], uint32_t capacity);
qs_gbm qs_gbm_open(const char *path);
/* Also ends the display that was made of it, which nothing else shares. Accepts one that is not open. */
void qs_gbm_close(qs_gbm gbm, EGLDisplay display);

struct qs_gl {
    qs_gl_device device; /* its strings point below */
    qs_gbm gbm;          /* behind the display, on that platform */
    EGLDisplay display;
    EGLContext context;
    /* 1x1. With no surface, even a draw that discards everything needs a complete framebuffer. */
    GLuint framebuffer, renderbuffer;
    char file[QS_GL_FILE_BYTES], renderer[256], vendor[128], version[128], failure[256];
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
