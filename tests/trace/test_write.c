/* Writing our CSV. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "reading.h"

static bool append(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size;
}

static bool refuse(void *calls, const void *data, size_t size)
{
    (void)data;
    (void)size;
    ++*(int *)calls;
    return false;
}

static char *written(qs_stroke stroke, const qs_trace_geometry *geometry)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_true(qs_trace_write_csv(&stroke, 1, geometry, (qs_sink){ append, stream }, NULL));
    assert_int_equal(fclose(stream), 0);
    return text;
}

static const qs_trace_sample drag[] = { { 0, 1, 2 }, { 0.1, 1.5, -2 }, { 0.25, 3, 4 } };
static const qs_trace_geometry full = { sizeof full, -5, 6, 390, 844, 195, 422, 156.25, 4.0 / 7 };

static void the_text_is_plain(void **state)
{
    (void)state;
    char *text = written((qs_stroke){ drag, 3 }, NULL);
    assert_string_equal(text, "time,phase,x,y\n0,down,1,2\n0.1,move,1.5,-2\n0.25,up,3,4\n");
    free(text);
    text = written((qs_stroke){ drag, 2 }, &full);
    assert_string_equal(text, "# viewport: 390x844\n# viewport-origin: -5,6\n# y-scale: 0.5714285714285714\n"
                              "# ball: 195,422,156.25\ntime,phase,x,y\n0,down,1,2\n0.1,up,1.5,-2\n");
    free(text);
}

enum { LONG_STROKE = 2000 };

static qs_stroke random_stroke(qs_trace_sample samples[LONG_STROKE])
{
    uint64_t seed = 1;
    for (int i = 0; i < LONG_STROKE; i++)
        samples[i] =
            (qs_trace_sample){ i / 120.0, random_between(&seed, -1e4, 1e4), exp(random_between(&seed, -99, 9)) };
    return (qs_stroke){ samples, LONG_STROKE };
}

static void every_bit_comes_back(void **state)
{
    (void)state;
    qs_trace_sample samples[LONG_STROKE];
    char *text = written(random_stroke(samples), &full);
    qs_source source = text_source("again.csv", text);
    qs_trace *trace = qs_trace_load(&source, NULL, NULL, NULL);
    assert_non_null(trace);
    assert_int_equal(qs_trace_strokes(trace)->count, LONG_STROKE);
    assert_memory_equal(qs_trace_strokes(trace)->samples, samples, sizeof samples);
    assert_memory_equal(&qs_trace_get_geometry(trace)->left, &full.left,
                        sizeof full - offsetof(qs_trace_geometry, left));
    qs_trace_free(trace);
    free(text);
}

static void a_failing_sink_stops_the_writing(void **state)
{
    (void)state;
    qs_trace_sample samples[LONG_STROKE];
    qs_stroke stroke = random_stroke(samples);
    int calls = 0;
    qs_error err;
    assert_false(qs_trace_write_csv(&stroke, 1, NULL, (qs_sink){ refuse, &calls }, &err));
    assert_int_equal(err.code, QS_ERR_WRITE);
    assert_int_equal(calls, 1);
}

static void assert_unwritable(qs_stroke stroke, const qs_trace_geometry *geometry)
{
    int calls = 0;
    qs_error err;
    assert_false(qs_trace_write_csv(&stroke, 1, geometry, (qs_sink){ refuse, &calls }, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_int_equal(calls, 0);
}

static void what_could_not_be_read_is_not_written(void **state)
{
    (void)state;
    assert_unwritable((qs_stroke){ drag, 1 }, NULL);
    assert_unwritable((qs_stroke){ (qs_trace_sample[]){ { 1, 0, 0 }, { 0, 0, 0 } }, 2 }, NULL);
    assert_unwritable((qs_stroke){ (qs_trace_sample[]){ { 0, 0, 0 }, { 1, NAN, 0 } }, 2 }, NULL);
    qs_trace_geometry flat = full;
    flat.height = 0;
    assert_unwritable((qs_stroke){ drag, 2 }, &flat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_is_plain),
        cmocka_unit_test(every_bit_comes_back),
        cmocka_unit_test(a_failing_sink_stops_the_writing),
        cmocka_unit_test(what_could_not_be_read_is_not_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
