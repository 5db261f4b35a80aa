/* The events of an advance, found as they are asked for, so that a step of any length needs no list.
 *
 * A clip's keys and then its end are numbered on through its loops. An advance has passed those from the number at
 * its first position up to the number at its last, so none is lost or repeated between advances. A clip that plays
 * backwards is taken as its mirror image. */
#include "runtime/player/player.h"

/* Beyond this a double cannot count them. */
#define MAX_NUMBER 1e15

static bool is_backwards(const qs_entry *entry)
{
    return entry->to == entry->from ? entry->speed < 0 : entry->to < entry->from;
}

/* The positions of the last advance, the way that it went. */
static double onward(const qs_entry *entry, double position)
{
    return is_backwards(entry) ? entry->duration - position : position;
}

static uint32_t key_index(const qs_entry *entry, uint32_t rank)
{
    return is_backwards(entry) ? entry->key_count - 1 - rank : rank;
}

static const char *key_at(const qs_player *player, const qs_entry *entry, uint32_t index, double *time)
{
    if (!entry->markers)
        return player->animator->event(player->model, entry->clip, index, time);
    *time = entry->markers[index].time;
    return entry->markers[index].name;
}

/* Of the event that is passed after `rank` others in a loop. */
static double time_of(const qs_player *player, const qs_entry *entry, uint32_t rank)
{
    if (rank == entry->key_count)
        return entry->duration;
    double time;
    key_at(player, entry, key_index(entry, rank), &time);
    return onward(entry, qs_clamp(time, 0, entry->duration));
}

/* The number of the first event after a position, or with a negative slack the first from it on. */
static double number_at(const qs_player *player, const qs_entry *entry, double position, double slack)
{
    double loops = qs_entry_loops(entry, position + QS_TIME_SLACK), time = position - loops * entry->duration + slack;
    uint32_t low = 0, high = entry->key_count + !(entry->flags & QS_PLAY_LOOP);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (time_of(player, entry, middle) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return qs_clamp(loops * (entry->key_count + 1.0) + low, -MAX_NUMBER, MAX_NUMBER);
}

/* A clip that is covered just as a loop ends never plays the keys that begin the next. */
static double find_end_event(const qs_player *player, const qs_entry *entry)
{
    double position = onward(entry, entry->to), loops = qs_entry_loops(entry, position + QS_TIME_SLACK);
    bool cut_off = entry->until <= player->now && (entry->flags & QS_PLAY_LOOP) && entry->to != entry->from &&
                   position - loops * entry->duration <= QS_TIME_SLACK;
    return number_at(player, entry, position, cut_off ? -INFINITY : QS_TIME_SLACK);
}

static void list_events(qs_player *player)
{
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        if (!entry->advances || entry->clip == QS_STOP)
            continue;
        double slack = entry->advances == 1 ? -QS_TIME_SLACK : QS_TIME_SLACK;
        entry->next_event = number_at(player, entry, onward(entry, entry->from), slack);
        entry->end_event = find_end_event(player, entry);
    }
    player->has_listed = true;
}

static uint32_t next_rank(const qs_entry *entry, double *loops)
{
    *loops = floor(entry->next_event / (entry->key_count + 1.0));
    return (uint32_t)(entry->next_event - *loops * (entry->key_count + 1.0));
}

static double next_tick(const qs_player *player, const qs_entry *entry)
{
    double loops, position = time_of(player, entry, next_rank(entry, &loops));
    position += loops * entry->duration;
    double from = onward(entry, entry->from), to = onward(entry, entry->to);
    double first = fmax(player->before, entry->begin), last = fmin(player->now, entry->until);
    return first + (last - first) * (to > from ? qs_clamp((position - from) / (to - from), 0, 1) : 0);
}

/* How much of `lower` the clip of `upper` hides, once it has faded in. A layer that leaves any joint alone hides
 * nothing, since the event may be about that joint. */
static double opacity(const qs_player *player, const qs_entry *upper, const qs_entry *lower)
{
    if (upper->clip == QS_STOP || (upper->flags & QS_PLAY_ADDITIVE))
        return 0;
    /* Synced clips are versions of one movement, whatever each of them keys. */
    bool are_synced = upper->flags & lower->flags & QS_PLAY_SYNC;
    bool is_partial = (upper->flags & QS_PLAY_KEYED_ONLY) || (player->model->info.flags & QS_MODEL_PLANAR);
    if (!are_synced && is_partial && !player->animator->hides(player->model, upper->clip, lower->clip))
        return 0;
    float least = 1;
    for (uint32_t joint = 0; upper->joint_weights && joint < player->model->info.joint_count; joint++)
        least = fminf(least, upper->joint_weights[joint]);
    return upper->weight * least;
}

/* The part of an entry that shows through the tracks above it. */
static double uncovered_at(const qs_player *player, const qs_entry *entry, double tick)
{
    double uncovered = 1, track_opacity = 0;
    for (const qs_entry *upper = entry->next; upper; upper = upper->next) {
        if (upper->track != entry->track && upper->advances && upper->begin <= tick)
            track_opacity += (opacity(player, upper, entry) - track_opacity) * qs_entry_fade(upper, tick);
        if (!upper->next || upper->next->track != upper->track) {
            uncovered *= 1 - track_opacity;
            track_opacity = 0;
        }
    }
    return uncovered;
}

static float share_at(const qs_player *player, const qs_entry *entry, double tick)
{
    double own = entry->weight * qs_entry_fade(entry, tick), shown = uncovered_at(player, entry, tick);
    for (const qs_entry *later = entry->next; later && later->track == entry->track; later = later->next) {
        if (later->begin < tick)
            shown *= 1 - qs_entry_fade(later, tick);
    }
    /* The covered clip wins a tie, so that exactly one of two blended clips weighs more than a half. */
    float share = (float)(own * shown);
    return share == 0.5f && shown < 1 ? nextafterf(share, 1) : share;
}

const qs_player_event *qs_player_next_event(qs_player *player)
{
    if (!player->has_listed)
        list_events(player);
    qs_entry *first = NULL;
    double earliest = INFINITY;
    for (qs_entry *entry = player->entries; entry; entry = entry->next) {
        double tick = entry->next_event < entry->end_event ? round(next_tick(player, entry)) : INFINITY;
        if (tick < earliest) {
            earliest = tick;
            first = entry;
        }
    }
    if (!first)
        return NULL;

    double loops, time;
    uint32_t rank = next_rank(first, &loops);
    first->next_event++;
    qs_player_event *event = &player->event;
    *event = (qs_player_event){ .kind = QS_EVENT_END,
                                .track = first->track,
                                .clip = first->clip,
                                .name = player->model->clips[first->clip].info.name,
                                .ago = (player->now - earliest) / QS_TICKS_PER_SECOND,
                                .weight = share_at(player, first, earliest) };
    if (rank < first->key_count) {
        event->kind = QS_EVENT_KEY;
        event->index = key_index(first, rank);
        event->name = key_at(player, first, event->index, &time);
    }
    return event;
}
