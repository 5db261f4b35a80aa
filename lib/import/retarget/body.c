/* From a rig's roles to its neutral pose, its trunk and its size. */
#include "import/retarget/rig.h"

/* A trunk that leans further than this from the legs belongs to an animal. */
#define MOST_LEAN (50 * QS_DEGREE)

static bool has_bind(const qs_rig *rig, int32_t joint)
{
    int32_t node = rig->model->joints[joint].node;
    return rig->notes && rig->notes->binds && node >= 0 && rig->notes->binds[node].scale != 0;
}

/* A joint that the skin does not bind keeps its rest place on its parent or, above the skin, under its child. */
static bool take_binds(qs_rig *rig)
{
    bool usable = has_bind(rig, rig->roles[QS_THIGH]) && has_bind(rig, rig->roles[QS_UPPER_ARM]);
    for (int32_t i = 0; i < rig->count; i++) {
        int32_t parent = rig->joints[i].parent;
        rig->neutral[i] = !usable            ? rig->model->joints[i].bind
                          : has_bind(rig, i) ? rig->notes->binds[rig->model->joints[i].node]
                                             : (qs_transform){ .scale = 0 };
        rig->joints[i].marked = rig->neutral[i].scale != 0 || (parent >= 0 && rig->joints[parent].marked);
    }
    for (int32_t i = rig->count; i-- > 0;) {
        int32_t parent = rig->joints[i].parent;
        if (parent >= 0 && !rig->joints[parent].marked && rig->neutral[i].scale != 0 && rig->neutral[parent].scale == 0)
            rig->neutral[parent] = qs_transform_compose(rig->neutral[i], qs_transform_invert(rig->locals[i]));
    }
    for (int32_t i = 0; i < rig->count; i++) {
        int32_t parent = rig->joints[i].parent;
        if (rig->neutral[i].scale == 0)
            rig->neutral[i] = parent < 0 ? rig->rest[i] : qs_transform_compose(rig->neutral[parent], rig->locals[i]);
    }
    return usable || rig->model->info.mesh_count;
}

static qs_quat body_frame(const qs_rig *rig, const qs_transform *pose)
{
    qs_vec3 left = qs_normalize(qs_across(rig, pose, QS_THIGH));
    qs_vec3 up = qs_subtract(qs_middle(rig, pose, QS_UPPER_ARM), qs_middle(rig, pose, QS_SHIN));
    qs_make_perpendicular(&up, left);
    return qs_frame_of(up, qs_cross(left, up));
}

/* A body that stands straight may still lean a little, so the axes of its space are the better guide, unless its hips
 * show that it was turned. */
static qs_quat neutral_frame(const qs_rig *rig)
{
    qs_quat measured = body_frame(rig, rig->neutral), snapped = qs_snap_frame(measured);
    bool is_square = qs_dot(qs_rotate(measured, QS_LEFTWARD), qs_rotate(snapped, QS_LEFTWARD)) > cosf(4 * QS_DEGREE) &&
                     qs_dot(qs_rotate(measured, QS_UPWARD), qs_rotate(snapped, QS_UPWARD)) > cosf(20 * QS_DEGREE);
    return is_square ? snapped : measured;
}

static bool stands_upright(const qs_rig *rig)
{
    qs_vec3 hips = qs_middle(rig, rig->neutral, QS_THIGH);
    return qs_cosine(qs_subtract(qs_middle(rig, rig->neutral, QS_UPPER_ARM), hips),
                     qs_subtract(hips, qs_middle(rig, rig->neutral, QS_SHIN))) > cosf(MOST_LEAN);
}

/* With no skin, the rest pose may be any frame of a clip. It passes for a T-pose or an A-pose if its two sides are
 * alike and its limbs straight. Arms that hang count only in motion capture. */
static bool looks_neutral(const qs_rig *rig, qs_quat body)
{
    static const int BONES[] = { QS_THIGH, QS_SHIN, QS_UPPER_ARM, QS_FOREARM };
    qs_vec3 bones[QS_COUNT(BONES)];
    bool neutral = stands_upright(rig);
    for (size_t i = 0; i < QS_COUNT(BONES); i++) {
        qs_vec3 right = qs_rotate(qs_conjugate(body), qs_neutral_bone(rig, QS_RIGHT + BONES[i]));
        bones[i] = qs_normalize(qs_rotate(qs_conjugate(body), qs_neutral_bone(rig, BONES[i])));
        neutral &= qs_cosine(bones[i], (qs_vec3){ -right.x, right.y, right.z }) > cosf(8 * QS_DEGREE);
        neutral &= i % 2 == 0 || qs_dot(bones[i], bones[i - 1]) > cosf(45 * QS_DEGREE);
    }
    return neutral && (bones[2].x > cosf(60 * QS_DEGREE) || qs_is_capture(rig));
}

