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

/* Climbs from each node to one that has its place, then comes down again. Meeting its own trail means a cycle. */
static bool order_nodes(gltf_reader *r)
{
    qs_json *json = &r->doc.json;
    uint32_t count = r->doc.nodes.count, placed = 0;
    uint32_t *trails = qs_json_scratch(json, count, sizeof *trails), *path = qs_json_scratch(json, count, sizeof *path);
    r->node_order = qs_json_scratch(json, count, sizeof *r->node_order);
    for (uint32_t start = 0; !json->failed && start < count; start++) {
        uint32_t length = 0;
        int32_t at = (int32_t)start;
        for (; at >= 0 && !trails[at]; at = r->nodes[at].parent) {
            trails[at] = start + 1;
            path[length++] = (uint32_t)at;
        }
        if (at >= 0 && trails[at] == start + 1)
            return qs_json_reject(json, r->doc.nodes.items[at], "it is its own ancestor: the nodes form a cycle");
        while (length)
            r->node_order[placed++] = path[--length];
    }
    return !json->failed;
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
    return order_nodes(r);
}

/* Whether a mesh hangs below any root of that scene. With `mark`, the roots are also put in the scene. */
static bool visit_scene(gltf_reader *r, uint32_t scene, const bool *holds_mesh, bool mark)
{
    gltf_document *doc = &r->doc;
    const cJSON *roots = qs_json_optional(&doc->json, doc->scenes.items[scene], "nodes", cJSON_Array);
    bool any = false;
    FOR_EACH (&doc->json, item, roots, cJSON_Number) {
        int32_t root = qs_gltf_index(doc, item, &doc->nodes);
        any |= root >= 0 && holds_mesh[root];
        if (root >= 0 && mark)
            r->nodes[root].in_scene = true;
    }
    return any;
}

static bool is_visible_at_rest(gltf_document *doc, int32_t index)
{
    return qs_json_flag(&doc->json, qs_gltf_extension(doc->nodes.items[index], "KHR_node_visibility"), "visible", true);
}

/* The default scene, unless that would leave out every mesh. */
static void choose_scene(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    bool *holds_mesh = qs_json_scratch(&doc->json, doc->nodes.count, sizeof *holds_mesh), any_mesh = false;
    if (!holds_mesh)
        return;
    for (uint32_t i = doc->nodes.count; i-- > 0;) {
        uint32_t index = r->node_order[i];
        any_mesh |= holds_mesh[index] |= qs_json_get(doc->nodes.items[index], "mesh") != NULL;
        if (r->nodes[index].parent >= 0)
            holds_mesh[r->nodes[index].parent] |= holds_mesh[index];
    }
    int32_t named = doc->scenes.count ? qs_gltf_index(doc, qs_json_get(doc->json.root, "scene"), &doc->scenes) : -1;
    uint32_t scene = named < 0 ? 0 : (uint32_t)named;
    if (doc->scenes.count && !visit_scene(r, scene, holds_mesh, false) && any_mesh) {
        const cJSON *empty = doc->scenes.items[scene];
        for (scene = 0; scene < doc->scenes.count && !visit_scene(r, scene, holds_mesh, false);)
            scene++;
        if (scene < doc->scenes.count)
            qs_json_warn(&doc->json, empty, "the default scene has no mesh, so scenes[%u] is read instead", scene);
        else
            qs_json_warn(&doc->json, empty, "no scene has a mesh, so all the nodes are read");
    }
    if (scene < doc->scenes.count)
        visit_scene(r, scene, holds_mesh, true);
    for (uint32_t i = 0; i < doc->nodes.count; i++) {
        int32_t index = (int32_t)r->node_order[i];
        gltf_node *node = &r->nodes[index];
        const gltf_node *parent = node->parent < 0 ? &(const gltf_node){ .toggled_by = -1 } : &r->nodes[node->parent];
        bool is_visible = is_visible_at_rest(doc, index);
        node->in_scene |= scene == doc->scenes.count || parent->in_scene;
        node->hidden = !is_visible || parent->hidden;
        node->is_never_shown = (!is_visible && !node->is_toggled) || parent->is_never_shown;
        node->toggled_by = node->is_toggled ? index : parent->toggled_by;
    }
}

