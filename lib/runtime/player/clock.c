/* Spans, and advancing through them. The pace of synced clips and root motion depend on the weights, so while those
 * change, spans are kept short and take the weights at their middle. */
#include <string.h>

#include "runtime/base/assert.h"
#include "runtime/base/error.h"
#include "runtime/player/player.h"

#define SHORT_SPAN (QS_TICKS_PER_SECOND / 60)
#define MOST_SPANS_IN_FADE 256
#define MAX_STEP 1e9
#define MAX_ROOT_STEP 3600.0
/* Not a half, on which the frames of some rates would fall, to be rounded either way by the steps taken. */
#define ROUNDING 0.4937

void qs_player_mix_values(const qs_player *player, qs_entry_values *own, double mixed[QS_MIXED_VALUES])
{
    double below[QS_MIXED_VALUES] = { 0 };
    memset(mixed, 0, sizeof below);
    for (const qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (qs_entry_is_live(entry, player->span_start)) {
            double values[QS_MIXED_VALUES] = { 0 };
            double weight = entry->clip == QS_STOP ? 0 : own(player, entry, values);
            double fade = qs_entry_fade(entry, player->span_middle);
            for (size_t i = 0; i < QS_MIXED_VALUES; i++)
                mixed[i] = mixed[i] * (1 - fade) + (below[i] * (1 - weight) + values[i] * weight) * fade;
        }
        if (entry->next && entry->next->track != entry->track)
            memcpy(below, mixed, sizeof below);
    }
}

/* Masked, additive and keyed-only clips keep step, but do not set the pace. */
static double pace_values(const qs_player *player, const qs_entry *entry, double values[QS_MIXED_VALUES])
{
    (void)player;
    values[0] = entry->speed;
    values[1] = entry->duration;
    return (entry->flags & (QS_PLAY_SYNC | QS_PLAY_ADDITIVE | QS_PLAY_KEYED_ONLY)) == QS_PLAY_SYNC &&
                   !entry->joint_weights
               ? entry->weight
               : 0;
}

static const qs_entry *first_synced(const qs_player *player)
{
    const qs_entry *entry = player->entries;
    while (entry && !((entry->flags & QS_PLAY_SYNC) && qs_entry_is_live(entry, player->now)))
        entry = entry->next;
    return entry;
}

/* A loop takes the mixed duration at the mixed speed. */
static double find_pace(const qs_player *player, const qs_entry *synced)
{
    double mixed[QS_MIXED_VALUES];
    qs_player_mix_values(player, pace_values, mixed);
    return mixed[1] > 0 ? mixed[0] / mixed[1] : synced->speed / synced->duration;
}

void qs_player_begin_entry(qs_player *player, qs_entry *entry)
{
    QS_ASSERT(player->span_start == player->now);
    if ((entry->flags & QS_PLAY_SYNC) && !first_synced(player))
        player->phase = entry->start / entry->duration;
    entry->begin = entry->anchor = player->now;
    entry->from = entry->to = qs_entry_position(player, entry, player->now);
    qs_player_cover(player, entry);
}

static void plan_span(qs_player *player)
{
    const qs_entry *synced = first_synced(player), *last = NULL;
    double now = player->now, end = player->root.joint < 0 ? INFINITY : now + SHORT_SPAN;
    size_t live = 0;
    for (const qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (!qs_entry_is_live(entry, now))
            continue;
        live++;
        last = entry;
        if (entry->begin + entry->fade > now)
            end = fmin(end, entry->begin + entry->fade);
        if (entry->begin + entry->fade > now && synced)
            end = fmin(end, now + fmax(SHORT_SPAN, ceil(entry->fade / MOST_SPANS_IN_FADE)));
    }
    player->span_end = end;
    player->span_middle = isinf(end) ? now : (now + end) / 2;
    player->pace = synced ? find_pace(player, synced) : 0;
    player->sole = live == 1 && qs_entry_fade(last, now) == 1 && qs_entry_is_whole(player, last) ? last : NULL;
}

