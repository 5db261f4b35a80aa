/* Every coding gives back every column, whatever its values. */
#include "export/qsk/output.h"
#include "runtime/qsk/cursor.h"
#include "support/support.h"

enum { LONGEST = 99 };

static void round_trip(qsk_coding coding, qsk_filter filter, const int32_t *values, uint32_t count)
{
    qsk_output out = qs_qsk_output(coding, (qs_allocator){ 0 }, NULL);
    qs_qsk_put_column(&out, values, count, filter);
    qs_qsk_put_unsigned(&out, 77, 1);
    size_t size = out.bytes.count;
    qs_qsk_put_room(&out, QS_INPUT_PADDING);

    qs_loader loader;
    assert_true(qs_loader_begin(&loader, NULL, NULL));
    qsk_cursor in = { &loader, &(qsk_chunk){ .coding = coding }, out.bytes.items, .end = 8 * size };
    const int32_t *got = qs_qsk_column(&in, count);
    assert_non_null(got);
    assert_memory_equal(got, values, count * sizeof *values);
    assert_int_equal(qs_qsk_u8(&in), 77);
    assert_true(qs_qsk_leave(&in));
    qs_loader_abandon(&loader);
    qs_qsk_output_release(&out);
}

static void numbers_of_every_size_come_back(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (uint32_t trial = 0; trial < 3 * 33 * 4; trial++) {
        int32_t values[LONGEST];
        uint32_t count = trial % (LONGEST + 1), value = 0, slope = 0, sums = trial / 33 % 3;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t noise = (uint32_t)((uint64_t)random_between(&seed, 0, 4294967295.0) >> trial % 33);
            slope = (sums == 2 ? slope : 0) + qsk_unzigzag(noise);
            value = (sums ? value : 0) + slope;
            values[i] = trial % 7 == 0 && i % 5 == 0 ? (i % 2 ? INT32_MIN : INT32_MAX) : (int32_t)value;
        }
        round_trip(QSK_PLAIN, QSK_AS_IS, values, count);
        round_trip(QSK_BITS, QSK_AS_IS, values, count);
        round_trip(QSK_PLANES, QSK_AS_IS, values, count);
        round_trip(QSK_PLANES, QSK_DELTAS, values, count);
    }
}

static void indices_come_back(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (uint32_t count = 0; count <= LONGEST; count += 3) {
        int32_t values[LONGEST];
        for (uint32_t i = 0; i < count; i++)
            values[i] = (int32_t)random_between(&seed, i / 4.0, i / 4.0 + (count % 2 ? 4 : 100000));
        round_trip(QSK_PLANES, QSK_INDICES, values, count);
        round_trip(QSK_PLANES, QSK_TRIANGLES, values, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_size_come_back),
        cmocka_unit_test(indices_come_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
