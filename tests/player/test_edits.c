/* Local transforms, morphs, two-bone IK and look-at. */
#include <float.h>
#include <math.h>

#include "player/walker.h"

#define CLOSE 1e-4
#define BONE 1.0198039f

static qs_reach_opts leg(qs_vec3 target)
{
    return (qs_reach_opts){ sizeof(qs_reach_opts), 0, THIGH, KNEE, FOOT, 1, target, { 0, 0, 0 } };
}

static void reach(walker self, qs_reach_opts opts)
{
    advance(self, 0);
    assert_true(qs_player_reach(self.player, &opts, NULL));
}

static qs_vec3 random_point(uint64_t *seed, float spread)
{
    float values[3];
    for (size_t i = 0; i < 3; i++)
        values[i] = (float)random_between(seed, -spread, spread);
    return (qs_vec3){ values[0], 2 + values[1], values[2] };
}

static void edits_last_until_the_next_advance(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    play(self, 0, WALK, 0, 0);
    advance(self, 0.5);
    qs_transform local;
    assert_true(qs_player_get_local(self.player, THIGH, &local, NULL, NULL));
    local.scale = 2;
    assert_true(qs_player_set_local(self.player, THIGH, &local, NULL, NULL) &&
                qs_player_set_morph(self.player, 0, 3, NULL));
    assert_true(qs_player_set_position(self.player, HEAD, (qs_vec3){ 1, 2, 3 }, NULL));
    qs_vec3 foot;
    assert_true(qs_player_get_position(self.player, FOOT, &foot, NULL));
    assert_at(foot, 0, -2, 0.5f, CLOSE);
    assert_at(joint_now(self, FOOT).translation, 0, -2, 0.5f, CLOSE);
    assert_at(joint_now(self, HEAD).translation, 1, 2, 3, CLOSE);
    assert_near(morph_now(self), 3, 0);
    advance(self, 0);
    assert_at(joint_now(self, FOOT).translation, 0, 0, 0.5f, CLOSE);
    assert_near(morph_now(self), 0.5, CLOSE);
    walker_close(self);
}

static void a_limb_reaches_its_target_and_bends_toward_its_pole(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int stretched = 0; stretched < 2; stretched++) {
        walker self = walker_open(walker_model(stretched, NULL));
        for (int i = 0; i < 300; i++) {
            qs_reach_opts opts = leg(random_point(&seed, 1.1f));
            opts.flags = QS_REACH_POLE | QS_REACH_KEEP_END;
            opts.pole = random_point(&seed, 3);
            reach(self, opts);
            bool is_clear = vec3_distance(opts.target, (qs_vec3){ 0, 2, 0 }) > 0.8;
            if (!stretched || is_clear)
                assert_near(vec3_distance(joint_now(self, FOOT).translation, opts.target), 0, stretched ? 1e-3 : CLOSE);
            if (stretched)
                continue;
            /* Seen along the line to the target, the knee lies toward the pole, and so does the thigh's front. */
            qs_vec3 way = { opts.target.x, opts.target.y - 2, opts.target.z }, knee = joint_now(self, KNEE).translation;
            qs_quat upright = qs_quat_between(way, (qs_vec3){ 0, 0, 1 });
            qs_vec3 pole = qs_quat_rotate(upright, (qs_vec3){ opts.pole.x, opts.pole.y - 2, opts.pole.z });
            qs_vec3 hinge =
                qs_quat_rotate(qs_quat_multiply(upright, joint_now(self, THIGH).rotation), (qs_vec3){ 1, 0, 0 });
            knee = qs_quat_rotate(upright, (qs_vec3){ knee.x, knee.y - 2, knee.z });
            assert_near(remainder(atan2f(knee.y, knee.x) - atan2f(pole.y, pole.x), 2 * M_PI), 0, 1e-3);
            assert_near(remainder(atan2f(hinge.y, hinge.x) - atan2f(pole.y, pole.x), 2 * M_PI), -M_PI / 2, 1e-3);
            assert_near(quat_distance(joint_now(self, FOOT).rotation, (qs_quat){ 0, 0, 0, 1 }), 0, CLOSE);
        }
        walker_close(self);
    }
}

