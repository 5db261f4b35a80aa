/* Free motion, against Euler's equations in the body's frame, which the library does not use. */
#include <stdio.h>

#include "physics/spin.h"

typedef struct free_body {
    double inertia[3], omega[3], damping;
} free_body;

static const free_body bodies[] = {
    { { 1, 1, 1 }, { 2, 5, -1 }, 1.2 },        { { 2, 2, 1 }, { 18, 0, 24 }, 0 },
    { { 1, 3, 3 }, { 10, 20, 20 }, 0.1 },      { { 5, 10, 13 }, { 10, 20, 20 }, 0 },
    { { 1, 2, 3 }, { 0.01, 30, 0.01 }, 0 },    { { 2, 3, 1 }, { 30, 1e-3, 0 }, 0 },
    { { 3, 1, 2 }, { 17, -17, 17 }, 0.3 },     { { 1, 100, 100.5 }, { 28, 7, 7 }, 0 },
    { { 1, 2, 40 }, { 21, 21, 2 }, 0 },        { { 1, 1.001, 1.002 }, { 17, 17, 17 }, 0 },
    { { 1, 2, 3 }, { 0.01, 0.02, -0.03 }, 0 }, { { 1, 2, 3 }, { 0, 30, 0 }, 0 },
    { { 1, 2, 3 }, { 1e-4, 30, 0 }, 0 },
};

static qs_spinner *launch(const free_body *body)
{
    qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
    opts.body = QS_BODY_MOMENTS;
    opts.damping = body->damping;
    for (int i = 0; i < 3; i++)
        opts.inertia[i] = body->inertia[i];
    qs_spinner *spinner = new_spinner(&opts);
    assert_true(qs_spinner_reset(spinner, 0, NULL, body->omega, NULL));
    return spinner;
}

/* The state is the quaternion, then the angular velocity in the body's frame. */
static void euler(const free_body *body, const double y[7], double slope[7])
{
    const double *w = y + 4, *inertia = body->inertia;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        slope[i] = (y[3] * w[i] + y[j] * w[k] - y[k] * w[j]) / 2;
        slope[4 + i] = (inertia[j] - inertia[k]) * w[j] * w[k] / inertia[i] - body->damping * w[i];
    }
    slope[3] = -(y[0] * w[0] + y[1] * w[1] + y[2] * w[2]) / 2;
}

/* Runge-Kutta in tiny steps, with compensated sums. */
static void true_motion(const free_body *body, double time, double y[7])
{
    enum { STEPS = 400000 };
    static const double ahead[] = { 0, 0.5, 0.5, 1 }, weights[] = { 1, 2, 2, 1 };
    double lost[7] = { 0 }, h = time / STEPS;
    for (int i = 0; i < 7; i++)
        y[i] = i < 4 ? i == 3 : body->omega[i - 4];
    for (int step = 0; step < STEPS; step++) {
        double slope[7] = { 0 }, trial[7];
        for (int stage = 0; stage < 4; stage++) {
            for (int i = 0; i < 7; i++)
                trial[i] = y[i] + h * ahead[stage] * slope[i];
            euler(body, trial, slope);
            for (int i = 0; i < 7; i++)
                lost[i] += h * weights[stage] / 6 * slope[i];
        }
        for (int i = 0; i < 7; i++) {
            double sum = y[i] + lost[i];
            lost[i] -= sum - y[i];
            y[i] = sum;
        }
    }
}

static void follows_the_true_motion_for_ten_seconds(void **unused)
{
    (void)unused;
    double worst = 0;
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        double want[7];
        true_motion(&bodies[i], 10, want);
        qs_spinner *spinner = launch(&bodies[i]);
        qs_spin_state state = state_at(spinner, 10);
        double error = angle_between(state.orientation, want);
        assert_near(error, 0, 2e-6);
        assert_near(speed_of(&state), hypot(hypot(want[4], want[5]), want[6]), 1e-5);
        worst = fmax(worst, error);
        qs_spinner_free(spinner);
    }
    printf("worst angle after 10 s: %.2g rad\n", worst);
}

static double energy_of(const free_body *body, const qs_spin_state *state)
{
    const double *q = state->orientation, *w = state->omega;
    double along = q[0] * w[0] + q[1] * w[1] + q[2] * w[2], energy = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        double own = (2 * q[3] * q[3] - 1) * w[i] + 2 * along * q[i] - 2 * q[3] * (q[j] * w[k] - q[k] * w[j]);
        energy += body->inertia[i] * own * own / 2;
    }
    return energy;
}

static void keeps_its_energy_for_a_minute(void **unused)
{
    (void)unused;
    double worst = 0;
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        free_body body = bodies[i];
        body.damping = 0;
        qs_spinner *spinner = launch(&body);
        qs_spin_state first = state_at(spinner, 0);
        for (int frame = 1; frame <= 3600; frame++) {
            qs_spin_state state = state_at(spinner, frame / 60.0);
            double error = energy_of(&body, &state) / energy_of(&body, &first) - 1;
            assert_near(error, 0, 1e-8);
            worst = fmax(worst, fabs(error));
        }
        qs_spinner_free(spinner);
    }
    printf("worst relative energy error in 60 s: %.2g\n", worst);
}

static void flips_only_about_the_middle_axis(void **unused)
{
    (void)unused;
    for (int axis = 0; axis < 3; axis++) {
        qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
        opts.body = QS_BODY_BOX;
        opts.damping = 0;
        qs_spinner *spinner = new_spinner(&opts);
        double omega[3] = { 0.01, 0.01, 0.01 }, lowest = 1;
        omega[axis] = 6;
        assert_true(qs_spinner_reset(spinner, 0, NULL, omega, NULL));
        for (int frame = 0; frame < 600; frame++) {
            qs_spin_state state = state_at(spinner, frame / 60.0);
            const double *q = state.orientation;
            lowest = fmin(lowest, 2 * (q[axis] * q[axis] + q[3] * q[3]) - 1); /* the axis against where it began */
        }
        assert_near(lowest, axis == 1 ? -1 : 1, 1e-3);
        qs_spinner_free(spinner);
    }
}

/* The torque model gives the momentum angle / 60 whatever the body, so the speed shows the moment about y. */
static void shapes_have_their_moments(void **unused)
{
    (void)unused;
    const double moments[] = { 2.0 / 3 * 3 * 0.25, 0.4 * 3 * 0.25, 3 * (0.09 + 0.01) / 12, 7 };
    for (int32_t body = QS_BODY_HOLLOW_SPHERE; body <= QS_BODY_MOMENTS; body++) {
        qs_spinner_opts opts = QS_SPINNER_DEFAULTS;
        opts.body = body;
        opts.mass = 3;
        opts.radius = 0.5;
        opts.inertia[1] = 7;
        opts.damping = 0;
        qs_spinner *spinner = new_spinner(&opts);
        drag_right(spinner, 5);
        assert_near(state_at(spinner, 1).omega[1], 60 * DEGREE / 60 / moments[body], 1e-12);
        qs_spinner_free(spinner);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_true_motion_for_ten_seconds),
        cmocka_unit_test(keeps_its_energy_for_a_minute),
        cmocka_unit_test(flips_only_about_the_middle_axis),
        cmocka_unit_test(shapes_have_their_moments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
