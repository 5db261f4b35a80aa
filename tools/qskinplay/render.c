/* qskinplay render: a clip as frames. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "common/frames/frames.h"
#include "common/load_limits.h"
#include "common/textures.h"
#include "qskin/gl_technique.h"
#include "qskinplay/camera.h"
#include "qskinplay/pages.h"
#include "qskinplay/verbs.h"

typedef struct settings {
    frame_options frames;
    playback_options playback;
    camera_options camera;
    texture_options textures;
    page_options pages;
    const qs_gl_technique *technique;
    int64_t supersample;
    const char *device;
    qs_load_opts load;
} settings;

typedef struct scene {
    const settings *given;
    playback play;
    pages pages;
    texture_set textures;
    qs_gl_view view;
    qs_gl *gl;
    qs_gl_canvas *canvas;
    qs_gl_renderer *renderer;
} scene;

static bool paint(void *user, double time, qs_image *frame, qs_error *err)
{
    scene *self = user;
    if (!playback_pose(&self->play, time, err))
        return false;
    pages_check_regions(&self->pages, self->play.instance);
    qs_gl_canvas_clear(self->canvas, self->given->frames.background);
    return qs_gl_renderer_draw(self->renderer, self->canvas, self->play.instance, &self->view, err) &&
           qs_gl_canvas_read(self->canvas, frame, err);
}

static void warn_of_idle_options(const scene *self, const cli_args *args)
{
    static const char *const for_3d[] = { "camera", "up", "front", "fov", "material", "opaque", NULL };
    static const char *const for_spine[] = { "atlas", "alpha", "window", NULL };
    bool planar = is_planar(self->play.model);
    for (const char *const *name = planar ? for_3d : for_spine; *name; name++) {
        if (cli_given(args, *name))
            report_warning("--%s has no effect on %s", *name, planar ? "a Spine skeleton" : "an MD5 or .qsk model");
    }
    if (self->play.scales && (self->given->technique->flags & QS_GL_TECHNIQUE_DUALQUAT))
        report_warning("dual quaternions carry no scale, so --scale-joint moves the skin but does not resize it");
}

static bool open_renderer(scene *self, qs_error *err)
{
    const settings *given = self->given;
    const frame_options *frames = &given->frames;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.device = given->device;
    self->gl = qs_gl_create(&opts, err);
    if (!self->gl)
        return false;
    self->canvas =
        qs_gl_canvas_create(self->gl, frames->size.width, frames->size.height, (uint32_t)given->supersample, err);
    self->renderer =
        self->canvas ? qs_gl_renderer_create(self->gl, self->play.model, given->technique->name, err) : NULL;
    return self->renderer && pages_upload(&self->pages, self->renderer, &given->pages, err) &&
           textures_upload(&self->textures, self->renderer, err);
}

static bool load_images(scene *self, qs_error *err)
{
    const settings *given = self->given;
    const playback *play = &self->play;
    if (is_planar(play->model))
        return pages_open(&self->pages, play, &given->pages, given->textures.folders, &given->load, err);
    return textures_load(&self->textures, play->model, play->path, &given->textures, &given->load, err);
}

/* Physics refuses a time past its limit, but playing forward would first simulate all the time up to that. */
static bool check_simulated_time(scene *self, const frame_plan *plan, qs_error *err)
{
    double last_frame = plan->count ? (double)(plan->first + (plan->count - 1) * plan->step) : 0;
    double latest = fmax(playback_duration(&self->play), last_frame / plan->options->fps);
    return latest <= (double)self->given->load.max_seconds || playback_pose(&self->play, latest, err);
}

/* Faults of the input come before those of the machine. */
static bool open_scene(scene *self, const cli_args *args, frame_plan *plan, qs_error *err)
{
    const settings *given = self->given;
    if (!playback_open(&self->play, args, &given->playback, &given->load, err))
        return false;
    if (!frames_wanted(&given->frames))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "say where the frames go, with -o DIR, --sheet or --expect");
    if (!frames_plan(&given->frames, playback_duration(&self->play), plan, err) ||
        !check_simulated_time(self, plan, err))
        return false;
    warn_of_idle_options(self, args);
    return load_images(self, err) && aim_camera(&self->view, &self->play, &given->camera, given->frames.size, err) &&
           open_renderer(self, err);
}

static int run(void *fields, const cli_args *args)
{
    scene self = { .given = fields };
    frame_plan plan;
    qs_error err;
    int status = open_scene(&self, args, &plan, &err) ? frames_write(&plan, paint, &self) : report_error(&err);
    qs_gl_renderer_free(self.renderer);
    qs_gl_canvas_free(self.canvas);
    qs_gl_free(self.gl);
    textures_release(&self.textures);
    pages_close(&self.pages);
    playback_close(&self.play);
    return status;
}

static bool parse_technique(const char *text, void *field, qs_error *err)
{
    const qs_gl_technique *technique = qs_gl_find_technique(text);
    *(const qs_gl_technique **)field = technique;
    if (technique)
        return true;
    char names[512] = "";
    for (uint32_t i = 0; (technique = qs_gl_technique_at(i)); i++)
        snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "", technique->name);
    return tool_fail(err, QS_ERR_ARGUMENT, NULL, "expected one of %s", names);
}

static const cli_option rows[] = {
    { "technique", CLI_CUSTOM, offsetof(settings, technique), "NAME",
      "the skinning shader, such as quat, mat4 or dualquat; all but the default keep four weights", "quat-exact",
      .parse = parse_technique },
    { "supersample", CLI_INTEGER, offsetof(settings, supersample), "N", "anti-alias with NxN samples a pixel", "2",
      .min = 1, .max = 8 },
    { "device", CLI_TEXT, offsetof(settings, device), "INDEX|NAME", .help = "as qskinbench devices lists them" },
    { 0 },
};
static const cli_group group = { .title = "Drawing", .options = rows };

static const cli_use uses[] = {
    { &frames_group, offsetof(settings, frames) },    { &playback_group, offsetof(settings, playback) },
    { &camera_group, offsetof(settings, camera) },    { &textures_group, offsetof(settings, textures) },
    { &pages_group, offsetof(settings, pages) },      { &group, 0 },
    { &load_limits_group, offsetof(settings, load) }, { 0 },
};

static const cli_example examples[] = {
    { "qskinplay hero.md5mesh walk.md5anim -o frames", "the whole walk, as PNG files" },
    { "qskinplay hero.json --clip run --background transparent -o run.apng", "a Spine clip, as an animated PNG" },
    { "qskinplay hero.qsk --clip walk -o - | ffmpeg -i - walk.mp4", "a video" },
    { "qskinplay hero.qsk --every 10 --expect golden", "fail if the pictures have changed" },
    { 0 },
};

const cli_verb render_verb = {
    .name = "render",
    .operands = "MODEL [CLIP_FILE...]",
    .summary = "draw a clip as frames",
    .details = "Frame i shows time i / fps, and the run lasts as long as the clip. The camera stands still, fitted to "
               "the whole clip. Textures are found from the material names, beside the model or under --textures.",
    .min_operands = 1,
    .max_operands = CLI_MANY,
    .uses = uses,
    .examples = examples,
    .settings_size = sizeof(settings),
    .run = run,
};
