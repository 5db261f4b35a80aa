/* Skinning shaders. A technique is a palette encoding with its GLSL function; a storage is where the palette lives;
 * a program joins one of each to your own main(). docs/shaders.md describes the GLSL side. */
#ifndef QSKIN_GL_TECHNIQUE_H
#define QSKIN_GL_TECHNIQUE_H

#include "buffers.h"
#include "gl.h"

/* These are other names for the techniques of buffers.h. */
typedef qs_technique qs_gl_technique;
enum {
    QS_GL_TECHNIQUE_EXACT = QS_TECHNIQUE_EXACT,
    QS_GL_TECHNIQUE_DUALQUAT = QS_TECHNIQUE_DUALQUAT,
    QS_GL_TECHNIQUE_INTEGER = QS_TECHNIQUE_INTEGER
};

/* These return NULL for an index past the last, or for an unknown name. */
QS_API const qs_gl_technique *qs_gl_technique_at(uint32_t index);
QS_API const qs_gl_technique *qs_gl_find_technique(const char *name);
QS_API const char *qs_gl_storage_at(uint32_t index);
/* A file of the shaders folder as it was at build time, such as "quat.glsl" or "storage/ubo.glsl". */
QS_API const char *qs_gl_shader(const char *path);

/* Attribute locations and texture units that a program with a technique uses. The others are yours. */
enum { QS_GL_POSITION = 0, QS_GL_NORMAL = 1, QS_GL_JOINTS = 2, QS_GL_WEIGHTS = 3 };
/* Used only with "#define QS_TANGENTS\n" among the defines; main() then calls qs_skinned(position, normal, tangent). */
enum { QS_GL_TANGENT = 4 };
enum { QS_GL_PALETTE_UNIT = 5, QS_GL_WEIGHT_UNIT = 6, QS_GL_WEIGHT_JOINT_UNIT = 7 };
enum { QS_GL_WEIGHT_TEXTURE_WIDTH = 2048 };

/* Sources have no #version line: the right one for the API, and high precision on ES, are put before them. */
typedef struct qs_gl_program {
    uint32_t size;
    uint32_t joints;                  /* how many joints the palette holds */
    uint32_t weights;                 /* how many weights a vertex may use, 1 to 4; 0 means 4 */
    uint32_t reserved;                /* 0 */
    const qs_gl_technique *technique; /* NULL for a program that does not skin */
    const char *storage;              /* a name from qs_gl_storage_at; needed with a technique */
    const char *skinning;             /* GLSL to use in place of the technique's own, or NULL */
    const char *defines;              /* GLSL to put first in each stage, or NULL */
    const char *vertex;               /* with a technique it may call qs_skinned(position, normal) */
    const char *fragment;             /* NULL where nothing is drawn */
    const char *compute;              /* in place of `vertex` and `fragment`; with a technique it may call qs_skin */
    const char *const *feedback;      /* outputs to capture, interleaved, ending in NULL; or NULL */
} qs_gl_program;

#define QS_GL_PROGRAM_DEFAULTS                                                                                         \
    {                                                                                                                  \
        sizeof(qs_gl_program), 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL                                 \
    }

enum { QS_GL_VERTEX_STAGE = 0, QS_GL_FRAGMENT_STAGE = 1, QS_GL_COMPUTE_STAGE = 2 };

/* Sends the whole text of one stage to `sink`. Needs no context. */
QS_API bool qs_gl_program_text(const qs_gl_program *program, int32_t api, int32_t stage, qs_sink sink, qs_error *err);
/* Returns a GL program, which is left in use and is yours to delete. On failure it returns 0. The error is then
 * QS_ERR_UNSUPPORTED if the device lacks a feature or room for the joints, and otherwise QS_ERR_DEVICE with the
 * compiler's log. */
QS_API uint32_t qs_gl_link(qs_gl *gl, const qs_gl_program *program, qs_error *err);

/* `count` palettes on the device, for programs with this technique, storage and number of joints. */
typedef struct qs_gl_palettes qs_gl_palettes;

QS_API qs_gl_palettes *qs_gl_palettes_create(qs_gl *gl, const qs_gl_program *program, uint32_t count, qs_error *err);
/* Accepts NULL. */
QS_API void qs_gl_palettes_free(qs_gl_palettes *palettes);
/* Encodes and sends count * joints transforms. Plain uniforms are sent when bound instead. */
QS_API void qs_gl_palettes_upload(qs_gl_palettes *palettes, const qs_transform *transforms);
/* Puts a program from qs_gl_link in use, reading these palettes. Follow it with qs_gl_palettes_bind. */
QS_API void qs_gl_palettes_use(qs_gl_palettes *palettes, uint32_t program);
/* Chooses the palette for the next draws. */
QS_API void qs_gl_palettes_bind(const qs_gl_palettes *palettes, uint32_t index);
/* The bytes that a joint takes in the program in use, as the driver reports them; 0 if it does not say. */
QS_API uint32_t qs_gl_palettes_joint_bytes(const qs_gl_palettes *palettes);

#endif
