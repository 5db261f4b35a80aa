/* Matching the nodes of a further file to a model's joints and morphs, by name. */
#include <stdio.h>
#include <string.h>

#include "import/gltf/reader.h"

/* The names that a warning lists. */
typedef struct name_list {
    char text[640];
    uint32_t count, listed;
} name_list;

static void list_name(name_list *list, const char *name)
{
    size_t used = strlen(list->text);
    if (list->count++ == list->listed && used + strlen(name) + sizeof ", , ..." <= sizeof list->text)
        snprintf(list->text + used, sizeof list->text - used, "%s%s", list->listed++ ? ", " : "", name);
    else if (list->count == list->listed + 1)
        snprintf(list->text + used, sizeof list->text - used, "%s...", list->listed ? ", " : "");
}

static const char *with_parent(gltf_document *doc, const char *name, const char *parent)
{
    enum { PARENT_BYTES = 100 };
    size_t capacity = strlen(name) + PARENT_BYTES + 2;
    char *both = qs_gltf_alloc(doc, capacity, 1);
    if (both)
        snprintf(both, capacity, "%s\n%.*s", name, PARENT_BYTES, parent);
    return both ? both : "";
}

static bool reserve_names(gltf_document *doc, qs_names *names, size_t count)
{
    doc->failed = doc->failed || !qs_names_reserve(names, &doc->loader->scratch, count, doc->loader->err);
    return !doc->failed;
}

/* A bone and the mesh on it often have one name, so the first pass also wants the parents' names to be equal. */
static bool match_joints(gltf_reader *r, const qs_model *model, int32_t *node_of)
{
    gltf_document *doc = &r->doc;
    const qs_joint *joints = model->joints;
    for (int pass = 0; pass < 2; pass++) {
        qs_names names;
        if (!reserve_names(doc, &names, model->info.joint_count))
            return false;
        for (uint32_t i = 0; i < model->info.joint_count; i++) {
            const char *parent = joints[i].parent < 0 ? "" : joints[joints[i].parent].name;
            if (node_of[i] < 0)
                qs_names_add(&names, pass ? joints[i].name : with_parent(doc, joints[i].name, parent), (int32_t)i);
        }
        qs_names_sort(&names);
        for (uint32_t i = 0; i < doc->nodes.count; i++) {
            gltf_node *node = &r->nodes[i];
            const char *parent = node->parent < 0 ? "" : r->nodes[node->parent].name;
            int32_t joint =
                node->joint >= 0 ? -1 : qs_names_find(&names, pass ? node->name : with_parent(doc, node->name, parent));
            if (joint >= 0 && node_of[joint] < 0) {
                node->joint = joint;
                node_of[joint] = (int32_t)i;
            }
        }
    }
    return !doc->failed;
}

/* A mesh has its node's name, and that node's morphs follow one another. */
static bool match_morphs(gltf_reader *r, const qs_model *model)
{
    qs_names names;
    if (!reserve_names(&r->doc, &names, model->info.mesh_count))
        return false;
    for (uint32_t i = 0; i < model->info.mesh_count; i++)
        if (model->meshes[i].target_count)
            qs_names_add(&names, model->meshes[i].info.name, (int32_t)i);
    qs_names_sort(&names);
    for (uint32_t i = 0; i < r->doc.nodes.count; i++) {
        int32_t mesh = qs_names_find(&names, r->nodes[i].name);
        if (mesh >= 0) {
            r->nodes[i].first_morph = model->meshes[mesh].targets[0].morph;
            r->nodes[i].morph_count = model->meshes[mesh].target_count;
        }
    }
    return true;
}

static bool report_unmatched(gltf_reader *r, const qs_model *model, const int32_t *node_of)
{
    gltf_document *doc = &r->doc;
    name_list strangers = { 0 }, absent = { 0 };
    bool *listed = qs_gltf_alloc(doc, doc->nodes.count, sizeof *listed), any_match = false;
    for (uint32_t i = 0; listed && i < doc->animations.count; i++) {
        const cJSON *channels = qs_gltf_array(doc, doc->animations.items[i], "channels");
        FOR_EACH (channel, channels) {
            uint32_t property;
            int32_t index = qs_gltf_channel_target(doc, channel, &property);
            if (index < 0)
                continue;
            bool matches = property == QS_CHANNEL_MORPH ? r->nodes[index].morph_count > 0 : r->nodes[index].joint >= 0;
            any_match |= matches;
            if (!matches && !listed[index])
                list_name(&strangers, r->nodes[index].name);
            listed[index] |= !matches;
        }
    }
    for (uint32_t i = 0; i < model->info.joint_count; i++)
        if (node_of[i] < 0)
            list_name(&absent, model->joints[i].name);
    if (!any_match && strangers.count)
        return qs_gltf_reject(doc, NULL,
                              "its clips are for another skeleton: the model has none of the nodes that "
                              "they move (%.300s), and they have none of its joints (%.300s)",
                              strangers.text, absent.text);
    if (strangers.count)
        qs_gltf_warn(doc, NULL, "no match in the model for %u of the nodes that its clips move: %s", strangers.count,
                     strangers.text);
    if (absent.count)
        qs_gltf_warn(doc, NULL, "no match here for %u of the model's joints, which stay at rest: %s", absent.count,
                     absent.text);
    return !doc->failed;
}

/* A .qsk does not say what was folded when its model was built. The same node of the same rig gives the same fold. */
static const qs_joint_fold *infer_folds(gltf_reader *r, const qs_model *model, const int32_t *node_of)
{
    uint32_t count = model->info.joint_count;
    qs_joint_fold *folds = qs_gltf_alloc(&r->doc, count, sizeof *folds);
    bool *has_children = qs_gltf_alloc(&r->doc, count, sizeof *has_children);
    for (uint32_t i = count; has_children && i-- > 0;) {
        qs_joint_desc rest = QS_JOINT_DESC_DEFAULTS;
        qs_quat inner;
        if (node_of[i] >= 0)
            qs_gltf_read_transform(&r->doc, r->doc.nodes.items[node_of[i]], &rest, &inner);
        qs_vec3 kept = model->rest_stretches ? model->rest_stretches[i] : (qs_vec3){ 1, 1, 1 };
        folds[i] = qs_choose_fold(rest.scale, !has_children[i] && kept.x == kept.y && kept.y == kept.z);
        if (model->joints[i].parent >= 0)
            has_children[model->joints[i].parent] = true;
    }
    return r->doc.failed ? NULL : folds;
}

const qs_joint_fold *qs_gltf_match_nodes(gltf_reader *r, const qs_model *model)
{
    int32_t *node_of = qs_gltf_alloc(&r->doc, model->info.joint_count, sizeof *node_of);
    if (!node_of)
        return NULL;
    memset(node_of, -1, model->info.joint_count * sizeof *node_of);
    if (!match_joints(r, model, node_of) || !match_morphs(r, model) || !report_unmatched(r, model, node_of))
        return NULL;
    return qs_model_built(model) ? qs_model_built(model)->folds : infer_folds(r, model, node_of);
}
