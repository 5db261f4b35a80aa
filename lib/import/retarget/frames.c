/* The frame of each joint of a humanoid, from its neutral pose. Aiming bones alone would leave limbs rolled. */
#include "import/retarget/rig.h"

#define DOWNWARD ((qs_vec3){ 0, -1, 0 })

qs_quat qs_frame_of(qs_vec3 up, qs_vec3 front)
{
    qs_quat swing = qs_quat_between(QS_UPWARD, up);
    qs_vec3 local = qs_rotate(qs_conjugate(swing), front);
    return qs_then(qs_turn_about(QS_UPWARD, atan2f(local.x, local.z)), swing);
}

static qs_vec3 nearest_axis(qs_vec3 v)
{
    float x = fabsf(v.x), y = fabsf(v.y), z = fabsf(v.z);
    return y >= x && y >= z ? (qs_vec3){ 0, copysignf(1, v.y), 0 }
           : z >= x         ? (qs_vec3){ 0, 0, copysignf(1, v.z) }
                            : (qs_vec3){ copysignf(1, v.x), 0, 0 };
}

qs_quat qs_snap_frame(qs_quat frame)
{
    qs_vec3 up = nearest_axis(qs_rotate(frame, QS_UPWARD)), left = qs_rotate(frame, QS_LEFTWARD);
    qs_make_perpendicular(&left, up);
    return qs_frame_of(up, qs_cross(nearest_axis(left), up));
}

qs_quat qs_aim_frame(qs_quat frame, qs_vec3 axis, qs_vec3 direction)
{
    qs_vec3 from = qs_rotate(frame, axis), to = qs_normalize(direction), turn = qs_cross(from, to);
    float cosine = qs_dot(from, to);
    /* The short form holds unless the two are opposed. */
    return qs_then(frame,
                   cosine > 0 ? qs_unit((qs_quat){ turn.x, turn.y, turn.z, 1 + cosine }) : qs_quat_between(from, to));
}

/* Towards the middle of a joint's children, which is nowhere if it has none. */
static qs_vec3 toward_children(const qs_rig *rig, int32_t joint)
{
    qs_vec3 sum = { 0, 0, 0 };
    for (int32_t i = joint + 1; i < rig->count; i++)
        if (rig->joints[i].parent == joint)
            sum = qs_add(sum, qs_span(rig->neutral, joint, i));
    return sum;
}

qs_vec3 qs_neutral_bone(const qs_rig *rig, int role)
{
    int32_t joint = rig->roles[role], next = rig->roles[role + 1];
    qs_vec3 bone = next >= 0 ? qs_span(rig->neutral, joint, next) : toward_children(rig, joint);
    if (next >= 0 || role % QS_RIGHT == QS_FOOT)
        return bone;
    /* With no foot or hand, the lower bone runs along the same one of its own axes as the upper, or to its children. */
    int32_t upper = rig->roles[role - 1];
    qs_vec3 above = qs_span(rig->neutral, upper, joint);
    if (qs_length(bone) > 0.3f * qs_length(above))
        return bone;
    bone = qs_rotate(qs_then(qs_conjugate(rig->neutral[upper].rotation), rig->neutral[joint].rotation), above);
    return qs_cosine(bone, above) > 0.5f ? bone : above;
}

static void set_frame(qs_rig *rig, int32_t joint, qs_quat frame)
{
    if (joint >= 0)
        rig->joints[joint].frame = qs_then(frame, qs_conjugate(rig->neutral[joint].rotation));
}

