/* The drag models, against what their laws give in closed form. */
#include "physics/spin.h"

static const double INERTIA = 2.0 / 3 * 0.8 * 0.1524 * 0.1524, DAMPING = 1.212162439051168;

static double flick(const qs_spinner_opts *opts, int moves, double hold)
{
    qs_spinner *spinner = new_spinner(opts);
    drag_right(spinner, moves);
    release(spinner, 0.3 + hold, 0.5, 0);
    double turn = turn_about_y(spinner, 0.3);
    qs_spinner_free(spinner);
    return turn;
}

static void torque_turns_as_far_at_any_event_rate(void **unused)
{
    (void)unused;
    double want = 60 * DEGREE / (60 * INERTIA * DAMPING);
    assert_near(want / DEGREE, 66.60, 0.005);
    for (int moves = 1; moves < 3000; moves *= 4) {
        assert_near(flick(NULL, moves, 0), want, 1e-10);
        assert_near(flick(NULL, moves, 1), want, 1e-10);
    }
}

static void grip_flings_and_brakes(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = QS_DRAG_GRIP;
    double rate = 20 + DAMPING, steady = 200 * DEGREE * 20 / rate, released = steady * -expm1(-0.3 * rate);
    for (int moves = 1; moves < 3000; moves *= 4) {
        assert_near(flick(&opts, moves, 0), steady * 0.3 - released / rate + released / DAMPING, 1e-8);
        assert_near(flick(&opts, moves, 2), steady * 0.3, 1e-8);
    }
    opts.grip = 20000;
    assert_near(flick(&opts, 18, 0.1), 60 * DEGREE * 20000 / (20000 + DAMPING), 1e-9);
}

static void direct_keeps_the_touched_point_under_the_finger(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = QS_DRAG_DIRECT;
    opts.ball.focal_length = 2;
    qs_spinner *spinner = new_spinner(&opts);
    assert_true(qs_spinner_reset(spinner, 0, NULL, (double[]){ 0, 0, 5 }, NULL));
    press(spinner, 0, 0, 0);
    uint64_t seed = 3;
    for (int i = 1; i <= 200; i++) {
        move(spinner, i, random_between(&seed, -1, 1), random_between(&seed, -1, 1));
        qs_spin_state state = state_at(spinner, i - 0.25);
        const double *q = state.orientation;
        assert_near(2 * (q[0] * q[2] + q[3] * q[1]), state.touch[0], 1e-12);
        assert_near(2 * (q[1] * q[2] - q[3] * q[0]), state.touch[1], 1e-12);
        assert_true(speed_of(&state) > 0);
    }
    release(spinner, 201, 0, 0);
    qs_spin_state released = state_at(spinner, 201), later = state_at(spinner, 300);
    assert_same_state(&released, &later);
    assert_near(speed_of(&later), 0, 0);
    qs_spinner_free(spinner);
}

static void per_frame_depends_on_both_rates(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = QS_DRAG_PER_FRAME;
    double want = 18 * sin(60 * DEGREE / 18) / INERTIA / (60 * 60) / 0.02;
    assert_near(want / DEGREE, 67.24, 0.005);
    assert_near(flick(&opts, 18, 0), want, 1e-9);
    assert_near(flick(&opts, 36, 0) / want, 0.5, 0.001);
    assert_near(flick(&opts, 18, 0.3) / want, 2, 1e-9); /* a resting finger goes on pushing */
    opts.frame_rate = 30;
    assert_near(flick(&opts, 18, 0) / want, 2, 1e-7);
}

/* Times are rounded up to 25 ms, as a system that delivers events in batches would stamp them. */
static void repeated_times_give_no_false_fling(void **unused)
{
    (void)unused;
    for (int32_t drag = QS_DRAG_TORQUE; drag <= QS_DRAG_DIRECT; drag++) {
        qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
        opts.drag = drag;
        qs_spinner *spinner = new_spinner(&opts);
        press(spinner, 0, -0.5, 0);
        for (int i = 1; i <= 36; i++) {
            for (int repeat = 0; repeat < 2; repeat++)
                move(spinner, 0.025 * ceil(i / 3.0), sin((60.0 * i / 36 - 30) * DEGREE), 0);
        }
        release(spinner, 0.3, 0.5, 0);
        assert_near(turn_about_y(spinner, 0.3), flick(&opts, 36, 0), 1e-8);
        qs_spinner_free(spinner);
    }
}

