/* The player on a Spine skeleton. */
#include <math.h>
#include <stdio.h>

#include "player/walker.h"
#include "qskin/spine.h"

enum { ROOT, BODY, UPPER, LOWER, HAND, TAIL, GOAL, POINTER };
enum { STRIDE, RAISE };

static walker open_skeleton(void)
{
    static const char text[] =
        "{\"skeleton\":{\"spine\":\"4.2.0\"},\"bones\":[{\"name\":\"root\"},"
        "{\"name\":\"body\",\"parent\":\"root\",\"y\":5,\"scaleX\":-1},{\"name\":\"upper\",\"parent\":\"body\"},"
        "{\"name\":\"lower\",\"parent\":\"upper\",\"x\":3},{\"name\":\"hand\",\"parent\":\"lower\",\"x\":4},"
        "{\"name\":\"tail\",\"parent\":\"root\",\"length\":10},{\"name\":\"goal\",\"parent\":\"root\",\"x\":9},"
        "{\"name\":\"pointer\",\"parent\":\"root\",\"length\":1}],"
        "\"ik\":[{\"name\":\"aim\",\"bones\":[\"pointer\"],\"target\":\"goal\"}],"
        "\"physics\":[{\"name\":\"sway\",\"order\":1,\"bone\":\"tail\",\"x\":1,\"rotate\":1,\"inertia\":0.5}],"
        "\"events\":{\"step\":{\"int\":7}},\"animations\":{"
        "\"stride\":{\"bones\":{\"root\":{\"translate\":[{},{\"time\":1,\"x\":30,\"y\":4}]}},"
        "\"physics\":{\"sway\":{\"reset\":[{\"time\":0.6}]}},"
        "\"events\":[{\"name\":\"step\"},{\"time\":0.3,\"name\":\"step\",\"int\":8}]},"
        "\"raise\":{\"bones\":{\"upper\":{\"rotate\":[{},{\"time\":1,\"value\":90}]}}}}}";
    qs_source source = text_source("arm.json", text);
    return walker_open(qs_model_load(&source, 1, NULL, NULL));
}

static qs_vec3 x_axis(walker self, int32_t joint)
{
    float map[6];
    qs_transform_to_planar(joint_now(self, joint), map);
    return (qs_vec3){ map[0], map[2], 0 };
}

static void events_are_the_skeleton_s_own(void **state)
{
    (void)state;
    walker self = open_skeleton();
    play(self, 0, STRIDE, QS_PLAY_LOOP, 0);
    advance(self, 1.3);
    static const int values[] = { 7, 8, 0, 7, 8 };
    for (size_t i = 0; i < 5; i++) {
        const qs_player_event *event = qs_player_next_event(self.player);
        assert_string_equal(event->name, values[i] ? "step" : "stride");
        if (values[i])
            assert_int_equal(qs_spine_event_at(self.model, event->clip, event->index)->int_value, values[i]);
    }
    assert_null(qs_player_next_event(self.player));
    walker_close(self);
}

static void a_clip_hides_only_what_it_keys_or_is_synced_with(void **state)
{
    (void)state;
    for (uint32_t flags = 0; flags <= QS_PLAY_SYNC; flags += QS_PLAY_SYNC) {
        for (int32_t upper = STRIDE; upper <= RAISE; upper++) {
            walker self = open_skeleton();
            play(self, 0, STRIDE, flags, 0);
            play(self, 1, upper, flags, 0);
            advance(self, 0.1);
            assert_near(qs_player_next_event(self.player)->weight, upper == RAISE && !flags, 0);
            walker_close(self);
        }
    }
}

