/* qs_mesh_buffers and its kin, read back as a vertex shader would read them. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/qskin.h"
#include "support/support.h"

typedef struct buffers {
    qs_buffer_layout layout;
    qs_buffers_job job;
} buffers;

static buffers write_buffers(const qs_model *model, const qs_mesh *mesh, uint32_t flags)
{
    buffers b = { .job = QS_BUFFERS_DEFAULTS };
    b.job.flags = flags;
    assert_true(qs_mesh_buffers(model, mesh, &b.job, &b.layout, NULL));
    b.job.vertices = malloc((b.job.vertex_capacity = b.layout.vertex_bytes) + 1);
    b.job.indices = malloc((b.job.index_capacity = b.layout.index_bytes) + 1);
    b.job.deltas = malloc((b.job.delta_capacity = b.layout.delta_bytes) + 1);
    assert_true(qs_mesh_buffers(model, mesh, &b.job, NULL, NULL));
    /* The vertices are the same when they are asked for alone. */
    const qs_buffers_job alone = { sizeof alone, flags, malloc(b.layout.vertex_bytes + 1),
                                   .vertex_capacity = b.layout.vertex_bytes };
    assert_true(qs_mesh_buffers(model, mesh, &alone, NULL, NULL));
    assert_memory_equal(alone.vertices, b.job.vertices, b.layout.vertex_bytes);
    free(alone.vertices);
    return b;
}

static void release(buffers *b)
{
    free(b->job.vertices);
    free(b->job.indices);
    free(b->job.deltas);
}

static double fetch(const buffers *b, size_t vertex, int attribute, size_t component)
{
    qs_attribute a = b->layout.attributes[attribute];
    const void *at = (const char *)b->job.vertices + vertex * b->layout.stride + a.offset;
    assert_true(component < a.components);
    switch (a.type) {
    case QS_TYPE_FLOAT32:
        return ((const float *)at)[component];
    case QS_TYPE_SNORM16:
        return ((const int16_t *)at)[component] / 32767.0;
    case QS_TYPE_UNORM16:
        return ((const uint16_t *)at)[component] / 65535.0;
    case QS_TYPE_UINT8:
        return ((const uint8_t *)at)[component];
    case QS_TYPE_UINT16:
        return ((const uint16_t *)at)[component];
    default:
        return ((const uint32_t *)at)[component];
    }
}

/* Morphs and then skins a vertex, with a palette of 4x4 matrices. */
static qs_vec3 shade(const buffers *b, size_t vertex, const float *columns, const float *morphs)
{
    double p[4] = { 0, 0, 0, 1 }, out[3] = { 0 };
    size_t first = (size_t)fetch(b, vertex, QS_ATTRIBUTE_MORPHS, 0);
    for (size_t axis = 0; axis < 3; axis++) {
        p[axis] = fetch(b, vertex, QS_ATTRIBUTE_POSITION, axis);
        for (size_t i = first; i < first + (size_t)fetch(b, vertex, QS_ATTRIBUTE_MORPHS, 1); i++) {
            const float *delta = (const float *)b->job.deltas + i * b->layout.delta_size / sizeof(float);
            p[axis] += morphs[(size_t)delta[3]] * delta[axis];
        }
    }
    for (size_t i = 0; i < 4; i++)
        for (size_t k = 0; k < 16; k++)
            if (k % 4 < 3)
                out[k % 4] += fetch(b, vertex, QS_ATTRIBUTE_WEIGHTS, i) * p[k / 4] *
                              columns[16 * (size_t)fetch(b, vertex, QS_ATTRIBUTE_JOINTS, i) + k];
    return (qs_vec3){ (float)out[0], (float)out[1], (float)out[2] };
}

/* The worst distance from qs_skin, over the diagonal. */
static double recipe_error(const qs_model *model, int32_t clip, double time)
{
    const qs_model_info *info = qs_model_describe(model);
    qs_instance *instance = qs_instance_create(model, NULL);
    qs_vec3 *want = calloc(info->max_vertices, sizeof *want);
    float *columns = calloc(info->joint_count, 64);
    qs_skin_job job = QS_SKIN_DEFAULTS;
    job.positions = &want->x;
    assert_true(qs_instance_pose(instance, clip, time, 0, NULL) && qs_skin(instance, &job, NULL));
    assert_true(
        qs_instance_write_palette(instance, qs_find_technique("mat4"), 0, columns, 64UL * info->joint_count, NULL));
    double worst = 0;
    for (uint32_t m = 0, first = 0; m < info->mesh_count; first += qs_model_mesh(model, m++)->vertex_count) {
        buffers b = write_buffers(model, qs_model_mesh(model, m), QS_BUFFERS_MORPHS);
        for (size_t v = 0; v < b.layout.vertex_count; v++)
            worst = fmax(worst, vec3_distance(shade(&b, v, columns, qs_instance_morphs(instance)), want[first + v]));
        release(&b);
    }
    free(columns);
    free(want);
    qs_instance_free(instance);
    return worst / info->diagonal;
}

