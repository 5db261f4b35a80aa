/* The meshes that the scene shows, each with its node's skin and morphs. */
#include <stdio.h>
#include <string.h>

#include "import/gltf/reader.h"

typedef struct scene {
    qs_mesh_desc *meshes;
    qs_morph_desc *morphs;
    qs_skin_desc *skins;
    uint32_t *skin_numbers; /* from 1 */
} scene;

static int32_t add_skin(gltf_reader *r, const scene *s, int32_t index)
{
    gltf_document *doc = &r->doc;
    if (s->skin_numbers[index])
        return (int32_t)s->skin_numbers[index] - 1;
    const cJSON *json = doc->skins.items[index], *list = qs_json_optional(&doc->json, json, "joints", cJSON_Array);
    const cJSON *reference = qs_json_get(json, "inverseBindMatrices");
    doc->json.failed = doc->json.failed ||
                       !qs_within(doc->json.loader, NULL, qs_gltf_count(doc, reference), max_joints, "inverse binds");
    const gltf_array *matrices = qs_gltf_floats(doc, reference, 16, 0);
    uint32_t count = 0, *joints = qs_json_scratch(&doc->json, qs_json_size(list), sizeof *joints);
    if (!joints)
        return -1;
    FOR_EACH (&doc->json, item, list, QS_JSON_ANY)
        joints[count++] = (uint32_t)r->nodes[item->valueint].tip;
    if (matrices && matrices->count < count)
        qs_json_complain(&doc->json, reference, "accessors[%d] has %u matrices, but the skin has %u joints",
                         reference->valueint, matrices->count, count);
    r->origins[QS_PART_SKIN][r->desc.skin_count] = (uint32_t)index;
    s->skins[r->desc.skin_count] =
        (qs_skin_desc){ sizeof *s->skins, count, joints, matrices ? matrices->floats : NULL };
    s->skin_numbers[index] = ++r->desc.skin_count;
    return (int32_t)r->desc.skin_count - 1;
}

static const cJSON *first_of(const cJSON *array)
{
    return array && cJSON_IsArray(array) ? array->child : NULL;
}

static void add_morphs(gltf_reader *r, const scene *s, uint32_t index, const gltf_mesh *mesh)
{
    enum { NAME_BYTES = 80 };
    gltf_document *doc = &r->doc;
    gltf_node *node = &r->nodes[index];
    const cJSON *json = doc->nodes.items[index];
    const cJSON *weight = first_of(qs_json_optional(&doc->json, json, "weights", cJSON_Array));
    weight = weight ? weight : first_of(mesh->weights);
    const cJSON *name = first_of(mesh->morph_names);
    node->first_morph = r->desc.morph_count;
    node->morph_count = mesh->morph_count;
    for (uint32_t i = 0; !doc->json.failed && i < node->morph_count; i++) {
        char *made_up = cJSON_IsString(name) ? NULL : qs_json_scratch(&doc->json, NAME_BYTES, 1);
        if (made_up)
            snprintf(made_up, NAME_BYTES, "%s_%u", strnlen(node->name, 64) < 64 ? node->name : "morph", i);
        r->origins[QS_PART_MORPH][r->desc.morph_count] = index;
        s->morphs[r->desc.morph_count++] =
            (qs_morph_desc){ sizeof *s->morphs, node->joint, made_up ? made_up : qs_gltf_copy_text(doc, name),
                             (float)qs_json_real_of(&doc->json, weight, 0), 0 };
        weight = weight ? weight->next : NULL;
        name = name ? name->next : NULL;
    }
}

static void add_parts(gltf_reader *r, const scene *s, const gltf_node *node, uint32_t joint)
{
    const gltf_mesh *mesh = &r->meshes[node->mesh];
    int32_t skin = node->skin < 0 ? -1 : add_skin(r, s, node->skin);
    for (uint32_t i = 0; !r->doc.json.failed && i < mesh->part_count; i++) {
        qs_mesh_desc part = mesh->parts[i];
        qs_target_desc *targets = qs_json_scratch(&r->doc.json, part.target_count, sizeof *targets);
        for (uint32_t k = 0; targets && k < part.target_count; k++) {
            targets[k] = part.targets[k];
            targets[k].morph += node->first_morph;
        }
        part.targets = targets;
        part.name = node->name;
        part.skin = part.weights ? skin : -1;
        part.joint = joint;
        r->origins[QS_PART_MESH][r->desc.mesh_count] = (uint32_t)node->mesh;
        r->primitives[r->desc.mesh_count] = mesh->primitives[i];
        s->meshes[r->desc.mesh_count++] = part;
    }
}

