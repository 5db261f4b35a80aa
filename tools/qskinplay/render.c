/* qskinplay render: a clip as frames. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/frames/frames.h"
#include "common/load_limits.h"
#include "common/model_args.h"
#include "common/pages.h"
#include "common/progress.h"
#include "common/textures.h"
#include "qskin/gl_technique.h"
#include "qskinplay/camera.h"
#include "qskinplay/sprites.h"
#include "qskinplay/verbs.h"

typedef struct settings {
    frame_options frames;
    sprite_options sprites;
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
    sprite_sheet sprites;
    uint64_t sprite_count;
    const float *background;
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
    qs_gl_canvas_clear(self->canvas, self->background);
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
            report_warning("--%s has no effect on %s", *name, planar ? "a Spine skeleton" : "a 3D model");
    }
    if (self->play.scales && (self->given->technique->flags & QS_GL_TECHNIQUE_DUALQUAT))
        report_warning("dual quaternions carry no scale, so --scale-joint moves the skin but does not resize it");
}

/* An atlas has no mipmaps, which would mix its regions, so a skeleton that is drawn small would sparkle. It gets about
 * a sample for each of its units, which are the pixels of its art, as long as that stays cheap. */
static uint32_t choose_supersample(const scene *self)
{
    enum { USUAL = 2, MOST = 8, CHEAP_SAMPLES = 1 << 20 };
    cli_size size = self->given->frames.size;
    if (self->given->supersample || !is_planar(self->play.model))
        return self->given->supersample ? (uint32_t)self->given->supersample : USUAL;
    double wanted = round((double)self->view.height / size.height);
    double cheap = floor(sqrt(CHEAP_SAMPLES / ((double)size.width * size.height)));
    return (uint32_t)fmax(USUAL, fmin(wanted, fmin(cheap, MOST)));
}

static bool open_renderer(scene *self, qs_error *err)
{
    const settings *given = self->given;
    const frame_options *frames = &given->frames;
    qs_gl_opts opts = QS_GL_DEFAULTS;
    opts.device = given->device;
    opts.api = QS_GL_ANY;
    self->gl = qs_gl_create(&opts, err);
    if (!self->gl)
        return false;
    self->canvas =
        qs_gl_canvas_create(self->gl, frames->size.width, frames->size.height, choose_supersample(self), err);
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
        return pages_open(&self->pages, play->model, play->path, &given->pages, given->textures.folders, &given->load,
                          err);
    return textures_load(&self->textures, play->model, play->path, &given->textures, &given->load, err);
}

/* Physics refuses a time past its limit, but playing forward would first simulate all the time up to that. */
static bool check_simulated_time(scene *self, const frame_plan *plan, qs_error *err)
{
    double last_frame = plan->count ? (double)(plan->first + (plan->count - 1) * plan->step) : 0;
    double latest = fmax(playback_duration(&self->play), last_frame / plan->options->fps);
    return latest <= (double)self->given->load.max_seconds || playback_pose(&self->play, latest, err);
}

static bool plan_clip(scene *self, frame_plan *plan, qs_error *err)
{
    if (!frames_plan(&self->given->frames, playback_duration(&self->play), plan, err))
        return false;
    plan->period = playback_period(&self->play);
    return check_simulated_time(self, plan, err);
}

/* Whether there is an animation of the sprite sheet with that index, which is then the one played. */
static bool choose_animation(scene *self, uint32_t index)
{
    if (!self->given->sprites.all_clips || !qs_model_clip(self->play.model, 0))
        return index == 0;
    if (!qs_model_clip(self->play.model, index))
        return false;
    self->play.clip = (int32_t)index;
    return true;
}

static bool count_sprites(scene *self, uint64_t *count, qs_error *err)
{
    frame_plan plan;
    for (uint32_t i = 0; choose_animation(self, i); i++) {
        if (!plan_clip(self, &plan, err))
            return false;
        *count += frames_in_cycle(&plan);
    }
    if (!*count)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--frames and --every pick no frame for --sprites");
    return within_limit((double)*count, self->given->frames.max_output_frames, "max_output_frames", "sprites", err);
}

