#include "render/stage.h"

#include <math.h>

qs_gl *stage_gl;
qs_gl_canvas *stage_canvas;
qs_image stage_image = { STAGE_SIDE, STAGE_SIDE, (uint8_t[STAGE_SIDE * STAGE_SIDE * 4]){ 0 } };

static int open_with(int32_t api)
{
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = api;
    qs_error err;
    stage_gl = qs_gl_create(&opts, &err);
    stage_canvas = stage_gl ? qs_gl_canvas_create(stage_gl, STAGE_SIDE, STAGE_SIDE, 2, &err) : NULL;
    if (!stage_canvas)
        print_error("%s\n", err.message);
    return !stage_canvas;
}

int open_stage(void **state)
{
    (void)state;
    return open_with(QS_GL_OPENGL);
}

int open_es_stage(void **state)
{
    (void)state;
    return open_with(QS_GL_ES);
}

int close_stage(void **state)
{
    (void)state;
    qs_gl_canvas_free(stage_canvas);
    qs_gl_free(stage_gl);
    return 0;
}

figure load_figure(const char *text, const char *clip)
{
    qs_source sources[] = { text_source("model", text), text_source("clip", clip ? clip : "") };
    qs_error err;
    figure loaded = { .model = qs_model_load(sources, clip ? 2 : 1, NULL, &err) };
    loaded.instance = loaded.model ? qs_instance_create(loaded.model, &err) : NULL;
    loaded.renderer = loaded.instance ? qs_gl_renderer_create(stage_gl, loaded.model, NULL, &err) : NULL;
    if (!loaded.renderer)
        fail_msg("%s", err.message);
    return loaded;
}

void free_figure(figure *self)
{
    qs_gl_renderer_free(self->renderer);
    qs_instance_free(self->instance);
    qs_model_free(self->model);
}

void draw_figure(const figure *self, const qs_gl_view *view, const float background[4])
{
    qs_error err;
    qs_gl_canvas_clear(stage_canvas, background);
    if (!qs_gl_renderer_draw(self->renderer, stage_canvas, self->instance, view, &err) ||
        !qs_gl_canvas_read(stage_canvas, &stage_image, &err))
        fail_msg("%s", err.message);
}

double lit(int channel, double level)
{
    static const double light[] = { 0.125 + 1.20 * 0.58 + 0.12 * 0.59, 0.1325 + 1.14 * 0.58 + 0.15 * 0.59,
                                    0.155 + 1.04 * 0.58 + 0.21 * 0.59 };
    return level * sqrt(light[channel]);
}

const uint8_t *stage_pixel(int x, int y)
{
    return stage_image.pixels + (size_t)(y * STAGE_SIDE + x) * 4;
}

void check_pixel(int x, int y, const double want[4], const char *file, int line)
{
    static const char *const names[] = { "red", "green", "blue", "alpha" };
    for (int c = 0; c < 4; c++)
        check_near(stage_pixel(x, y)[c], want[c], 2, names[c], file, line);
}
