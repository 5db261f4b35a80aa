/* The node tree: which nodes the scene shows, and which of them become joints. */
#include <stdio.h>
#include <string.h>

#include "import/gltf/reader.h"

/* Matrices are often written with six digits. What differs by less than this is rounding, not shear or stretch. */
#define MATRIX_NOISE 2e-5

static void link_children(gltf_reader *r, int32_t index)
{
    gltf_document *doc = &r->doc;
    const cJSON *children = qs_json_optional(&doc->json, doc->nodes.items[index], "children", cJSON_Array);
    FOR_EACH (&doc->json, item, children, QS_JSON_ANY) {
        int32_t child = qs_gltf_index(doc, item, &doc->nodes);
        if (child < 0)
            return;
        if (r->nodes[child].parent >= 0 && r->nodes[child].parent != index)
            qs_json_complain(&doc->json, item,
                             "nodes[%d] is already a child of nodes[%d]; nodes must form trees, "
                             "with one parent each and no cycle",
                             child, r->nodes[child].parent);
        r->nodes[child].parent = index;
    }
}

static void mark_scene_roots(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    for (uint32_t i = 0; doc->scenes.count == 0 && i < doc->nodes.count; i++)
        r->nodes[i].shown = true;
    if (doc->scenes.count == 0)
        return;
    int32_t scene = qs_gltf_index(doc, qs_json_get(doc->json.root, "scene"), &doc->scenes);
    const cJSON *roots = qs_json_optional(&doc->json, doc->scenes.items[scene < 0 ? 0 : scene], "nodes", cJSON_Array);
    FOR_EACH (&doc->json, item, roots, QS_JSON_ANY) {
        int32_t root = qs_gltf_index(doc, item, &doc->nodes);
        if (root >= 0)
            r->nodes[root].shown = true;
    }
}

/* Climbs from each node to one that is settled, then comes down again. Meeting its own trail means a cycle. */
static bool spread_shown(gltf_reader *r)
{
    uint32_t count = r->doc.nodes.count;
    uint32_t *trails = qs_json_scratch(&r->doc.json, count, sizeof *trails),
             *path = qs_json_scratch(&r->doc.json, count, sizeof *path);
    for (uint32_t start = 0; path && start < count; start++) {
        uint32_t length = 0;
        int32_t at = (int32_t)start;
        for (; at >= 0 && !trails[at]; at = r->nodes[at].parent) {
            trails[at] = start + 1;
            path[length++] = (uint32_t)at;
        }
        if (at >= 0 && trails[at] == start + 1)
            return qs_json_reject(&r->doc.json, r->doc.nodes.items[at],
                                  "it is its own ancestor: the nodes form a cycle");
        while (length--) {
            gltf_node *node = &r->nodes[path[length]];
            node->shown |= node->parent >= 0 && r->nodes[node->parent].shown;
        }
    }
    return path != NULL;
}

bool qs_gltf_read_nodes(gltf_reader *r)
{
    enum { NAME_BYTES = sizeof "node_4294967295" };
    gltf_document *doc = &r->doc;
    if (doc->nodes.count == 0)
        return qs_json_reject(&doc->json, NULL, "it has no \"nodes\", so there is nothing to pose");
    r->nodes = qs_json_scratch(&doc->json, doc->nodes.count, sizeof *r->nodes);
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++) {
        const cJSON *json = doc->nodes.items[i];
        r->nodes[i] = (gltf_node){ qs_gltf_name(doc, json, NULL), .parent = -1, .joint = -1, .tip = -1 };
        char *name = r->nodes[i].name ? NULL : qs_json_scratch(&doc->json, NAME_BYTES, 1);
        if (name) {
            snprintf(name, NAME_BYTES, "node_%u", i);
            r->nodes[i].name = name;
        }
    }
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++)
        link_children(r, (int32_t)i);
    if (!doc->json.failed)
        mark_scene_roots(r);
    return !doc->json.failed && spread_shown(r);
}

static void mark_mover(gltf_reader *r, int32_t index)
{
    for (; index >= 0 && !r->nodes[index].moves; index = r->nodes[index].parent)
        r->nodes[index].moves = true;
}

