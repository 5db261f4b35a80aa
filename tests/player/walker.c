#include "player/walker.h"

#include <math.h>

#include "qskin/build.h"

enum { CIRCLE_KEYS = 241 };

qs_quat turn_about(float x, float y, float z, double angle)
{
    float half = (float)angle / 2;
    return qs_quat_exp((qs_vec3){ x * half, y * half, z * half });
}

static qs_transform hips_in_frame(qs_vec3 place, double turn)
{
    qs_transform frame = { turn_about(1, 0, 0, -M_PI / 2), { 0, 0, 0 }, 0.01f };
    return qs_transform_compose(qs_transform_invert(frame), (qs_transform){ turn_about(0, 1, 0, turn), place, 1 });
}

static void describe_joints(qs_joint_desc *joints, bool stretched)
{
    static const char *const names[] = { "frame", "hips", "thigh", "twist", "knee", "foot", "head" };
    static const int32_t parents[] = { -1, FRAME, HIPS, THIGH, TWIST, KNEE, HIPS };
    static const qs_vec3 places[JOINT_COUNT] = {
        [TWIST] = { 0, -0.5f, 0.1f }, [KNEE] = { 0, -0.5f, 0.1f }, [FOOT] = { 0, -1, -0.2f }, [HEAD] = { 0, 1, 0 }
    };
    for (size_t i = 0; i < JOINT_COUNT; i++) {
        joints[i] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[i].name = names[i];
        joints[i].parent = parents[i];
        joints[i].translation = places[i];
    }
    qs_transform hips = hips_in_frame((qs_vec3){ 0, 2, 0 }, 0);
    joints[FRAME].rotation = turn_about(1, 0, 0, -M_PI / 2);
    joints[FRAME].scale = (qs_vec3){ 0.01f, 0.01f, 0.01f };
    joints[HIPS].rotation = hips.rotation;
    joints[HIPS].translation = hips.translation;
    joints[HIPS].scale = (qs_vec3){ stretched ? 150 : 100, 100, 100 };
    joints[THIGH].scale.z = stretched ? 1.3f : 1;
}

static qs_channel_desc channel(uint32_t target, uint32_t property, uint32_t count, const float *times,
                               const void *values)
{
    return (qs_channel_desc){ sizeof(qs_channel_desc), target, property, QS_KEYS_LINEAR, count, 0, times, values };
}

qs_model *walker_model(bool stretched, const qs_load_opts *opts)
{
    qs_joint_desc joints[JOINT_COUNT];
    describe_joints(joints, stretched);
    float circle_times[CIRCLE_KEYS];
    qs_vec3 circle_places[CIRCLE_KEYS];
    qs_quat circle_turns[CIRCLE_KEYS];
    for (size_t i = 0; i < CIRCLE_KEYS; i++) {
        circle_times[i] = (float)i / (CIRCLE_KEYS - 1);
        float angle = circle_times[i] * (float)M_PI / 2;
        qs_transform hips = hips_in_frame((qs_vec3){ 1 - cosf(angle), 2, sinf(angle) }, angle);
        circle_places[i] = hips.translation;
        circle_turns[i] = hips.rotation;
    }
    const float second[] = { 0, 1 }, half[] = { 0, 0.5f }, two[] = { 0, 2 }, one = 1;
    const qs_vec3 walk[] = { joints[HIPS].translation, hips_in_frame((qs_vec3){ 0, 2, 1 }, 0).translation };
    const qs_vec3 run[] = { joints[HIPS].translation, hips_in_frame((qs_vec3){ 0, 2.5f, 2 }, 0).translation };
    const qs_quat nod[] = { turn_about(1, 0, 0, 0.2), turn_about(1, 0, 0, 1.2) };
    const qs_quat kick[] = { { 0, 0, 0, 1 }, turn_about(1, 0, 0, 1) };
    const qs_channel_desc channels[CLIP_COUNT][2] = {
        { channel(HIPS, QS_CHANNEL_TRANSLATION, 2, second, walk), channel(0, QS_CHANNEL_MORPH, 2, second, second) },
        { channel(HIPS, QS_CHANNEL_TRANSLATION, 2, half, run), channel(0, QS_CHANNEL_MORPH, 1, half, &one) },
        { channel(HIPS, QS_CHANNEL_TRANSLATION, CIRCLE_KEYS, circle_times, circle_places),
          channel(HIPS, QS_CHANNEL_ROTATION, CIRCLE_KEYS, circle_times, circle_turns) },
        { channel(HEAD, QS_CHANNEL_ROTATION, 2, two, nod), channel(THIGH, QS_CHANNEL_ROTATION, 2, two, kick) },
        { channel(HEAD, QS_CHANNEL_ROTATION, 1, two, nod), channel(0, QS_CHANNEL_MORPH, 1, two, &one) },
    };
    static const char *const names[] = { "walk", "run", "circle", "nod", "still" };
    qs_clip_desc clips[CLIP_COUNT];
    for (size_t i = 0; i < CLIP_COUNT; i++)
        clips[i] = (qs_clip_desc){ sizeof(qs_clip_desc), 2, channels[i], names[i], 0 };

    const float corners[] = { 0, 0, 0, 1, 0, 0, 0, 1, 0 };
    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = 3;
    mesh.triangle_count = mesh.target_count = 1;
    mesh.positions = corners;
    mesh.triangles = (const uint32_t[]){ 0, 1, 2 };
    mesh.skin = -1;
    mesh.joint = HEAD;
    mesh.targets = &(qs_target_desc){ sizeof(qs_target_desc), 0, corners, NULL, NULL };
    qs_model_desc desc = QS_MODEL_DESC_DEFAULTS;
    desc.joint_count = JOINT_COUNT;
    desc.clip_count = CLIP_COUNT;
    desc.mesh_count = desc.morph_count = 1;
    desc.joints = joints;
    desc.clips = clips;
    desc.meshes = &mesh;
    desc.morphs = &(qs_morph_desc){ sizeof(qs_morph_desc), HEAD, "smile", 0, 0 };
    qs_load_opts stretch = QS_LOAD_DEFAULTS;
    stretch.flags = QS_LOAD_STRETCH;
    return qs_model_build(&desc, opts ? opts : &stretch, NULL);
}

walker walker_open(qs_model *model)
{
    qs_instance *instance = qs_instance_create(model, NULL);
    walker self = { model, instance, qs_player_create(instance, NULL) };
    assert_non_null(self.player);
    return self;
}

void walker_close(walker self)
{
    qs_player_free(self.player);
    qs_instance_free(self.instance);
    qs_model_free(self.model);
}

void play(walker self, uint32_t track, int32_t clip, uint32_t flags, double fade)
{
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = flags;
    opts.fade = fade;
    assert_true(qs_player_play(self.player, track, clip, &opts, NULL));
}

void advance(walker self, double seconds)
{
    assert_true(qs_player_advance(self.player, seconds, NULL));
}

qs_transform joint_now(walker self, int32_t joint)
{
    assert_true(qs_player_pose(self.player, 0, NULL));
    return qs_instance_joints(self.instance)[joint];
}

float morph_now(walker self)
{
    assert_true(qs_player_pose(self.player, 0, NULL));
    return qs_instance_morphs(self.instance)[0];
}
