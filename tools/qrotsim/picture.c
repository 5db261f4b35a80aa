#include "qrotsim/picture.h"

#include <math.h>
#include <string.h>

#include "common/allocate.h"
#include "qrotsim/figure.h"
#include "qrotsim/label.h"
#include "qrotsim/marks.h"

#define AT(field) offsetof(picture_options, field)

static const cli_option flags[] = {
    { "model", CLI_INPUT, AT(model), "FILE", .help = "spin an MD5, glTF or .qsk model in place of the ball" },
    { "texture", CLI_INPUT, AT(texture), "FILE", .help = "wrap a PNG, TGA or JPEG round the ball, as a world map" },
    { "side-by-side", CLI_FLAG, AT(side_by_side),
      .help = "draw a labelled ball for each --overlay entry too; --size is then that of them all" },
    { "axis", CLI_FLAG, AT(axis), .help = "draw the spin axis" },
    { "trail", CLI_NUMBER, AT(trail), "SECONDS", "how long the finger's trail lasts", "0.5", .max = 60 },
    { "no-finger", CLI_FLAG, AT(no_finger), .help = "leave out the finger and its trail" },
    { "supersample", CLI_INTEGER, offsetof(picture_options, supersample), "N",
      "anti-alias with NxN samples a pixel; by default 2, but 1 for the ball, which smooths its own edges", .min = 1,
      .max = 8 },
    { "device", CLI_TEXT, AT(device), "INDEX|NAME", .help = "the GL device, as qskinbench devices lists them" },
    { 0 },
};

const cli_group picture_group = { .title = "Picture", .options = flags };

/* The part of the frame that shows one scenario. */
typedef struct panel {
    playback play;
    figure own, *shown; /* panels share a figure, but for boxes, whose edges may differ */
} panel;

typedef struct painter {
    const frame_options *frames;
    const scenario *scenes;
    panel panels[MAX_SCENARIOS];
    uint32_t count, columns;
    qs_image cell; /* a panel's picture; it has no pixels where that is the whole frame */
    marks marks;
    qs_gl *gl;
    qs_gl_canvas *canvas;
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

static uint32_t rows_for(size_t count, uint32_t columns)
{
    return ((uint32_t)count + columns - 1) / columns;
}

cli_size picture_size(cli_size one, size_t count)
{
    uint32_t rows = rows_for(count, 4);
    return (cli_size){ one.width * rows_for(count, rows), one.height * rows };
}

/* The grid with the largest balls, and of those the one with the fewest rows and then no spare column. */
static void lay_out(painter *self)
{
    cli_size size = self->frames->size;
    double largest = -1;
    for (uint32_t rows = 1; rows <= self->count; rows++) {
        uint32_t columns = rows_for(self->count, rows);
        qs_image cell = { size.width / columns, size.height / rows_for(self->count, columns), NULL };
        if (fmin(cell.width, cell.height) > largest) {
            largest = fmin(cell.width, cell.height);
            self->columns = columns;
            self->cell = cell;
        }
    }
}

static bool load_panels(painter *self, const picture_options *options, const qs_load_opts *load, qs_error *err)
{
    figure *shared = NULL;
    for (uint32_t i = 0; i < self->count; i++) {
        panel *part = &self->panels[i];
        const qs_spinner_opts *body = &self->scenes[i].physics.spinner;
        bool as_box = body->body == QS_BODY_BOX && !options->model && !options->texture;
        if (!playback_open(&part->play, &self->scenes[i], err))
            return false;
        part->shown = shared && !as_box ? shared : &part->own;
        if (part->shown == shared)
            continue;
        part->own = (figure){ .place = self->marks.place, .box = as_box ? body->box : NULL };
        if (!figure_load(&part->own, options, load, (cli_size){ self->cell.width, self->cell.height }, err))
            return false;
        shared = as_box ? shared : &part->own;
    }
    return true;
}

/* Files are read first, so that a bad one is reported even where there is no GL. */
static bool painter_open(painter *self, const picture_options *options, const qs_load_opts *load, qs_error *err)
{
    lay_out(self);
    uint32_t width = self->cell.width, height = self->cell.height, supersample = 1;
    if (!width || !height)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--size is too small for %u balls side by side", self->count);
    self->marks.place = place_in_frame(self->scenes, (cli_size){ width, height });
    if (!load_panels(self, options, load, err) || !pen_open(&self->marks.pen, width, height, err) ||
        (self->count > 1 && !(self->cell.pixels = allocate_zeroed((size_t)width * height, 4, err))))
        return false;
    for (uint32_t i = 0; i < self->count; i++)
        supersample = self->panels[i].own.model ? 2 : supersample;
    supersample = options->supersample ? (uint32_t)options->supersample : supersample;
    qs_gl_opts gl_opts = QS_GL_DEFAULTS;
    gl_opts.device = options->device;
    gl_opts.api = QS_GL_ANY;
    bool ok = (self->gl = qs_gl_create(&gl_opts, err)) &&
              (self->canvas = qs_gl_canvas_create(self->gl, width, height, supersample, err));
    for (panel *part = self->panels; ok && part < self->panels + self->count; part++)
        ok = part->shown != &part->own || figure_upload(&part->own, self->gl, err);
    return ok;
}

static void painter_close(painter *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        figure_close(&self->panels[i].own);
        playback_close(&self->panels[i].play);
    }
    qs_gl_canvas_free(self->canvas);
    qs_gl_free(self->gl);
    pen_close(&self->marks.pen);
    free(self->cell.pixels);
}

static bool paint_panel(painter *self, panel *part, double time, qs_image *image, qs_error *err)
{
    const qs_spin_state *state = playback_at(&part->play, time, err);
    qs_gl_canvas_clear(self->canvas, self->frames->background);
    if (!state || !figure_draw(part->shown, self->canvas, state->orientation, err) ||
        !qs_gl_canvas_read(self->canvas, image, err))
        return false;
    self->marks.rim = part->shown->model != NULL;
    marks_draw(&self->marks, state, image);
    return true;
}

static bool paint(void *user, double time, qs_image *frame, qs_error *err)
{
    painter *self = user;
    qs_image *cell = &self->cell;
    if (self->count == 1)
        return paint_panel(self, self->panels, time, frame, err);
    uint8_t background[4];
    for (int c = 0; c < 4; c++)
        background[c] = (uint8_t)lrintf(255 * self->frames->background[c]);
    for (size_t i = 0; i < (size_t)frame->width * frame->height; i++)
        memcpy(frame->pixels + 4 * i, background, 4);
    for (size_t i = 0; i < self->count; i++) {
        if (!paint_panel(self, &self->panels[i], time, cell, err))
            return false;
        label_draw(&self->marks.pen, self->scenes[i].label, cell);
        size_t left = i % self->columns * cell->width, top = i / self->columns * cell->height;
        for (size_t row = 0; row < cell->height; row++)
            memcpy(frame->pixels + 4 * ((top + row) * frame->width + left), cell->pixels + 4 * row * cell->width,
                   4 * (size_t)cell->width);
    }
    return true;
}

int picture_write(const picture_options *options, const qs_load_opts *load, const scenario_list *scenes,
                  const frame_plan *plan)
{
    painter self = {
        .frames = plan->options,
        .scenes = scenes->items,
        .count = options->side_by_side ? (uint32_t)scenes->count : 1,
        .marks = { .scene = scenes->items,
                   .trail = options->trail,
                   .finger = !options->no_finger,
                   .axis = options->axis },
    };
    qs_error err;
    int status = painter_open(&self, options, load, &err) ? frames_write(plan, paint, &self) : report_error(&err);
    painter_close(&self);
    return status;
}
