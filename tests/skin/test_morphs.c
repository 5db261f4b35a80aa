/* A model that is skinned with morphs must match one that was built with those morphs already added. */
#include <stdlib.h>
#include <string.h>

#include "qskin/qskin.h"
#include "runtime/math/vector.h"
#include "support/random.h"
#include "support/support.h"

enum { JOINTS = 36, VERTICES = 700, RIGID_VERTICES = 300, MORPHS = 5, MOST_WEIGHTS = 32 };

static const uint32_t TRIANGLE[] = { 0, 1, 2 };
static const float AMOUNTS[MORPHS] = { 0.7f, 0, -0.4f, 1.5f, 0.2f };

typedef struct shape {
    uint32_t weights;   /* the most on a vertex */
    bool unequal_binds; /* so that a morph moves a vertex's weights by different amounts */
    bool given_tangents;
} shape;

typedef struct vertex {
    qs_vec3 position, normal, tangent;
    float sign;
} vertex;

typedef struct arrays {
    qs_vec3 positions[VERTICES], normals[VERTICES], moves[MORPHS][3][VERTICES];
    float tangents[VERTICES][4], weights[VERTICES * MOST_WEIGHTS], inverse_binds[JOINTS][16];
    uint32_t joints[VERTICES * MOST_WEIGHTS];
} arrays;

/* Stretches of rigid vertices, of blends that share their joints, and of blends that do not. */
static void fill(arrays *a, shape s)
{
    uint64_t seed = 3;
    for (uint32_t v = 0; v < VERTICES; v++) {
        qs_quat turn = qs_quat_exp(random_vector(&seed, 1.5));
        qs_vec3 tangent = qs_quat_rotate(turn, (qs_vec3){ 1, 0, 0 });
        a->positions[v] = random_vector(&seed, 1);
        a->normals[v] = qs_quat_rotate(turn, (qs_vec3){ 0, 0, 1 });
        memcpy(a->tangents[v], (float[4]){ tangent.x, tangent.y, tangent.z, v % 2 ? 1 : -1 }, sizeof a->tangents[v]);
        uint32_t count = v < RIGID_VERTICES ? 1 : v < 620 ? 2 + v / 560 : s.weights;
        for (uint32_t i = 0; i < s.weights; i++) {
            a->joints[v * s.weights + i] = ((v < 620 ? v / 150 : v * 7) + i) % JOINTS;
            a->weights[v * s.weights + i] = i < count ? (float)random_between(&seed, 0.2, 1) : 0;
        }
        for (uint32_t m = 0; m < MORPHS; m++)
            for (int part = 0; part < 3; part++)
                a->moves[m][part][v] = (v + 50 * m) % 230 < 90 ? random_vector(&seed, 0.15) : (qs_vec3){ 0, 0, 0 };
    }
    for (uint32_t j = 0; j < JOINTS; j++) {
        float x = s.unequal_binds ? 1 + 0.1f * (float)(j % 3) : 1;
        memcpy(a->inverse_binds[j], (float[16]){ [0] = x, [5] = 1, [10] = 1, [15] = 1 }, sizeof a->inverse_binds[j]);
    }
}

static void add_morphs(arrays *a)
{
    for (uint32_t m = 0; m < MORPHS; m++)
        for (uint32_t v = 0; v < VERTICES; v++) {
            qs_vec3 *sums[3] = { &a->positions[v], &a->normals[v], (qs_vec3 *)a->tangents[v] };
            for (int part = 0; part < 3; part++)
                *sums[part] = qs_add(*sums[part], qs_scale(a->moves[m][part][v], AMOUNTS[m]));
        }
}

