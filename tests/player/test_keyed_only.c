/* Clips that move only what they key, from the builder and through each kind of file. */
#include <math.h>
#include <string.h>

#include "player/walker.h"
#include "qsk/seal.h"
#include "qskin/qskin.h"
#include "runtime/base/arena.h"

#define CLOSE 2e-3

enum { BASE, ARM, JAW, JOINTS, SMILE = 0, BLINK = 1 };
enum { BODY, FACE };

static bool append(void *bytes, const void *data, size_t size)
{
    return memcpy(qs_vector_extend(bytes, size, 1, NULL), data, size);
}

static qs_channel_desc channel(uint32_t target, uint32_t property, const void *values)
{
    static const float times[] = { 0, 1 };
    return (qs_channel_desc){ sizeof(qs_channel_desc), target, property, QS_KEYS_LINEAR, 2, 0, times, values };
}

/* The body clip moves everything. The face clip opens the jaw and smiles, and holds the arm's rotation at rest. */
static qs_model *build(uint32_t clip_count)
{
    static const char *const names[] = { "base", "arm", "jaw" };
    qs_joint_desc joints[JOINTS];
    for (int32_t j = 0; j < JOINTS; j++) {
        joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[j].name = names[j];
        joints[j].parent = j ? BASE : -1;
    }
    const qs_quat turned[] = { turn_about(0, 0, 1, 1), turn_about(0, 0, 1, 1) },
                  still[] = { { 0, 0, 0, 1 }, { 0, 0, 0, 1 } };
    const qs_quat opening[] = { { 0, 0, 0, 1 }, turn_about(1, 0, 0, 0.8) };
    const qs_vec3 going[] = { { 0, 0, 0 }, { 0, 0, 4 } }, raised[] = { { 0, 1, 0 }, { 0, 1, 0 } },
                  large[] = { { 2, 2, 2 }, { 2, 2, 2 } };
    const float rising[] = { 0, 1 }, full[] = { 1, 1 };
    const qs_channel_desc body[] = { channel(BASE, QS_CHANNEL_TRANSLATION, going),
                                     channel(ARM, QS_CHANNEL_ROTATION, turned),
                                     channel(JAW, QS_CHANNEL_TRANSLATION, raised),
                                     channel(JAW, QS_CHANNEL_SCALE, large), channel(BLINK, QS_CHANNEL_MORPH, full) };
    const qs_channel_desc face[] = { channel(JAW, QS_CHANNEL_ROTATION, opening),
                                     channel(ARM, QS_CHANNEL_ROTATION, still),
                                     channel(SMILE, QS_CHANNEL_MORPH, rising) };
    const qs_clip_desc clips[] = { { sizeof *clips, 5, body, "body", 0 }, { sizeof *clips, 3, face, "face", 0 } };
    const qs_morph_desc morphs[] = { { sizeof *morphs, JAW, "smile", 0, 0 }, { sizeof *morphs, JAW, "blink", 0, 0 } };
    const float corners[] = { 0, 0, 0, 1, 0, 0, 0, 1, 0 };
    qs_target_desc targets[] = { QS_TARGET_DESC_DEFAULTS, QS_TARGET_DESC_DEFAULTS };
    targets[SMILE].positions = targets[BLINK].positions = corners;
    targets[BLINK].morph = BLINK;
    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = 3;
    mesh.triangle_count = 1;
    mesh.positions = corners;
    mesh.triangles = (const uint32_t[]){ 0, 1, 2 };
    mesh.skin = -1;
    mesh.joint = JAW;
    mesh.target_count = 2;
    mesh.targets = targets;
    qs_model_desc desc = QS_MODEL_DESC_DEFAULTS;
    desc.joint_count = JOINTS;
    desc.joints = joints;
    desc.mesh_count = 1;
    desc.meshes = &mesh;
    desc.morph_count = 2;
    desc.morphs = morphs;
    desc.clip_count = clip_count;
    desc.clips = clips;
    return qs_model_build(&desc, NULL, NULL);
}

static qs_transform local_of(walker self, const char *name)
{
    qs_transform local;
    assert_true(qs_player_get_local(self.player, qs_model_find_joint(self.model, name), &local, NULL, NULL));
    return local;
}

