/* What the tool does not reach: OpenGL ES, and the refusals. */
#include "qskin/gl_ball.h"
#include "support/support.h"

enum { SIDE = 48 };

static void draw_with(int32_t api, const qs_image *texture, qs_image *picture)
{
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = api;
    qs_error err;
    qs_gl *gl = qs_gl_create(&opts, &err);
    assert_non_null(gl);
    qs_gl_canvas *canvas = qs_gl_canvas_create(gl, SIDE, SIDE, 2, &err);
    assert_non_null(canvas);
    assert_null(qs_gl_ball_create(gl, &(qs_image){ 1U << 30, 1, NULL }, &err));
    assert_contains(err.message, "at most");
    qs_gl_ball *ball = qs_gl_ball_create(gl, texture, &err);
    assert_non_null(ball);
    qs_quat orientation = { 0.1F, 0.5F, 0.5F, 0.7F };
    qs_gl_canvas_clear(canvas, (const float[]){ 0, 0, 0, 0 });
    assert_false(qs_gl_ball_draw(ball, canvas, &(qs_trackball){ 0 }, orientation, &err));
    assert_true(qs_gl_ball_draw(ball, canvas, &(qs_trackball){ 24, 24, 20, 60 }, orientation, &err));
    assert_true(qs_gl_canvas_read(canvas, picture, &err));
    qs_gl_ball_free(ball);
    qs_gl_canvas_free(canvas);
    qs_gl_free(gl);
}

static void es_draws_what_opengl_does(void **unused)
{
    (void)unused;
    static uint8_t desktop[SIDE * SIDE * 4], mobile[SIDE * SIDE * 4], texels[] = { 255, 0, 0, 255, 0, 0, 255, 128 };
    const qs_image *textures[] = { NULL, &(qs_image){ 2, 1, texels } };
    for (int i = 0; i < 2; i++) {
        draw_with(QS_GL_OPENGL, textures[i], &(qs_image){ SIDE, SIDE, desktop });
        draw_with(QS_GL_ES, textures[i], &(qs_image){ SIDE, SIDE, mobile });
        assert_int_equal(desktop[3], 0);
        assert_int_equal(desktop[(24 * SIDE + 24) * 4 + 3], 255);
        for (size_t at = 0; at < sizeof desktop; at++)
            assert_near(mobile[at], desktop[at], 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(es_draws_what_opengl_does) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
