/* Textures that hold an array for texelFetch, row after row. OpenGL ES 3.0 has no buffer textures. */
#ifndef QS_GPU_GL_TEXTURE_H
#define QS_GPU_GL_TEXTURE_H

#include "gpu/gl/context.h"

typedef struct qs_gl_array_format {
    GLenum internal, channels, type;
    uint32_t texel_bytes, width;
} qs_gl_array_format;

/* Both work on the texture that is bound to the active unit. */
bool qs_gl_array_allocate(qs_gl_array_format format, size_t texels, qs_error *err);
void qs_gl_array_fill(qs_gl_array_format format, size_t texels, const void *data);

#endif
