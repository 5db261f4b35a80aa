/* CPU skinning. */
#include <string.h>

#include "runtime/model/model.h"
#include "runtime/skin/layout.h"
#include "skin/kernel_check.h"
#include "support/locals.h"
#include "support/support.h"
#include "support/synthetic.h"

static const synthetic SMALL = { 6, 50, 3, 1, 3, 5, 0, 1 };

static void every_kernel_matches_the_reference(void **state)
{
    (void)state;
    uint32_t count = 0;
    for (const char *kernel; (kernel = qs_skin_kernel(count)); count++) {
        const char *fault = check_kernel(kernel);
        if (fault)
            fail_msg("%s: %s", kernel, fault);
    }
    assert_true(count >= 2);
    assert_string_equal(qs_skin_kernel(count - 1), "scalar");
    assert_non_null(check_kernel("absent"));
}

static void vertices_with_the_same_joints_share_blocks(void **state)
{
    (void)state;
    const synthetic shape = { 60, 4000, 0, 1, 3, 40, 0, 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.kernel = "simd4";
    qs_model *model = synthetic_model(&shape, &opts, NULL);
    assert_non_null(model);
    uint32_t lanes = 0;
    for (size_t i = 0; i < model->layout->run_count; i++) {
        assert_int_equal(model->layout->runs[i].form & (QS_BLOCK_MIXED | QS_BLOCK_EXACT), 0);
        lanes += model->layout->runs[i].lane_count;
    }
    assert_in_range(lanes, 4000, 4000 + 32);
    qs_model_free(model);
}

static void weights_that_cancel_or_are_all_zero_stay_exact(void **state)
{
    (void)state;
    qs_source source = text_source("odd.md5mesh", "MD5Version 10 numJoints 1 numMeshes 1\n"
                                                  "joints { \"j\" -1 ( 1 1 1 ) ( 0 0 0 ) }\n"
                                                  "mesh { numverts 2 vert 0 ( 0 0 ) 0 2 vert 1 ( 0 0 ) 2 1\n"
                                                  "numtris 0 numweights 3 weight 0 0 1 ( 5 0 0 )\n"
                                                  "weight 1 0 -1 ( 0 2 0 ) weight 2 0 0 ( 9 9 9 ) }");
    qs_model *model = qs_model_load(&source, 1, NULL, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_non_null(instance);
    qs_vec3 positions[2];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &positions[0].x;
    for (uint32_t i = 0; (job.kernel = qs_skin_kernel(i)); i++) {
        memset(positions, 0x7F, sizeof positions);
        assert_true(qs_skin(instance, &job, NULL));
        assert_near(vec3_distance(positions[0], (qs_vec3){ 5, -2, 0 }), 0, 1e-6);
        assert_near(vec3_distance(positions[1], (qs_vec3){ 0, 0, 0 }), 0, 1e-6);
    }
    qs_instance_free(instance);
    qs_model_free(model);
}

static void a_kernel_is_refused_a_layout_that_is_too_narrow(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.kernel = "simd4";
    qs_model *model = synthetic_model(&SMALL, &opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    float out[50 * 3];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = out;
    job.kernel = qs_skin_kernel(0);
    assert_int_equal(qs_skin(instance, &job, NULL), strcmp(job.kernel, "simd4") == 0);
    qs_instance_free(instance);
    qs_model_free(model);
}

static void a_frame_allocates_nothing(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    qs_model *model = synthetic_model(&SMALL, &opts, NULL);
    size_t before = heap.allocations;
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_true(heap.allocations > before);
    before = heap.allocations;
    float out[50 * 3];
    qs_transform locals[6];
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = out;
    assert_true(qs_instance_pose(instance, 0, 0.01, 0, NULL) && sample_locals(model, 0, 0, locals) &&
                set_locals(instance, locals) && qs_skin(instance, &job, NULL));
    assert_int_equal(heap.allocations, before);
    qs_instance_free(instance);
    qs_model_free(model);
    assert_int_equal(heap.live_blocks, 0);
}

static void wrong_jobs_are_refused(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_NO_NORMALS;
    qs_model *model = synthetic_model(&SMALL, &opts, NULL);
    qs_instance *instance = qs_instance_create(model, NULL);
    float out[50 * 3];
    const struct {
        qs_skin_job job;
        const char *cause;
    } cases[] = {
        { { sizeof(qs_skin_job), 0, 1, 12, 12, 0, NULL, NULL, NULL, NULL, NULL, NULL, 16, 0, NULL }, "nowhere" },
        { { sizeof(qs_skin_job), 2, 2, 12, 12, 0, out, NULL, NULL, NULL, NULL, NULL, 16, 0, NULL }, "no part 2" },
        { { sizeof(qs_skin_job), 0, 1, 8, 12, 0, out, NULL, NULL, NULL, NULL, NULL, 16, 0, NULL }, "stride" },
        { { sizeof(qs_skin_job), 0, 1, 12, 14, 0, out, out, NULL, NULL, NULL, NULL, 16, 0, NULL }, "stride" },
        { { sizeof(qs_skin_job), 0, 1, 12, 12, 2, out, NULL, NULL, NULL, NULL, NULL, 16, 0, NULL }, "flag" },
        { { sizeof(qs_skin_job), 0, 1, 12, 12, 0, out, out, NULL, NULL, NULL, NULL, 16, 0, NULL }, "without them" },
        { { sizeof(qs_skin_job), 0, 1, 12, 12, 0, out, NULL, "mmx", NULL, NULL, NULL, 16, 0, NULL }, "mmx" },
        { { sizeof(qs_skin_job), 0, 1, 12, 12, 0, out, NULL, NULL, NULL, NULL, out, 16, 0, NULL }, "QS_LOAD_TANGENTS" },
    };
    for (size_t i = 0; i < QS_COUNT(cases); i++) {
        qs_error err;
        assert_false(qs_skin(instance, &cases[i].job, &err));
        assert_contains(err.message, cases[i].cause);
    }
    qs_instance_free(instance);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_matches_the_reference),
        cmocka_unit_test(vertices_with_the_same_joints_share_blocks),
        cmocka_unit_test(weights_that_cancel_or_are_all_zero_stay_exact),
        cmocka_unit_test(a_kernel_is_refused_a_layout_that_is_too_narrow),
        cmocka_unit_test(a_frame_allocates_nothing),
        cmocka_unit_test(wrong_jobs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
