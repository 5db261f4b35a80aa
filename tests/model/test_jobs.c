/* The posing jobs, with the stretches, morphs and bounds that ride along. */
#include <math.h>
#include <stdlib.h>

#include "model/job_check.h"
#include "runtime/base/error.h"
#include "support/built.h"
#include "support/support.h"

static const qs_vec3 SQUASH = { 2, 0.5f, 1 };

typedef struct whole_pose {
    qs_transform locals[BUILT_JOINTS];
    qs_vec3 stretches[BUILT_JOINTS];
    float morphs[BUILT_MORPHS];
} whole_pose;

static qs_pose view_of(whole_pose *pose)
{
    return (qs_pose){ pose->locals, pose->stretches, pose->morphs };
}

static qs_model *load_built(qs_vec3 scales)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    qs_model *model = built_model(scales, &opts, NULL);
    assert_non_null(model);
    return model;
}

static void sample_at(const qs_model *model, double time, whole_pose *pose)
{
    assert_true(qs_sample(model, &(qs_sample_job){ sizeof(qs_sample_job), 0, time, 0, 0, view_of(pose), NULL }, NULL));
}

static void assert_scales(const whole_pose *pose, qs_vec3 want)
{
    float scale = pose->locals[1].scale;
    qs_vec3 got = { scale * pose->stretches[1].x, scale * pose->stretches[1].y, scale * pose->stretches[1].z };
    assert_near(vec3_distance(got, want), 0, 1e-6);
}

static void every_kernel_matches_plain_code(void **state)
{
    (void)state;
    for (uint32_t i = 0; qs_skin_kernel(i); i++) {
        const char *fault = check_jobs(qs_skin_kernel(i));
        if (fault)
            fail_msg("%s: %s", qs_skin_kernel(i), fault);
    }
    assert_non_null(check_jobs("absent"));
}

static void scales_mix_along_each_axis_and_morphs_follow_their_joint(void **state)
{
    (void)state;
    qs_model *model = load_built(SQUASH);
    whole_pose half, end, out;
    sample_at(model, 0.5, &half);
    sample_at(model, 1, &end);
    assert_scales(&half, (qs_vec3){ 1.5f, 0.75f, 1 });
    float mask[BUILT_JOINTS] = { [1] = 1, [2] = 0.5f };
    qs_layer layer = { sizeof layer, 0.5f, view_of(&end), mask, { NULL, NULL, NULL } };
    qs_blend_job job = { sizeof job, 1, &layer, { NULL, NULL, NULL }, view_of(&out) };
    assert_true(qs_blend(model, &job, NULL));
    assert_scales(&out, (qs_vec3){ 1.5f, 0.75f, 1 });
    assert_near(out.morphs[0], 0.25, 1e-7);

    layer = (qs_layer){ sizeof layer, 1, view_of(&end), NULL, view_of(&half) };
    job.base = job.out;
    assert_true(qs_blend(model, &job, NULL));
    assert_scales(&out, SQUASH);
    assert_near(out.morphs[0], 0.75, 1e-7);
    qs_model_free(model);
}