static qs_model *load(const char *path, const char *clip, uint32_t flags)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH | flags;
    qs_model *model = qs_model_load((qs_source[]){ { .path = path }, { .path = clip } }, clip ? 2 : 1, &opts, NULL);
    assert_non_null(model);
    return model;
}

static const qs_vec3 corners[] = { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 } };
static const qs_mesh triangle = {
    .vertex_count = 3,
    .triangle_count = 1,
    .weight_count = 7,
    .positions = corners,
    .normals = (const qs_vec3[]){ { 0, -1, 0 }, { 0.6f, 0, 0.8f }, { 1, 0, 0 } },
    .uvs = (const float[]){ 0.25f, -7, 0, 0, 0, 0 },
    .triangles = (const uint32_t[]){ 0, 1, 2 },
    .weight_starts = (const uint32_t[]){ 0, 5, 6, 7 },
    .weights = (const qs_weight[]){ { .weight = 0.1f },
                                    { .weight = 0.3f },
                                    { .weight = 0.2f },
                                    { .weight = 0.25f },
                                    { .weight = 0.15f },
                                    { .weight = 1 },
                                    { .weight = 1 } },
    .weight_joints = (const uint32_t[]){ 1, 300, 3, 4, 5, 6, 7 },
    .tangents = (const float[]){ 1, 0, 0, -1, 0, 1, 0, 1, 0, 1, 0, 1 },
    .colors = (const float[]){ 2, 0.5f, -1, 1, 0, 0, 0, 0, 0, 0, 0, 0 },
};

static void a_vertex_has_the_documented_bytes(void **state)
{
    (void)state;
    const struct {
        float position[3];
        int16_t normal[4];
        uint16_t weights[4], joints[4];
        int16_t tangent[4];
        float uv[2];
        uint16_t color[4];
        uint32_t morphs[2];
    } want = { { 1, 2, 3 },
               { 0, -32767, 0, 0 },
               { 21846, 18204, 14563, 10922 },
               { 300, 4, 3, 5 },
               { 32767, 0, 0, -32767 },
               { 0.25f, -7 },
               { 65535, 32768, 0, 65535 },
               { 0, 0 } };
    buffers b = write_buffers(NULL, &triangle, QS_BUFFERS_TANGENTS | QS_BUFFERS_COLORS | QS_BUFFERS_MORPHS);
    assert_int_equal(b.layout.stride, sizeof want);
    assert_memory_equal(b.job.vertices, &want, 20);
    for (size_t i = 0; i < 4; i++)
        assert_near(fetch(&b, 0, QS_ATTRIBUTE_WEIGHTS, i) * 65535, want.weights[i], 1.01);
    const uint16_t *weights = (const uint16_t *)b.job.vertices + 10;
    assert_int_equal(weights[0] + weights[1] + weights[2] + weights[3], 65535);
    assert_memory_equal((char *)b.job.vertices + 28, (const char *)&want + 28, sizeof want - 28);
    assert_memory_equal(b.job.indices, ((uint16_t[]){ 0, 2, 1 }), 6);
    release(&b);

    b = write_buffers(NULL, &triangle, QS_BUFFERS_CLOCKWISE | QS_BUFFERS_WIDE_INDICES | QS_BUFFERS_EXACT);
    assert_memory_equal(b.job.indices, ((uint32_t[]){ 0, 1, 2 }), 12);
    assert_true(fetch(&b, 1, QS_ATTRIBUTE_JOINTS, 0) == 5 && fetch(&b, 1, QS_ATTRIBUTE_JOINTS, 1) == 1);
    assert_int_equal(b.layout.attributes[QS_ATTRIBUTE_WEIGHTS].components, 0);
    release(&b);
}

