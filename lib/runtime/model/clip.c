#include "runtime/model/clip.h"

#include <math.h>
#include <string.h>

#include "qskin/pack.h"
#include "runtime/math/vector.h"
#include "runtime/model/match.h"

bool qs_clip_begin(qs_loader *loader, qs_clip_data *clip, uint32_t joint_count, uint32_t frame_count, double frame_rate)
{
    if (!qs_within(loader, NULL, joint_count, max_joints, "joints") ||
        !qs_within(loader, NULL, frame_count, max_frames, "frames"))
        return false;
    if (frame_count == 0)
        return qs_reject(loader, NULL, "a clip needs at least one frame");
    if (!(frame_rate >= QS_LOWEST_FRAME_RATE && frame_rate <= QS_HIGHEST_FRAME_RATE))
        return qs_reject(loader, NULL, "a frame rate of %g is not usable", frame_rate);
    clip->info.frame_count = frame_count;
    clip->info.frame_rate = frame_rate;
    clip->info.duration = (frame_count - 1) / frame_rate;
    clip->joint_count = joint_count;
    return (clip->joint_names = qs_keep(loader, joint_count, sizeof *clip->joint_names)) != NULL &&
           (clip->parents = qs_keep(loader, joint_count, sizeof *clip->parents)) != NULL &&
           (clip->bases = qs_keep(loader, joint_count, sizeof *clip->bases)) != NULL &&
           (clip->tracks = qs_keep(loader, joint_count, sizeof *clip->tracks)) != NULL;
}

bool qs_clip_reserve_keys(qs_loader *loader, qs_clip_data *clip)
{
    clip->track_count = 0;
    for (uint32_t joint = 0; joint < clip->joint_count; joint++)
        clip->tracks[joint] = clip->tracks[joint] ? clip->track_count++ : QS_NO_TRACK;
    uint64_t count = (uint64_t)clip->track_count * clip->info.frame_count;
    clip->keys =
        qs_keep_raw(loader, count < SIZE_MAX / 2 ? (size_t)count + QS_POSE_PADDING : SIZE_MAX, sizeof *clip->keys);
    for (size_t i = 0; clip->keys && i < QS_POSE_PADDING; i++)
        clip->keys[count + i] = (qs_transform)QS_TRANSFORM_IDENTITY;
    return clip->keys != NULL;
}

static bool same_transform(const qs_transform *a, const qs_transform *b)
{
    const float *x = (const float *)a, *y = (const float *)b;
    bool same = true;
    for (size_t i = 0; same && i < sizeof *a / sizeof *x; i++)
        same = x[i] == y[i];
    return same;
}

static bool is_still(const qs_clip_data *clip, uint32_t joint)
{
    bool still = true;
    for (uint32_t frame = 1; still && frame < clip->info.frame_count; frame++)
        still = same_transform(qs_clip_key(clip, frame, joint), qs_clip_key(clip, 0, joint));
    return still;
}

/* Most exporters write every channel, whether or not it changes. */
static bool drop_still_tracks(qs_loader *loader, qs_clip_data *clip)
{
    uint32_t *moving = qs_scratch_raw(loader, clip->track_count, sizeof *moving), count = 0;
    if (!moving)
        return false;
    for (uint32_t joint = 0; joint < clip->joint_count; joint++) {
        if (clip->tracks[joint] == QS_NO_TRACK)
            continue;
        if (is_still(clip, joint)) {
            clip->bases[joint] = *qs_clip_key(clip, 0, joint);
            clip->tracks[joint] = QS_NO_TRACK;
        } else {
            moving[count] = clip->tracks[joint];
            clip->tracks[joint] = count++;
        }
    }
    for (size_t frame = 0; count < clip->track_count && frame < clip->info.frame_count; frame++)
        for (size_t track = 0; track < count; track++)
            clip->keys[frame * count + track] = clip->keys[frame * clip->track_count + moving[track]];
    clip->track_count = count;
    return true;
}

/* Rotations a chord c apart: a lerp is short by c^2 / 8 at most, and once normalised is off by c^3 / 62. Both limits
 * keep that under 3e-8. */
