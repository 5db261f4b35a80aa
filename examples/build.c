/* Makes a model from an engine's own arrays, and skins it: a ribbon on two joints, with a clip that bends it.
 *
 *     cc build.c $(pkg-config --cflags --libs qskin) -o build && ./build */
#include <stdio.h>

#include <qskin/qskin.h>

enum { VERTICES = 6 };

static const float POSITIONS[VERTICES][3] = { { 0, 0, 0 }, { 0, 0, 1 }, { 0, 1, 0 },
                                              { 0, 1, 1 }, { 0, 2, 0 }, { 0, 2, 1 } };
static const uint32_t TRIANGLES[4][3] = { { 0, 2, 1 }, { 1, 2, 3 }, { 2, 4, 3 }, { 3, 4, 5 } };
static const uint32_t JOINTS[VERTICES][2] = { { 0, 1 }, { 0, 1 }, { 0, 1 }, { 0, 1 }, { 0, 1 }, { 0, 1 } };
static const float WEIGHTS[VERTICES][2] = { { 1, 0 }, { 1, 0 }, { 0.5f, 0.5f }, { 0.5f, 0.5f }, { 0, 1 }, { 0, 1 } };
static const float INVERSE_BINDS[2][16] = { { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 },
                                            { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1 } };
static const float TIMES[2] = { 0, 1 };
static const float ROTATIONS[2][4] = { { 0, 0, 0, 1 }, { 0, 0, 0.70710678f, 0.70710678f } };

static qs_model *build(qs_error *err)
{
    qs_joint_desc joints[2] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[0].name = "shoulder";
    joints[1].name = "elbow";
    joints[1].parent = 0;
    joints[1].translation.y = 1;

    qs_skin_desc skin = QS_SKIN_DESC_DEFAULTS;
    skin.joint_count = 2;
    skin.inverse_binds = (const float *)INVERSE_BINDS;

    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = VERTICES;
    mesh.positions = (const float *)POSITIONS;
    mesh.triangle_count = 4;
    mesh.triangles = (const uint32_t *)TRIANGLES;
    mesh.weights_per_vertex = 2;
    mesh.joints = (const uint32_t *)JOINTS;
    mesh.weights = (const float *)WEIGHTS;

    qs_channel_desc channel = QS_CHANNEL_DESC_DEFAULTS;
    channel.target = 1;
    channel.property = QS_CHANNEL_ROTATION;
    channel.key_count = 2;
    channel.times = TIMES;
    channel.values = (const float *)ROTATIONS;

    qs_clip_desc clip = QS_CLIP_DESC_DEFAULTS;
    clip.name = "bend";
    clip.channel_count = 1;
    clip.channels = &channel;

    qs_model_desc desc = QS_MODEL_DESC_DEFAULTS;
    desc.joint_count = 2;
    desc.joints = joints;
    desc.skin_count = desc.mesh_count = desc.clip_count = 1;
    desc.skins = &skin;
    desc.meshes = &mesh;
    desc.clips = &clip;
    return qs_model_build(&desc, NULL, err);
}

int main(void)
{
    qs_error err;
    float skinned[VERTICES][3];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = (float *)skinned;
    qs_model *model = build(&err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    bool ok = instance != NULL;
    for (int step = 0; ok && step <= 2; step++) {
        ok = qs_instance_pose(instance, 0, step * 0.5, 0, &err) && qs_skin(instance, &job, &err);
        if (ok)
            printf("%.1f s: the tip is at (%.3f, %.3f)\n", step * 0.5, skinned[4][0], skinned[4][1]);
    }
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    qs_instance_free(instance);
    qs_model_free(model);
    return ok ? 0 : 1;
}