static void mark_joint(gltf_reader *r, int32_t index)
{
    for (; index >= 0 && !r->nodes[index].is_joint; index = r->nodes[index].parent)
        r->nodes[index].is_joint = true;
}

static void mark_skin(gltf_reader *r, int32_t index)
{
    gltf_document *doc = &r->doc;
    const cJSON *joints = qs_json_optional(&doc->json, doc->skins.items[index], "joints", cJSON_Array);
    if (!joints || !joints->child)
        qs_json_complain(&doc->json, doc->skins.items[index], "it has no joints");
    FOR_EACH (&doc->json, joint, joints, cJSON_Number)
        mark_joint(r, qs_gltf_index(doc, joint, &doc->nodes));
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

/* A toggle cannot collapse a skin to one point, and below unequal scales it would make the model stretched. */
static void check_toggles(gltf_reader *r, uint32_t index)
{
    gltf_node *node = &r->nodes[index];
    const cJSON *json = r->doc.nodes.items[index];
    if (node->toggled_by < 0 || node->is_never_shown || !qs_json_get(json, "mesh"))
        return;
    qs_joint_desc joint = QS_JOINT_DESC_DEFAULTS;
    read_transform(&r->doc, json, &joint, &(qs_quat){ 0 });
    float size = fabsf(joint.scale.x);
    if (!qs_json_get(json, "skin") && fabsf(joint.scale.y) == size && fabsf(joint.scale.z) == size) {
        node->hidden = false;
        node->has_toggles = true;
        return;
    }
    qs_json_warn(&r->doc.json, json, "clips cannot show or hide a skinned or unequally scaled mesh, so it stays %s",
                 node->hidden ? "hidden" : "shown");
}

/* Reads each mesh that is shown, and marks the nodes that move its vertices. Returns whether there is any. */
static bool mark_movers(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    bool *skins_seen = qs_json_scratch(&doc->json, doc->skins.count, sizeof *skins_seen), any = false;
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++) {
        gltf_node *node = &r->nodes[i];
        const cJSON *json = doc->nodes.items[i];
        check_toggles(r, i);
        bool is_shown = node->in_scene && !node->hidden;
        node->mesh = is_shown ? qs_gltf_index(doc, qs_json_get(json, "mesh"), &doc->meshes) : -1;
        node->skin = -1;
        const gltf_mesh *mesh = node->mesh < 0 ? NULL : qs_gltf_read_mesh(r, node->mesh);
        if (!mesh || !mesh->part_count) {
            node->mesh = -1;
            continue;
        }
        any = true;
        if (mesh->has_weights)
            node->skin = qs_gltf_index(doc, qs_json_get(json, "skin"), &doc->skins);
        if (node->skin < 0 || mesh->has_rigid_part)
            mark_joint(r, (int32_t)i);
        if (node->skin < 0)
            node->instance_count = qs_gltf_count_instances(doc, json);
        else if (qs_gltf_count_instances(doc, json))
            qs_json_warn(&doc->json, json, "a skinned mesh goes where its joints put it, so it has no instances");
        if (node->skin >= 0 && !skins_seen[node->skin])
            mark_skin(r, node->skin);
        if (node->skin >= 0)
            skins_seen[node->skin] = true;
    }
    return any;
}

