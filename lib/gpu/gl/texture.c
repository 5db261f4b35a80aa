#include "gpu/gl/texture.h"

bool qs_gl_array_allocate(qs_gl_array_format format, size_t texels, qs_error *err)
{
    size_t height = texels ? (texels - 1) / format.width + 1 : 1;
    size_t width = height > 1 ? format.width : texels + (texels == 0);
    if (height > (size_t)qs_gl_integer(GL_MAX_TEXTURE_SIZE))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "this device's textures cannot hold %zu values", texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format.internal, (GLsizei)width, (GLsizei)height, 0, format.channels,
                 format.type, NULL);
    return true;
}

void qs_gl_array_fill(qs_gl_array_format format, size_t texels, const void *data)
{
    size_t rows = texels / format.width, rest = texels % format.width;
    if (rows)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)format.width, (GLsizei)rows, format.channels, format.type,
                        data);
    if (rest)
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)rows, (GLsizei)rest, 1, format.channels, format.type,
                        (const char *)data + (texels - rest) * format.texel_bytes);
}
