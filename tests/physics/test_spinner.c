/* The live interface: determinism, memory, arguments and limits. */
#include "physics/spin.h"

/* Presses, moves and releases at random, inside the ball and out, with repeated times and points. */
static double send_random_event(qs_spinner *spinner, uint64_t *seed, double time, double position[2])
{
    double kind = random_between(seed, 0, 1), wait = random_between(seed, -0.01, 0.04);
    time += wait > 0.039 ? 1 : fmax(wait, 0);
    for (int i = 0; i < 2 && kind > 0.2; i++)
        position[i] = fmax(-1.1, fmin(position[i] + random_between(seed, -0.2, 0.2), 1.1));
    (kind < 0.05 ? release : kind > 0.9 ? press : move)(spinner, time, position[0], position[1]);
    return time;
}

static qs_spinner_opts variant(int number)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = number < 16 ? number % 4 : QS_DRAG_FLING;
    opts.body = number / 4 % 2 ? QS_BODY_BOX : QS_BODY_HOLLOW_SPHERE;
    opts.outside = number < 16 ? number / 8 : number % 2;
    return opts;
}

static void asking_changes_nothing(void **unused)
{
    (void)unused;
    for (int number = 0; number < 18; number++) {
        qs_spinner_opts opts = variant(number);
        qs_spinner *quiet = new_spinner(&opts), *watched = new_spinner(&opts);
        uint64_t seeds[3] = { 5, 5, 6 };
        double time = 0, positions[2][2] = { { 0 } };
        for (int i = 1; i <= 1000; i++) {
            send_random_event(quiet, &seeds[0], time, positions[0]);
            time = send_random_event(watched, &seeds[1], time, positions[1]);
            for (int look = 0; look < 3; look++)
                state_at(watched, time + random_between(&seeds[2], -0.05, 0.1));
            if (i % 50 == 0) {
                qs_spin_state a = state_at(quiet, time), b = state_at(watched, time);
                assert_same_state(&a, &b);
            }
        }
        qs_spin_state end = state_at(quiet, time + 1);
        assert_true(fabs(end.orientation[3]) < 1 && speed_of(&end) < 100);
        qs_spinner_free(quiet);
        qs_spinner_free(watched);
    }
}

static void a_live_spinner_agrees_with_a_replay_at_each_event(void **unused)
{
    (void)unused;
    for (int32_t drag = QS_DRAG_TORQUE; drag <= QS_DRAG_FLING; drag++) {
        qs_spinner *spinner = spinner_with_drag(drag);
        press(spinner, 0, 0, 0);
        for (int i = 0; i < 50; i++) {
            qs_spin_state live = state_at(spinner, i * 0.013);
            move(spinner, (i + 1) * 0.013, 0.6 * sin(i * 0.2), 0.01 * i);
            qs_spin_state replayed = state_at(spinner, i * 0.013);
            assert_same_state(&live, &replayed);
        }
        qs_spinner_free(spinner);
    }
}

/* These bits are the promise that a replay is the same on every machine and in every release. */
static void gives_the_recorded_bits(void **unused)
{
    (void)unused;
    static const double want[] = { -0x1.45399b575c01ap-1, -0x1.753cb7e87b6d1p-3, -0x1.2353ddf228f6ep-1,
                                   0x1.2210f6c325dep-2,   0x1.b9f889fe1a97cp-2,  0x1.8b1a7ba8c0f6ep-2,
                                   -0x1.2353ddf228f6ep-1, 0x1.c33145e234a6cp-2 };
    for (int number = 0; number < 8; number++) {
        qs_spinner_opts opts = variant(number);
        qs_spinner *spinner = new_spinner(&opts);
        press(spinner, 0, -0.5, 0.25);
        move(spinner, 0.125, 0.125, 0.125);
        move(spinner, 0.25, 0.5, -0.75);
        release(spinner, 0.375, 1, -1);
        assert_near(state_at(spinner, 5).orientation[0], want[number], 0);
        qs_spinner_free(spinner);
    }
}

static void only_creating_allocates(void **unused)
{
    (void)unused;
    counting_heap heap = { .fail_at = 1 };
    qs_spinner_opts opts = variant(5);
    opts.allocator = counting_allocator(&heap);
    qs_error err;
    assert_null(qs_spinner_create(&opts, &err));
    assert_int_equal(err.code, QS_ERR_MEMORY);
    heap = (counting_heap){ 0 };
    qs_spinner *spinner = new_spinner(&opts);
    drag_right(spinner, 100);
    state_at(spinner, 10);
    assert_int_equal(heap.allocations, 1);
    qs_spinner_free(spinner);
    qs_spinner_free(NULL);
    assert_int_equal(heap.live_blocks, 0);
}