static float height_over_hips(const qs_rig *rig, int32_t joint, qs_vec3 up)
{
    return qs_dot(qs_subtract(rig->neutral[joint].translation, qs_middle(rig, rig->neutral, QS_THIGH)), up);
}

/* The trunk is the way down from the head, as far as the joint that carries the legs and the arms too. A root on the
 * floor is no part of it. Biped hangs the thighs from its spine, so the pelvis above that is taken in. */
static void find_carrier(qs_rig *rig, int32_t top, qs_vec3 up)
{
    const int32_t *roles = rig->roles;
    float floor = -qs_length(qs_neutral_bone(rig, QS_THIGH));
    int32_t legs = qs_common_ancestor(rig, roles[QS_THIGH], roles[QS_RIGHT + QS_THIGH]);
    int32_t hub = qs_common_ancestor(rig, qs_common_ancestor(rig, legs, top), roles[QS_UPPER_ARM]);
    rig->carrier = top;
    for (int32_t above; (above = rig->joints[rig->carrier].parent) >= 0; rig->carrier = above) {
        bool is_hips = rig->joints[rig->carrier].words.bits & QS_WORD_HIP;
        bool is_wanted = rig->carrier > hub || (rig->joints[above].skinned && rig->model->info.mesh_count) ||
                         (!is_hips && (rig->joints[above].words.bits & QS_WORD_HIP));
        bool is_on_floor = !(rig->joints[above].words.bits & QS_WORD_HIP) && (above != legs || rig->has_neutral) &&
                           height_over_hips(rig, above, up) < floor;
        if (!is_wanted || is_on_floor)
            break;
    }
    bool hangs_from_spine = legs == hub && !(legs >= 0 && (rig->joints[legs].words.bits & QS_WORD_HIP));
    rig->pelvis = hangs_from_spine || !qs_is_ancestor(rig, rig->carrier, legs) ? rig->carrier : legs;
}

/* The arms hang from the chest, or in Biped from the neck. In some rigs they hang from no joint of the trunk. */
static int32_t find_chest(const qs_rig *rig, int32_t top, int32_t legs, qs_vec3 up)
{
    int32_t chest = qs_common_ancestor(rig, rig->roles[QS_UPPER_ARM], rig->roles[QS_RIGHT + QS_UPPER_ARM]);
    if (chest > legs && chest > rig->carrier && qs_is_ancestor(rig, chest, top) && chest != rig->roles[QS_HEAD])
        return rig->joints[chest].words.bits & QS_WORD_NECK ? rig->joints[chest].parent : chest;
    float shoulders = height_over_hips(rig, rig->roles[QS_UPPER_ARM], up);
    for (chest = top; chest > rig->carrier; chest = rig->joints[chest].parent)
        if (chest != rig->roles[QS_HEAD] && height_over_hips(rig, chest, up) < shoulders)
            break;
    return chest;
}

/* A joint of the spine has the share of the middle of its bone. Those that carry the legs turn as the pelvis. */
static bool find_trunk(qs_loader *loader, qs_rig *rig)
{
    const int32_t *roles = rig->roles;
    qs_vec3 spine = qs_subtract(qs_middle(rig, rig->neutral, QS_UPPER_ARM), qs_middle(rig, rig->neutral, QS_THIGH));
    qs_vec3 up = qs_normalize(spine);
    int32_t top = roles[QS_HEAD];
    top = top < 0 ? qs_common_ancestor(rig, roles[QS_UPPER_ARM], roles[QS_RIGHT + QS_UPPER_ARM]) : top;
    if (top < 0 || !(qs_length(spine) > 0)) {
        rig->fault = "has no trunk";
        return true;
    }
    find_carrier(rig, top, up);
    int32_t legs = qs_common_ancestor(rig, roles[QS_THIGH], top);
    rig->chest = find_chest(rig, top, legs, up);
    uint32_t necks = rig->joints[top].depth - rig->joints[rig->chest].depth;
    rig->trunk_count = rig->joints[top].depth - rig->joints[rig->carrier].depth + 2;
    qs_trunk_joint *next = rig->trunk = qs_keep_raw(loader, rig->trunk_count, sizeof *rig->trunk);
    if (!next)
        return false;
    next += rig->trunk_count;
    int32_t joint = top;
    for (uint32_t left = necks; left > 0; left--, joint = rig->joints[joint].parent)
        *--next = (qs_trunk_joint){ joint, QS_NECK_BASE + (float)left / (float)necks };
    *--next = (qs_trunk_joint){ joint, QS_NECK_BASE };
    for (float above = 1; next > rig->trunk; joint = rig->joints[joint].parent) {
        float start = fmaxf(0, fminf(above, height_over_hips(rig, joint, up) / qs_length(spine)));
        *--next = (qs_trunk_joint){ joint, joint > legs && joint > rig->carrier ? (start + above) / 2 : 0 };
        above = start;
    }
    return true;
}

