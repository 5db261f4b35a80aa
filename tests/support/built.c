#include "support/built.h"

#include "support/random.h"

typedef struct arrays {
    qs_vec3 positions[BUILT_VERTICES], normals[BUILT_VERTICES], moves[BUILT_MORPHS][BUILT_VERTICES];
    float uvs[BUILT_VERTICES][2], weights[BUILT_VERTICES][3];
    uint32_t joints[BUILT_VERTICES][3], triangles[BUILT_VERTICES];
    qs_quat rotations[BUILT_JOINTS][BUILT_KEYS];
} arrays;

static void fill_vertices(arrays *a, uint64_t *seed)
{
    for (uint32_t v = 0; v < BUILT_VERTICES; v++) {
        a->positions[v] = random_vector(seed, 2);
        a->normals[v] = qs_quat_rotate(qs_quat_exp(random_vector(seed, 1.5)), (qs_vec3){ 0, 0, 1 });
        a->uvs[v][0] = (float)random_between(seed, 0, 1);
        a->uvs[v][1] = (float)random_between(seed, 0, 1);
        a->triangles[v] = v;
        for (uint32_t i = 0; i < 3; i++) {
            a->joints[v][i] = (v < 240 ? v / 40 + i : v * (i + 1) + i) % BUILT_JOINTS;
            a->weights[v][i] = i <= v / 40 % 3 ? (float)random_between(seed, 0.2, 1) : 0;
        }
        for (uint32_t m = 0; m < BUILT_MORPHS; m++)
            a->moves[m][v] = v % (3 + 2 * m) ? (qs_vec3){ 0, 0, 0 } : random_vector(seed, 0.4);
    }
}

qs_model *built_model(qs_vec3 scales, const qs_load_opts *opts, qs_error *err)
{
    static const float TIMES[2][BUILT_KEYS] = { { 0, 0.1f, 0.7f, 1 }, { 0.2f, 0.3f, 0.35f, 0.9f } };
    arrays a;
    uint64_t seed = 5;
    fill_vertices(&a, &seed);
    qs_joint_desc joints[BUILT_JOINTS];
    qs_channel_desc channels[BUILT_JOINTS + 2];
    for (uint32_t j = 0; j < BUILT_JOINTS; j++) {
        joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[j].parent = j == 7 ? 0 : (int32_t)j - 1;
        joints[j].translation = random_vector(&seed, 1);
        for (uint32_t key = 0; key < BUILT_KEYS; key++)
            a.rotations[j][key] = qs_quat_exp(random_vector(&seed, 0.25));
        channels[j] = (qs_channel_desc){ sizeof *channels, j, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR,
                                         BUILT_KEYS,       0, TIMES[j % 2],        &a.rotations[j]->x };
    }
    const float ends[] = { 0, 1 }, sizes[] = { 1, 1, 1, scales.x, scales.y, scales.z };
    channels[BUILT_JOINTS] =
        (qs_channel_desc){ sizeof *channels, 1, QS_CHANNEL_SCALE, QS_KEYS_LINEAR, 2, 0, ends, sizes };
    channels[BUILT_JOINTS + 1] =
        (qs_channel_desc){ sizeof *channels, 0, QS_CHANNEL_MORPH, QS_KEYS_LINEAR, 2, 0, ends, ends };
    const qs_clip_desc clip = { sizeof clip, BUILT_JOINTS + 2, channels, "move", 0 };
    const qs_skin_desc skin = { sizeof skin, BUILT_JOINTS, NULL, NULL };
    const qs_morph_desc morphs[] = { { sizeof *morphs, 2, "smile", 0, 0 }, { sizeof *morphs, 2, "frown", 0, 0 } };
    const qs_target_desc targets[] = { { sizeof *targets, 0, &a.moves[0]->x, &a.moves[0]->x, NULL },
                                       { sizeof *targets, 1, &a.moves[1]->x, NULL, NULL } };
    const qs_mesh_desc mesh = { .size = sizeof mesh,
                                .material = -1,
                                .vertex_count = BUILT_VERTICES,
                                .triangle_count = BUILT_VERTICES / 3,
                                .positions = &a.positions->x,
                                .normals = &a.normals->x,
                                .uvs = a.uvs[0],
                                .triangles = a.triangles,
                                .weights_per_vertex = 3,
                                .target_count = BUILT_MORPHS,
                                .joints = a.joints[0],
                                .weights = a.weights[0],
                                .targets = targets };
    const qs_model_desc desc = { .size = sizeof desc,
                                 .joint_count = BUILT_JOINTS,
                                 .skin_count = 1,
                                 .morph_count = BUILT_MORPHS,
                                 .mesh_count = 1,
                                 .clip_count = 1,
                                 .joints = joints,
                                 .skins = &skin,
                                 .morphs = morphs,
                                 .meshes = &mesh,
                                 .clips = &clip };
    return qs_model_build(&desc, opts, err);
}
