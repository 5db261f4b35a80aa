/* Packing what glTF has and MD5 lacks, and reordering. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "export/qsk/measure.h"
#include "qsk/packing.h"
#include "qskin/build.h"
#include "runtime/math/vector.h"
#include "runtime/model/model.h"

static const qs_source KITE = { .path = SAMPLES "kite.gltf" };

static qs_model *pack_and_load(const qs_model *source, double tolerance, uint64_t flags)
{
    qs_pack_opts opts = with_tolerance(tolerance);
    opts.flags = flags;
    qs_vector bytes = must_pack(source, opts);
    qs_model *model = must_load((qs_source[]){ vector_source(&bytes) }, 1);
    qs_vector_release(&bytes);
    return model;
}

static void the_tolerance_holds_between_the_moments_measured(void **state)
{
    (void)state;
    const qs_source sources[] = { KITE, { .path = "testdata/gltf/hero.glb" } };
    static const double tolerances[] = { 1e-2, 1e-3, 1e-4, 1e-5 };
    for (size_t i = 0; i < 1 + QS_COUNT(tolerances); i++) {
        double tolerance = tolerances[i % QS_COUNT(tolerances)];
        qs_model *source = must_load(&sources[i / QS_COUNT(tolerances)], 1),
                 *packed = pack_and_load(source, tolerance, 0);
        double error = played_error(source, packed);
        assert_true(error <= tolerance && error > tolerance / 4);
        assert_int_equal(packed->info.flags, source->info.flags);
        qs_model_free(packed);
        qs_model_free(source);
    }
}

static void tolerance_zero_keeps_every_pose(void **state)
{
    (void)state;
    qs_model *source = must_load(&KITE, 1), *packed = pack_and_load(source, 0, 0), *again = pack_and_load(packed, 0, 0);
    assert_true(played_error(source, again) == 0);
    qs_model_free(again);
    qs_model_free(packed);
    qs_model_free(source);
}

/* One triangle in centimetres under a joint that scales it to metres, whose own scales differ in their last bits. */
static qs_model *build_noisy(const qs_channel_desc *channel)
{
    qs_joint_desc joints[] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[0].scale = (qs_vec3){ 0.01f, 0.01f, 0.01f };
    joints[1].parent = 0;
    joints[2].parent = 1;
    qs_morph_desc morph = QS_MORPH_DESC_DEFAULTS;
    qs_target_desc target = { sizeof target, 0, (const float[9]){ 12.345f, 0, 0, 0, 54.321f }, NULL, NULL };
    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = 3;
    mesh.positions = (const float[]){ 0, 0, 0, 100, 0, 0, 0, 100, 30 };
    mesh.skin = -1;
    mesh.joint = 2;
    mesh.target_count = 1;
    mesh.targets = &target;
    qs_clip_desc clip = { sizeof clip, 1, channel, "clip", 0 };
    qs_model_desc desc = { sizeof desc,      0,
                           .joint_count = 3, .morph_count = 1,
                           .mesh_count = 1,  .clip_count = 1,
                           .joints = joints, .morphs = &morph,
                           .meshes = &mesh,  .clips = &clip };
    qs_model *model = qs_model_build(&desc, NULL, NULL);
    assert_non_null(model);
    return model;
}

static void rounding_does_not_make_a_model_stretched(void **state)
{
    (void)state;
    enum { KEYS = 2000 };
    static float times[KEYS], scales[KEYS][3];
    for (int i = 0; i < KEYS; i++) {
        times[i] = (float)i;
        scales[i][0] = scales[i][1] = 1 + (float)i / KEYS;
        scales[i][2] = scales[i][0] * (1 + 3e-6f);
    }
    qs_model *source = build_noisy(
        &(qs_channel_desc){ sizeof(qs_channel_desc), 1, QS_CHANNEL_SCALE, QS_KEYS_LINEAR, KEYS, 0, times, *scales });
    for (int exact = 0; exact < 2; exact++) {
        qs_model *packed = pack_and_load(source, exact ? 0 : 1e-3, 0);
        assert_false(packed->info.flags & QS_MODEL_STRETCHED);
        assert_near(played_error(source, packed), 0, exact ? 1e-6 : 1e-3);
        qs_model_free(packed);
    }
    qs_model_free(source);
}

