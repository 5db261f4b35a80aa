/* A model's mesh on the device, in the vertex form that a technique reads. */
#ifndef QS_GPU_GL_MESH_H
#define QS_GPU_GL_MESH_H

#include "gpu/gl/context.h"
#include "qskin/gl_technique.h"

/* All zero is an empty mesh, which may be released. */
typedef struct qs_gl_mesh {
    const qs_mesh *source;
    GLuint vertex_array, buffers[2];
    GLuint weight_textures[2]; /* of the exact form only */
    bool moved, turned;        /* the device has a draw's weights, or its normals, in place of the source's */
} qs_gl_mesh;

/* A planar mesh has no bind form, so it needs an exact technique. Needs no release after a failure. */
bool qs_gl_mesh_init(qs_gl_mesh *mesh, const qs_mesh *source, const qs_gl_technique *technique, qs_error *err);
void qs_gl_mesh_release(qs_gl_mesh *mesh);
/* Takes a draw's weights and normals, where a morph or a Spine deform has changed them. */
bool qs_gl_mesh_follow(qs_gl_mesh *mesh, const qs_draw *draw, qs_error *err);
/* Ready for glDrawArrays. Leaves texture unit 0 active, as all of these do. */
void qs_gl_mesh_bind(const qs_gl_mesh *mesh);

#endif
