#include <math.h>
#include <stdio.h>

#include "qrotsim/decimal.h"
#include "support/support.h"

static void check(double value)
{
    char got[DECIMAL_SIZE], want[DECIMAL_SIZE];
    *decimal_write(got, value) = '\0';
    snprintf(want, sizeof want, "%.17g", value + 0.0);
    assert_string_equal(got, want);
}

static void writes_what_printf_does(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        check(random_between(&seed, -1, 1) * pow(10, random_between(&seed, -6, 8)));
        check(ldexp(i, -(i % 40))); /* short binary fractions make exact ties */
    }
    for (int exponent = -308; exponent <= 308; exponent++) {
        double power = pow(10, exponent);
        check(power);
        check(-nextafter(power, 0));
        check(nextafter(power, INFINITY));
    }
    check(-0.0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(writes_what_printf_does) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