static bool make_sprites(scene *self, bool transparent, qs_error *err)
{
    static const float nothing[4] = { 0 };
    if (transparent)
        self->background = nothing;
    memcpy(self->sprites.pivot, self->given->sprites.pivot, sizeof self->sprites.pivot);
    if (isnan(self->sprites.pivot[0]))
        project_origin(&self->view, self->given->frames.size, self->sprites.pivot);
    progress_begin("sprites", self->sprite_count);
    bool ok = true;
    for (uint32_t i = 0; ok && choose_animation(self, i); i++) {
        frame_plan plan;
        char *name = playback_name(&self->play, err);
        ok = name && plan_clip(self, &plan, err) && sprites_add(&self->sprites, name, &plan, paint, self, err);
        free(name);
    }
    progress_end();
    return ok && sprites_write(&self->sprites, err);
}

static bool check_outputs(const settings *given, qs_error *err)
{
    bool frames = frames_wanted(&given->frames);
    if (!frames && !given->sprites.path)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL,
                         "say where the frames go, with -o DIR, --sheet, --sprites or --expect");
    if (given->sprites.all_clips && frames)
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--all-clips is for --sprites alone, not -o, --sheet or --expect");
    if (given->sprites.all_clips && (given->playback.clip || given->playback.script || given->playback.rest))
        return tool_fail(err, QS_ERR_ARGUMENT, NULL, "--all-clips takes the place of --clip, --script and --rest");
    return true;
}

/* Faults of the input come before those of the machine. */
static bool open_scene(scene *self, const cli_args *args, frame_plan *plan, qs_error *err)
{
    const settings *given = self->given;
    if (!playback_open(&self->play, args, &given->playback, &given->load, err) || !check_outputs(given, err) ||
        !plan_clip(self, plan, err))
        return false;
    warn_of_idle_options(self, args);
    if (!load_images(self, err))
        return false;
    if (given->sprites.path &&
        !(count_sprites(self, &self->sprite_count, err) &&
          sprites_open(&self->sprites, &given->sprites, &given->frames, self->sprite_count, err)))
        return false;
    return aim_camera(&self->view, &self->play, given->sprites.all_clips, &given->camera, given->frames.size, err) &&
           open_renderer(self, err);
}

static int run(void *fields, const cli_args *args)
{
    const settings *given = fields;
    scene self = { .given = given, .background = given->frames.background };
    frame_plan plan;
    qs_error err;
    int status = open_scene(&self, args, &plan, &err) ? EXIT_DONE : report_error(&err);
    if (status == EXIT_DONE && frames_wanted(&given->frames))
        status = frames_write(&plan, paint, &self);
    if (status <= EXIT_MISMATCH && given->sprites.path && !make_sprites(&self, !cli_given(args, "background"), &err))
        status = report_error(&err);
    qs_gl_renderer_free(self.renderer);
    qs_gl_canvas_free(self.canvas);
    qs_gl_free(self.gl);
    textures_release(&self.textures);
    sprites_close(&self.sprites);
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
    { "supersample", CLI_INTEGER, offsetof(settings, supersample), "N",
      "anti-alias with NxN samples a pixel; by default 2, or more for a Spine skeleton that is drawn small", .min = 1,
      .max = 8 },
    { "device", CLI_TEXT, offsetof(settings, device), "INDEX|NAME", .help = "as qskinbench devices lists them" },
    { 0 },
};

const cli_verb render_verb = {
    .name = "render",
    MODEL_OPERANDS,
    .summary = "draw a clip or a script as frames",
    .details = "Frame i shows time i / fps, and the run lasts as long as the clip. The camera stands still, fitted to "
               "the whole clip. Textures are found from the material names, beside the model or under --textures.",
    .uses = { { &frames_group, offsetof(settings, frames) },
              { &sprites_group, offsetof(settings, sprites) },
              { &playback_group, offsetof(settings, playback) },
              { &camera_group, offsetof(settings, camera) },
              { &textures_group, offsetof(settings, textures) },
              { &pages_group, offsetof(settings, pages) },
              CLI_OWN("Drawing", rows),
              MODEL_LOAD_USES(settings) },
    .examples = { { "qskinplay hero.md5mesh walk.md5anim -o frames", "the whole walk, as PNG files" },
                  { "qskinplay hero.json --clip run --background transparent -o run.apng",
                    "a Spine clip, as an animated PNG" },
                  { "qskinplay hero.glb --script greet.json -o greet.apng", "fades and layers" },
                  { "qskinplay hero.json --all-clips --loop --fps 12 --size 128x128 --sprites sheet.json",
                    "a sprite sheet" },
                  { "qskinplay hero.qsk --clip walk -o - | ffmpeg -i - walk.mp4", "a video" },
                  { "qskinplay hero.qsk --every 10 --expect golden", "fail if the pictures have changed" } },
    .settings_size = sizeof(settings),
    .run = run,
};
