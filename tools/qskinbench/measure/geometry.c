#include "qskinbench/measure/geometry.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/shown.h"

void set_bind_weights(geometry_vertex *vertex, const uint32_t *joints, const float *weights, uint32_t count)
{
    uint32_t others = 0;
    vertex->bind_count = 1;
    for (uint32_t i = 1; i < 4; i++) {
        float wanted = i < count ? fmaxf(weights[i], 0) * FULL_WEIGHT : 0;
        vertex->weights[i] = (uint16_t)lrintf(fminf(wanted, (float)(FULL_WEIGHT - others)));
        vertex->joints[i] = (uint16_t)joints[vertex->weights[i] ? i : 0];
        vertex->bind_count = vertex->weights[i] ? i + 1 : vertex->bind_count;
        others += vertex->weights[i];
    }
    vertex->joints[0] = (uint16_t)joints[0];
    vertex->weights[0] = (uint16_t)(FULL_WEIGHT - others);
}

static qs_vec3 apply_map(const float m[6], qs_vec3 p)
{
    return (qs_vec3){ m[0] * p.x + m[1] * p.y + m[4], m[2] * p.x + m[3] * p.y + m[5], 0 };
}

/* A planar model has no bind pose, so its rest pose stands in. A bone that is all but collapsed at rest has no useful
 * inverse, and keeps its own space. */
static void bind_at_rest(qs_transform joint, float rest[6], float inverse[6])
{
    static const float identity[6] = { 1, 0, 0, 1, 0, 0 };
    qs_transform_to_planar(joint, rest);
    float determinant = rest[0] * rest[3] - rest[1] * rest[2];
    if (!(fabsf(determinant) > 0.02f * fmaxf(joint.scale, 0.02f))) {
        memcpy(rest, identity, sizeof identity);
        determinant = 1;
    }
    inverse[0] = rest[3] / determinant;
    inverse[1] = -rest[1] / determinant;
    inverse[2] = -rest[2] / determinant;
    inverse[3] = rest[0] / determinant;
    inverse[4] = -(inverse[0] * rest[4] + inverse[1] * rest[5]);
    inverse[5] = -(inverse[2] * rest[4] + inverse[3] * rest[5]);
}

static qs_vec3 weighted_position(const qs_weight *weights, uint32_t count)
{
    qs_vec3 sum = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        sum.x += weights[i].weight * weights[i].position.x;
        sum.y += weights[i].weight * weights[i].position.y;
        sum.z += weights[i].weight * weights[i].position.z;
    }
    return sum;
}

static void add_draw(geometry *s, const qs_draw *draw, float (*rests)[6])
{
    const qs_mesh *mesh = draw->mesh;
    shown_mesh shown = shown_mesh_of(s->character->instance, draw);
    /* Morphs may have moved it, even at rest. */
    bool in_bind_pose = mesh->positions && draw->weights == mesh->weights;
    for (uint32_t i = 0; i < mesh->weight_count; i++) {
        qs_weight *weight = &s->weights[s->weight_count + i];
        *weight = shown.weights[i];
        s->weight_joints[s->weight_count + i] = mesh->weight_joints[i];
        if (rests)
            weight->position = apply_map(rests[mesh->weight_joints[i]], weight->position);
    }
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        geometry_vertex *vertex = &s->vertices[draw->first_vertex + i];
        vertex->first_weight = s->weight_count + mesh->weight_starts[i];
        vertex->weight_count = mesh->weight_starts[i + 1] - mesh->weight_starts[i];
        vertex->normal = mesh->normals ? shown.normals[i] : (qs_vec3){ 0, 0, 1 };
        if (s->tangents) {
            const float *tangent = shown.tangents + 4 * (size_t)i;
            vertex->tangent = (qs_vec3){ tangent[0], tangent[1], tangent[2] };
            vertex->tangent_sign = tangent[3];
        }
        vertex->position = in_bind_pose ? mesh->positions[i]
                                        : weighted_position(s->weights + vertex->first_weight, vertex->weight_count);
        uint32_t joints[4] = { 0 };
        float weights[4];
        set_bind_weights(vertex, joints, weights, qs_mesh_strongest(mesh, i, 4, joints, weights));
    }
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        s->triangles[3 * (size_t)s->triangle_count + i] = draw->first_vertex + mesh->triangles[i];
    s->triangle_count += mesh->triangle_count;
    s->weight_count += mesh->weight_count;
    shown_mesh_free(&shown);
}