static void late_events_and_early_questions_are_clamped(void **unused)
{
    (void)unused;
    qs_spinner *spinner = spinner_with_drag(QS_DRAG_DIRECT);
    assert_true(qs_spinner_reset(spinner, 1e9, (double[]){ 0, 0, 0, 2 }, NULL, NULL));
    press(spinner, 1e9 + 1, 0, 0);
    move(spinner, 1e9 + 2, 0.5, 0);
    move(spinner, 5, 1, 0);
    assert_near(state_at(spinner, 0).time, 1e9 + 1, 0);
    assert_near(state_at(spinner, 1e9 + 2).orientation[1], M_SQRT1_2, 1e-15);
    qs_spinner_free(spinner);
}

static void moving_the_ball_under_a_finger_does_not_turn_it(void **unused)
{
    (void)unused;
    qs_spinner *spinner = spinner_with_drag(QS_DRAG_DIRECT);
    press(spinner, 0, 0.5, 0);
    assert_false(qs_spinner_place(spinner, &(qs_trackball){ 0, 0, 0, 0 }, NULL));
    assert_true(qs_spinner_place(spinner, &(qs_trackball){ 0.5, 0, 100, 0 }, NULL));
    release(spinner, 1, 50.5, 0);
    assert_near(turn_about_y(spinner, 1), 30 * DEGREE, 1e-14);
    qs_spinner_free(spinner);
}

static void refuses_bad_options(void **unused)
{
    (void)unused;
    qs_spinner_opts bad[12];
    for (size_t i = 0; i < 12; i++)
        bad[i] = variant(0);
    bad[0].drag = 5;
    bad[1].body = -1;
    bad[2].outside = 2;
    bad[3].ball.center_x = NAN;
    bad[4].ball.focal_length = -1;
    bad[5].mass = 0;
    bad[6].inertia[2] = INFINITY;
    bad[7].damping = -1;
    bad[8].grip = NAN;
    bad[9].frame_rate = 0;
    bad[10].max_speed = INFINITY;
    bad[11].allocator = (qs_allocator){ .allocate = counting_allocator(NULL).allocate };
    for (size_t i = 0; i < 12; i++) {
        qs_error err;
        assert_null(qs_spinner_create(&bad[i], &err));
        assert_int_equal(err.code, QS_ERR_ARGUMENT);
    }
}

static void a_refused_event_changes_nothing(void **unused)
{
    (void)unused;
    qs_spinner *spinner = new_spinner(NULL);
    drag_right(spinner, 3);
    qs_spin_state before = state_at(spinner, 1);
    assert_false(qs_spinner_press(spinner, NAN, 0, 0, NULL));
    assert_false(qs_spinner_move(spinner, 0.5, INFINITY, 0, NULL));
    assert_false(qs_spinner_release(spinner, 1e300, 0, 0, NULL));
    assert_false(qs_spinner_reset(spinner, 0, (double[]){ 0, 0, 0, 0 }, NULL, NULL));
    assert_false(qs_spinner_reset(spinner, 0, NULL, (double[]){ 1e200, 1e200, 0 }, NULL));
    assert_null(qs_spinner_state(spinner, NAN, NULL));
    qs_spin_state after = state_at(spinner, 1);
    assert_same_state(&before, &after);
    qs_spinner_free(spinner);
}

static void assert_limited(const qs_spinner_opts *opts, double time, const char *limit, int32_t code)
{
    qs_spinner *spinner = new_spinner(opts);
    qs_error err;
    press(spinner, 0, 0, 0);
    move(spinner, 0.1, 0.3, 0.4);
    assert_null(qs_spinner_state(spinner, time, &err));
    assert_int_equal(err.code, QS_ERR_LIMIT);
    assert_contains(err.message, limit);
    assert_int_equal(qs_spinner_limit(spinner), code);
    qs_spinner_free(spinner);
}

static void absurd_work_is_refused(void **unused)
{
    (void)unused;
    for (int number = 4; number < 8; number++) {
        qs_spinner_opts opts = variant(number);
        if (opts.drag == QS_DRAG_DIRECT)
            continue;
        opts.damping = 0;
        opts.max_steps = 1000000000;
        assert_limited(&opts, 1e9, "max_steps", QS_SPINNER_LIMIT_STEPS);
        opts.mass = 1e-20;
        opts.grip = 1e20;
        assert_limited(&opts, 1, "max_speed",
                       opts.drag == QS_DRAG_GRIP ? QS_SPINNER_LIMIT_RATES : QS_SPINNER_LIMIT_SPEED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(asking_changes_nothing),
        cmocka_unit_test(a_live_spinner_agrees_with_a_replay_at_each_event),
        cmocka_unit_test(gives_the_recorded_bits),
        cmocka_unit_test(only_creating_allocates),
        cmocka_unit_test(late_events_and_early_questions_are_clamped),
        cmocka_unit_test(moving_the_ball_under_a_finger_does_not_turn_it),
        cmocka_unit_test(refuses_bad_options),
        cmocka_unit_test(a_refused_event_changes_nothing),
        cmocka_unit_test(absurd_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