/* It has the mesh twice, with morphs on the second. The first is cut short, so that blocks hold vertices of both. */
static qs_model *build(shape s, bool baked, const qs_load_opts *opts)
{
    arrays *plain = malloc(2 * sizeof *plain), *a = plain + 1;
    fill(plain, s);
    fill(a, s);
    if (baked)
        add_morphs(a);
    qs_joint_desc joints[JOINTS];
    for (size_t j = 0; j < JOINTS; j++)
        joints[j] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
    qs_morph_desc morphs[MORPHS];
    qs_target_desc targets[MORPHS];
    for (uint32_t m = 0; m < MORPHS; m++) {
        morphs[m] = (qs_morph_desc){ sizeof *morphs, -1, "", 0, 0 };
        targets[m] = (qs_target_desc){ sizeof *targets, m, &a->moves[m][0]->x, &a->moves[m][1]->x, &a->moves[m][2]->x };
    }
    qs_mesh_desc meshes[2];
    for (size_t i = 0; i < 2; i++)
        meshes[i] = (qs_mesh_desc){ sizeof *meshes,
                                    -1,
                                    "",
                                    i ? VERTICES : 37,
                                    .positions = &plain[i].positions->x,
                                    .normals = &plain[i].normals->x,
                                    .tangents = s.given_tangents ? plain[i].tangents[0] : NULL,
                                    .weights_per_vertex = s.weights,
                                    .joints = a->joints,
                                    .weights = a->weights,
                                    .target_count = i && !baked ? MORPHS : 0,
                                    .targets = targets,
                                    .triangle_count = 1,
                                    .triangles = TRIANGLE };
    const qs_skin_desc skin = { sizeof skin, JOINTS, NULL, a->inverse_binds[0] };
    const qs_model_desc desc = { sizeof desc,
                                 .flags = QS_MODEL_Y_UP,
                                 .joint_count = JOINTS,
                                 .skin_count = 1,
                                 .morph_count = baked ? 0 : MORPHS,
                                 .mesh_count = 2,
                                 .joints = joints,
                                 .skins = &skin,
                                 .morphs = morphs,
                                 .meshes = meshes };
    qs_model *model = qs_model_build(&desc, opts, NULL);
    free(plain);
    assert_non_null(model);
    return model;
}

static vertex *skin(const qs_model *model, qs_skin_job job)
{
    qs_transform palette[JOINTS];
    uint64_t seed = 9;
    for (size_t j = 0; j < JOINTS; j++)
        palette[j] = (qs_transform){ qs_quat_exp(random_vector(&seed, 0.4)), random_vector(&seed, 1), 1.1f };
    vertex *out = calloc(qs_model_describe(model)->max_vertices, sizeof *out);
    job.palette = palette;
    job.positions = &out->position.x;
    job.normals = &out->normal.x;
    job.tangents = job.tangent_stride ? &out->tangent.x : NULL;
    job.position_stride = job.normal_stride = job.tangent_stride = sizeof *out;
    for (job.part = 0; job.part < job.part_count; job.part++)
        assert_true(qs_skin_model(model, &job, NULL));
    return out;
}

static void expect_same(const qs_model *model, const vertex *want, qs_skin_job job)
{
    vertex *got = skin(model, job);
    for (size_t v = 0; v < qs_model_describe(model)->max_vertices; v++) {
        assert_near(vec3_distance(got[v].position, want[v].position), 0, 1e-5);
        assert_near(vec3_distance(got[v].normal, want[v].normal), 0, 5e-4);
        if (job.tangent_stride) {
            assert_near(vec3_distance(got[v].tangent, want[v].tangent), 0, 5e-4);
            assert_near(got[v].sign, want[v].sign, 0);
        }
    }
    free(got);
}

static void every_kernel_adds_the_morphs(void **state)
{
    (void)state;
    const shape shapes[] = { { 4, false, true }, { 4, true, true }, { 30, true, true }, { MOST_WEIGHTS, true, true } };
    for (const shape *s = shapes; s < shapes + sizeof shapes / sizeof *shapes; s++) {
        qs_load_opts opts = QS_LOAD_DEFAULTS;
        qs_skin_job job = QS_SKIN_DEFAULTS;
        qs_model *baked = build(*s, true, NULL);
        vertex *want = skin(baked, job);
        job.morphs = AMOUNTS;
        for (uint32_t k = 0; (opts.kernel = qs_skin_kernel(k)); k++) {
            qs_model *model = build(*s, false, &opts);
            for (uint32_t variant = 0; variant < 8; variant++) {
                job.flags = variant & 1 ? QS_SKIN_FOLD : 0;
                job.part_count = variant & 2 ? 3 : 1;
                job.tangent_stride = variant & 4 ? sizeof(vertex) : 0;
                expect_same(model, want, job);
            }
            qs_model_free(model);
        }
        free(want);
        qs_model_free(baked);
    }
}

static void morphed_arrays_are_those_of_the_baked_mesh(void **state)
{
    (void)state;
    const shape s = { 4, true, true };
    qs_model *model = build(s, false, NULL), *baked = build(s, true, NULL);
    const qs_mesh *want = qs_model_mesh(baked, 1);
    static qs_weight weights[4 * VERTICES];
    static qs_vec3 positions[VERTICES], normals[VERTICES];
    static float tangents[4 * VERTICES];
    qs_morph_job job = { sizeof job, 1, AMOUNTS, weights, positions, normals, tangents };
    assert_true(qs_apply_morphs(model, &job, NULL));
    for (size_t w = 0; w < want->weight_count; w++)
        assert_near(vec3_distance(weights[w].position, want->weights[w].position), 0, 1e-5);
    for (size_t v = 0; v < VERTICES; v++) {
        assert_near(vec3_distance(positions[v], want->positions[v]), 0, 1e-5);
        assert_near(vec3_distance(normals[v], want->normals[v]), 0, 1e-5);
    }
    for (size_t i = 0; i < 4 * VERTICES; i++)
        assert_near(tangents[i], want->tangents[i], 1e-5);
    qs_error err;
    job.mesh = 2;
    assert_false(qs_apply_morphs(model, &job, &err));
    assert_contains(err.message, "no mesh 2");
    qs_model_free(model);
    qs_model_free(baked);
}