static void physics_and_its_reset_keys_run_as_for_one_clip(void **state)
{
    (void)state;
    walker self = open_skeleton();
    qs_instance *plain = qs_instance_create(self.model, NULL);
    play(self, 0, STRIDE, QS_PLAY_LOOP, 0);
    double most_lag = 0;
    for (int frame = 0; frame < 150; frame++) {
        assert_true(qs_instance_pose(plain, STRIDE, frame / 60.0, QS_POSE_LOOP, NULL));
        qs_vec3 tail = joint_now(self, TAIL).translation;
        assert_near(vec3_distance(tail, qs_instance_joints(plain)[TAIL].translation), 0, 1e-3);
        most_lag = fmax(most_lag, vec3_distance(tail, qs_instance_joints(plain)[ROOT].translation));
        advance(self, 1 / 120.0);
        assert_true(qs_player_pose(self.player, QS_PLAYER_HOLD_PHYSICS, NULL));
        advance(self, 1 / 120.0);
    }
    assert_true(most_lag > 1);
    qs_instance_free(plain);
    walker_close(self);
}

static void physics_lives_on_across_a_change_of_clip(void **state)
{
    (void)state;
    walker self = open_skeleton();
    play(self, 0, STRIDE, QS_PLAY_LOOP, 0);
    for (int frame = 0; frame < 10; frame++) {
        joint_now(self, TAIL);
        advance(self, 1 / 60.0);
    }
    qs_vec3 trailing = joint_now(self, TAIL).translation;
    assert_true(vec3_distance(trailing, joint_now(self, ROOT).translation) > 0.5);
    play(self, 0, RAISE, 0, 0.5);
    assert_near(vec3_distance(joint_now(self, TAIL).translation, trailing), 0, 1e-4);
    walker_close(self);
}

static void a_clip_that_does_not_key_the_root_leaves_its_motion(void **state)
{
    (void)state;
    walker self = open_skeleton();
    qs_root_opts root = QS_ROOT_DEFAULTS;
    assert_true(qs_player_set_root(self.player, &root, NULL));
    play(self, 0, STRIDE, QS_PLAY_LOOP, 0);
    play(self, 1, RAISE, 0, 0);
    advance(self, 2.5);
    assert_at(qs_player_root_motion(self.player).translation, 75, 0, 0, 1e-3);
    assert_at(joint_now(self, HAND).translation, 0, 2 + 5 + 7, 0, 1e-3);
    walker_close(self);
}

static void edits_stay_in_the_plane_and_come_before_constraints(void **state)
{
    (void)state;
    walker self = open_skeleton();
    for (int i = 0; i < 2; i++) {
        float side = i ? 1 : -1;
        qs_reach_opts arm = { sizeof arm,         QS_REACH_POLE | QS_REACH_KEEP_END, UPPER, LOWER, HAND, 1, { 5, 5, 9 },
                              { 0, 99 * side, 9 } };
        assert_true(qs_player_reach(self.player, &arm, NULL));
        assert_at(joint_now(self, HAND).translation, 5, 5, 0, 1e-3);
        assert_at(joint_now(self, LOWER).translation, 1.8f, 5 + 2.4f * side, 0, 1e-3);
        assert_at(x_axis(self, HAND), -1, 0, 0, 1e-3);
    }
    advance(self, 0);
    qs_look_opts look = QS_LOOK_DEFAULTS;
    look.joint = UPPER;
    look.forward = (qs_vec3){ -1, 0, 0 };
    look.target = (qs_vec3){ 3, 9, 0 };
    assert_true(qs_player_look(self.player, &look, NULL));
    assert_true(qs_player_set_position(self.player, GOAL, (qs_vec3){ 0, -4, 0 }, NULL));
    assert_at(x_axis(self, UPPER), 0.6f, 0.8f, 0, 1e-3);
    assert_at(x_axis(self, POINTER), 0, -1, 0, 1e-3);
    walker_close(self);
}