/* A cloud of points that tumbles under a root with the given scales. */
static qs_model *build_tumbler(qs_vec3 scales)
{
    enum { VERTICES = 300, KEYS = 100 };
    static float positions[3 * VERTICES], times[KEYS];
    static qs_quat keys[KEYS];
    uint64_t seed = 1;
    for (int i = 0; i < 3 * VERTICES; i++)
        positions[i] = (float)random_between(&seed, -1, 1);
    for (int i = 0; i < KEYS; i++) {
        times[i] = (float)i;
        keys[i] = qs_quat_normalize((qs_quat){ positions[i], positions[KEYS + i], positions[2 * KEYS + i], 1 });
    }
    qs_joint_desc joints[] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[0].scale = scales;
    joints[1].parent = 0;
    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = VERTICES;
    mesh.positions = positions;
    mesh.skin = -1;
    mesh.joint = 1;
    qs_channel_desc channel = { sizeof channel, 1, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, KEYS, 0, times, &keys->x };
    qs_clip_desc clip = { sizeof clip, 1, &channel, "clip", 0 };
    qs_model_desc desc = { sizeof desc,      .joint_count = 2, .mesh_count = 1, .clip_count = 1,
                           .joints = joints, .meshes = &mesh,  .clips = &clip };
    qs_model *model = qs_model_build(&desc, NULL, NULL);
    assert_non_null(model);
    return model;
}

static void stretch_that_was_evened_out_counts_toward_the_tolerance(void **state)
{
    (void)state;
    const qs_vec3 scales = { 1 + 1.4e-4f, 1 - 1.4e-4f, 1 };
    qs_model *plain = build_tumbler((qs_vec3){ 1, 1, 1 }), *source = build_tumbler(scales);
    qs_model *packed = pack_and_load(source, 1e-4, 0);
    assert_false((source->info.flags | packed->info.flags) & QS_MODEL_STRETCHED);
    qs_instance *instances[] = { qs_instance_create(plain, NULL), qs_instance_create(packed, NULL) };
    qs_vec3 points[2][300] = { 0 };
    double worst = 0;
    for (int time = 0; time < 100; time++) {
        for (int i = 0; i < 2; i++) {
            qs_skin_job job = QS_SKIN_DEFAULTS;
            job.positions = &points[i]->x;
            assert_true(qs_instance_pose(instances[i], 0, time, 0, NULL) && qs_skin(instances[i], &job, NULL));
        }
        for (size_t v = 0; v < QS_COUNT(points[0]); v++)
            worst = fmax(worst, vec3_distance(qs_times(points[0][v], scales), points[1][v]));
    }
    assert_near(worst / source->info.diagonal, 0, 1e-4);
    qs_instance_free(instances[0]);
    qs_instance_free(instances[1]);
    qs_model_free(packed);
    qs_model_free(source);
    qs_model_free(plain);
}

/* The vertices lie at the stretched joint, where they barely move, and the socket ten diagonals away. */
static void stretch_that_only_moves_a_socket_is_not_evened_out(void **state)
{
    (void)state;
    static const float positions[] = { 0, 0, 0, 0.6f, 0, 0, 0, 0.8f, 0 };
    qs_joint_desc joints[3] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[0].scale = (qs_vec3){ 1 + 5e-5f, 1 - 5e-5f, 1 };
    joints[1].parent = 0;
    joints[2].parent = 1;
    qs_mesh_desc mesh = QS_MESH_DESC_DEFAULTS;
    mesh.vertex_count = 3;
    mesh.positions = positions;
    mesh.skin = -1;
    mesh.joint = 0;
    qs_model_desc desc = { sizeof desc, .joint_count = 3, .mesh_count = 1, .joints = joints, .meshes = &mesh };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    for (int far = 0; far <= 1; far++) {
        joints[2].translation.x = far ? 10 : 0.5f;
        qs_model *model = qs_model_build(&desc, &opts, NULL);
        assert_non_null(model);
        assert_int_equal((model->info.flags & QS_MODEL_STRETCHED) != 0, far);
        qs_model_free(model);
    }
}