geometry geometry_from_character(const character *a)
{
    const qs_model_info *info = qs_model_describe(a->model);
    qs_instance_pose(a->instance, QS_REST, 0, 0, NULL);
    size_t triangles = 0, weights = 0;
    for (uint32_t i = 0; i < qs_instance_draw_count(a->instance); i++) {
        triangles += qs_instance_draw(a->instance, i)->mesh->triangle_count;
        weights += qs_instance_draw(a->instance, i)->mesh->weight_count;
    }
    geometry s = { .character = a,
                   .joint_count = info->joint_count,
                   .vertex_count = qs_instance_vertex_count(a->instance),
                   .triangles = must_allocate(3 * triangles, sizeof *s.triangles),
                   .weights = must_allocate(weights, sizeof *s.weights),
                   .weight_joints = must_allocate(weights, sizeof *s.weight_joints),
                   .diagonal = info->diagonal,
                   .tangents = a->tangents,
                   .y_up = info->flags & QS_MODEL_Y_UP };
    s.vertices = must_allocate(s.vertex_count, sizeof *s.vertices);

    float(*rests)[6] = NULL;
    if (info->flags & QS_MODEL_PLANAR) {
        rests = must_allocate(s.joint_count, sizeof *rests);
        s.rest_inverses = must_allocate(s.joint_count, sizeof *s.rest_inverses);
        for (uint32_t i = 0; i < s.joint_count; i++)
            bind_at_rest(qs_instance_palette(a->instance)[i], rests[i], s.rest_inverses[i]);
    }
    for (uint32_t i = 0; i < qs_instance_draw_count(a->instance); i++)
        add_draw(&s, qs_instance_draw(a->instance, i), rests);
    free(rests);
    return s;
}

void geometry_release(geometry *s)
{
    free(s->vertices);
    free(s->triangles);
    free(s->weights);
    free(s->weight_joints);
    free(s->rest_inverses);
    *s = (geometry){ 0 };
}

static qs_transform after_rest_inverse(qs_transform joint, const float inverse[6])
{
    float m[6];
    qs_transform_to_planar(joint, m);
    qs_vec3 origin = apply_map(m, (qs_vec3){ inverse[4], inverse[5], 0 });
    return qs_transform_from_planar(
        (float[6]){ m[0] * inverse[0] + m[1] * inverse[2], m[0] * inverse[1] + m[1] * inverse[3],
                    m[2] * inverse[0] + m[3] * inverse[2], m[2] * inverse[1] + m[3] * inverse[3], origin.x, origin.y });
}

/* No two joints are alike, so a device that reads the wrong one gives a wrong vertex. */
static qs_transform made_up_joint(uint32_t joint, uint32_t instance)
{
    float seed = (float)joint + 0.37f * (float)instance;
    return (qs_transform){ qs_quat_exp((qs_vec3){ 0.3f * sinf(seed), 0.3f * cosf(1.7f * seed), 0.2f }),
                           { sinf(2.3f * seed), cosf(0.9f * seed), sinf(0.013f * seed) },
                           1 };
}

/* With no clip every palette would be the identity, which any shader gets right. So each joint is turned a little. */
static qs_transform swayed(qs_transform joint, qs_vec3 pivot, qs_quat turn, bool planar)
{
    if (planar)
        turn = qs_quat_exp((qs_vec3){ 0, 0, turn.x });
    turn = qs_quat_slerp((qs_quat){ 0, 0, 0, 1 }, turn, 0.3f);
    qs_vec3 moved = qs_quat_rotate(turn, pivot);
    return qs_transform_compose((qs_transform){ turn, { pivot.x - moved.x, pivot.y - moved.y, pivot.z - moved.z }, 1 },
                                joint);
}

void geometry_pose(const geometry *s, uint32_t instance, qs_transform *palette)
{
    const character *a = s->character;
    if (!a) {
        for (uint32_t i = 0; i < s->joint_count; i++)
            palette[i] = made_up_joint(i, instance);
        return;
    }
    qs_instance_pose(a->instance, a->clip, character_time(a, instance), 0, NULL);
    uint32_t own_joints = qs_model_describe(a->model)->joint_count;
    for (uint32_t i = 0; i < s->joint_count; i++) {
        qs_transform joint = qs_instance_palette(a->instance)[i % own_joints];
        palette[i] = s->rest_inverses ? after_rest_inverse(joint, s->rest_inverses[i % own_joints]) : joint;
        if (a->clip == QS_REST)
            palette[i] = swayed(palette[i], qs_instance_joints(a->instance)[i % own_joints].translation,
                                made_up_joint(i % own_joints, instance).rotation, s->rest_inverses != NULL);
    }
}

bool geometry_mirrors(const geometry *s)
{
    enum { POSES_TRIED = 64 };
    qs_transform *palette = must_allocate(s->joint_count, sizeof *palette);
    bool mirrors = false;
    for (uint32_t pose = 0; pose < POSES_TRIED && !mirrors; pose++) {
        geometry_pose(s, pose, palette);
        FOR_ITEMS (const qs_transform, joint, palette, s->joint_count)
            mirrors |= joint->scale < 0;
    }
    free(palette);
    return mirrors;
}
