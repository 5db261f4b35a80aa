/* The packer's measuring, which skips most vertices, against skinning all of them; and what it promises of boxes and
 * morphs, against the runtime. */
#include <stdlib.h>

#include "export/qsk/measure.h"
#include "qsk/packing.h"
#include "qskin/qskin.h"
#include "runtime/math/box.h"
#include "support/built.h"
#include "support/random.h"
#include "support/support.h"
#include "support/synthetic.h"

enum { MOST_JOINTS = 48, KEYS = 6, VERTICES = 480, MOST_MORPHS = 40 };
enum { SEAM = 11 }; /* a vertex that repeats an earlier one */

typedef struct rig {
    uint32_t joints, branches; /* one branch makes a chain */
    double turn;
    int32_t interpolation; /* linear or step */
    bool own_times;
    uint32_t morphs; /* whose weights the clip leaves alone, but for the first */
} rig;

typedef struct arrays {
    qs_joint_desc joints[MOST_JOINTS];
    qs_channel_desc channels[MOST_JOINTS + 1];
    float times[MOST_JOINTS][KEYS], weights[VERTICES][2];
    qs_quat rotations[MOST_JOINTS][KEYS];
    qs_vec3 positions[VERTICES], moves[MOST_MORPHS][VERTICES];
    uint32_t pulls[VERTICES][2];
    qs_morph_desc morphs[MOST_MORPHS];
    qs_target_desc targets[MOST_MORPHS];
} arrays;

static void fill_joints(arrays *a, rig r, uint64_t *seed)
{
    static const float AMOUNTS[KEYS] = { 0, 1.6f, 0.3f, -0.5f, 1, 0.2f };
    for (uint32_t j = 0; j < r.joints; j++) {
        a->joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
        a->joints[j].parent = j ? (int32_t)((j - 1) / r.branches) : -1;
        a->joints[j].translation = (qs_vec3){ 0, 0.3f, 0 };
        for (uint32_t k = 0; k < KEYS; k++) {
            double span = r.own_times ? 0.3 * pow(random_between(seed, 0.1, 1), 2) : 0.2;
            a->times[j][k] = k ? a->times[j][k - 1] + (float)span : 0;
            a->rotations[j][k] = qs_quat_exp(random_vector(seed, r.turn));
        }
        a->channels[j] =
            (qs_channel_desc){ sizeof *a->channels, j, QS_CHANNEL_ROTATION, r.interpolation, KEYS, 0, a->times[j],
                               &a->rotations[j]->x };
    }
    if (r.own_times) { /* a twitch that is over long before a usual span is */
        a->times[1][2] = a->times[1][1] + 1e-4f;
        a->times[1][3] = a->times[1][2] + 1e-4f;
        a->rotations[1][2] = qs_quat_exp((qs_vec3){ 1.2f, 0, 0 });
        a->rotations[1][3] = a->rotations[1][1];
    }
    a->channels[r.joints] =
        (qs_channel_desc){ sizeof *a->channels, 0, QS_CHANNEL_MORPH, QS_KEYS_LINEAR, KEYS, 0, a->times[0], AMOUNTS };
}

static qs_model *build_rig(rig r)
{
    arrays *a = calloc(1, sizeof *a);
    uint64_t seed = r.joints + r.morphs;
    fill_joints(a, r, &seed);
    for (uint32_t v = 0; v < VERTICES; v++) {
        uint32_t joint = a->pulls[v][0] = v * r.joints / VERTICES;
        a->pulls[v][1] = joint ? (uint32_t)a->joints[joint].parent : 0;
        a->weights[v][0] = v % 2 ? 1 : (float)random_between(&seed, 0.2, 1);
        a->weights[v][1] = 1 - a->weights[v][0];
        a->positions[v] = v == SEAM ? a->positions[v - 2] : random_vector(&seed, 0.2);
        for (uint32_t m = 0; m < r.morphs; m++)
            a->moves[m][v] = random_vector(&seed, 0.05);
    }
    for (uint32_t m = 0; m < r.morphs; m++) {
        a->morphs[m] = (qs_morph_desc){ sizeof *a->morphs, -1, "", 0, 0 };
        a->targets[m] = (qs_target_desc){ sizeof *a->targets, m, &a->moves[m]->x, NULL, NULL };
    }
    const qs_clip_desc clip = { sizeof clip, r.joints + (r.morphs > 0), a->channels, "move", 0 };
    const qs_skin_desc skin = { sizeof skin, r.joints, NULL, NULL };
    const qs_mesh_desc mesh = { sizeof mesh,
                                -1,
                                "",
                                VERTICES,
                                .positions = &a->positions->x,
                                .weights_per_vertex = 2,
                                .joints = a->pulls[0],
                                .weights = a->weights[0],
                                .target_count = r.morphs,
                                .targets = a->targets };
    const qs_model_desc desc = {
        sizeof desc,         .joint_count = r.joints, .skin_count = 1,     .morph_count = r.morphs,
        .mesh_count = 1,     .clip_count = 1,         .joints = a->joints, .skins = &skin,
        .morphs = a->morphs, .meshes = &mesh,         .clips = &clip
    };
    qs_model *model = qs_model_build(&desc, NULL, NULL);
    free(a);
    assert_non_null(model);
    return model;
}

