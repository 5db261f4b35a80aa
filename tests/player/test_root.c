/* Root motion. */
#include <math.h>

#include "player/walker.h"
#include "qskin/build.h"

#define CLOSE 1e-4

static walker open_rooted(uint32_t flags)
{
    walker self = walker_open(walker_model(false, NULL));
    qs_root_opts root = QS_ROOT_DEFAULTS;
    root.joint = HIPS;
    root.flags = flags;
    assert_true(qs_player_set_root(self.player, &root, NULL));
    return self;
}

static qs_transform travel(walker self, double seconds, int steps)
{
    qs_transform place = QS_TRANSFORM_IDENTITY;
    for (int i = 0; i < steps; i++) {
        advance(self, seconds / steps);
        place = qs_transform_compose(place, qs_player_root_motion(self.player));
    }
    return place;
}

static void a_turning_loop_goes_round_its_circle(void **state)
{
    (void)state;
    static const double speeds[] = { 1, -1, 300 };
    for (size_t i = 0; i < 3; i++) {
        for (int steps = 1; steps < 500; steps *= 7) {
            walker self = open_rooted(0);
            play(self, 0, CIRCLE, QS_PLAY_LOOP, 0);
            assert_true(qs_player_set_speed(self.player, 0, speeds[i], NULL));
            qs_transform place = travel(self, 6.501, steps);
            double angle = fmod(6.501 * speeds[i], 4) * M_PI / 2;
            double tolerance = CLOSE + 4e-7 * 6.5 * fabs(speeds[i]); /* each loop adds the rounding of its keys */
            assert_at(place.translation, 1 - (float)cos(angle), 0, (float)sin(angle), tolerance);
            assert_near(quat_distance(place.rotation, turn_about(0, 1, 0, angle)), 0, tolerance);
            assert_at(joint_now(self, HIPS).translation, 0, 2, 0, CLOSE);
            assert_near(quat_distance(joint_now(self, HIPS).rotation, (qs_quat){ 0, 0, 0, 1 }), 0, CLOSE);
            walker_close(self);
        }
    }
}

/* At this speed, many loops pass within one span. */
static void a_looped_rise_counts_once_for_each_loop(void **state)
{
    (void)state;
    walker self = open_rooted(QS_ROOT_TAKE_RISE);
    play(self, 0, RUN, QS_PLAY_LOOP, 0);
    assert_true(qs_player_set_speed(self.player, 0, 100.25, NULL));
    assert_at(travel(self, 1, 1).translation, 0, 100.25f, 401, 10 * CLOSE);
    walker_close(self);
}

static void the_motion_and_the_pose_make_up_the_clip(void **state)
{
    (void)state;
    for (uint32_t flags = 0; flags < 4; flags++) {
        for (int32_t clip = RUN; clip <= CIRCLE; clip++) {
            walker self = open_rooted(flags);
            play(self, 0, clip, 0, 0);
            qs_transform place = travel(self, 0.8, 5), foot = qs_transform_compose(place, joint_now(self, FOOT));
            assert_near(place.translation.y, clip == RUN && (flags & QS_ROOT_TAKE_RISE) ? 0.5 : 0, CLOSE);
            assert_near(place.rotation.y, clip == RUN || (flags & QS_ROOT_KEEP_TURN) ? 0 : sin(0.2 * M_PI), CLOSE);
            assert_true(qs_player_set_root(self.player, NULL, NULL));
            assert_near(vec3_distance(foot.translation, joint_now(self, FOOT).translation), 0, CLOSE);
            assert_near(quat_distance(foot.rotation, joint_now(self, FOOT).rotation), 0, CLOSE);
            assert_at(travel(self, 1, 1).translation, 0, 0, 0, 0);
            walker_close(self);
        }
    }
}

