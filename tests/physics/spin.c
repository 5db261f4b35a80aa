#include "physics/spin.h"

qs_spinner *new_spinner(const qs_spinner_opts *opts)
{
    qs_spinner *spinner = qs_spinner_create(opts, NULL);
    assert_non_null(spinner);
    return spinner;
}

qs_spinner *spinner_with_drag(int32_t drag)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.drag = drag;
    return new_spinner(&opts);
}

qs_spin_state state_at(qs_spinner *spinner, double time)
{
    const qs_spin_state *state = qs_spinner_state(spinner, time, NULL);
    assert_non_null(state);
    return state ? *state : (qs_spin_state){ 0 };
}

void press(qs_spinner *spinner, double time, double x, double y)
{
    assert_true(qs_spinner_press(spinner, time, x, y, NULL));
}

void move(qs_spinner *spinner, double time, double x, double y)
{
    assert_true(qs_spinner_move(spinner, time, x, y, NULL));
}

void release(qs_spinner *spinner, double time, double x, double y)
{
    assert_true(qs_spinner_release(spinner, time, x, y, NULL));
}

void drag_right(qs_spinner *spinner, int moves)
{
    press(spinner, 0, -0.5, 0);
    for (int i = 1; i < moves; i++)
        move(spinner, 0.3 * i / moves, sin((60.0 * i / moves - 30) * DEGREE), 0);
    move(spinner, 0.3, 0.5, 0);
}

double turn_about_y(qs_spinner *spinner, double from)
{
    double turn = 0;
    for (int i = 0; i <= 300; i++) {
        qs_spin_state state = state_at(spinner, from + i * 0.1);
        turn += remainder(2 * atan2(state.orientation[1], state.orientation[3]) - turn, 2 * M_PI);
    }
    return turn;
}

double speed_of(const qs_spin_state *state)
{
    return hypot(hypot(state->omega[0], state->omega[1]), state->omega[2]);
}

double angle_between(const double a[4], const double b[4])
{
    double minus = 0, plus = 0;
    for (int i = 0; i < 4; i++) {
        minus = hypot(minus, a[i] - b[i]);
        plus = hypot(plus, a[i] + b[i]);
    }
    return 4 * asin((minus < plus ? minus : plus) / 2);
}

void assert_same_state(const qs_spin_state *a, const qs_spin_state *b)
{
    for (int i = 0; i < 4; i++)
        assert_near(a->orientation[i], b->orientation[i], 0);
    for (int i = 0; i < 3; i++)
        assert_near(a->omega[i], b->omega[i], 0);
    assert_int_equal(a->touching, b->touching);
}
