/* IK as jobs over the caller's own pose. */
#include <math.h>

#include "player/walker.h"

typedef struct buffers {
    qs_transform locals[JOINT_COUNT];
    qs_vec3 stretches[JOINT_COUNT];
} buffers;

static qs_pose sample(const qs_model *model, buffers *b, int32_t clip, double time)
{
    qs_sample_job job = QS_SAMPLE_DEFAULTS;
    job.clip = clip;
    job.time = time;
    job.out = (qs_pose){ b->locals, b->stretches, NULL };
    assert_true(qs_sample(model, &job, NULL));
    return job.out;
}

static void the_jobs_give_what_the_player_does(void **state)
{
    (void)state;
    for (int stretched = 0; stretched < 2; stretched++) {
        walker self = walker_open(walker_model(stretched, NULL));
        const qs_reach_opts reach = { sizeof reach,         QS_REACH_POLE, THIGH, KNEE, FOOT, 1,
                                      { 0.3f, 0.8f, 0.5f }, { 2, 1, 3 } };
        qs_look_opts look = QS_LOOK_DEFAULTS;
        look.joint = HEAD;
        look.target = (qs_vec3){ -2, 4, 1 };
        buffers b;
        qs_pose pose = sample(self.model, &b, NOD, 0.7);
        qs_instance *instance = qs_instance_create(self.model, NULL);
        assert_true(qs_pose_reach(self.model, &pose, &reach, NULL) && qs_pose_look(self.model, &pose, &look, NULL) &&
                    qs_instance_set_pose(instance, &pose, NULL));
        assert_at(qs_instance_joints(instance)[FOOT].translation, 0.3f, 0.8f, 0.5f, 2e-4);

        play(self, 0, NOD, 0, 0);
        advance(self, 0.7);
        assert_true(qs_player_reach(self.player, &reach, NULL) && qs_player_look(self.player, &look, NULL));
        for (int32_t joint = 0; joint < JOINT_COUNT; joint++)
            assert_near(quat_distance(joint_now(self, joint).rotation, qs_instance_joints(instance)[joint].rotation), 0,
                        1e-5);
        qs_instance_free(instance);
        walker_close(self);
    }
}

/* The head's z axis, which is sheared under the stretched hips, must still pass through the target. */
static void a_look_is_exact_under_unequal_scale_and_behind_the_head(void **state)
{
    (void)state;
    qs_model *model = walker_model(true, NULL);
    const qs_vec3 targets[] = { { -2, 4, 1 }, { 0.01f, 3, -5 }, { 0, 9, 0 }, { 3, 1, -1 } };
    for (size_t i = 0; i < 2 * sizeof targets / sizeof *targets; i++) {
        buffers b;
        qs_look_opts look = QS_LOOK_DEFAULTS;
        look.joint = HEAD;
        look.target = targets[i / 2];
        look.max_pitch = i % 2 ? 1.6f : look.max_pitch;
        float matrices[JOINT_COUNT][3][4];
        qs_transform joints[JOINT_COUNT];
        qs_compose_job compose = { sizeof compose, 0, JOINT_COUNT, 0, sample(model, &b, NOD, 1), joints, **matrices };
        assert_true(qs_pose_look(model, &compose.pose, &look, NULL) && qs_compose(model, &compose, NULL));
        float(*m)[4] = matrices[HEAD];
        qs_vec3 way = { look.target.x - m[0][3], look.target.y - m[1][3], look.target.z - m[2][3] };
        assert_near(
            quat_distance(qs_quat_between((qs_vec3){ m[0][2], m[1][2], m[2][2] }, way), (qs_quat){ 0, 0, 0, 1 }), 0,
            1e-5);
    }
    qs_model_free(model);
}

static void a_missing_pose_or_joint_is_refused(void **state)
{
    (void)state;
    qs_model *model = walker_model(false, NULL);
    buffers b;
    qs_pose pose = sample(model, &b, QS_REST, 0);
    qs_look_opts look = QS_LOOK_DEFAULTS;
    qs_error err;
    assert_false(qs_pose_look(model, &pose, &look, &err) || qs_pose_reach(model, &pose, NULL, NULL));
    assert_contains(err.message, "no joint -1");
    look.joint = HEAD;
    assert_false(qs_pose_look(model, NULL, &look, NULL) || qs_pose_look(model, &(qs_pose){ 0 }, &look, &err));
    assert_contains(err.message, "no local transforms");
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_jobs_give_what_the_player_does),
        cmocka_unit_test(a_look_is_exact_under_unequal_scale_and_behind_the_head),
        cmocka_unit_test(a_missing_pose_or_joint_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
