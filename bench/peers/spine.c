/* A Spine skeleton's loading, and its frame, which is posing and skinning: in a cross-fade, and beside an earlier
 * release. The environment's SKELETON names the file, CLIP and NEXT_CLIP two of its clips, SKIN a skin, and
 * QSKIN_BASELINE the earlier libqskin.so. */
#include <cjson/cJSON.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "peers.h"
#include "qskin/player.h"

enum { FRAMES = 120 };
#define FRAME_SECONDS (1.0 / 60)

/* One release, playing one clip. */
typedef struct playback {
    __typeof__(qs_instance_pose) *pose;
    __typeof__(qs_skin) *skin;
    qs_instance *instance;
    int32_t clip;
    qs_skin_job job;
} playback;

typedef struct fading {
    qs_player *player;
    const playback *on;
} fading;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static bool keep_text(void *user, const void *data, size_t size)
{
    qs_source *source = user;
    source->data = memcpy(allocate(size + 1, 1), data, size);
    source->size = size;
    return true;
}

static void run_parse(void *context)
{
    const qs_source *source = context;
    cJSON_Delete(cJSON_ParseWithLength(source->data, source->size));
}

static void run_load(void *context)
{
    qs_model_free(load_model(context, 1, NULL));
}

/* From memory, and with the freeing. */
static void race_load(const qs_source *file)
{
    qs_source text = *file;
    require(qs_read_text(file, NULL, (qs_sink){ keep_text, &text }, NULL), "cannot read %s", file->path);
    candidate candidates[] = { { "parse", run_parse, &text, 0, 0 }, { "load", run_load, &text, 0, 0 } };
    race(candidates, 2);
    report_figure("spine-load", "skeleton", candidates[1].ratio, "times the cost of cJSON's parse");
    free((void *)text.data);
}

static void run_clip(void *context)
{
    const playback *p = context;
    for (int frame = 0; frame < FRAMES; frame++)
        if (!p->pose(p->instance, p->clip, frame * FRAME_SECONDS, QS_POSE_LOOP, NULL) ||
            !p->skin(p->instance, &p->job, NULL))
            require(false, "cannot play the skeleton");
}

static void run_fade(void *context)
{
    const fading *f = context;
    for (int frame = 0; frame < FRAMES; frame++)
        if (!qs_player_advance(f->player, FRAME_SECONDS, NULL) || !qs_player_pose(f->player, 0, NULL) ||
            !qs_skin(f->on->instance, &f->on->job, NULL))
            require(false, "cannot fade the skeleton");
}

static playback play(const qs_model *model, int32_t clip)
{
    playback p = { qs_instance_pose, qs_skin, posed_instance(model), clip, QS_SKIN_DEFAULTS };
    require(qs_instance_set_skin(p.instance, setting("SKIN"), NULL), "the skeleton has no such skin: check SKIN");
    p.job.positions = allocate(qs_model_describe(model)->max_vertices, sizeof(qs_vec3));
    return p;
}

static int32_t pick_clip(const qs_model *model, const char *variable, int32_t fallback)
{
    int32_t clip = setting(variable) ? qs_model_find_clip(model, setting(variable)) : fallback;
    require(qs_model_clip(model, (uint32_t)clip), "the skeleton has no such clip: check %s", variable);
    return clip;
}

/* Against the mean of the two clips alone. The fade is so long that it never ends. */
static void race_fade(const qs_model *model, playback clips[2])
{
    playback mixed = play(model, QS_REST);
    fading fade = { qs_player_create(mixed.instance, NULL), &mixed };
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = QS_PLAY_LOOP;
    require(fade.player && qs_player_play(fade.player, 0, clips[0].clip, &opts, NULL), "cannot play the skeleton");
    opts.fade = 1e5;
    require(qs_player_play(fade.player, 0, clips[1].clip, &opts, NULL) && qs_player_advance(fade.player, 3e4, NULL),
            "cannot fade the skeleton");
    candidate candidates[] = { { "fade", run_fade, &fade, 0, 0 },
                               { "from", run_clip, &clips[0], 0, 0 },
                               { "to", run_clip, &clips[1], 0, 0 } };
    race(candidates, 3);
    for (int i = 0; i < 2; i++)
        report_figure("spine-clip", qs_model_clip(model, (uint32_t)clips[i].clip)->name,
                      1e6 * candidates[1 + i].seconds / FRAMES, "microseconds a frame");
    report_figure("spine-fade", qs_model_clip(model, (uint32_t)clips[1].clip)->name,
                  2 / (candidates[1].ratio + candidates[2].ratio), "times the cost of a frame of one clip");
    qs_player_free(fade.player);
    qs_instance_free(mixed.instance);
    free(mixed.job.positions);
}

