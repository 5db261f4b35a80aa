#include "support/support.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/measure/compiler.h"
#include "qskinbench/measure/yardstick.h"

static character creature;
static geometry whole;

static int load(void **state)
{
    (void)state;
    const qs_source sources[] = { { .path = "testdata/creature/creature.md5mesh" },
                                  { .path = "testdata/creature/walk.md5anim" } };
    qs_error err;
    if (!character_load(&creature, sources, 2, NULL, NULL, NULL, &err))
        return -1;
    whole = geometry_from_character(&creature);
    return 0;
}

static int unload(void **state)
{
    (void)state;
    geometry_release(&whole);
    character_release(&creature);
    return 0;
}

/* The same for any order of the triangles, and of a triangle's rotations. */
static uint64_t triangle_sum(const uint32_t *indices, size_t count, const uint32_t *sources)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t from = indices[i], to = indices[i % 3 == 2 ? i - 2 : i + 1];
        uint64_t edge = sources ? (uint64_t)sources[from] << 32 | sources[to] : (uint64_t)from << 32 | to;
        edge *= UINT64_C(0x9e3779b97f4a7c15);
        sum += edge ^ edge >> 29;
    }
    return sum;
}

static void check_batch(const layout *l, const batch *b)
{
    for (uint32_t i = b->indices.first; i < b->indices.first + b->indices.count; i++) {
        const geometry_vertex *source = &whole.vertices[l->vertex_sources[l->indices[i]]];
        assert_true(source->bind_count <= b->weights);
        for (int k = 0; k < 4; k++)
            assert_int_equal(l->joint_sources[b->part * l->part_joints + l->vertices[l->indices[i]].joints[k]],
                             source->joints[k]);
    }
}

static void splitting_keeps_every_triangle_and_its_joints(void **state)
{
    (void)state;
    const uint32_t budgets[] = { 12, 32, UINT32_MAX };
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        layout l;
        assert_true(layout_build(&l, &whole, (layout_options){ .triangles = true, .max_joints = budgets[i] }, NULL));
        assert_true(l.part_joints <= budgets[i]);
        assert_int_equal(l.part_count == 1, budgets[i] >= whole.joint_count);
        assert_int_equal(triangle_sum(l.indices, l.index_count, l.vertex_sources),
                         triangle_sum(whole.triangles, 3 * (size_t)whole.triangle_count, NULL));
        for (uint32_t b = 0; b < l.batch_count; b++)
            check_batch(&l, &l.batches[b]);
        layout_release(&l);
    }
    layout l;
    qs_error err;
    assert_false(layout_build(&l, &whole, (layout_options){ .max_joints = 2 }, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
}

static void a_sweep_has_the_shape_that_it_names(void **state)
{
    (void)state;
    const uint32_t axes[AXIS_COUNT] = { [AXIS_JOINTS] = 200, [AXIS_WEIGHTS] = 3, [AXIS_VERTICES] = 12000 };
    geometry s = geometry_reshaped(&whole, axes);
    uint32_t highest = 0;
    assert_int_equal(s.vertex_count, 12000);
    for (const geometry_vertex *v = s.vertices; v < s.vertices + s.vertex_count; v++) {
        assert_int_equal(v->bind_count, 3);
        assert_int_equal(v->weight_count, 3);
        assert_int_equal(v->weights[0] + v->weights[1] + v->weights[2], FULL_WEIGHT);
        highest = v->joints[0] > highest ? v->joints[0] : highest;
    }
    assert_in_range(highest, 150, 199);
    geometry_release(&s);
}

static void raise_gl_error_late(void *user, const row *r)
{
    (void)r;
    if (++*(int *)user == 3) /* the first timed frame, after the warm-up */
        glEnable(0);
}

static void a_gl_error_never_becomes_a_time(void **state)
{
    (void)state;
    static user_shaders none;
    device d = { .gl = qs_gl_create(NULL, NULL), .shaders = &none, .untuned = true };
    scene s = { .device = &d, .geometry = &whole };
    results plan = { 0 };
    row *r = results_add(&plan, "gpu/vertex/quat/ubo");
    qs_error err;
    timed_row *t = (timed_row *)gpu_row_open(&s, r, (workload){ 2, 3 }, &err);
    assert_near(t->items, 6.0 * whole.vertex_count, 0);
    assert_memory_not_equal(s.poses, s.poses + whole.joint_count, whole.joint_count * sizeof *s.poses);

    int calls = 0;
    rounds how = { .row_seconds = 1e-4, .starting = raise_gl_error_late, .user = &calls };
    assert_false(time_in_rounds(&t, 1, &how, &err));
    assert_contains(err.message, "GL error");
    assert_int_equal(r->sample_count, 0);
    assert_true(time_in_rounds(&t, 1, &how, &err));
    assert_int_equal(r->sample_count, 1);

    t->close(t);
    scene_release(&s);
    device_forget_programs(&d, NULL);
    qs_gl_free(d.gl);
    results_release(&plan);
}

/* The buffer is made to seem small, since filling the real one would take long on a software renderer. */
static void a_frame_may_outgrow_the_output_buffer(void **state)
{
    (void)state;
    static user_shaders none;
    device d = { .gl = qs_gl_create(NULL, NULL), .shaders = &none, .untuned = true };
    scene s = { .device = &d, .geometry = &whole };
    results plan = { 0 };
    row *r = results_add(&plan, "gpu/feedback/quat/ubo");
    qs_error err;
    uint32_t most_copies = (uint32_t)max_output_vertices(&whole) / whole.vertex_count;
    assert_null(gpu_row_open(&s, r, (workload){ 1, most_copies + 1 }, &err));
    assert_int_equal(err.code, QS_ERR_UNSUPPORTED);
    gpu_row *t = gpu_row_open(&s, r, (workload){ 5, most_copies }, &err);
    assert_non_null(t);
    assert_int_equal(s.output_bytes, MAX_OUTPUT_BYTES);

    t->size.copies = 2;
    s.output_bytes = 0;
    scene_need_output(&s, 3 * (size_t)whole.vertex_count * output_vertex_bytes(&whole));
    GLuint query, written = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
    gpu_row_submit(t);
    glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &written);
    assert_true(t->base.succeeded(&t->base, &err));
    assert_int_equal(written, 5 * 2 * whole.vertex_count);

    t->base.close(&t->base);
    scene_release(&s);
    device_forget_programs(&d, NULL);
    qs_gl_free(d.gl);
    results_release(&plan);
}

