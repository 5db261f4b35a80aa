/* What a frame of the player costs, over qs_instance_pose of the same clip at the same times. */
#include <math.h>

#include "peers.h"
#include "qskin/player.h"

enum { FRAMES = 256, LIMBS = 2 };
#define STEP (1 / 60.0)

typedef struct scene {
    qs_instance *instance;
    qs_player *player;
    double time, duration;
    qs_reach_opts limbs[LIMBS];
    size_t limb_count;
} scene;

static void run_plain(void *context)
{
    scene *s = context;
    for (size_t i = 0; i < FRAMES; i++) {
        s->time += s->time + STEP < s->duration ? STEP : STEP - s->duration;
        qs_instance_pose(s->instance, 0, s->time, QS_POSE_LOOP, NULL);
    }
}

static void run_player(void *context)
{
    const scene *s = context;
    for (size_t i = 0; i < FRAMES; i++) {
        qs_player_advance(s->player, STEP, NULL);
        for (size_t limb = 0; limb < s->limb_count; limb++)
            qs_player_reach(s->player, &s->limbs[limb], NULL);
        qs_player_pose(s->player, 0, NULL);
    }
}

static int32_t parent_of(const qs_model *model, int32_t joint)
{
    return joint < 0 ? -1 : qs_model_joint(model, (uint32_t)joint)->parent;
}

/* The two longest limbs that share no joint, with targets that bend them. */
static void find_limbs(scene *s, const qs_model *model)
{
    const qs_transform *joints = qs_instance_joints(s->instance);
    for (; s->limb_count < LIMBS; s->limb_count++) {
        qs_reach_opts best = QS_REACH_DEFAULTS;
        double longest = 0;
        for (int32_t end = 0; qs_model_joint(model, (uint32_t)end); end++) {
            int32_t lower = parent_of(model, end), upper = parent_of(model, lower);
            if (upper < 0 || (s->limb_count && upper >= s->limbs[0].upper - 1 && upper <= s->limbs[0].end))
                continue;
            qs_vec3 a = joints[upper].translation, b = joints[lower].translation, c = joints[end].translation;
            double length = fmin(distance(&a.x, &b.x), distance(&b.x, &c.x));
            qs_vec3 target = { (a.x + 3 * c.x) / 4, (a.y + 3 * c.y) / 4, (a.z + 3 * c.z) / 4 };
            if (length > longest)
                best = (qs_reach_opts){ sizeof best, QS_REACH_POLE, upper, lower, end, 1, target, b };
            longest = fmax(longest, length);
        }
        if (!qs_player_reach(s->player, &best, NULL))
            return;
        s->limbs[s->limb_count] = best;
    }
}

/* The fade is slow enough to stay near its middle for the whole race. */
static scene open_scene(const qs_model *model, int clips)
{
    scene s = { .instance = posed_instance(model), .duration = qs_model_clip(model, 0)->duration };
    s.player = qs_player_create(s.instance, NULL);
    int32_t other = (int32_t)qs_model_describe(model)->clip_count - 1;
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.flags = QS_PLAY_LOOP;
    bool ok = s.player && qs_player_play(s.player, 0, 0, &opts, NULL);
    opts.fade = 1e6;
    opts.start = s.duration / 3;
    ok = ok &&
         (clips < 2 || (qs_player_play(s.player, 0, other, &opts, NULL) && qs_player_advance(s.player, 4e5, NULL)));
    if (ok && clips > 2) {
        find_limbs(&s, model);
        opts.fade = 0;
        opts.weight = 0.8f;
        opts.mask = s.limb_count ? parent_of(model, s.limbs[0].lower) : 0;
        opts.mask = parent_of(model, opts.mask) < 0 ? opts.mask : parent_of(model, opts.mask);
        ok = qs_player_play(s.player, 1, 0, &opts, NULL);
    }
    require(ok, "the player refused its clips");
    return s;
}

static void bench_player(const peer_model *m)
{
    static const char *const jobs[] = { "pose", "player-one", "player-fade", "player-layer-ik" };
    if (!qs_model_describe(m->model)->clip_count)
        return;
    scene scenes[4];
    candidate candidates[4];
    for (int i = 0; i < 4; i++) {
        scenes[i] = open_scene(m->model, i);
        candidates[i] = (candidate){ jobs[i], i ? run_player : run_plain, &scenes[i], 0, 0 };
    }
    race(candidates, 4);
    for (size_t i = 0; i < 4; i++) {
        if (i && (i < 3 || scenes[i].limb_count == LIMBS))
            report_figure(jobs[i], m->name, candidates[i].ratio, "times the cost of qs_instance_pose");
        qs_player_free(scenes[i].player);
        qs_instance_free(scenes[i].instance);
    }
}

SECTION(55, player, FIGURE_COLUMNS, bench_player, NULL)
