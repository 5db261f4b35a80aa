/* The frozen sample of each format, and what every format shares. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "reading.h"

static const char gesture[] = "0,100,200 0.008,112,198 0.016,140,192 0.024,185,181 0.032,240,166 0.038,240,166 | "
                              "0.5,200,150 0.58,200,150";

static const struct sample {
    const char *path;
    uLong checksum;
    const char *format;
    double width, height, y_scale;
    bool second_finger;
} samples[] = {
    { "testdata/traces/sample.csv", 0x4118d948, "csv", 400, 300, 1, false },
    { "testdata/traces/balabit.csv", 0x0dc6dbec, "balabit", 0, 0, 1, false },
    { "testdata/traces/sapimouse.csv", 0xece86fd6, "sapimouse", 0, 0, 1, false },
    { "testdata/traces/flutter.csv", 0x3064685a, "flutter", 0, 0, 1, true },
    { "testdata/traces/evemu.event", 0x70b64a7c, "evemu", 400, 300, 1, false },
    { "testdata/traces/libinput.yml", 0xa41e93dd, "libinput", 400, 300, 0.8, false },
    { "testdata/traces/getevent.txt", 0x07a0e015, "getevent", 0, 0, 1, false },
    { "testdata/traces/pointer-events.json", 0xb03b326e, "pointer-events", 0, 0, 1, false },
    { "testdata/traces/rrweb.json", 0xc5605b7a, "rrweb", 400, 300, 1, false },
    { "testdata/traces/webdriver.json", 0x8bfa36ed, "webdriver", 0, 0, 1, false },
};
#define SAMPLES_END (samples + sizeof samples / sizeof *samples)

static const char *warning_of(const struct sample *sample)
{
    return sample->second_finger ? "a second finger" : NULL;
}

static const qs_trace_opts trace_defaults = QS_TRACE_DEFAULTS;
static const qs_load_opts load_defaults = QS_LOAD_DEFAULTS;

static bool load(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_trace *trace = qs_trace_load(source, NULL, opts, err);
    bool loaded = trace != NULL;
    qs_trace_free(trace);
    return loaded;
}

static void samples_open_as_they_always_have(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < SAMPLES_END; sample++) {
        size_t size;
        char *text = read_whole_file(sample->path, &size);
        assert_int_equal(crc32_z(0, (const Bytef *)text, size), sample->checksum);
        free(text);
        reading got = read_source((qs_source){ .path = sample->path }, trace_defaults, load_defaults);
        assert_reading(got, gesture, warning_of(sample));
        assert_string_equal(got.format, sample->format);
        assert_near(got.geometry.width, sample->width, 0);
        assert_near(got.geometry.height, sample->height, 0);
        assert_near(got.geometry.y_scale, sample->y_scale, 0);
        assert_near(got.geometry.ball_radius, sample == samples ? 120 : 0, 0);
    }
}

static void assert_same_in_utf16(const struct sample *sample, const char *text, const char *line_end)
{
    uint16_t wide[8192] = { 0xfeff };
    size_t count = 1;
    for (; *text; text++)
        for (const char *c = *text == '\n' ? line_end : (const char[]){ *text, 0 }; *c; c++)
            wide[count++] = (unsigned char)*c;
    qs_source source = { .path = "drag", .data = wide, .size = count * sizeof *wide };
    assert_reading(read_source(source, trace_defaults, load_defaults), gesture, warning_of(sample));
}

static void encodings_and_line_ends_change_nothing(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < SAMPLES_END; sample++) {
        char *text = read_whole_file(sample->path, NULL);
        assert_same_in_utf16(sample, text, "\r\n");
        assert_same_in_utf16(sample, text, "\r\r\n");
        assert_same_in_utf16(sample, text, "\r");
        assert_same_in_utf16(sample, text, " \n\n");
        free(text);
    }
}

static void failed_allocations_and_cut_files_end_cleanly(void **state)
{
    (void)state;
    for (const struct sample *sample = samples; sample < SAMPLES_END; sample++) {
        char *text = read_whole_file(sample->path, NULL);
        sweep_allocations(load, text_source(sample->path, text));
        assert_true(sweep_truncations(load, text_source(sample->path, text)) > 30);
        free(text);
    }
}

static void every_format_obeys_the_limit_on_samples(void **state)
{
    (void)state;
    qs_load_opts opts = load_defaults;
    opts.max_samples = 7;
    for (const struct sample *sample = samples; sample < SAMPLES_END; sample++) {
        qs_error err = read_source((qs_source){ .path = sample->path }, trace_defaults, opts).err;
        assert_int_equal(err.code, QS_ERR_LIMIT);
        assert_contains(err.message, "max_samples");
    }
}

static size_t peak_bytes_to_load(const char *text)
{
    counting_heap heap = { 0 };
    qs_load_opts opts = load_defaults;
    opts.allocator = counting_allocator(&heap);
    qs_source source = text_source("long", text);
    assert_true(load(&source, &opts, NULL));
    return heap.peak_bytes;
}

static void an_hour_at_120_hz_takes_under_40_mb(void **state)
{
    (void)state;
    char *text = repeated("time_ms,phase,x,y\n0,down,1,1\n", "%zu.5,move,123.456,654.321\n", 3600 * 120, "");
    assert_true(peak_bytes_to_load(text) < 40000000);
    free(text);
}

static void a_deep_rrweb_page_costs_little_more_than_its_text(void **state)
{
    (void)state;
    enum { DEPTH = 100000 };
    char *opened = repeated("[{\"type\":2,\"data\":", "{\"tagName\":\"div\",\"id\":%zu,\"childNodes\":[", DEPTH, "");
    char *text =
        repeated(opened, "]}", DEPTH,
                 ",\"timestamp\":1},{\"type\":3,\"timestamp\":2,\"data\":{\"source\":2,\"type\":1,\"x\":1,\"y\":2}}]");
    assert_true(peak_bytes_to_load(text) < strlen(text) * 5 / 4);
    free(opened);
    free(text);
}

static void what_is_no_recording_is_refused(void **state)
{
    (void)state;
    assert_refused(" \n", 0, "no strokes: the file is empty");
    assert_refused("MD5Version 10\n", 1, "not a recording");
    assert_refused("\n{\"bones\": []}", 2, "this JSON is not a recording");
    assert_int_equal(
        read_source((qs_source){ .path = "testdata/traces/absent" }, trace_defaults, load_defaults).err.code,
        QS_ERR_READ);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    assert_int_equal(read_with("t,x,y\n0,1,1", QS_TIME_NANOSECONDS + 1, 0).err.code, QS_ERR_ARGUMENT);
    assert_int_equal(read_with("t,x,y\n0,1,1", QS_TIME_AUTO, ';').err.code, QS_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_open_as_they_always_have),
        cmocka_unit_test(encodings_and_line_ends_change_nothing),
        cmocka_unit_test(failed_allocations_and_cut_files_end_cleanly),
        cmocka_unit_test(every_format_obeys_the_limit_on_samples),
        cmocka_unit_test(an_hour_at_120_hz_takes_under_40_mb),
        cmocka_unit_test(a_deep_rrweb_page_costs_little_more_than_its_text),
        cmocka_unit_test(what_is_no_recording_is_refused),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
