/* A mesh's primitives: their attributes, triangles, weights and morph targets. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "import/gltf/reader.h"
#include "runtime/model/material.h"

/* Returns `reference`, or NULL if its accessor does not fit the vertices. A longer one is taken only if its elements
 * are in the file, since a few bytes could otherwise claim any number of zeros. */
static const cJSON *fitting(gltf_document *doc, const cJSON *reference, const qs_mesh_desc *part)
{
    uint32_t count = qs_gltf_count(doc, reference);
    if (!reference || doc->json.failed)
        return NULL;
    bool has_view = qs_json_get(doc->accessors.items[reference->valueint], "bufferView");
    if (count == part->vertex_count || (count > part->vertex_count && has_view))
        return reference;
    qs_json_complain(&doc->json, reference, "accessors[%d] has %u elements, but there are %u vertices",
                     reference->valueint, count, part->vertex_count);
    return NULL;
}

static const float *read_floats(gltf_document *doc, const cJSON *reference, uint32_t width, const qs_mesh_desc *part)
{
    const gltf_array *array = qs_gltf_floats(doc, fitting(doc, reference, part), width, 0);
    return array ? array->floats : NULL;
}

static const cJSON *numbered(const cJSON *attributes, const char *name, uint32_t number)
{
    char key[32];
    snprintf(key, sizeof key, "%s_%u", name, number);
    return qs_json_get(attributes, key);
}

/* A set that is missing before a later one, which the specification forbids, becomes the first that is there. */
static void read_uvs(gltf_document *doc, const cJSON *attributes, qs_mesh_desc *part)
{
    static const char PREFIX[] = "TEXCOORD_";
    const float *found[QS_MOST_UV_SETS] = { 0 }, *first = NULL;
    FOR_EACH (&doc->json, item, attributes, QS_JSON_ANY) {
        bool is_set = strncmp(item->string, PREFIX, strlen(PREFIX)) == 0 && !cJSON_IsNull(item);
        unsigned long set = is_set ? strtoul(item->string + strlen(PREFIX), NULL, 10) : QS_MOST_UV_SETS;
        if (set >= QS_MOST_UV_SETS)
            continue;
        qs_json_attempt attempt;
        qs_json_try(&doc->json, &attempt);
        found[set] = read_floats(doc, item, 2, part);
        if (qs_json_forgive(&doc->json, &attempt, set > 0))
            qs_json_warn(&doc->json, NULL, "%s; that set is left out", attempt.fault.message);
        if (found[set] && set >= part->uv_set_count)
            part->uv_set_count = (uint32_t)set + 1;
    }
    for (uint32_t set = 0; !first && set < part->uv_set_count; set++)
        first = found[set];
    const float **sets = qs_json_scratch(&doc->json, part->uv_set_count, sizeof *sets);
    for (uint32_t set = 0; sets && set < part->uv_set_count; set++)
        sets[set] = found[set] ? found[set] : first;
    part->uv_sets = sets;
}

static void read_colors(gltf_document *doc, const cJSON *reference, qs_mesh_desc *part)
{
    const gltf_array *given = qs_gltf_floats(doc, fitting(doc, reference, part), 3, GLTF_OR_WIDER | GLTF_FRACTIONS);
    bool lacks_alpha = given && given->width == 3;
    float *colors = lacks_alpha ? qs_json_scratch(&doc->json, part->vertex_count, 4 * sizeof *colors) : NULL;
    for (size_t i = 0; colors && i < 4 * (size_t)part->vertex_count; i++)
        colors[i] = i % 4 < 3 ? given->floats[i - i / 4] : 1;
    part->colors = given && !lacks_alpha ? given->floats : colors;
}

static void read_tangents(gltf_document *doc, const cJSON *reference, qs_mesh_desc *part)
{
    const gltf_array *given = qs_gltf_floats(doc, fitting(doc, reference, part), 3, GLTF_OR_WIDER);
    if (given && given->width == 3)
        qs_json_warn(&doc->json, reference, "it is left out: tangents need a fourth component, for their handedness");
    part->tangents = given && given->width == 4 ? given->floats : NULL;
}

