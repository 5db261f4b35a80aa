#include <math.h>
#include <string.h>

#include "figure.h"

#define FALLING "'y':1,'gravity':1,'strength':0,'damping':1"
#define LOOSE ",'strength':0,'inertia':1"

static void hang(const char *version, const char *constraint, const char *jump, const char *keys)
{
    load(version,
         "'bones':[" ROOT ",{'name':'b','parent':'root','length':10}],"
         "'%s':[{'type':'physics','name':'k','bone':'b',%s}],'animations':{'a':{"
         "'bones':{'root':{'translate':[{'time':0.5%s},{'time':2%s}]}},'physics':{%s}}}",
         version[2] == '3' ? "constraints" : "physics", constraint, jump, jump, keys);
}

/* Semi-implicit Euler under a force of 100. */
static double fallen(int steps, double fps)
{
    return -100 * steps * (steps + 1) / 2.0 / (fps * fps);
}

static void a_free_bone_falls_in_steps(void **state)
{
    (void)state;
    hang("4.2", FALLING, "", "");
    assert_origin("b", 0, 0);
    pose(1);
    assert_origin("b", 0, fallen(60, 60));
    pose(9);
    assert_origin("b", 0, fallen(120, 60));
    hang("4.2", FALLING ",'fps':30,'mass':2,'mix':0.5,'x':1,'wind':-1", "", "");
    pose(1);
    assert_origin("b", fallen(30, 30) / 4, fallen(30, 30) / 4);
}

static void version_4_3_shows_it_between_steps(void **state)
{
    (void)state;
    hang("4.3", FALLING, "", "");
    pose(1);
    assert_origin("b", 0, fallen(59, 60));
    hang("4.3", FALLING ",'fps':30", "", "");
    pose(61.0 / 60);
    assert_origin("b", 0, (fallen(29, 30) + fallen(30, 30)) / 2);
}

static void a_spring_with_each_versions_defaults(void **state)
{
    (void)state;
    for (int newer = 0; newer < 2; newer++) {
        hang(newer ? "4.3" : "4.2", "'x':1", ",'x':10", "");
        double offset = newer ? -5 : -10, velocity = 0;
        for (int frame = 30; frame < 50; frame++) {
            double before = offset;
            velocity -= 100 * offset / 60;
            offset += velocity / 60;
            velocity *= newer ? 0.85 : 1;
            pose(frame / 60.0);
            assert_origin("b", 10 + (newer ? before : offset), 0);
        }
    }
    hang("4.2", "'x':1,'limit':60" LOOSE, ",'x':10", "");
    pose(1);
    assert_origin("b", 9, 0);
}

static void the_tip_trails_when_the_origin_jumps(void **state)
{
    (void)state;
    hang("4.2", "'rotate':1" LOOSE, ",'y':10", "");
    pose(1);
    assert_axes("b", ROOT2 / 2, -ROOT2 / 2, ROOT2 / 2, ROOT2 / 2);
    hang("4.2", "'shearX':1" LOOSE, ",'y':10", "");
    pose(1);
    assert_axes("b", ROOT2 / 2, -ROOT2 / 2, 0, 1);
    hang("4.2", "'scaleX':1" LOOSE, ",'x':-5", "");
    pose(1);
    assert_axes("b", 1.5, 0, 0, 1);
    hang("4.3", "'scaleX':1,'scaleY':'uniform'" LOOSE, ",'x':-5", "");
    pose(1);
    assert_axes("b", 1.5, 0, 0, 1.5);
    hang("4.3", "'scaleX':1,'scaleY':'volume'" LOOSE, ",'x':5", "");
    pose(1);
    assert_axes("b", 0.5, 0, 0, 4 - 3.67347 / 2);
}

