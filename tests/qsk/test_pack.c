/* The packer: its bound, its forms, and its failures. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qsk/packing.h"
#include "runtime/model/model.h"

typedef struct outcome {
    qs_pack_info info;
    double played; /* the error that the runtime sees */
    qs_model *model;
} outcome;

static outcome pack_and_play(const qs_model *source, qs_pack_opts opts)
{
    qs_vector bytes = must_pack(source, opts);
    qs_pack_file *file = must_open(vector_source(&bytes));
    outcome result = { .info = *qs_pack_describe(file), .model = must_load((qs_source[]){ vector_source(&bytes) }, 1) };
    result.played = played_error(source, result.model);
    qs_pack_close(file);
    qs_vector_release(&bytes);
    return result;
}

/* Frees the source, and returns the size. */
static uint64_t expect_within(qs_model *source, double tolerance)
{
    outcome result = pack_and_play(source, with_tolerance(tolerance));
    assert_near(result.played, 0, tolerance);
    assert_near(result.info.worst.error, 0, tolerance);
    qs_model_free(result.model);
    qs_model_free(source);
    return result.info.bytes;
}

static void the_tolerance_holds_and_is_used(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    uint64_t larger = UINT64_MAX;
    for (int digits = 5; digits >= 1; digits--) {
        double tolerance = pow(10, -digits);
        outcome result = pack_and_play(source, with_tolerance(tolerance));
        assert_true(result.played <= tolerance && result.played > tolerance / 2);
        assert_near(result.info.worst.error, result.played, 1e-6);
        assert_true(result.info.bytes < larger);
        larger = result.info.bytes;
        qs_model_free(result.model);
    }
    qs_model_free(source);
}

static void tolerances_finer_than_float32_hold_too(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    static const double tolerances[] = { 1e-6, 3e-7, 1e-7, 1e-12, 1e-300 };
    for (size_t i = 0; i < QS_COUNT(tolerances); i++) {
        outcome result = pack_and_play(source, with_tolerance(tolerances[i]));
        assert_true(result.info.worst.error <= tolerances[i]);
        assert_near(result.played, 0, 2e-6);
        qs_model_free(result.model);
    }
    qs_model_free(source);
}

static void tolerance_zero_keeps_every_float(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    outcome result = pack_and_play(source, with_tolerance(0));
    assert_true(result.played == 0 && result.info.worst.error == 0);
    for (uint32_t j = 0; j < source->info.joint_count; j++)
        assert_memory_equal(&result.model->joints[j].bind, &source->joints[j].bind, sizeof(qs_transform));
    for (uint32_t m = 0; m < source->info.mesh_count; m++) {
        const qs_mesh_data *a = &result.model->meshes[m], *b = &source->meshes[m];
        assert_memory_equal(a->info.uvs, b->info.uvs, sizeof(float[2]) * b->info.vertex_count);
        assert_memory_equal(a->weights, b->weights, sizeof(qs_weight) * b->info.weight_count);
        assert_memory_equal(a->offsets, b->offsets, sizeof(qs_vec3) * b->info.weight_count);
    }
    for (const qs_clip_data *b = source->clips, *a = result.model->clips; b < source->clips + 2; a++, b++)
        for (uint32_t i = 0; i < b->joint_count * b->info.frame_count; i++)
            assert_memory_equal(qs_clip_key(a, i / b->joint_count, i % b->joint_count),
                                qs_clip_key(b, i / b->joint_count, i % b->joint_count), sizeof(qs_transform));
    qs_model_free(result.model);
    qs_model_free(source);
}

static bool has_offsets(const qs_mesh *mesh, uint32_t vertex)
{
    const qs_weight *first = mesh->weights + mesh->weight_starts[vertex];
    return vec3_distance(first[0].position, first[1].position) > 0;
}

static void only_vertices_that_need_offsets_get_them(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    outcome fine = pack_and_play(source, with_tolerance(1e-4)), coarse = pack_and_play(source, with_tolerance(0.1));
    assert_int_equal(qs_model_mesh(fine.model, 2)->max_weights, 6);
    assert_false(has_offsets(qs_model_mesh(fine.model, 2), 0));
    assert_true(has_offsets(qs_model_mesh(fine.model, 2), 1));
    assert_false(has_offsets(qs_model_mesh(coarse.model, 2), 1));
    qs_model_free(fine.model);
    qs_model_free(coarse.model);
    qs_model_free(source);
}

