/* One mesh: its positions, triangles, normals and morph targets, checked and moved into bind space. */
#include <string.h>

#include "runtime/build/builder.h"
#include "runtime/math/vector.h"

#define LANES 4
#include "runtime/math/lanes.h"

typedef struct mesh_builder {
    qs_builder *b;
    qs_part part;
    const qs_mesh_desc *given;
    qs_mesh_data *mesh;
    qs_binding *binding;
    qs_matrix for_normals; /* of the binding's shared map */
    const qs_slot_weight *slot_weights;
} mesh_builder;

static qs_vec3 vector_at(const float *floats, size_t index, size_t width)
{
    return floats ? (qs_vec3){ floats[width * index], floats[width * index + 1], floats[width * index + 2] }
                  : (qs_vec3){ 0, 0, 0 };
}

/* A map in float, for the loops over every vertex. */
typedef struct columns {
    lanes x, y, z, w;
} columns;

static columns columns_of(const qs_matrix *a)
{
    lanes c[4];
    for (int i = 0; i < 4; i++)
        c[i] = (lanes){ (float)a->m[0][i], (float)a->m[1][i], (float)a->m[2][i], 0 };
    return (columns){ c[0], c[1], c[2], c[3] };
}

static inline lanes apply_columns(const columns *c, const float *v)
{
    return c->x * v[0] + c->y * v[1] + c->z * v[2] + c->w;
}

/* Returns 0 for a vector with no usable direction. */
static float inverse_length(qs_vec3 v)
{
    double length = sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
    return length > 1e-30 && length < 1e30 ? (float)(1 / length) : 0;
}

static const qs_matrix *map_of_weight(const mesh_builder *m, uint32_t weight)
{
    return m->binding->agrees ? &m->binding->shared : &m->binding->maps[m->slot_weights[weight].slot];
}

static bool place_weights(const mesh_builder *m)
{
    qs_mesh *info = &m->mesh->info;
    uint32_t *joints = qs_keep_raw(m->b->loader, info->weight_count, sizeof *joints);
    qs_weight *weights = joints ? qs_keep_raw(m->b->loader, info->weight_count, sizeof *weights) : NULL;
    if (!weights)
        return false;
    info->weights = m->mesh->weights = weights;
    info->weight_joints = joints;
    const columns shared = columns_of(&m->binding->shared);
    const qs_binding binding = *m->binding;
    const qs_slot_weight *slot_weights = m->slot_weights;
    const float *given = m->given->positions;
    const uint32_t *starts = info->weight_starts;
    lane_bits usable = { -1, -1, -1, -1 };
    /* A single loop over the weights avoids an inner loop, whose end would be hard to predict. */
    for (size_t i = 0, vertex = 0, count = info->weight_count; i < count; i++, vertex += i == starts[vertex + 1]) {
        lanes p = apply_columns(&shared, given + 3 * vertex);
        if (!binding.agrees) {
            qs_vec3 own = qs_matrix_apply(&binding.maps[slot_weights[i].slot], vector_at(given, vertex, 3), 1);
            p = (lanes){ own.x, own.y, own.z, 0 };
        }
        usable &= p * p <= splat(QS_MAX_COORDINATE * QS_MAX_COORDINATE);
        p[3] = slot_weights[i].weight;
        store(&weights[i], p);
        joints[i] = binding.joints[slot_weights[i].slot];
    }
    for (size_t vertex = 0; !(usable[0] & usable[1] & usable[2]) && vertex < info->vertex_count; vertex++)
        for (uint32_t i = starts[vertex]; i < starts[vertex + 1]; i++)
            if (qs_first_unusable((const float *)&weights[i], 3) < 3)
                return qs_build_reject(m->b, m->part, "the position of vertex %zu " QS_UNUSABLE, vertex);
    return true;
}

/* Fronts become clockwise in bind space. A map that mirrors has already made them so. */
static bool copy_triangles(const mesh_builder *m)
{
    size_t count = 3 * (size_t)m->given->triangle_count;
    uint32_t *triangles = qs_keep_raw(m->b->loader, m->given->triangle_count, 3 * sizeof *triangles);
    if (!triangles)
        return false;
    size_t second = qs_matrix_determinant(&m->binding->shared) < 0 ? 1 : 2;
    for (size_t first = 0; first < count; first += 3) {
        const uint32_t *corners = m->given->triangles + first;
        uint32_t most = corners[0] > corners[1] ? corners[0] : corners[1];
        most = most > corners[2] ? most : corners[2];
        if (most >= m->given->vertex_count)
            return qs_build_reject(m->b, m->part, "triangle %zu has the index %u, but there are %u vertices", first / 3,
                                   most, m->given->vertex_count);
        triangles[first] = corners[0];
        triangles[first + 1] = corners[second];
        triangles[first + 2] = corners[3 - second];
    }
    m->mesh->info.triangles = triangles;
    return true;
}

