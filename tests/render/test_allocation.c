/* mk/gl.mk has the linker send the library's calls to these wrappers. glibc's qsort allocates too. */
#include "qskin/gl_ball.h"
#include "render/stage.h"

static size_t allocations;

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, cert-dcl37-c, cert-dcl51-cpp): the linker's
// names
#define COUNTED(type, name, parameters, call)                                                                          \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters;                                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        allocations++;                                                                                                 \
        call;                                                                                                          \
    }
COUNTED(void *, malloc, (size_t size), return __real_malloc(size))
COUNTED(void *, calloc, (size_t count, size_t size), return __real_calloc(count, size))
COUNTED(void *, realloc, (void *block, size_t size), return __real_realloc(block, size))
COUNTED(void *, reallocarray, (void *block, size_t count, size_t size), return __real_reallocarray(block, count, size))
COUNTED(void *, aligned_alloc, (size_t alignment, size_t size), return __real_aligned_alloc(alignment, size))
COUNTED(int, posix_memalign, (void **to, size_t alignment, size_t size),
        return __real_posix_memalign(to, alignment, size))
COUNTED(void, qsort, (void *items, size_t count, size_t size, int (*order)(const void *, const void *)),
        __real_qsort(items, count, size, order))
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, cert-dcl37-c, cert-dcl51-cpp)

static void check_drawing(const qs_source *sources, size_t count, const char *technique)
{
    qs_load_opts opts = QS_LOAD_DEFAULTS;
    opts.flags = QS_LOAD_STRETCH;
    figure self = { .model = qs_model_load(sources, count, &opts, NULL) };
    assert_non_null(self.model);
    self.instance = qs_instance_create(self.model, NULL);
    allocations = 0;
    self.renderer = qs_gl_renderer_create(stage_gl, self.model, technique, NULL);
    assert_true(self.renderer && allocations > 0);

    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    view.flags = QS_GL_VIEW_SKELETON;
    allocations = 0;
    for (int frame = 0; frame < 3; frame++) {
        assert_true(qs_instance_pose(self.instance, 0, 0.4 * frame, 0, NULL));
        draw_figure(&self, &view, (float[4]){ 0 });
    }
    assert_int_equal(allocations, 0);
    free_figure(&self);
}

static void not_even_the_first_draw_of_a_model_allocates(void **state)
{
    (void)state;
    const qs_source creature[] = { { .path = "testdata/creature/creature.md5mesh" },
                                   { .path = "testdata/creature/walk.md5anim" } };
    check_drawing(creature, 2, NULL);
    check_drawing(creature, 2, "mat4");
    check_drawing(&(qs_source){ .path = "testdata/gltf/hero.glb" }, 1, NULL);
    check_drawing(&(qs_source){ .path = "testdata/spine/angler.json" }, 1, NULL);
}

static void drawing_the_ball_does_not_allocate(void **state)
{
    (void)state;
    qs_gl_ball *ball = qs_gl_ball_create(stage_gl, NULL, NULL);
    const qs_trackball place = { .center_x = 20, .center_y = 20, .radius = 10 };
    allocations = 0;
    assert_true(qs_gl_ball_draw(ball, stage_canvas, &place, (qs_quat){ 0, 0, 0, 1 }, NULL));
    assert_int_equal(allocations, 0);
    qs_gl_ball_free(ball);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(not_even_the_first_draw_of_a_model_allocates),
        cmocka_unit_test(drawing_the_ball_does_not_allocate),
    };
    return cmocka_run_group_tests(tests, open_stage, close_stage);
}
