#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "qskin/image.h"
#include "support/support.h"

static const char *const samples[] = {
    "testdata/images/palette.png",     "testdata/images/interlaced-16-bit.png", "testdata/images/baseline.jpg",
    "testdata/images/progressive.jpg", "testdata/images/run-length.tga",        "testdata/images/palette.tga",
    "testdata/images/lossless.webp",
};
enum { SAMPLE_COUNT = sizeof samples / sizeof *samples };

static bool shows_four_colors(const qs_image *image)
{
    static const uint8_t colors[4][4] = {
        { 255, 0, 0, 255 }, { 0, 255, 0, 255 }, { 0, 0, 255, 255 }, { 255, 255, 255, 255 }
    };
    bool same = image->width == 32 && image->height == 16;
    for (int i = 0; same && i < 32 * 16 * 4; i++)
        same = abs(image->pixels[i] - colors[i / (32 * 8 * 4) * 2 + i / (16 * 4) % 2][i % 4]) <= 3;
    return same;
}

/* Whatever loads must be the whole picture: a cut file may not pass as a darker one. */
static bool load_sample(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_image *image = qs_image_load(source, opts, err);
    if (!image)
        return false;
    assert_true(shows_four_colors(image));
    qs_image_free(image);
    return true;
}

static qs_source sample_in_memory(const char *path)
{
    qs_source source = { .path = path };
    source.data = read_whole_file(path, &source.size);
    return source;
}

static qs_error refusal(const void *data, size_t size, const qs_load_opts *opts)
{
    qs_error err;
    assert_null(qs_image_load(&(qs_source){ .path = "picture", .data = data, .size = size }, opts, &err));
    assert_string_equal(err.file, "picture");
    return err;
}

static void every_encoding_gives_the_picture_or_a_clean_failure(void **state)
{
    (void)state;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        assert_true(load_sample(&(qs_source){ .path = samples[i] }, NULL, NULL));
        qs_source source = sample_in_memory(samples[i]);
        sweep_allocations(load_sample, source);
        assert_true(sweep_truncations(load_sample, source) > source.size / 2);
        free((void *)source.data);
    }
}

static void every_encoding_obeys_the_limits(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        qs_source source = sample_in_memory(samples[i]);
        opts.max_image_pixels = 512;
        assert_true(load_sample(&source, &opts, NULL));
        opts.max_image_pixels = 511;
        qs_error err = refusal(source.data, source.size, &opts);
        assert_int_equal(err.code, QS_ERR_LIMIT);
        assert_contains(err.message, "max_image_pixels");
        free((void *)source.data);
    }
}

static void a_small_file_cannot_claim_a_large_picture(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    size_t size;
    uint8_t *png = (uint8_t *)read_whole_file(samples[0], &size);
    png[18] = png[22] = 0x1f; /* about 8000 a side */
    uLong checksum = crc32(0, png + 12, 17);
    for (int i = 0; i < 4; i++)
        png[29 + i] = (uint8_t)(checksum >> (24 - 8 * i));
    assert_contains(refusal(png, size, &opts).message, "too short");
    free(png);

    uint8_t *jpeg = (uint8_t *)read_whole_file(samples[2], &size), *frame = memmem(jpeg, size, "\xff\xc0", 2);
    frame[5] = frame[7] = 0x1f;
    assert_contains(refusal(jpeg, size, &opts).message, "cut short");
    free(jpeg);

    const uint8_t tga[22] = { [2] = 10, [13] = 0x1f, [15] = 0x1f, [16] = 24, [18] = 0xff };
    assert_contains(refusal(tga, sizeof tga, &opts).message, "cut short");
    assert_true(heap.peak_bytes < 1 << 20);
}

static void lossy_webp_keeps_straight_alpha(void **state)
{
    (void)state;
    qs_image *image = qs_image_load(&(qs_source){ .path = "testdata/images/lossy-alpha.webp" }, NULL, NULL);
    assert_non_null(image);
    const uint8_t *last = image->pixels + (32 * 16 - 1) * 4;
    assert_true(image->pixels[3] == 255 && last[3] == 128);
    assert_true(abs(last[0] - 200) <= 3 && abs(last[1] - 100) <= 3 && abs(last[2] - 50) <= 3);
    qs_image_free(image);
}