typedef struct made_up_row {
    timed_row base;
    double timer_share;
} made_up_row;

static void do_nothing(timed_row *t)
{
    (void)t;
}

static bool always_succeed(timed_row *t, qs_error *err)
{
    (void)t;
    (void)err;
    return true;
}

/* Far off while the GPU is cold, and a set share of the wall clock after the rounds. */
static double made_up_timer(timed_row *t)
{
    double real_time = t->row->samples[0].real_time;
    return real_time > 0 ? real_time * ((made_up_row *)t)->timer_share : 1e30;
}

static void a_gpu_timer_is_read_when_warm_and_kept_only_if_it_agrees(void **state)
{
    (void)state;
    const double shares[][2] = { { 0.9, 0.9 }, { 0.5, 0 }, { 1.5, 0 } };
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        results plan = { 0 };
        row *r = results_add(&plan, "gpu/vertex/quat/ubo");
        made_up_row made = { { r, 1, .frame = do_nothing, .succeeded = always_succeed,
                               .frame_on_gpu_timer = made_up_timer },
                             shares[i][0] };
        assert_true(time_in_rounds((timed_row *[]){ &made.base }, 1, &(rounds){ .row_seconds = 1e-6 }, NULL));
        assert_near(r->samples[0].gpu_time / r->samples[0].real_time, shares[i][1], 1e-12);
        results_release(&plan);
    }
}

typedef struct compiling_row {
    timed_row base;
    pthread_t compiler;
    atomic_bool compiled;
    uint32_t early_frames, frames;
} compiling_row;

static void *compile_for_a_while(void *user)
{
    for (double start = process_clock(); process_clock() < start + 60e6;)
        continue;
    ((compiling_row *)user)->compiled = true;
    return NULL;
}

static void draw_while_compiling(timed_row *t)
{
    compiling_row *c = (compiling_row *)t;
    c->early_frames += !c->compiled;
    if (c->frames++ == 0)
        pthread_create(&c->compiler, NULL, compile_for_a_while, c);
}

static void no_frame_is_timed_while_the_driver_compiles(void **state)
{
    (void)state;
    results plan = { 0 };
    compiling_row c = { .base = { results_add(&plan, "gpu/vertex/quat/ubo"), 1, .frame = draw_while_compiling,
                                  .succeeded = always_succeed } };
    rounds how = { .row_seconds = 1e-6, .patience = 100 };
    assert_true(time_in_rounds((timed_row *[]){ &c.base }, 1, &how, NULL));
    pthread_join(c.compiler, NULL);
    assert_int_equal(c.early_frames, 1);
    assert_false(how.unsettled);
    results_release(&plan);
}

/* What the geometry says of the pixels is held against what the device draws, in one page and in several. */
static void a_triangle_has_a_few_pixels_in_any_crowd(void **state)
{
    (void)state;
    static user_shaders none;
    device d = { .gl = qs_gl_create(NULL, NULL), .shaders = &none, .untuned = true };
    scene s = { .device = &d, .geometry = &whole };
    crowd few = crowd_shaded(&s, 4), many = crowd_shaded(&s, 100000);
    assert_near(few.triangles_per_pixel, 0.25, 0.01);
    assert_near(many.triangles_per_pixel, few.triangles_per_pixel, 0);
    assert_int_equal(many.side / many.columns, few.side / few.columns);
    assert_in_range(many.side, 1024, 4096);

    results plan = { 0 };
    qs_error err;
    gpu_row *t = gpu_row_open(&s, results_add(&plan, "gpu/frame/quat/ubo"), (workload){ 9, 1 }, &err);
    for (int paged = 0; paged < 2; paged++) {
        GLuint query, pixels = 0;
        t->crowd = paged ? few : t->crowd;
        for (size_t i = 0; i < COUNT_OF(t->programs); i++)
            if (t->programs[i].handle)
                crowd_aim(&t->crowd, &whole, t->programs[i].handle);
        glGenQueries(1, &query);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        gpu_row_submit(t);
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &pixels);
        assert_in_range(pixels, 2 * 9 * whole.triangle_count, 4 * 9 * whole.triangle_count); /* some are hidden */
    }
    t->base.close(&t->base);
    scene_release(&s);
    device_forget_programs(&d, NULL);
    qs_gl_free(d.gl);
    results_release(&plan);
}

