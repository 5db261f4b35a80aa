/* A player mixes clips on tracks and poses one instance, of any format. Each frame:
 *
 *     qs_player_advance(player, dt, &err);      then read its events and its root motion
 *     qs_player_reach(player, &foot, &err);     and any other edits
 *     qs_player_pose(player, 0, &err);          then skin or draw the instance
 *
 * Only creating, playing and queueing allocate. The pose at a time does not depend on the steps taken to reach it,
 * but for Spine's physics. One thread at a time may use a player; those of one model need no lock. */
#ifndef QSKIN_PLAYER_H
#define QSKIN_PLAYER_H

#include "ik.h"
#include "instance.h"

typedef struct qs_player qs_player;

/* Creating a player returns the instance to rest. The instance must outlive the player. */
QS_API qs_player *qs_player_create(qs_instance *instance, qs_error *err);
/* Accepts NULL. */
QS_API void qs_player_free(qs_player *player);

enum { QS_STOP = -3 }; /* in place of a clip: play nothing, so that the lower tracks show */

enum {
    QS_PLAY_LOOP = 1,
    QS_PLAY_ADDITIVE = 2, /* add the clip's change since its first frame to the pose below */
    /* Loop in step with the player's other such clips: all are the same part of the way round, at a pace that follows
     * their weights and speeds. */
    QS_PLAY_SYNC = 4,
    /* Move only the rotations, translations, scales and morphs that the clip has keys for, and leave the rest to the
     * lower tracks. Without this flag, a 3D clip puts whatever it has no keys for in the rest pose. Spine's clips
     * always play this way. */
    QS_PLAY_KEYED_ONLY = 8
};

/* An event of the caller's own, for clips whose format has none. */
typedef struct qs_marker {
    const char *name;
    double time; /* within the clip */
} qs_marker;

typedef struct qs_play_opts {
    uint32_t size;
    uint32_t flags;             /* QS_PLAY_* bits */
    double fade;                /* seconds that the clip takes to fade in */
    double speed;               /* below 0 plays backwards, from `start` */
    double start;               /* the clip's time when it begins */
    float weight;               /* from 0 to 1: how strongly the clip overrides the lower tracks */
    int32_t mask;               /* the clip moves only this joint and its descendants; or QS_ALL_JOINTS */
    const float *joint_weights; /* one a joint, from 0 to 1, which multiply the mask; or NULL. Copied. */
    const qs_marker *markers;   /* in order of time, in place of the clip's own events; they must outlive the player */
    size_t marker_count;
} qs_play_opts;

/* This is not -1, so that the result of a failed qs_model_find_joint is refused as a mask. */
enum { QS_ALL_JOINTS = -2 };

#define QS_PLAY_DEFAULTS                                                                                               \
    {                                                                                                                  \
        sizeof(qs_play_opts), 0, 0, 1, 0, 1, QS_ALL_JOINTS, NULL, NULL, 0                                              \
    }

/* Starts a clip, or QS_STOP, now, and empties the track's queue. It fades in over whatever the track shows, fades in
 * progress included, so nothing jumps; past 128 fades on one track, the one that shows least is dropped. Higher tracks
 * lie over lower ones. opts may be NULL. */
QS_API bool qs_player_play(qs_player *player, uint32_t track, int32_t clip, const qs_play_opts *opts, qs_error *err);
/* Queues a clip on a track. It is timed to finish fading in when the clip before it ends, or next ends a loop. */
QS_API bool qs_player_queue(qs_player *player, uint32_t track, int32_t clip, const qs_play_opts *opts, qs_error *err);
/* Fades the track out, by playing QS_STOP. */
QS_API bool qs_player_stop(qs_player *player, uint32_t track, double fade, qs_error *err);

/* These change the clip that began last on the track, and do nothing if it has none. */
QS_API bool qs_player_set_weight(qs_player *player, uint32_t track, float weight, qs_error *err);
QS_API bool qs_player_set_speed(qs_player *player, uint32_t track, double speed, qs_error *err);
/* Returns the clip that began last on the track, or QS_STOP. `time`, which may be NULL, gets the time within that
 * clip. */
QS_API int32_t qs_player_clip(const qs_player *player, uint32_t track, double *time);

