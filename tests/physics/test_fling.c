/* The fling model, against its law in closed form. */
#include "physics/spin.h"

static const double DAMPING = 1.212162439051168;

static qs_spinner_opts fling_opts(void)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = QS_DRAG_FLING;
    return opts;
}

/* Releases a finger that is on the equator, and frees the spinner. */
static double spin_after_lift(qs_spinner *spinner, double time, double degrees)
{
    release(spinner, time, sin(degrees * DEGREE), 0);
    double spin = state_at(spinner, time).omega[1] / DEGREE;
    qs_spinner_free(spinner);
    return spin;
}

static void move_to(qs_spinner *spinner, double time, double degrees)
{
    move(spinner, time, sin(degrees * DEGREE), 0);
}

static qs_spinner *pressed(qs_spinner_opts opts)
{
    qs_spinner *spinner = new_spinner(&opts);
    press(spinner, 0, 0, 0);
    return spinner;
}

static void turns_as_far_at_any_event_rate(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = fling_opts();
    for (int moves = 1; moves < 300000; moves *= 4) {
        qs_spinner *spinner = new_spinner(&opts);
        drag_right(spinner, moves);
        release(spinner, 0.315, 0.5, 0);
        assert_near(turn_about_y(spinner, 0.3) / DEGREE, 60 + 200 / DAMPING, 1e-7);
        qs_spinner_free(spinner);
    }
}

static void the_window_ends_at_the_last_movement(void **unused)
{
    (void)unused;
    static const double cases[][2] = { { 0.08, (20 + 3) / 0.08 }, { 0.03, 400 }, { 5, 30 / 0.15 } };
    for (size_t i = 0; i < 3; i++) {
        qs_spinner_opts opts = fling_opts();
        opts.fling_window = cases[i][0];
        qs_spinner *spinner = pressed(opts);
        move_to(spinner, 0.1, 10);
        move_to(spinner, 0.15, 30);
        for (int rest = 1; rest < 3000; rest++)
            move_to(spinner, 0.15 + rest * 1e-5, 30);
        assert_near(spin_after_lift(spinner, 0.19, 30), cases[i][1], 1e-9);
    }
}

static void a_pause_within_the_window_counts(void **unused)
{
    (void)unused;
    qs_spinner *spinner = pressed(fling_opts());
    move_to(spinner, 0.1, 40);
    move_to(spinner, 0.98, 40);
    assert_near(spin_after_lift(spinner, 1, 44), 4 / 0.08, 1e-9);
}

static void a_late_lift_gives_no_spin(void **unused)
{
    (void)unused;
    static const double cases[][3] = { { 0.05, 0.55, 60 }, { 0.05, 0.5501, 0 }, { 0.2, 0.7, 60 }, { 0, 0.501, 0 } };
    for (size_t i = 0; i < 4; i++) {
        qs_spinner_opts opts = fling_opts();
        opts.fling_late_lift = cases[i][0];
        qs_spinner *spinner = pressed(opts);
        move_to(spinner, 0.5, 30);
        assert_near(spin_after_lift(spinner, cases[i][1], 30), cases[i][2], 1e-9);
    }
}

static void moves_that_take_no_time_give_no_false_speed(void **unused)
{
    (void)unused;
    qs_spinner *spinner = pressed(fling_opts());
    for (int i = 1; i <= 36; i++)
        move_to(spinner, 0.025 * ceil(i / 3.0), i);
    assert_near(spin_after_lift(spinner, 0.31, 36), 120, 1e-9);
    assert_near(spin_after_lift(pressed(fling_opts()), 0, 30), 0, 0);
}

static void a_press_stops_it_and_starts_afresh(void **unused)
{
    (void)unused;
    qs_spinner *spinner = pressed(fling_opts());
    release(spinner, 0.1, 0.5, 0);
    press(spinner, 0.11, 0, 0);
    qs_spin_state caught = state_at(spinner, 0.11), later = state_at(spinner, 0.115);
    assert_same_state(&caught, &later);
    assert_near(spin_after_lift(spinner, 0.12, -1), -100, 1e-9);
}

static void placing_the_ball_keeps_the_flick_and_leaving_it_flings(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = fling_opts();
    opts.outside = QS_OUTSIDE_RELEASE;
    qs_spinner *spinner = pressed(opts);
    move_to(spinner, 0.04, 10);
    assert_true(qs_spinner_place(spinner, &opts.ball, NULL));
    move(spinner, 0.08, 2, 0);
    assert_near(spin_after_lift(spinner, 1, 0), 90 / 0.08 * exp(-0.92 * DAMPING), 1e-9);
}

static void every_body_turns_alike(void **unused)
{
    (void)unused;
    qs_spin_state ends[2];
    for (int i = 0; i < 2; i++) {
        qs_spinner_opts opts = fling_opts();
        opts.body = i ? QS_BODY_BOX : QS_BODY_HOLLOW_SPHERE;
        qs_spinner *spinner = pressed(opts);
        move(spinner, 0.1, 0.3, -0.2);
        release(spinner, 0.15, 0.4, 0.5);
        ends[i] = state_at(spinner, 2);
        qs_spinner_free(spinner);
    }
    assert_true(speed_of(&ends[0]) > 0.5);
    assert_same_state(&ends[0], &ends[1]);
}

static void options_from_release_one_take_the_defaults(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = fling_opts();
    opts.fling_window = NAN;
    assert_null(qs_spinner_create(&opts, NULL));
    opts.size = offsetof(qs_spinner_opts, fling_window);
    assert_near(spin_after_lift(pressed(opts), 0.1, 10), 100, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_as_far_at_any_event_rate),
        cmocka_unit_test(the_window_ends_at_the_last_movement),
        cmocka_unit_test(a_pause_within_the_window_counts),
        cmocka_unit_test(a_late_lift_gives_no_spin),
        cmocka_unit_test(moves_that_take_no_time_give_no_false_speed),
        cmocka_unit_test(a_press_stops_it_and_starts_afresh),
        cmocka_unit_test(placing_the_ball_keeps_the_flick_and_leaving_it_flings),
        cmocka_unit_test(every_body_turns_alike),
        cmocka_unit_test(options_from_release_one_take_the_defaults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