/* Rounding leaves each of these one key, which still has its two slopes. */
static void a_cubic_curve_that_barely_moves_keeps_its_value(void **state)
{
    (void)state;
    static const float times[] = { 0, 1 }, places[6][3] = { [1] = { 5, 6, 7 }, [4] = { 5, 6, 7.00001f } },
                       scales[6][3] = { [1] = { 2, 2, 2 }, [4] = { 2.000001f, 2.000001f, 2.000001f } },
                       turns[6][4] = { [1] = { 1, 0, 0, 1 }, [4] = { 1, 0, 0, 1.000001f } };
    const float *const values[] = {
        [QS_CHANNEL_ROTATION] = *turns, [QS_CHANNEL_TRANSLATION] = *places, [QS_CHANNEL_SCALE] = *scales
    };
    for (uint32_t property = 0; property < QS_COUNT(values); property++) {
        qs_model *source = build_noisy(
            &(qs_channel_desc){ sizeof(qs_channel_desc), 1, property, QS_KEYS_CUBIC, 2, 0, times, values[property] });
        qs_vector bytes = must_pack(source, with_tolerance(1e-3));
        for (int stays_packed = 0; stays_packed < 2; stays_packed++) {
            qs_model *packed =
                must_load_with((qs_source[]){ vector_source(&bytes) }, 1, stays_packed ? QS_LOAD_PACKED_CLIPS : 0);
            assert_int_equal(packed->clips->curves->key_count, 1);
            assert_near(played_error(source, packed), 0, 1e-3);
            qs_model_free(packed);
        }
        qs_vector_release(&bytes);
        qs_model_free(source);
    }
}

static void the_tolerance_holds_where_each_joint_has_its_own_times(void **state)
{
    (void)state;
    enum { JOINTS = 60, KEYS = 4 };
    static float times[JOINTS][KEYS];
    static qs_quat keys[JOINTS][KEYS];
    qs_joint_desc joints[JOINTS];
    qs_channel_desc channels[JOINTS];
    uint64_t seed = 1;
    for (uint32_t j = 0; j < JOINTS; j++) {
        joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        joints[j].parent = j ? (int32_t)(j - 1) / 2 : -1;
        joints[j].translation.y = 1;
        for (int k = 0; k < KEYS; k++) {
            times[j][k] = (float)(k + random_between(&seed, 0, 0.9));
            keys[j][k] = qs_quat_normalize((qs_quat){ (float)random_between(&seed, -1, 1), 0.2f, (float)k / 5, 1 });
        }
        channels[j] = (qs_channel_desc){
            sizeof *channels, j,          QS_CHANNEL_ROTATION, j % 5 ? QS_KEYS_LINEAR : QS_KEYS_STEP, KEYS, 0,
            times[j],         &keys[j]->x
        };
    }
    qs_clip_desc clip = { sizeof clip, JOINTS, channels, "clip", 0 };
    qs_model *source = qs_model_build(&(qs_model_desc){ sizeof(qs_model_desc), .joint_count = JOINTS, .clip_count = 1,
                                                        .joints = joints, .clips = &clip },
                                      NULL, NULL);
    qs_arena arena = { 0 };
    qsk_moments moments;
    assert_true(qs_qsk_moments(&moments, source->clips, NULL, &arena, NULL));
    assert_true(moments.thinned && moments.count < JOINTS * KEYS);
    qs_model *packed = pack_and_load(source, 1e-3, 0);
    assert_near(played_error(source, packed), 0, 1e-3);
    qs_arena_release(&arena);
    qs_model_free(packed);
    qs_model_free(source);
}

static void expect_tolerance_for_turn(uint32_t interpolation, const qs_quat *keys)
{
    qs_model *source = build_noisy(&(qs_channel_desc){ sizeof(qs_channel_desc), 1, QS_CHANNEL_ROTATION, interpolation,
                                                       2, 0, (const float[]){ 0, 1 }, &keys->x });
    qs_model *packed = pack_and_load(source, 1e-3, 0);
    assert_near(played_error(source, packed), 0, 1e-3);
    qs_model_free(packed);
    qs_model_free(source);
}

