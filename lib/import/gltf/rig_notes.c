/* What retargeting wants of a glTF file that a model does not keep: the skins' bind pose, and a VRM's humanoid. */
#include <stdio.h>

#include "import/gltf/reader.h"

enum { MAT4_FLOATS = 16 };

/* VRM 0.x lists its bones, and calls a thumb's three as it does a finger's. */
static const cJSON *find_old_bone(const cJSON *bones, int role)
{
    char name[QS_ROLE_NAME_BYTES];
    int phalanx = role % QS_RIGHT - QS_THUMB;
    qs_role_name(role, name);
    if (phalanx == 0 || phalanx == 1)
        snprintf(name, sizeof name, "%sThumb%s", role < QS_RIGHT ? "left" : "right",
                 phalanx ? "Intermediate" : "Proximal");
    for (const cJSON *bone = bones->child; bone; bone = bone->next) {
        const char *given = cJSON_GetStringValue(qs_json_get(bone, "bone"));
        if (given && strcmp(given, name) == 0)
            return bone;
    }
    return NULL;
}

/* A table that is wrong is no reason to refuse a file, whose names may still do. */
static void read_humanoid(gltf_document *doc, int32_t *roles)
{
    static const char *const EXTENSIONS[] = { "VRMC_vrm", "VRMC_vrm_animation", "VRM" };
    const cJSON *bones = NULL;
    for (size_t i = 0; !bones && i < QS_COUNT(EXTENSIONS); i++)
        bones = qs_json_get(qs_json_get(qs_gltf_extension(doc->json.root, EXTENSIONS[i]), "humanoid"), "humanBones");
    for (int role = 0; role < QS_ROLES; role++) {
        char name[QS_ROLE_NAME_BYTES];
        qs_role_name(role, name);
        const cJSON *bone = cJSON_IsArray(bones) ? find_old_bone(bones, role) : qs_json_get(bones, name);
        const cJSON *node = qs_json_get(bone, "node");
        roles[role] = cJSON_IsNumber(node) && (uint32_t)node->valueint < doc->nodes.count ? node->valueint : -1;
    }
}

static bool is_identity(const float *columns)
{
    bool same = true;
    for (int i = 0; i < MAT4_FLOATS; i++)
        same &= columns[i] == (i / 4 == i % 4);
    return same;
}

/* With a scale of 0 if there is none. */
static qs_transform bind_of(const float *inverse_bind)
{
    qs_matrix inverse = qs_matrix_from_columns(inverse_bind), bind;
    if (qs_first_unusable(inverse_bind, MAT4_FLOATS) < MAT4_FLOATS || !qs_matrix_invert(&inverse, &bind))
        return (qs_transform){ .scale = 0 };
    qs_matrix_parts parts = qs_matrix_split(&bind, 1e-4);
    return qs_matrix_parts_join(&parts);
}

/* Each skin has a space of its own, so a later one counts only through a joint that it shares with those before. */
static void read_skin(gltf_document *doc, const cJSON *skin, bool is_first, qs_transform *binds)
{
    const cJSON *joints = qs_json_optional(&doc->json, skin, "joints", cJSON_Array);
    const gltf_array *matrices = qs_gltf_floats(doc, qs_json_get(skin, "inverseBindMatrices"), MAT4_FLOATS, 0);
    if (!matrices || matrices->count < qs_json_size(joints))
        return;
    /* Sketchfab gives the identity to every joint that has no weights. */
    uint32_t identities = 0;
    for (size_t slot = 0, count = qs_json_size(joints); slot < count; slot++)
        identities += is_identity(matrices->floats + MAT4_FLOATS * slot);
    qs_transform space = { { 0, 0, 0, 1 }, { 0, 0, 0 }, is_first };
    for (int pass = is_first; pass < 2; pass++) {
        const float *next = matrices->floats;
        FOR_EACH (&doc->json, item, joints, QS_JSON_ANY) {
            int32_t node = qs_gltf_index(doc, item, &doc->nodes);
            const float *matrix = next;
            next += MAT4_FLOATS;
            if (node < 0 || (identities > 1 && is_identity(matrix)))
                continue;
            if (pass == 0 && space.scale == 0 && binds[node].scale != 0)
                space = qs_transform_compose(binds[node], qs_transform_invert(bind_of(matrix)));
            else if (pass == 1 && binds[node].scale == 0)
                binds[node] = qs_transform_compose(space, bind_of(matrix));
        }
    }
}

const qs_rig_notes *qs_gltf_read_rig_notes(gltf_document *doc, void *(*allocate)(qs_json *, size_t, size_t))
{
    qs_rig_notes *notes = allocate(&doc->json, 1, sizeof *notes);
    int32_t *roles = allocate(&doc->json, QS_ROLES, sizeof *roles);
    qs_transform *binds = doc->skins.count ? allocate(&doc->json, doc->nodes.count, sizeof *binds) : NULL;
    uint32_t largest = 0, most = 0;
    for (uint32_t i = 0; i < doc->skins.count; i++) {
        uint32_t count = qs_json_size(qs_json_get(doc->skins.items[i], "joints"));
        largest = count > most ? i : largest;
        most = count > most ? count : most;
    }
    for (uint32_t i = 0; binds && i < doc->skins.count; i++)
        read_skin(doc, doc->skins.items[(largest + i) % doc->skins.count], i == 0, binds);
    if (doc->json.failed)
        return NULL;
    *notes = (qs_rig_notes){ binds, roles };
    read_humanoid(doc, roles);
    return notes;
}
