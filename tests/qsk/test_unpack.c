/* MD5 text from a model. */
#include "qsk/packing.h"
#include "runtime/model/model.h"

/* Frees the model. */
static void expect_same_after_text(qs_model *model)
{
    qs_vector texts[3] = { 0 };
    qs_source sources[3];
    for (int32_t i = 0; i < 3; i++) {
        qs_sink sink = vector_sink(&texts[i]);
        assert_true(i ? qs_unpack_clip(model, i - 1, sink, NULL) : qs_unpack_mesh(model, sink, NULL));
        sources[i] = vector_source(&texts[i]);
        sources[i].name = i ? model->clips[i - 1].info.name : NULL;
    }
    qs_model *again = must_load(sources, 3);
    assert_near(played_error(model, again), 0, 1e-6);
    assert_string_equal(again->clips[1].joint_names[0], "ground");
    assert_true(again->clips[1].info.has_bounds);
    for (int i = 0; i < 3; i++)
        qs_vector_release(&texts[i]);
    qs_model_free(again);
    qs_model_free(model);
}

static void text_poses_as_the_packed_file_does(void **state)
{
    (void)state;
    expect_same_after_text(must_load(&(qs_source){ .path = SAMPLES "default.qsk" }, 1));
    expect_same_after_text(must_load(&(qs_source){ .path = SAMPLES "exact.qsk" }, 1));
}

static void rotations_near_a_half_turn_keep_their_w(void **state)
{
    (void)state;
    qs_model *model = load_sprout(NULL, NULL);
    qs_clip_data *sway = &model->clips[0];
    for (uint32_t frame = 0; frame < sway->info.frame_count; frame++)
        sway->keys[frame * sway->track_count + sway->tracks[1]].rotation =
            qs_quat_normalize((qs_quat){ 0.3f, 0.5f, 0.7f, 1e-5f * ((float)frame - 20) });
    qs_clip_link_frames(sway);
    expect_same_after_text(model);
}

static void what_md5_cannot_hold_is_refused(void **state)
{
    (void)state;
    qs_model *scaled = must_load(&(qs_source){ .path = SAMPLES "scaled.qsk" }, 1), *model = load_sprout(NULL, NULL);
    qs_vector text = { 0 };
    qs_error err;
    assert_false(qs_unpack_mesh(scaled, vector_sink(&text), &err));
    assert_contains(err.message, "scale");
    assert_false(qs_unpack_clip(model, 2, vector_sink(&text), &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_false(qs_unpack_clip(model, 0, refusing_sink, &err));
    assert_int_equal(err.code, QS_ERR_WRITE);
    model->joints[1].name = "a\" 0 ( 0 0 0 ) ( 0 0 0 ) \"b";
    assert_false(qs_unpack_mesh(model, vector_sink(&text), &err));
    assert_contains(err.message, "quotation mark");
    qs_vector_release(&text);
    qs_model_free(model);
    qs_model_free(scaled);
}

static bool load_and_unpack(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_model *model = qs_model_load(source, 1, opts, err);
    qs_vector text = { 0 };
    bool written = model && qs_unpack_clip(model, 1, vector_sink(&text), err);
    qs_vector_release(&text);
    qs_model_free(model);
    return written;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    sweep_allocations(load_and_unpack, (qs_source){ .path = SAMPLES "plain.qsk" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_poses_as_the_packed_file_does),
        cmocka_unit_test(rotations_near_a_half_turn_keep_their_w),
        cmocka_unit_test(what_md5_cannot_hold_is_refused),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