static qs_model *packed_copy(const qs_model *source, double tolerance)
{
    qs_vector bytes = must_pack(source, with_tolerance(tolerance));
    qs_source file = vector_source(&bytes);
    qs_model *copy = must_load(&file, 1);
    qs_vector_release(&bytes);
    return copy;
}

static qs_model *synthetic_rows(double turn, uint32_t disagreement)
{
    return synthetic_model(&(synthetic){ 12, 900, 6, 1, 4, 40, disagreement, turn }, NULL, NULL);
}

static double skin_everything(const qsk_comparison *c, qs_arena *arena)
{
    qsk_pose source, packed;
    assert_true(qs_qsk_pose_room(&source, c->skins->source, c->source_clip, arena, NULL));
    assert_true(qs_qsk_pose_room(&packed, c->skins->packed, c->packed_clip, arena, NULL));
    double worst = 0;
    for (uint64_t i = 0; i < c->moments->count; i++) {
        qs_qsk_pose(c->skins->source, c->source_clip, qsk_moment_at(c->moments, i), &source);
        qs_qsk_pose(c->skins->packed, c->packed_clip, qsk_moment_at(c->moments, i), &packed);
        for (uint32_t v = 0; v < c->skins->source->vertex_count; v++) {
            double a[4], b[4];
            qsk_skin(c->skins->source, &source, v, a);
            qsk_skin(c->skins->packed, &packed, v, b);
            worst = fmax(worst, qsk_length((double[]){ a[0] - b[0], a[1] - b[1], a[2] - b[2] }));
        }
    }
    return worst;
}

/* A limit just under the worst distance passes over all that it can, so that a bound that is too small shows. */
static void expect_worst_found(const qs_model *source, const qs_model *copy, const qs_clip_data *copys_clip)
{
    qs_arena arena = { 0 };
    qsk_reference a, b;
    qsk_skins skins;
    qsk_moments all = { 0 };
    assert_true(qs_qsk_reference(&a, source, &arena, NULL) && qs_qsk_reference(&b, copy, &arena, NULL) &&
                qs_qsk_pair_skins(&skins, &a, &b, &arena, NULL) &&
                qs_qsk_moments(&all, source->clips, NULL, &arena, NULL));
    for (uint64_t i = 0; i < all.count; i++) {
        const qsk_moments one = { 1, &(double){ qsk_moment_at(&all, i) }, false, NULL };
        qsk_comparison c = { &skins, source->clips, copys_clip, &one, .limit = 0 };
        double worst = skin_everything(&c, &arena);
        qsk_measures measures;
        c.limit = worst * (1 - 1e-6);
        assert_true(qs_qsk_measure(&c, &measures, NULL));
        assert_near(measures.vertex.distance, worst, 1e-14);
    }
    qs_arena_release(&arena);
}

/* Each kind of error is left alone in turn, so that no other's slack can hide a missing term. */
static void skipping_vertices_finds_the_same_worst_distance(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    qs_model *sources[] = { synthetic_rows(0.5, 0), synthetic_rows(0.5, 3),
                            built_model((qs_vec3){ 2, 0.5f, 1 }, &opts, NULL),
                            build_rig((rig){ 4, 2, 0.6, QS_KEYS_LINEAR, false, 3 }) };
    for (size_t i = 0; i < QS_COUNT(sources); i++) {
        qs_model *source = sources[i], *copy = packed_copy(source, 1e-3), *exact = packed_copy(source, 0);
        expect_worst_found(source, copy, copy->clips);
        expect_worst_found(source, copy, source->clips);
        expect_worst_found(source, exact, copy->clips);
        qs_mesh_data *mesh = exact->meshes;
        for (uint32_t t = 0; t < mesh->target_count; t++)
            ((qs_vec3 *)mesh->targets[t].moves)[7].y += 0.01f;
        if (mesh->target_count)
            expect_worst_found(source, exact, source->clips);
        for (uint32_t v = 0; v < mesh->info.vertex_count; v++) {
            qs_weight *first = &mesh->weights[mesh->info.weight_starts[v]],
                      *last = &mesh->weights[mesh->info.weight_starts[v + 1] - 1];
            first->weight += 0.0625f * (float)(v % 3);
            last->weight -= 0.0625f * (float)(v % 3);
        }
        expect_worst_found(source, exact, source->clips);
        qs_model_free(source);
        qs_model_free(copy);
        qs_model_free(exact);
    }
}