static void damage_is_named(void **state)
{
    (void)state;
    assert_int_equal(refusal("GIF89a, which is not offered", 28, NULL).code, QS_ERR_UNSUPPORTED);
    size_t size;
    char *tables = read_whole_file(samples[2], &size);
    memset((char *)memmem(tables, size, "\xff\xc4", 2) + 5, 0xff, 16); /* 4080 Huffman codes */
    assert_contains(refusal(tables, size, NULL).message, "save it as a baseline");
    free(tables);
    char *png = read_whole_file(samples[0], &size);
    png[size - 20] ^= 0x55;
    assert_contains(refusal(png, size, NULL).message, "damaged PNG");
    free(png);

    uint8_t *jpeg = (uint8_t *)read_whole_file(samples[2], &size), *frame = memmem(jpeg, size, "\xff\xc0", 2);
    frame[4] = 12; /* bits a sample */
    assert_contains(refusal(jpeg, size, NULL).message, "unsupported JPEG");
    frame[1] = 0xc9; /* arithmetic coding */
    assert_contains(refusal(jpeg, size, NULL).message, "baseline or progressive");
    free(jpeg);

    const uint8_t offset_palette[22] = { [1] = 1, [2] = 1, [3] = 5, [5] = 1, [7] = 24, [12] = 1, [14] = 1, [16] = 8 };
    assert_contains(refusal(offset_palette, sizeof offset_palette, NULL).message, "palette");
}

/* Four pixels, stored as blue, green, red and alpha, whose reds are 1 to 4. */
static void check_tga(uint8_t descriptor, uint8_t alpha, const char *reds, uint8_t first_alpha, uint8_t other_alpha)
{
    uint8_t tga[18 + 16] = { [2] = 2, [12] = 2, [14] = 2, [16] = 32, [17] = descriptor };
    for (int i = 0; i < 4; i++)
        tga[18 + 4 * i + 2] = (uint8_t)(i + 1);
    tga[18 + 3] = alpha;
    qs_image *image = qs_image_load(&(qs_source){ .data = tga, .size = sizeof tga }, NULL, NULL);
    assert_non_null(image);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(image->pixels[4 * i], reds[i] - '0');
        assert_int_equal(image->pixels[4 * i + 3], reds[i] == '1' ? first_alpha : other_alpha);
    }
    qs_image_free(image);
}

static void tga_starts_at_any_corner_and_may_leave_alpha_unused(void **state)
{
    (void)state;
    check_tga(0x00, 9, "3412", 9, 0);
    check_tga(0x10, 9, "4321", 9, 0);
    check_tga(0x20, 9, "1234", 9, 0);
    check_tga(0x30, 0, "2143", 255, 255);
}

typedef struct memory {
    uint8_t data[4096];
    size_t size, capacity;
} memory;

static bool keep(void *user, const void *data, size_t size)
{
    memory *out = user;
    if (size > out->capacity - out->size)
        return false;
    memcpy(out->data + out->size, data, size);
    out->size += size;
    return true;
}

static void a_written_png_reads_back(void **state)
{
    (void)state;
    uint8_t pixels[7 * 5 * 4];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = (uint8_t)random_between(&seed, 0, 255);
    for (uint32_t flags = 0; flags <= QS_PNG_NO_ALPHA; flags++) {
        memory out = { .capacity = sizeof out.data };
        assert_true(qs_image_write_png(&(qs_image){ 7, 5, pixels }, flags, (qs_sink){ keep, &out }, NULL));
        assert_memory_equal(out.data + 16, flags ? "\0\0\0\7\0\0\0\5\10\2" : "\0\0\0\7\0\0\0\5\10\6", 10);
        qs_image *image = qs_image_load(&(qs_source){ .data = out.data, .size = out.size }, NULL, NULL);
        assert_non_null(image);
        for (size_t i = 0; i < sizeof pixels; i++)
            assert_int_equal(image->pixels[i], flags && i % 4 == 3 ? 255 : pixels[i]);
        qs_image_free(image);
    }
}

static void writing_fails_cleanly(void **state)
{
    (void)state;
    uint8_t pixel[4] = { 0 };
    memory out = { .capacity = sizeof out.data };
    qs_sink sink = { keep, &out };
    qs_error err;
    assert_true(qs_image_write_png(&(qs_image){ 1, 1, pixel }, 0, sink, &err));
    for (size_t needed = out.size, room = 0; room < needed; room++) {
        out = (memory){ .capacity = room };
        assert_false(qs_image_write_png(&(qs_image){ 1, 1, pixel }, 0, sink, &err));
        assert_int_equal(err.code, QS_ERR_WRITE);
    }
    assert_false(qs_image_write_png(&(qs_image){ 0, 1, pixel }, 0, sink, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_false(qs_image_write_png(&(qs_image){ 1, 1, pixel }, 2, sink, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_encoding_gives_the_picture_or_a_clean_failure),
        cmocka_unit_test(every_encoding_obeys_the_limits),
        cmocka_unit_test(a_small_file_cannot_claim_a_large_picture),
        cmocka_unit_test(lossy_webp_keeps_straight_alpha),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(tga_starts_at_any_corner_and_may_leave_alpha_unused),
        cmocka_unit_test(a_written_png_reads_back),
        cmocka_unit_test(writing_fails_cleanly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