static void taps_and_pauses_move_nothing(void **unused)
{
    (void)unused;
    for (int32_t drag = QS_DRAG_TORQUE; drag <= QS_DRAG_FLING; drag++) {
        qs_spinner *spinner = spinner_with_drag(drag);
        press(spinner, 0, 0.3, 0.1);
        release(spinner, 0, 0.3, 0.1);
        move(spinner, 0, -0.9, 0);
        press(spinner, 0, -0.7, 0.2);
        move(spinner, 1e-300, -0.7, 0.2);
        press(spinner, 1, 5, 5);
        release(spinner, 1e9, 5, 5);
        qs_spin_state state = state_at(spinner, 2e9);
        assert_same_state(&state, &(qs_spin_state){ .orientation = { 0, 0, 0, 1 } });
        qs_spinner_free(spinner);
    }
}

static void a_grip_that_takes_no_time_pulls_nothing(void **unused)
{
    (void)unused;
    qs_spinner *spinner = spinner_with_drag(QS_DRAG_GRIP);
    press(spinner, 0, 0, 0);
    release(spinner, 1, 0, 0);
    press(spinner, 1, -0.5, 0);
    release(spinner, 1, 0.5, 0);
    assert_near(turn_about_y(spinner, 1), 0, 0);
    qs_spinner_free(spinner);
}

static void a_jump_across_the_ball_goes_over_the_front(void **unused)
{
    (void)unused;
    qs_spinner *spinner = spinner_with_drag(QS_DRAG_DIRECT);
    press(spinner, 0, -3, 0);
    move(spinner, 1, 7, 0);
    qs_spin_state state = state_at(spinner, 0.5);
    assert_near(state.touch[2], 1, 1e-15);
    assert_near(state.omega[1], M_PI, 1e-15);
    qs_spinner_free(spinner);
}

static void a_finger_outside_holds_the_rim_or_lets_go(void **unused)
{
    (void)unused;
    for (int32_t outside = QS_OUTSIDE_RIM; outside <= QS_OUTSIDE_RELEASE; outside++) {
        qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
        opts.drag = QS_DRAG_DIRECT;
        opts.outside = outside;
        qs_spinner *spinner = new_spinner(&opts);
        press(spinner, 0, 0, 0);
        move(spinner, 1, 2, 0);
        move(spinner, 2, 0, -2);
        qs_spin_state state = state_at(spinner, 2);
        const double on_rim[] = { -0.5, 0.5, 0.5, 0.5 }, let_go[] = { 0, M_SQRT1_2, 0, M_SQRT1_2 };
        assert_near(angle_between(state.orientation, outside == QS_OUTSIDE_RIM ? on_rim : let_go), 0, 1e-14);
        assert_int_equal(state.touching, outside == QS_OUTSIDE_RIM);
        move(spinner, 3, 0, 0);
        assert_true(state_at(spinner, 3).touching);
        qs_spinner_free(spinner);
    }
}

/* A finger that barely moves sends the body through the other integrator. */
static void a_dragged_box_precesses_like_a_free_one(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.body = QS_BODY_BOX;
    opts.damping = 0;
    qs_spinner *loose = new_spinner(&opts), *held = new_spinner(&opts);
    assert_true(qs_spinner_reset(loose, 0, NULL, (double[]){ 10, 20, 20 }, NULL));
    assert_true(qs_spinner_reset(held, 0, NULL, (double[]){ 10, 20, 20 }, NULL));
    press(held, 0, 0, 0);
    move(held, 10, 1e-15, 0);
    qs_spin_state a = state_at(loose, 10), b = state_at(held, 10);
    assert_near(angle_between(a.orientation, b.orientation), 0, 2e-6);
    qs_spinner_free(loose);
    qs_spinner_free(held);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(torque_turns_as_far_at_any_event_rate),
        cmocka_unit_test(grip_flings_and_brakes),
        cmocka_unit_test(direct_keeps_the_touched_point_under_the_finger),
        cmocka_unit_test(per_frame_depends_on_both_rates),
        cmocka_unit_test(repeated_times_give_no_false_fling),
        cmocka_unit_test(taps_and_pauses_move_nothing),
        cmocka_unit_test(a_grip_that_takes_no_time_pulls_nothing),
        cmocka_unit_test(a_jump_across_the_ball_goes_over_the_front),
        cmocka_unit_test(a_finger_outside_holds_the_rim_or_lets_go),
        cmocka_unit_test(a_dragged_box_precesses_like_a_free_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
