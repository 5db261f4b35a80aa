/* A clip of evenly spaced keys. It owns its hierarchy, since real clips reparent, reorder and add joints. */
#ifndef QS_MODEL_CLIP_H
#define QS_MODEL_CLIP_H

#include "base/loader.h"
#include "model/hierarchy.h"
#include "qskin/model.h"

/* Arrays of transforms that SIMD code walks have room for this many more, so that it needs no tail. */
enum { QS_POSE_PADDING = 8 };

/* What it takes to interpolate a joint to the precision of float32. */
enum {
    QS_MOTION_KEYED = 1,
    QS_MOTION_SHIFTS = 2, /* its translation or scale changes */
    QS_MOTION_TURNS = 4,  /* enough between two frames that a lerp must be normalised */
    QS_MOTION_SWINGS = 8  /* enough to need a slerp */
};

#define QS_LOWEST_FRAME_RATE 1e-3
#define QS_HIGHEST_FRAME_RATE 1e6

/* A format calls qs_clip_begin, fills the names, parents and bases, sets `tracks` non-zero for the joints that move,
 * calls qs_clip_reserve_keys, fills the keys with unit rotations of either sign, and calls qs_clip_bind. */
typedef struct qs_clip_data {
    qs_clip info; /* the format sets the name and the bounds */
    uint32_t joint_count, track_count;
    const char **joint_names;
    int32_t *parents;    /* an earlier joint, or -1 */
    qs_transform *bases; /* local; the pose of each joint that has no track */
    uint32_t *tracks;    /* each joint's place in a row of keys, or QS_NO_TRACK */
    qs_transform *keys;  /* local; a row of track_count for each frame */
    float *cosines;      /* like `keys`: the dot product of each rotation and the next frame's, less 1 */
    uint8_t *motions;    /* each joint's QS_MOTION_* bits; 0 if it has no track */
    bool scaled;         /* some joint's scale is not always 1 */
    uint32_t *drivers;   /* for each joint of the model, the joint of the clip that moves it */
    bool same_hierarchy; /* it has the model's joints, in the same order and with the same parents */
    qs_hierarchy hierarchy;
} qs_clip_data;

/* Checks the counts against the limits, and that there is a frame and the rate is usable. */
bool qs_clip_begin(qs_loader *loader, qs_clip_data *clip, uint32_t joint_count, uint32_t frame_count,
                   double frame_rate);
/* Numbers the tracks in joint order, and allocates the keys without clearing them. */
bool qs_clip_reserve_keys(qs_loader *loader, qs_clip_data *clip);
/* Matches the clip's joints to the model's by name or by parents, unless the format has set `drivers`. It also
 * negates keys so that each is in the same hemisphere as the one before, and turns still tracks into bases. */
bool qs_clip_bind(qs_loader *loader, qs_clip_data *clip, const qs_model *model);

/* The last step of qs_clip_bind, to be taken again if keys are changed. */
void qs_clip_link_frames(qs_clip_data *clip);

static inline const qs_transform *qs_clip_key(const qs_clip_data *clip, uint32_t frame, uint32_t joint)
{
    uint32_t track = clip->tracks[joint];
    return track == QS_NO_TRACK ? &clip->bases[joint] : &clip->keys[(size_t)frame * clip->track_count + track];
}

/* A finite time, clamped to the clip or, with QS_POSE_LOOP, wrapped round it. */
double qs_clip_time(const qs_clip *clip, double time, uint32_t flags);

#endif
