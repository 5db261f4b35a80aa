/* Made-up characters, of any size. */
#include <math.h>
#include <stdlib.h>

#include "peers.h"
#include "support/random.h"

enum { KEYS = 30, BRANCHES = 3, MORPHED_SHARE = 8 };

typedef struct keyed_joint {
    float times[KEYS];
    qs_quat rotations[KEYS];
} keyed_joint;

/* Every array comes from here, so that all are freed together. */
typedef struct maker {
    made_shape shape;
    uint64_t seed;
    void *arrays[16];
    size_t array_count;
} maker;

static void *take(maker *m, size_t count, size_t size)
{
    return m->arrays[m->array_count++] = allocate(count + 1, size);
}

static qs_clip_desc make_clip(maker *m)
{
    uint32_t joints = m->shape.joints, count = joints + m->shape.morphs;
    qs_channel_desc *channels = take(m, count, sizeof *channels);
    keyed_joint *keys = take(m, joints, sizeof *keys);
    float(*amounts)[KEYS] = take(m, m->shape.morphs, sizeof *amounts);
    for (uint32_t j = 0; j < joints; j++) {
        qs_vec3 phase = random_vector(&m->seed, 3);
        for (size_t k = 0; k < KEYS; k++) {
            double span = m->shape.own_times ? -log(random_between(&m->seed, 1e-3, 1)) : 1;
            float time = keys[j].times[k] = k ? keys[j].times[k - 1] + (float)span / KEYS : 0;
            keys[j].rotations[k] = qs_quat_exp((qs_vec3){
                0.2f * sinf(3 * time + phase.x), 0.2f * sinf(3 * time + phase.y), 0.2f * sinf(3 * time + phase.z) });
        }
        channels[j] =
            (qs_channel_desc){ sizeof *channels,     j, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, KEYS, 0, keys[j].times,
                               &keys[j].rotations->x };
    }
    for (uint32_t i = 0; i < m->shape.morphs; i++) {
        for (size_t k = 0; k < KEYS; k++)
            amounts[i][k] = (float)random_between(&m->seed, 0, 1);
        channels[joints + i] = (qs_channel_desc){ sizeof *channels, i,         QS_CHANNEL_MORPH,
                                                  QS_KEYS_LINEAR,   KEYS,      0,
                                                  keys->times,      amounts[i] };
    }
    return (qs_clip_desc){ sizeof(qs_clip_desc), count, channels, "sway", 0 };
}

static const qs_target_desc *make_targets(maker *m)
{
    size_t vertices = m->shape.vertices;
    qs_target_desc *targets = take(m, m->shape.morphs, sizeof *targets);
    qs_vec3 *moves = take(m, m->shape.morphs * vertices, sizeof *moves);
    for (uint32_t i = 0; i < m->shape.morphs; i++, moves += vertices) {
        for (size_t k = 0; k < vertices / MORPHED_SHARE; k++)
            moves[(i * vertices / m->shape.morphs + k) % vertices] = random_vector(&m->seed, 0.005);
        targets[i] = (qs_target_desc){ sizeof *targets, i, &moves->x, &moves->x, NULL };
    }
    return targets;
}

static qs_mesh_desc make_mesh(maker *m)
{
    uint32_t count = m->shape.vertices, *joints = take(m, count, 2 * sizeof *joints),
             *corners = take(m, count, sizeof *corners);
    qs_vec3 *positions = take(m, count, sizeof *positions), *normals = take(m, count, sizeof *normals);
    float *weights = take(m, count, 2 * sizeof *weights);
    for (size_t v = 0; v < count; v++) {
        uint32_t joint = joints[2 * v] = (uint32_t)(v * m->shape.joints / count);
        joints[2 * v + 1] = joint ? (joint - 1) / BRANCHES : 0;
        weights[2 * v] = (float)random_between(&m->seed, 0.3, 1);
        weights[2 * v + 1] = 1 - weights[2 * v];
        positions[v] = random_vector(&m->seed, 0.1);
        normals[v] = qs_quat_rotate(qs_quat_exp(random_vector(&m->seed, 1.5)), (qs_vec3){ 0, 0, 1 });
        corners[v] = (uint32_t)v;
    }
    return (qs_mesh_desc){ sizeof(qs_mesh_desc),
                           -1,
                           "",
                           count,
                           count / 3,
                           &positions->x,
                           &normals->x,
                           .triangles = corners,
                           .weights_per_vertex = 2,
                           .target_count = m->shape.morphs,
                           .joints = joints,
                           .weights = weights,
                           .targets = make_targets(m) };
}

qs_model *made_model(made_shape shape)
{
    maker m = { shape, .seed = 1 };
    qs_joint_desc *joints = take(&m, shape.joints, sizeof *joints);
    for (uint32_t j = 0; j < shape.joints; j++) {
        joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[j].parent = j ? (int32_t)(j - 1) / BRANCHES : -1;
        joints[j].translation = random_vector(&m.seed, 0.2);
    }
    qs_morph_desc *morphs = take(&m, shape.morphs, sizeof *morphs);
    for (uint32_t i = 0; i < shape.morphs; i++)
        morphs[i] = (qs_morph_desc){ sizeof *morphs, -1, "", 0, 0 };
    const qs_mesh_desc mesh = make_mesh(&m);
    const qs_clip_desc clip = make_clip(&m);
    const qs_skin_desc skin = { sizeof skin, shape.joints, NULL, NULL };
    const qs_model_desc desc = { sizeof desc,
                                 QS_MODEL_Y_UP,
                                 .joint_count = shape.joints,
                                 .skin_count = 1,
                                 .morph_count = shape.morphs,
                                 .mesh_count = 1,
                                 .clip_count = 1,
                                 .joints = joints,
                                 .skins = &skin,
                                 .morphs = morphs,
                                 .meshes = &mesh,
                                 .clips = &clip };
    qs_error err = { 0 };
    qs_model *model = qs_model_build(&desc, NULL, &err);
    require(model, "%s", err.message);
    while (m.array_count)
        free(m.arrays[--m.array_count]);
    return model;
}
