/* A game loop: the hero walks, fades to a run, waves, stops with a foot on a step, and all along watches a bird.
 * It draws a picture every half second.
 *
 *     cc game.c $(pkg-config --cflags --libs qskin-gl) -o game
 *     ./game hero.glb > frames.png
 *     ./game hero.md5mesh walk.md5anim run.md5anim wave.md5anim idle.md5anim > frames.png */
#include <stdio.h>
#include <string.h>

#include <qskin/gl_render.h>
#include <qskin/player.h>

enum { RATE = 60, WIDTH = 160, HEIGHT = 200, COLUMNS = 6, ROWS = 2, MOST_FILES = 8 };
enum { BODY, ARMS }; /* tracks */

typedef struct hero {
    qs_model *model;
    qs_instance *instance;
    qs_player *player;
    qs_transform place; /* from the model's space to the world, where y is up */
} hero;

static bool choose_clips(const hero *self, int frame, qs_error *err)
{
    static const qs_marker footfall = { "footfall", 0 };
    qs_play_opts gait = QS_PLAY_DEFAULTS, wave = QS_PLAY_DEFAULTS, idle = QS_PLAY_DEFAULTS;
    gait.flags = QS_PLAY_SYNC;
    gait.fade = frame ? 0.5 : 0;
    gait.markers = &footfall;
    gait.marker_count = 1;
    wave.fade = idle.fade = 0.3;
    wave.mask = qs_model_find_joint(self->model, "chest");
    idle.flags = QS_PLAY_LOOP;
    switch (frame) {
    case 0:
        return qs_player_play(self->player, BODY, qs_model_find_clip(self->model, "walk"), &gait, err);
    case 3 * RATE / 2:
        return qs_player_play(self->player, BODY, qs_model_find_clip(self->model, "run"), &gait, err);
    case 5 * RATE / 2:
        return qs_player_play(self->player, ARMS, qs_model_find_clip(self->model, "wave"), &wave, err) &&
               qs_player_queue(self->player, ARMS, QS_STOP, &wave, err);
    case 4 * RATE:
        return qs_player_play(self->player, BODY, qs_model_find_clip(self->model, "idle"), &idle, err);
    default:
        return true;
    }
}

static bool plant_foot(const hero *self, float weight, qs_error *err)
{
    qs_reach_opts leg = QS_REACH_DEFAULTS;
    leg.flags = QS_REACH_KEEP_END;
    leg.upper = qs_model_find_joint(self->model, "thigh.L");
    leg.lower = qs_model_find_joint(self->model, "shin.L");
    leg.end = qs_model_find_joint(self->model, "foot.L");
    leg.weight = weight < 0 ? 0 : weight > 1 ? 1 : weight;
    const qs_vec3 step = { 0.1f, 0.25f, 5.15f };
    leg.target = qs_transform_point(qs_transform_invert(self->place), step);
    return qs_player_reach(self->player, &leg, err);
}

static bool watch_bird(const hero *self, qs_error *err)
{
    qs_look_opts look = QS_LOOK_DEFAULTS;
    look.joint = qs_model_find_joint(self->model, "head");
    look.max_yaw = 1.1f;
    look.max_pitch = 0.4f;
    const qs_vec3 bird = { 2, 1.8f, 5.5f };
    look.target = qs_transform_point(qs_transform_invert(self->place), bird);
    return qs_player_look(self->player, &look, err);
}

static bool update(hero *self, int frame, qs_error *err)
{
    if (!choose_clips(self, frame, err) || !qs_player_advance(self->player, 1.0 / RATE, err))
        return false;
    self->place = qs_transform_compose(self->place, qs_player_root_motion(self->player));
    for (const qs_player_event *event; (event = qs_player_next_event(self->player));) {
        if (event->kind == QS_EVENT_KEY && event->weight > 0.5f)
            fprintf(stderr, "%s at %.2f m\n", event->name, self->place.translation.z);
    }
    return plant_foot(self, 2 * ((float)frame / RATE - 4.5f), err) && watch_bird(self, err) &&
           qs_player_pose(self->player, 0, err);
}

