/* The inside of a player.
 *
 * Its clock counts whole ticks, so that any steps that add up to a time reach the very same one. Time is cut into
 * spans, over which every clip moves at a constant rate. A span ends at a call that changes a track, at the end of a
 * fade or the start of a queued clip, and never at the end of an advance: that is why the steps do not matter. */
#ifndef QS_RUNTIME_PLAYER_PLAYER_H
#define QS_RUNTIME_PLAYER_PLAYER_H

#include <math.h>

#include "qskin/player.h"
#include "runtime/model/instance.h"

/* Every usual frame rate divides this, as does any time with five decimals. Doubles hold the counts. */
#define QS_TICKS_PER_SECOND 705600000.0
/* Clip times this close are one, since keys are stored as floats. */
#define QS_TIME_SLACK 1e-6

/* A point or a displacement on the ground, along the two axes in qs_root. */
typedef struct qs_ground {
    double x, y;
} qs_ground;

/* A rigid motion over the ground and along the up axis. The turn is in radians, and may pass a full circle. */
typedef struct qs_stride {
    qs_ground travel;
    double turn, rise;
} qs_stride;

enum { QS_HEADING_INTERVALS = 64 };

/* A clip's heading at evenly spaced times, starting from 0 at its first frame. */
typedef struct qs_headings {
    int intervals;
    float at[QS_HEADING_INTERVALS + 1];
} qs_headings;

/* What root motion keeps of one clip. Strides are from its first frame. */
typedef struct qs_root_path {
    bool known, moves; /* a Spine clip that does not key the joint leaves it to the pose below */
    bool on_the_spot;  /* the joint only sways, and ends where it began */
    qs_vec3 first_position, last_position;
    qs_headings headings;
    qs_stride whole, at_span, now;
    double span_position, position; /* that the last two were taken at */
    qs_transform in_place;          /* the joint's local transform, less `now` */
} qs_root_path;

/* A position as whole loops, and a time within the clip. */
typedef struct qs_clip_place {
    double loops, time;
} qs_clip_place;

/* A clip, or QS_STOP, that was played or queued. A position is a time in the clip, before wrapping or clamping. */
typedef struct qs_entry {
    struct qs_entry *next; /* by track, and then oldest first */
    uint32_t track, flags;
    int32_t clip;
    float weight;
    double duration, speed;
    double begin, fade;         /* in ticks; it begins at infinity while it is queued */
    double until;               /* the tick at which a later entry has covered it */
    double anchor, start;       /* a tick, and the position then */
    double from, to;            /* the positions that the last advance went between */
    uint32_t advances;          /* that it has been through, up to 2 */
    double goal;                /* while queued, the position at which the entry before it ends; NaN if not yet known */
    qs_clip_place mixed, posed; /* at the last mix, and at the last pose; before the first, the time is -1 */

    const float *joint_weights; /* NULL, or `mask` */
    float *mask;                /* kept when the entry is used again */
    const qs_marker *markers;
    uint32_t key_count;
    double next_event, end_event; /* numbered as in events.c */
    qs_root_path path;
} qs_entry;

typedef struct qs_root {
    int32_t joint; /* -1 without root motion */
    uint32_t flags;
    qs_vec3 ground_x, ground_y, up; /* a right-handed frame */
    qs_stride handed;               /* what has been counted of this span */
    qs_stride motion;               /* of the last advance */
} qs_root;

enum { QS_FIRST_ENTRIES = 3 };

struct qs_player {
    qs_instance *instance;
    const qs_model *model;
    const qs_animator *animator;
    qs_entry *entries, *spares;

    double seconds, lost;      /* the sum of the advances, and what rounding left out of it */
    double before, now, posed; /* the ticks of the last advance, and of the last pose */
    double span_start, span_end;
    double span_middle;   /* where the span's weights are taken */
    double phase, pace;   /* of the synced clips: loops at the span's start, and loops a second */
    const qs_entry *sole; /* if the span shows one whole keyed clip and nothing else */

    bool is_mixed, has_listed;
    void *mixed, *track_pose, *scratch, *rest; /* the animator's */
    void *outdated;                            /* one more, for an animator with skins */
    uint32_t dressing;                         /* the instance's, at the last mix */
    int32_t *chain;                            /* in a planar model, room for a joint's ancestors */
    qs_player_event event;
    qs_root root;
    qs_arena arena;
    qs_entry first_entries[QS_FIRST_ENTRIES]; /* here, so that they can be fetched without following the list */
};

