/* Whole runs on modelled GPUs, each of which would mislead a plain benchmark. This program is its own worker. */
#include "support/support.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "qskinbench/modelled_device.h"
#include "qskinbench/output/document.h"
#include "qskinbench/plan/inputs.h"
#include "qskinbench/plan/suite.h"
#include "qskinbench/results/advice.h"

#define MODEL_VARIABLE "QSKINBENCH_TEST_GPU"

/* On the plain GPU arithmetic is the limit, and matrices have (0.2 + 1.3) / (0.2 + 1) times the speed of quaternions.
 */
#define PLAIN .matrix_math = 1, .quaternion_math = 1.3, .other_load = 0.02, .cpu_draw = 200, .cpu_joint = 1
static const double plain_lead = 1.25, plain_vertex_time = 1.2;

static const gpu_model models[] = {
    { "slow UBO", PLAIN, .uniform_load = 0.5 },
    { "primitive limit", PLAIN, .primitive = 9 },
    { "primitive limit, slower shader", .matrix_math = 1, .quaternion_math = 2.6, .cpu_draw = 200, .primitive = 9 },
    { "hopeless primitive limit", PLAIN, .primitive = 900 },
    { "slow CPU", .matrix_math = 1, .quaternion_math = 1.3, .cpu_draw = 200, .cpu_joint = 4000 },
    { "ramping clocks", PLAIN, .ramp = 1e9 },
    { "sleeping driver", PLAIN, .sleeps = true, .scatter = 0.3 },
    { "10 ms tick", PLAIN, .tick = 10e6, .scatter = 0.3 },
    { "busy machine", PLAIN, .preempted = 0.6 },
    { "NVIDIA H100 80GB HBM3", PLAIN },
};

static results run_on(const char *model, const char *stage_name, const char *second_stage)
{
    static user_shaders none;
    results run = { .context = { .repetitions = 9, .row_seconds = 0.03, .untuned = true } };
    row_set set = { 0 };
    const char *const chosen[CPU_JOBS][2] = { { stage_name, second_stage ? second_stage : stage_name },
                                              { "mat3x4", "quat-fold" },
                                              { "ubo", "ssbo" } };
    qs_error err;
    for (dimension d = 0; d < CPU_JOBS; d++)
        for (size_t i = 0; i < 2; i++)
            assert_true(choose(&set.chosen[d], d, chosen[d][i], &none, &err));
    job_settings settings = { .deadline = 600, .load = QS_LOAD_DEFAULTS };
    inputs in;
    setenv(MODEL_VARIABLE, model, 1);
    if (!add_rows(&run, &set, &none, &err) || !add_controls(&run, &err) ||
        !inputs_read(&in, NULL, 0, &settings.load, &err) ||
        !describe_model(&run.context, &in, &settings, &settings.load, &err) ||
        run_workers(&run, &settings, &none, in.sources, in.count, &err) != 0)
        fail_msg("%s", err.message);
    inputs_release(&in);
    FOR_ITEMS (const row, r, run.rows, run.row_count)
        if (!is_timed(r))
            fail_msg("%s: %s", r->name, r->reason);
    return run;
}

static void expect_words(const results *run, const char *words)
{
    document d;
    describe_run(&d, run);
    bool found = false;
    FOR_ITEMS (const block, b, d.blocks, d.block_count)
        found |= is_finding(b) && strstr(b->text, words);
    document_release(&d);
    if (!found)
        fail_msg("the report does not say \"%s\"", words);
}

static advice expect_matrices(const results *run)
{
    advice a = advise(run);
    assert_true(a.by_speed && uses_matrices(a.chosen->key.technique));
    return a;
}

static double vertex_time(const row *r)
{
    return 1e9 / median_rate(r);
}

static void a_slow_ubo_does_not_hand_the_win_to_quaternions(void **state)
{
    (void)state;
    results run = run_on("slow UBO", "frame", NULL);
    advice a = expect_matrices(&run);
    assert_string_equal(a.chosen->key.storage, "ssbo");
    assert_int_equal(speed_against_baseline(&run, results_find(&run, "gpu/frame/quat-fold/ubo")).verdict,
                     VERDICT_FASTER);
    assert_near(a.milliseconds, a.characters * run.context.vertices * plain_vertex_time / 1e6, 0.05 * a.milliseconds);
    assert_true(a.chosen->draws < a.chosen->instances / 50); /* one for each page of the crowd */
    assert_true(median_frame_time(a.chosen) > 0.8e6);        /* the size suits the fast storage too */
    expect_words(&run,
                 "The storages disagree: quat-fold wins in a uniform buffer, but matrices win in a shader storage");
    expect_words(&run, "so the GPU is the limit");
    results_release(&run);
}

static void a_primitive_limit_is_overcome_by_repeats_and_the_gate_sees_through_it(void **state)
{
    (void)state;
    results run = run_on("primitive limit", "vertex", "frame"),
            slower = run_on("primitive limit, slower shader", "vertex", "frame");
    advice a = expect_matrices(&run);
    assert_string_equal(a.chosen->key.stage, "vertex");
    assert_int_equal(a.chosen->repeats, 4);
    assert_true(a.first.blind && results_find(&run, "gpu/frame/mat4/ssbo")->repeats == 0);
    expect_words(&run, "A game may gain less, because a whole frame is not limited by skinning");

    comparison c = { &run, &slower, .threshold = 0.1 };
    assert_true(compare_runs(&c, NULL));
    FOR_ITEMS (const change, one, c.changes, c.change_count)
        if (strcmp(one->after->key.technique, "quat-fold") == 0)
            assert_int_equal(one->outcome,
                             strcmp(one->after->key.stage, "vertex") == 0 ? OUTCOME_SLOWER : OUTCOME_BLIND);
    comparison_release(&c);
    results_release(&slower);
    results_release(&run);
}

