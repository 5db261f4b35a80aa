/* The turntable and three.js's controls, live. The viewport is 360 pixels high, so a pixel is a degree. */
#include "physics/spin.h"

static qs_spinner_opts opts_of(int32_t drag)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = drag;
    opts.turntable = drag == QS_DRAG_DIRECT || drag == QS_DRAG_FLING;
    opts.viewport[0] = 200;
    opts.viewport[1] = 360;
    opts.damping = 2;
    return opts;
}

static void assert_angles(qs_spinner *spinner, double time, double yaw, double pitch)
{
    double y = yaw * DEGREE / 2, p = pitch * DEGREE / 2;
    qs_spin_state state = state_at(spinner, time);
    const double expected[4] = { sin(p) * cos(y), cos(p) * sin(y), sin(p) * sin(y), cos(p) * cos(y) };
    assert_near(angle_between(state.orientation, expected), 0, 1e-9);
}

/* 40 degrees of yaw and 10 of pitch in 0.2 s, which coast for 100 and 25 more. */
static qs_spinner *flicked(const qs_spinner_opts *opts, int moves)
{
    qs_spinner *spinner = new_spinner(opts);
    press(spinner, 0, 0, 0);
    for (int i = 1; i <= moves; i++)
        move(spinner, 0.2 * i / moves, 40.0 * i / moves, 10.0 * i / moves);
    release(spinner, 0.2, 40, 10);
    return spinner;
}

static void a_turntable_is_the_same_at_any_event_rate(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = opts_of(QS_DRAG_FLING);
    for (int moves = 1; moves <= 1000; moves *= 10) {
        qs_spinner *spinner = flicked(&opts, moves);
        assert_angles(spinner, 0.2 - 0.1 / moves, 40 - 20.0 / moves, 10 - 5.0 / moves);
        assert_angles(spinner, 0.7, 140 - 100 * exp(-1), 35 - 25 * exp(-1));
        assert_angles(spinner, 30, 140, 35);
        qs_spinner_free(spinner);
    }
}

static void limits_stop_a_coast_and_a_drag_leaves_them_at_once(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = opts_of(QS_DRAG_FLING);
    opts.pitch_limits[1] = 20 * DEGREE;
    qs_spinner *spinner = flicked(&opts, 4);
    assert_angles(spinner, 30, 140, 20);
    qs_spin_state state = state_at(spinner, 1);
    assert_near(state.omega[0], 0, 0);
    assert_near(speed_of(&state), 200 * DEGREE * exp(-1.6), 1e-12);
    press(spinner, 40, 0, 0);
    move(spinner, 41, 0, 100);
    move(spinner, 42, 0, 95);
    release(spinner, 43, 0, 95);
    assert_angles(spinner, 60, 140, 15);
    qs_spinner_free(spinner);
}

static void a_snap_ends_on_the_nearest_multiple_that_the_limits_allow(void **unused)
{
    (void)unused;
    static const double cases[][3] = { { 90, 999, 180 }, { 60, 999, 120 }, { 90, 170, 90 }, { 360, 999, 0 } };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        qs_spinner_opts opts = opts_of(QS_DRAG_FLING);
        opts.snap = cases[i][0] * DEGREE;
        opts.yaw_limits[1] = cases[i][1] * DEGREE;
        qs_spinner *spinner = flicked(&opts, 4);
        assert_angles(spinner, 0.2 + 1e-12, 40, 10);
        assert_angles(spinner, 30, cases[i][2], 35);
        qs_spinner_free(spinner);
    }
}

static void any_starting_orientation_is_kept(void **unused)
{
    (void)unused;
    static const double starts[][4] = {
        { 0.5, -0.1, 0.7, 0.5 }, { 0, 1, 0, 0 }, { 0, 0, M_SQRT1_2, M_SQRT1_2 }, { -0.6, 0, 0, -0.8 }
    };
    static const int32_t drags[] = { QS_DRAG_DIRECT, QS_DRAG_ORBIT, QS_DRAG_TRACKBALL };
    for (size_t i = 0; i < 12; i++) {
        qs_spinner_opts opts = opts_of(drags[i % 3]);
        opts.pitch_limits[0] = -(opts.pitch_limits[1] = QS_NO_LIMIT);
        qs_spinner *spinner = new_spinner(&opts);
        assert_true(qs_spinner_reset(spinner, 5, starts[i / 3], NULL, NULL));
        qs_spin_state state = state_at(spinner, 6);
        assert_near(angle_between(state.orientation, starts[i / 3]), 0, 1e-12);
        qs_spinner_free(spinner);
    }
}

