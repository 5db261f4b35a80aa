#include "support/support.h"

#include <epoxy/gl.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "qskin/vulkan.h"
#include "qskinbench/measure/gpu_row.h"

static character creature;
static geometry whole;

/* It is never freed, so that the Vulkan driver stays loaded, and the few blocks that it keeps do not look like leaks.
 */
static qs_vk *volatile vulkan;

static int load(void **state)
{
    (void)state;
    vulkan = qs_vk_create(NULL, NULL);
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
        const uint8_t *joints = (const uint8_t *)l->vertices + (size_t)l->indices[i] * l->format.stride +
                                l->format.attributes[QS_ATTRIBUTE_JOINTS].offset;
        /* Equal weights may change places. */
        for (uint32_t k = 0; k < source->bind_count; k++) {
            bool found = false;
            for (uint32_t place = 0; place < source->bind_count; place++)
                found |= l->joint_sources[b->part * l->part_joints + joints[place]] == source->joints[k];
            assert_true(found);
        }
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
    layout_release(&l);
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
    if (++*(int *)user == 2) /* the first timed frame, after the warm-up */
        glEnable(0);
}

typedef struct bench {
    device device;
    scene scene;
    results plan;
    qs_error err;
} bench;

static void bench_open(bench *b, int32_t api)
{
    static user_shaders none;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = api;
    *b = (bench){ .device = { .shaders = &none }, .scene = { .device = &b->device, .geometry = &whole } };
    if (!device_open(&b->device, NULL, &opts, &b->err))
        fail_msg("%s", b->err.message);
}

static gpu_row *bench_row(bench *b, const char *name, workload size)
{
    return gpu_row_open(&b->scene, results_add(&b->plan, name), size, &b->err);
}

static void bench_close(bench *b)
{
    scene_release(&b->scene);
    device_close(&b->device);
    results_release(&b->plan);
}

static void a_gl_error_never_becomes_a_time(void **state)
{
    (void)state;
    bench b;
    bench_open(&b, QS_GL_OPENGL);
    timed_row *t = (timed_row *)bench_row(&b, "gpu/vertex/quat/ubo", (workload){ 2, 3, 0 });
    assert_near(t->items, 6.0 * whole.vertex_count, 0);
    assert_memory_not_equal(pose_of(&b.scene, 0, false), pose_of(&b.scene, 1, false),
                            whole.joint_count * sizeof(qs_transform));

    int calls = 0;
    rounds how = { .row_seconds = 1e-4, .starting = raise_gl_error_late, .user = &calls };
    assert_false(time_in_rounds(&t, 1, &how, &b.err));
    assert_contains(b.err.message, "GL error");
    assert_int_equal(t->row->sample_count, 0);
    assert_true(time_in_rounds(&t, 1, &how, &b.err));
    assert_int_equal(t->row->sample_count, 1);
    t->close(t);
    bench_close(&b);
}

static void a_frame_may_outgrow_the_output_buffer(void **state)
{
    (void)state;
    bench b;
    bench_open(&b, QS_GL_OPENGL);
    uint32_t most_copies = (uint32_t)max_output_vertices(&whole) / whole.vertex_count;
    assert_null(bench_row(&b, "gpu/feedback/quat/ubo", (workload){ 1, most_copies + 1, 0 }));
    assert_int_equal(b.err.code, QS_ERR_UNSUPPORTED);
    gpu_row *t = bench_row(&b, "gpu/feedback/quat/ssbo", (workload){ 5, most_copies, 0 });
    size_t written = 0;
    FOR_ITEMS (const draw_call, draw, t->frame.passes->draws, t->frame.passes->draw_count) {
        size_t count = (size_t)draw->constants.vertex_count * draw->instances;
        assert_true((draw->constants.output + count) * output_vertex_bytes(&whole) <= MAX_OUTPUT_BYTES);
        written += count;
    }
    assert_int_equal(written, 5 * (size_t)most_copies * whole.vertex_count);
    t->base.close(&t->base);
    bench_close(&b);
}

/* The copies of each character must find its palette, and repeats must change nothing. */
static void a_crowd_in_one_store_takes_one_draw_for_each_program(void **state)
{
    (void)state;
    const int32_t apis[] = { QS_GL_OPENGL, QS_GL_VULKAN };
    const char *const names[] = { "gpu/vertex/quat-fold/ssbo", "gpu/compute/mat3x4/texture" };
    for (size_t i = 0; i < COUNT_OF(apis); i++) {
        bench b;
        bench_open(&b, apis[i]);
        b.device.untuned = true;
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            gpu_row *t = bench_row(&b, names[j], (workload){ 5, 3, 4 });
            assert_int_equal(t->frame.passes->draw_count, 1);
            if (!gpu_row_check(&t->base, &b.err))
                fail_msg("%s: %s", names[j], b.err.message);
            t->base.close(&t->base);
        }
        bench_close(&b);
    }
}

enum { PICTURE_BYTES = PICTURE_SIDE * PICTURE_SIDE * 4 };

