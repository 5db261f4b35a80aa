/* What the GPU rows of one group share: a geometry's meshes and poses, and the buffers and targets that they write. */
#ifndef QSKINBENCH_SCENE_H
#define QSKINBENCH_SCENE_H

#include "qskinbench/device/device.h"

typedef struct mesh {
    struct mesh *next;
    layout layout;
    handle on_device;
} mesh;

typedef enum surface {
    BUFFER_SKINNED,  /* what a compute or feedback pass writes */
    BUFFER_PREVIOUS, /* the same in the previous pose */
    BUFFER_CAPTURED, /* the outputs of any other pass, while it is checked */
    TARGET_COLOR,
    TARGET_SHADOW, /* there is one for each shadow map, from this on */
} surface;

/* Start from { device, geometry }. */
typedef struct scene {
    device *device;
    const geometry *geometry;
    mesh *meshes;
    qs_transform *poses; /* a palette for each, moved so that the pose has its middle where the bind pose has */
    uint32_t pose_count;
    qs_vec3 middle; /* it is set with the first pose */
    struct made_surface *surfaces;
    size_t surface_count;
} scene;

/* Each of these makes what is missing. What they return lasts as long as the scene. */
const mesh *scene_mesh(scene *s, layout_options options, qs_error *err);
/* `size` is the least bytes of a buffer, or the side of a target. */
handle scene_surface(scene *s, surface kind, size_t size, qs_error *err);
/* This may move the poses. */
void scene_need_poses(scene *s, uint32_t count);
void scene_release(scene *s);

#endif
