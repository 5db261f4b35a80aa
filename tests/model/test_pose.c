/* Posing against plain slerp and composition, at every SIMD width. */
#include <math.h>

#include "runtime/math/vector.h"
#include "runtime/model/instance.h"
#include "runtime/model/kernels.h"
#include "support/locals.h"
#include "support/support.h"
#include "support/synthetic.h"

enum { MOST_JOINTS = 200, CROWD = 16 + 8 + 4 + 3 };

static qs_model *make_model(uint32_t joints, double turn)
{
    const synthetic shape = { joints, 12, 9, 1, 3, 4, 0, turn };
    qs_model *model = synthetic_model(&shape, NULL, NULL);
    assert_non_null(model);
    return model;
}

static qs_instance *make_instance(const qs_model *model, bool narrow)
{
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_non_null(instance);
    ((qs_model *)model)->kernels = narrow ? qs_kernels_named("simd4") : qs_kernels_at(0);
    return instance;
}

static void assert_same(qs_transform got, qs_transform want)
{
    assert_near(quat_distance(got.rotation, want.rotation), 0, 3e-6);
    assert_near(vec3_distance(got.translation, want.translation), 0, 3e-4);
    assert_near(got.scale, want.scale, 1e-5);
}

static void assert_posed_at(const qs_instance *instance, double time)
{
    const qs_model *model = instance->model;
    const qs_clip_data *clip = &model->clips[0];
    uint32_t frame = (uint32_t)(time * 24), next = frame < 8 ? frame + 1 : frame;
    qs_transform world[MOST_JOINTS];
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        world[j] = qs_transform_interpolate(*qs_clip_key(clip, frame, j), *qs_clip_key(clip, next, j),
                                            (float)(time * 24 - frame));
        if (clip->parents[j] >= 0)
            world[j] = qs_transform_compose(world[clip->parents[j]], world[j]);
        assert_same(qs_instance_joints(instance)[j], world[j]);
        assert_same(qs_instance_palette(instance)[j],
                    qs_transform_compose(world[j], qs_transform_invert(model->joints[j].bind)));
    }
}

static void one_character_matches_plain_slerp_at_any_speed(void **state)
{
    (void)state;
    const uint32_t joint_counts[] = { 1, 2, 7, 8, 9, 33, MOST_JOINTS };
    const double turns[] = { 0, 1e-3, 0.5, 2, 12 };
    uint64_t seed = 1;
    for (size_t i = 0; i < QS_COUNT(joint_counts) * QS_COUNT(turns); i++) {
        qs_model *model = make_model(joint_counts[i / QS_COUNT(turns)], turns[i % QS_COUNT(turns)]);
        for (int narrow = 0; narrow < 2; narrow++) {
            qs_instance *instance = make_instance(model, narrow);
            for (int round = 0; round < 20; round++) {
                double time = random_between(&seed, 0, 8.0 / 24);
                assert_true(qs_instance_pose(instance, 0, time, 0, NULL));
                assert_posed_at(instance, time);
            }
            qs_instance_free(instance);
        }
        qs_model_free(model);
    }
}

static void a_crowd_matches_too_whatever_its_size_and_models(void **state)
{
    (void)state;
    qs_model *models[] = { make_model(33, 3), make_model(MOST_JOINTS, 0.5) };
    uint64_t seed = 2;
    for (int round = 0; round < 6; round++) {
        qs_instance *crowd[CROWD];
        double times[CROWD];
        for (int i = 0; i < CROWD; i++) {
            crowd[i] = make_instance(models[round / 2 == 1 || (round / 2 == 2 && i == 3)], round % 2);
            times[i] = random_between(&seed, 0, 8.0 / 24);
        }
        assert_true(qs_instance_pose_crowd(crowd, times, CROWD, 0, 0, NULL));
        for (int i = 0; i < CROWD; i++)
            assert_posed_at(crowd[i], times[i]);
        times[5] = NAN;
        assert_false(qs_instance_pose_crowd(crowd, times, CROWD, 0, 0, NULL));
        for (int i = 0; i < CROWD; i++)
            qs_instance_free(crowd[i]);
    }
    qs_model_free(models[0]);
    qs_model_free(models[1]);
}

/* Each joint turns about its own axis at its own steady rate, from far below a lerp's reach to far above an nlerp's. */
static void set_steady_motions(qs_clip_data *clip, bool scaled)
{
    uint64_t seed = 3;
    for (uint32_t j = 0; j < clip->joint_count; j++) {
        qs_vec3 axis = random_vector(&seed, 1);
        float rate = 1e-5f * powf(1.35f, (float)j);
        for (uint32_t frame = 0; frame < clip->info.frame_count; frame++) {
            qs_transform *key = &clip->keys[frame * clip->track_count + clip->tracks[j]];
            float steps = j % 3 ? (float)frame : 0;
            key->rotation = qs_quat_exp(qs_scale(axis, rate * (float)frame));
            key->translation = (qs_vec3){ 1, j % 3 == 1 ? 0.25f * steps : 0, -2 };
            key->scale = !scaled ? 1 : j % 3 == 1 ? 1.01f : 0.99f + 0.01f * steps;
        }
    }
    qs_clip_link_frames(clip);
}