static void each_compilers_statistics_are_read(void **state)
{
    (void)state;
    const char *amd =
        "Shader Stats: SGPRS: 40 VGPRS: 56 Code Size: 980 LDS: 0 Scratch: 0 Max Waves: 8 Spilled SGPRs: 1 "
        "Spilled VGPRs: 2 PrivMem VGPRs: 0 DivergentLoop: 0 (VS, W32)";
    const char *nvidia = "type: 5, local: 0, shared: 0, gpr: 41, inst: 251, bytes: 2680, cached: 7192";
    const char *intel = "VS SIMD8 shader: 212 inst, 0 loops, 1890 cycles, 2:5 spills:fills, 9 sends, scheduled with "
                        "mode top-down, Promoted 0 constants, compacted 3392 to 2704 bytes.\n";
    compiler_output found;
    assert_true(read_compiler_message(intel, false, &found));
    assert_memory_equal(&found, (&(compiler_output){ 0, 0, 2, 212, 2704, 0 }), sizeof found);
    assert_false(read_compiler_message(intel, true, &found));
    assert_true(read_compiler_message(amd, false, &found));
    assert_memory_equal(&found, (&(compiler_output){ 56, 40, 3, 0, 980, 8 }), sizeof found);
    assert_true(read_compiler_message(nvidia, true, &found));
    assert_memory_equal(&found, (&(compiler_output){ 41, 0, 0, 251, 2680, 0 }), sizeof found);
    assert_false(read_compiler_message(amd, true, &found));
    assert_false(read_compiler_message(nvidia, false, &found));
    assert_false(read_compiler_message("GL_INVALID_ENUM in glEnable", false, &found));
}

static void each_vendors_log_gives_the_line_or_the_interface(void **state)
{
    (void)state;
    const struct {
        const char *log;
        uint32_t line;
    } cases[] = { { "0:3(1): warning: `a' used uninitialized 0:27(16): error: `oops' undeclared", 27 },
                  { "1(4) : warning C7050: \"a\" might be used 1(27) : error C1503: undefined variable \"oops\"", 27 },
                  { "ERROR: 1:27: 'oops' : undeclared identifier", 27 },
                  { "2(14) : error C1115: unable to find compatible overloaded function \"qs_skin(vec3)\"", 0 } };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        qs_error err = { 0 };
        SET_TEXT(err.message, "%s", cases[i].log);
        blame_shader(&(technique){ .base = qs_gl_find_technique("quat"), .path = "mine.glsl" }, &err);
        assert_int_equal(err.line, cases[i].line);
        assert_contains(err.message, cases[i].line ? cases[i].log : "ivec4 joints, vec4 weights");
    }
}

/* OpenGL 3.3 reads the normal's bytes 127, 0, 0 as (2c + 1) / 255. */
static void the_yardstick_takes_either_reading_of_a_signed_byte(void **state)
{
    (void)state;
    static row r;
    qs_error err;
    const float zeros[] = { 0, 1 / 255.0f, 2 / 255.0f };
    for (size_t i = 0; i < COUNT_OF(zeros); i++) {
        float z = zeros[i], length = sqrtf(1 + 2 * z * z);
        const float first[6] = { 30, 0, 0, (0.8f - 0.6f * z) / length, (0.6f + 0.8f * z) / length, z / length };
        assert_int_equal(sheet_check(first, 1, &r, &err), i < 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_keeps_every_triangle_and_its_joints),
        cmocka_unit_test(a_sweep_has_the_shape_that_it_names),
        cmocka_unit_test(the_yardstick_takes_either_reading_of_a_signed_byte),
        cmocka_unit_test(a_gl_error_never_becomes_a_time),
        cmocka_unit_test(a_frame_may_outgrow_the_output_buffer),
        cmocka_unit_test(a_gpu_timer_is_read_when_warm_and_kept_only_if_it_agrees),
        cmocka_unit_test(no_frame_is_timed_while_the_driver_compiles),
        cmocka_unit_test(a_triangle_has_a_few_pixels_in_any_crowd),
        cmocka_unit_test(each_compilers_statistics_are_read),
        cmocka_unit_test(each_vendors_log_gives_the_line_or_the_interface),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