bool qs_gltf_make_meshes(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    uint64_t mesh_count = 0, morph_count = 0, vertex_count = 0;
    for (uint32_t i = 0; i < doc->nodes.count; i++)
        if (r->nodes[i].mesh >= 0) {
            uint64_t copies = r->nodes[i].instance_count ? r->nodes[i].instance_count : 1;
            mesh_count += copies * r->meshes[r->nodes[i].mesh].part_count;
            vertex_count += copies * r->meshes[r->nodes[i].mesh].vertex_count;
            morph_count += r->meshes[r->nodes[i].mesh].morph_count;
        }
    doc->json.failed = !qs_within(doc->json.loader, NULL, vertex_count, max_vertices, "vertices") ||
                       !qs_within(doc->json.loader, NULL, mesh_count, max_vertices, "meshes") ||
                       !qs_within(doc->json.loader, NULL, morph_count, max_vertices, "morphs");
    scene s = { 0 };
    r->desc.meshes = s.meshes = qs_json_scratch(&doc->json, (size_t)mesh_count, sizeof *s.meshes);
    r->desc.morphs = s.morphs = qs_json_scratch(&doc->json, (size_t)morph_count, sizeof *s.morphs);
    r->desc.skins = s.skins = qs_json_scratch(&doc->json, doc->skins.count, sizeof *s.skins);
    s.skin_numbers = qs_json_scratch(&doc->json, doc->skins.count, sizeof *s.skin_numbers);
    r->origins[QS_PART_MESH] = qs_json_scratch(&doc->json, (size_t)mesh_count, sizeof(uint32_t));
    r->primitives = qs_json_scratch(&doc->json, (size_t)mesh_count, sizeof(uint32_t));
    r->origins[QS_PART_MORPH] = qs_json_scratch(&doc->json, (size_t)morph_count, sizeof(uint32_t));
    r->origins[QS_PART_SKIN] = qs_json_scratch(&doc->json, doc->skins.count, sizeof(uint32_t));
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++)
        if (r->nodes[i].mesh >= 0) {
            add_morphs(r, &s, i, &r->meshes[r->nodes[i].mesh]);
            const gltf_node *node = &r->nodes[i];
            for (uint32_t copy = node->instance_count > 0; copy <= node->instance_count; copy++)
                add_parts(r, &s, node, (uint32_t)node->carrier + copy);
        }
    return !doc->json.failed;
}

bool qs_gltf_make_keyed_morphs(gltf_reader *r)
{
    gltf_document *doc = &r->doc;
    uint64_t count = 0;
    if (!qs_gltf_count_keyed_morphs(r))
        return false;
    for (uint32_t i = 0; i < doc->nodes.count; i++)
        count += r->nodes[i].morph_count;
    doc->json.failed = doc->json.failed || !qs_within(doc->json.loader, NULL, count, max_vertices, "morphs");
    scene s = { 0 };
    r->desc.morphs = s.morphs = qs_json_scratch(&doc->json, (size_t)count, sizeof *s.morphs);
    r->origins[QS_PART_MORPH] = qs_json_scratch(&doc->json, (size_t)count, sizeof(uint32_t));
    for (uint32_t i = 0; !doc->json.failed && i < doc->nodes.count; i++) {
        if (!r->nodes[i].morph_count)
            continue;
        int32_t index = qs_gltf_index(doc, qs_json_get(doc->nodes.items[i], "mesh"), &doc->meshes);
        gltf_mesh mesh = { .morph_count = r->nodes[i].morph_count,
                           .morph_names = index < 0 ? NULL : qs_gltf_morph_names(doc, doc->meshes.items[index]) };
        add_morphs(r, &s, i, &mesh);
    }
    return !doc->json.failed;
}