static void a_start_finds_limits_that_lie_a_turn_away(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = opts_of(QS_DRAG_DIRECT);
    opts.yaw_limits[0] = 90 * DEGREE;
    opts.yaw_limits[1] = 270 * DEGREE;
    qs_spinner *spinner = new_spinner(&opts);
    assert_true(
        qs_spinner_reset(spinner, 0, (const double[]){ 0, sin(-67.5 * DEGREE), 0, cos(67.5 * DEGREE) }, NULL, NULL));
    assert_angles(spinner, 0, 225, 0);
    press(spinner, 0, 0, 0);
    release(spinner, 1, 100, 0);
    assert_angles(spinner, 1, 270, 0);
    qs_spinner_free(spinner);
}

static void an_orbit_steps_at_each_move_and_each_frame(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = opts_of(QS_DRAG_ORBIT);
    opts.ease = 0.5;
    opts.frame_rate = 10;
    qs_spinner *spinner = new_spinner(&opts);
    press(spinner, 0, 0, 0);
    move(spinner, 0.1001, 80, 0); /* The frame at 0.1 s still takes it. */
    assert_angles(spinner, 0.09, 0, 0);
    assert_angles(spinner, 0.1, 60, 0);
    assert_angles(spinner, 0.35, 75, 0);
    assert_true(qs_spinner_resize(spinner, 200, 720, NULL));
    release(spinner, 0.5, 80, 400);
    assert_angles(spinner, 1e9, 80, 90);
    qs_spinner_free(spinner);
}

static void a_trackball_repeats_its_last_turn_and_a_tilt_bends_it(void **unused)
{
    (void)unused;
    qs_spinner_opts opts = opts_of(QS_DRAG_TRACKBALL);
    opts.ease = 0.75;
    opts.tilt = 60 * DEGREE;
    qs_spinner *spinner = new_spinner(&opts);
    press(spinner, 0, 0, 0);
    release(spinner, 0.001, 9, 9); /* A press in the same frame forgets this. */
    press(spinner, 0.002, 0, 0);
    move(spinner, 0.005, 1, 1);
    move(spinner, 0.01, 30, 40);
    qs_spin_state first = state_at(spinner, 1 / 60.0), last = state_at(spinner, 1e9);
    assert_near(speed_of(&first), 0.5 * 60, 1e-9);
    assert_near(first.omega[0] / first.omega[1], 20 / 30.0, 1e-12);
    assert_near(2 * acos(last.orientation[3]), 1, 1e-12);
    qs_spinner_free(spinner);
}

static void a_starting_spin_dies_down_in_every_model(void **unused)
{
    (void)unused;
    static const struct {
        int32_t drag;
        double turn;
    } cases[] = { { QS_DRAG_FLING, 0.5 }, { QS_DRAG_ORBIT, 1 / 180.0 }, { QS_DRAG_TRACKBALL, 1 / 60.0 } };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        qs_spinner_opts opts = opts_of(cases[i].drag);
        opts.ease = 0.75;
        qs_spinner *spinner = new_spinner(&opts);
        assert_true(qs_spinner_reset(spinner, 0, NULL, (const double[]){ 0, 1, 0 }, NULL));
        assert_near(state_at(spinner, 0).omega[1], 1, 1e-12);
        assert_angles(spinner, 60, cases[i].turn / DEGREE, 0);
        qs_spinner_free(spinner);
    }
}

static void bad_options_are_named(void **unused)
{
    (void)unused;
    static const char *const causes[] = { "viewport", "direct or fling", "ease", "limits", "damping", "tilt", "snap" };
    qs_spinner_opts bad[sizeof causes / sizeof *causes];
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++)
        bad[i] = opts_of(QS_DRAG_FLING);
    bad[0].viewport[1] = 0;
    bad[1].drag = QS_DRAG_GRIP;
    bad[2].ease = 2;
    bad[3].pitch_limits[0] = 2;
    bad[4].snap = 1;
    bad[4].damping = 0;
    bad[5].tilt = 2;
    bad[6].snap = NAN;
    for (size_t i = 0; i < sizeof causes / sizeof *causes; i++) {
        qs_error err;
        assert_null(qs_spinner_create(&bad[i], &err));
        assert_contains(err.message, causes[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turntable_is_the_same_at_any_event_rate),
        cmocka_unit_test(limits_stop_a_coast_and_a_drag_leaves_them_at_once),
        cmocka_unit_test(a_snap_ends_on_the_nearest_multiple_that_the_limits_allow),
        cmocka_unit_test(any_starting_orientation_is_kept),
        cmocka_unit_test(a_start_finds_limits_that_lie_a_turn_away),
        cmocka_unit_test(an_orbit_steps_at_each_move_and_each_frame),
        cmocka_unit_test(a_trackball_repeats_its_last_turn_and_a_tilt_bends_it),
        cmocka_unit_test(a_starting_spin_dies_down_in_every_model),
        cmocka_unit_test(bad_options_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
