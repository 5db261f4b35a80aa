/* Making a player, and changing its tracks. */
#include "runtime/player/player.h"

#include <string.h>

#include "runtime/base/error.h"

#define MAX_SPEED 1e6
#define MAX_SECONDS 1e9

static bool prepare(qs_player *player, qs_error *err)
{
    /* This small piece comes first, so that the block that small pieces share is small too. */
    size_t depth = player->animator->descend ? player->model->info.joint_count : 0;
    if (!(player->chain = qs_arena_alloc(&player->arena, depth, sizeof *player->chain, err)))
        return false;
    void **poses[] = { &player->mixed, &player->track_pose, &player->scratch, &player->rest, &player->outdated };
    for (size_t i = 0; i < QS_COUNT(poses) - !player->animator->set_skin; i++) {
        *poses[i] = player->animator->create_pose(player->instance, &player->arena, err);
        if (!*poses[i])
            return false;
    }
    for (size_t i = QS_FIRST_ENTRIES; i-- > 0;)
        qs_player_recycle(player, &player->first_entries[i]);
    player->animator->apply(player->instance, player->rest, NULL, NULL);
    qs_player_begin_span(player);
    return qs_instance_pose(player->instance, QS_REST, 0, 0, err);
}

qs_player *qs_player_create(qs_instance *instance, qs_error *err)
{
    if (!instance) {
        qs_error_set(err, QS_ERR_ARGUMENT, "a player needs an instance");
        return NULL;
    }
    const qs_model *model = instance->model;
    qs_arena arena = qs_arena_like(&model->arena);
    qs_player *player = qs_arena_alloc(&arena, 1, sizeof *player, err);
    if (!player)
        return NULL;
    *player = (qs_player){
        .instance = instance, .model = model, .animator = model->animator, .root = { .joint = -1 }, .arena = arena
    };
    if (prepare(player, err))
        return player;
    qs_player_free(player);
    return NULL;
}

void qs_player_free(qs_player *player)
{
    if (player) {
        qs_arena arena = player->arena;
        qs_arena_release(&arena);
    }
}

static bool check_range(const char *name, double value, double low, double high, qs_error *err)
{
    return (value >= low && value <= high) ||
           qs_fail(err, QS_ERR_ARGUMENT, "%s must be from %g to %g, not %g", name, low, high, value);
}

static bool check_markers(const qs_play_opts *opts, double duration, qs_error *err)
{
    if (opts->marker_count >= UINT32_MAX || (opts->marker_count && !opts->markers))
        return qs_fail(err, QS_ERR_ARGUMENT, "the markers are missing, or too many");
    for (size_t i = 0; i < opts->marker_count; i++) {
        double time = opts->markers[i].time;
        if (!opts->markers[i].name ||
            !(time >= (i ? opts->markers[i - 1].time : 0) && time <= duration + QS_TIME_SLACK))
            return qs_fail(err, QS_ERR_ARGUMENT, "marker %zu needs a name, and a time in order from 0 to %g", i,
                           duration);
    }
    return true;
}