static void a_fade_mixes_the_speeds(void **state)
{
    (void)state;
    for (int steps = 1; steps < 500; steps *= 7) {
        walker self = open_rooted(0);
        play(self, 0, WALK, QS_PLAY_LOOP, 0);
        assert_at(travel(self, 2.7, steps).translation, 0, 0, 2.7f, CLOSE);
        play(self, 0, RUN, QS_PLAY_LOOP, 0.81);
        assert_at(travel(self, 0.4, steps).translation, 0, 0, 0.4f + 3 * 0.08f / 0.81f, CLOSE);
        assert_near(joint_now(self, HIPS).translation.z, 0, CLOSE);
        assert_at(travel(self, 1.41, steps).translation, 0, 0, 0.81f * 2.5f + 4 - 0.4f - 3 * 0.08f / 0.81f, CLOSE);

        /* A layer that leaves out the joint, or is additive, takes nothing from its motion. */
        qs_play_opts opts = QS_PLAY_DEFAULTS;
        opts.mask = HEAD;
        assert_true(qs_player_play(self.player, 1, CIRCLE, &opts, NULL));
        play(self, 2, NOD, QS_PLAY_ADDITIVE, 0);
        play(self, 3, STILL, 0, 0);
        assert_true(qs_player_set_weight(self.player, 3, 0.25f, NULL));
        assert_at(travel(self, 1, steps).translation, 0, 0, 3, CLOSE);
        walker_close(self);
    }
}

static void a_fade_between_turns_does_not_depend_on_the_steps(void **state)
{
    (void)state;
    qs_transform places[2];
    for (int i = 0; i < 2; i++) {
        walker self = open_rooted(0);
        play(self, 0, CIRCLE, QS_PLAY_SYNC, 0);
        play(self, 0, RUN, QS_PLAY_SYNC, 3);
        places[i] = travel(self, 3.3, i ? 211 : 1);
        assert_false(qs_player_advance(self.player, 4000, NULL));
        walker_close(self);
    }
    assert_true(fabsf(places[0].rotation.y) > 0.5f);
    assert_near(vec3_distance(places[0].translation, places[1].translation), 0, CLOSE);
    assert_near(quat_distance(places[0].rotation, places[1].rotation), 0, CLOSE);
}

/* The hips' heading and pitch, and how far along z they are, a part `t` of the way through a clip. */
typedef struct move {
    double heading, pitch, z;
} move;

static move somersault(double t)
{
    return (move){ 0, 2 * M_PI * t, 2 * t };
}

static move twisting_somersault(double t)
{
    return (move){ 2.5 * t, 2 * M_PI * t, 2 * t };
}

static move swing(double t)
{
    return (move){ sin(2 * M_PI * t), 0, 0.2 * sin(M_PI * t) };
}

static move lunge(double t)
{
    return (move){ sin(2 * M_PI * t), 0, t };
}

static move turn_early(double t)
{
    return (move){ 1.5 * M_PI * fmin(2 * t, 1), 0, 0 };
}

static move fall_sideways(double t)
{
    return (move){ t, M_PI / 2 * t, 0 };
}

static move turn_a_little(double t)
{
    return (move){ .heading = 0.8 * t };
}

/* Hips with a leg and a head, whose clip 0 stands still and whose clip 1 is playing. The axis of their pitch leans a
 * little. The head turns on the hips by `head_share` of their heading. */
static walker open_body(move (*shape)(double t), double duration, double head_share)
{
    enum { KEYS = 121 };
    float times[KEYS];
    qs_vec3 places[KEYS];
    qs_quat turns[KEYS], head_turns[KEYS];
    for (size_t i = 0; i < KEYS; i++) {
        move now = shape((double)i / (KEYS - 1));
        times[i] = (float)(duration * (double)i / (KEYS - 1));
        places[i] = (qs_vec3){ 0, 0, (float)now.z };
        turns[i] = qs_quat_multiply(turn_about(0, 1, 0, now.heading), turn_about(0.9998f, 0.02f, 0, now.pitch));
        head_turns[i] = turn_about(0, 1, 0, head_share * now.heading);
    }
    const qs_channel_desc channels[] = {
        { sizeof *channels, 0, QS_CHANNEL_TRANSLATION, QS_KEYS_LINEAR, KEYS, 0, times, &places->x },
        { sizeof *channels, 0, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, KEYS, 0, times, &turns->x },
        { sizeof *channels, 2, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, KEYS, 0, times, &head_turns->x },
    };
    const qs_clip_desc clips[] = { { sizeof *clips, 0, NULL, "stand", 1 }, { sizeof *clips, 3, channels, "move", 0 } };
    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = 3;
    mesh.triangle_count = 1;
    mesh.positions = (const float[]){ 0, 0, 0, 1, 0, 0, 0, 2, 0 };
    mesh.triangles = (const uint32_t[]){ 0, 1, 2 };
    mesh.skin = -1;
    mesh.joint = 0;
    qs_model_desc desc = QS_MODEL_DESC_DEFAULTS;
    qs_joint_desc joints[] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[1].parent = joints[2].parent = 0;
    joints[1].translation.y = -0.1f;
    joints[2].translation.y = 0.1f;
    desc.joint_count = 3;
    desc.mesh_count = 1;
    desc.clip_count = 2;
    desc.joints = joints;
    desc.clips = clips;
    desc.meshes = &mesh;
    walker self = walker_open(qs_model_build(&desc, NULL, NULL));
    assert_true(qs_player_set_root(self.player, &(qs_root_opts)QS_ROOT_DEFAULTS, NULL));
    play(self, 0, 1, 0, 0);
    return self;
}