/* A hand runs to its knuckles, and its front is the thumb's side. Without knuckles it goes on as the forearm does. */
static qs_quat hand_frame(const qs_rig *rig, const int32_t *roles)
{
    int32_t forearm = roles[QS_FOREARM], wrist = roles[QS_HAND] < 0 ? forearm : roles[QS_HAND], first = -1, last = -1;
    qs_quat frame = qs_then(rig->joints[forearm].frame, rig->neutral[forearm].rotation);
    qs_vec3 along = { 0, 0, 0 };
    for (int finger = 1; finger < QS_FINGERS; finger++) {
        int32_t knuckle = roles[QS_THUMB + QS_PHALANGES * finger];
        if (knuckle < 0)
            continue;
        along = qs_add(along, qs_span(rig->neutral, wrist, knuckle));
        first = first < 0 ? knuckle : first;
        last = knuckle;
    }
    if (first != last)
        return qs_frame_of(qs_scale(along, -1), qs_span(rig->neutral, last, first));
    frame = qs_aim_frame(frame, DOWNWARD, along);
    if (rig->has_neutral)
        return frame;
    /* The wrist may be twisted in this pose, so the hand's own axes are the guide, with the thumb to choose by. */
    if (first >= 0 && roles[QS_THUMB] >= 0)
        frame = qs_frame_of(qs_scale(along, -1), qs_span(rig->neutral, wrist, roles[QS_THUMB]));
    qs_quat own = rig->neutral[wrist].rotation;
    return qs_aim_frame(qs_then(qs_snap_frame(qs_then(frame, qs_conjugate(own))), own), DOWNWARD, along);
}

void qs_set_hand_frames(qs_rig *rig, int side)
{
    const int32_t *roles = rig->roles + side;
    qs_quat hand = hand_frame(rig, roles), frame = hand;
    set_frame(rig, roles[QS_HAND], hand);
    for (int role = QS_THUMB; role < QS_RIGHT; role++) {
        int phalanx = (role - QS_THUMB) % QS_PHALANGES;
        int32_t joint = roles[role], next = phalanx + 1 < QS_PHALANGES ? roles[role + 1] : -1;
        frame = phalanx ? frame : hand;
        if (joint >= 0)
            frame = qs_aim_frame(frame, DOWNWARD,
                                 next < 0 ? toward_children(rig, joint) : qs_span(rig->neutral, joint, next));
        set_frame(rig, joint, frame);
    }
}

/* The upper bone's front is the body's, and the shortest turn carries that on to the lower. */
static void set_limb_frames(qs_rig *rig, int upper, qs_vec3 front)
{
    qs_quat frame = qs_frame_of(qs_scale(qs_neutral_bone(rig, upper), -1), front);
    set_frame(rig, rig->roles[upper], frame);
    set_frame(rig, rig->roles[upper + 1], qs_aim_frame(frame, DOWNWARD, qs_neutral_bone(rig, upper + 1)));
}

/* Ankle to toe slopes by any amount in a flat foot, so a foot is only turned about the vertical. */
static void set_foot_frames(qs_rig *rig, int side, qs_quat body)
{
    const int32_t *roles = rig->roles + side;
    qs_vec3 up = qs_rotate(body, QS_UPWARD), front = qs_rotate(body, QS_FORWARD);
    qs_vec3 toes = roles[QS_FOOT] < 0 ? front : qs_neutral_bone(rig, side + QS_FOOT);
    bool points_ahead = qs_cosine(toes, front) > 0.3f;
    set_frame(rig, roles[QS_FOOT], points_ahead ? qs_frame_of(up, toes) : body);
    set_frame(rig, roles[QS_TOE], points_ahead ? qs_frame_of(up, toes) : body);
}

void qs_set_frames(qs_rig *rig, qs_quat body)
{
    for (int32_t i = 0; i < rig->count; i++)
        set_frame(rig, i, body);
    for (int side = 0; side <= QS_RIGHT; side += QS_RIGHT) {
        set_limb_frames(rig, side + QS_THIGH, qs_rotate(body, QS_FORWARD));
        set_limb_frames(rig, side + QS_UPPER_ARM, qs_rotate(body, QS_FORWARD));
        set_foot_frames(rig, side, body);
        qs_set_hand_frames(rig, side);
    }
}