static void without_a_pole_the_bend_stays_and_weight_goes_part_way(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    reach(self, leg((qs_vec3){ 0, 1, 0 }));
    assert_at(joint_now(self, KNEE).translation, 0, 1.5f, sqrtf(BONE * BONE - 0.25f), CLOSE);
    qs_reach_opts opts = leg((qs_vec3){ 0, 2, 2 });
    opts.weight = 0.5f;
    reach(self, opts);
    assert_at(joint_now(self, FOOT).translation, 0, 2 - sqrtf(2), sqrtf(2), CLOSE);
    reach(self, leg((qs_vec3){ FLT_MAX, 2, 0 }));
    assert_at(joint_now(self, FOOT).translation, 2 * BONE, 2, 0, CLOSE);
    walker_close(self);
}

static void nothing_degenerate_gives_nan(void **state)
{
    (void)state;
    static const qs_vec3 points[] = { { 0, 2, 0 },    { 0, 0, 0 },          { 0, 4, 0 },     { 0, 3, 0 },
                                      { 0, 1, 0.2f }, { 1e30f, -1e30f, 0 }, { 1e-30f, 2, 0 } };
    static const qs_transform locals[] = { { { 0, 0, 0, 1 }, { 0, 0, 0 }, 1 },
                                           { { 0, 0, 0, 1 }, { 0, -1, 0 }, 0 },
                                           { { 0, 0, 0, 0 }, { 0, 1, 0.2f }, -1 },
                                           { { 0, 0, 0, 1 }, { 0, -1, 0.2f }, 1 },
                                           { { 1, 0, 0, 0 }, { 0, -0.5f, -0.1f }, 1e-25f } };
    walker self = walker_open(walker_model(false, NULL));
    for (size_t i = 0; i < (size_t)7 * 7 * 5 * JOINT_COUNT; i++) {
        advance(self, 0);
        qs_reach_opts opts = leg(points[i % 7]);
        opts.pole = points[i / 7 % 7];
        opts.flags = i % 4;
        opts.weight = i % 3 ? 1 : 0.5f;
        qs_look_opts look = QS_LOOK_DEFAULTS;
        look.joint = HEAD;
        look.target = opts.target;
        assert_true(qs_player_set_local(self.player, (int32_t)(i / 245), &locals[i / 49 % 5], NULL, NULL) &&
                    qs_player_reach(self.player, &opts, NULL) && qs_player_look(self.player, &look, NULL) &&
                    qs_player_set_position(self.player, FOOT, points[1], NULL));
        for (int32_t joint = 0; joint < JOINT_COUNT; joint++) {
            qs_transform got = joint_now(self, joint);
            assert_near(quat_distance(got.rotation, qs_quat_normalize(got.rotation)), 0, CLOSE);
            assert_true(isfinite(got.translation.x + got.translation.y + got.translation.z));
        }
    }
    walker_close(self);
}

static void assert_looks(walker self, qs_look_opts look, double yaw, double pitch)
{
    advance(self, 0);
    qs_quat before = joint_now(self, HEAD).rotation;
    assert_true(qs_player_look(self.player, &look, NULL));
    qs_quat want = qs_quat_multiply(before, qs_quat_multiply(turn_about(0, 1, 0, yaw), turn_about(-1, 0, 0, pitch)));
    assert_near(quat_distance(joint_now(self, HEAD).rotation, want), 0, CLOSE);
}

static void a_look_turns_within_its_limits(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    qs_look_opts look = QS_LOOK_DEFAULTS;
    look.joint = HEAD;
    look.target = (qs_vec3){ 1, 3 + sqrtf(2), 1 };
    assert_looks(self, look, M_PI / 4, M_PI / 4);
    look.max_yaw = 0.5f;
    look.max_pitch = 0.25f;
    assert_looks(self, look, 0.5, 0.25);
    look.weight = 0.5f;
    assert_looks(self, look, 0.25, 0.125);

    /* It is then at x = 1, z = 1, and faces x. */
    play(self, 0, CIRCLE, 0, 0);
    advance(self, 1);
    look.target = (qs_vec3){ 3, 3, 2 };
    assert_looks(self, look, -atan(0.5) / 2, 0);
    look.forward = (qs_vec3){ 0, 0, -5 };
    assert_looks(self, look, 0.25, 0);
    walker_close(self);
}

