/* What GPU rows share: a device's programs, and one geometry's meshes, poses and targets. */
#ifndef QSKINBENCH_SCENE_H
#define QSKINBENCH_SCENE_H

#include <epoxy/gl.h>

#include "qskinbench/measure/layout.h"
#include "qskinbench/measure/techniques.h"

enum { PICTURE_SIDE = 512 };

typedef struct variant {
    technique technique;
    const char *storage;
    uint32_t joints, weights;
    bool compute, tangents;
    bool unread_outputs; /* no buffer or fragment takes them, so the shader itself must keep them live */
} variant;

/* The benchmark's own main() round the technique's function. */
qs_gl_program variant_program(const variant *v);

typedef struct device {
    qs_gl *gl;
    const user_shaders *shaders;
    bool untuned;
    volatile uint32_t *steps; /* counted up before each compilation, as a sign of life; may be NULL */
    struct cached_program *programs;
    size_t program_count;
} device;

/* Compiles it once. Fails with QS_ERR_UNSUPPORTED if the device lacks a feature or the room, and with QS_ERR_INPUT if
 * a user's shader is at fault. */
GLuint device_program(device *d, const variant *v, qs_error *err);
/* Turns an error that holds a compiler's log into one about the user's file. */
void blame_shader(const technique *c, qs_error *err);
/* Deletes the programs, but for those of the technique `kept`, which may be NULL. The context stays. */
void device_forget_programs(device *d, const char *kept);

typedef struct mesh {
    struct mesh *next;
    layout layout;
    GLuint vertex_array, weight_textures[2];
    GLuint buffers[3]; /* vertices, indices and tangents */
} mesh;

void mesh_bind(const mesh *m);

typedef struct scene {
    device *device;
    const geometry *geometry;
    mesh *meshes;
    qs_transform *poses; /* joint_count for each */
    qs_vec3 *centers;
    uint32_t pose_count;
    GLuint output; /* of skinned vertices */
    size_t output_bytes;
    GLuint framebuffer, renderbuffers[2];
    uint32_t side; /* of those */
} scene;

/* Start a scene as { device, geometry }. Each of these makes what is missing. */
const mesh *scene_mesh(scene *s, layout_options options, qs_error *err);
void scene_need_poses(scene *s, uint32_t count);
void scene_need_output(scene *s, size_t bytes);
void scene_bind_framebuffer(scene *s, uint32_t side);
void scene_release(scene *s);

#endif