/* Moves the clocks on by 0 seconds or more, and forgets the edits. It does not pose, so it is cheap. */
QS_API bool qs_player_advance(qs_player *player, double seconds, qs_error *err);

enum {
    QS_EVENT_KEY = 0, /* one of the clip's events, or a marker */
    QS_EVENT_END = 1  /* the clip has ended, or ended a loop */
};

typedef struct qs_player_event {
    int32_t kind; /* a QS_EVENT_* value; skip those that you do not know */
    uint32_t track;
    int32_t clip;
    uint32_t index;   /* a key's index among the markers, or for qs_spine_event_at */
    const char *name; /* the key's name, or for QS_EVENT_END the clip's */
    double ago;       /* seconds before the end of the advance */
    /* How much of the clip showed then, from 0 to 1: its weight, less what fades and higher tracks hid. */
    float weight;
} qs_player_event;

/* Each call returns the next event that the last advance passed, in order of time, or NULL when none is left. An event
 * is valid until the next call. You may start clips between calls. If the pace of a synced clip changed during the
 * advance, its events are timed, ordered and weighed by its mean pace. */
QS_API const qs_player_event *qs_player_next_event(qs_player *player);

enum {
    QS_ROOT_KEEP_TURN = 1, /* leave the turn in the pose, as is always done in a planar model */
    QS_ROOT_TAKE_RISE = 2  /* take the movement along `up` too */
};

typedef struct qs_root_opts {
    uint32_t size;
    uint32_t flags; /* QS_ROOT_* bits */
    int32_t joint;  /* such as the root or the hips */
    qs_vec3 up;     /* in model space; zero takes the format's: z for MD5, and otherwise y */
} qs_root_opts;

#define QS_ROOT_DEFAULTS                                                                                               \
    {                                                                                                                  \
        sizeof(qs_root_opts), 0, 0,                                                                                    \
        {                                                                                                              \
            0, 0, 0                                                                                                    \
        }                                                                                                              \
    }

/* Turns root motion on, or off with NULL. Root motion takes the joint's travel over the ground, and its turn about
 * `up`, out of the pose. Sway that a clip soon undoes stays in the pose. With root motion on, qs_player_advance refuses
 * a step longer than an hour. */
QS_API bool qs_player_set_root(qs_player *player, const qs_root_opts *opts, qs_error *err);
/* The root motion of the last advance, in model space. Apply it as place = qs_transform_compose(place, motion). */
QS_API qs_transform qs_player_root_motion(const qs_player *player);

/* Edits apply at once and in order to the mixed pose, before Spine's constraints, and last until the next advance or
 * change to a track. Points and directions are in model space. */

/* These get and set a joint's transform relative to its parent. A Spine bone's two scales are its stretch. `stretch`
 * may be NULL, to leave it. */
QS_API bool qs_player_get_local(qs_player *player, int32_t joint, qs_transform *local, qs_vec3 *stretch, qs_error *err);
QS_API bool qs_player_set_local(qs_player *player, int32_t joint, const qs_transform *local, const qs_vec3 *stretch,
                                qs_error *err);
/* These get and set a joint's position. It includes the edits so far, but no Spine constraint or qs_spine_set_bone. */
QS_API bool qs_player_get_position(qs_player *player, int32_t joint, qs_vec3 *position, qs_error *err);
QS_API bool qs_player_set_position(qs_player *player, int32_t joint, qs_vec3 position, qs_error *err);
QS_API bool qs_player_set_morph(qs_player *player, int32_t morph, float weight, qs_error *err);

/* The edits of ik.h: two-bone IK, and a look-at. Unlike those jobs, these also serve Spine models. */
QS_API bool qs_player_reach(qs_player *player, const qs_reach_opts *reach, qs_error *err);
QS_API bool qs_player_look(qs_player *player, const qs_look_opts *look, qs_error *err);

/* Shows Spine's physics as it stands, and leaves the time since the last pose to the next. */
enum { QS_PLAYER_HOLD_PHYSICS = 1 };

/* Mixes, composes, and leaves the result in the instance. */
QS_API bool qs_player_pose(qs_player *player, uint32_t flags, qs_error *err);

#endif
