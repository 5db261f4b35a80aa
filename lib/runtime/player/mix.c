/* From entries to a pose. Each entry is its clip laid over the pose of the lower tracks, and a track's pose fades from
 * entry to entry, oldest first. Nothing is frozen when a fade is interrupted, so nothing jumps. */
#include "runtime/base/error.h"
#include "runtime/model/keyed_set.h"
#include "runtime/player/space.h"

static bool moves_rotation(const qs_player *player, const qs_entry *entry, int32_t joint)
{
    return !(entry->flags & QS_PLAY_KEYED_ONLY) ||
           qs_clip_keys_of(player->model, &player->model->clips[entry->clip], (uint32_t)joint) & 1 << QS_CURVE_ROTATION;
}

static void apply_entry(const qs_player *player, qs_entry *entry, void *out, const void *below)
{
    qs_clip_layer layer = { entry->clip,
                            entry->mixed.time,
                            entry->weight,
                            entry->joint_weights,
                            entry->flags & QS_PLAY_ADDITIVE,
                            entry->flags & QS_PLAY_KEYED_ONLY };
    int32_t root = player->root.joint;
    float root_weight = root < 0 ? 0 : qs_root_weight(player, entry);
    if (root_weight == 0) {
        player->animator->apply(player->instance, out, below, &layer);
        return;
    }
    /* The motion comes out of each clip before it is mixed, since they may have turned far apart. */
    qs_transform under = qs_local_get(player, below ? below : player->rest, root).transform;
    qs_transform in_place = qs_transform_interpolate(under, entry->path.in_place, root_weight);
    player->animator->apply(player->instance, out, below, &layer);
    qs_local local = qs_local_get(player, out, root);
    local.transform.translation = in_place.translation;
    if (!(player->root.flags & QS_ROOT_KEEP_TURN) && moves_rotation(player, entry, root))
        local.transform.rotation = in_place.rotation;
    qs_local_set(player, out, root, &local);
}

/* A clip that replaces the whole pose below needs no pose of its own: its fade is simply its weight. */
static const void *fade_in(qs_player *player, qs_entry *entry, const void *shown, const void *below, float fade)
{
    void *out = below ? player->track_pose : player->mixed;
    player->animator->apply(player->instance, out, shown,
                            &(qs_clip_layer){ .clip = entry->clip, .time = entry->mixed.time, .weight = fade });
    return out;
}

/* Lays an entry over `shown`, the pose of its track so far, and returns where the result is. */
static const void *mix_entry(qs_player *player, qs_entry *entry, const void *shown, const void *below)
{
    float fade = (float)qs_entry_fade(entry, player->now);
    if (qs_entry_is_whole(player, entry))
        return fade_in(player, entry, shown, below, fade);
    const void *own = below;
    if (entry->clip != QS_STOP) {
        void *sampled = fade == 1 ? player->track_pose : player->scratch;
        apply_entry(player, entry, sampled, below);
        own = sampled;
    }
    if (fade == 1)
        return own;
    /* Where `mixed` is free, both clips' poses last until the next frame, and Spine need not reset them. */
    void *out = below ? player->track_pose : player->mixed;
    player->animator->mix(player->instance, out, shown, own, fade);
    return out;
}

static bool is_alone(const qs_player *player, const qs_entry *entry)
{
    const qs_entry *next = entry->next;
    return entry->clip != QS_STOP && qs_entry_fade(entry, player->now) == 1 &&
           (!next || next->track != entry->track || next->begin > player->now);
}

static void prefetch_poses(const qs_player *player)
{
    const qs_instance *instance = player->instance;
    size_t joints = player->model->info.joint_count;
    if (!qs_is_planar(player))
        qs_prefetch(player->mixed,
                    (1 + joints) * (sizeof(qs_transform) + (qs_is_stretched(player->model) ? sizeof(qs_vec3) : 0)));
    qs_prefetch(instance->state, 1);
    qs_prefetch(instance->joints, joints * sizeof(qs_transform));
    qs_prefetch(instance->palette, joints * sizeof(qs_transform));
    qs_prefetch(instance->matrices, instance->matrices ? joints * QS_MATRIX_FLOATS * sizeof(float) : 0);
}

void qs_player_mix(qs_player *player)
{
    if (player->is_mixed)
        return;
    /* All at once, since each takes a chain of divisions that its clip would otherwise wait for. */
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (qs_entry_is_live(entry, player->now))
            entry->mixed = qs_entry_now(player, entry);
        qs_prefetch(entry->joint_weights, entry->joint_weights ? player->model->info.joint_count * sizeof(float) : 0);
    }
    prefetch_poses(player);
    const void *below = NULL, *shown = NULL; /* NULL is the rest pose */
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (qs_entry_is_live(entry, player->now) && is_alone(player, entry)) {
            apply_entry(player, entry, player->mixed, below);
            shown = player->mixed;
        } else if (qs_entry_is_live(entry, player->now)) {
            shown = mix_entry(player, entry, shown, below);
        }
        if (entry->next && entry->next->track == entry->track)
            continue;
        if (shown == player->track_pose) {
            void *free_pose = player->mixed;
            player->mixed = player->track_pose;
            player->track_pose = free_pose;
        }
        below = shown;
    }
    if (!below)
        player->animator->apply(player->instance, player->mixed, NULL, NULL);
    player->is_mixed = true;
    player->dressing = player->instance->dressing;
}

/* Mixes again in the new skins, and keeps the joints as they were, since they may have been edited. */
static void dress_again(qs_player *player)
{
    void *edited = player->mixed;
    player->mixed = player->outdated;
    player->outdated = edited;
    player->is_mixed = false;
    qs_player_mix(player);
    for (int32_t joint = 0; joint < (int32_t)player->model->info.joint_count; joint++) {
        qs_local local = qs_local_get(player, edited, joint);
        qs_local_set(player, player->mixed, joint, &local);
    }
}

/* Tells the animator what each clip has passed since the last pose, and returns the seconds since then. */
static double pass_time(qs_player *player)
{
    for (qs_entry *entry = player->entries; entry && player->animator->pass; entry = entry->next) {
        if (!qs_entry_is_live(entry, player->now) || entry->clip == QS_STOP)
            continue;
        qs_clip_place from = entry->posed, to = entry->mixed;
        bool wrapped = to.loops > from.loops;
        if (wrapped && entry->weight > 0)
            player->animator->pass(player->instance, entry->clip, from.time, entry->duration);
        if ((wrapped || (to.time > from.time && (from.time < 0 || to.loops == from.loops))) && entry->weight > 0)
            player->animator->pass(player->instance, entry->clip, wrapped ? -1 : from.time, to.time);
        entry->posed = to;
    }
    double elapsed = (player->now - player->posed) / QS_TICKS_PER_SECOND;
    player->posed = player->now;
    return elapsed;
}

bool qs_player_pose(qs_player *player, uint32_t flags, qs_error *err)
{
    if (flags & ~(uint32_t)QS_PLAYER_HOLD_PHYSICS)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a pose flag is set that qskin %s does not know", QS_VERSION);
    const qs_entry *sole = player->sole;
    if (sole && !player->is_mixed)
        return player->animator->pose(player->instance, sole->clip, qs_entry_now(player, sole).time, 0, err);
    qs_player_mix(player);
    if (player->dressing != player->instance->dressing)
        dress_again(player);
    double elapsed = flags & QS_PLAYER_HOLD_PHYSICS ? 0 : pass_time(player);
    return player->animator->finish(player->instance, player->mixed, elapsed, err);
}
