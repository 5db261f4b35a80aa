#include "qskinbench/measure/scene.h"

#include <math.h>
#include <stdlib.h>

#include "qskinbench/measure/reference.h"

enum { FRAMING_VERTICES = 64 }; /* enough to find the middle of a pose */

struct made_surface {
    surface kind;
    size_t size;
    handle on_device;
};

const mesh *scene_mesh(scene *s, layout_options options, qs_error *err)
{
    if (options.max_joints > s->geometry->joint_count)
        options.max_joints = s->geometry->joint_count;
    for (const mesh *m = s->meshes; m; m = m->next) {
        const layout_options *made = &m->layout.options;
        if (made->exact == options.exact && made->triangles == options.triangles &&
            made->fewest_draws == options.fewest_draws && made->max_joints == options.max_joints)
            return m;
    }
    mesh *m = must_allocate(1, sizeof *m);
    if (layout_build(&m->layout, s->geometry, options, err))
        m->on_device = s->device->api->make_mesh(s->device, &m->layout, err);
    if (!m->on_device) {
        layout_release(&m->layout);
        free(m);
        return NULL;
    }
    m->next = s->meshes;
    s->meshes = m;
    return m;
}

handle scene_surface(scene *s, surface kind, size_t size, qs_error *err)
{
    bool is_buffer = kind < TARGET_COLOR;
    FOR_ITEMS (const struct made_surface, made, s->surfaces, s->surface_count)
        if (made->kind == kind && (is_buffer ? made->size >= size : made->size == size))
            return made->on_device;
    const device_api *api = s->device->api;
    handle made = is_buffer ? api->make_buffer(s->device, size, err)
                            : api->make_target(s->device, (uint32_t)size, kind >= TARGET_SHADOW, err);
    if (made)
        *APPEND(s->surfaces, s->surface_count) = (struct made_surface){ kind, size, made };
    return made;
}

/* With no palette, it is the middle of the bind pose. */
static qs_vec3 middle_of(const geometry *g, const qs_transform *palette)
{
    double low[3] = { INFINITY, INFINITY, INFINITY }, high[3] = { -INFINITY, -INFINITY, -INFINITY };
    for (uint32_t v = 0; v < g->vertex_count; v += g->vertex_count / FRAMING_VERTICES + 1) {
        qs_vec3 bound = g->vertices[v].position;
        skinned point =
            palette ? skin_bind_form(&g->vertices[v], palette) : (skinned){ .position = { bound.x, bound.y, bound.z } };
        for (int i = 0; i < 3; i++) {
            low[i] = fmin(low[i], point.position[i]);
            high[i] = fmax(high[i], point.position[i]);
        }
    }
    return (qs_vec3){ (float)(low[0] + high[0]) / 2, (float)(low[1] + high[1]) / 2, (float)(low[2] + high[2]) / 2 };
}

/* A clip may carry its character away. It is brought back in its palette, so that a draw needs nothing else to place
 * it, and the passthrough's bind pose covers about the same pixels. */
void scene_need_poses(scene *s, uint32_t count)
{
    if (count <= s->pose_count)
        return;
    const geometry *g = s->geometry;
    s->middle = middle_of(g, NULL);
    s->poses = must_exist(reallocarray(s->poses, (size_t)count * g->joint_count, sizeof *s->poses));
    for (; s->pose_count < count; s->pose_count++) {
        qs_transform *palette = s->poses + (size_t)s->pose_count * g->joint_count;
        geometry_pose(g, s->pose_count, palette);
        qs_vec3 middle = middle_of(g, palette);
        FOR_ITEMS (qs_transform, joint, palette, g->joint_count) {
            joint->translation.x += s->middle.x - middle.x;
            joint->translation.y += s->middle.y - middle.y;
            joint->translation.z += s->middle.z - middle.z;
        }
    }
}

void scene_release(scene *s)
{
    while (s->meshes) {
        mesh *m = s->meshes;
        s->meshes = m->next;
        s->device->api->release(s->device, m->on_device);
        layout_release(&m->layout);
        free(m);
    }
    FOR_ITEMS (const struct made_surface, made, s->surfaces, s->surface_count)
        s->device->api->release(s->device, made->on_device);
    free(s->surfaces);
    free(s->poses);
}