static void a_stretch_is_refused_unless_asked_for_and_is_then_measured(void **state)
{
    (void)state;
    qs_error err;
    assert_null(built_model(SQUASH, NULL, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    assert_contains(err.message, "QS_LOAD_STRETCH");

    double stretches[3];
    const qs_vec3 scales[] = { { 1, 1.000001f, 1 }, { 1, 1.01f, 1 }, { 1, 1.02f, 1 } };
    for (size_t i = 0; i < 3; i++) {
        qs_model *model = load_built(scales[i]);
        assert_int_equal(!(qs_model_describe(model)->flags & QS_MODEL_STRETCHED), i == 0);
        assert_true(qs_model_measure_stretch(model, &stretches[i], NULL));
        qs_model_free(model);
    }
    assert_true(stretches[0] == 0 && stretches[1] > 1e-3 && stretches[1] < 1e-2);
    assert_near(stretches[2] / stretches[1], 2, 0.02);
}

/* The second is more than a bound from the rest pose can excuse, and has to be measured. */
static void rounding_in_scales_is_no_stretch_whatever_the_flags(void **state)
{
    (void)state;
    const float scales[] = { 1.00001f, 1.0001f, 1.0005f };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    for (size_t i = 0; i < 6; i++) {
        opts.flags = i % 2 ? QS_LOAD_STRETCH : 0;
        qs_model *model = built_model((qs_vec3){ 1, scales[i / 2], 1 }, &opts, NULL);
        assert_int_equal(model && !(qs_model_describe(model)->flags & QS_MODEL_STRETCHED), i / 2 < 2);
        qs_model_free(model);
    }
}

static void a_stretch_moves_the_joints_below_it(void **state)
{
    (void)state;
    qs_model *model = load_built(SQUASH);
    qs_instance *instance = qs_instance_create(model, NULL);
    whole_pose pose;
    sample_at(model, 1, &pose);
    assert_true(qs_instance_pose(instance, 0, 1, 0, NULL));
    qs_vec3 p = qs_transform_point(pose.locals[2], pose.locals[3].translation);
    pose.locals[1].scale = 1;
    p = qs_transform_point(pose.locals[1], (qs_vec3){ p.x * SQUASH.x, p.y * SQUASH.y, p.z * SQUASH.z });
    assert_near(vec3_distance(qs_instance_joints(instance)[3].translation, qs_transform_point(pose.locals[0], p)), 0,
                2e-6);
    qs_instance_free(instance);
    qs_model_free(model);
}

static void morphs_leave_no_trace_of_earlier_weights(void **state)
{
    (void)state;
    qs_model *model = load_built((qs_vec3){ 1, 1, 1 });
    qs_instance *used = qs_instance_create(model, NULL), *fresh = qs_instance_create(model, NULL);
    whole_pose pose;
    sample_at(model, 0.9, &pose);
    pose.morphs[qs_model_find_morph(model, "frown")] = -3;
    qs_pose view = view_of(&pose);
    assert_true(qs_instance_set_pose(used, &view, NULL));
    assert_true(qs_instance_morphs(used)[1] == -3);
    assert_true(qs_instance_pose(used, 0, 0.25, 0, NULL) && qs_instance_pose(fresh, 0, 0.25, 0, NULL));
    assert_true(qs_instance_morphs(used)[0] == 0.25f);
    assert_memory_equal(qs_instance_morphs(used), qs_instance_morphs(fresh), BUILT_MORPHS * sizeof(float));
    qs_instance_free(used);
    qs_instance_free(fresh);
    qs_model_free(model);
}

/* Returns the bounds' diagonal over that of the vertices' own box. */
static double assert_bounded(const qs_instance *instance)
{
    uint32_t count = qs_instance_vertex_count(instance);
    qs_vec3 *positions = calloc(count, sizeof *positions);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &positions->x;
    assert_true(qs_skin(instance, &job, NULL));
    qs_box box, own = { positions[0], positions[0] };
    qs_instance_bounds(instance, &box);
    for (const qs_vec3 *p = positions; p < positions + count; p++) {
        own.min = (qs_vec3){ fminf(own.min.x, p->x), fminf(own.min.y, p->y), fminf(own.min.z, p->z) };
        own.max = (qs_vec3){ fmaxf(own.max.x, p->x), fmaxf(own.max.y, p->y), fmaxf(own.max.z, p->z) };
    }
    assert_true(box.min.x <= own.min.x && box.min.y <= own.min.y && box.min.z <= own.min.z);
    assert_true(box.max.x >= own.max.x && box.max.y >= own.max.y && box.max.z >= own.max.z);
    free(positions);
    return vec3_distance(box.min, box.max) / vec3_distance(own.min, own.max);
}

static void bounds_hold_every_vertex_of_any_pose(void **state)
{
    (void)state;
    qs_model *model = load_built(SQUASH);
    qs_instance *instance = qs_instance_create(model, NULL);
    uint64_t seed = 9;
    for (int round = 0; round < 50; round++) {
        whole_pose pose;
        sample_at(model, random_between(&seed, 0, 1), &pose);
        pose.morphs[1] = (float)random_between(&seed, -30, 30);
        pose.locals[round % BUILT_JOINTS].scale *= -2;
        qs_pose view = view_of(&pose);
        assert_true(qs_instance_set_pose(instance, &view, NULL));
        assert_bounded(instance);
    }
    qs_instance_free(instance);
    qs_model_free(model);
}

static void bounds_are_close_for_real_characters_and_allow_for_odd_weights(void **state)
{
    (void)state;
    const struct {
        qs_source sources[2];
        size_t count;
        double most;
    } cases[] = {
        { { { .path = "testdata/creature/creature.md5mesh" }, { .path = "testdata/creature/fly.md5anim" } }, 2, 1.3 },
        { { { .path = "testdata/spine/angler.json" } }, 1, 1.001 },
        { { text_source("odd", "MD5Version 10 numJoints 1 numMeshes 1 joints { \"j\" -1 ( 50 50 50 ) ( 0 0 0 ) }\n"
                               "mesh { numverts 3 vert 0 (0 0) 0 2 vert 1 (0 0) 2 1 vert 2 (0 0) 0 1 numtris 0\n"
                               "numweights 3 weight 0 0 3 (5 0 0) weight 1 0 -2 (0 2 0) weight 2 0 0.1 (1 1 1) }") },
          1,
          2 },
    };
    for (size_t i = 0; i < QS_COUNT(cases); i++) {
        qs_model *model = qs_model_load(cases[i].sources, cases[i].count, NULL, NULL);
        qs_instance *instance = qs_instance_create(model, NULL);
        assert_non_null(instance);
        for (int step = 0; step < 10; step++) {
            assert_true(qs_instance_pose(instance, qs_model_clip(model, 0) ? 0 : QS_REST, step * 0.1, 0, NULL));
            assert_true(assert_bounded(instance) < cases[i].most);
        }
        qs_instance_free(instance);
        qs_model_free(model);
    }
}

static void the_jobs_allocate_nothing_and_end_in_skinning(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    opts.allocator = counting_allocator(&heap);
    qs_model *model = built_model(SQUASH, &opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    size_t before = heap.allocations;
    whole_pose pose;
    qs_transform joints[BUILT_JOINTS];
    float matrices[BUILT_JOINTS * 12];
    qs_box box, want;
    sample_at(model, 0.6, &pose);
    qs_layer layer = { sizeof layer, 0.5f, view_of(&pose), NULL, { NULL, NULL, NULL } };
    assert_true(qs_blend(model, &(qs_blend_job){ sizeof(qs_blend_job), 1, &layer, .out = layer.pose }, NULL));
    assert_true(qs_compose(
        model, &(qs_compose_job){ sizeof(qs_compose_job), 0, UINT32_MAX, 0, layer.pose, joints, matrices }, NULL));
    assert_true(qs_palette(
        model, &(qs_palette_job){ sizeof(qs_palette_job), 0, joints, joints, matrices, matrices, &box, pose.morphs },
        NULL));
    assert_true(qs_instance_set_pose(instance, &layer.pose, NULL));
    qs_instance_bounds(instance, &want);
    assert_int_equal(heap.allocations, before);
    assert_memory_equal(matrices, qs_instance_matrices(instance), sizeof matrices);
    assert_memory_equal(&box, &want, sizeof box);

    qs_vec3 own[BUILT_VERTICES], given[BUILT_VERTICES];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &own->x;
    job.palette = qs_instance_palette(instance);
    assert_true(qs_skin(instance, &job, NULL));
    assert_true(qs_instance_set_pose(instance, &(qs_pose){ joints, NULL, pose.morphs }, NULL));
    job.positions = &given->x;
    job.palette = joints;
    assert_true(qs_skin(instance, &job, NULL));
    assert_memory_equal(own, given, sizeof own);
    qs_instance_free(instance);
    qs_model_free(model);
}

static void wrong_jobs_are_refused(void **state)
{
    (void)state;
    qs_model *model = load_built(SQUASH);
    qs_model *planar = qs_model_load(&(qs_source){ .path = "testdata/spine/angler.json" }, 1, NULL, NULL);
    whole_pose pose;
    sample_at(model, 0, &pose);
    qs_error err;
    assert_false(qs_sample(planar, NULL, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    assert_false(qs_sample(model, NULL, &err));
    assert_contains(err.message, "out.locals");
    assert_false(qs_palette(model, NULL, &err));
    assert_contains(err.message, "joints");
    assert_false(qs_compose(
        model, &(qs_compose_job){ sizeof(qs_compose_job), 12, 99, 0, view_of(&pose), pose.locals, NULL }, &err));
    assert_contains(err.message, "joint 12");
    qs_layer layers[2] = { { sizeof *layers, 0.5f, .pose = view_of(&pose) },
                           { sizeof *layers, NAN, .pose = view_of(&pose) } };
    qs_blend_job job = { sizeof job, 2, layers, .out = view_of(&pose) };
    assert_false(qs_blend(model, &job, &err));
    assert_contains(err.message, "layer 1 has the weight");
    layers[1].weight = 1;
    assert_false(qs_blend(model, &job, &err));
    assert_contains(err.message, "layer 1 reads the output");
    qs_model_free(planar);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_matches_plain_code),
        cmocka_unit_test(scales_mix_along_each_axis_and_morphs_follow_their_joint),
        cmocka_unit_test(a_stretch_is_refused_unless_asked_for_and_is_then_measured),
        cmocka_unit_test(rounding_in_scales_is_no_stretch_whatever_the_flags),
        cmocka_unit_test(a_stretch_moves_the_joints_below_it),
        cmocka_unit_test(morphs_leave_no_trace_of_earlier_weights),
        cmocka_unit_test(bounds_hold_every_vertex_of_any_pose),
        cmocka_unit_test(bounds_are_close_for_real_characters_and_allow_for_odd_weights),
        cmocka_unit_test(the_jobs_allocate_nothing_and_end_in_skinning),
        cmocka_unit_test(wrong_jobs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
