/* The reader: parts of a file, damaged files, limits and failing allocations. */
#include <math.h>
#include <stdlib.h>

#include "qsk/packing.h"
#include "qsk/seal.h"

static const char *const PATHS[] = { SAMPLES "default.qsk", SAMPLES "exact.qsk", SAMPLES "scaled.qsk",
                                     SAMPLES "kite.qsk" };

static qs_source read_sample(const char *path)
{
    qs_source source = { .path = path };
    source.data = read_whole_file(path, &source.size);
    return source;
}

static bool load_whole(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_load_opts stretching = opts ? *opts : (qs_load_opts)QS_LOAD_DEFAULTS;
    stretching.flags |= QS_LOAD_STRETCH;
    qs_model *model = qs_model_load(source, 1, &stretching, err);
    bool loaded = model;
    qs_model_free(model);
    return loaded;
}

static bool load_in_parts(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_load_opts packed = *opts;
    packed.flags |= QS_LOAD_STRETCH | QS_LOAD_PACKED_CLIPS;
    qs_pack_file *file = qs_pack_open(source, &packed, err);
    qs_model *model = file ? qs_pack_load(file, NULL, qs_pack_describe(file)->clip_count, err) : NULL;
    bool loaded = model;
    qs_pack_close(file);
    qs_model_free(model);
    return loaded;
}

static void allocations_may_fail_and_cuts_are_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < QS_COUNT(PATHS); i++) {
        qs_source source = read_sample(PATHS[i]);
        sweep_allocations(load_whole, source);
        sweep_allocations(load_in_parts, source);
        assert_int_equal(sweep_truncations(load_whole, source), source.size);
        assert_int_equal(sweep_truncations(load_in_parts, source), source.size);
        free((void *)source.data);
    }
}

static void every_bit_is_under_a_checksum(void **state)
{
    (void)state;
    qs_source source = read_sample(SAMPLES "scaled.qsk");
    uint8_t *bytes = (uint8_t *)source.data;
    for (size_t bit = 0; bit < 8 * source.size; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_false(load_whole(&source, NULL, NULL));
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    free(bytes);
}

/* Whatever is accepted must play to finite points. */
static void altered_contents_are_refused_or_harmless(void **state)
{
    (void)state;
    qs_source source = read_sample(SAMPLES "default.qsk");
    uint8_t *original = (uint8_t *)source.data, *bytes = test_malloc(source.size);
    source.data = bytes;
    size_t refused = 0;
    for (size_t i = 0; i < 2 * source.size; i++) {
        memcpy(bytes, original, source.size);
        bytes[i / 2] = i % 2 ? 0 : bytes[i / 2] ^ 0xC1;
        seal(bytes, source.size);
        qs_error err = { 0 };
        qs_model *model = qs_model_load(&source, 1, NULL, &err);
        if (model)
            assert_true(played_error(model, model) == 0);
        else
            assert_string_equal(err.file, source.path);
        refused += !model;
        qs_model_free(model);
    }
    assert_in_range(refused, source.size / 2, 2 * source.size - 100);
    test_free(bytes);
    free(original);
}

static void limits_are_obeyed(void **state)
{
    (void)state;
    qs_load_opts opts[] = { QS_LOAD_DEFAULTS, QS_LOAD_DEFAULTS, QS_LOAD_DEFAULTS, QS_LOAD_DEFAULTS };
    static const char *const names[] = { "max_joints", "max_vertices", "max_frames", "max_memory" };
    opts[0].max_joints = 6; /* one clip has seven */
    opts[1].max_vertices = 19;
    opts[2].max_frames = 39;
    opts[3].max_memory = 20000;
    for (size_t i = 0; i < QS_COUNT(opts); i++) {
        qs_error err;
        assert_false(load_whole(&(qs_source){ .path = PATHS[0] }, &opts[i], &err));
        assert_int_equal(err.code, QS_ERR_LIMIT);
        assert_contains(err.message, names[i]);
    }
}

static void a_file_lists_its_clips_and_chunks(void **state)
{
    (void)state;
    qs_pack_file *file = must_open((qs_source){ .path = PATHS[0] });
    const qs_pack_info *info = qs_pack_describe(file);
    assert_true(info->joint_count == 6 && info->clip_count == 2 && info->compress == QS_COMPRESS_ZSTD);
    assert_int_equal(qs_pack_find_clip(file, "drop"), 1);
    assert_int_equal(qs_pack_find_clip(file, "fly"), QS_NO_CLIP);
    assert_int_equal(qs_pack_find_clip(file, NULL), QS_NO_CLIP);
    assert_near(qs_pack_get_clip(file, 1)->duration, 0.3, 1e-12);
    assert_null(qs_pack_get_clip(file, 2));
    const qs_pack_chunk *last = qs_pack_get_chunk(file, info->chunk_count - 1);
    assert_string_equal(last->tag, "CLIP");
    assert_true(last->clip == 1 && last->offset + last->bytes == info->bytes);
    assert_null(qs_pack_get_chunk(file, info->chunk_count));
    qs_pack_close(file);
}

static void parts_are_decoded_without_the_rest(void **state)
{
    (void)state;
    qs_source source = read_sample(PATHS[0]);
    qs_pack_file *file = must_open(source);
    uint64_t end_of_sway = qs_pack_get_chunk(file, qs_pack_describe(file)->chunk_count - 1)->offset;
    qs_pack_close(file);
    memset((char *)source.data + end_of_sway - 24, 0, 20); /* the end of its second segment */
    seal((uint8_t *)source.data, source.size);

    qs_error err;
    file = must_open(source);
    assert_null(qs_pack_load(file, NULL, 2, &err));
    assert_contains(err.message, "the CLIP chunk at byte");
    qs_model *model = qs_pack_load(file, (int32_t[]){ 1 }, 1, NULL);
    qs_pack_close(file);
    assert_int_equal(qs_model_describe(model)->clip_count, 1);
    assert_string_equal(qs_model_clip(model, 0)->name, "drop");
    assert_string_equal(qs_clip_joint_name(model, 0, 0), "ground");
    assert_string_equal(qs_clip_joint_name(model, 0, 1), "bud");
    assert_null(qs_clip_joint_name(model, 0, 7));
    qs_model_free(model);
    free((void *)source.data);
}

static void wrong_calls_are_refused(void **state)
{
    (void)state;
    qs_pack_file *file = must_open((qs_source){ .path = PATHS[0] });
    qs_error errors[2];
    assert_null(qs_pack_load(file, NULL, 3, &errors[0]));
    assert_null(qs_pack_load(file, (int32_t[]){ -1 }, 1, &errors[1]));
    for (size_t i = 0; i < QS_COUNT(errors); i++)
        assert_int_equal(errors[i].code, QS_ERR_ARGUMENT);
    qs_pack_close(file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_may_fail_and_cuts_are_refused),
        cmocka_unit_test(every_bit_is_under_a_checksum),
        cmocka_unit_test(altered_contents_are_refused_or_harmless),
        cmocka_unit_test(limits_are_obeyed),
        cmocka_unit_test(a_file_lists_its_clips_and_chunks),
        cmocka_unit_test(parts_are_decoded_without_the_rest),
        cmocka_unit_test(wrong_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