static void a_crowd_takes_short_cuts_only_where_they_are_exact(void **state)
{
    (void)state;
    qs_model *model = make_model(40, 1);
    qs_clip_data *clip = &model->clips[0];
    uint64_t seed = 4;
    for (int scaled = 0; scaled < 2; scaled++) {
        set_steady_motions(clip, scaled);
        assert_int_equal(clip->motions[0], QS_MOTION_KEYED);
        assert_int_equal(clip->motions[1], QS_MOTION_KEYED | QS_MOTION_SHIFTS);
        assert_int_equal(clip->motions[19], QS_MOTION_KEYED | QS_MOTION_SHIFTS | QS_MOTION_TURNS);
        assert_int_equal(clip->motions[39], QS_MOTION_KEYED | QS_MOTION_TURNS | QS_MOTION_SWINGS);
        qs_instance *crowd[CROWD];
        double times[CROWD];
        for (int i = 0; i < CROWD; i++) {
            crowd[i] = make_instance(model, false);
            times[i] = random_between(&seed, 0, 8.0 / 24);
        }
        assert_true(qs_instance_pose_crowd(crowd, times, CROWD, 0, 0, NULL));
        for (int i = 0; i < CROWD; i++) {
            assert_posed_at(crowd[i], times[i]);
            qs_instance_free(crowd[i]);
        }
    }
    qs_model_free(model);
}

static void time_is_clamped_or_wrapped(void **state)
{
    (void)state;
    const double length = 8.0 / 24;
    const struct {
        double time;
        uint32_t flags;
        double same_as;
    } cases[] = { { -1, 0, 0 },
                  { 1e300, 0, length },
                  { length, 0, length },
                  { length, QS_POSE_LOOP, 0 },
                  { 3 * length - 1e-12, QS_POSE_LOOP, 0 },
                  { 3 * length + 0.1, QS_POSE_LOOP, 0.1 },
                  { -0.1, QS_POSE_LOOP, length - 0.1 } };
    qs_model *model = make_model(5, 1);
    qs_instance *instance = make_instance(model, false);
    for (size_t i = 0; i < QS_COUNT(cases); i++) {
        assert_true(qs_instance_pose(instance, 0, cases[i].time, cases[i].flags, NULL));
        assert_posed_at(instance, cases[i].same_as);
    }
    qs_instance_free(instance);
    qs_model_free(model);
}

/* What lies after the last frame must play no part, even at weight 0. */
static void the_very_end_is_the_last_frame_and_reads_no_further(void **state)
{
    (void)state;
    qs_model *model = make_model(5, 1);
    qs_clip_data *clip = &model->clips[0];
    clip->keys[(size_t)clip->info.frame_count * clip->track_count].translation.x = NAN;
    qs_instance *crowd[8];
    double times[8];
    for (int i = 0; i < 8; i++) {
        crowd[i] = make_instance(model, false);
        times[i] = clip->info.duration;
    }
    assert_true(qs_instance_pose_crowd(crowd, times, 8, 0, 0, NULL));
    assert_true(qs_instance_pose(crowd[0], 0, clip->info.duration, 0, NULL));
    for (int i = 0; i < 8; i++) {
        assert_posed_at(crowd[i], clip->info.duration);
        qs_instance_free(crowd[i]);
    }
    qs_model_free(model);
    /* At some rates, the duration times the rate rounds to just under the last frame. */
    for (uint32_t rate = 1; rate <= 120; rate++)
        for (uint32_t last = 1; last <= 60; last++) {
            qs_clip info = { .duration = (double)last / rate, .frame_rate = rate, .frame_count = last + 1 };
            qs_moment end = qs_clip_moment(&info, info.duration);
            assert_true(end.frame == last - 1 && end.blend == 1);
        }
}

static void local_poses_blend_and_carry_scale(void **state)
{
    (void)state;
    qs_model *model = make_model(5, 1);
    for (int narrow = 0; narrow < 2; narrow++) {
        qs_instance *instance = make_instance(model, narrow);
        qs_transform a[5], b[5];
        assert_true(sample_locals(model, 0, 2.0 / 24, a));
        assert_true(sample_locals(model, 0, 3.0 / 24, b));
        assert_true(blend_locals(model, a, b, 0.25f));
        assert_true(set_locals(instance, a));
        assert_posed_at(instance, 2.25 / 24);

        assert_true(sample_locals(model, QS_REST, 0, a));
        a[1].scale = 3;
        assert_true(set_locals(instance, a));
        const qs_transform *joints = qs_instance_joints(instance);
        assert_same(joints[0], model->joints[0].bind);
        assert_near(joints[4].scale, 3, 1e-6);
        assert_near(vec3_distance(joints[1].translation, joints[4].translation),
                    3 * vec3_distance(model->joints[1].bind.translation, model->joints[4].bind.translation), 1e-4);
        qs_instance_free(instance);
    }
    qs_model_free(model);
}

static void wrong_requests_are_refused(void **state)
{
    (void)state;
    qs_model *model = make_model(5, 1);
    qs_instance *instance = make_instance(model, false);
    qs_error err;
    assert_false(qs_instance_pose(instance, 1, 0, 0, &err));
    assert_contains(err.message, "no clip 1");
    assert_false(qs_instance_pose(instance, qs_model_find_clip(model, "misspelt"), 0, 0, &err));
    assert_false(qs_instance_pose(instance, 0, INFINITY, 0, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_false(qs_instance_pose(instance, 0, 0, 64, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    assert_false(qs_instance_set_skin(instance, "red", &err));
    assert_contains(err.message, "red");
    assert_null(qs_instance_create(NULL, &err));
    assert_null(qs_instance_draw(instance, 1));
    assert_true(qs_instance_joint_active(instance, 4));
    assert_false(qs_instance_joint_active(instance, 5));
    qs_instance_free(instance);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_character_matches_plain_slerp_at_any_speed),
        cmocka_unit_test(a_crowd_matches_too_whatever_its_size_and_models),
        cmocka_unit_test(a_crowd_takes_short_cuts_only_where_they_are_exact),
        cmocka_unit_test(time_is_clamped_or_wrapped),
        cmocka_unit_test(the_very_end_is_the_last_frame_and_reads_no_further),
        cmocka_unit_test(local_poses_blend_and_carry_scale),
        cmocka_unit_test(wrong_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
