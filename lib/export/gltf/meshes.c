/* Meshes and skins. Every mesh is skinned, rigid ones too, by a skin that lists all the joints in order.
 *
 * A vertex's one position is the blend of its weights' positions. Where the builder left those apart because of a
 * skin's inverse binds, the mesh gets a skin of its own with that residue put back, and is then exact. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "export/gltf/writer.h"
#include "runtime/math/vector.h"

enum { MAT4_FLOATS = 16 };

typedef struct mesh_writer {
    glb_writer *w;
    const qs_skin_residue *residue; /* of the skin in use, which is the last one written */
    uint32_t skin, plain_skin;      /* from 1; 0 until there is one */
    qs_matrix *maps;                /* the residue, by joint */
    qs_arena arena;                 /* for one mesh */
    const qs_mesh_data *mesh;
} mesh_writer;

static const qs_skin_residue *residue_of(const qs_model *model, const qs_mesh_data *mesh)
{
    return qs_model_built(model) ? qs_model_built(model)->residues[mesh - model->meshes] : NULL;
}

static void choose_skin(mesh_writer *m, const qs_skin_residue *residue)
{
    glb_writer *w = m->w;
    uint32_t count = w->model->info.joint_count;
    bool is_written = residue ? residue == m->residue : m->plain_skin != 0;
    m->residue = residue;
    m->skin = residue ? m->skin : m->plain_skin;
    float *columns = is_written ? NULL : qs_glb_alloc(w, &m->arena, count, MAT4_FLOATS * sizeof *columns);
    if (!columns)
        return;
    for (uint32_t joint = 0; joint < count; joint++)
        m->maps[joint] = QS_MATRIX_IDENTITY;
    for (uint32_t slot = 0; residue && slot < residue->count; slot++)
        m->maps[residue->joints[slot]] = residue->maps[slot];
    cJSON *skin = qs_glb_entry(w, &w->skins, ""), *joints = qs_glb_put(w, skin, "joints", cJSON_CreateArray());
    qs_matrix from_file = QS_MATRIX_IDENTITY;
    qs_matrix_invert(&w->axes, &from_file);
    for (size_t joint = 0; joint < count; joint++) {
        qs_matrix bind = qs_matrix_from_transform(w->model->joints[joint].bind), inverse = QS_MATRIX_IDENTITY;
        qs_matrix_invert(&bind, &inverse);
        qs_matrix to_bind = qs_matrix_multiply(&m->maps[joint], &from_file);
        inverse = qs_matrix_multiply(&inverse, &to_bind);
        for (size_t i = 0; i < MAT4_FLOATS; i++)
            columns[MAT4_FLOATS * joint + i] =
                i % 4 < 3 ? (float)inverse.m[i % 4][i / 4] : (float)(i == MAT4_FLOATS - 1);
        qs_glb_number(w, joints, NULL, (double)joint);
    }
    qs_glb_number(w, skin, "inverseBindMatrices",
                  qs_glb_accessor(w, (glb_elements){ columns, count, MAT4_FLOATS, GLTF_FLOAT, 0 }, NULL));
    m->skin = w->skins.count;
    m->plain_skin = residue ? m->plain_skin : m->skin;
}

/* This maps bind space to the file's space. */
static qs_matrix map_of_vertex(const mesh_writer *m, size_t vertex)
{
    const qs_mesh *info = &m->mesh->info;
    if (!m->residue)
        return m->w->axes;
    qs_matrix blend = { 0 }, back = QS_MATRIX_IDENTITY;
    for (uint32_t i = info->weight_starts[vertex]; i < info->weight_starts[vertex + 1]; i++)
        for (int k = 0; k < 12; k++)
            blend.m[k / 4][k % 4] += info->weights[i].weight * m->maps[info->weight_joints[i]].m[k / 4][k % 4];
    qs_matrix_invert(&blend, &back);
    return qs_matrix_multiply(&m->w->axes, &back);
}

static qs_vec3 unit(qs_vec3 v)
{
    float length = sqrtf(qs_dot(v, v));
    return length > 1e-15f && isfinite(length) ? qs_scale(v, 1 / length) : (qs_vec3){ 0, 0, 1 };
}

static cJSON *write_attribute(const mesh_writer *m, cJSON *attributes, const char *key, const void *data,
                              uint32_t width)
{
    cJSON *accessor;
    glb_elements elements = { data, m->mesh->info.vertex_count, width, GLTF_FLOAT, GLTF_ARRAY_BUFFER };
    qs_glb_number(m->w, attributes, key, qs_glb_accessor(m->w, elements, &accessor));
    return accessor;
}