/* In a crowd, each character has left the cache since its last frame. Asking for all its memory at once takes about as
 * long as one of the misses would. */
static inline void qs_prefetch(const void *start, size_t bytes)
{
    enum { CACHE_LINE = 64 };
#pragma GCC unroll 2
    for (size_t offset = 0; offset < bytes; offset += CACHE_LINE) {
        __builtin_prefetch((const char *)start + offset);
        __asm__ volatile(""); /* GCC would otherwise delete the loop, as one with no effect. */
    }
}

/* Takes an entry that is not in the list. */
static inline void qs_player_recycle(qs_player *player, qs_entry *entry)
{
    entry->next = player->spares;
    player->spares = entry;
}

static inline bool qs_entry_is_live(const qs_entry *entry, double tick)
{
    return entry->begin <= tick && tick < entry->until;
}

/* How far it has faded in. */
static inline double qs_entry_fade(const qs_entry *entry, double tick)
{
    return tick - entry->begin >= entry->fade ? 1 : (tick - entry->begin) / entry->fade;
}

/* Whether its clip gives every joint, whatever lies below it. */
static inline bool qs_entry_is_whole(const qs_player *player, const qs_entry *entry)
{
    return entry->clip != QS_STOP && entry->weight == 1 && !entry->joint_weights &&
           !(entry->flags & (QS_PLAY_ADDITIVE | QS_PLAY_KEYED_ONLY)) && player->root.joint < 0 &&
           (player->model->info.flags & QS_MODEL_LOCAL_POSES);
}

/* At a tick of the present span. */
static inline double qs_entry_position(const qs_player *player, const qs_entry *entry, double tick)
{
    if (entry->flags & QS_PLAY_SYNC)
        return (player->phase + player->pace * ((tick - player->span_start) / QS_TICKS_PER_SECOND)) * entry->duration;
    return entry->start + entry->speed * ((tick - entry->anchor) / QS_TICKS_PER_SECOND);
}

static inline double qs_entry_loops(const qs_entry *entry, double position)
{
    return entry->flags & QS_PLAY_LOOP ? floor((position + QS_LOOP_SLACK) / entry->duration) : 0;
}

static inline double qs_clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static inline qs_clip_place qs_entry_place(const qs_entry *entry, double position)
{
    double loops = qs_entry_loops(entry, position);
    return (qs_clip_place){ loops, qs_clamp(position - loops * entry->duration, 0, entry->duration) };
}

static inline qs_clip_place qs_entry_now(const qs_player *player, const qs_entry *entry)
{
    return qs_entry_place(entry, qs_entry_position(player, entry, player->now));
}

/* clock.c */

/* Every change to the entries comes between these two. */
void qs_player_end_span(qs_player *player);
void qs_player_begin_span(qs_player *player);
/* Starts a queued entry now. */
void qs_player_begin_entry(qs_player *player, qs_entry *entry);

enum { QS_MIXED_VALUES = 4 };
/* Gives an entry's own values, and returns the weight with which they lie over those below. */
typedef double qs_entry_values(const qs_player *player, const qs_entry *entry, double values[QS_MIXED_VALUES]);
/* Mixes numbers from zero as poses are mixed, with the weights of the present span. */
void qs_player_mix_values(const qs_player *player, qs_entry_values *own, double mixed[QS_MIXED_VALUES]);

/* fades.c */

enum { QS_MOST_FADES = 128 }; /* on one track */

/* Sets the `until` of an entry that has just begun, and of the older ones on its track. */
void qs_player_cover(qs_player *player, qs_entry *newest);

/* heading.c */

/* Moves `heading` the short way round to the twist of `turn` about `up`. Returns false, and leaves it, if the turn
 * tilts the body too far to tell. */
bool qs_heading_follow(double *heading, qs_quat turn, qs_vec3 up, bool is_last);
/* Fills in the headings that are NaN, which the last may not be, and removes every turn that is undone within
 * `longest_sway`, a fraction of the clip. */
void qs_heading_settle(qs_headings *headings, double longest_sway);
/* `progress` runs from 0 to 1 through the clip. */
double qs_heading_at(const qs_headings *headings, double progress);

/* mix.c */

/* Makes `mixed` the pose of the present tick, unless it already is. */
void qs_player_mix(qs_player *player);

/* root.c, only with a root joint */

void qs_root_begin_span(qs_player *player);
/* Adds the motion up to the present tick. */
void qs_root_catch_up(qs_player *player);
/* The weight of an entry's own root, over the one below. */
float qs_root_weight(const qs_player *player, const qs_entry *entry);

#endif
