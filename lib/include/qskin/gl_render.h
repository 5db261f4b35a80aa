/* Draws a posed model on a canvas. A 3D model is skinned in the vertex shader and lit, with its materials. A Spine
 * skeleton is drawn from qs_spine_triangles, with its tints, blend modes and masks. */
#ifndef QSKIN_GL_RENDER_H
#define QSKIN_GL_RENDER_H

#include "atlas.h"
#include "gl_canvas.h"

enum {
    QS_GL_VIEW_SKELETON = 1 /* draw the joints and bones over the meshes */
};

/* The viewer looks along -z, with x to the right and y up. A planar model ignores `distance`. */
typedef struct qs_gl_view {
    uint32_t size;
    uint32_t flags;   /* QS_GL_VIEW_* bits */
    qs_quat rotation; /* from the model's axes to the viewer's, about the pivot */
    qs_vec3 pivot;    /* in model space */
    float radius;     /* of a sphere that is centred on the pivot and holds the model */
    float origin[2];  /* where the pivot shows, from (0, 0) at the picture's top left to (1, 1) at its bottom right */
    float height;     /* how much the picture spans at the pivot's depth, in the model's units */
    float distance;   /* from the eye to the pivot, for perspective; 0 is orthographic */
} qs_gl_view;

#define QS_GL_VIEW_DEFAULTS                                                                                            \
    {                                                                                                                  \
        sizeof(qs_gl_view), 0, { 0, 0, 0, 1 }, { 0, 0, 0 }, 1, { 0.5f, 0.5f }, 2, 0                                    \
    }

typedef struct qs_gl_fit {
    uint32_t size;
    int32_t clip; /* the clip through which the model must stay in the picture, or QS_REST */
    float aspect; /* the picture's width over its height */
    float fov;    /* the angle that the model's sphere takes up, below pi; 0 is orthographic */
    /* Poses the instance in place of qs_instance_pose, for a caller that edits poses. May be NULL. */
    bool (*pose)(void *user, double time, qs_error *err);
    void *user;
    double duration; /* if above 0, `pose` is given times from 0 to this, whatever the clip */
} qs_gl_fit;

#define QS_GL_FIT_DEFAULTS                                                                                             \
    {                                                                                                                  \
        sizeof(qs_gl_fit), QS_REST, 1, 0, NULL, NULL, 0                                                                \
    }

/* Keeps the view's flags and rotation, and sets the rest so that the model fills the picture, less a margin.
 * It poses the instance through the clip, on the CPU, and needs no context. `fit` may be NULL. */
QS_API bool qs_gl_view_fit(qs_gl_view *view, qs_instance *instance, const qs_gl_fit *fit, qs_error *err);

typedef struct qs_gl_renderer qs_gl_renderer;

/* `technique` is a name from gl_technique.h, or NULL for the exact one, which a planar model needs. The model must
 * outlive the renderer. Meshes with no image and no material are grey, or in a planar model get flat colours.
 * A stretched model keeps its stretch with the exact technique, mat4 and mat3x4. */
QS_API qs_gl_renderer *qs_gl_renderer_create(qs_gl *gl, const qs_model *model, const char *technique, qs_error *err);
/* Accepts NULL. */
QS_API void qs_gl_renderer_free(qs_gl_renderer *renderer);

/* Copies an image to the device, for these meshes of a 3D model. Each one's `surface` says what its alpha means;
 * without one, alpha below a half cuts holes. */
QS_API bool qs_gl_renderer_set_texture(qs_gl_renderer *renderer, const uint32_t *meshes, size_t mesh_count,
                                       const qs_image *image, qs_error *err);

/* Copies the QS_MAP_EMISSIVE image of these meshes to the device. A material with such a map emits no light until it
 * has the image. */
QS_API bool qs_gl_renderer_set_emissive(qs_gl_renderer *renderer, const uint32_t *meshes, size_t mesh_count,
                                        const qs_image *image, qs_error *err);

/* Gives a planar model its atlas, which must outlive the renderer. Then call qs_gl_renderer_set_page for each page. */
QS_API bool qs_gl_renderer_set_atlas(qs_gl_renderer *renderer, const qs_atlas *atlas, qs_error *err);
/* Copies the image of one of the atlas's pages to the device. */
QS_API bool qs_gl_renderer_set_page(qs_gl_renderer *renderer, uint32_t page, const qs_image *image, bool premultiplied,
                                    qs_error *err);

/* Draws an instance of the model, as it is posed now, over what the canvas holds. Leaves the canvas bound, and blending
 * and the depth and stencil tests off. The library allocates nothing here, but the GL driver may, and the first draw of
 * a mesh or a material uploads or compiles it. */
QS_API bool qs_gl_renderer_draw(qs_gl_renderer *renderer, qs_gl_canvas *canvas, const qs_instance *instance,
                                const qs_gl_view *view, qs_error *err);

#endif
