#include "qrotsim/picture.h"

#include <math.h>

#include "common/model_args.h"
#include "qrotsim/box.h"
#include "qrotsim/overlay.h"
#include "qskin/gl_ball.h"

#define AT(field) offsetof(picture_options, field)

static const cli_option rows[] = {
    { "model", CLI_INPUT, AT(model), "FILE", .help = "spin an .md5mesh or a .qsk in place of the ball" },
    { "texture", CLI_INPUT, AT(texture), "FILE", .help = "wrap a PNG, TGA or JPEG round the ball, as a world map" },
    { "axis", CLI_FLAG, AT(axis), .help = "draw the spin axis" },
    { "trail", CLI_NUMBER, AT(trail), "SECONDS", "how long the finger's trail lasts", "0.5", .max = 60 },
    { "no-finger", CLI_FLAG, AT(no_finger), .help = "leave out the finger and its trail" },
    { "supersample", CLI_INTEGER, offsetof(picture_options, supersample), "N",
      "anti-alias with NxN samples a pixel; by default 2, but 1 for the ball, which smooths its own edges", .min = 1,
      .max = 8 },
    { "device", CLI_TEXT, AT(device), "INDEX|NAME", .help = "the GL device, as qskinbench devices lists them" },
    { 0 },
};

const cli_group picture_group = { .title = "Picture", .options = rows };

typedef struct painter {
    const frame_options *frames;
    player play;
    overlay marks;
    qs_gl *gl;
    qs_gl_canvas *canvas;
    qs_image *texture;
    qs_gl_ball *ball;
    const double *box; /* the edges, if the model is the box */
    qs_model *model;   /* if not NULL, it and the four below stand in for the ball */
    qs_instance *instance;
    texture_set model_textures;
    qs_gl_renderer *renderer;
    qs_gl_view view;
} painter;

/* Where the ball's centre shows along one side of the frame. A viewport that is too long for it is cut round the ball,
 * and one that is too short is centred. */
static double place_along(double center, double viewport, double frame)
{
    double spare = viewport - frame;
    return center - (spare > 0 ? fmin(fmax(center - frame / 2, 0), spare) : spare / 2);
}

/* The viewport's shorter side fills the frame's. */
static qs_trackball place_in_frame(const scenario *scene, cli_size size)
{
    const qs_trace_geometry *surface = &scene->trace->geometry.surface;
    qs_trackball ball = geometry_trackball(&scene->trace->geometry, scene->physics.fov);
    double height = surface->height * surface->y_scale;
    double scale = fmin(size.width, size.height) / fmin(surface->width, height);
    return (qs_trackball){
        place_along((ball.center_x - surface->left) * scale, surface->width * scale, size.width),
        place_along((ball.center_y - surface->top * surface->y_scale) * scale, height * scale, size.height),
        ball.radius * scale,
        ball.focal_length * scale,
    };
}

static bool load_user_model(painter *self, const picture_options *options, const qs_load_opts *load, qs_error *err)
{
    self->model = load_model(&options->model, 1, load, err);
    if (!self->model)
        return false;
    if (qs_model_describe(self->model)->flags & QS_MODEL_PLANAR)
        return tool_fail(err, QS_ERR_UNSUPPORTED, options->model, "this skeleton is flat; --model takes MD5 or .qsk");
    return textures_load(&self->model_textures, self->model, options->model, &options->model_textures, load, err);
}

