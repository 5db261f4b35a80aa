#include "physics/spin.h"

static void orthographic_points(void **unused)
{
    (void)unused;
    qs_trackball ball = { 100, 200, 50, 0 };
    double p[3];
    assert_true(qs_trackball_point(&ball, 124, 168, p));
    assert_near(p[0], 0.48, 1e-15);
    assert_near(p[1], 0.64, 1e-15);
    assert_near(p[2], 0.6, 1e-15);
    assert_true(qs_trackball_point(&ball, 150, 200, p));
    assert_false(qs_trackball_point(&ball, 151, 200, p));
    assert_false(qs_trackball_point(&ball, 3e200, 4e200, p));
    assert_near(p[0], 0.6, 1e-15);
    assert_near(p[1], -0.8, 1e-15);
    assert_near(p[2], 0, 0);
}

static void perspective_points_project_back_to_their_pixels(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int i = 0; i < 2000; i++) {
        qs_trackball ball = { 300, 200, 150, random_between(&seed, 20, 2000) };
        double x = random_between(&seed, 100, 500), y = random_between(&seed, 0, 400), p[3];
        double eye = 1 / sin(atan(ball.radius / ball.focal_length)), reach = hypot(x - 300, y - 200) / 150;
        assert_int_equal(qs_trackball_point(&ball, x, y, p), reach <= 1);
        assert_near(hypot(hypot(p[0], p[1]), p[2]), 1, 1e-14);
        assert_true(p[2] >= 1 / eye - 1e-14); /* on the side that the eye sees */
        assert_near(p[0] * ball.focal_length / (eye - p[2]), (x - 300) / fmax(reach, 1), 1e-9);
        assert_near(p[1] * ball.focal_length / (eye - p[2]), (200 - y) / fmax(reach, 1), 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orthographic_points),
        cmocka_unit_test(perspective_points_project_back_to_their_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