static void bind4_is_plain_and_says_what_it_costs(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    for (int exact = 0; exact < 2; exact++) {
        qs_pack_opts opts = with_tolerance(exact ? 0 : 1e-4);
        opts.vertex_form = QS_VERTEX_BIND4;
        outcome result = pack_and_play(source, opts);
        assert_true(result.info.form_error > 0.01);
        assert_near(result.played, result.info.form_error, opts.tolerance + 1e-6);
        const qs_mesh *bud = qs_model_mesh(result.model, 2);
        assert_int_equal(bud->max_weights, 4);
        assert_false(has_offsets(bud, 1));
        const qs_weight *heavy = bud->weights + bud->weight_starts[2];
        assert_near(heavy[0].weight + heavy[1].weight, 1, 1e-7);
        qs_model_free(result.model);
    }
    qs_model_free(source);
}

static void constant_tracks_are_removed(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    qs_clip_data *sway = &source->clips[0];
    for (uint32_t frame = 1; frame < sway->info.frame_count; frame++) {
        qs_transform *key = &sway->keys[frame * sway->track_count + sway->tracks[2]];
        *key = *qs_clip_key(sway, 0, 2);
        key->translation.x += 1e-6f * (float)(frame % 3);
    }
    outcome result = pack_and_play(source, with_tolerance(1e-4));
    assert_int_equal(result.model->clips[0].track_count, sway->track_count - 1);
    assert_int_equal(result.model->clips[0].tracks[2], QS_NO_TRACK);
    qs_model_free(result.model);
    qs_model_free(source);
}

/* A hair short of a half turn between frames: rounding either key can send the slerp the other way round. */
static void half_turns_between_frames_keep_their_way(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    qs_clip_data *sway = &source->clips[0];
    for (uint32_t frame = 1; frame < sway->info.frame_count; frame++) {
        qs_transform *key = &sway->keys[frame * sway->track_count + sway->tracks[4]];
        key->rotation = qs_quat_normalize(
            qs_quat_multiply(qs_clip_key(sway, frame - 1, 4)->rotation, (qs_quat){ 0.6f, 0, 0.8f, 1e-6f }));
    }
    qs_clip_link_frames(sway);
    expect_within(source, 1e-3);
}

static void odd_numbers_stay_within_the_tolerance(void **state)
{
    (void)state;
    static const char *const changes[][2] = {
        { " 0.601400 ", " -7.5 " },
        { " 0.601400 ", " -0.4 " },
        { " 0 1.000000 ", " 0 0 " },
        { " 0 1.000000 ", " 0 250 " },
        { "( -0.250000 1.500000 )", "( -9000.3 1e6 )" },
        { "frame 7 {\n\t0.350000", "frame 7 {\n\t500" },
    };
    for (size_t i = 0; i < QS_COUNT(changes); i++)
        expect_within(load_sprout_variant(changes[i][0], changes[i][1]), 1e-4);
}

static void heavy_weights_do_not_force_float32(void **state)
{
    (void)state;
    qs_model *source = load_sprout_variant(" 0 1.000000 ", " 0 8 ");
    outcome result = pack_and_play(source, with_tolerance(1e-4));
    assert_null(result.model->meshes[0].offsets);
    qs_model_free(result.model);
    qs_model_free(source);
}

static void a_model_with_nothing_in_it_packs(void **state)
{
    (void)state;
    qs_source sources[] = { text_source("empty", "MD5Version 10 numJoints 0 numMeshes 0 joints { }"),
                            { .path = SAMPLES "drop.md5anim" } };
    expect_within(must_load(sources, 1), 1e-4);
    expect_within(must_load(sources, 2), 1e-4);
}

/* zstd alone would shrink this more than a reader accepts, and its vertices may not share their many weights. */
static void very_regular_meshes_still_open(void **state)
{
    (void)state;
    enum { VERTICES = 12, WEIGHTS = 20, TRIANGLES = 40000 };
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "MD5Version 10 numJoints 1 numMeshes 1 joints { \"a\" -1 (0 0 0) (0 0 0) } mesh { numverts %d\n",
            VERTICES);
    for (int i = 0; i < VERTICES; i++)
        fprintf(out, "vert %d (0 0) 0 %d\n", i, WEIGHTS);
    fprintf(out, "numtris %d\n", TRIANGLES);
    for (int i = 0; i < TRIANGLES; i++)
        fprintf(out, "tri %d 0 1 2\n", i);
    fprintf(out, "numweights %d\n", WEIGHTS);
    for (int i = 0; i < WEIGHTS; i++)
        fprintf(out, "weight %d 0 0.05 (1 2 3)\n", i);
    fputs("}", out);
    fclose(out);
    assert_true(expect_within(must_load((qs_source[]){ text_source("regular", text) }, 1), 1e-4) < 1500);
    free(text);
}

static void scales_survive_packing_again(void **state)
{
    (void)state;
    expect_within(must_load(&(qs_source){ .path = SAMPLES "scaled.qsk" }, 1), 1e-4);
}

static void run_backwards(void *calls, void (*task)(void *context, uint32_t index), void *context, uint32_t count)
{
    ++*(int *)calls;
    while (count-- > 0)
        task(context, count);
}