static walker open_move(move (*shape)(double t), double duration)
{
    return open_body(shape, duration, 0);
}

#define assert_heading(place, angle, tolerance)                                                                        \
    assert_near(quat_distance((place).rotation, turn_about(0, 1, 0, angle)), 0, tolerance)

static void tumbling_and_sway_leave_the_heading_wherever_they_are_cut(void **state)
{
    (void)state;
    move (*const shapes[])(double) = { somersault, swing, lunge };
    for (size_t i = 0; i < 3; i++) {
        for (int tenths = 1; tenths <= 10; tenths++) {
            walker self = open_move(shapes[i], 1);
            qs_transform place = travel(self, tenths / 10.0, 3);
            assert_heading(place, 0, CLOSE);
            assert_near(qs_transform_compose(place, joint_now(self, 0)).translation.z, shapes[i](tenths / 10.0).z,
                        CLOSE);
            play(self, 0, 0, 0, 0.3);
            place = qs_transform_compose(place, travel(self, 1, 7));
            assert_heading(place, 0, CLOSE);
            assert_int_equal(fabsf(place.translation.z) < CLOSE, shapes[i] == swing);
            walker_close(self);
        }
    }
}

static void a_stance_stays_in_the_pose_but_a_small_turn_does_not(void **state)
{
    (void)state;
    for (int head_follows = 0; head_follows < 2; head_follows++) {
        walker self = open_body(turn_a_little, 1, head_follows ? 0 : -1);
        assert_heading(travel(self, 1, 5), head_follows ? 0.8 : 0, CLOSE);
        assert_heading(joint_now(self, 0), head_follows ? 0 : 0.8, CLOSE);
        walker_close(self);
    }
}

static void a_lasting_turn_is_handed_over_as_it_happens(void **state)
{
    (void)state;
    static const struct {
        move (*shape)(double);
        double duration, part, tolerance;
    } cases[] = { { turn_early, 1, 0.2, CLOSE },        { turn_early, 1, 0.45, CLOSE },
                  { turn_early, 1, 1, CLOSE },          { turn_early, 100, 0.4, CLOSE },
                  { twisting_somersault, 1, 1, CLOSE }, { twisting_somersault, 1, 0.5, 0.02 },
                  { fall_sideways, 1, 1, 0.03 },        { lunge, 30, 0.15, 0.01 } };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        walker self = open_move(cases[i].shape, cases[i].duration);
        qs_transform place = travel(self, cases[i].duration * cases[i].part, 5);
        assert_heading(place, cases[i].shape(cases[i].part).heading, cases[i].tolerance);
        walker_close(self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turning_loop_goes_round_its_circle),
        cmocka_unit_test(a_looped_rise_counts_once_for_each_loop),
        cmocka_unit_test(the_motion_and_the_pose_make_up_the_clip),
        cmocka_unit_test(a_fade_mixes_the_speeds),
        cmocka_unit_test(a_fade_between_turns_does_not_depend_on_the_steps),
        cmocka_unit_test(tumbling_and_sway_leave_the_heading_wherever_they_are_cut),
        cmocka_unit_test(a_stance_stays_in_the_pose_but_a_small_turn_does_not),
        cmocka_unit_test(a_lasting_turn_is_handed_over_as_it_happens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
