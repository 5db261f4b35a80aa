/* libqskin-gl: a headless OpenGL or OpenGL ES context through EGL. It needs no display, window or GPU.
 * Whatever is made with a context may be used, and must be freed, only while that context is current. */
#ifndef QSKIN_GL_H
#define QSKIN_GL_H

#include "instance.h"

typedef struct qs_gl qs_gl;

enum {
    QS_GL_OPENGL = 0, /* 3.3 core or later */
    QS_GL_ES = 1,     /* 3.0 or later */
    QS_GL_ANY = 2,    /* on each device OpenGL if it has that, and otherwise ES; qs_gl_describe tells which */
    /* No context has this API. It marks the devices of vulkan.h, and asks qs_gl_program_text for Vulkan's GLSL. */
    QS_GL_VULKAN = 3
};

enum { QS_GL_REQUIRE_HARDWARE = 1 /* refuse a software renderer */ };

typedef struct qs_gl_opts {
    uint32_t size;
    uint32_t flags; /* QS_GL_REQUIRE_HARDWARE or 0 */
    int32_t api;    /* QS_GL_OPENGL, QS_GL_ES or QS_GL_ANY */
    uint32_t reserved;
    /* A device's index, or part of its renderer's name in any case. NULL takes the first hardware device that works,
     * or else the first software one. With the index of a device that works, no other is started. */
    const char *device;
} qs_gl_opts;

#define QS_GL_DEFAULTS                                                                                                 \
    {                                                                                                                  \
        sizeof(qs_gl_opts), 0, QS_GL_OPENGL, 0, NULL                                                                   \
    }

/* No string is NULL; one that the driver does not give is empty. */
typedef struct qs_gl_device {
    uint32_t index;
    int32_t api;
    uint32_t gl_version;  /* major * 10 + minor */
    bool software;        /* it renders on the CPU */
    const char *platform; /* "device"; "surfaceless" or "gbm" for the fall-backs; or "vulkan" */
    const char *file;     /* such as /dev/dri/renderD128 */
    const char *renderer, *vendor, *version;
    const char *failure; /* why it cannot be used, or empty */
} qs_gl_device;

/* Tries each device and passes it to `found`. The device is valid only during that call. opts may be NULL; only its api
 * counts. Fails with QS_ERR_DEVICE, saying what to install, if none works. Leaves no context current. */
QS_API bool qs_gl_list_devices(const qs_gl_opts *opts, void (*found)(void *user, const qs_gl_device *device),
                               void *user, qs_error *err);

/* Makes the new context current on this thread, with a 1x1 framebuffer bound. opts may be NULL.
 * Fails with QS_ERR_DEVICE, saying what each device answered. */
QS_API qs_gl *qs_gl_create(const qs_gl_opts *opts, qs_error *err);
/* Accepts NULL. */
QS_API void qs_gl_free(qs_gl *gl);
QS_API const qs_gl_device *qs_gl_describe(const qs_gl *gl);
/* Needed only after another context has been current on this thread. */
QS_API bool qs_gl_make_current(qs_gl *gl, qs_error *err);
/* Fails with QS_ERR_DEVICE if the current context is lost or has raised an error since the last check.
 * `doing` completes the message, as in "drawing the mesh". */
QS_API bool qs_gl_check(const char *doing, qs_error *err);

/* Skins as qs_skin does, with tightly packed output, but runs the exact quaternion shader and reads its results back.
 * It uploads the meshes on each call, so it serves for checking and not for speed. `normals` may be NULL. */
QS_API bool qs_gl_skin(qs_gl *gl, const qs_instance *instance, float *positions, float *normals, qs_error *err);

#endif