/* A mesh that came without normals goes without them, so that viewers shade it flat, as they did its source. */
static bool has_normals(const qs_mesh *mesh)
{
    return mesh->normals && !mesh->flat;
}

/* Every set that the material reads must be there, even one that the source lacked. */
static void write_uvs(const mesh_writer *m, cJSON *attributes)
{
    const qs_mesh *info = &m->mesh->info;
    uint32_t count = info->uv_set_count ? info->uv_set_count : 1;
    for (uint32_t i = 0; info->surface && i < info->surface->map_count; i++)
        count = info->surface->maps[i].uv_set < count ? count : info->surface->maps[i].uv_set + 1;
    for (uint32_t set = 0; set < count; set++) {
        char key[32];
        snprintf(key, sizeof key, "TEXCOORD_%u", set);
        write_attribute(m, attributes, key, qs_mesh_uvs(info, set), 2);
    }
}

static void write_vertices(mesh_writer *m, cJSON *attributes)
{
    const qs_mesh *info = &m->mesh->info;
    size_t count = info->vertex_count;
    bool has_tangents = has_normals(info) && info->tangents;
    qs_vec3 *positions = qs_glb_alloc(m->w, &m->arena, count, 2 * sizeof *positions);
    float *fours = qs_glb_alloc(m->w, &m->arena, count, 4 * sizeof *fours);
    if (!positions || !fours)
        return;
    qs_vec3 *normals = positions + count;
    for (size_t vertex = 0; vertex < count; vertex++) {
        qs_matrix map = map_of_vertex(m, vertex), for_normals = qs_matrix_for_normals(&map);
        positions[vertex] = qs_matrix_apply(&map, info->positions[vertex], 1);
        if (info->normals)
            normals[vertex] = unit(qs_matrix_apply(&for_normals, info->normals[vertex], 0));
        if (!has_tangents)
            continue;
        const float *given = info->tangents + 4 * vertex;
        qs_vec3 tangent = unit(qs_matrix_apply(&map, (qs_vec3){ given[0], given[1], given[2] }, 0));
        memcpy(fours + 4 * vertex, &tangent, sizeof tangent);
        fours[4 * vertex + 3] = given[3] < 0 ? -1 : 1;
    }
    qs_glb_bounds(m->w, write_attribute(m, attributes, "POSITION", positions, 3), (const float *)positions, count, 3);
    if (has_normals(info))
        write_attribute(m, attributes, "NORMAL", normals, 3);
    if (has_tangents)
        write_attribute(m, attributes, "TANGENT", fours, 4);
    write_uvs(m, attributes);
    for (size_t i = 0; info->colors && i < 4 * count; i++)
        fours[i] = fminf(fmaxf(info->colors[i], 0), 1);
    if (info->colors)
        write_attribute(m, attributes, "COLOR_0", fours, 4);
}

/* Writes each vertex's weights strongest first, since many engines read only the first set. */
static void write_weights(mesh_writer *m, cJSON *attributes)
{
    const qs_mesh *info = &m->mesh->info;
    bool keeps_all = m->w->opts.vertex_form == QS_VERTEX_EXACT;
    size_t count = info->vertex_count, sets = keeps_all && info->max_weights ? (info->max_weights + 3) / 4 : 1;
    uint16_t *joints = qs_glb_alloc(m->w, &m->arena, count, 4 * sets * sizeof *joints);
    float *weights = qs_glb_alloc(m->w, &m->arena, count + 1, 4 * sets * sizeof *weights);
    uint32_t *own_joints = qs_glb_alloc(m->w, &m->arena, 4 * sets, sizeof *own_joints);
    if (!joints || !weights || !own_joints)
        return;
    float *own_weights = weights + 4 * sets * count;
    for (size_t vertex = 0; vertex < count; vertex++) {
        uint32_t used = qs_mesh_strongest(info, (uint32_t)vertex, (uint32_t)(4 * sets), own_joints, own_weights);
        for (size_t i = 0; i < used; i++) {
            size_t place = 4 * (i / 4 * count + vertex) + i % 4;
            joints[place] = (uint16_t)own_joints[i];
            weights[place] = own_weights[i];
        }
        if (used == 0 || !(own_weights[0] > 0))
            weights[4 * vertex] = 1;
    }
    for (size_t set = 0; set < sets; set++) {
        char key[32];
        glb_elements elements = { joints + 4 * set * count, (uint32_t)count, 4, GLTF_UNSIGNED_SHORT,
                                  GLTF_ARRAY_BUFFER };
        snprintf(key, sizeof key, "JOINTS_%zu", set);
        qs_glb_number(m->w, attributes, key, qs_glb_accessor(m->w, elements, NULL));
        snprintf(key, sizeof key, "WEIGHTS_%zu", set);
        write_attribute(m, attributes, key, weights + 4 * set * count, 4);
    }
}