/* A vertex has one normal, so where its weights' maps differ it takes their blend. */
static qs_matrix map_of_vertex(const mesh_builder *m, size_t vertex)
{
    if (m->binding->agrees)
        return m->binding->shared;
    const qs_mesh *info = &m->mesh->info;
    qs_matrix sum = { 0 };
    for (uint32_t i = info->weight_starts[vertex]; i < info->weight_starts[vertex + 1]; i++)
        for (int k = 0; k < 9; k++)
            sum.m[k / 3][k % 3] += info->weights[i].weight * map_of_weight(m, i)->m[k / 3][k % 3];
    return sum;
}

static qs_vec3 turn_normal(const mesh_builder *m, size_t vertex, const float *normals)
{
    if (m->binding->agrees)
        return qs_matrix_apply(&m->for_normals, vector_at(normals, vertex, 3), 0);
    qs_matrix map = map_of_vertex(m, vertex), for_normals = qs_matrix_for_normals(&map);
    return qs_matrix_apply(&for_normals, vector_at(normals, vertex, 3), 0);
}

/* A normal that was given with no direction takes that of a face at its vertex. */
static void repair_normals(const mesh_builder *m, qs_vec3 *normals)
{
    const qs_mesh *info = &m->mesh->info;
    for (size_t i = 0; i < 3 * (size_t)info->triangle_count; i++) {
        qs_vec3 *normal = &normals[info->triangles[i]], p[3];
        if (qs_dot(*normal, *normal) > 0)
            continue;
        for (size_t corner = 0; corner < 3; corner++)
            p[corner] = info->weights[info->weight_starts[info->triangles[i - i % 3 + corner]]].position;
        qs_vec3 face = qs_cross(qs_subtract(p[2], p[0]), qs_subtract(p[1], p[0]));
        *normal = qs_scale(face, inverse_length(face));
    }
    for (size_t vertex = 0; vertex < info->vertex_count; vertex++)
        if (!(qs_dot(normals[vertex], normals[vertex]) > 0))
            normals[vertex] = (qs_vec3){ 0, 0, 1 };
}

static bool copy_normals(const mesh_builder *m)
{
    qs_vec3 *normals = qs_keep_raw(m->b->loader, m->given->vertex_count, sizeof *normals);
    if (!normals)
        return false;
    bool all_usable = true;
    columns shared = columns_of(&m->for_normals);
    for (size_t vertex = 0; vertex < m->given->vertex_count; vertex++) {
        lanes turned = apply_columns(&shared, m->given->normals + 3 * vertex);
        qs_vec3 normal = m->binding->agrees ? (qs_vec3){ turned[0], turned[1], turned[2] }
                                            : turn_normal(m, vertex, m->given->normals);
        float squared = qs_dot(normal, normal);
        bool usable = squared > 1e-36f && squared < 1e36f;
        normals[vertex] = usable ? qs_scale(normal, 1 / sqrtf(squared)) : (qs_vec3){ 0, 0, 0 };
        all_usable &= usable;
    }
    if (!all_usable)
        repair_normals(m, normals);
    m->mesh->info.normals = normals;
    return true;
}

static bool copy_tangents(const mesh_builder *m)
{
    float *tangents = qs_keep_raw(m->b->loader, m->given->vertex_count, 4 * sizeof *tangents);
    if (!tangents)
        return false;
    bool mirrors = qs_matrix_determinant(&m->binding->shared) < 0;
    for (size_t vertex = 0; vertex < m->given->vertex_count; vertex++) {
        qs_matrix map = map_of_vertex(m, vertex);
        qs_vec3 tangent = qs_matrix_apply(&map, vector_at(m->given->tangents, vertex, 4), 0);
        if (inverse_length(tangent) == 0) {
            qs_vec3 normal = m->mesh->info.normals[vertex];
            tangent = qs_cross(normal, fabsf(normal.x) < 0.5f ? (qs_vec3){ 1, 0, 0 } : (qs_vec3){ 0, 1, 0 });
        }
        tangent = qs_scale(tangent, inverse_length(tangent));
        memcpy(&tangents[4 * vertex], &tangent, sizeof tangent);
        tangents[4 * vertex + 3] = (m->given->tangents[4 * vertex + 3] < 0) != mirrors ? -1 : 1;
    }
    m->mesh->info.tangents = tangents;
    return true;
}

static bool is_moved(const float *deltas, size_t vertex)
{
    return deltas && (deltas[3 * vertex] != 0 || deltas[3 * vertex + 1] != 0 || deltas[3 * vertex + 2] != 0);
}

/* Takes a morph's normal delta into bind space, scaled as the unit normal that it is added to was. */
static qs_vec3 turn_normal_delta(const mesh_builder *m, size_t vertex, const float *deltas)
{
    qs_vec3 delta = qs_scale(turn_normal(m, vertex, deltas), inverse_length(turn_normal(m, vertex, m->given->normals)));
    return qs_first_unusable((const float *)&delta, 3) == 3 ? delta : (qs_vec3){ 0, 0, 0 };
}