static void a_limit_that_repeats_cannot_overcome_gives_no_verdict(void **state)
{
    (void)state;
    results run = run_on("hopeless primitive limit", "vertex", NULL);
    advice a = advise(&run);
    assert_true(a.first.blind && !a.by_speed && a.chosen->repeats == 0);
    assert_string_equal(a.chosen->key.technique, "quat-fold");
    expect_words(&run, "gpu/vertex is not limited by skinning");
    comparison c = { &run, &run, .threshold = 0.1 };
    assert_true(compare_runs(&c, NULL) && c.is_blind);
    comparison_release(&c);
    results_release(&run);
}

static void a_frame_that_the_cpu_limits_keeps_its_gpu_time_and_says_so(void **state)
{
    (void)state;
    results run = run_on("slow CPU", "frame", "vertex");
    advice a = expect_matrices(&run);
    assert_true(a.first.blind && a.first.bottleneck == BOTTLENECK_CPU && a.deciding.bottleneck == BOTTLENECK_GPU);
    const row *r = results_find(&run, "gpu/frame/mat3x4/ssbo");
    assert_near(median_gpu_time(r), r->instances * run.context.vertices * plain_vertex_time, 1);
    assert_true(median_gpu_time(r) < 0.05 * median_frame_time(r) && median_submit_time(r) > 0.9 * median_frame_time(r));
    expect_words(&run, "so the CPU is the limit");
    results_release(&run);
}

static void clocks_are_raised_before_fitting_and_before_timing(void **state)
{
    (void)state;
    results run = run_on("ramping clocks", "vertex", NULL);
    const row *r = expect_matrices(&run).chosen;
    assert_true(median_frame_time(r) > 0.8e6);
    assert_near(vertex_time(r), plain_vertex_time, 0.03 * plain_vertex_time);
    results_release(&run);
}

/* The frames' times are spread evenly over 1 to 1.3 times the work, so their median is 1.15 times it. */
static results expect_every_frame_to_count(const char *model)
{
    results run = run_on(model, "vertex", NULL);
    advice a = expect_matrices(&run);
    assert_near(vertex_time(a.chosen), 1.15 * plain_vertex_time, 0.04 * plain_vertex_time);
    assert_near(1 / a.deciding.speed.median, plain_lead, 0.08);
    FOR_ITEMS (const row, r, run.rows, run.row_count)
        assert_int_equal(r->samples->iterations, run.rows->samples->iterations);
    return run;
}

static void a_sleeping_driver_has_no_frame_dropped(void **state)
{
    (void)state;
    results run = expect_every_frame_to_count("sleeping driver");
    assert_false(run.context.coarse_clock);
    results_release(&run);
}

static void a_coarse_clock_has_no_frame_dropped(void **state)
{
    (void)state;
    results run = expect_every_frame_to_count("10 ms tick");
    double cpu = 0, real = 0;
    FOR_ITEMS (const row, r, run.rows, run.row_count)
        FOR_ITEMS (const sample, s, r->samples, r->sample_count) {
            cpu += s->cpu_time;
            real += s->real_time;
        }
    assert_true(run.context.coarse_clock);
    assert_near(cpu / real, 1, 0.1);
    results_release(&run);
}

static void frames_that_lost_the_cpu_are_dropped_where_the_driver_spins(void **state)
{
    (void)state;
    results run = run_on("busy machine", "vertex", NULL);
    assert_near(vertex_time(expect_matrices(&run).chosen), plain_vertex_time, 0.03 * plain_vertex_time);
    results_release(&run);
}

static void an_h100_is_judged_by_its_compute_stage_with_a_warning(void **state)
{
    (void)state;
    results run = run_on("NVIDIA H100 80GB HBM3", "vertex", "compute");
    assert_string_equal(expect_matrices(&run).chosen->key.stage, "compute");
    expect_words(&run, "a sliver of the chip");
    results_release(&run);
}

static int be_a_worker(job *j)
{
    const char *name = getenv(MODEL_VARIABLE);
    for (size_t i = 0; name && i < COUNT_OF(models); i++)
        if (strcmp(models[i].name, name) == 0)
            modelled_gpu = models[i];
    if (j->repetition != PORTRAIT_PASS)
        return work(j, &modelled_api);
    j->state = WORKER_DONE;
    return EXIT_DONE;
}

int main(void)
{
    const char *descriptor = getenv(WORKER_VARIABLE);
    if (descriptor)
        return be_a_worker(job_map((int)strtol(descriptor, NULL, 10)));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_ubo_does_not_hand_the_win_to_quaternions),
        cmocka_unit_test(a_primitive_limit_is_overcome_by_repeats_and_the_gate_sees_through_it),
        cmocka_unit_test(a_limit_that_repeats_cannot_overcome_gives_no_verdict),
        cmocka_unit_test(a_frame_that_the_cpu_limits_keeps_its_gpu_time_and_says_so),
        cmocka_unit_test(clocks_are_raised_before_fitting_and_before_timing),
        cmocka_unit_test(a_sleeping_driver_has_no_frame_dropped),
        cmocka_unit_test(a_coarse_clock_has_no_frame_dropped),
        cmocka_unit_test(frames_that_lost_the_cpu_are_dropped_where_the_driver_spins),
        cmocka_unit_test(an_h100_is_judged_by_its_compute_stage_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
