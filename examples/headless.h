/* What a game would get from its window and its engine, so that the examples can draw with no display: an OpenGL ES 3
 * context, shaders, and PNG files in and out. None of it is part of qskin. Each function exits if it fails. */
#ifndef EXAMPLES_HEADLESS_H
#define EXAMPLES_HEADLESS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <png.h>

static inline void require(int condition, const char *message)
{
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

/* Like realloc, for `count` items. */
static inline void *resize(void *block, size_t count, size_t size)
{
    block = realloc(block, count * size + 1);
    require(block != NULL, "out of memory");
    return block;
}

/* Makes a context current, with a picture of that size and a depth buffer to draw into. */
static inline void open_picture(int width, int height)
{
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require(eglInitialize(display, NULL, NULL) == EGL_TRUE, "EGL has no surfaceless display");
    const EGLint version[] = { EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE };
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context), "OpenGL ES 3 is missing");

    const GLenum formats[] = { GL_RGBA8, GL_DEPTH_COMPONENT24 };
    const GLenum attachments[] = { GL_COLOR_ATTACHMENT0, GL_DEPTH_ATTACHMENT };
    GLuint framebuffer, renderbuffers[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, renderbuffers);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, formats[i], width, height);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachments[i], GL_RENDERBUFFER, renderbuffers[i]);
    }
    glViewport(0, 0, width, height);
}

/* Links a vertex and a fragment shader, and puts the program in use. */
static inline GLuint use_shaders(const char *vertex, const char *fragment)
{
    GLuint program = glCreateProgram();
    GLint ok;
    char log[2048];
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, i == 0 ? &vertex : &fragment, NULL);
        glCompileShader(shader);
        glGetShaderiv(shader, GL_COMPILE_STATUS, &ok);
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        require(ok, log);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &ok);
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    require(ok, log);
    glUseProgram(program);
    return program;
}

/* Makes a texture of a PNG that png_image_begin_read_from_file or _from_memory has begun, and leaves it bound. */
static inline GLuint finish_texture(png_image *image, bool premultiply)
{
    require(image->opaque != NULL, image->message);
    image->format = PNG_FORMAT_RGBA;
    size_t size = (size_t)image->width * image->height * 4;
    png_byte *pixels = resize(NULL, size, 1);
    require(png_image_finish_read(image, NULL, pixels, 0, NULL), image->message);
    for (png_byte *pixel = pixels; premultiply && pixel < pixels + size; pixel += 4) {
        for (int channel = 0; channel < 3; channel++)
            pixel[channel] = (png_byte)((pixel[channel] * pixel[3] + 127) / 255);
    }
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)image->width, (GLsizei)image->height, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, pixels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    free(pixels);
    return texture;
}

/* Writes what has been drawn to standard output, as a PNG. */
static inline void write_picture(int width, int height)
{
    void *pixels = resize(NULL, (size_t)width * (size_t)height, 4);
    glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    require(glGetError() == GL_NO_ERROR, "OpenGL could not draw the picture");
    png_image image = { .version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)width,
                        .height = (png_uint_32)height,
                        .format = PNG_FORMAT_RGBA };
    /* The stride is negative because GL gives the bottom row first. */
    require(png_image_write_to_stdio(&image, stdout, 0, pixels, -4 * width, NULL), image.message);
    free(pixels);
}

#endif
