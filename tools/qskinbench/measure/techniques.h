/* What a GPU row may skin with: the library's techniques, the user's own shaders, and the controls. */
#ifndef QSKINBENCH_TECHNIQUES_H
#define QSKINBENCH_TECHNIQUES_H

#include "qskin/gl_technique.h"

enum { MAX_USER_SHADERS = 16, MAX_SHADER_BYTES = 256 << 10, MAX_SHADER_NAME = 16 };

/* No pointers, since it is handed to the workers in shared memory. */
typedef struct user_shaders {
    uint32_t count;
    struct user_shader {
        char name[MAX_SHADER_NAME + 1], palette[32], path[512];
        char source[MAX_SHADER_BYTES + 1];
    } items[MAX_USER_SHADERS];
} user_shaders;

typedef struct technique {
    const char *name, *summary;
    const qs_gl_technique *base; /* gives its palette, vertex form and reference */
    const char *skinning;        /* NULL for the technique's own GLSL */
    const char *path;            /* of a user's shader, or NULL */
} technique;

/* Reads one --shader NAME=FILE. */
bool user_shaders_add(user_shaders *shaders, const char *argument, qs_error *err);

/* Controls come last. False past the end, or for an unknown name. */
bool technique_at(const user_shaders *shaders, uint32_t index, technique *found);
bool technique_find(const user_shaders *shaders, const char *name, technique *found);

#endif