static void the_layout_is_as_small_as_the_model_allows(void **state)
{
    (void)state;
    qs_model *model = load("testdata/gltf/hero.glb", NULL, 0);
    static const uint32_t flags[] = { 0, QS_BUFFERS_NO_UVS, QS_BUFFERS_WIDE_JOINTS }, strides[] = { 40, 32, 44 };
    qs_buffers_job job = QS_BUFFERS_DEFAULTS;
    qs_buffer_layout layout;
    for (size_t i = 0; i < 3; i++) {
        job.flags = flags[i];
        assert_true(qs_mesh_buffers(model, qs_model_mesh(model, 0), &job, &layout, NULL));
        assert_true(layout.stride == strides[i] && layout.index_size == 2);
    }
    qs_mesh large = triangle;
    for (large.vertex_count = 65535; large.vertex_count <= 65536; large.vertex_count++) {
        assert_true(qs_mesh_buffers(NULL, &large, NULL, &layout, NULL));
        assert_int_equal(layout.index_size, large.vertex_count == 65535 ? 2 : 4);
    }
    qs_model_free(model);
}

static void joints_take_sixteen_bits_from_the_257th_on(void **state)
{
    (void)state;
    static qs_joint_desc joints[257];
    for (size_t i = 0; i < 257; i++)
        joints[i] = (qs_joint_desc)QS_JOINT_DESC_DEFAULTS;
    const qs_mesh_desc mesh = {
        sizeof mesh, -1, .vertex_count = 3, .positions = &corners->x, .skin = -1, .joint = 255
    };
    for (uint32_t count = 256; count <= 257; count++) {
        const qs_model_desc desc = { sizeof desc, .joint_count = count, .mesh_count = 1, .joints = joints,
                                     .meshes = &mesh };
        qs_model *model = qs_model_build(&desc, NULL, NULL);
        buffers b = write_buffers(model, qs_model_mesh(model, 0), 0);
        assert_int_equal(b.layout.attributes[QS_ATTRIBUTE_JOINTS].type, count == 256 ? QS_TYPE_UINT8 : QS_TYPE_UINT16);
        assert_near(fetch(&b, 2, QS_ATTRIBUTE_JOINTS, 0), 255, 0);
        release(&b);
        qs_model_free(model);
    }
}

static void wrong_calls_are_refused_with_their_cause(void **state)
{
    (void)state;
    qs_model *model = load("testdata/creature/creature.md5mesh", NULL, 0);
    qs_model *planar = load("testdata/spine/angler.json", NULL, 0);
    qs_error err;
    float room[64];
    const qs_buffers_job small = { sizeof small, .vertices = room, .vertex_capacity = 3 * 44 - 1 };
    const qs_buffers_job tangents = { sizeof tangents, .flags = QS_BUFFERS_TANGENTS };
    const qs_buffers_job unknown = { sizeof unknown, .flags = 1 << 20 };
    const struct {
        const qs_model *model;
        const qs_mesh *mesh;
        const qs_buffers_job *job;
        const char *cause;
    } calls[] = { { NULL, &triangle, &small, "take 132 bytes" },
                  { NULL, &triangle, &unknown, "unknown" },
                  { model, &triangle, NULL, "not one of this model's" },
                  { model, qs_model_mesh(model, 99), NULL, "no such mesh" },
                  { model, qs_model_mesh(model, 0), &tangents, "QS_LOAD_TANGENTS" },
                  { planar, qs_model_mesh(planar, 0), NULL, "no bind pose" } };
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        assert_false(qs_mesh_buffers(calls[i].model, calls[i].mesh, calls[i].job, NULL, &err));
        assert_contains(err.message, calls[i].cause);
    }
    qs_instance *instance = qs_instance_create(model, NULL);
    assert_false(qs_instance_write_palette(instance, qs_find_technique("quat"), 0, room, sizeof room, &err));
    assert_contains(err.message, "has room for 256");
    assert_false(qs_instance_write_palette(instance, qs_find_technique("euler"), 0, room, sizeof room, &err));
    assert_contains(err.message, "no such technique");
    qs_instance_free(instance);
    qs_model_free(planar);
    qs_model_free(model);
}

static void a_morphed_character_comes_out_as_on_the_cpu(void **state)
{
    (void)state;
    qs_model *model = load("testdata/gltf/hero.glb", NULL, 0);
    assert_true(qs_model_describe(model)->morph_count > 0);
    for (int32_t clip = QS_REST; clip < (int32_t)qs_model_describe(model)->clip_count; clip++)
        for (int tenths = 1; tenths < 10; tenths += 2)
            assert_near(recipe_error(model, clip, tenths / 10.0), 0, 1e-5);
    qs_model_free(model);
}