/* A mesh with no triangles gets an empty one, so that its vertices are kept. */
static uint32_t write_triangles(mesh_writer *m)
{
    const qs_mesh *info = &m->mesh->info;
    size_t count = 3 * (size_t)info->triangle_count;
    bool is_short = info->vertex_count <= UINT16_MAX;
    void *indices = qs_glb_alloc(m->w, &m->arena, count + 3, sizeof(uint32_t));
    for (size_t i = 0; indices && i < count; i++) {
        uint32_t vertex = info->triangles[i - i % 3 + (3 - i % 3) % 3];
        if (is_short)
            ((uint16_t *)indices)[i] = (uint16_t)vertex;
        else
            ((uint32_t *)indices)[i] = vertex;
    }
    glb_elements elements = { indices, count ? (uint32_t)count : 3, 1,
                              is_short ? GLTF_UNSIGNED_SHORT : GLTF_UNSIGNED_INT, GLTF_ELEMENT_ARRAY_BUFFER };
    return qs_glb_accessor(m->w, elements, NULL);
}

/* Most targets move few vertices, so all are written as sparse accessors. `moves` has `count` deltas and then a
 * zero. */
static cJSON *write_moves(const mesh_writer *m, cJSON *target, const char *key, const qs_vec3 *moves, uint32_t count,
                          uint32_t index_view)
{
    glb_writer *w = m->w;
    cJSON *accessor = write_attribute(m, target, key, NULL, 3);
    cJSON *sparse = qs_glb_put(w, accessor, "sparse", cJSON_CreateObject());
    qs_glb_number(w, sparse, "count", count);
    cJSON *indices = qs_glb_put(w, sparse, "indices", cJSON_CreateObject());
    qs_glb_number(w, indices, "bufferView", index_view);
    qs_glb_number(w, indices, "componentType", GLTF_UNSIGNED_INT);
    qs_glb_number(w, qs_glb_put(w, sparse, "values", cJSON_CreateObject()), "bufferView",
                  qs_glb_view(w, moves, count * sizeof *moves, 0));
    return accessor;
}

static void write_target(mesh_writer *m, const qs_morph_target *target, cJSON *json)
{
    static const uint32_t FIRST_VERTEX = 0;
    const qs_mesh *info = &m->mesh->info;
    uint32_t count = target->vertex_count ? target->vertex_count : 1;
    qs_vec3 *moves = qs_glb_alloc(m->w, &m->arena, (size_t)count + 1, 3 * sizeof *moves);
    if (!moves)
        return;
    qs_vec3 *normals = moves + count + 1, *tangents = normals + count + 1;
    const qs_vec3 *next = target->moves;
    bool moves_normals = has_normals(info) && target->normal_moves,
         has_tangents = info->tangents && target->tangent_moves;
    for (size_t i = 0; i < target->vertex_count; i++) {
        uint32_t vertex = target->vertices[i];
        qs_matrix map = map_of_vertex(m, vertex), for_normals = qs_matrix_for_normals(&map);
        for (uint32_t k = info->weight_starts[vertex]; k < info->weight_starts[vertex + 1]; k++)
            moves[i] = qs_add(moves[i], qs_scale(*next++, info->weights[k].weight));
        moves[i] = qs_matrix_apply(&map, moves[i], 0);
        if (moves_normals)
            normals[i] = qs_matrix_apply(&for_normals, target->normal_moves[i], 0);
        if (has_tangents) {
            /* On the scale of the tangent as it is written, which has been made of unit length again. */
            qs_vec3 tangent = qs_matrix_apply(&map, *(const qs_vec3 *)(info->tangents + 4 * (size_t)vertex), 0);
            float length = sqrtf(qs_dot(tangent, tangent));
            tangents[i] =
                qs_scale(qs_matrix_apply(&map, target->tangent_moves[i], 0), isnormal(length) ? 1 / length : 0);
        }
    }
    uint32_t view =
        qs_glb_view(m->w, target->vertex_count ? target->vertices : &FIRST_VERTEX, count * sizeof(uint32_t), 0);
    qs_glb_bounds(m->w, write_moves(m, json, "POSITION", moves, count, view), (const float *)moves,
                  (size_t)count + (count < info->vertex_count), 3);
    if (moves_normals)
        write_moves(m, json, "NORMAL", normals, count, view);
    if (has_tangents)
        write_moves(m, json, "TANGENT", tangents, count, view);
}

