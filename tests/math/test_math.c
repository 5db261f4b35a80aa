/* Seeded properties of quaternions, transforms, dual quaternions and planar maps. */
#include <math.h>

#include "runtime/base/error.h"
#include "support/support.h"

enum { ROUNDS = 2000 };

static const qs_quat IDENTITY = { 0, 0, 0, 1 };

static double length_of(qs_quat q)
{
    return quat_distance(q, (qs_quat){ 0, 0, 0, 0 });
}

static double angle_between(qs_quat a, qs_quat b)
{
    return 4 * asin(quat_distance(a, b) / 2);
}

static qs_transform random_transform(uint64_t *seed)
{
    qs_transform t = { .rotation = random_rotation(seed) };
    t.translation = random_vector(seed, 5);
    t.scale = (float)random_between(seed, 0.5, 2);
    return t;
}

static void rotations_are_right_handed_and_compose_right_to_left(void **state)
{
    (void)state;
    qs_quat about_z = qs_quat_exp((qs_vec3){ 0, 0, (float)M_PI_4 }),
            about_x = qs_quat_exp((qs_vec3){ (float)M_PI_4, 0, 0 });
    assert_near(vec3_distance(qs_quat_rotate(about_z, (qs_vec3){ 1, 0, 0 }), (qs_vec3){ 0, 1, 0 }), 0, 2e-7);
    qs_vec3 both = qs_quat_rotate(qs_quat_multiply(about_x, about_z), (qs_vec3){ 1, 0, 0 });
    assert_near(vec3_distance(both, (qs_vec3){ 0, 0, 1 }), 0, 3e-7);
    assert_near(quat_distance(qs_quat_normalize((qs_quat){ 0, 0, 0, 0 }), IDENTITY), 0, 0);
    assert_near(quat_distance(qs_quat_normalize((qs_quat){ 0, 3e30f, 0, 4e30f }), (qs_quat){ 0, 0.6f, 0, 0.8f }), 0,
                1e-7);
}

static void slerp_turns_evenly_along_the_shorter_arc(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < ROUNDS; i++) {
        qs_quat a = random_rotation(&seed);
        qs_quat b = qs_quat_multiply(a, qs_quat_exp(random_vector(&seed, i % 10 ? pow(10, -(i % 9)) : 0)));
        if (i % 2)
            b = (qs_quat){ -b.x, -b.y, -b.z, -b.w };
        float t = (float)random_between(&seed, 0, 1);
        qs_quat between = qs_quat_slerp(a, b, t);
        assert_near(length_of(between), 1, 2e-7);
        assert_near(angle_between(a, between), t * angle_between(a, b), 1e-6);
        assert_near(angle_between(between, b), (1 - t) * angle_between(a, b), 1e-6);
    }
}

static void the_rotation_between_vectors_takes_one_to_the_other(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int i = 0; i < ROUNDS; i++) {
        qs_vec3 from = qs_quat_rotate(random_rotation(&seed), (qs_vec3){ 1, 0, 0 });
        qs_vec3 to = qs_quat_rotate(qs_quat_exp(random_vector(&seed, i % 7 ? pow(10, -(i % 8)) : 0)), from);
        float sign = i % 3 ? 1 : -1;
        to = (qs_vec3){ sign * to.x, sign * to.y, sign * to.z };
        qs_quat q = qs_quat_between(from, (qs_vec3){ 8 * to.x, 8 * to.y, 8 * to.z });
        assert_near(vec3_distance(qs_quat_rotate(q, from), to), 0, 1.5e-6);
        assert_near(q.x * from.x + q.y * from.y + q.z * from.z, 0, 1e-6);
    }
    assert_near(quat_distance(qs_quat_between((qs_vec3){ 0, 0, 0 }, (qs_vec3){ 1, 0, 0 }), IDENTITY), 0, 0);
}

static void log_undoes_exp_down_to_tiny_angles(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < ROUNDS; i++) {
        double reach = 1.7 * pow(10, -(i % 12));
        qs_vec3 v = random_vector(&seed, reach);
        assert_near(vec3_distance(qs_quat_log(qs_quat_exp(v)), v) / reach, 0, 5e-7);
    }
    assert_near(vec3_distance(qs_quat_log(IDENTITY), (qs_vec3){ 0, 0, 0 }), 0, 0);
    assert_near(qs_quat_exp(qs_quat_log((qs_quat){ 0, 0, 0, -1 })).w, -1, 1e-7);
}