static void a_half_turn_goes_the_way_of_its_source(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 100; i++) {
        qs_quat q = random_rotation(&seed);
        expect_tolerance_for_turn(QS_KEYS_LINEAR, (qs_quat[]){ q, qs_quat_multiply(q, (qs_quat){ 0.6f, 0, 0.8f, 0 }) });
    }
}

static void the_tolerance_holds_where_a_cubic_rotation_passes_near_zero(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 30; i++) {
        qs_quat q = random_rotation(&seed), slope = qs_quat_combine(q, 0.3f, random_rotation(&seed), 0.1f);
        qs_quat opposite = qs_quat_normalize(qs_quat_combine(q, -1, random_rotation(&seed), 0.05f));
        expect_tolerance_for_turn(QS_KEYS_CUBIC, (qs_quat[]){ slope, q, slope, { 0, 0, 0, 0 }, opposite, slope });
    }
}

static bool passes(const char *path, const qs_model *source, const char *difference)
{
    qs_pack_file *file = must_open((qs_source){ .path = path });
    qs_pack_verdict verdict = QS_PACK_VERDICT_DEFAULTS;
    assert_true(qs_pack_verify(file, source, NULL, &verdict, NULL));
    assert_contains(verdict.difference, difference);
    qs_pack_close(file);
    return verdict.passed;
}

/* Alters one number of the source, expects every kind of file to fail, and puts it back. */
static void expect_found(qs_model *source, const float *number, const char *difference)
{
    float *place = (float *)number, before = *place;
    *place += 0.05f;
    assert_false(passes(SAMPLES "kite.qsk", source, difference));
    assert_false(passes(SAMPLES "kite-plain.qsk", source, ""));
    *place = before;
}

static void verifying_finds_each_kind_of_change(void **state)
{
    (void)state;
    qs_model *source = must_load_with(&KITE, 1, QS_LOAD_FEWEST_JOINTS);
    assert_true(passes(SAMPLES "kite.qsk", source, "") && passes(SAMPLES "kite-plain.qsk", source, ""));
    const qs_mesh_data *sail = source->meshes;
    expect_found(source, sail->info.colors, "colour of vertex 0");
    expect_found(source, sail->info.tangents, "tangent of vertex 0");
    expect_found(source, sail->info.surface->color, "material");
    expect_found(source, &sail->targets->normal_moves->x, "morphed normal");
    expect_found(source, &source->morphs->rest, "morph 0");
    expect_found(source, &sail->targets[1].moves->y, "");
    expect_found(source, &source->rest_stretches[1].y, "");
    for (const qs_clip_data *clip = source->clips; clip < source->clips + 2; clip++)
        for (const qs_curve *curve = clip->curves; curve < clip->curves + clip->curve_count; curve++)
            /* The first value, or the slope after it. */
            expect_found(source,
                         curve->values + (curve->interpolation == QS_CURVE_CUBIC) * 2 * qs_curve_width(curve->property),
                         "");
    *(char *)source->images->data ^= 1;
    assert_false(passes(SAMPLES "kite.qsk", source, "image 0"));
    qs_model_free(source);
}

/* The sum over all triangles of a function of their posed corners and texture coordinates, which ignores their order
 * and which corner is first, but not their winding. */
static double surface_sum(const qs_model *model)
{
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_vec3 *points = test_calloc(model->info.max_vertices, sizeof *points);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &points->x;
    assert_true(qs_instance_pose(instance, 0, 0.4, 0, NULL) && qs_skin(instance, &job, NULL));
    double sum = 0;
    for (uint32_t m = 0; m < model->info.mesh_count; m++) {
        const qs_mesh *mesh = &model->meshes[m].info;
        for (uint32_t c = 0; c < 3 * mesh->triangle_count; c++) {
            uint32_t from = mesh->triangles[c], to = mesh->triangles[c / 3 * 3 + (c + 1) % 3];
            qs_vec3 a = points[model->draws[m].first_vertex + from], b = points[model->draws[m].first_vertex + to];
            sum += sin(a.x + 2.0 * a.y + 3.0 * b.z + 5.0 * b.x + mesh->uvs[2 * (size_t)to] + m);
        }
    }
    test_free(points);
    qs_instance_free(instance);
    return sum;
}

