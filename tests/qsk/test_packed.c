/* Clips that stay packed, and files of clips. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qsk/band_check.h"
#include "qsk/packing.h"
#include "runtime/model/model.h"
#include "support/locals.h"
#include "support/synthetic.h"

static const qs_source SPROUT_MESH = { .path = SAMPLES "sprout.md5mesh" }, KITE = { .path = SAMPLES "kite.gltf" };

/* Into a buffer with no room to spare, at times on frames, between them and outside the clip. */
static void expect_same_locals(const qs_model *plain, const qs_model *packed, bool must_stay_packed)
{
    uint32_t count = plain->info.joint_count;
    qs_transform *want = test_calloc(count, sizeof *want), *got = test_calloc(count, sizeof *got);
    for (int32_t clip = 0; clip < (int32_t)plain->info.clip_count; clip++) {
        /* Rows with keys that no band can hold stay plain. */
        assert_true(packed->clips[clip].packed || (packed->clips[clip].keys && !must_stay_packed));
        for (int step = -3; step < 160; step++) {
            double time = plain->clips[clip].info.duration * step / 156;
            assert_true(sample_locals(plain, clip, time, want) && sample_locals(packed, clip, time, got));
            for (uint32_t j = 0; j < count; j++) {
                assert_near(quat_distance(got[j].rotation, want[j].rotation), 0, 2e-6);
                assert_near(vec3_distance(got[j].translation, want[j].translation), 0, 2e-6 * plain->info.diagonal);
                assert_near(got[j].scale, want[j].scale, 1e-6);
            }
        }
    }
    test_free(want);
    test_free(got);
}

static void expect_same_packed(const qs_source *sources, size_t count, bool must_stay_packed)
{
    qs_model *plain = must_load_with(sources, count, QS_LOAD_STRETCH);
    for (uint32_t k = 0; qs_skin_kernel(k); k++) {
        counting_heap heap = { 0 };
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        opts.flags = QS_LOAD_PACKED_CLIPS | QS_LOAD_STRETCH;
        opts.allocator = counting_allocator(&heap);
        opts.kernel = qs_skin_kernel(k);
        qs_model *packed = qs_model_load(sources, count, &opts, NULL);
        assert_non_null(packed);
        expect_same_locals(plain, packed, must_stay_packed);
        assert_near(played_error(plain, packed), 0, 2e-5);
        qs_instance *instance = qs_instance_create(packed, NULL);
        size_t allocations = heap.allocations;
        assert_true(qs_instance_pose(instance, 0, 0.1, 0, NULL));
        assert_true(qs_instance_pose_crowd(&instance, (double[]){ 0.2 }, 1, 0, 0, NULL));
        assert_int_equal(heap.allocations, allocations);
        qs_instance_free(instance);
        qs_model_free(packed);
        assert_int_equal(heap.live_bytes, 0);
    }
    qs_model_free(plain);
}

static void the_samples_pose_the_same_packed(void **state)
{
    (void)state;
    static const char *const paths[] = { SAMPLES "default.qsk", SAMPLES "plain.qsk", SAMPLES "exact.qsk",
                                         SAMPLES "scaled.qsk",  SAMPLES "kite.qsk",  SAMPLES "kite-exact.qsk" };
    for (size_t i = 0; i < QS_COUNT(paths); i++)
        expect_same_packed(&(qs_source){ .path = paths[i] }, 1, !strstr(paths[i], "exact"));
}