/* A rest pose in mid-stride has its ankles off the ground, so the skin's own floor is preferred where it has one. */
static float standing_height(const qs_rig *rig, qs_quat body)
{
    int32_t hip = rig->roles[QS_THIGH], knee = rig->roles[QS_SHIN];
    qs_vec3 up = qs_rotate(rig->axes, QS_UPWARD);
    if (rig->roles[QS_FOOT] < 0 || rig->roles[QS_RIGHT + QS_FOOT] < 0)
        return qs_dot(qs_middle(rig, rig->rest, QS_THIGH), up) - rig->leg;
    float lower =
        qs_dot(qs_middle(rig, rig->rest, QS_FOOT), up) - fabsf(qs_dot(qs_across(rig, rig->rest, QS_FOOT), up)) / 2;
    float bound = qs_dot(qs_middle(rig, rig->neutral, QS_FOOT), qs_rotate(body, QS_UPWARD)) *
                  qs_length(qs_span(rig->rest, hip, knee)) / qs_length(qs_span(rig->neutral, hip, knee));
    return has_bind(rig, hip) && bound >= 0 && bound < lower && lower < bound + 0.3f * rig->leg ? bound : lower;
}

static bool has_whole_limbs(const qs_rig *rig)
{
    bool whole = qs_length(qs_across(rig, rig->rest, QS_THIGH)) > 0;
    for (int side = 0; side <= QS_RIGHT; side += QS_RIGHT) {
        const int32_t *roles = rig->roles + side;
        whole &= qs_is_ancestor(rig, roles[QS_THIGH], roles[QS_SHIN]) &&
                 qs_is_ancestor(rig, roles[QS_UPPER_ARM], roles[QS_FOREARM]) &&
                 qs_length(qs_span(rig->rest, roles[QS_THIGH], roles[QS_SHIN])) > 0;
    }
    return whole;
}

bool qs_rig_study(qs_loader *loader, qs_rig *rig, qs_instance *player)
{
    if (qs_missing_role(rig) >= 0 || !has_whole_limbs(rig)) {
        rig->fault = "lacks a humanoid's limbs";
        return true;
    }
    const int32_t *roles = rig->roles;
    bool is_bound = take_binds(rig);
    qs_quat body = neutral_frame(rig);
    rig->has_neutral = is_bound || !player || looks_neutral(rig, body);
    /* Some captured skeletons rest with every bone along one axis, so any frame is a better start. */
    if (!rig->has_neutral && qs_instance_pose(player, 0, 0, QS_POSE_JOINTS_ONLY, NULL)) {
        memcpy(rig->neutral, qs_instance_joints(player), (size_t)rig->count * sizeof *rig->neutral);
        body = neutral_frame(rig);
    }
    if (rig->has_neutral && !stands_upright(rig)) {
        rig->fault = "does not stand upright";
        return true;
    }
    if (!find_trunk(loader, rig))
        return false;
    if (rig->fault)
        return true;
    for (int side = 0; side <= QS_RIGHT; side += QS_RIGHT) {
        float thigh = qs_length(qs_span(rig->rest, roles[side + QS_THIGH], roles[side + QS_SHIN]));
        int32_t foot = roles[side + QS_FOOT];
        rig->leg += (thigh + (foot < 0 ? thigh : qs_length(qs_span(rig->rest, roles[side + QS_SHIN], foot)))) / 2;
    }
    rig->axes = qs_snap_frame(body_frame(rig, rig->rest));
    rig->ankle_height = standing_height(rig, body);
    qs_set_frames(rig, body);
    return !player || qs_learn_from_clips(loader, rig, player);
}