static bool write_to(void *file, const void *data, size_t size)
{
    return fwrite(data, 1, size, (FILE *)file) == size;
}

static bool run(hero *self, qs_gl_renderer *renderer, qs_gl_canvas *canvas, qs_error *err)
{
    const qs_quat z_up_x_forward = { -0.5f, -0.5f, -0.5f, 0.5f }, from_its_left = { 0, -0.383f, 0, 0.924f };
    if (!(qs_model_describe(self->model)->flags & QS_MODEL_Y_UP))
        self->place.rotation = z_up_x_forward;
    qs_root_opts root = QS_ROOT_DEFAULTS;
    root.joint = qs_model_find_joint(self->model, "root");
    qs_gl_view view = QS_GL_VIEW_DEFAULTS;
    view.rotation = qs_quat_multiply(from_its_left, self->place.rotation);
    if (!qs_gl_view_fit(&view, self->instance, NULL, err) || !qs_player_set_root(self->player, &root, err))
        return false;

    static uint8_t tile[HEIGHT][WIDTH * 4], sheet[ROWS][HEIGHT][COLUMNS][WIDTH * 4];
    const float sky[4] = { 0.23f, 0.25f, 0.31f, 1 };
    qs_image picture = { WIDTH, HEIGHT, tile[0] }, all = { COLUMNS * WIDTH, ROWS * HEIGHT, sheet[0][0][0] };
    for (int frame = 0, shown = 0; shown < COLUMNS * ROWS; frame++) {
        if (!update(self, frame, err))
            return false;
        if (frame % (RATE / 2))
            continue;
        qs_gl_canvas_clear(canvas, sky);
        if (!qs_gl_renderer_draw(renderer, canvas, self->instance, &view, err) ||
            !qs_gl_canvas_read(canvas, &picture, err))
            return false;
        for (int y = 0; y < HEIGHT; y++)
            memcpy(sheet[shown / COLUMNS][y][shown % COLUMNS], tile[y], sizeof tile[y]);
        shown++;
    }
    const qs_sink output = { write_to, stdout };
    return qs_image_write_png(&all, QS_PNG_NO_ALPHA, output, err);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 1 + MOST_FILES) {
        fprintf(stderr, "usage: %s MODEL [CLIP_FILE...] > FRAMES.png\n", argv[0]);
        return 2;
    }
    qs_source sources[MOST_FILES] = { { NULL, NULL, 0, NULL } };
    for (int i = 1; i < argc; i++)
        sources[i - 1].path = argv[i];
    qs_error err;
    hero self = { qs_model_load(sources, (size_t)argc - 1, NULL, &err), NULL, NULL, QS_TRANSFORM_IDENTITY };
    self.instance = self.model ? qs_instance_create(self.model, &err) : NULL;
    self.player = self.instance ? qs_player_create(self.instance, &err) : NULL;
    qs_gl *gl = self.player ? qs_gl_create(NULL, &err) : NULL;
    qs_gl_canvas *canvas = gl ? qs_gl_canvas_create(gl, WIDTH, HEIGHT, 2, &err) : NULL;
    qs_gl_renderer *renderer = canvas ? qs_gl_renderer_create(gl, self.model, NULL, &err) : NULL;

    bool done = renderer && run(&self, renderer, canvas, &err);
    char text[2048];
    if (!done)
        fprintf(stderr, "%s\n", qs_error_format(&err, text, sizeof text));
    qs_gl_renderer_free(renderer);
    qs_gl_canvas_free(canvas);
    qs_gl_free(gl);
    qs_player_free(self.player);
    qs_instance_free(self.instance);
    qs_model_free(self.model);
    return done ? 0 : 1;
}