/* Part-filled bands and more than a batch of them; rows from a bit wide to the widest, and past that. */
static void every_size_and_width_poses_the_same(void **state)
{
    (void)state;
    static const struct {
        uint32_t joints, frames;
        double turn, tolerance;
    } cases[] = { { 1, 1, 0.1, 1e-3 },   { 3, 2, 3, 1e-2 },  { 8, 18, 0.01, 0.1 }, { 13, 35, 0.3, 1e-4 },
                  { 75, 9, 0.05, 1e-3 }, { 9, 20, 1, 2e-5 }, { 9, 7, 1, 3e-6 } };
    for (size_t i = 0; i < QS_COUNT(cases); i++) {
        synthetic shape = { cases[i].joints, 12, cases[i].frames, 1, 1, 1, 0, cases[i].turn };
        qs_model *source = synthetic_model(&shape, NULL, NULL);
        qs_vector bytes = must_pack(source, with_tolerance(cases[i].tolerance));
        expect_same_packed((qs_source[]){ vector_source(&bytes) }, 1, cases[i].tolerance > 1e-5);
        qs_vector_release(&bytes);
        qs_model_free(source);
    }
}

static void rows_of_every_width_give_back_their_integers(void **state)
{
    (void)state;
    for (uint32_t k = 0; qs_skin_kernel(k); k++) {
        const char *fault = check_bands(qs_skin_kernel(k));
        if (fault)
            fail_msg("%s: %s", qs_skin_kernel(k), fault);
    }
}

static size_t bytes_held(qs_source file, size_t copies, uint32_t flags)
{
    enum { MOST = 100 };
    char names[MOST][8];
    qs_source sources[MOST];
    for (size_t i = 0; i < copies; i++) {
        snprintf(names[i], sizeof names[i], "c%u", (unsigned)i % MOST);
        sources[i] = (qs_source){ file.path, file.data, file.size, names[i] };
    }
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = flags;
    opts.allocator = counting_allocator(&heap);
    qs_model *model = qs_model_load_packed(sources, copies, &opts, NULL);
    size_t held = heap.live_bytes;
    assert_int_equal(qs_model_find_clip(model, names[copies - 1]), copies - 1);
    qs_model_free(model);
    return held;
}

static void a_packed_clip_takes_a_fraction_of_the_memory(void **state)
{
    (void)state;
    qs_model *source = must_load(
        (qs_source[]){ { .path = "testdata/creature/creature.md5mesh" }, { .path = "testdata/creature/walk.md5anim" } },
        2);
    qs_vector bytes = must_pack(source, with_tolerance(1e-3));
    qs_source file = vector_source(&bytes);
    size_t plain = bytes_held(file, 100, 0) - bytes_held(file, 2, 0);
    size_t packed = bytes_held(file, 100, QS_LOAD_PACKED_CLIPS) - bytes_held(file, 2, QS_LOAD_PACKED_CLIPS);
    assert_in_range(packed, 1, plain / 6);
    qs_vector_release(&bytes);
    qs_model_free(source);
}

static void files_of_clips_serve_other_models(void **state)
{
    (void)state;
    qs_model *source = load_sprout(NULL, NULL);
    qs_pack_opts opts = with_tolerance(1e-4);
    opts.flags = QS_PACK_CLIPS_ONLY;
    qs_vector bytes = must_pack(source, opts);
    qs_source sources[] = { SPROUT_MESH, vector_source(&bytes) };
    qs_model *shared = must_load(sources, 2), *alone = must_load(sources + 1, 1);
    assert_near(played_error(source, shared), 0, 1e-4);
    assert_string_equal(qs_clip_joint_name(shared, 1, 0), "ground");
    assert_int_equal(alone->info.mesh_count, 0);
    expect_same_packed(sources, 2, true);
    qs_model_free(alone);
    qs_model_free(shared);
    qs_vector_release(&bytes);
    qs_model_free(source);
}

static void keep_warning(void *kept, const qs_error *warning)
{
    *(qs_error *)kept = *warning;
}

/* It has the kite's three bones, after a joint that the kite lacks. */
static const char OTHER_RIG[] =
    "{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [{\"name\": \"string\", \"translation\": [0, 0, 1]},"
    "{\"name\": \"root\", \"scale\": [2, 2, 2], \"translation\": [1, 0, 0], \"children\": [2]},"
    "{\"name\": \"spar\", \"translation\": [0, 1, 0], \"rotation\": [0, 0, 0.1494381, 0.9887711],"
    "\"scale\": [1, 1.2, 1], \"children\": [3]},"
    "{\"name\": \"tip\", \"translation\": [0, 1.5, 0], \"rotation\": [0.1986693, 0, 0, 0.9800666]}]}";