static size_t pixels_that_differ(const uint8_t *a, const uint8_t *b)
{
    size_t count = 0;
    for (size_t i = 0; i < PICTURE_BYTES; i += 4)
        count += abs(a[i] - b[i]) + abs(a[i + 1] - b[i + 1]) + abs(a[i + 2] - b[i + 2]) > 12;
    return count;
}

static void every_whole_frame_draws_the_same_crowd_on_both_apis(void **state)
{
    (void)state;
    static uint8_t first[PICTURE_BYTES], other[PICTURE_BYTES];
    const int32_t apis[] = { QS_GL_OPENGL, QS_GL_VULKAN };
    const char *const names[] = { "gpu/frame/mat4/ubo", "gpu/passes/quat-fold/ssbo", "gpu/preskin/quat/texture" };
    for (size_t i = 0; i < COUNT_OF(apis); i++) {
        bench b;
        bench_open(&b, apis[i]);
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            gpu_row *t = bench_row(&b, names[j], (workload){ 4, 1, 0 });
            assert_true(gpu_row_photograph(t, i + j ? other : first, &b.err));
            t->base.close(&t->base);
            assert_true(i + j == 0 || pixels_that_differ(first, other) < 200);
        }
        bench_close(&b);
    }
    for (size_t i = 0; i < PICTURE_BYTES; i++)
        other[i] = first[i % 4];
    assert_true(pixels_that_differ(first, other) > 10000); /* from the background */
}

static void a_wrong_previous_pose_fails_the_check(void **state)
{
    (void)state;
    bench b;
    bench_open(&b, QS_GL_OPENGL);
    b.device.untuned = true;
    gpu_row *t = bench_row(&b, "gpu/passes/quat/ubo", (workload){ 2, 1, 0 });
    assert_true(gpu_row_check(&t->base, &b.err));
    memcpy(t->arranged + whole.joint_count, t->arranged, whole.joint_count * sizeof *t->arranged);
    t->base.frame(&t->base);
    assert_false(gpu_row_check(&t->base, &b.err));
    t->base.close(&t->base);

    t = bench_row(&b, "gpu/preskin/quat/ubo", (workload){ 2, 1, 0 });
    assert_true(gpu_row_check(&t->base, &b.err));
    t->skinned[1] = t->skinned[0];
    assert_false(gpu_row_check(&t->base, &b.err));
    assert_contains(b.err.message, "a position is off");
    t->base.close(&t->base);
    bench_close(&b);
}

static bool always_succeed(timed_row *t, qs_error *err)
{
    (void)t;
    (void)err;
    return true;
}

typedef struct compiling_row {
    timed_row base;
    pthread_t compiler;
    atomic_bool compiled;
    uint32_t early_frames, frames;
} compiling_row;

static void *compile_for_a_while(void *user)
{
    for (double start = system_clocks.process(); system_clocks.process() < start + 60e6;)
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
    bench b;
    bench_open(&b, QS_GL_OPENGL);
    crowd few = crowd_shaded(&b.scene, 4), many = crowd_shaded(&b.scene, 100000);
    assert_near(few.triangles_per_pixel, 0.25, 0.01);
    assert_near(many.triangles_per_pixel, few.triangles_per_pixel, 0);
    assert_int_equal(many.side / many.columns, few.side / few.columns);
    assert_in_range(many.side, 1024, 4096);

    gpu_row *t = bench_row(&b, "gpu/frame/quat/ssbo", (workload){ 9, 1, 0 });
    for (int paged = 0; paged < 2; paged++) {
        GLuint query, pixels = 0;
        t->crowd = paged ? few : t->crowd;
        frame_release(&t->frame);
        assert_true(frame_build(&t->frame, t, 9, &b.err));
        assert_int_equal(t->frame.pass_count, paged ? 3 : 1);
        glGenQueries(1, &query);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        t->base.frame(&t->base);
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(query, GL_QUERY_RESULT, &pixels);
        assert_in_range(pixels, 2 * 9 * whole.triangle_count, 4 * 9 * whole.triangle_count); /* some are hidden */
    }
    t->base.close(&t->base);
    bench_close(&b);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(splitting_keeps_every_triangle_and_its_joints),
        cmocka_unit_test(a_sweep_has_the_shape_that_it_names),

        cmocka_unit_test(a_gl_error_never_becomes_a_time),
        cmocka_unit_test(a_frame_may_outgrow_the_output_buffer),
        cmocka_unit_test(a_crowd_in_one_store_takes_one_draw_for_each_program),
        cmocka_unit_test(every_whole_frame_draws_the_same_crowd_on_both_apis),
        cmocka_unit_test(a_wrong_previous_pose_fails_the_check),
        cmocka_unit_test(no_frame_is_timed_while_the_driver_compiles),
        cmocka_unit_test(a_triangle_has_a_few_pixels_in_any_crowd),

        cmocka_unit_test(each_vendors_log_gives_the_line_or_the_interface),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
