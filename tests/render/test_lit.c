#include <math.h>
#include <string.h>

#include "qskin/gl_technique.h"
#include "render/stage.h"
#include "support/locals.h"

/* A square from -1 to 1 that faces +z, with the image's top along +y, and a strip behind its right half. */
static const char squares[] =
    "MD5Version 10 commandline \"\" numJoints 2 numMeshes 2\n"
    "joints { \"root\" -1 (0 0 0) (0 0 0) \"far\" 0 (0 1.5 0) (0 0 0) }\n"
    "mesh { shader \"near\" numverts 4\n"
    " vert 0 (0 1) 0 1 vert 1 (0 0) 1 1 vert 2 (1 0) 2 1 vert 3 (1 1) 3 1\n"
    " numtris 2 tri 0 0 1 2 tri 1 0 2 3 numweights 4\n"
    " weight 0 0 1 (-1 -1 0) weight 1 0 1 (-1 1 0) weight 2 0 1 (1 1 0) weight 3 0 1 (1 -1 0) }\n"
    "mesh { shader \"behind\" numverts 4\n"
    " vert 0 (0 1) 0 1 vert 1 (0 0) 1 1 vert 2 (1 0) 2 1 vert 3 (1 1) 3 1\n"
    " numtris 2 tri 0 0 1 2 tri 1 0 2 3 numweights 4\n"
    " weight 0 0 1 (0 -1 -1) weight 1 0 1 (0 1 -1) weight 2 0 1 (1 1 -1) weight 3 0 1 (1 -1 -1) }\n";

/* The root moves 4 along x and comes back. */
static const char there_and_back[] =
    "MD5Version 10 commandline \"\" numFrames 3 numJoints 2 frameRate 1 numAnimatedComponents 1\n"
    "hierarchy { \"root\" -1 1 0 \"far\" 0 0 1 } bounds { (0 0 0) (0 0 0) (0 0 0) (0 0 0) (0 0 0) (0 0 0) }\n"
    "baseframe { (0 0 0) (0 0 0) (0 1.5 0) (0 0 0) } frame 0 { 0 } frame 1 { 4 } frame 2 { 0 }\n";

static const float clear[4] = { 0 };

/* Ten pixels a unit, with the origin in the middle. */
static qs_gl_view plain_view(void)
{
    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    view.radius = 2;
    view.height = 4;
    return view;
}

/* Red, green, blue, and at the bottom right a green with that alpha. */
static void set_quadrants(const figure *self, uint8_t last_alpha)
{
    const uint8_t colors[4][4] = {
        { 200, 0, 0, 255 }, { 0, 200, 0, 255 }, { 0, 0, 200, 255 }, { 0, 200, 0, last_alpha }
    };
    uint8_t pixels[16 * 16 * 4];
    for (size_t i = 0; i < sizeof pixels; i++)
        pixels[i] = colors[i / (sizeof pixels / 2) * 2 + i / 32 % 2][i % 4];
    assert_true(qs_gl_renderer_set_texture(self->renderer, (uint32_t[]){ 0 }, 1, &(qs_image){ 16, 16, pixels }, NULL));
}

static void a_texture_is_upright_and_lit_on_both_sides(void **state)
{
    (void)state;
    figure self = load_figure(squares, NULL);
    set_quadrants(&self, 255);
    qs_gl_view view = plain_view();
    draw_figure(&self, &view, clear);
    assert_pixel(15, 15, lit(0, 200), 0, 0, 255);
    assert_pixel(25, 15, 0, lit(1, 200), 0, 255);
    assert_pixel(15, 25, 0, 0, lit(2, 200), 255);
    assert_pixel(9, 20, 0, 0, 0, 0);
    assert_pixel(20, 30, 0, 0, 0, 0);

    view.rotation = (qs_quat){ 0, 1, 0, 0 };
    draw_figure(&self, &view, clear);
    assert_pixel(25, 15, lit(0, 200), 0, 0, 255);
    assert_pixel(15, 15, lit(0, 184), lit(1, 181), lit(2, 178), 255); /* the strip, now in front */
    free_figure(&self);
}

static void alpha_below_a_half_cuts_holes(void **state)
{
    (void)state;
    figure self = load_figure(squares, NULL);
    qs_gl_view view = plain_view();
    set_quadrants(&self, 120);
    draw_figure(&self, &view, clear);
    assert_pixel(25, 25, lit(0, 184), lit(1, 181), lit(2, 178), 255);
    set_quadrants(&self, 135);
    draw_figure(&self, &view, clear);
    assert_pixel(25, 25, 0, lit(1, 200), 0, 255);
    free_figure(&self);
}

/* The square is turned away from the key light, so that a normal of the wrong sign would show. A scale of -1 and a half
 * turn about x mirror x alone, which leaves the square where it was. */
