/* A keyed clip: rows of evenly spaced keys, curves with times of their own, or either kept packed. It may own its
 * hierarchy, since real clips reparent, reorder and add joints. */
#ifndef QS_RUNTIME_MODEL_CLIP_H
#define QS_RUNTIME_MODEL_CLIP_H

#include <math.h>
#include <string.h>

#include "qskin/pose.h"
#include "runtime/base/loader.h"
#include "runtime/model/hierarchy.h"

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

enum { QS_CURVE_ROTATION, QS_CURVE_TRANSLATION, QS_CURVE_SCALE, QS_CURVE_MORPH };
enum { QS_CURVE_STEP, QS_CURVE_LINEAR, QS_CURVE_CUBIC };

/* One property over time, by glTF's rules: it holds its first and last values outside its keys. */
typedef struct qs_curve {
    uint32_t target;       /* a joint of the model, or a morph */
    uint8_t property;      /* a QS_CURVE_* value: of 4, 3, 3 and 1 floats */
    uint8_t interpolation; /* likewise */
    uint32_t key_count;    /* at least 1, which is all that a still property needs */
    const float *times;    /* never falling; curves that share the array are sampled faster */
    /* A value a key, or if cubic the slope before it, the value and the slope after it, per second. Rotations are of
     * unit length and either sign, unless cubic. */
    const float *values;
} qs_curve;

static inline uint32_t qs_curve_width(uint32_t property)
{
    return property == QS_CURVE_ROTATION ? 4 : property == QS_CURVE_MORPH ? 1 : 3;
}

struct qs_clip_data;

/* Samples at a time within the clip, and writes nothing past its joints. Morphs are NULL, or hold the rest pose's. A
 * clip of rows writes every joint, and is given no stretches. One of curves finds the rest pose there, with whole
 * scales (see pose/stages.h) if it is given stretches. */
typedef void qs_clip_sampler(const struct qs_clip_data *clip, const qs_model *model, double time, const qs_pose *out);

/* For rows, a format calls qs_clip_begin, fills the names, parents and bases, sets `tracks` non-zero for the joints
 * that move, calls qs_clip_reserve_keys, fills the keys with unit rotations of either sign, and calls qs_clip_bind. For
 * curves, it sets the name and the duration, and calls qs_clip_set_curves and qs_clip_set_keyed. With a sampler of its
 * own, it fills `info`, `joint_count`, `same_hierarchy`, `sample` and `packed`, and unless the hierarchy is the model's
 * also `joint_names`, `parents` and `drivers`. */
typedef struct qs_clip_data {
    qs_clip info; /* the format sets the name and the bounds */
    uint32_t joint_count, track_count;
    const char **joint_names; /* NULL stands for the model's */
    int32_t *parents;         /* an earlier joint, or -1 */
    qs_transform *bases;      /* local; the pose of each joint that has no track */
    uint32_t *tracks;         /* each joint's place in a row of keys, or QS_NO_TRACK */
    qs_transform *keys;       /* local; a row of track_count for each frame */
    float *cosines;           /* like `keys`: the dot product of each rotation and the next frame's, less 1 */
    uint8_t *motions;         /* each joint's QS_MOTION_* bits; 0 if it has no track */
    bool scaled;              /* some joint's scale is not always 1 */
    uint32_t *drivers;        /* for each joint of the model, the joint of the clip that moves it */
    bool same_hierarchy;      /* it has the model's joints, in the same order and with the same parents */
    qs_hierarchy hierarchy;
    uint32_t *track_joints; /* the joint of each track */

    qs_clip_sampler *sample; /* NULL for rows */
    const void *packed;      /* the sampler's own */
    const qs_curve *curves;
    const struct qs_curve_plan *plan; /* how to sample them; made by qs_model_finish */
    const struct qs_keyed_set *keyed; /* NULL for rows */
    uint32_t curve_count;
    bool is_curves; /* packed or not */
    bool is_noisy;  /* its keys are an exporter's own, and not a .qsk's, whose error has been measured */
} qs_clip_data;

/* Checks the counts against the limits, and that there is a frame and the rate is usable. */
bool qs_clip_begin(qs_loader *loader, qs_clip_data *clip, uint32_t joint_count, uint32_t frame_count,
                   double frame_rate);
/* Numbers the tracks in joint order, and allocates the keys without clearing them. */
bool qs_clip_reserve_keys(qs_loader *loader, qs_clip_data *clip);
/* Matches the clip's joints to the model's by name or by parents, unless the format has set `drivers`. It also
 * negates keys so that each is in the same hemisphere as the one before, and turns still tracks into bases. */
bool qs_clip_bind(qs_loader *loader, qs_clip_data *clip, const qs_model *model);

/* The first step of qs_clip_bind, for a clip with a sampler of its own: sets `drivers` and `same_hierarchy`. */
bool qs_clip_match_joints(qs_loader *loader, qs_clip_data *clip, const qs_model *model);

/* Takes over curves in the result arena, at most one for each property of each target, and reorders them. */
void qs_clip_set_curves(qs_clip_data *clip, const qs_model *model, qs_curve *curves, uint32_t count);
/* The sampler of a clip's float32 curves. */
qs_clip_sampler qs_apply_curves;

/* `blend` of the way from a key to the next, which exists unless that is 0. */
typedef struct qs_curve_place {
    uint32_t key;
    float blend, span;
} qs_curve_place;