static bool check_play(const qs_model *model, int32_t clip, const qs_play_opts *opts, qs_error *err)
{
    const qs_model_info *info = &model->info;
    if (clip != QS_STOP && (uint32_t)clip >= info->clip_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no clip %d: the model has %u", clip, info->clip_count);
    if (opts->flags & ~(uint32_t)(QS_PLAY_LOOP | QS_PLAY_ADDITIVE | QS_PLAY_SYNC | QS_PLAY_KEYED_ONLY))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a play flag is set that qskin %s does not know", QS_VERSION);
    if (opts->mask != QS_ALL_JOINTS && (uint32_t)opts->mask >= info->joint_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "the mask is joint %d: the model has %u", opts->mask, info->joint_count);
    for (uint32_t joint = 0; opts->joint_weights && joint < info->joint_count; joint++) {
        if (!check_range("a joint's weight", opts->joint_weights[joint], 0, 1, err))
            return false;
    }
    return check_range("the fade", opts->fade, 0, MAX_SECONDS, err) &&
           check_range("the speed", opts->speed, -MAX_SPEED, MAX_SPEED, err) &&
           check_range("the start", opts->start, -MAX_SECONDS, MAX_SECONDS, err) &&
           check_range("the weight", opts->weight, 0, 1, err) &&
           check_markers(opts, clip == QS_STOP ? 0 : model->clips[clip].info.duration, err);
}

/* Leaves a usable entry first among the spares. */
static bool reserve_entry(qs_player *player, bool masked, qs_error *err)
{
    if (!player->spares)
        player->spares = qs_arena_zalloc(&player->arena, 1, sizeof(qs_entry), err);
    qs_entry *entry = player->spares;
    if (entry && masked && !entry->mask)
        entry->mask = qs_arena_alloc(&player->arena, player->model->info.joint_count, sizeof(float), err);
    return entry && (!masked || entry->mask);
}

static void fill_mask(float *mask, const qs_model *model, const qs_play_opts *opts)
{
    for (uint32_t joint = 0; joint < model->info.joint_count; joint++) {
        int32_t parent = model->joints[joint].parent;
        mask[joint] = opts->mask == QS_ALL_JOINTS || opts->mask == (int32_t)joint ? 1 : parent < 0 ? 0 : mask[parent];
    }
    for (uint32_t joint = 0; opts->joint_weights && joint < model->info.joint_count; joint++)
        mask[joint] *= opts->joint_weights[joint];
}

static uint32_t count_keys(const qs_player *player, int32_t clip)
{
    uint32_t count = 0;
    double time;
    while (clip != QS_STOP && player->animator->event && player->animator->event(player->model, clip, count, &time))
        count++;
    return count;
}

static qs_entry *make_entry(qs_player *player, uint32_t track, int32_t clip, const qs_play_opts *given, qs_error *err)
{
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    if (!qs_read_opts(&opts, sizeof opts, given, err) || !check_play(player->model, clip, &opts, err))
        return NULL;
    bool masked = opts.mask != QS_ALL_JOINTS || opts.joint_weights;
    if (!reserve_entry(player, masked, err))
        return NULL;
    qs_entry *entry = player->spares;
    player->spares = entry->next;
    double duration = clip == QS_STOP ? 0 : player->model->clips[clip].info.duration;
    if (opts.flags & QS_PLAY_SYNC)
        opts.flags |= QS_PLAY_LOOP;
    if (duration <= 2 * QS_TIME_SLACK)
        opts.flags &= ~(uint32_t)(QS_PLAY_LOOP | QS_PLAY_SYNC);
    /* Additive clips and Spine's already leave alone what they do not key. */
    if ((opts.flags & QS_PLAY_ADDITIVE) || (player->model->info.flags & QS_MODEL_PLANAR))
        opts.flags &= ~(uint32_t)QS_PLAY_KEYED_ONLY;
    *entry = (qs_entry){ .track = track,
                         .flags = opts.flags,
                         .clip = clip,
                         .weight = opts.weight,
                         .duration = duration,
                         .speed = opts.speed,
                         .begin = INFINITY,
                         .fade = round(opts.fade * QS_TICKS_PER_SECOND),
                         .until = INFINITY,
                         .start = opts.flags & QS_PLAY_LOOP ? opts.start : qs_clamp(opts.start, 0, duration),
                         .goal = NAN,
                         .posed = { INFINITY, -1 },
                         .joint_weights = masked ? entry->mask : NULL,
                         .mask = entry->mask,
                         .markers = opts.markers,
                         .key_count = opts.markers ? (uint32_t)opts.marker_count : count_keys(player, clip) };
    if (masked)
        fill_mask(entry->mask, player->model, &opts);
    return entry;
}

static bool add_entry(qs_player *player, qs_entry *entry, bool at_once)
{
    if (!entry)
        return false;
    qs_player_end_span(player);
    qs_entry **link = &player->entries;
    while (*link && (*link)->track <= entry->track) {
        qs_entry *other = *link;
        /* One that is queued, or was covered before any advance, has no events to keep. */
        if (at_once && other->track == entry->track && !other->advances && !qs_entry_is_live(other, player->now)) {
            *link = other->next;
            qs_player_recycle(player, other);
        } else {
            link = &other->next;
        }
    }
    entry->next = *link;
    *link = entry;
    if (at_once)
        qs_player_begin_entry(player, entry);
    qs_player_begin_span(player);
    return true;
}

bool qs_player_play(qs_player *player, uint32_t track, int32_t clip, const qs_play_opts *opts, qs_error *err)
{
    return add_entry(player, make_entry(player, track, clip, opts, err), true);
}

bool qs_player_queue(qs_player *player, uint32_t track, int32_t clip, const qs_play_opts *opts, qs_error *err)
{
    return add_entry(player, make_entry(player, track, clip, opts, err), false);
}

bool qs_player_stop(qs_player *player, uint32_t track, double fade, qs_error *err)
{
    qs_play_opts opts = QS_PLAY_DEFAULTS;
    opts.fade = fade;
    return qs_player_play(player, track, QS_STOP, &opts, err);
}

static qs_entry *newest_clip(const qs_player *player, uint32_t track)
{
    qs_entry *newest = NULL;
    for (qs_entry *entry = player->entries; entry && entry->track <= track; entry = entry->next) {
        if (entry->track == track && qs_entry_is_live(entry, player->now))
            newest = entry;
    }
    return newest && newest->clip != QS_STOP ? newest : NULL;
}

bool qs_player_set_weight(qs_player *player, uint32_t track, float weight, qs_error *err)
{
    if (!check_range("the weight", weight, 0, 1, err))
        return false;
    qs_entry *entry = newest_clip(player, track);
    if (entry && entry->weight != weight) {
        qs_player_end_span(player);
        entry->weight = weight;
        qs_player_begin_span(player);
    }
    return true;
}

bool qs_player_set_speed(qs_player *player, uint32_t track, double speed, qs_error *err)
{
    if (!check_range("the speed", speed, -MAX_SPEED, MAX_SPEED, err))
        return false;
    qs_entry *entry = newest_clip(player, track);
    if (entry && entry->speed != speed) {
        qs_player_end_span(player);
        double position = qs_entry_position(player, entry, player->now);
        entry->start = entry->flags & QS_PLAY_LOOP ? position : qs_entry_place(entry, position).time;
        entry->anchor = player->now;
        entry->speed = speed;
        qs_player_begin_span(player);
    }
    return true;
}

int32_t qs_player_clip(const qs_player *player, uint32_t track, double *time)
{
    const qs_entry *entry = newest_clip(player, track);
    if (time)
        *time = entry ? qs_entry_now(player, entry).time : 0;
    return entry ? entry->clip : QS_STOP;
}