static void the_order_of_tasks_does_not_change_the_bytes(void **state)
{
    (void)state;
    qs_source sources[] = { { .path = "testdata/creature/creature.md5mesh" },
                            { .path = "testdata/creature/walk.md5anim" } };
    qs_model *source = must_load(sources, 2);
    int calls = 0;
    qs_pack_opts opts = with_tolerance(1e-4);
    qs_vector serial = must_pack(source, opts);
    opts.parallel = (qs_parallel){ run_backwards, &calls };
    qs_vector sliced = must_pack(source, opts);
    assert_true(calls > 0);
    assert_int_equal(serial.count, sliced.count);
    assert_memory_equal(serial.items, sliced.items, serial.count);
    qs_vector_release(&serial);
    qs_vector_release(&sliced);
    expect_within(source, 1e-4);
}

static void the_box_is_the_measured_one(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    source->clips[0].info.has_bounds = true;
    source->clips[0].info.bounds_max.x = 1e6f;
    outcome result = pack_and_play(source, with_tolerance(1e-4));
    assert_true(qs_model_clip(result.model, 0)->bounds_max.x < 2 * source->info.diagonal);
    assert_true(result.info.far_bound == 0);
    qs_model_free(result.model);
    qs_model_free(source);
}

static void far_from_the_origin_a_wider_bound_holds(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    qs_clip_data *sway = &source->clips[0];
    for (uint32_t frame = 0; frame < sway->info.frame_count; frame++)
        sway->keys[frame * sway->track_count + sway->tracks[0]].translation.y += 1e5f;
    qs_clip_link_frames(sway);
    outcome result = pack_and_play(source, with_tolerance(1e-4));
    assert_near(result.info.reach, 1e5 / source->info.diagonal, 20); /* the weights of one vertex sum to 1.0014 */
    assert_true(result.played > 1e-4 && result.played <= result.info.far_bound);
    assert_true(result.info.far_bound < 50 * result.played);
    qs_model_free(result.model);
    qs_model_free(source);
}

static void wrong_calls_are_refused(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL),
             *spine = must_load(&(qs_source){ .path = "testdata/spine/angler.json" }, 1);
    qs_pack_opts wrong[] = { with_tolerance(-1), with_tolerance(2), with_tolerance(NAN), with_tolerance(0),
                             with_tolerance(0) };
    wrong[3].vertex_form = wrong[4].compress = 2;
    qs_error err;
    for (size_t i = 0; i < QS_COUNT(wrong); i++) {
        assert_false(qs_pack(source, &wrong[i], refusing_sink, &err));
        assert_int_equal(err.code, QS_ERR_ARGUMENT);
    }
    assert_false(qs_pack(source, NULL, refusing_sink, &err));
    assert_int_equal(err.code, QS_ERR_WRITE);
    assert_false(qs_pack(spine, NULL, refusing_sink, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    qs_model_free(spine);
    qs_model_free(source);
}

static bool load_and_pack(const qs_source *source, const qs_load_opts *load, qs_error *err)
{
    qs_source sources[] = { *source, { .path = SAMPLES "drop.md5anim" } };
    qs_model *model = qs_model_load(sources, 2, load, err);
    qs_pack_opts opts = with_tolerance(0.01);
    opts.vertex_form = QS_VERTEX_BIND4;
    qs_vector bytes = { 0 };
    bool packed = model && qs_pack(model, &opts, vector_sink(&bytes), err);
    assert_int_equal(bytes.count > 0, packed);
    qs_vector_release(&bytes);
    qs_model_free(model);
    return packed;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    sweep_allocations(load_and_pack, (qs_source){ .path = SAMPLES "sprout.md5mesh" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tolerance_holds_and_is_used),
        cmocka_unit_test(tolerances_finer_than_float32_hold_too),
        cmocka_unit_test(tolerance_zero_keeps_every_float),
        cmocka_unit_test(only_vertices_that_need_offsets_get_them),
        cmocka_unit_test(bind4_is_plain_and_says_what_it_costs),
        cmocka_unit_test(constant_tracks_are_removed),
        cmocka_unit_test(half_turns_between_frames_keep_their_way),
        cmocka_unit_test(odd_numbers_stay_within_the_tolerance),
        cmocka_unit_test(heavy_weights_do_not_force_float32),
        cmocka_unit_test(a_model_with_nothing_in_it_packs),
        cmocka_unit_test(very_regular_meshes_still_open),
        cmocka_unit_test(scales_survive_packing_again),
        cmocka_unit_test(the_order_of_tasks_does_not_change_the_bytes),
        cmocka_unit_test(the_box_is_the_measured_one),
        cmocka_unit_test(far_from_the_origin_a_wider_bound_holds),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