static void bad_edits_are_refused(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    qs_error err;
    qs_reach_opts opts = leg((qs_vec3){ NAN, 0, 0 });
    assert_false(qs_player_reach(self.player, &opts, &err));
    assert_contains(err.message, "target");
    opts.end = HEAD;
    assert_false(qs_player_reach(self.player, &opts, &err));
    assert_contains(err.message, "\"head\" is not under \"knee\"");
    qs_look_opts look = QS_LOOK_DEFAULTS;
    assert_false(qs_player_look(self.player, &look, NULL) || qs_player_reach(self.player, NULL, NULL));
    look.joint = HEAD;
    look.forward = (qs_vec3){ 0, 1, 0 };
    assert_false(qs_player_look(self.player, &look, NULL));
    qs_transform local = QS_TRANSFORM_IDENTITY;
    assert_false(qs_player_set_local(self.player, HEAD, &local, &(qs_vec3){ 1, 2, 1 }, NULL));
    local.rotation.x = NAN;
    assert_false(qs_player_set_local(self.player, HEAD, &local, NULL, NULL));
    assert_false(qs_player_get_local(self.player, JOINT_COUNT, &local, NULL, NULL));
    assert_false(qs_player_set_morph(self.player, 1, 0, NULL) || qs_player_set_morph(self.player, 0, NAN, NULL));
    assert_at(joint_now(self, HEAD).translation, 0, 3, 0, CLOSE);
    walker_close(self);
}

static void a_stretched_joint_is_set_as_it_was_got(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(true, NULL));
    qs_vec3 foot = joint_now(self, FOOT).translation, stretch;
    qs_transform local;
    assert_true(qs_player_get_local(self.player, THIGH, &local, &stretch, NULL));
    assert_near(local.scale, 1.1, 1e-6);
    assert_at(stretch, 1 / 1.1f, 1 / 1.1f, 1.3f / 1.1f, 1e-6);
    assert_true(qs_player_set_local(self.player, THIGH, &local, &stretch, NULL));
    assert_near(vec3_distance(joint_now(self, FOOT).translation, foot), 0, 1e-6);
    walker_close(self);
}

static void a_nearly_straight_limb_rolls_only_part_way_to_its_pole(void **state)
{
    (void)state;
    walker self = walker_open(walker_model(false, NULL));
    qs_transform knee;
    assert_true(qs_player_get_local(self.player, KNEE, &knee, NULL, NULL));
    /* A bend whose sine is 0.125 lies midway between an unclear one and a clear one. */
    knee.rotation = turn_about(1, 0, 0, asin(0.125) - 2 * atan(0.2));
    qs_reach_opts opts = leg((qs_vec3){ 0, 0, 0 });
    opts.flags = QS_REACH_POLE;
    opts.pole = (qs_vec3){ 5, 1, 0 };
    assert_true(qs_player_set_local(self.player, KNEE, &knee, NULL, NULL) && qs_player_reach(self.player, &opts, NULL));
    assert_at(joint_now(self, FOOT).translation, 0, 0, 0, CLOSE);
    assert_near(qs_quat_rotate(joint_now(self, THIGH).rotation, (qs_vec3){ 1, 0, 0 }).z, -sqrt(0.5), 0.03);
    walker_close(self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edits_last_until_the_next_advance),
        cmocka_unit_test(a_limb_reaches_its_target_and_bends_toward_its_pole),
        cmocka_unit_test(without_a_pole_the_bend_stays_and_weight_goes_part_way),
        cmocka_unit_test(nothing_degenerate_gives_nan),
        cmocka_unit_test(a_look_turns_within_its_limits),
        cmocka_unit_test(bad_edits_are_refused),
        cmocka_unit_test(a_stretched_joint_is_set_as_it_was_got),
        cmocka_unit_test(a_nearly_straight_limb_rolls_only_part_way_to_its_pole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
