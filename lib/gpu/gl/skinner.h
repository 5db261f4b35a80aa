/* Skins an instance's draw list in the vertex shader, into a buffer that stays on the device. */
#ifndef QS_GPU_GL_SKINNER_H
#define QS_GPU_GL_SKINNER_H

#include "gpu/gl/mesh.h"

typedef struct qs_gl_skinner qs_gl_skinner;

/* As from qs_skin: the normal is of unit length, and a planar model has z = 0. */
typedef struct qs_gl_skinned_vertex {
    float position[3], normal[3];
    float handedness; /* -1 where the pose mirrors it, which reverses its triangles; otherwise 1 */
} qs_gl_skinned_vertex;

/* A NULL technique is quat-exact. The others use the four-weight bind form, which a planar model does not have.
 * A stretched model keeps its stretch with quat-exact, mat4 and mat3x4, and loses it with the rest. */
qs_gl_skinner *qs_gl_skinner_create(qs_gl *gl, const qs_model *model, const char *technique, qs_error *err);
/* Accepts NULL. */
void qs_gl_skinner_free(qs_gl_skinner *skinner);
/* Returns the buffer, the same each time, with each draw's vertices from its first_vertex on; or 0.
 * Changes the bound program, vertex array and framebuffer. */
GLuint qs_gl_skinner_run(qs_gl_skinner *skinner, const qs_instance *instance, qs_error *err);
/* One of the model's meshes, which is on the device once a run has drawn it. */
const qs_gl_mesh *qs_gl_skinner_mesh(const qs_gl_skinner *skinner, uint32_t index);

#endif