static void curves_find_their_joints_by_name(void **state)
{
    (void)state;
    qs_source sources[] = { text_source("other", OTHER_RIG), { .path = SAMPLES "kite-clips.qsk" } };
    qs_error warning = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.warn = keep_warning;
    opts.warn_user = &warning;
    opts.flags = QS_LOAD_STRETCH;
    qs_model *model = qs_model_load(sources, 2, &opts, NULL);
    assert_contains(warning.message, "no match here for 1 of the model's joints, which stay at rest: string");
    qs_transform locals[4];
    assert_true(sample_locals(model, qs_model_find_clip(model, "gust"), 0.5, locals));
    assert_near(vec3_distance(locals[3].translation, (qs_vec3){ 0.3f, 1, 0 }), 0, 1e-3);
    assert_near(vec3_distance(locals[0].translation, (qs_vec3){ 0, 0, 1 }), 0, 0);
    expect_same_packed(sources, 2, true);
    qs_model_free(model);
}

static void clips_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    qs_model *bare = must_load(&SPROUT_MESH, 1);
    qs_vector bytes = must_pack(bare, with_tolerance(0.1));
    const struct {
        qs_source sources[2];
        const char *cause;
    } cases[] = {
        { { KITE, { .path = SAMPLES "default.qsk" } }, "another skeleton" },
        { { text_source("none", "MD5Version 10 numJoints 0 numMeshes 0 joints { }"),
            { .path = SAMPLES "kite-clips.qsk" } },
          "another skeleton" },
        { { SPROUT_MESH, vector_source(&bytes) }, "has no clips" },
        { { KITE, { .path = SAMPLES "kite.qsk" } }, "two clips are named" },
    };
    qs_error err;
    for (size_t i = 0; i < QS_COUNT(cases); i++) {
        assert_null(qs_model_load(cases[i].sources, 2, NULL, &err));
        assert_contains(err.message, cases[i].cause);
    }
    qs_model *packed = must_load_with(&(qs_source){ .path = SAMPLES "default.qsk" }, 1, QS_LOAD_PACKED_CLIPS);
    assert_false(qs_pack(packed, NULL, refusing_sink, &err));
    assert_contains(err.message, "QS_LOAD_PACKED_CLIPS");
    qs_model_free(packed);
    qs_vector_release(&bytes);
    qs_model_free(bare);
}

static bool load_as_clips(const qs_source *source, const qs_load_opts *opts, qs_error *err)
{
    qs_load_opts packed = *opts;
    packed.flags = QS_LOAD_PACKED_CLIPS | QS_LOAD_STRETCH;
    qs_source sources[] = { strstr(source->path, "kite") ? text_source("other", OTHER_RIG) : SPROUT_MESH, *source };
    qs_model *model = qs_model_load(sources, 2, &packed, err);
    bool loaded = model;
    qs_model_free(model);
    return loaded;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    sweep_allocations(load_as_clips, (qs_source){ .path = SAMPLES "default.qsk" });
    sweep_allocations(load_as_clips, (qs_source){ .path = SAMPLES "kite-clips.qsk" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_samples_pose_the_same_packed),
        cmocka_unit_test(every_size_and_width_poses_the_same),
        cmocka_unit_test(rows_of_every_width_give_back_their_integers),
        cmocka_unit_test(a_packed_clip_takes_a_fraction_of_the_memory),
        cmocka_unit_test(files_of_clips_serve_other_models),
        cmocka_unit_test(curves_find_their_joints_by_name),
        cmocka_unit_test(clips_that_do_not_fit_are_refused),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
