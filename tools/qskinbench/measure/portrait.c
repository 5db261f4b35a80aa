/* The picture of the character in a report. */
#include <math.h>
#include <string.h>

#include "common/pages.h"
#include "common/textures.h"
#include "qskinbench/measure/worker.h"
#include "qskinbench/plan/builtin.h"

enum { SUPERSAMPLE = 2 };
static const float yaw = -0.5f, pitch = 0.2f, field_of_view = 0.5f; /* radians */

static bool strike_pose(void *user, double time, qs_error *err)
{
    (void)time;
    const character *a = user;
    return qs_instance_pose(a->instance, a->clip, character_time(a, 0), 0, err);
}

static bool aim(qs_gl_view *view, const character *a, qs_error *err)
{

    uint32_t flags = qs_model_describe(a->model)->flags;
    qs_gl_fit fit = QS_GL_FIT_DEFAULTS;
    *view = (qs_gl_view)QS_GL_VIEW_DEFAULTS;
    fit.pose = strike_pose;
    fit.user = (void *)a;
    if (!(flags & QS_MODEL_PLANAR)) {
        qs_quat upright = qs_quat_exp((qs_vec3){ .x = flags & QS_MODEL_Y_UP ? 0 : (float)-M_PI_4 });
        view->rotation = qs_quat_multiply(qs_quat_exp((qs_vec3){ .x = pitch / 2 }),
                                          qs_quat_multiply(qs_quat_exp((qs_vec3){ .y = yaw / 2 }), upright));
        fit.fov = field_of_view;
    }
    return qs_gl_view_fit(view, a->instance, &fit, err) && strike_pose((void *)a, 0, err);
}

static bool paint_built_in(qs_gl_renderer *renderer, const qs_model *model, qs_error *err)
{
    const builtin_file *file = builtin_files;
    while (!strstr(file->path, ".png"))
        file++;
    qs_image *image = qs_image_load(&(qs_source){ file->path, file->data, file->size, NULL }, NULL, err);
    bool painted = image != NULL;
    for (uint32_t i = 0; painted && qs_model_mesh(model, i); i++)
        painted = qs_gl_renderer_set_texture(renderer, &i, 1, image, err);
    qs_image_free(image);
    return painted;
}

/* The atlas must outlive the renderer. */
static bool paint(qs_gl_renderer *renderer, pages *atlas, const character *a, const char *path,
                  const qs_load_opts *load, qs_error *err)
{
    const page_options usual = { 0 };
    if (qs_model_describe(a->model)->flags & QS_MODEL_PLANAR)
        return pages_open(atlas, a->model, path, &usual, (cli_list){ 0 }, load, err) &&
               pages_upload(atlas, renderer, &usual, err);
    if (!path)
        return paint_built_in(renderer, a->model, err);
    texture_set textures = { 0 };
    bool painted = textures_load(&textures, a->model, path, &(texture_options){ 0 }, load, err) &&
                   textures_upload(&textures, renderer, err);
    textures_release(&textures);
    return painted;
}

bool draw_portrait(const character *a, const char *path, const qs_load_opts *load, uint8_t *pixels, qs_error *err)
{
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.api = QS_GL_ANY;
    qs_gl_view view;
    qs_gl *gl = aim(&view, a, err) ? qs_gl_create(&opts, err) : NULL;
    qs_gl_canvas *canvas = gl ? qs_gl_canvas_create(gl, PICTURE_SIDE, PICTURE_SIDE, SUPERSAMPLE, err) : NULL;
    qs_gl_renderer *renderer = canvas ? qs_gl_renderer_create(gl, a->model, NULL, err) : NULL;
    pages atlas = { 0 };
    bool drawn = renderer && paint(renderer, &atlas, a, path, load, err);
    if (drawn) {
        qs_gl_canvas_clear(canvas, background);
        drawn = qs_gl_renderer_draw(renderer, canvas, a->instance, &view, err) &&
                qs_gl_canvas_read(canvas, &(qs_image){ PICTURE_SIDE, PICTURE_SIDE, pixels }, err);
    }
    qs_gl_renderer_free(renderer);
    pages_close(&atlas);
    qs_gl_canvas_free(canvas);
    qs_gl_free(gl);
    return drawn;
}