bool qs_gltf_mark_movers(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    bool *skins_seen = qs_json_scratch(&doc->json, doc->skins.count, sizeof *skins_seen), any = false;
    uint64_t vertices = 0;
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++) {
        gltf_node *node = &r->nodes[i];
        const cJSON *json = doc->nodes.items[i];
        node->mesh = node->shown ? qs_gltf_index(doc, qs_json_get(json, "mesh"), &doc->meshes) : -1;
        node->skin = -1;
        const gltf_mesh *mesh = node->mesh < 0 ? NULL : qs_gltf_read_mesh(r, node->mesh);
        if (!mesh || !mesh->part_count) {
            node->mesh = -1;
            continue;
        }
        vertices += mesh->vertex_count;
        doc->json.failed = !qs_within(doc->json.loader, NULL, vertices, max_vertices, "vertices or more");
        any = true;
        if (mesh->has_weights)
            node->skin = qs_gltf_index(doc, qs_json_get(json, "skin"), &doc->skins);
        if (node->skin < 0 || mesh->has_rigid_part)
            mark_mover(r, (int32_t)i);
        if (qs_gltf_extension(json, "EXT_mesh_gpu_instancing"))
            qs_json_warn(&doc->json, json, "EXT_mesh_gpu_instancing is not read, so its mesh is shown once");
        if (node->skin < 0 || skins_seen[node->skin])
            continue;
        skins_seen[node->skin] = true;
        const cJSON *joints = qs_json_optional(&doc->json, doc->skins.items[node->skin], "joints", cJSON_Array);
        if (!joints || !joints->child)
            return qs_json_reject(&doc->json, doc->skins.items[node->skin], "it has no joints");
        FOR_EACH (&doc->json, joint, joints, QS_JSON_ANY)
            mark_mover(r, qs_gltf_index(doc, joint, &doc->nodes));
    }
    /* A file of clips alone is a skeleton. */
    for (uint32_t i = 0; !any && i < doc->nodes.count; i++)
        r->nodes[i].moves = true;
    return !doc->json.failed;
}

/* True if it takes a second joint, with the rotation `inner`. */
static bool read_transform(gltf_document *doc, const cJSON *node, qs_joint_desc *joint, qs_quat *inner)
{
    float columns[16];
    qs_gltf_numbers(doc, node, "rotation", (float *)&joint->rotation, 4);
    qs_gltf_numbers(doc, node, "translation", (float *)&joint->translation, 3);
    qs_gltf_numbers(doc, node, "scale", (float *)&joint->scale, 3);
    if (!qs_gltf_numbers(doc, node, "matrix", columns, 16))
        return false;
    /* Some exporters write an identity matrix beside the three. */
    qs_matrix matrix = qs_matrix_from_columns(columns);
    bool is_identity = true;
    for (int i = 0; i < 12; i++)
        is_identity &= matrix.m[i / 4][i % 4] == (i / 4 == i % 4);
    if (is_identity)
        return false;
    qs_matrix_parts parts = qs_matrix_split(&matrix, MATRIX_NOISE / 4);
    if (parts.spread <= MATRIX_NOISE) {
        qs_transform joined = qs_matrix_parts_join(&parts);
        parts.outer = joined.rotation;
        parts.scales = (qs_vec3){ joined.scale, joined.scale, joined.scale };
    }
    joint->rotation = parts.outer;
    joint->translation = parts.translation;
    joint->scale = parts.scales;
    *inner = parts.inner;
    return parts.spread > MATRIX_NOISE && (inner->x != 0 || inner->y != 0 || inner->z != 0);
}

bool qs_gltf_make_joints(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    size_t movers = 0;
    for (uint32_t i = 0; i < doc->nodes.count; i++)
        movers += r->nodes[i].moves;
    doc->json.failed = !qs_within(doc->json.loader, NULL, movers, max_joints, "joints");
    qs_joint_desc *joints = qs_json_scratch(&doc->json, 2 * movers, sizeof *joints);
    uint32_t *origins = r->origins[QS_PART_JOINT] = qs_json_scratch(&doc->json, 2 * movers, sizeof *origins);
    uint32_t count = 0;
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++) {
        gltf_node *node = &r->nodes[i];
        if (!node->moves)
            continue;
        node->joint = node->tip = (int32_t)count++;
        qs_joint_desc *joint = &joints[node->joint], second = QS_JOINT_DESC_DEFAULTS;
        *joint = second;
        joint->name = node->name;
        joint->node = (int32_t)i;
        if (read_transform(doc, doc->nodes.items[i], joint, &second.rotation)) {
            second.parent = node->joint;
            second.name = "(shear)";
            node->tip = (int32_t)count++;
            joints[node->tip] = second;
        }
        origins[node->joint] = origins[node->tip] = i;
    }
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++)
        if (r->nodes[i].moves && r->nodes[i].parent >= 0)
            joints[r->nodes[i].joint].parent = r->nodes[r->nodes[i].parent].tip;
    r->desc.joints = joints;
    r->desc.joint_count = count;
    return !doc->json.failed;
}