/* A user's model stands upright. The sphere that holds it, or the box, is where the ball would be. */
static bool load_stand_in(painter *self, const picture_options *options, const qs_load_opts *load, qs_error *err)
{
    if (self->box ? !(self->model = box_create(self->box, err)) : !load_user_model(self, options, load, err))
        return false;
    self->instance = qs_instance_create(self->model, err);
    qs_gl_view *view = &self->view;
    *view = (qs_gl_view)QS_GL_VIEW_DEFAULTS;
    if (!self->box)
        view->rotation = (qs_quat){ -(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2 };
    if (!self->instance || !qs_gl_view_fit(view, self->instance, NULL, err))
        return false;
    const qs_trackball *place = &self->marks.place;
    cli_size size = self->frames->size;
    double secant = place->focal_length > 0 ? hypot(1, place->radius / place->focal_length) : 1;
    view->origin[0] = (float)(place->center_x / size.width);
    view->origin[1] = (float)(place->center_y / size.height);
    view->height = (float)(view->radius * secant * size.height / place->radius);
    view->distance = (float)(view->radius * secant * place->focal_length / place->radius);
    return qs_instance_pose(self->instance, QS_REST, 0, 0, err);
}

/* Files are read first, so that a bad one is reported even where there is no GL. */
static bool painter_open(painter *self, const picture_options *options, const qs_load_opts *load, qs_error *err)
{
    if ((options->model || self->box) && !load_stand_in(self, options, load, err))
        return false;
    if (options->texture && !(self->texture = qs_image_load(&(qs_source){ .path = options->texture }, load, err)))
        return false;
    qs_gl_opts gl_opts = QS_GL_DEFAULTS;
    gl_opts.device = options->device;
    cli_size size = self->frames->size;
    if (!(self->gl = qs_gl_create(&gl_opts, err)) ||
        !(self->canvas = qs_gl_canvas_create(self->gl, size.width, size.height, (uint32_t)options->supersample, err)) ||
        !pen_open(&self->marks.pen, size.width, size.height, err))
        return false;
    if (!self->model)
        return (self->ball = qs_gl_ball_create(self->gl, self->texture, err)) != NULL;
    self->renderer = qs_gl_renderer_create(self->gl, self->model, NULL, err);
    return self->renderer && (self->box ? box_paint(self->renderer, self->box, err)
                                        : textures_upload(&self->model_textures, self->renderer, err));
}

static void painter_close(painter *self)
{
    qs_gl_renderer_free(self->renderer);
    qs_gl_ball_free(self->ball);
    qs_gl_canvas_free(self->canvas);
    qs_gl_free(self->gl);
    textures_release(&self->model_textures);
    qs_instance_free(self->instance);
    qs_model_free(self->model);
    qs_image_free(self->texture);
    pen_close(&self->marks.pen);
    player_close(&self->play);
}

static bool draw_body(painter *self, const double q[4], qs_error *err)
{
    qs_quat orientation = { (float)q[0], (float)q[1], (float)q[2], (float)q[3] };
    if (self->ball)
        return qs_gl_ball_draw(self->ball, self->canvas, &self->marks.place, orientation, err);
    qs_gl_view view = self->view;
    view.rotation = qs_quat_multiply(orientation, view.rotation);
    return qs_gl_renderer_draw(self->renderer, self->canvas, self->instance, &view, err);
}

static bool paint(void *user, double time, qs_image *frame, qs_error *err)
{
    painter *self = user;
    const qs_spin_state *state = player_at(&self->play, time, err);
    qs_gl_canvas_clear(self->canvas, self->frames->background);
    if (!state || !draw_body(self, state->orientation, err) || !qs_gl_canvas_read(self->canvas, frame, err))
        return false;
    overlay_draw(&self->marks, state, frame);
    return true;
}

int picture_write(const picture_options *options, const qs_load_opts *load, const scenario *scene,
                  const frame_plan *plan)
{
    painter self = {
        .frames = plan->options,
        .marks = { .scene = scene,
                   .place = place_in_frame(scene, plan->options->size),
                   .trail = options->trail,
                   .finger = !options->no_finger,
                   .axis = options->axis,
                   .rim = options->model || options->as_box },
        .box = options->as_box ? scene->physics.spinner.box : NULL,
    };
    qs_error err;
    bool ready = player_open(&self.play, scene, &err) && painter_open(&self, options, load, &err);
    int status = ready ? frames_write(plan, paint, &self) : report_error(&err);
    painter_close(&self);
    return status;
}