static void a_mirrored_pose_is_lit_from_outside(void **state)
{
    (void)state;
    figure self = load_figure(squares, NULL);
    qs_gl_view view = plain_view();
    view.rotation = qs_quat_exp((qs_vec3){ 0, 0.2f, 0 });
    qs_transform locals[2] = { { { 1, 0, 0, 0 }, { 0, 0, 0 }, -1 }, QS_TRANSFORM_IDENTITY };
    for (int side = 0; side < 2; side++, view.rotation = qs_quat_multiply((qs_quat){ 0, 1, 0, 0 }, view.rotation)) {
        assert_true(qs_instance_pose(self.instance, QS_REST, 0, 0, NULL));
        draw_figure(&self, &view, clear);
        uint8_t want[4];
        memcpy(want, stage_pixel(20, 20), sizeof want);
        assert_true(set_locals(self.instance, locals));
        draw_figure(&self, &view, clear);
        assert_pixel(20, 20, want[0], want[1], want[2], 255);
    }
    free_figure(&self);
}

static void the_view_places_and_foreshortens(void **state)
{
    (void)state;
    figure self = load_figure(squares, NULL);
    qs_gl_view view = plain_view();
    view.origin[0] = 0.25f + 0.5f / STAGE_SIDE;
    view.origin[1] = 0.75f;
    draw_figure(&self, &view, clear);
    assert_int_equal(stage_pixel(0, 20)[3], 128);
    assert_int_equal(stage_pixel(19, 39)[3], 255);
    assert_int_equal(stage_pixel(10, 19)[3], 0);

    /* The square is then 2 from the eye, and the pivot 3, so it spans 30 pixels. */
    view = plain_view();
    view.pivot.z = -1;
    view.distance = 3;
    draw_figure(&self, &view, clear);
    assert_int_equal(stage_pixel(5, 5)[3], 255);
    assert_int_equal(stage_pixel(34, 34)[3], 255);
    assert_int_equal(stage_pixel(4, 20)[3], 0);
    assert_int_equal(stage_pixel(20, 35)[3], 0);
    free_figure(&self);
}

static void every_technique_draws_the_pose(void **state)
{
    (void)state;
    figure self = load_figure(squares, there_and_back);
    assert_true(qs_instance_pose(self.instance, 0, 0.125, 0, NULL));
    qs_gl_view view = plain_view();
    for (uint32_t i = 0; qs_gl_technique_at(i); i++) {
        qs_gl_renderer_free(self.renderer);
        self.renderer = qs_gl_renderer_create(stage_gl, self.model, qs_gl_technique_at(i)->name, NULL);
        draw_figure(&self, &view, clear);
        assert_pixel(14, 20, 0, 0, 0, 0);
        assert_pixel(15, 20, lit(0, 184), lit(1, 181), lit(2, 178), 255);
        assert_int_equal(stage_pixel(34, 20)[3], 255);
    }
    free_figure(&self);
}

static void the_skeleton_shows_over_the_skin(void **state)
{
    (void)state;
    figure self = load_figure(squares, NULL);
    qs_gl_view view = plain_view();
    view.flags = QS_GL_VIEW_SKELETON;
    view.origin[0] = view.origin[1] = 0.5f + 0.5f / STAGE_SIDE;
    draw_figure(&self, &view, clear);
    assert_pixel(20, 20, 255, 255, 255, 255);
    assert_pixel(20, 5, 255, 255, 255, 255);
    assert_pixel(20, 14, 255, 153, 0, 255);
    assert_pixel(20, 26, lit(0, 184), lit(1, 181), lit(2, 178), 255);
    free_figure(&self);
}

static void the_fit_holds_the_whole_clip(void **state)
{
    (void)state;
    figure self = load_figure(squares, there_and_back);
    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    qs_gl_fit fit = QS_GL_FIT_DEFAULTS;
    fit.clip = 0;
    fit.aspect = 2;
    assert_true(qs_gl_view_fit(&view, self.instance, &fit, NULL));
    assert_near(vec3_distance(view.pivot, (qs_vec3){ 2, 0, -0.5f }), 0, 1e-6);
    assert_near(view.radius, sqrt(9 + 1 + 0.25), 1e-6);
    assert_near(view.height, 3 / 0.92, 1e-6);
    assert_near(view.distance, 0, 0);

    /* From the side, at rest, with the far joint. */
    view.flags = QS_GL_VIEW_SKELETON;
    view.rotation = (qs_quat){ 0, sqrtf(0.5f), 0, sqrtf(0.5f) };
    assert_true(qs_gl_view_fit(&view, self.instance, NULL, NULL));
    assert_near(vec3_distance(view.pivot, (qs_vec3){ 0, 0.25f, -0.5f }), 0, 1e-6);
    assert_near(view.height, 2.5 / 0.92, 1e-6);

    /* The box's corner is 1.5 from its middle, so 60 degrees put the eye at 3, and the near square at 2.5. */
    view = (qs_gl_view)QS_GL_VIEW_DEFAULTS;
    fit = (qs_gl_fit)QS_GL_FIT_DEFAULTS;
    fit.fov = (float)M_PI / 3;
    assert_true(qs_gl_view_fit(&view, self.instance, &fit, NULL));
    assert_near(view.distance, 3, 1e-6);
    assert_near(view.height, 2 * 3 / 2.5 / 0.92, 1e-6);
    free_figure(&self);
}

