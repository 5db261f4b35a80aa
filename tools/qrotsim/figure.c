#include "qrotsim/figure.h"

#include <math.h>

#include "common/model_args.h"
#include "qrotsim/box.h"

static bool load_user_model(figure *self, const picture_options *options, const qs_load_opts *load, qs_error *err)
{
    self->model = load_model(&options->model, 1, load, err);
    if (!self->model)
        return false;
    if (qs_model_describe(self->model)->flags & QS_MODEL_PLANAR)
        return tool_fail(err, QS_ERR_UNSUPPORTED, options->model,
                         "this skeleton is flat; --model takes MD5, glTF or .qsk");
    return textures_load(&self->model_textures, self->model, options->model, &options->model_textures, load, err);
}

/* A user's model stands upright. The sphere that holds it, or the box, is where the ball would be. */
static bool load_stand_in(figure *self, const picture_options *options, const qs_load_opts *load, cli_size size,
                          qs_error *err)
{
    if (self->box ? !(self->model = box_create(self->box, err)) : !load_user_model(self, options, load, err))
        return false;
    self->instance = qs_instance_create(self->model, err);
    qs_gl_view *view = &self->view;
    *view = (qs_gl_view)QS_GL_VIEW_DEFAULTS;
    if (!self->box && !(qs_model_describe(self->model)->flags & QS_MODEL_Y_UP))
        view->rotation = (qs_quat){ -(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2 };
    if (!self->instance || !qs_gl_view_fit(view, self->instance, NULL, err))
        return false;
    const qs_trackball *place = &self->place;
    double secant = place->focal_length > 0 ? hypot(1, place->radius / place->focal_length) : 1;
    view->origin[0] = (float)(place->center_x / size.width);
    view->origin[1] = (float)(place->center_y / size.height);
    view->height = (float)(view->radius * secant * size.height / place->radius);
    view->distance = (float)(view->radius * secant * place->focal_length / place->radius);
    return qs_instance_pose(self->instance, QS_REST, 0, 0, err);
}

bool figure_load(figure *self, const picture_options *options, const qs_load_opts *load, cli_size size, qs_error *err)
{
    if (options->model || self->box)
        return load_stand_in(self, options, load, size, err);
    return !options->texture || (self->texture = qs_image_load(&(qs_source){ .path = options->texture }, load, err));
}

bool figure_upload(figure *self, qs_gl *gl, qs_error *err)
{
    if (!self->model)
        return (self->ball = qs_gl_ball_create(gl, self->texture, err)) != NULL;
    self->renderer = qs_gl_renderer_create(gl, self->model, NULL, err);
    return self->renderer && (self->box ? box_paint(self->renderer, self->box, err)
                                        : textures_upload(&self->model_textures, self->renderer, err));
}

bool figure_draw(figure *self, qs_gl_canvas *canvas, const double q[4], qs_error *err)
{
    qs_quat orientation = { (float)q[0], (float)q[1], (float)q[2], (float)q[3] };
    if (self->ball)
        return qs_gl_ball_draw(self->ball, canvas, &self->place, orientation, err);
    qs_gl_view view = self->view;
    view.rotation = qs_quat_multiply(orientation, view.rotation);
    return qs_gl_renderer_draw(self->renderer, canvas, self->instance, &view, err);
}

void figure_close(figure *self)
{
    qs_gl_renderer_free(self->renderer);
    qs_gl_ball_free(self->ball);
    textures_release(&self->model_textures);
    qs_instance_free(self->instance);
    qs_model_free(self->model);
    qs_image_free(self->texture);
}
