/* A Spine animation: timelines of keys at any times. Times and values are float32, as the editor keeps them. */
#ifndef QS_RUNTIME_SPINE_CLIP_H
#define QS_RUNTIME_SPINE_CLIP_H

#include <string.h>

#include "runtime/base/assert.h"
#include "runtime/spine/skeleton.h"

typedef enum spine_timeline_kind {
    TIMELINE_VALUES,      /* of a bone, a slot or a constraint */
    TIMELINE_ALL_PHYSICS, /* one value of every physics constraint that asks for it */
    TIMELINE_RESET,       /* the target is a physics constraint, or NONE for all */
    TIMELINE_ATTACHMENT,  /* the target is a slot */
    TIMELINE_DEFORM,      /* the target is an attachment */
    TIMELINE_SEQUENCE,    /* likewise */
    TIMELINE_DRAW_ORDER
} spine_timeline_kind;

/* How a keyed value combines with the setup value. */
typedef enum spine_effect {
    EFFECT_REPLACE,
    EFFECT_SWITCH, /* replaces, and is never blended */
    EFFECT_COLOR,  /* replaces, within 0 to 1 */
    EFFECT_ADD,
    EFFECT_ADD_ANGLE, /* the shortest way from key to key */
    EFFECT_MULTIPLY
} spine_effect;

/* One coordinate of a bezier: where it starts, and then, measured from there, its two handles and its end. */
typedef struct spine_cubic {
    float start, handles[2], change;
} spine_cubic;

/* One channel, from one key to the next. A straight line is a bezier too. A held value has nothing but its start. */
typedef struct spine_knot {
    spine_cubic time, value;
} spine_knot;

/* Offsets for part of an attachment's weights, as x, y pairs; `first` counts floats. */
typedef struct spine_deform_key {
    const float *offsets;
    uint32_t first, count;
} spine_deform_key;

typedef enum spine_playback {
    PLAY_HOLD,
    PLAY_ONCE,
    PLAY_LOOP,
    PLAY_PINGPONG,
    PLAY_ONCE_REVERSE,
    PLAY_LOOP_REVERSE,
    PLAY_PINGPONG_REVERSE
} spine_playback;

typedef struct spine_sequence_key {
    spine_playback playback;
    uint32_t index;
    float delay;
} spine_sequence_key;

/* A slot's places in the draw order before and after a key. They count within the timeline's folder, if it has one. */
typedef struct spine_move {
    uint32_t from, to;
} spine_move;

typedef struct spine_order_key {
    const spine_move *moves;
    uint32_t count;
} spine_order_key;

enum { KEY_WINDOW = 8 }; /* how many times are compared at once */

typedef struct spine_timeline {
    spine_timeline_kind kind;
    int32_t target;
    uint32_t first_value; /* of the bone, slot or constraint that it keys, in the array of values */
    uint32_t key_count;   /* above 0 */
    uint8_t channel_count;
    uint8_t curved_count;          /* the channels after these are switches */
    uint8_t places[OWNER_VALUES];  /* of each channel, counted from first_value */
    uint8_t effects[OWNER_VALUES]; /* of each channel */
    float *times;                  /* from which each key applies, and then KEY_WINDOW - 1 NaNs as padding */
    spine_knot *knots;             /* channel_count for each key */
    union {
        int32_t *placeholders;
        spine_deform_key *deforms;
        spine_sequence_key *sequences;
        spine_order_key *orders;
    };
    spine_indices folder; /* the slots that a draw order permutes; no items for all */
} spine_timeline;

typedef struct spine_clip {
    qs_clip info;
    spine_timeline *timelines;
    spine_indices shifted, shaped; /* the bones whose positions it keys, and those of which it keys anything else */
    spine_indices distorted;       /* those of `shaped` of which it keys more than the rotation */
    qs_spine_event *events;
    uint32_t timeline_count, event_count;
    bool has_tints, has_resets;
    bool overlaps; /* two timelines may key one value or the order, so the later must be stored later */
} spine_clip;

/* The last key at or before a time, or NONE. Halves the keys down to a window, and counts those in it that qualify. */
static inline int32_t key_at(const spine_timeline *timeline, float time)
{
    QS_ASSERT(timeline->key_count > 0);
    const float *times = timeline->times;
    uint32_t first = 0;
    for (uint32_t count = timeline->key_count; count > KEY_WINDOW; count -= count / 2)
        first += times[first + count / 2] <= time ? count / 2 : 0;
    float __attribute__((vector_size(16))) low, high;
    memcpy(&low, &times[first], sizeof low);
    memcpy(&high, &times[first + 4], sizeof high);
    int32_t __attribute__((vector_size(16))) passed = (low <= time) + (high <= time); /* true is -1 */
    passed += (__typeof__(passed)){ passed[2], passed[3], passed[0], passed[1] };
    return (int32_t)first - 1 - passed[0] - passed[1];
}

#endif