/* At rest the spring's 100 r balances gravity's 500 cos r times the length over the reference scale: r = cos(r) / 2. */
static void gravity_bends_it_until_the_spring_holds(void **state)
{
    (void)state;
    hang("4.2", "'rotate':1,'gravity':500,'damping':0.7", "", "");
    pose(2);
    assert_near(bone_angle("b"), -0.4501836 * 180 / M_PI, 1e-3);
}

static void keys_drive_and_reset_it(void **state)
{
    (void)state;
    hang("4.2", FALLING, "", "'k':{'reset':[{'time':0.5}],'gravity':[{'value':2}]}");
    pose(1);
    assert_origin("b", 0, 2 * fallen(30, 60));
    assert_true(qs_instance_pose(figure, 0, 2.25, QS_POSE_LOOP, NULL));
    assert_near(bone_y("b"), 2 * fallen(105, 60), 1e-3);
    hang("4.2", FALLING ",'gravityGlobal':true", "", "'':{'reset':[{}],'gravity':[{'value':2}],'mix':[{}]}");
    assert_true(qs_instance_pose(figure, 0, 2.25, QS_POSE_LOOP, NULL));
    assert_origin("b", 0, 2 * fallen(15, 60));
    hang("4.2", FALLING, "", "'k':{'mix':[{}]}");
    pose(1);
    assert_origin("b", 0, 0);
    hang("4.3", FALLING ",'mix':0", "", "'k':{'mix':[{}]}");
    pose(1);
    assert_origin("b", 0, fallen(59, 60));
}

static void between_steps_the_clip_moves_on_and_the_springs_wait(void **state)
{
    (void)state;
    load("4.2", "'bones':[{'name':'b'}],'physics':[{'name':'k','bone':'b'," FALLING "}],"
                "'animations':{'a':{'bones':{'b':{'translatex':[{},{'time':2,'value':200}]}}}}");
    pose(1.01);
    assert_origin("b", 101, fallen(60, 60));
}

static void a_frame_is_the_same_at_any_rate_and_in_any_order(void **state)
{
    (void)state;
    enum { BYTES = 18 * sizeof(qs_transform) };
    unsigned char alone[BYTES];
    load_file("testdata/spine/angler.json");
    assert_true(qs_instance_pose(figure, 1, 2.5, QS_POSE_LOOP, NULL));
    memcpy(alone, qs_instance_joints(figure), BYTES);
    const int rates[] = { 24, 60, 144, 2 };
    for (int i = 0; i < 4; i++) {
        for (int frame = 0; frame <= 2.5 * rates[i]; frame++)
            assert_true(qs_instance_pose(figure, 1, (double)frame / rates[i], QS_POSE_LOOP, NULL));
        assert_memory_equal(alone, qs_instance_joints(figure), BYTES);
        assert_true(qs_instance_pose(figure, 1, 2.5, QS_POSE_LOOP, NULL));
        assert_memory_equal(alone, qs_instance_joints(figure), BYTES);
        assert_true(qs_instance_pose(figure, i % 2, 1, 0, NULL));
    }
}

static void simulated_time_is_limited(void **state)
{
    (void)state;
    hang("4.2", FALLING, "", "");
    qs_error err;
    assert_false(qs_instance_pose(figure, 0, 1e6, QS_POSE_LOOP, &err));
    assert_int_equal(err.code, QS_ERR_LIMIT);
    assert_contains(err.message, "max_seconds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_free_bone_falls_in_steps),
        cmocka_unit_test(version_4_3_shows_it_between_steps),
        cmocka_unit_test(a_spring_with_each_versions_defaults),
        cmocka_unit_test(the_tip_trails_when_the_origin_jumps),
        cmocka_unit_test(gravity_bends_it_until_the_spring_holds),
        cmocka_unit_test(keys_drive_and_reset_it),
        cmocka_unit_test(between_steps_the_clip_moves_on_and_the_springs_wait),
        cmocka_unit_test(a_frame_is_the_same_at_any_rate_and_in_any_order),
        cmocka_unit_test(simulated_time_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, unload);
}