static void computed_tangents_stay_square_to_morphed_normals(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_TANGENTS;
    qs_model *model = build((shape){ 4, false, false }, false, &opts);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.morphs = (const float[MORPHS]){ 0, 1 };
    vertex *out = skin(model, job);
    for (size_t v = 0; v < RIGID_VERTICES; v++)
        assert_near(qs_dot(out[v].normal, out[v].tangent), 0, 1e-5);
    free(out);
    qs_model_free(model);
}

static bool append(void *user, const void *bytes, size_t size)
{
    qs_source *file = user;
    char *grown = realloc((void *)file->data, file->size + size);
    memcpy(grown + file->size, bytes, size);
    *file = (qs_source){ "copy", grown, file->size + size, NULL };
    return true;
}

static qs_model *reload(qs_source file)
{
    qs_model *model = qs_model_load(&file, 1, NULL, NULL);
    free((void *)file.data);
    assert_non_null(model);
    return model;
}

static void packing_and_exporting_keep_the_tangents_moves(void **state)
{
    (void)state;
    qs_model *model = build((shape){ 4, false, true }, false, NULL);
    qs_source packed = { 0 }, exported = { 0 };
    assert_true(qs_pack(model, NULL, (qs_sink){ append, &packed }, NULL));
    assert_true(qs_export_glb(model, NULL, (qs_sink){ append, &exported }, NULL, NULL));
    qs_model *models[] = { model, reload(packed), reload(exported) };
    static float tangents[3][4 * VERTICES];
    for (size_t i = 0; i < 3; i++) {
        assert_true(qs_apply_morphs(
            models[i], &(qs_morph_job){ sizeof(qs_morph_job), 1, AMOUNTS, .tangents = tangents[i] }, NULL));
        for (size_t k = 0; k < 4 * VERTICES; k++)
            assert_near(tangents[i][k], tangents[0][k], 4e-3);
        qs_model_free(models[i]);
    }
}

static void the_frozen_sample_turns_its_tangents(void **state)
{
    (void)state;
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    qs_model *model = qs_model_load(&(qs_source){ .path = "testdata/qsk/kite-tangents.qsk" }, 1, &opts, NULL);
    assert_non_null(model);
    float tangents[36][4];
    const qs_morph_job job = { sizeof job, 0, (const float[]){ 1, 1, 0, 0 }, .tangents = tangents[0] };
    assert_true(qs_apply_morphs(model, &job, NULL));
    assert_near(vec3_distance(*(qs_vec3 *)tangents[2], (qs_vec3){ 0.8944f, 0, 0.4472f }), 0, 2e-3);
    qs_model_free(model);
}

static void an_instance_keeps_no_copy_of_the_mesh(void **state)
{
    (void)state;
    counting_heap heap = { 0 };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.allocator = counting_allocator(&heap);
    qs_model *model = build((shape){ 30, false, true }, false, &opts);
    size_t before = heap.live_bytes;
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_true(heap.live_bytes - before < qs_model_mesh(model, 1)->weight_count * sizeof(qs_weight) / 2);
    assert_ptr_equal(qs_instance_draw(instance, 0)->weights, qs_model_mesh(model, 0)->weights);
    assert_null(qs_instance_draw(instance, 1)->weights);
    qs_instance_free(instance);
    qs_model_free(model);
}

static void a_job_without_an_instance_needs_a_palette(void **state)
{
    (void)state;
    qs_model *model = build((shape){ 4, false, false }, false, NULL);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = (float[3]){ 0 };
    qs_error err;
    assert_false(qs_skin_model(model, &job, &err));
    assert_contains(err.message, "needs a palette or matrices");
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_adds_the_morphs),
        cmocka_unit_test(morphed_arrays_are_those_of_the_baked_mesh),
        cmocka_unit_test(computed_tangents_stay_square_to_morphed_normals),
        cmocka_unit_test(packing_and_exporting_keep_the_tangents_moves),
        cmocka_unit_test(the_frozen_sample_turns_its_tangents),
        cmocka_unit_test(an_instance_keeps_no_copy_of_the_mesh),
        cmocka_unit_test(a_job_without_an_instance_needs_a_palette),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