static void transforms_compose_invert_and_match_their_matrices(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int i = 0; i < ROUNDS; i++) {
        qs_transform a = random_transform(&seed), b = random_transform(&seed);
        qs_vec3 p = random_vector(&seed, 5), moved = qs_transform_point(b, p);
        assert_near(vec3_distance(qs_transform_point(qs_transform_compose(a, b), p), qs_transform_point(a, moved)), 0,
                    3e-5);
        assert_near(vec3_distance(qs_transform_point(qs_transform_invert(b), moved), p), 0, 2e-5);
        float m[12];
        qs_transform_to_rows(b, m);
        for (size_t row = 0; row < 3; row++)
            assert_near(m[4 * row] * p.x + m[4 * row + 1] * p.y + m[4 * row + 2] * p.z + m[4 * row + 3],
                        ((const float[]){ moved.x, moved.y, moved.z })[row], 1e-5);
        qs_transform quarter = qs_transform_interpolate(a, b, 0.25f);
        assert_near(quarter.scale, 0.75 * a.scale + 0.25 * b.scale, 1e-6);
        assert_near(vec3_distance(a.translation, quarter.translation), vec3_distance(a.translation, b.translation) / 4,
                    2e-6);
    }
    assert_near(qs_transform_invert((qs_transform){ IDENTITY, { 1, 2, 3 }, 0 }).scale, 0, 0);
}

static void dual_quaternions_round_trip_and_blend_rigidly(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < ROUNDS; i++) {
        qs_transform t = random_transform(&seed), back = qs_dualquat_to_transform(qs_dualquat_from_transform(t));
        assert_near(quat_distance(back.rotation, t.rotation), 0, 2e-7);
        assert_near(vec3_distance(back.translation, t.translation), 0, 3e-6);
    }
    /* Half way to a quarter turn about the point (1, 0, 0), given in the other hemisphere. */
    qs_dualquat terms[] = {
        qs_dualquat_from_transform((qs_transform)QS_TRANSFORM_IDENTITY),
        qs_dualquat_from_transform((qs_transform){ { 0, 0, -(float)M_SQRT1_2, -(float)M_SQRT1_2 }, { 1, -1, 0 }, 1 }),
    };
    qs_transform half = qs_dualquat_to_transform(qs_dualquat_blend(terms, (const float[]){ 0.5f, 0.5f }, 2));
    qs_vec3 want = { 1 + (float)M_SQRT1_2, (float)M_SQRT1_2, 0 };
    assert_near(vec3_distance(qs_transform_point(half, (qs_vec3){ 2, 0, 0 }), want), 0, 5e-7);
}

static void assert_planar_round_trip(const float map[6])
{
    float back[6];
    qs_transform t = qs_transform_from_planar(map);
    qs_transform_to_planar(t, back);
    assert_near(length_of(t.rotation), 1, 1e-6);
    for (int i = 0; i < 6; i++)
        assert_near(back[i], map[i], i < 4 ? 1e-6 * t.scale : 0);
}

static void any_planar_map_is_a_quaternion_and_a_scale(void **state)
{
    (void)state;
    const float special[][6] = { { 0, 0, 0, 0, 1, 2 },      { 1, 0, 0, 1, 0, 0 },  { -1, 0, 0, -1, 0, 0 },
                                 { -1, 0, 0, 1, 0, 0 },     { 1, 0, 0, -1, 0, 0 }, { 1, 2, 2, 4, 0, 0 },
                                 { -1, 1e-7f, 0, -1, 0, 0 } };
    for (size_t i = 0; i < QS_COUNT(special); i++)
        assert_planar_round_trip(special[i]);
    uint64_t seed = 6;
    for (int i = 0; i < ROUNDS; i++) {
        float map[6];
        for (int k = 0; k < 6; k++)
            map[k] = (float)(random_between(&seed, -1, 1) * pow(10, i % 41 - 20));
        assert_planar_round_trip(map);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotations_are_right_handed_and_compose_right_to_left),
        cmocka_unit_test(slerp_turns_evenly_along_the_shorter_arc),
        cmocka_unit_test(the_rotation_between_vectors_takes_one_to_the_other),
        cmocka_unit_test(log_undoes_exp_down_to_tiny_angles),
        cmocka_unit_test(transforms_compose_invert_and_match_their_matrices),
        cmocka_unit_test(dual_quaternions_round_trip_and_blend_rigidly),
        cmocka_unit_test(any_planar_map_is_a_quaternion_and_a_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