/* The tick at which `queued` must begin, if `playing` keeps its rate. */
static double find_due(const qs_player *player, const qs_entry *playing, qs_entry *queued)
{
    if (playing->clip == QS_STOP)
        return playing->until;
    double position = qs_entry_position(player, playing, player->now), duration = playing->duration;
    double rate = playing->flags & QS_PLAY_SYNC ? player->pace * duration : playing->speed, way = rate < 0 ? -1 : 1;
    if (rate == 0)
        return (playing->flags & QS_PLAY_LOOP) || position < duration ? INFINITY : player->now;
    if (!(playing->flags & QS_PLAY_LOOP))
        queued->goal = rate < 0 ? 0 : duration;
    else if (!((queued->goal - position) * way > -QS_TIME_SLACK))
        queued->goal = way * duration * (floor((way * position + QS_TIME_SLACK) / duration) + 1);
    return player->now + ceil((queued->goal - position) / rate * QS_TICKS_PER_SECOND - ROUNDING) - queued->fade;
}

/* Begins a queued entry that is due, or else ends the span where the first will be. */
static bool begin_due_entry(qs_player *player)
{
    const qs_entry *previous = NULL;
    for (qs_entry *entry = player->entries; entry; previous = entry, entry = entry->next) {
        const qs_entry *playing = previous && previous->track == entry->track ? previous : NULL;
        if (!isinf(entry->begin) || (playing && isinf(playing->begin)))
            continue;
        double due = playing ? find_due(player, playing, entry) : player->now;
        if (due <= player->now) {
            qs_player_begin_entry(player, entry);
            return true;
        }
        player->span_end = fmin(player->span_end, due);
    }
    return false;
}

void qs_player_begin_span(qs_player *player)
{
    do
        plan_span(player);
    while (begin_due_entry(player));
    if (player->root.joint >= 0)
        qs_root_begin_span(player);
    player->is_mixed = false;
}

void qs_player_end_span(qs_player *player)
{
    player->phase += player->pace * ((player->now - player->span_start) / QS_TICKS_PER_SECOND);
    player->span_start = player->now;
}

static inline void move_to(qs_player *player, double tick)
{
    QS_ASSERT(tick >= player->now && tick <= player->span_end);
    player->now = tick;
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (qs_entry_is_live(entry, player->span_start))
            entry->to = qs_entry_position(player, entry, tick);
    }
    if (player->root.joint >= 0)
        qs_root_catch_up(player);
}

/* Covered entries stay until now, for the events of their last advance. */
static inline void begin_advance(qs_player *player)
{
    for (qs_entry **link = &player->entries, *entry; (entry = *link);) {
        if (entry->until <= player->now) {
            *link = entry->next;
            qs_player_recycle(player, entry);
        } else {
            bool restarted = entry->anchor == player->now && !(entry->flags & QS_PLAY_SYNC);
            entry->from = restarted ? entry->start : entry->to;
            entry->advances += entry->advances < 2 && entry->begin <= player->now;
            link = &entry->next;
        }
    }
    player->before = player->now;
    player->is_mixed = player->has_listed = false;
    player->root.motion = (qs_stride){ 0 };
}

static void cross_span(qs_player *player)
{
    move_to(player, player->span_end);
    qs_player_end_span(player);
    qs_player_begin_span(player);
    for (qs_entry *entry = player->entries; entry; entry = entry->next)
        entry->advances += !entry->advances && entry->begin <= player->now;
}

bool qs_player_advance(qs_player *player, double seconds, qs_error *err)
{
    qs_prefetch(player, offsetof(qs_player, arena));
    for (size_t i = 0; i < QS_FIRST_ENTRIES; i++)
        qs_prefetch(&player->first_entries[i], offsetof(qs_entry, path));
    qs_prefetch(player->instance, sizeof *player->instance);
    double most = player->root.joint < 0 ? MAX_STEP : MAX_ROOT_STEP;
    if (!(seconds >= 0 && seconds <= most))
        return qs_fail(err, QS_ERR_ARGUMENT, "an advance must be from 0 to %g seconds, not %g", most, seconds);
    begin_advance(player);

    /* Kahan's sum. */
    double step = seconds + player->lost, sum = player->seconds + step;
    player->lost = step - (sum - player->seconds);
    player->seconds = sum;
    double goal = floor(sum * QS_TICKS_PER_SECOND + ROUNDING);

    while (player->span_end <= goal)
        cross_span(player);
    move_to(player, goal > player->now ? goal : player->now);
    return true;
}
