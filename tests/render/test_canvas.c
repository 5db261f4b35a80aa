#include <epoxy/gl.h>
#include <stdlib.h>

#include "render/stage.h"

/* In samples from the bottom left; the colour is premultiplied. */
static void fill(int x, int y, int width, int height, float red, float alpha)
{
    glEnable(GL_SCISSOR_TEST);
    glScissor(x, y, width, height);
    glClearColor(red, 0, 0, alpha);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

static void samples_are_averaged_at_every_rate(void **state)
{
    (void)state;
    enum { WIDTH = 67, HEIGHT = 71 }; /* several bands at the higher rates */
    qs_image image = { WIDTH, HEIGHT, malloc((size_t)WIDTH * HEIGHT * 4) };
    for (int side = 1; side <= 8; side++) {
        qs_gl_canvas *canvas = qs_gl_canvas_create(stage_gl, WIDTH, HEIGHT, (uint32_t)side, NULL);
        assert_int_equal(qs_gl_canvas_describe(canvas)->supersample, side);
        qs_gl_canvas_clear(canvas, (float[]){ 0, 0, 1, 1 });
        fill(0, 0, 1, HEIGHT * side, 1, 1);
        fill(WIDTH * side - 1, HEIGHT * side - 1, 1, 1, 1, 1);
        assert_true(qs_gl_canvas_read(canvas, &image, NULL));
        for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
            double covered = i % WIDTH == 0 ? 1.0 / side : i == WIDTH - 1 ? 1.0 / (side * side) : 0;
            assert_near(image.pixels[4 * i], 255 * covered, 0.5);
            assert_near(image.pixels[4 * i + 2], 255 * (1 - covered), 0.5);
            assert_int_equal(image.pixels[4 * i + 3], 255);
        }
        qs_gl_canvas_free(canvas);
    }
    free(image.pixels);
}

static void a_partly_covered_pixel_keeps_its_colour(void **state)
{
    (void)state;
    qs_gl_canvas_clear(stage_canvas, (float[]){ 0, 1, 0, 0 });
    fill(0, 0, 1, 1, 1, 1);
    fill(2, 0, 2, 2, 0.4f, 0); /* added light */
    assert_true(qs_gl_canvas_read(stage_canvas, &stage_image, NULL));
    assert_pixel(0, STAGE_SIDE - 1, 255, 0, 0, 64);
    assert_pixel(1, STAGE_SIDE - 1, 255, 0, 0, 102);
    assert_pixel(2, STAGE_SIDE - 1, 0, 0, 0, 0);

    qs_gl_canvas_clear(stage_canvas, (float[]){ 1, 0.5f, 0, 0.5f });
    assert_true(qs_gl_canvas_read(stage_canvas, &stage_image, NULL));
    assert_pixel(7, 7, 255, 128, 0, 128);
}

static void sizes_are_checked(void **state)
{
    (void)state;
    qs_error err;
    assert_null(qs_gl_canvas_create(stage_gl, 8, 8, 9, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);
    assert_null(qs_gl_canvas_create(stage_gl, 1 << 20, 1, 1, &err));
    assert_contains(err.message, "pixels a side");
    assert_false(qs_gl_canvas_read(stage_canvas, &(qs_image){ 1, 1, stage_image.pixels }, &err));
    assert_int_equal(err.code, QS_ERR_ARGUMENT);

    GLint largest;
    glGetIntegerv(GL_MAX_RENDERBUFFER_SIZE, &largest);
    qs_gl_canvas *wide = qs_gl_canvas_create(stage_gl, (uint32_t)largest / 2, 1, 8, &err);
    assert_int_equal(qs_gl_canvas_describe(wide)->supersample, 2);
    qs_gl_canvas_free(wide);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_averaged_at_every_rate),
        cmocka_unit_test(a_partly_covered_pixel_keeps_its_colour),
        cmocka_unit_test(sizes_are_checked),
    };
    return run_on_both_apis(tests);
}
