#include "support/support.h"

#include "qskinbench/results/statistics.h"

static void intervals_follow_the_binomial_tables(void **state)
{
    (void)state;
    const int trims[][2] = { { 1, -1 }, { 5, -1 }, { 6, 0 }, { 8, 0 }, { 9, 1 }, { 20, 5 }, { 100, 39 } };
    for (size_t i = 0; i < COUNT_OF(trims); i++)
        assert_int_equal(interval_trim((size_t)trims[i][0]), trims[i][1]);
}

/* Counts, among all ways to rank two groups of five, those with at most so many inversions. */
static double chance_by_counting(int at_most)
{
    int ways = 0;
    for (unsigned higher = 0; higher < 1024; higher++) {
        int inversions = 0;
        for (int place = 0; place < 10; place++)
            inversions += higher >> place & 1 ? 0 : __builtin_popcount(higher & ((1U << place) - 1));
        ways += __builtin_popcount(higher) == 5 && inversions <= at_most;
    }
    return ways / 252.0;
}

static void the_mann_whitney_test_is_exact_for_small_samples(void **state)
{
    (void)state;
    const double lower[5] = { 1, 3, 5, 7, 9 };
    const int inversions[] = { 15, 10, 6, 3, 1, 0 };
    for (int shift = 0; shift < 6; shift++) {
        double higher[5];
        for (int i = 0; i < 5; i++)
            higher[i] = lower[i] - 1 + 2 * shift;
        assert_near(mann_whitney_test(lower, 5, higher, 5), chance_by_counting(inversions[shift]), 1e-12);
    }
    assert_near(mann_whitney_test(lower, 5, lower, 5), chance_by_counting(13), 1e-12);
}

static void the_mann_whitney_test_is_normal_for_large_samples(void **state)
{
    (void)state;
    double lower[30], higher[30];
    for (int i = 0; i < 30; i++) {
        lower[i] = i;
        higher[i] = i + 4.5;
    }
    /* 325 inversions, against a mean of 450 and a deviation of 67.64: z = 1.8407. */
    assert_near(mann_whitney_test(lower, 30, higher, 30), 0.03284, 1e-4);
}

static void holm_scales_each_by_the_tests_that_remain(void **state)
{
    (void)state;
    double chances[4] = { 0.04, 0.01, 0.03, 0.6 };
    const double want[4] = { 0.09, 0.04, 0.09, 0.6 };
    holm_correction(chances, 4);
    for (int i = 0; i < 4; i++)
        assert_near(chances[i], want[i], 1e-12);
}

/* The machine halves its speed in the middle of the third round, so plain medians would be 2, 4, 3 and 5. */
static void a_change_of_speed_within_a_process_keeps_the_ratios(void **state)
{
    (void)state;
    const double times[4][5] = { { 1, 1, 2, 2, 2 }, { 2, 2, 4, 4, 4 }, { 3, 3, 3, 6, 6 }, { 5, 5, 0, 0, 10 } };
    double medians[4];
    steady_medians(times[0], 4, 5, medians);
    assert_near(medians[1] / medians[0], 2, 1e-12);
    assert_near(medians[2] / medians[0], 3, 1e-12);
    assert_near(medians[3] / medians[0], 5, 1e-12);
    assert_true(medians[0] >= 1 && medians[0] <= 2);
    steady_medians(times[2], 1, 5, medians);
    assert_near(medians[0], 3, 1e-12);
}

static void pairing_cancels_what_a_process_shares(void **state)
{
    (void)state;
    static row base = { .state = ROW_CHECKED, .sample_count = 9 }, other = { .state = ROW_CHECKED, .sample_count = 9 };
    for (uint32_t i = 0; i < 9; i++) {
        base.samples[i] = (sample){ .items_per_second = 1 << i, .repetition = i };
        other.samples[8 - i] = (sample){ .items_per_second = (1.10 + 0.01 * i) * (1 << i), .repetition = i };
    }
    ratio speed = paired_speed(&other, &base, 0);
    assert_near(speed.median, 1.14, 1e-12);
    assert_near(speed.low, 1.11, 1e-12);
    assert_near(speed.high, 1.17, 1e-12);
    assert_int_equal(speed.verdict, VERDICT_FASTER);
    assert_int_equal(paired_speed(&base, &other, 0).verdict, VERDICT_SLOWER);
    assert_int_equal(paired_speed(&other, &base, 0.15).verdict, VERDICT_INCONCLUSIVE);

    other.samples[0].items_per_second /= 2;
    assert_int_equal(paired_speed(&other, &base, 0).verdict, VERDICT_FASTER);
    other.samples[1].items_per_second /= 2;
    assert_int_equal(paired_speed(&other, &base, 0).verdict, VERDICT_INCONCLUSIVE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_follow_the_binomial_tables),
        cmocka_unit_test(the_mann_whitney_test_is_exact_for_small_samples),
        cmocka_unit_test(the_mann_whitney_test_is_normal_for_large_samples),
        cmocka_unit_test(holm_scales_each_by_the_tests_that_remain),
        cmocka_unit_test(a_change_of_speed_within_a_process_keeps_the_ratios),
        cmocka_unit_test(pairing_cancels_what_a_process_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