static qs_vec3 turn_tangent_delta(const mesh_builder *m, size_t vertex, const float *deltas)
{
    qs_matrix map = map_of_vertex(m, vertex);
    qs_vec3 tangent = qs_matrix_apply(&map, vector_at(m->given->tangents, vertex, 4), 0);
    qs_vec3 delta = qs_scale(qs_matrix_apply(&map, vector_at(deltas, vertex, 3), 0), inverse_length(tangent));
    return qs_first_unusable((const float *)&delta, 3) == 3 ? delta : (qs_vec3){ 0, 0, 0 };
}

static bool copy_target(const mesh_builder *m, uint32_t index, qs_morph_target *target)
{
    const qs_target_desc *given = &m->given->targets[index];
    const qs_mesh *info = &m->mesh->info;
    const float *normals = info->normals ? given->normals : NULL, *tangents = info->tangents ? given->tangents : NULL;
    if (given->morph >= m->b->desc->morph_count)
        return qs_build_reject(m->b, m->part, "target %u is for morph %u, but there are %u", index, given->morph,
                               m->b->desc->morph_count);
    size_t vertex_count = 0, delta_count = 0;
    for (size_t vertex = 0; (given->positions || normals || tangents) && vertex < info->vertex_count; vertex++)
        if (is_moved(given->positions, vertex) || is_moved(normals, vertex) || is_moved(tangents, vertex)) {
            vertex_count++;
            delta_count += info->weight_starts[vertex + 1] - info->weight_starts[vertex];
        }
    uint32_t *vertices = qs_keep_raw(m->b->loader, vertex_count, sizeof *vertices);
    qs_vec3 *deltas =
        vertices ? qs_keep_raw(m->b->loader, delta_count + (!!normals + !!tangents) * vertex_count, sizeof *deltas)
                 : NULL;
    if (!deltas)
        return false;
    qs_vec3 *normal_deltas = normals ? deltas + delta_count : NULL;
    qs_vec3 *tangent_deltas = tangents ? deltas + delta_count + (normals ? vertex_count : 0) : NULL;
    *target =
        (qs_morph_target){ given->morph, (uint32_t)vertex_count, vertices, deltas, normal_deltas, tangent_deltas };
    for (size_t vertex = 0, done = 0; done < vertex_count; vertex++) {
        if (!is_moved(given->positions, vertex) && !is_moved(normals, vertex) && !is_moved(tangents, vertex))
            continue;
        for (uint32_t i = info->weight_starts[vertex]; i < info->weight_starts[vertex + 1]; i++, deltas++) {
            *deltas = qs_matrix_apply(map_of_weight(m, i), vector_at(given->positions, vertex, 3), 0);
            if (qs_first_unusable((const float *)deltas, 3) < 3)
                return qs_build_reject(m->b, m->part, "target %u's move of vertex %zu " QS_UNUSABLE, index, vertex);
        }
        if (normal_deltas)
            normal_deltas[done] = turn_normal_delta(m, vertex, normals);
        if (tangent_deltas)
            tangent_deltas[done] = turn_tangent_delta(m, vertex, tangents);
        vertices[done++] = (uint32_t)vertex;
    }
    return true;
}

static bool copy_targets(const mesh_builder *m)
{
    qs_morph_target *targets = qs_keep(m->b->loader, m->given->target_count, sizeof *targets);
    for (uint32_t i = 0; targets && i < m->given->target_count; i++)
        if (!copy_target(m, i, &targets[i]))
            return false;
    m->mesh->targets = targets;
    m->mesh->target_count = m->given->target_count;
    return targets != NULL;
}

bool qs_build_mesh(qs_builder *b, uint32_t index, const qs_slot_weight *slot_weights)
{
    const qs_mesh_desc *given = &b->desc->meshes[index];
    qs_binding rigid = { .count = 1, .agrees = true };
    mesh_builder m = {
        b, { QS_PART_MESH, index, 0 }, given, &b->model->meshes[index], .binding = &rigid, .slot_weights = slot_weights
    };
    if (given->skin < 0) {
        rigid.joints = &b->joint_of[given->joint];
        qs_matrix bind = qs_matrix_from_transform(b->model->joints[*rigid.joints].bind);
        qs_matrix stretch = qs_matrix_from_scales(b->folds[*rigid.joints].stretch);
        rigid.shared = qs_matrix_multiply(&bind, &stretch);
    } else {
        m.binding = &b->skins[given->skin];
    }
    m.for_normals = qs_matrix_for_normals(&m.binding->shared);
    if ((given->vertex_count && !given->positions) || (given->triangle_count && !given->triangles))
        return qs_build_reject(b, m.part, "its positions or its triangles are missing");
    qs_mesh *info = &m.mesh->info;
    info->vertex_count = given->vertex_count;
    info->triangle_count = given->triangle_count;
    bool has_normals = given->normals && !(b->loader->opts.flags & QS_LOAD_NO_NORMALS);
    return qs_build_surface(b, index) && place_weights(&m) && copy_triangles(&m) &&
           (!has_normals || copy_normals(&m)) && (!has_normals || !given->tangents || copy_tangents(&m)) &&
           copy_targets(&m);
}