static void write_primitive(mesh_writer *m, cJSON *primitives, uint32_t material)
{
    glb_writer *w = m->w;
    cJSON *primitive = qs_glb_put(w, primitives, NULL, cJSON_CreateObject());
    cJSON *attributes = qs_glb_put(w, primitive, "attributes", cJSON_CreateObject());
    write_vertices(m, attributes);
    write_weights(m, attributes);
    qs_glb_number(w, primitive, "indices", write_triangles(m));
    qs_glb_number(w, primitive, "material", material);
    cJSON *targets = m->mesh->target_count ? qs_glb_put(w, primitive, "targets", cJSON_CreateArray()) : NULL;
    for (uint32_t i = 0; i < m->mesh->target_count; i++)
        write_target(m, &m->mesh->targets[i], qs_glb_put(w, targets, NULL, cJSON_CreateObject()));
}

/* Starts a node with a mesh, and returns the mesh's array of primitives. */
static cJSON *start_node(mesh_writer *m, cJSON *scene_nodes)
{
    glb_writer *w = m->w;
    const qs_mesh_data *mesh = m->mesh;
    choose_skin(m, residue_of(w->model, mesh));
    cJSON *json = qs_glb_entry(w, &w->meshes, mesh->info.name), *node = qs_glb_entry(w, &w->nodes, mesh->info.name);
    qs_glb_number(w, node, "mesh", w->meshes.count - 1);
    qs_glb_number(w, node, "skin", m->skin - 1);
    qs_glb_number(w, scene_nodes, NULL, w->nodes.count - 1);
    if (mesh->target_count) {
        w->morph_nodes[w->morph_node_count++] = (glb_mesh_node){ mesh, w->nodes.count - 1 };
        cJSON *weights = qs_glb_put(w, json, "weights", cJSON_CreateArray());
        cJSON *names =
            qs_glb_put(w, qs_glb_put(w, json, "extras", cJSON_CreateObject()), "targetNames", cJSON_CreateArray());
        for (uint32_t i = 0; i < mesh->target_count; i++) {
            qs_glb_number(w, weights, NULL, w->model->morphs[mesh->targets[i].morph].rest);
            qs_glb_text(w, names, NULL, w->model->morphs[mesh->targets[i].morph].name);
        }
    }
    return qs_glb_put(w, json, "primitives", cJSON_CreateArray());
}

static bool share_a_node(const qs_model *model, const qs_mesh_data *a, const qs_mesh_data *b)
{
    bool same = a && strcmp(a->info.name, b->info.name) == 0 && a->target_count == b->target_count &&
                residue_of(model, a) == residue_of(model, b);
    for (uint32_t i = 0; same && i < a->target_count; i++)
        same = a->targets[i].morph == b->targets[i].morph;
    return same;
}

void qs_glb_write_meshes(glb_writer *w, cJSON *scene_nodes)
{
    const qs_model *model = w->model;
    const uint32_t *materials = qs_glb_write_materials(w);
    mesh_writer m = { w, .maps = qs_glb_alloc(w, &w->arena, model->info.joint_count, sizeof *m.maps) };
    w->morph_nodes = qs_glb_alloc(w, &w->arena, model->info.mesh_count, sizeof *w->morph_nodes);
    cJSON *primitives = NULL;
    for (uint32_t i = 0; !w->failed && i < model->info.mesh_count; i++) {
        if (model->meshes[i].info.vertex_count == 0)
            continue;
        bool continues = share_a_node(model, m.mesh, &model->meshes[i]);
        m.mesh = &model->meshes[i];
        primitives = continues ? primitives : start_node(&m, scene_nodes);
        write_primitive(&m, primitives, materials[i]);
        qs_arena_release(&m.arena);
    }
}
