/* Drivers that misbehave. This program is its own worker, in which libepoxy's function pointers are bent. */
#include "support/support.h"

#include <epoxy/gl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "qskinbench/measure/job.h"
#include "qskinbench/plan/inputs.h"

#define FAULT_VARIABLE "QSKINBENCH_TEST_FAULT"

enum { MAT4, VICTIM, MAT3X4, REPETITIONS = 3 };
static const char *const vertex_rows[] = { "gpu/vertex/mat4/ubo", "gpu/vertex/quat/ubo", "gpu/vertex/mat3x4/ubo",
                                           NULL };

static job *shared;
static const char *fault;
static bool context_lost;
static double added_seconds;
static PFNGLFINISHPROC real_finish;
static PFNGLGETERRORPROC real_get_error;
static PFNGLDRAWARRAYSINSTANCEDPROC real_draw;

static bool is_fault(const char *name)
{
    return strcmp(fault, name) == 0;
}

/* The "fast" GPU's time is made up, on a scale where the real time does not show. */
int clock_gettime(clockid_t clock, struct timespec *time) /* NOLINT(readability-inconsistent-declaration-*) */
{
    int status = (int)syscall(SYS_clock_gettime, clock, time);
    time->tv_sec += clock == CLOCK_MONOTONIC ? (time_t)added_seconds : 0;
    return status;
}

/* It strikes in the second timed process, when the row already has a sample. */
static void GLAPIENTRY faulty_finish(void)
{
    bool strikes = shared->current_row == VICTIM && shared->repetition == 1;
    while (strikes && is_fault("hang"))
        pause();
    if (strikes && is_fault("crash"))
        raise(SIGKILL);
    context_lost |= strikes && is_fault("lose");
    added_seconds += is_fault("fast") ? 1000 : 0;
    real_finish();
}

static GLenum GLAPIENTRY faulty_get_error(void)
{
    return context_lost ? GL_CONTEXT_LOST : real_get_error();
}

static void GLAPIENTRY faulty_draw(GLenum mode, GLint first, GLsizei count, GLsizei copies)
{
    bool captured = mode == GL_POINTS;
    if (is_fault("fast") && copies > 1) {
        added_seconds += 50e-6 * count * copies; /* a full output buffer costs a fifth of a glFinish */
        return;
    }
    if (captured || !(is_fault("skip") || (is_fault("skip-discarded") && glIsEnabled(GL_RASTERIZER_DISCARD))))
        real_draw(mode, first, count, copies);
}

static int be_a_faulty_worker(int descriptor)
{
    shared = job_map(descriptor);
    fault = getenv(FAULT_VARIABLE);
    /* A pointer holds the driver's function only after its first call. */
    qs_gl *gl = qs_gl_create(NULL, NULL);
    glFinish();
    glDrawArraysInstanced(GL_POINTS, 0, 0, 0);
    glGetError();
    qs_gl_free(gl);
    real_finish = glFinish;
    real_get_error = glGetError;
    real_draw = glDrawArraysInstanced;
    glFinish = faulty_finish;
    glGetError = faulty_get_error;
    glDrawArraysInstanced = faulty_draw;
    return work(shared, NULL);
}

static results run_with(const char *fault_name, const char *const *names, double deadline)
{
    static user_shaders none;
    results run = { .context = { .repetitions = REPETITIONS, .row_seconds = 1e-4, .untuned = true } };
    while (*names)
        results_add(&run, *names++);
    job_settings settings = { .instances = 1, .deadline = deadline, .load = QS_LOAD_DEFAULTS };
    inputs in;
    qs_error err;
    setenv(FAULT_VARIABLE, fault_name, 1);
    assert_true(inputs_read(&in, NULL, 0, &settings.load, &err));
    if (run_workers(&run, &settings, &none, in.sources, in.count, &err) != 0)
        fail_msg("%s", err.message);
    inputs_release(&in);
    return run;
}

static void expect_one_failure(const char *fault_name, double deadline, const char *reason)
{
    results run = run_with(fault_name, vertex_rows, deadline);
    assert_int_equal(run.rows[VICTIM].state, ROW_FAILED);
    assert_contains(run.rows[VICTIM].reason, reason);
    assert_true(is_timed(&run.rows[MAT4]) && is_timed(&run.rows[MAT3X4]));
    for (int i = 0; i < REPETITIONS; i++)
        assert_true(run.rows[MAT4].samples[i].real_time > 0 && run.rows[MAT3X4].samples[i].real_time > 0);
    results_release(&run);
}

static void a_hang_fails_one_row(void **state)
{
    (void)state;
    expect_one_failure("hang", 5, "hung (no progress for 5 s");
}

static void a_crash_fails_one_row(void **state)
{
    (void)state;
    expect_one_failure("crash", 600, "crashed");
}

/* The context never recovers, so the other rows can only have finished in a fresh process. */
static void a_lost_context_fails_one_row(void **state)
{
    (void)state;
    expect_one_failure("lose", 600, "context was lost");
}

static void skipped_draws_are_unmeasurable(void **state)
{
    (void)state;
    const char *const names[] = { "gpu/vertex/quat/ubo", "gpu/vertex/yardstick/ubo", "gpu/feedback/quat/ubo", NULL };
    results run = run_with("skip", names, 600);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(run.rows[i].state, ROW_UNMEASURABLE);
        assert_contains(run.rows[i].reason, "does not grow");
    }
    assert_true(is_timed(&run.rows[2]));
    results_release(&run);

    run = run_with("skip-discarded", names, 600);
    assert_true(is_timed(&run.rows[0]) && is_timed(&run.rows[1]));
    results_release(&run);
}

static void a_gpu_that_fills_the_output_buffer_at_once_is_measurable(void **state)
{
    (void)state;
    results run = run_with("fast", (const char *const[]){ "gpu/feedback/quat/ubo", NULL }, 600);
    assert_string_equal(status_of(run.rows), "timed");
    results_release(&run);
}

int main(void)
{
    const char *descriptor = getenv(WORKER_VARIABLE);
    if (descriptor)
        _exit(be_a_faulty_worker((int)strtol(descriptor, NULL, 10))); /* no leak check of a bent driver */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_crash_fails_one_row),
        cmocka_unit_test(a_lost_context_fails_one_row),
        cmocka_unit_test(a_hang_fails_one_row),
        cmocka_unit_test(skipped_draws_are_unmeasurable),
        cmocka_unit_test(a_gpu_that_fills_the_output_buffer_at_once_is_measurable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