static void reordering_keeps_the_surface_and_merges_vertices(void **state)
{
    (void)state;
    qs_model *sources[] = { must_load(&KITE, 1), load_sprout(NULL, NULL) };
    for (size_t i = 0; i < QS_COUNT(sources); i++) {
        qs_model *packed = pack_and_load(sources[i], 0, QS_PACK_REORDER);
        assert_near(surface_sum(packed), surface_sum(sources[i]), 1e-4);
        assert_int_equal(packed->meshes->info.vertex_count, i ? sources[i]->meshes->info.vertex_count : 12);
        qs_model_free(packed);
        qs_model_free(sources[i]);
    }
}

static void computed_tangents_are_kept(void **state)
{
    (void)state;
    qs_model *source = must_load_with(&(qs_source){ .path = SAMPLES "sprout.md5mesh" }, 1, QS_LOAD_TANGENTS);
    qs_model *packed = pack_and_load(source, 1e-4, 0),
             *frozen = must_load(&(qs_source){ .path = SAMPLES "tangents.qsk" }, 1);
    assert_true(packed->info.flags & frozen->info.flags & QS_MODEL_TANGENTS);
    for (size_t i = 0; i < 4 * (size_t)source->meshes->info.vertex_count; i++)
        assert_near(packed->meshes->info.tangents[i], source->meshes->info.tangents[i], 1e-3);
    qs_model_free(frozen);
    qs_model_free(packed);
    qs_model_free(source);
}

static void stretch_and_md5_text_are_refused_with_the_reason(void **state)
{
    (void)state;
    qs_error err;
    assert_null(qs_model_load_packed(&(qs_source){ .path = SAMPLES "kite.qsk" }, 1, NULL, &err));
    assert_contains(err.message, "QS_LOAD_STRETCH");
    qs_model *kite = must_load(&KITE, 1);
    assert_false(qs_unpack_clip(kite, 0, refusing_sink, &err));
    assert_contains(err.message, "uneven times");
    assert_false(qs_unpack_mesh(kite, refusing_sink, &err));
    assert_contains(err.message, "morphs");
    qs_model_free(kite);
}

static bool load_and_pack(const qs_source *source, const qs_load_opts *load, qs_error *err)
{
    qs_load_opts stretching = *load;
    stretching.flags = QS_LOAD_STRETCH;
    qs_model *model = qs_model_load(source, 1, &stretching, err);
    qs_pack_opts opts = with_tolerance(0.5);
    opts.compress = QS_COMPRESS_NONE;
    opts.flags = QS_PACK_REORDER;
    qs_vector bytes = { 0 };
    bool packed = model && qs_pack(model, &opts, vector_sink(&bytes), err);
    qs_vector_release(&bytes);
    qs_model_free(model);
    return packed;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    sweep_allocations(load_and_pack, (qs_source){ .path = SAMPLES "kite-plain.qsk" });
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tolerance_holds_between_the_moments_measured),
        cmocka_unit_test(tolerance_zero_keeps_every_pose),
        cmocka_unit_test(rounding_does_not_make_a_model_stretched),
        cmocka_unit_test(stretch_that_only_moves_a_socket_is_not_evened_out),
        cmocka_unit_test(stretch_that_was_evened_out_counts_toward_the_tolerance),
        cmocka_unit_test(a_cubic_curve_that_barely_moves_keeps_its_value),
        cmocka_unit_test(the_tolerance_holds_where_each_joint_has_its_own_times),
        cmocka_unit_test(a_half_turn_goes_the_way_of_its_source),
        cmocka_unit_test(the_tolerance_holds_where_a_cubic_rotation_passes_near_zero),
        cmocka_unit_test(verifying_finds_each_kind_of_change),
        cmocka_unit_test(reordering_keeps_the_surface_and_merges_vertices),
        cmocka_unit_test(computed_tangents_are_kept),
        cmocka_unit_test(stretch_and_md5_text_are_refused_with_the_reason),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
