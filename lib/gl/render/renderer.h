/* The inside of a renderer. Meshes are skinned into one buffer, from which lit.c or planar.c draws them. */
#ifndef QS_GL_RENDER_RENDERER_H
#define QS_GL_RENDER_RENDERER_H

#include "base/arena.h"
#include "gl/skinner.h"
#include "qskin/gl_render.h"

/* Each is linked when first used, since a software driver compiles slowly. */
typedef enum qs_look {
    QS_LOOK_NEUTRAL,
    QS_LOOK_TEXTURED,
    QS_LOOK_CUT_OUT,
    QS_LOOK_PLANAR,
    QS_LOOK_SKELETON,
    QS_LOOK_COUNT
} qs_look;

typedef struct qs_surface {
    size_t uv_offset, index_offset; /* bytes into the renderer's buffers */
    qs_look look;                   /* of a lit mesh, like the texture */
    GLuint texture;
} qs_surface;

typedef struct qs_page {
    GLuint texture; /* 0 until it is set */
    float width, height;
} qs_page;

struct qs_gl_renderer {
    qs_gl *gl;
    const qs_model *model;
    qs_arena arena;
    qs_gl_skinner *skinner;
    GLuint programs[QS_LOOK_COUNT];
    GLuint mesh_array, uv_buffer, index_buffer;
    GLuint loose_array, loose_buffer; /* for masks and bones, which change each frame */
    qs_surface *surfaces;             /* one a mesh */
    qs_vec3 *bone_ends;               /* two a joint */
    qs_vector textures;               /* of GLuint: all that it has made */
    GLuint white;                     /* in place of a missing page */
    const qs_atlas *atlas;
    qs_page *pages;
};

/* What one call of qs_gl_renderer_draw works from. Matrices are by columns. */
typedef struct qs_pass {
    qs_gl_renderer *renderer;
    const qs_instance *instance;
    const qs_gl_canvas_info *canvas;
    GLuint skinned; /* the buffer of qs_gl_skinned_vertex */
    float model_to_clip[16], model_to_view[9];
    qs_error *err;
} qs_pass;

/* Puts the program in use with the pass's matrices, and returns it; or 0. */
GLuint qs_pass_use(const qs_pass *pass, qs_look look);
void qs_pass_draw_mesh(const qs_pass *pass, const qs_draw *draw);
/* Binds the loose array to these floats: `size` of them for each of the first `attributes` locations in turn. */
void qs_pass_load_loose(const qs_pass *pass, const float *data, size_t count, GLuint attributes, GLint size,
                        GLuint divisor);

bool qs_draw_lit(const qs_pass *pass);
bool qs_draw_planar(const qs_pass *pass);
bool qs_draw_skeleton(const qs_pass *pass);

/* Makes a texture of premultiplied texels with linear filtering, leaves it bound, and returns it; or 0. */
GLuint qs_renderer_upload(qs_gl_renderer *renderer, const qs_image *image, bool premultiplied, qs_error *err);

static inline bool qs_model_is_planar(const qs_model *model)
{
    return qs_model_describe(model)->flags & QS_MODEL_PLANAR;
}

#endif