/* The builder takes all of a vertex's sets side by side. */
static void read_weights(gltf_document *doc, const cJSON *attributes, qs_mesh_desc *part)
{
    enum { MOST_SETS = 1024, SET_BYTES = 16 };
    size_t sets = 0;
    while (sets <= MOST_SETS &&
           (numbered(attributes, "JOINTS", (uint32_t)sets) || numbered(attributes, "WEIGHTS", (uint32_t)sets)))
        sets++;
    if (sets > MOST_SETS)
        qs_json_error(&doc->json, QS_ERR_UNSUPPORTED, attributes, "there are more than %d sets of weights", MOST_SETS);
    uint32_t *all_joints = sets > 1 ? qs_json_scratch(&doc->json, part->vertex_count, sets * SET_BYTES) : NULL;
    float *all_weights = sets > 1 ? qs_json_scratch(&doc->json, part->vertex_count, sets * SET_BYTES) : NULL;
    part->weights_per_vertex = (uint32_t)(4 * sets);
    for (uint32_t set = 0; !doc->json.failed && set < sets; set++) {
        const cJSON *joint_index = numbered(attributes, "JOINTS", set),
                    *weight_index = numbered(attributes, "WEIGHTS", set);
        if (!joint_index || !weight_index)
            qs_json_complain(&doc->json, attributes, "JOINTS_%u and WEIGHTS_%u must come together", set, set);
        const gltf_array *joints = qs_gltf_integers(doc, fitting(doc, joint_index, part), 4);
        const gltf_array *weights = qs_gltf_floats(doc, fitting(doc, weight_index, part), 4, GLTF_FRACTIONS);
        if (!joints || !weights)
            return;
        for (size_t vertex = 0; all_joints && all_weights && vertex < part->vertex_count; vertex++) {
            memcpy(all_joints + 4 * (vertex * sets + set), joints->integers + 4 * vertex, SET_BYTES);
            memcpy(all_weights + 4 * (vertex * sets + set), weights->floats + 4 * vertex, SET_BYTES);
        }
        part->joints = all_joints ? all_joints : joints->integers;
        part->weights = all_weights ? all_weights : weights->floats;
    }
}

static void read_triangles(gltf_document *doc, const cJSON *reference, uint32_t mode, qs_mesh_desc *part)
{
    const gltf_array *indices = qs_gltf_integers(doc, reference, 1);
    if (indices && mode == GLTF_TRIANGLES) {
        part->triangles = indices->integers;
        return;
    }
    uint32_t *triangles = qs_json_scratch(&doc->json, part->triangle_count, 3 * sizeof *triangles);
    for (uint32_t i = 0; triangles && i < part->triangle_count; i++) {
        const uint32_t corners[][3] = { { 3 * i, 3 * i + 1, 3 * i + 2 },
                                        { i, i + 1 + i % 2, i + 2 - i % 2 },
                                        { i + 1, i + 2, 0 } };
        for (size_t k = 0; k < 3; k++) {
            uint32_t corner = corners[mode - GLTF_TRIANGLES][k];
            triangles[3 * (size_t)i + k] = indices ? indices->integers[corner] : corner;
        }
    }
    part->triangles = triangles;
}

/* Early VRM exporters write -1 for what a target does not move. */
static const float *read_moves(gltf_document *doc, const cJSON *target, const char *key, const qs_mesh_desc *part)
{
    const cJSON *reference = qs_json_get(target, key);
    return reference && reference->valueint == -1 ? NULL : read_floats(doc, reference, 3, part);
}

static void read_targets(gltf_document *doc, const cJSON *primitive, qs_mesh_desc *part)
{
    gltf_list list;
    qs_target_desc *targets = qs_gltf_list(doc, primitive, "targets", &list)
                                  ? qs_json_scratch(&doc->json, list.count, sizeof *targets)
                                  : NULL;
    for (uint32_t i = 0; targets && i < list.count; i++)
        targets[i] = (qs_target_desc){ sizeof *targets, i, read_moves(doc, list.items[i], "POSITION", part),
                                       read_moves(doc, list.items[i], "NORMAL", part),
                                       read_moves(doc, list.items[i], "TANGENT", part) };
    part->targets = targets;
    part->target_count = targets ? list.count : 0;
}

/* Before anything is read, since an accessor needs no data to claim a count. */
static bool count_primitive(gltf_reader *r, const cJSON *json, const cJSON *position, uint32_t mode, qs_mesh_desc *part)
{
    qs_json *in = &r->doc.json;
    const cJSON *indices = qs_json_get(json, "indices");
    part->vertex_count = qs_gltf_count(&r->doc, position);
    uint32_t corners = indices ? qs_gltf_count(&r->doc, indices) : part->vertex_count;
    part->triangle_count = mode == GLTF_TRIANGLES ? corners / 3 : corners < 3 ? 0 : corners - 2;
    r->vertices_read += part->vertex_count;
    r->triangles_read += part->triangle_count;
    in->failed = in->failed || !qs_within(in->loader, NULL, r->vertices_read, max_vertices, "vertices or more") ||
                 !qs_within(in->loader, NULL, r->triangles_read, max_triangles, "triangles or more");
    return !in->failed;
}