#define LERP_SQUARED_CHORD 2.4e-7f
#define NLERP_SQUARED_CHORD 1.5e-4f

static uint8_t link_keys(const qs_transform *key, qs_transform *next, float *cosine)
{
    float dot = qs_quat_dot(key->rotation, next->rotation);
    if (dot < 0)
        next->rotation = (qs_quat){ -next->rotation.x, -next->rotation.y, -next->rotation.z, -next->rotation.w };
    *cosine = fabsf(dot) - 1;
    qs_quat chord = { next->rotation.x - key->rotation.x, next->rotation.y - key->rotation.y,
                      next->rotation.z - key->rotation.z, next->rotation.w - key->rotation.w };
    float squared = qs_quat_dot(chord, chord);
    bool shifts = next->translation.x != key->translation.x || next->translation.y != key->translation.y ||
                  next->translation.z != key->translation.z || next->scale != key->scale;
    return (uint8_t)(QS_MOTION_KEYED | (shifts ? QS_MOTION_SHIFTS : 0) |
                     (squared > LERP_SQUARED_CHORD ? QS_MOTION_TURNS : 0) |
                     (squared > NLERP_SQUARED_CHORD ? QS_MOTION_SWINGS : 0));
}

void qs_clip_link_frames(qs_clip_data *clip)
{
    clip->scaled = false;
    for (uint32_t joint = 0; joint < clip->joint_count; joint++) {
        clip->bases[joint] = *qs_clip_key(clip, 0, joint);
        clip->motions[joint] = 0;
        clip->scaled |= clip->bases[joint].scale != 1;
    }
    size_t key = 0;
    for (uint32_t frame = 1; clip->track_count && frame < clip->info.frame_count; frame++)
        for (uint32_t joint = 0; joint < clip->joint_count; joint++) {
            if (clip->tracks[joint] == QS_NO_TRACK)
                continue;
            qs_transform *next = &clip->keys[key + clip->track_count];
            clip->motions[joint] |= link_keys(&clip->keys[key], next, &clip->cosines[key]);
            clip->scaled |= next->scale != 1;
            key++;
        }
}

static bool link_frames(qs_loader *loader, qs_clip_data *clip)
{
    size_t count = (size_t)clip->track_count * (clip->info.frame_count - 1);
    clip->cosines = qs_keep(loader, count + QS_POSE_PADDING, sizeof *clip->cosines);
    clip->motions = clip->cosines ? qs_keep_raw(loader, clip->joint_count, sizeof *clip->motions) : NULL;
    clip->track_joints = clip->motions ? qs_keep_raw(loader, clip->track_count, sizeof *clip->track_joints) : NULL;
    if (!clip->track_joints)
        return false;
    for (uint32_t joint = 0; joint < clip->joint_count; joint++)
        if (clip->tracks[joint] != QS_NO_TRACK)
            clip->track_joints[clip->tracks[joint]] = joint;
    qs_clip_link_frames(clip);
    return true;
}

bool qs_clip_match_joints(qs_loader *loader, qs_clip_data *clip, const qs_model *model)
{
    if (!clip->drivers && !qs_match_hierarchy(loader, clip, model))
        return false;
    clip->same_hierarchy = clip->joint_count == model->info.joint_count;
    for (uint32_t joint = 0; clip->same_hierarchy && joint < clip->joint_count; joint++)
        clip->same_hierarchy = clip->drivers[joint] == joint && clip->parents[joint] == model->joints[joint].parent;
    return true;
}

bool qs_clip_bind(qs_loader *loader, qs_clip_data *clip, const qs_model *model)
{
    return qs_clip_match_joints(loader, clip, model) && drop_still_tracks(loader, clip) && link_frames(loader, clip) &&
           qs_hierarchy_build(loader, &clip->hierarchy, clip->parents, clip->tracks, clip->joint_count);
}

const char *qs_clip_joint_name(const qs_model *model, uint32_t clip, uint32_t joint)
{
    if (clip >= model->info.clip_count || joint >= model->clips[clip].joint_count)
        return NULL;
    return model->clips[clip].joint_names ? model->clips[clip].joint_names[joint] : model->joints[joint].name;
}