/* How many of the times, of which there is at least one, are not after `now`. */
static inline uint32_t qs_count_passed(const float *times, uint32_t count, float now)
{
    uint32_t low = 0;
    for (; count > 1; count -= count / 2)
        low += times[low + count / 2] <= now ? count / 2 : 0;
    return low + (times[low] <= now);
}

static inline qs_curve_place qs_find_key(const float *times, uint32_t key_count, double time)
{
    uint32_t last = key_count - 1;
    /* Compared as float32, so that a key's time as the file spells it is not just before the key. */
    float now = (float)time;
    if (now < times[0] || now >= times[last])
        return (qs_curve_place){ now < times[0] ? 0 : last, 0, 0 };
    /* Most keys are evenly spaced, and then need no search. */
    float guess = (now - times[0]) / (times[last] - times[0]) * (float)last;
    uint32_t low = guess < (float)(last - 1) ? (uint32_t)guess : last - 1;
    if (!(times[low] <= now && now < times[low + 1]))
        low = qs_count_passed(times, key_count, now) - 1;
    double span = (double)times[low + 1] - times[low], blend = (time - times[low]) / span;
    return (qs_curve_place){ low, blend > 0 ? (float)blend : 0, (float)span };
}

/* For kernels, which always read two keys: the last key becomes the end of the span before it. */
static inline qs_curve_place qs_place_in_span(qs_curve_place at, uint32_t key_count, bool steps)
{
    return at.key + 1 == key_count ? (qs_curve_place){ at.key - 1, 1, 0 }
                                   : (qs_curve_place){ at.key, steps ? 0 : at.blend, at.span };
}

/* Mixes `width` numbers of two keys, which for a rotation is right only if it is not to be slerped. */
static inline void qs_curve_mix(const qs_curve *curve, qs_curve_place at, size_t width, float *value)
{
    bool cubic = curve->interpolation == QS_CURVE_CUBIC;
    const float *from = curve->values + (cubic ? 3 * (size_t)at.key + 1 : at.key) * width;
    float t = at.blend, u = 1 - t;
    if (t == 0 || curve->interpolation == QS_CURVE_STEP)
        memcpy(value, from, width * sizeof *value);
    else if (cubic) /* Hermite, over this value, its slope, the next one's slope and the next value */
        for (size_t i = 0; i < width; i++)
            value[i] = from[i] + t * t * (3 - 2 * t) * (from[3 * width + i] - from[i]) +
                       at.span * t * u * (u * from[width + i] - t * from[2 * width + i]);
    else
        for (size_t i = 0; i < width; i++)
            value[i] = from[i] + t * (from[width + i] - from[i]);
}

/* The plain reference for one curve. A rotation comes out of unit length. */
void qs_curve_value(const qs_curve *curve, double time, float value[4]);
#define QS_LEAST_MEAN_SCALE 1e-30f

/* Splits scales along three axes into one scale, which is negative for a mirror, and what is left. */
float qs_split_scale(qs_vec3 scales, qs_vec3 *stretch);

/* Writes one value of a curve. */
static inline void qs_set_property(const qs_pose *out, uint32_t property, uint32_t target, const float *value)
{
    qs_vec3 unused;
    if (property == QS_CURVE_ROTATION)
        memcpy(&out->locals[target].rotation, value, sizeof(qs_quat));
    else if (property == QS_CURVE_TRANSLATION)
        memcpy(&out->locals[target].translation, value, sizeof(qs_vec3));
    else if (property == QS_CURVE_SCALE && out->stretches)
        memcpy(&out->stretches[target], value, sizeof(qs_vec3));
    else if (property == QS_CURVE_SCALE)
        out->locals[target].scale = qs_split_scale((qs_vec3){ value[0], value[1], value[2] }, &unused);
    else if (out->morphs)
        out->morphs[target] = *value;
}

/* The last step of qs_clip_bind, to be taken again if keys are changed. */
void qs_clip_link_frames(qs_clip_data *clip);

static inline const qs_transform *qs_clip_key(const qs_clip_data *clip, uint32_t frame, uint32_t joint)
{
    uint32_t track = clip->tracks[joint];
    return track == QS_NO_TRACK ? &clip->bases[joint] : &clip->keys[(size_t)frame * clip->track_count + track];
}

/* A moment of a clip of rows: `blend` of the way from a frame to the next. */
typedef struct qs_moment {
    uint32_t frame;
    float blend;
} qs_moment;

/* For a time within the clip. The last frame is the end of the span before it, so that a next frame exists. */
static inline qs_moment qs_clip_moment(const qs_clip *clip, double time)
{
    uint32_t last = clip->frame_count - 1;
    double position = time < clip->duration ? time * clip->frame_rate : last;
    uint32_t frame = (uint32_t)position;
    frame -= frame == last && last > 0;
    return (qs_moment){ frame, (float)(position - frame) };
}

/* A looped time this little short of a whole loop is the start of the next: 0.3 is not quite three times 0.1. */
#define QS_LOOP_SLACK 1e-9

/* A finite time, clamped to the clip or, with QS_POSE_LOOP, wrapped round it. */
static inline double qs_clip_time(const qs_clip *clip, double time, uint32_t flags)
{
    if (time >= 0 && time < clip->duration - QS_LOOP_SLACK)
        return time;
    if ((flags & QS_POSE_LOOP) && clip->duration > 0) {
        time = fmod(time, clip->duration);
        time += time < 0 ? clip->duration : 0;
        return time < clip->duration - QS_LOOP_SLACK ? time : 0;
    }
    return time < 0 ? 0 : time > clip->duration ? clip->duration : time;
}

#endif