/* Its inverse binds undo a stretch, and differ between its two skins. */
static void matrices_are_exact_for_a_model_that_was_bound_while_stretched(void **state)
{
    (void)state;
    qs_model *model = load("testdata/qsk/kite.gltf", NULL, 0);
    qs_model *fewest = load("testdata/qsk/kite.gltf", NULL, QS_LOAD_FEWEST_JOINTS);
    for (int32_t clip = QS_REST; clip < 2; clip++)
        assert_near(recipe_error(model, clip, 0.6), 0, 1e-5);
    assert_true(recipe_error(fewest, 0, 0.6) > 1e-3);
    qs_model_free(fewest);
    qs_model_free(model);
}

/* The weights of this MD5 model do not agree on their positions. */
static void the_reported_loss_is_the_one_that_a_shader_shows(void **state)
{
    (void)state;
    qs_model *model = load("testdata/qsk/default.qsk", NULL, 0);
    qs_weight_loss loss = { 0 };
    assert_true(qs_model_measure_four_weights(model, &loss, NULL));
    assert_true(loss.error > 1e-4);
    assert_near(recipe_error(model, loss.clip, loss.time), loss.error, 1e-5);
    for (int32_t clip = QS_REST; clip < (int32_t)qs_model_describe(model)->clip_count; clip++)
        assert_true(recipe_error(model, clip, 0) < loss.error + 1e-5);
    qs_model_free(model);

    model = load("testdata/gltf/hero.glb", NULL, 0);
    assert_true(qs_model_measure_four_weights(model, &loss, NULL));
    assert_true(loss.error == 0 && loss.cut_vertices == 0 && loss.dropped_weight == 0);
    qs_model_free(model);
}

/* One strip on two joints, three times. The second and third skins bind the elbow a unit further out than the first.
 * With QS_LOAD_STRETCH the shoulder is stretched, and the elbow's inverse binds are sheared. */
static qs_model *build_three_skins(uint32_t flags, uint32_t moved_joint, qs_error *err)
{
    static const float positions[] = { 0, 0, 0, 1, 1, 0, 0, 2, 0 }, weights[] = { 1, 0, 0.5f, 0.5f, 0, 1 };
    static const float times[] = { 0, 1 }, turns[] = { 0, 0, 0, 1, 0, 0, 1, 1 };
    static const uint32_t slots[] = { 0, 1, 0, 1, 0, 1 }, corners_in_order[] = { 0, 1, 2 };
    float binds[3][32];
    qs_skin_desc skins[3];
    qs_mesh_desc meshes[3];
    for (int32_t i = 0; i < 3; i++) {
        for (size_t k = 0; k < 32; k++)
            binds[i][k] = k % 16 % 5 == 0;
        binds[i][16 + 13] = i ? -2 : -1;
        binds[i][16 + 4] = flags & QS_LOAD_STRETCH ? 0.4f : 0;
        skins[i] = (qs_skin_desc){ sizeof *skins, 2, NULL, binds[i] };
        meshes[i] = (qs_mesh_desc){ sizeof *meshes,
                                    -1,
                                    .vertex_count = 3,
                                    .triangle_count = 1,
                                    .positions = positions,
                                    .triangles = corners_in_order,
                                    .skin = i,
                                    .weights_per_vertex = 2,
                                    .joints = slots,
                                    .weights = weights };
    }
    qs_joint_desc joints[2] = { QS_JOINT_DESC_DEFAULTS, QS_JOINT_DESC_DEFAULTS };
    joints[0].scale.x = flags & QS_LOAD_STRETCH ? 1.5f : 1;
    joints[1].parent = 0;
    joints[1].translation.y = 1;
    const qs_channel_desc bend = { sizeof bend, moved_joint, QS_CHANNEL_ROTATION, QS_KEYS_LINEAR, 2, 0, times, turns };
    const qs_clip_desc clip = { sizeof clip, 1, &bend, "bend", 0 };
    const qs_model_desc desc = {
        sizeof desc,     QS_MODEL_Y_UP,    .joint_count = 2, .skin_count = 3,  .mesh_count = 3,
        .clip_count = 1, .joints = joints, .skins = skins,   .meshes = meshes, .clips = &clip
    };
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = flags;
    return qs_model_build(&desc, &opts, err);
}

static bool append(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, file) == size;
}

static qs_model *repack(const qs_model *model, uint16_t vertex_form)
{
    char *bytes;
    size_t size;
    FILE *file = open_memstream(&bytes, &size);
    qs_pack_opts opts = QS_PACK_DEFAULTS;
    opts.vertex_form = vertex_form;
    assert_true(qs_pack(model, &opts, (qs_sink){ append, file }, NULL));
    fclose(file);
    qs_model *packed = qs_model_load_packed(&(qs_source){ "packed", bytes, size, NULL }, 1, NULL, NULL);
    free(bytes);
    return packed;
}

