#include "qrotsim/geometry.h"

#include <math.h>

static const double BALL_SHARE = 0.4; /* the ball's radius, over the viewport's shorter side */
static const double FIT_SHARE = 0.9;  /* how far out on a fitted ball the strokes reach */
static const double DEFAULT_SIDE = 512;

static void prepare(void *fields)
{
    geometry_options *options = fields;
    options->center[0] = options->center[1] = NAN;
}

#define AT(field) offsetof(geometry_options, field)

static const cli_option option_table[] = {
    { "viewport", CLI_SIZE, AT(viewport), "WxH", "the screen that was recorded, in the file's units", .min = 1,
      .max = 1e9 },
    { "ball-radius", CLI_NUMBER, AT(radius), "PIXELS", "by default 0.4 of the viewport's shorter side", .min = 1e-9,
      .max = 1e12 },
    { "ball-center", CLI_NUMBERS, AT(center), "X,Y", "by default the viewport's middle", .min = -1e12, .max = 1e12,
      .count = 2 },
    { 0 },
};

const cli_group geometry_group = { "Geometry (each overrides the file's)", option_table, prepare };

static void fit_center(qs_trace_geometry *surface, const qs_stroke *strokes, size_t count)
{
    double left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;
    for (const qs_stroke *stroke = strokes; stroke < strokes + count; stroke++) {
        for (const qs_trace_sample *at = stroke->samples; at < stroke->samples + stroke->count; at++) {
            left = fmin(left, at->x);
            right = fmax(right, at->x);
            top = fmin(top, at->y);
            bottom = fmax(bottom, at->y);
        }
    }
    surface->ball_x = left / 2 + right / 2;
    surface->ball_y = top / 2 + bottom / 2;
}

static void fit_radius(qs_trace_geometry *surface, const qs_stroke *strokes, size_t count)
{
    double reach = 0, largest = 0;
    for (const qs_stroke *stroke = strokes; stroke < strokes + count; stroke++) {
        for (const qs_trace_sample *at = stroke->samples; at < stroke->samples + stroke->count; at++) {
            double x = at->x - surface->ball_x, y = (at->y - surface->ball_y) * surface->y_scale;
            reach = fmax(reach, x * x + y * y);
            largest = fmax(largest, fmax(fabs(at->x), fabs(at->y)));
        }
    }
    /* Without a floor, a tap's jitter would cross the whole ball. Coordinates within 1 are shares of a screen. */
    surface->ball_radius = fmax(sqrt(reach) / FIT_SHARE, largest <= 1 ? 0.25 : 100);
}

static void apply_flags(geometry *self, const geometry_options *options)
{
    qs_trace_geometry *surface = &self->surface;
    if (options->viewport.width) {
        surface->left = surface->top = 0;
        surface->width = options->viewport.width;
        surface->height = options->viewport.height;
        self->viewport_from = FROM_FLAG;
    }
    if (!isnan(options->center[0])) {
        surface->ball_x = options->center[0];
        surface->ball_y = options->center[1];
        self->center_from = FROM_FLAG;
    }
    if (options->radius > 0) {
        surface->ball_radius = options->radius;
        self->radius_from = FROM_FLAG;
    }
}

static void ball_from_viewport(geometry *self)
{
    qs_trace_geometry *surface = &self->surface;
    if (self->center_from == FROM_FIT) {
        surface->ball_x = surface->left + surface->width / 2;
        surface->ball_y = surface->top + surface->height / 2;
        self->center_from = FROM_VIEWPORT;
    }
    if (self->radius_from == FROM_FIT) {
        surface->ball_radius = BALL_SHARE * fmin(surface->width, surface->height * surface->y_scale);
        self->radius_from = FROM_VIEWPORT;
    }
}

static void viewport_from_fit(geometry *self, const qs_trace *trace)
{
    qs_trace_geometry *surface = &self->surface;
    if (self->center_from == FROM_FIT)
        fit_center(surface, qs_trace_strokes(trace), qs_trace_stroke_count(trace));
    if (self->radius_from == FROM_FIT)
        fit_radius(surface, qs_trace_strokes(trace), qs_trace_stroke_count(trace));
    surface->width = surface->ball_radius / BALL_SHARE;
    surface->height = surface->width / surface->y_scale;
    surface->left = surface->ball_x - surface->width / 2;
    surface->top = surface->ball_y - surface->height / 2;
}

bool geometry_find(geometry *self, const qs_trace *trace, const geometry_options *options, qs_error *err)
{
    *self = (geometry){ QS_TRACE_GEOMETRY_DEFAULTS, FROM_DEFAULT, FROM_FIT, FROM_FIT };
    qs_trace_geometry *surface = &self->surface;
    surface->width = surface->height = DEFAULT_SIDE;
    if (trace) {
        *surface = *qs_trace_get_geometry(trace);
        self->viewport_from = surface->width > 0 && surface->height > 0 ? FROM_FILE : FROM_BALL;
        self->center_from = self->radius_from = surface->ball_radius > 0 ? FROM_FILE : FROM_FIT;
    }
    apply_flags(self, options);
    if (self->viewport_from == FROM_BALL)
        viewport_from_fit(self, trace);
    else
        ball_from_viewport(self);
    if (!isfinite(surface->left + surface->top + surface->width + surface->height))
        return tool_fail(err, QS_ERR_INPUT, NULL, "the positions are too large to fit a ball to; give --viewport");
    return true;
}

qs_trackball geometry_trackball(const geometry *self, double fov)
{
    const qs_trace_geometry *surface = &self->surface;
    qs_trackball ball = { surface->ball_x, surface->ball_y * surface->y_scale, surface->ball_radius, 0 };
    /* Rounded to a float, so that the last bit of this machine's tan does not reach the replay. */
    if (fov > 1e-6)
        ball.focal_length = surface->height * surface->y_scale / 2 / (float)tan(fov * M_PI / 360);
    return ball;
}

static const struct {
    const char *name, *phrase;
} origins[] = {
    [FROM_FLAG] = { "flag", "from the flag" },
    [FROM_FILE] = { "file", "from the file" },
    [FROM_VIEWPORT] = { "viewport", "from the viewport" },
    [FROM_BALL] = { "ball", "round the ball" },
    [FROM_FIT] = { "fit", "fitted to the strokes" },
    [FROM_DEFAULT] = { "default", "by default" },
};

const char *geometry_describe(const geometry *self, char text[GEOMETRY_TEXT_SIZE])
{
    const qs_trace_geometry *surface = &self->surface;
    snprintf(text, GEOMETRY_TEXT_SIZE, "viewport %gx%g (%s), ball centre %g,%g (%s), radius %g (%s)", surface->width,
             surface->height, origins[self->viewport_from].phrase, surface->ball_x, surface->ball_y,
             origins[self->center_from].phrase, surface->ball_radius, origins[self->radius_from].phrase);
    return text;
}

void geometry_add_json(const geometry *self, cJSON *parent)
{
    const qs_trace_geometry *surface = &self->surface;
    cJSON *object = json_object(parent, "geometry");
    json_numbers(object, "viewport", (const double[]){ surface->width, surface->height }, 2);
    json_numbers(object, "corner", (const double[]){ surface->left, surface->top }, 2);
    json_numbers(object, "ball_center", (const double[]){ surface->ball_x, surface->ball_y }, 2);
    json_number(object, "ball_radius", surface->ball_radius);
    json_number(object, "y_scale", surface->y_scale);
    json_text(object, "viewport_from", origins[self->viewport_from].name);
    json_text(object, "ball_center_from", origins[self->center_from].name);
    json_text(object, "ball_radius_from", origins[self->radius_from].name);
}