/* A socket is a named node with no mesh, anywhere below a joint. Games attach weapons and effects to them. */
static void mark_sockets(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    bool *is_below_joint = qs_json_scratch(&doc->json, doc->nodes.count, sizeof *is_below_joint);
    for (uint32_t i = 0; is_below_joint && i < doc->nodes.count; i++) {
        uint32_t index = r->node_order[i];
        int32_t parent = r->nodes[index].parent;
        const char *name = cJSON_GetStringValue(qs_json_get(doc->nodes.items[index], "name"));
        is_below_joint[index] = parent >= 0 && (r->nodes[parent].is_joint || is_below_joint[parent]);
        if (is_below_joint[index] && r->nodes[index].mesh < 0 && name && name[0])
            mark_joint(r, (int32_t)index);
    }
}

bool qs_gltf_mark_joints(gltf_reader *r)
{
    bool adds_joints = !(r->doc.json.loader->opts.flags & QS_LOAD_FEWEST_JOINTS);
    if (adds_joints && !qs_gltf_find_toggled(r))
        return false;
    choose_scene(r);
    bool has_meshes = mark_movers(r);
    if (adds_joints)
        mark_sockets(r);
    if (!has_meshes && r->doc.meshes.count)
        qs_json_warn(&r->doc.json, NULL, "the scene shows no triangles, so the model is only a skeleton");
    /* A file of clips alone is a skeleton. */
    for (uint32_t i = 0; !has_meshes && i < r->doc.nodes.count; i++)
        r->nodes[i].is_joint = true;
    return !r->doc.json.failed;
}

/* Returns how many toggles the node's mesh needs. Given `joints`, it makes them, just after the node's tip. */
static uint32_t add_toggles(gltf_reader *r, gltf_node *node, qs_joint_desc *joints)
{
    uint32_t count = 0;
    for (int32_t at = node->has_toggles && node->mesh >= 0 ? node->toggled_by : -1; at >= 0; count++) {
        gltf_node *driver = &r->nodes[at];
        if (joints) {
            float size = is_visible_at_rest(&r->doc, at);
            qs_joint_desc *toggle = &joints[node->carrier + 1];
            *toggle = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
            toggle->name = "(visibility)";
            toggle->scale = (qs_vec3){ size, size, size };
            toggle->parent = node->carrier++;
            r->next_toggle[node->carrier] = driver->first_toggle;
            driver->first_toggle = (uint32_t)node->carrier;
            driver->toggle_count++;
        }
        at = driver->parent < 0 ? -1 : r->nodes[driver->parent].toggled_by;
    }
    return count;
}

bool qs_gltf_make_joints(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    uint64_t movers = 0;
    for (uint32_t i = 0; i < doc->nodes.count && movers <= doc->json.loader->opts.max_joints; i++)
        movers += r->nodes[i].is_joint + (uint64_t)r->nodes[i].instance_count + add_toggles(r, &r->nodes[i], NULL);
    doc->json.failed = !qs_within(doc->json.loader, NULL, movers, max_joints, "joints or more");
    r->next_toggle = qs_json_scratch(&doc->json, 2 * (size_t)movers, sizeof *r->next_toggle);
    qs_joint_desc *joints = qs_json_scratch(&doc->json, 2 * (size_t)movers, sizeof *joints);
    uint32_t *origins = r->origins[QS_PART_JOINT] = qs_json_scratch(&doc->json, 2 * (size_t)movers, sizeof *origins);
    uint32_t count = 0;
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++) {
        gltf_node *node = &r->nodes[i];
        if (!node->is_joint)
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
        node->carrier = node->tip;
        count += add_toggles(r, node, joints);
        qs_gltf_read_instances(doc, doc->nodes.items[i], node->carrier, &joints[count], node->instance_count);
        count += node->instance_count;
        for (uint32_t made = (uint32_t)node->joint; made < count; made++)
            origins[made] = i;
    }
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++)
        if (r->nodes[i].is_joint && r->nodes[i].parent >= 0)
            joints[r->nodes[i].joint].parent = r->nodes[r->nodes[i].parent].tip;
    r->desc.joints = joints;
    r->desc.joint_count = count;
    return !doc->json.failed;
}