/* A mirrored and sheared body, with an arm of which one bone inherits only in part. */
static walker open_odd_arm(int32_t odd, const char *inherit)
{
    char text[1000];
    snprintf(text, sizeof text,
             "{\"skeleton\":{\"spine\":\"4.2.0\"},\"bones\":[{\"name\":\"root\",\"rotation\":25,\"x\":2},"
             "{\"name\":\"body\",\"parent\":\"root\",\"scaleX\":-1.2,\"scaleY\":1.2,\"shearY\":10},"
             "{\"name\":\"upper\",\"parent\":\"body\",\"y\":1,\"rotation\":40,\"inherit\":\"%s\"},"
             "{\"name\":\"lower\",\"parent\":\"upper\",\"x\":3,\"rotation\":30,\"shearX\":9,\"inherit\":\"%s\"},"
             "{\"name\":\"hand\",\"parent\":\"lower\",\"x\":4,\"rotation\":-70,\"inherit\":\"%s\"},"
             "{\"name\":\"tail\",\"parent\":\"hand\",\"x\":1,\"y\":1}]}",
             odd == UPPER ? inherit : "normal", odd == LOWER ? inherit : "normal", odd == HAND ? inherit : "normal");
    qs_source source = text_source("odd.json", text);
    return walker_open(qs_model_load(&source, 1, NULL, NULL));
}

static void assert_points(walker self, int32_t joint, qs_vec3 way)
{
    qs_vec3 axis = x_axis(self, joint);
    assert_near(remainder(atan2f(axis.y, axis.x) - atan2f(way.y, way.x), 2 * M_PI), 0, 1e-3);
}

static void edits_heed_shear_and_inherit_modes(void **state)
{
    (void)state;
    static const char *const modes[] = { "normal", "onlyTranslation", "noRotationOrReflection", "noScale",
                                         "noScaleOrReflection" };
    for (int32_t i = 0; i < 15; i++) {
        int32_t odd = UPPER + i % 3;
        walker self = open_odd_arm(odd, modes[i / 3]);
        qs_vec3 tail, goal = { 4, -4, 0 }, hand = x_axis(self, HAND);
        assert_true(qs_player_get_position(self.player, TAIL, &tail, NULL));
        assert_near(vec3_distance(tail, joint_now(self, TAIL).translation), 0, 1e-4);
        assert_true(qs_player_set_position(self.player, TAIL, goal, NULL));
        assert_at(joint_now(self, TAIL).translation, 4, -4, 0, 1e-4);

        qs_reach_opts arm = { sizeof arm, QS_REACH_KEEP_END, UPPER, LOWER, HAND, 1, goal, { 0, 0, 0 } };
        assert_true(qs_player_reach(self.player, &arm, NULL));
        assert_at(joint_now(self, HAND).translation, 4, -4, 0, 1e-3);
        assert_points(self, HAND, hand);

        advance(self, 0);
        qs_look_opts look = QS_LOOK_DEFAULTS;
        look.joint = odd == LOWER ? HAND : odd;
        look.forward = x_axis(self, look.joint);
        look.target = goal;
        qs_transform local;
        assert_true(qs_player_get_local(self.player, look.joint, &local, NULL, NULL));
        local.scale = -1; /* which turns it round */
        assert_true(qs_player_set_local(self.player, look.joint, &local, NULL, NULL) &&
                    qs_player_look(self.player, &look, NULL));
        qs_vec3 eye = joint_now(self, look.joint).translation;
        assert_points(self, look.joint, (qs_vec3){ goal.x - eye.x, goal.y - eye.y, 0 });
        walker_close(self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_the_skeleton_s_own),
        cmocka_unit_test(a_clip_hides_only_what_it_keys_or_is_synced_with),
        cmocka_unit_test(physics_and_its_reset_keys_run_as_for_one_clip),
        cmocka_unit_test(physics_lives_on_across_a_change_of_clip),
        cmocka_unit_test(a_clip_that_does_not_key_the_root_leaves_its_motion),
        cmocka_unit_test(edits_stay_in_the_plane_and_come_before_constraints),
        cmocka_unit_test(edits_heed_shear_and_inherit_modes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