/* In a glTF file a clip keys all the morphs of a mesh or none, so there the face clip puts the blink to rest. */
static void expect_layered(qs_model *model, double blink)
{
    walker self = walker_open(model);
    play(self, 0, BODY, 0, 0);
    play(self, 1, FACE, QS_PLAY_KEYED_ONLY, 0);
    advance(self, 0.5);
    assert_at(local_of(self, "base").translation, 0, 0, 2, CLOSE);
    assert_near(quat_distance(local_of(self, "arm").rotation, (qs_quat){ 0, 0, 0, 1 }), 0, CLOSE);
    assert_near(quat_distance(local_of(self, "jaw").rotation, turn_about(1, 0, 0, 0.4)), 0, CLOSE);
    assert_at(local_of(self, "jaw").translation, 0, 1, 0, CLOSE);
    assert_near(local_of(self, "jaw").scale, 2, CLOSE);
    assert_near(morph_now(self), 0.5, CLOSE);
    assert_near(qs_instance_morphs(self.instance)[BLINK], blink, CLOSE);

    assert_true(qs_player_set_weight(self.player, 1, 0.25f, NULL));
    assert_near(quat_distance(local_of(self, "arm").rotation, turn_about(0, 0, 1, 0.75)), 0, CLOSE);
    assert_at(local_of(self, "base").translation, 0, 0, 2, CLOSE);
    play(self, 1, FACE, 0, 0);
    assert_at(local_of(self, "base").translation, 0, 0, 0, CLOSE);
    walker_close(self);
}

static qs_source packed(const qs_model *model, uint64_t flags, qs_vector *bytes)
{
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.flags = flags;
    assert_true(qs_pack(model, &opts, (qs_sink){ append, bytes }, NULL));
    return (qs_source){ "model.qsk", bytes->items, bytes->count, NULL };
}

static void a_face_clip_leaves_the_body_alone_in_every_form(void **state)
{
    (void)state;
    qs_model *whole = build(2), *bare = build(0);
    qs_vector bytes[4] = { 0 };
    assert_true(qs_export_glb(whole, NULL, (qs_sink){ append, &bytes[0] }, NULL, NULL));
    const qs_source glb = { "model.glb", bytes[0].items, bytes[0].count, NULL }, qsk = packed(whole, 0, &bytes[1]);
    const qs_source skeleton = packed(bare, 0, &bytes[2]), clips = packed(whole, QS_PACK_CLIPS_ONLY, &bytes[3]);
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    for (int stays_packed = 0; stays_packed < 2; stays_packed++) {
        opts.flags = stays_packed ? QS_LOAD_PACKED_CLIPS : 0;
        expect_layered(qs_model_load(&qsk, 1, &opts, NULL), 1);
        expect_layered(qs_model_load((qs_source[]){ skeleton, clips }, 2, &opts, NULL), 1);
    }
    expect_layered(qs_model_load(&glb, 1, NULL, NULL), 0);
    expect_layered(qs_model_load((qs_source[]){ skeleton, glb }, 2, NULL, NULL), 0);
    expect_layered(whole, 1);
    qs_model_free(bare);
    for (size_t i = 0; i < 4; i++)
        qs_vector_release(&bytes[i]);
}

/* Returns whether the file opened. */
static bool expect_plain_blend(uint8_t *file, size_t size, uint32_t flags)
{
    seal(file, size);
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = flags;
    qs_model *model = qs_model_load(&(qs_source){ "model.qsk", file, size, NULL }, 1, &opts, NULL);
    if (!model)
        return false;
    walker self = walker_open(model);
    play(self, 0, BODY, 0, 0);
    play(self, 1, FACE, 0, 0);
    assert_true(qs_player_set_weight(self.player, 1, 0.25f, NULL));
    advance(self, 0.5);
    assert_at(local_of(self, "base").translation, 0, 0, 1.5f, CLOSE);
    assert_near(quat_distance(local_of(self, "arm").rotation, turn_about(0, 0, 1, 0.75)), 0, CLOSE);
    assert_near(local_of(self, "jaw").scale, 1.75, CLOSE);
    play(self, 2, BODY, QS_PLAY_KEYED_ONLY, 0);
    assert_true(qs_player_pose(self.player, 0, NULL));
    walker_close(self);
    return true;
}