static void weights_with_positions_of_their_own_and_seams_are_measured(void **state)
{
    (void)state;
    const rig r = { 4, 2, 0.6, QS_KEYS_LINEAR, false, 0 };
    qs_model *source = build_rig(r), *changed = build_rig(r), *copy = packed_copy(source, 1e-3);
    const uint32_t *starts = source->meshes->info.weight_starts;
    changed->meshes->weights[starts[SEAM]].position.x += 0.01f;
    expect_worst_found(source, changed, source->clips);
    for (size_t v = 0; v < VERTICES; v += 2) {
        qs_weight *pair = &source->meshes->weights[starts[v]];
        if (starts[v + 1] - starts[v] == 2)
            pair[pair[1].weight < pair[0].weight].position.z += 50;
    }
    expect_worst_found(source, source, copy->clips);
    qs_model_free(source);
    qs_model_free(changed);
    qs_model_free(copy);
}

static void a_jump_is_measured_on_both_its_sides(void **state)
{
    (void)state;
    qs_model *source = build_rig((rig){ 2, 1, 0.6, QS_KEYS_STEP, false, 0 });
    qs_arena arena = { 0 };
    qsk_moments moments = { 0 };
    assert_true(qs_qsk_moments(&moments, source->clips, NULL, &arena, NULL));
    float jump = source->clips->curves->times[2];
    int sides = 0;
    for (uint64_t i = 0; i < moments.count; i++)
        sides += moments.times[i] == jump || moments.times[i] == nextafterf(jump, 0);
    assert_int_equal(sides, 2);
    qs_arena_release(&arena);
    qs_model_free(source);
}

static void a_key_in_a_short_span_is_measured_under_its_joint(void **state)
{
    (void)state;
    const rig r = { MOST_JOINTS, 3, 0.2, QS_KEYS_LINEAR, true, 0 };
    qs_model *source = build_rig(r), *copy = build_rig(r);
    qs_arena arena = { 0 };
    qsk_reference reference;
    qsk_skins skins;
    qsk_moments moments = { 0 };
    assert_true(qs_qsk_reference(&reference, source, &arena, NULL) &&
                qs_qsk_pair_skins(&skins, &reference, &reference, &arena, NULL) &&
                qs_qsk_moments(&moments, source->clips, NULL, &arena, NULL));
    size_t local = 0;
    for (uint64_t i = 0; i < moments.count; i++)
        local += qsk_is_local(&moments, i);
    assert_true(local > moments.count / 4);
    for (uint32_t i = 0; i < copy->clips->curve_count; i += 5) {
        qs_quat *key = (qs_quat *)copy->clips->curves[i].values + 2, kept = *key;
        *key = qs_quat_multiply(kept, qs_quat_exp((qs_vec3){ 0.01f, 0, 0 }));
        qsk_comparison c = { &skins, source->clips, copy->clips, &moments, .limit = 0 };
        qsk_measures measures;
        assert_true(qs_qsk_measure(&c, &measures, NULL));
        c.moments = &(qsk_moments){ 1, &(double){ copy->clips->curves[i].times[2] }, false, NULL };
        assert_true(measures.vertex.distance >= skin_everything(&c, &arena) * 15 / 16);
        *key = kept;
    }
    qs_arena_release(&arena);
    qs_model_free(source);
    qs_model_free(copy);
}

static void skin_at(qs_instance *instance, double time, const float *morphs, qs_vec3 *positions)
{
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &positions->x;
    job.morphs = morphs;
    assert_true(qs_instance_pose(instance, 0, time, 0, NULL) && qs_skin(instance, &job, NULL));
}

enum { TIMES = 1500, PIECES = 8 };

/* Even times, and then pieces of every span, however short. */
static double time_to_try(const qs_clip_data *clip, size_t step)
{
    if (step <= TIMES)
        return clip->info.duration * (double)step / TIMES;
    size_t piece = step - TIMES - 1, span = piece / PIECES;
    const float *ends = clip->curves[span / (KEYS - 1)].times + span % (KEYS - 1);
    return ends[0] + ((double)ends[1] - ends[0]) * (double)(piece % PIECES) / PIECES;
}

