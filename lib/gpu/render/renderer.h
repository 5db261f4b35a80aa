/* The inside of a renderer. A 3D model is skinned on the device into one buffer, from which lit.c draws it. A Spine
 * skeleton comes from the runtime as triangles, which planar.c draws. */
#ifndef QS_GPU_RENDER_RENDERER_H
#define QS_GPU_RENDER_RENDERER_H

#include "gpu/gl/skinner.h"
#include "qskin/gl_render.h"
#include "qskin/spine.h"
#include "runtime/base/arena.h"

/* A look names a program: any sum of lit.frag's steps, or one of the two that follow them. Each is linked when first
 * used, since a software driver compiles slowly. */
enum {
    QS_LOOK_TEXTURED = 1,
    QS_LOOK_CUT_OUT = 2,
    QS_LOOK_TINTED = 4,
    QS_LOOK_MIRRORED = 8,
    QS_LOOK_FLAT = 16,
    QS_LOOK_UNLIT = 32,
    QS_LOOK_EMISSIVE = 64,
    QS_LOOK_PLANAR = 128,
    QS_LOOK_SKELETON,
    QS_LOOK_COUNT
};

/* The images of a lit mesh. Each GL name is 0 where there is none. */
typedef struct qs_surface {
    GLuint texture;
    bool has_alpha; /* `texture` has alpha, and is premultiplied by it */
    GLuint emissive_texture, emissive_uvs;
} qs_surface;

typedef struct qs_sorted_triangle {
    uint32_t key; /* larger is nearer */
    uint32_t draw, index;
} qs_sorted_triangle;

/* Room for every triangle that has a blended material. */
typedef struct qs_translucent {
    qs_sorted_triangle *triangles, *spares;
    uint32_t *indices;
} qs_translucent;

struct qs_gl_renderer {
    qs_gl *gl;
    const qs_model *model;
    qs_arena arena;
    qs_gl_skinner *skinner; /* NULL for a planar model */
    GLuint programs[QS_LOOK_COUNT];
    GLuint mesh_array;
    GLuint loose_array, loose_buffer, loose_indices; /* for what changes in each frame */
    qs_surface *surfaces;                            /* one a mesh */
    uint32_t mesh_count;
    qs_translucent translucent;
    qs_vec3 *bone_ends;   /* two a joint */
    qs_vector textures;   /* of GLuint: all that it has made */
    GLuint white;         /* in place of a missing page */
    qs_spine_job frame;   /* with the atlas */
    GLuint *pages;        /* their textures */
    uint32_t *page_sizes; /* as in the job */
};

/* What one call of qs_gl_renderer_draw works from. Matrices are by columns. */
typedef struct qs_pass {
    qs_gl_renderer *renderer;
    const qs_instance *instance;
    const qs_gl_canvas_info *canvas;
    GLuint skinned; /* the buffer of qs_gl_skinned_vertex */
    bool mirrored;  /* some joint is */
    float model_to_clip[16], model_to_view[9];
    float view_sphere[4]; /* the view's pivot, and one over its radius */
    qs_error *err;
} qs_pass;

/* Puts the program in use with the pass's matrices, and returns it; or 0. */
GLuint qs_pass_use(const qs_pass *pass, uint32_t look);
/* Binds the mesh array to the draw's skinned vertices. */
void qs_pass_bind_mesh(const qs_pass *pass, const qs_draw *draw);
/* Fills `loose_indices`. */
void qs_pass_load_indices(const qs_pass *pass, const uint32_t *indices, size_t count);
/* Feeds a location of the bound vertex array with `size` floats from the buffer. */
void qs_point_attribute(GLuint location, GLuint buffer, GLint size, size_t stride, size_t offset);

bool qs_translucent_init(qs_gl_renderer *renderer, qs_error *err);
/* Fills the renderer's list of translucent triangles, from far to near, and `loose_indices` with their corners. */
bool qs_sort_translucent(const qs_pass *pass, size_t *count);

bool qs_draw_lit(const qs_pass *pass);
bool qs_draw_planar(const qs_pass *pass);
bool qs_draw_skeleton(const qs_pass *pass);

/* Makes a texture with linear filtering, leaves it bound, and returns it; or 0. Premultiplies it unless `as_it_is`. */
GLuint qs_renderer_upload(qs_gl_renderer *renderer, const qs_image *image, bool as_it_is, qs_error *err);

/* The mesh's own or, where the format has none, one that cuts holes and shows both sides, as flags and grills need. */
const qs_material *qs_material_of(const qs_mesh *mesh);

/* Whether its alpha may hide any of the mesh, or let anything show through. */
bool qs_surface_uses_alpha(const qs_mesh *mesh, const qs_surface *surface);

static inline bool qs_material_emits(const qs_material *material)
{
    const float *color = material->emissive;
    return !material->unlit && (color[0] + color[1] + color[2]) * material->emissive_strength > 0;
}

static inline bool qs_material_uses_alpha(const qs_material *material)
{
    return material->alpha_mode == QS_ALPHA_BLEND ||
           (material->alpha_mode == QS_ALPHA_MASK && material->alpha_cutoff > 0);
}

static inline bool qs_model_is_planar(const qs_model *model)
{
    return qs_model_describe(model)->flags & QS_MODEL_PLANAR;
}

static inline const void *qs_buffer_offset(size_t bytes)
{
    return (const void *)bytes; /* NOLINT(performance-no-int-to-ptr): GL's way to pass an offset */
}

#endif
