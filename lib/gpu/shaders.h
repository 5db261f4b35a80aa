/* The files under shaders/, embedded at build time by mk/gl.mk. */
#ifndef QS_GPU_SHADERS_H
#define QS_GPU_SHADERS_H

#include <stddef.h>

typedef struct qs_shader_file {
    const char *path;
    const unsigned char *data; /* followed by a NUL */
    size_t size;
} qs_shader_file;

/* Ends with a NULL path. */
extern const qs_shader_file qs_shader_files[];

#endif