static void a_clips_box_holds_it_at_every_time_and_is_tight(void **state)
{
    (void)state;
    qs_model *sources[] = { build_rig((rig){ 30, 1, 0.7, QS_KEYS_LINEAR, false, 0 }),
                            build_rig((rig){ 1, 1, 0.7, QS_KEYS_LINEAR, false, 2 }),
                            build_rig((rig){ 8, 1, 0.7, QS_KEYS_STEP, false, 0 }),
                            build_rig((rig){ MOST_JOINTS, 2, 0.7, QS_KEYS_LINEAR, true, 0 }),
                            build_rig((rig){ MOST_JOINTS, 2, 0.02, QS_KEYS_LINEAR, true, 0 }),
                            synthetic_rows(1.2, 0) };
    for (size_t i = 0; i < QS_COUNT(sources); i++) {
        qs_model *copy = packed_copy(sources[i], 1e-4);
        qs_instance *instance = qs_instance_create(copy, NULL);
        const qs_clip *clip = qs_model_clip(copy, 0);
        qs_vec3 *positions = calloc(copy->info.max_vertices, sizeof *positions);
        qs_box seen = QS_EMPTY_BOX;
        for (size_t step = 0; step <= TIMES + (size_t)(KEYS - 1) * PIECES * sources[i]->clips->curve_count; step++) {
            skin_at(instance, time_to_try(sources[i]->clips, step), NULL, positions);
            for (size_t v = 0; v < copy->info.max_vertices; v++)
                qs_box_extend(&seen, positions[v]);
        }
        qs_vec3 room[2] = { qs_subtract(seen.min, clip->bounds_min), qs_subtract(clip->bounds_max, seen.max) };
        for (size_t side = 0; side < 2; side++) {
            assert_true(fminf(room[side].x, fminf(room[side].y, room[side].z)) >= 0);
            assert_true(fmaxf(room[side].x, fmaxf(room[side].y, room[side].z)) <= 0.02 * qs_box_diagonal(seen));
        }
        free(positions);
        qs_instance_free(instance);
        qs_model_free(copy);
        qs_model_free(sources[i]);
    }
}

/* Each try sets the morphs whose rounding pushes one vertex one way. */
static void the_tolerance_holds_with_any_morphs_in_any_pose(void **state)
{
    (void)state;
    qs_model *source = build_rig((rig){ 6, 1, 0.5, QS_KEYS_LINEAR, false, MOST_MORPHS }),
             *copy = packed_copy(source, 1e-3);
    qs_instance *instances[2] = { qs_instance_create(source, NULL), qs_instance_create(copy, NULL) };
    static qs_vec3 positions[2][VERTICES];
    double worst = 0;
    for (size_t v = 0; v < VERTICES; v++) {
        float morphs[MOST_MORPHS];
        for (size_t m = 0; m < MOST_MORPHS; m++) {
            qs_vec3 error = qs_subtract(copy->meshes->targets[m].moves[copy->meshes->info.weight_starts[v]],
                                        source->meshes->targets[m].moves[source->meshes->info.weight_starts[v]]);
            morphs[m] = v == 0 || error.x + error.y + error.z > 0;
        }
        for (size_t i = 0; i < 2; i++)
            skin_at(instances[i], (double)(v % 41) / 40, morphs, positions[i]);
        for (size_t k = 0; k < VERTICES; k++)
            worst = fmax(worst, vec3_distance(positions[0][k], positions[1][k]) / source->info.diagonal);
    }
    assert_true(worst <= 1e-3 && worst > 3e-4);
    qs_instance_free(instances[0]);
    qs_instance_free(instances[1]);
    qs_model_free(source);
    qs_model_free(copy);
}

static void verifying_finds_morphs_that_are_only_wrong_together(void **state)
{
    (void)state;
    qs_model *source = build_rig((rig){ 2, 1, 0.1, QS_KEYS_LINEAR, false, MOST_MORPHS });
    qs_vector bytes = must_pack(source, with_tolerance(1e-3));
    qs_pack_file *file = must_open(vector_source(&bytes));
    for (size_t m = 0; m < MOST_MORPHS; m++)
        ((qs_vec3 *)source->meshes->targets[m].moves)[source->meshes->info.weight_starts[1]].z +=
            (m % 2 ? 1e-4f : -1e-4f) * source->info.diagonal;
    qs_pack_verdict verdict = QS_PACK_VERDICT_DEFAULTS;
    assert_true(qs_pack_verify(file, source, NULL, &verdict, NULL));
    assert_false(verdict.passed);
    assert_int_equal(verdict.worst.vertex, 1);
    assert_near(verdict.worst.error, MOST_MORPHS * 1e-4 / 2, 6e-4);
    qs_pack_close(file);
    qs_vector_release(&bytes);
    qs_model_free(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipping_vertices_finds_the_same_worst_distance),
        cmocka_unit_test(weights_with_positions_of_their_own_and_seams_are_measured),
        cmocka_unit_test(a_jump_is_measured_on_both_its_sides),
        cmocka_unit_test(a_key_in_a_short_span_is_measured_under_its_joint),
        cmocka_unit_test(a_clips_box_holds_it_at_every_time_and_is_tight),
        cmocka_unit_test(the_tolerance_holds_with_any_morphs_in_any_pose),
        cmocka_unit_test(verifying_finds_morphs_that_are_only_wrong_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
