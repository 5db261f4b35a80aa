/* A model's mesh on the device, in the buffers that the runtime makes for a technique. */
#ifndef QS_GPU_GL_MESH_H
#define QS_GPU_GL_MESH_H

#include "gpu/gl/context.h"
#include "qskin/gl_technique.h"

/* All zero is an empty mesh, which may be released. */
typedef struct qs_gl_mesh {
    const qs_mesh *source;
    uint32_t flags; /* QS_BUFFERS_* bits */
    qs_buffer_layout layout;
    GLuint vertex_array, buffers[2];
    GLuint weight_textures[2]; /* of the exact form only */
    bool deformed;             /* the device has a Spine draw's weights in place of the source's */
} qs_gl_mesh;

/* A planar mesh has no bind form, so it needs an exact technique. Needs no release after a failure. */
bool qs_gl_mesh_init(qs_gl_mesh *mesh, const qs_mesh *source, const qs_gl_technique *technique, qs_error *err);
void qs_gl_mesh_release(qs_gl_mesh *mesh);
/* Takes what the instance's morphs, or a Spine deform, have made of one of its draws, which has vertices. */
bool qs_gl_mesh_follow(qs_gl_mesh *mesh, const qs_instance *instance, const qs_draw *draw, void *scratch,
                       qs_error *err);
/* The scratch that this needs for a mesh with morphs. */
size_t qs_gl_morph_bytes(const qs_mesh *mesh);
/* Ready for glDrawArrays. Leaves texture unit 0 active, as all of these do. */
void qs_gl_mesh_bind(const qs_gl_mesh *mesh);
/* These two serve another vertex array, which is bound. The first feeds a location with one of the QS_ATTRIBUTE_*
 * values, or disables it if the mesh has none. Front faces are clockwise. */
void qs_gl_mesh_point(const qs_gl_mesh *mesh, int attribute, GLuint location);
void qs_gl_mesh_draw_triangles(const qs_gl_mesh *mesh);

#endif
