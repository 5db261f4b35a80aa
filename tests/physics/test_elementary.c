#include "physics/spin.h"
#include "runtime/physics/elementary.h"

static void sine_and_cosine_match_libm(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        double angle = random_between(&seed, -1, 1) * pow(10, random_between(&seed, -6, 4));
        qs_sincos got = qs_sincos_of(angle);
        assert_near(got.sin, sin(angle), 4e-16 * fabs(angle));
        assert_near(got.cos, cos(angle), 3e-16 * fmax(1, fabs(angle)));
    }
}

static void angles_match_libm(void **unused)
{
    (void)unused;
    for (int i = 0; i <= 10000; i++) {
        double angle = M_PI * pow(i / 10000.0, 3);
        assert_near(qs_angle_of(sin(angle), cos(angle)), angle, 1e-15 * angle);
    }
    assert_near(qs_angle_of(1, 0), M_PI_2, 1e-15);
}

static void decay_matches_libm(void **unused)
{
    (void)unused;
    for (int i = -900; i < 280; i++) {
        double x = pow(10, i / 100.0);
        assert_near(qs_decay(x) / exp(-x), 1, 4e-16 * fmax(1, x));
        assert_near(qs_mean_decay(x) * x / -expm1(-x), 1, 1e-15);
    }
    assert_near(qs_decay(0), 1, 0);
    assert_near(qs_mean_decay(0), 1, 0);
    assert_near(qs_decay(1e300), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sine_and_cosine_match_libm),
        cmocka_unit_test(angles_match_libm),
        cmocka_unit_test(decay_matches_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
