/* Draws the middle of a clip with qskin's own renderer, with no display.
 *
 *     cc render.c $(pkg-config --cflags --libs qskin-gl) -o render
 *     ./render creature.md5mesh fly.md5anim creature.png > picture.png */
#include <stdio.h>

#include <qskin/gl_render.h>

enum { SIDE = 256 };

static bool write_to(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, (FILE *)file) == size;
}

static bool draw(qs_gl_renderer *renderer, qs_gl_canvas *canvas, qs_instance *instance, qs_error *err)
{
    const qs_quat z_up = { -0.70710678f, 0, 0, 0.70710678f };
    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    view.rotation = z_up;
    qs_gl_fit fit = QS_GL_FIT_DEFAULTS;
    fit.clip = 0;
    fit.fov = 0.5f;
    if (!qs_gl_view_fit(&view, instance, &fit, err) ||
        !qs_instance_pose(instance, 0, qs_model_clip(qs_instance_model(instance), 0)->duration / 2, 0, err))
        return false;

    static uint8_t pixels[SIDE * SIDE * 4];
    const float transparent[4] = { 0, 0, 0, 0 };
    qs_image picture = { SIDE, SIDE, pixels };
    qs_sink output = { write_to, stdout };
    qs_gl_canvas_clear(canvas, transparent);
    return qs_gl_renderer_draw(renderer, canvas, instance, &view, err) && qs_gl_canvas_read(canvas, &picture, err) &&
           qs_image_write_png(&picture, 0, output, err);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s MESH CLIP TEXTURE > PICTURE.png\n", argv[0]);
        return 2;
    }
    qs_source sources[] = { { argv[1], NULL, 0, NULL }, { argv[2], NULL, 0, NULL }, { argv[3], NULL, 0, NULL } };
    qs_error err;
    qs_model *model = qs_model_load(sources, 2, NULL, &err);
    qs_instance *instance = model ? qs_instance_create(model, &err) : NULL;
    qs_image *texture = instance ? qs_image_load(&sources[2], NULL, &err) : NULL;
    qs_gl *gl = texture ? qs_gl_create(NULL, &err) : NULL;
    qs_gl_canvas *canvas = gl ? qs_gl_canvas_create(gl, SIDE, SIDE, 2, &err) : NULL;
    qs_gl_renderer *renderer = canvas ? qs_gl_renderer_create(gl, model, NULL, &err) : NULL;

    const uint32_t first_mesh = 0;
    bool done = renderer && qs_gl_renderer_set_texture(renderer, &first_mesh, 1, texture, &err) &&
                draw(renderer, canvas, instance, &err);
    char text[2048];
    if (!done)
        fprintf(stderr, "%s\n", qs_error_format(&err, text, sizeof text));
    qs_gl_renderer_free(renderer);
    qs_gl_canvas_free(canvas);
    qs_gl_free(gl);
    qs_image_free(texture);
    qs_instance_free(instance);
    qs_model_free(model);
    return done ? 0 : 1;
}