static bool pose_half_speed(void *instance, double time, qs_error *err)
{
    return qs_instance_pose(instance, 0, time / 2, 0, err);
}

static void the_fit_follows_a_callers_own_timeline(void **state)
{
    (void)state;
    figure self = load_figure(squares, there_and_back);
    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    qs_gl_fit fit = QS_GL_FIT_DEFAULTS;
    fit.duration = 1;
    assert_false(qs_gl_view_fit(&view, self.instance, &fit, NULL));
    fit.pose = pose_half_speed;
    fit.user = self.instance;
    assert_true(qs_gl_view_fit(&view, self.instance, &fit, NULL));
    assert_near(vec3_distance(view.pivot, (qs_vec3){ 1, 0, -0.5f }), 0, 1e-6);
    free_figure(&self);
}

static void a_model_with_no_skin_is_fitted_by_its_joints(void **state)
{
    (void)state;
    figure self =
        load_figure("MD5Version 10 commandline \"\" numJoints 1 numMeshes 0 joints { \"a\" -1 (1 2 3) (0 0 0) }", NULL);
    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    assert_true(qs_gl_view_fit(&view, self.instance, NULL, NULL));
    assert_near(vec3_distance(view.pivot, (qs_vec3){ 1, 2, 3 }), 0, 0);
    draw_figure(&self, &view, clear);
    assert_pixel(20, 20, 0, 0, 0, 0);
    free_figure(&self);
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    figure self = load_figure(squares, NULL), other = load_figure(squares, NULL);
    qs_error err;
    assert_null(qs_gl_renderer_create(stage_gl, NULL, NULL, &err));
    assert_null(qs_gl_renderer_create(stage_gl, self.model, "euler", &err));
    assert_contains(err.message, "euler");
    assert_false(qs_gl_renderer_set_texture(self.renderer, (uint32_t[]){ 2 }, 1, &stage_image, &err));
    assert_contains(err.message, "no mesh 2");
    assert_false(qs_gl_renderer_set_texture(self.renderer, NULL, 0, NULL, &err));
    assert_false(
        qs_gl_renderer_set_texture(self.renderer, NULL, 0, &(qs_image){ 1 << 20, 1, stage_image.pixels }, &err));
    assert_int_equal(err.code, QS_ERR_DEVICE);
    assert_false(qs_gl_renderer_set_atlas(self.renderer, NULL, &err));
    assert_false(qs_gl_renderer_set_page(self.renderer, 0, &stage_image, false, &err));
    assert_false(qs_gl_renderer_draw(self.renderer, stage_canvas, other.instance, NULL, &err));

    qs_gl_view view = plain_view();
    qs_gl_fit fit = QS_GL_FIT_DEFAULTS;
    fit.clip = 3;
    assert_false(qs_gl_view_fit(&view, self.instance, &fit, &err));
    fit = (qs_gl_fit){ .size = sizeof fit, .clip = QS_REST };
    assert_false(qs_gl_view_fit(&view, self.instance, &fit, &err));
    assert_contains(err.message, "aspect");
    view.flags = 2;
    assert_false(qs_gl_renderer_draw(self.renderer, stage_canvas, self.instance, &view, &err));
    view.flags = 0;
    view.pivot.y = NAN;
    assert_false(qs_gl_renderer_draw(self.renderer, stage_canvas, self.instance, &view, &err));
    assert_contains(err.message, "finite");
    free_figure(&other);
    free_figure(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_texture_is_upright_and_lit_on_both_sides),
        cmocka_unit_test(alpha_below_a_half_cuts_holes),
        cmocka_unit_test(a_mirrored_pose_is_lit_from_outside),
        cmocka_unit_test(the_view_places_and_foreshortens),
        cmocka_unit_test(every_technique_draws_the_pose),
        cmocka_unit_test(the_skeleton_shows_over_the_skin),
        cmocka_unit_test(the_fit_holds_the_whole_clip),
        cmocka_unit_test(the_fit_follows_a_callers_own_timeline),
        cmocka_unit_test(a_model_with_no_skin_is_fitted_by_its_joints),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return run_on_both_apis(tests);
}
