/* The places where a palette can live. */
#ifndef QS_GPU_GL_STORAGE_H
#define QS_GPU_GL_STORAGE_H

#include "gpu/gl/context.h"
#include "qskin/gl_technique.h"

struct qs_gl_palettes {
    const qs_gl_technique *technique;
    const struct qs_gl_storage *storage;
    uint32_t joints, count;
    size_t stride; /* bytes from one palette to the next */
    char *encoded;
    GLuint object; /* the buffer or texture */
    GLuint program;
    GLint location;
    bool can_ask_textures;
};

typedef struct qs_gl_storage {
    const char *name; /* its source is the shader storage/NAME.glsl */
    bool needs_compute;
    GLenum buffer_target, alignment; /* 0 unless it is a buffer */
    const char *uniform;             /* whose location `bind` needs, or NULL */
    uint64_t (*max_bytes)(const qs_gl_technique *technique);
    /* The first three may be NULL. */
    bool (*create)(qs_gl_palettes *palettes, qs_error *err);
    void (*send)(const qs_gl_palettes *palettes);
    void (*use)(const qs_gl_palettes *palettes);
    void (*bind)(const qs_gl_palettes *palettes, uint32_t index);
    uint32_t (*joint_bytes)(const qs_gl_palettes *palettes);
} qs_gl_storage;

/* As qs_gl_palettes_upload, for one instance's palette. The program must have QS_MIRRORS if the pose mirrors. */
bool qs_gl_palettes_upload_instance(qs_gl_palettes *palettes, const qs_instance *instance, qs_error *err);

/* Checks a caller's description and completes it. *storage is NULL for a program that does not skin. */
bool qs_gl_read_program(qs_gl_program *known, const qs_gl_storage **storage, const qs_gl_program *given, qs_error *err);
/* Fails with QS_ERR_UNSUPPORTED if the device lacks the storage, or says that it has no room for the joints. */
bool qs_gl_storage_fits(const qs_gl *gl, const qs_gl_storage *storage, const qs_gl_program *program, qs_error *err);

#endif