static void skins_that_bind_a_joint_differently_each_get_a_palette_entry(void **state)
{
    (void)state;
    qs_model *built = build_three_skins(0, 1, NULL);
    qs_model *models[] = { built, repack(built, QS_VERTEX_EXACT), repack(built, QS_VERTEX_BIND4) };
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(qs_model_describe(models[i])->joint_count, 3);
        assert_int_equal(qs_model_joint(models[i], 2)->parent, 1);
        /* Half of (1, 1, 0) stays, and half goes to (1, -1, 0) in the elbow's space, which the clip takes to (1, 2, 0).
         */
        qs_instance *instance = qs_instance_create(models[i], NULL);
        float columns[3 * 16];
        assert_true(qs_instance_pose(instance, 0, 1, 0, NULL) &&
                    qs_instance_write_palette(instance, qs_find_technique("mat4"), 0, columns, sizeof columns, NULL));
        buffers b = write_buffers(models[i], qs_model_mesh(models[i], 2), QS_BUFFERS_MORPHS);
        assert_near(vec3_distance(shade(&b, 1, columns, NULL), (qs_vec3){ 1, 1.5f, 0 }), 0, i ? 3e-4 : 2e-5);
        release(&b);
        qs_instance_free(instance);
        qs_model_free(models[i]);
    }

    qs_model *sheared = build_three_skins(QS_LOAD_STRETCH, 1, NULL);
    assert_int_equal(qs_model_describe(sheared)->joint_count, 4);
    assert_near(recipe_error(sheared, 0, 1), 0, 1e-5);
    qs_model_free(sheared);

    qs_model *fewest = build_three_skins(QS_LOAD_FEWEST_JOINTS, 1, NULL);
    qs_weight_loss loss = { 0 };
    assert_true(qs_model_describe(fewest)->joint_count == 2 && qs_model_measure_four_weights(fewest, &loss, NULL));
    assert_near(loss.error * qs_model_describe(fewest)->diagonal, sqrt(2) / 4, 1e-5);
    qs_model_free(fewest);
    qs_error err;
    assert_null(build_three_skins(0, 2, &err));
    assert_contains(err.message, "moves joint 2, but there are 2");
}

static void only_a_shader_that_expects_mirrors_is_given_folded_ones(void **state)
{
    (void)state;
    qs_model *model = load("testdata/gltf/hero.glb", NULL, 0);
    qs_instance *instance = qs_instance_create(model, NULL);
    uint32_t count = qs_model_describe(model)->joint_count;
    qs_transform *locals = calloc(2 * (size_t)count, sizeof *locals), *out = locals + count;
    assert_false(qs_instance_mirrors(instance));
    const qs_sample_job rest = { sizeof rest, QS_REST, .out = { .locals = locals } };
    assert_true(qs_sample(model, &rest, NULL));
    locals[count - 1].scale *= -1;
    assert_true(qs_instance_set_pose(instance, &rest.out, NULL) && qs_instance_mirrors(instance));
    const qs_technique *fold = qs_find_technique("quat-fold");
    qs_error err;
    assert_false(qs_instance_write_palette(instance, fold, 0, out, count * sizeof *out, &err));
    assert_contains(err.message, "QS_MIRRORS");
    assert_true(qs_instance_write_palette(instance, fold, QS_PALETTE_MIRRORS, out, count * sizeof *out, NULL));
    assert_true(out[count - 1].rotation.w < 0 && out[0].rotation.w >= 0);
    assert_true(qs_instance_write_palette(instance, qs_find_technique("quat"), 0, out, count * sizeof *out, NULL));
    free(locals);
    qs_instance_free(instance);
    qs_model_free(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vertex_has_the_documented_bytes),
        cmocka_unit_test(the_layout_is_as_small_as_the_model_allows),
        cmocka_unit_test(joints_take_sixteen_bits_from_the_257th_on),
        cmocka_unit_test(wrong_calls_are_refused_with_their_cause),
        cmocka_unit_test(a_morphed_character_comes_out_as_on_the_cpu),
        cmocka_unit_test(matrices_are_exact_for_a_model_that_was_bound_while_stretched),
        cmocka_unit_test(the_reported_loss_is_the_one_that_a_shader_shows),
        cmocka_unit_test(skins_that_bind_a_joint_differently_each_get_a_palette_entry),
        cmocka_unit_test(only_a_shader_that_expects_mirrors_is_given_folded_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