static void (*find(void *library, const char *name))(void)
{
    void *symbol = dlsym(library, name);
    require(symbol, "the baseline has no %s", name);
    void (*function)(void);
    memcpy(&function, &symbol, sizeof function);
    return function;
}

#define FROM(library, function) ((__typeof__(function) *)find(library, #function))

static void race_baseline(const qs_source *source, const qs_model *model, playback clips[2])
{
    /* Its calls to its own functions must not reach ours. */
    void *library = dlopen(setting("QSKIN_BASELINE"), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    const char *fault = library ? "" : dlerror();
    require(library, "%s", fault);
    qs_model *old_model = FROM(library, qs_model_load)(source, 1, NULL, NULL);
    require(old_model, "the baseline cannot load the skeleton");
    playback old = { FROM(library, qs_instance_pose), FROM(library, qs_skin),
                     FROM(library, qs_instance_create)(old_model, NULL), 0, QS_SKIN_DEFAULTS };
    require(old.instance, "out of memory");
    require(FROM(library, qs_instance_set_skin)(old.instance, setting("SKIN"), NULL), "the baseline has no such skin");
    old.job.size = offsetof(qs_skin_job, palette); /* as in 1.0 */
    old.job.positions = allocate(qs_model_describe(model)->max_vertices, sizeof(qs_vec3));
    for (playback *ours = clips; ours < clips + 2; ours++) {
        old.clip = ours->clip;
        candidate candidates[] = { { "ours", run_clip, ours, 0, 0 }, { "baseline", run_clip, &old, 0, 0 } };
        race(candidates, 2);
        /* Compared within the first loop, since releases differ in how they take a clip's rounded length. */
        double time = 0.43 * qs_model_clip(model, (uint32_t)ours->clip)->duration;
        for (const playback *side = ours; side; side = side == ours ? &old : NULL)
            require(side->pose(side->instance, side->clip, time, 0, NULL) &&
                        side->skin(side->instance, &side->job, NULL),
                    "cannot play the skeleton");
        for (size_t i = 0; i < qs_instance_vertex_count(ours->instance); i++)
            require(distance(&ours->job.positions[3 * i], &old.job.positions[3 * i]) <=
                        1e-5 * qs_model_describe(model)->diagonal,
                    "the baseline poses the skeleton differently");
        report_figure("spine-frame", qs_model_clip(model, (uint32_t)ours->clip)->name, candidates[1].ratio,
                      "times the speed of the baseline");
    }
    free(old.job.positions);
    FROM(library, qs_instance_free)(old.instance);
    FROM(library, qs_model_free)(old_model);
}

static void bench_spine(void)
{
    qs_source source = { .path = setting("SKELETON") ? setting("SKELETON") : "testdata/spine/angler.json" };
    qs_model *model = load_model(&source, 1, NULL);
    int32_t first = pick_clip(model, "CLIP", 0);
    int32_t next = pick_clip(model, "NEXT_CLIP", (first + 1) % (int32_t)qs_model_describe(model)->clip_count);
    playback clips[2] = { play(model, first), play(model, next) };
    race_load(&source);
    race_fade(model, clips);
    if (setting("QSKIN_BASELINE"))
        race_baseline(&source, model, clips);
    for (int i = 0; i < 2; i++) {
        qs_instance_free(clips[i].instance);
        free(clips[i].job.positions);
    }
    qs_model_free(model);
}

SECTION(60, spine, FIGURE_COLUMNS, NULL, bench_spine)