/* False for a primitive that is left out, as well as on failure. */
static bool read_primitive(gltf_reader *r, const cJSON *json, qs_mesh_desc *part)
{
    gltf_document *doc = &r->doc;
    const cJSON *attributes = qs_json_required(&doc->json, json, "attributes", cJSON_Object);
    const cJSON *position = qs_json_get(attributes, "POSITION"), *mode_json = qs_json_get(json, "mode");
    uint32_t mode = qs_gltf_whole(doc, mode_json, GLTF_TRIANGLES);
    if (mode > GLTF_TRIANGLE_FAN)
        return qs_json_reject(&doc->json, mode_json, "%u is not a primitive mode", mode);
    if (mode < GLTF_TRIANGLES || !position) {
        qs_json_warn(&doc->json, json, "it is left out: %s",
                     position ? "points and lines are not read" : "it has no POSITION");
        return false;
    }
    *part = (qs_mesh_desc)QS_MESH_DESC_DEFAULTS;
    if (!count_primitive(r, json, position, mode, part))
        return false;
    const cJSON *draco = qs_gltf_extension(json, "KHR_draco_mesh_compression");
    bool is_compressed = draco && !qs_json_get(doc->accessors.items[position->valueint], "bufferView");
    uint32_t declared = part->triangle_count;
    if (is_compressed && !qs_gltf_read_draco(doc, json, draco, part))
        return false;
    r->triangles_read += part->triangle_count > declared ? part->triangle_count - declared : 0;
    part->material = qs_gltf_read_material(r, qs_json_get(json, "material"));
    part->positions = read_floats(doc, position, 3, part);
    part->normals = read_floats(doc, qs_json_get(attributes, "NORMAL"), 3, part);
    part->flat = !part->normals;
    read_tangents(doc, qs_json_get(attributes, "TANGENT"), part);
    read_uvs(doc, attributes, part);
    read_colors(doc, qs_json_get(attributes, "COLOR_0"), part);
    read_weights(doc, attributes, part);
    if (!is_compressed)
        read_triangles(doc, qs_json_get(json, "indices"), mode, part);
    read_targets(doc, json, part);
    return !doc->json.failed;
}

const cJSON *qs_gltf_morph_names(gltf_document *doc, const cJSON *mesh)
{
    const cJSON *names = qs_json_get(qs_json_get(mesh, "extras"), "targetNames");
    const cJSON *primitives = qs_json_get(mesh, "primitives");
    FOR_EACH (&doc->json, primitive, primitives, QS_JSON_ANY) /* VRM has them here */
        names = names ? names : qs_json_get(qs_json_get(primitive, "extras"), "targetNames");
    return names;
}

const gltf_mesh *qs_gltf_read_mesh(gltf_reader *r, int32_t index)
{
    gltf_document *doc = &r->doc;
    gltf_mesh *mesh = &r->meshes[index];
    gltf_list primitives;
    if (mesh->parts)
        return mesh;
    if (!qs_gltf_list(doc, doc->meshes.items[index], "primitives", &primitives))
        return NULL;
    mesh->parts = qs_json_scratch(&doc->json, primitives.count, sizeof *mesh->parts);
    mesh->weights = qs_json_optional(&doc->json, doc->meshes.items[index], "weights", cJSON_Array);
    mesh->morph_names = qs_gltf_morph_names(doc, doc->meshes.items[index]);
    mesh->primitives = qs_json_scratch(&doc->json, primitives.count, sizeof *mesh->primitives);
    for (uint32_t i = 0; !doc->json.failed && i < primitives.count; i++) {
        qs_mesh_desc *part = &mesh->parts[mesh->part_count];
        if (!read_primitive(r, primitives.items[i], part))
            continue;
        mesh->primitives[mesh->part_count++] = i;
        mesh->vertex_count += part->vertex_count;
        mesh->morph_count = part->target_count > mesh->morph_count ? part->target_count : mesh->morph_count;
        mesh->has_weights |= part->weights != NULL;
        mesh->has_rigid_part |= !part->weights;
    }
    return doc->json.failed ? NULL : mesh;
}