static void a_wrong_list_of_keys_changes_only_keyed_only_clips(void **state)
{
    (void)state;
    enum { COLUMN_HEAD = 5, FIRST_CODE = 4 + COLUMN_HEAD + 2 + COLUMN_HEAD, NEXT_TARGET = 8 };
    qs_model *model = build(2);
    qs_vector bytes = { 0 };
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.compress = QS_COMPRESS_NONE;
    assert_true(qs_pack(model, &opts, (qs_sink){ append, &bytes }, NULL));
    uint8_t *file = bytes.items, *chunk = file + QSK_HEADER_BYTES;
    while (memcmp(chunk, "KEYD", 4) != 0)
        chunk += QSK_FRAMING_BYTES + qsk_little_endian(chunk + 8, 4);
    uint8_t *body = chunk + QSK_CHUNK_HEADER_BYTES;
    size_t size = qsk_little_endian(chunk + 8, 4), opened = 0;
    for (size_t bit = 0; bit < 8 * size; bit++) {
        body[bit / 8] ^= (uint8_t)(1 << bit % 8);
        opened += expect_plain_blend(file, bytes.count, 0);
        body[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_true(opened > 0 && opened < 4 * size);
    /* Then no clip lists the base, which the body clip moves. */
    for (size_t i = 0; i < JOINTS; i++)
        body[FIRST_CODE + i] += NEXT_TARGET;
    assert_true(expect_plain_blend(file, bytes.count, 0) &&
                expect_plain_blend(file, bytes.count, QS_LOAD_PACKED_CLIPS));
    qs_vector_release(&bytes);
    qs_model_free(model);
}

static void it_takes_neither_root_motion_nor_events_nor_the_pace_from_the_body(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    assert_true(qs_player_set_root(self.player, &(qs_root_opts){ sizeof(qs_root_opts), 0, HIPS, { 0, 0, 0 } }, NULL));
    play(self, 0, WALK, QS_PLAY_SYNC, 0);
    play(self, 1, NOD, QS_PLAY_SYNC | QS_PLAY_KEYED_ONLY, 0);
    advance(self, 0.75);
    assert_at(qs_player_root_motion(self.player).translation, 0, 0, 0.75f, CLOSE);
    /* A clip of one key cannot loop, but is still keyed-only. */
    play(self, 1, STILL, QS_PLAY_LOOP | QS_PLAY_KEYED_ONLY, 0);
    advance(self, 0.5);
    assert_at(qs_player_root_motion(self.player).translation, 0, 0, 0.5f, CLOSE);
    const qs_player_event *event = qs_player_next_event(self.player);
    while (event->clip != WALK)
        event = qs_player_next_event(self.player);
    assert_near(event->weight, 1, 0);
    /* The run keys all that the walk does. */
    play(self, 1, RUN, QS_PLAY_KEYED_ONLY, 0);
    advance(self, 1);
    for (event = qs_player_next_event(self.player); event->clip != WALK;)
        event = qs_player_next_event(self.player);
    assert_near(event->weight, 0, 0);
    walker_close(self);
}

/* The first kite has no KEYD chunk. The second, of the same source, has. */
static void stored_files_know_what_their_clips_key(void **state)
{
    (void)state;
    static const char *const paths[] = { "testdata/qsk/kite.qsk", "testdata/qsk/kite-keyed.qsk" };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH | QS_LOAD_PACKED_CLIPS;
    walker want = walker_open(qs_model_load(&(qs_source){ .path = "testdata/qsk/kite.gltf" }, 1, &opts, NULL));
    for (size_t i = 0; i < 2; i++) {
        walker got = walker_open(qs_model_load(&(qs_source){ .path = paths[i] }, 1, &opts, NULL));
        for (int side = 0; side < 2; side++) {
            play(side ? want : got, 0, 0, 0, 0);
            play(side ? want : got, 1, 1, QS_PLAY_KEYED_ONLY, 0);
            advance(side ? want : got, 0.4);
        }
        static const char *const names[] = { "root", "spar", "tip" };
        for (size_t j = 0; j < 3; j++) {
            assert_near(quat_distance(local_of(got, names[j]).rotation, local_of(want, names[j]).rotation), 0, CLOSE);
            assert_near(vec3_distance(local_of(got, names[j]).translation, local_of(want, names[j]).translation), 0,
                        CLOSE);
        }
        walker_close(got);
    }
    walker_close(want);
}

static void root_motion_leaves_a_rotation_that_the_clip_does_not_key(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    assert_true(qs_player_set_root(self.player, &(qs_root_opts){ sizeof(qs_root_opts), 0, HIPS, { 0, 0, 0 } }, NULL));
    play(self, 0, CIRCLE, QS_PLAY_ADDITIVE, 0);
    play(self, 1, WALK, QS_PLAY_KEYED_ONLY, 0);
    advance(self, 0.5);
    assert_near(quat_distance(joint_now(self, HIPS).rotation, turn_about(0, 1, 0, M_PI / 4)), 0, CLOSE);
    walker_close(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_face_clip_leaves_the_body_alone_in_every_form),
        cmocka_unit_test(a_wrong_list_of_keys_changes_only_keyed_only_clips),
        cmocka_unit_test(it_takes_neither_root_motion_nor_events_nor_the_pace_from_the_body),
        cmocka_unit_test(stored_files_know_what_their_clips_key),
        cmocka_unit_test(root_motion_leaves_a_rotation_that_the_clip_does_not_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
