/* Two-bone IK and look-at. Each works in the axes of the joint that it turns, before that joint's scale, where the turn
 * is a plain rotation whatever the joints above do.
 *
 * For a limb, the law of cosines says where the lower joint must be. The upper bone swings there, and rolls so that its
 * hinge is square to the limb's new plane; the lower bone then aims at the target. Unequal scale makes the lower bone's
 * length depend on its direction, so such a limb is solved again until that length has settled.
 *
 * Each step waits for the one before, so the usual cases avoid trigonometry and normalise as late as they can. */
#include "runtime/model/pose/chain.h"

enum { MOST_ROUNDS = 8 };

/* Of the lower bone's length. */
#define SETTLED 1e-4f
/* The sines of a limb's bend between which it starts to tell which way its hinge lies. */
#define UNCLEAR_BEND 0.05f
#define CLEAR_BEND 0.2f
/* Below this, 1 plus the cosine between two directions has too few digits to make a turn from. */
#define NEARLY_OPPOSITE 0.01f

#define INLINE static inline __attribute__((always_inline))

INLINE qs_quat quat_of(qs_vec3 axis, float w)
{
    return (qs_quat){ axis.x, axis.y, axis.z, w };
}

INLINE qs_vec3 combine(qs_vec3 a, float ka, qs_vec3 b, float kb)
{
    return qs_add(qs_scale(a, ka), qs_scale(b, kb));
}

/* About a unit axis, by the angle of the point (x, y), which is `radius` from the origin. Not of unit length. */
INLINE qs_quat turn_to(qs_vec3 axis, float x, float y, float radius)
{
    return x > 0 ? quat_of(qs_scale(axis, y), radius + x) : quat_of(qs_scale(axis, copysignf(radius - x, y)), fabsf(y));
}

/* The shortest turn from a unit vector to one of the given length. Not of unit length. */
INLINE qs_quat swing(qs_vec3 from, qs_vec3 to, float length)
{
    float w = length + qs_dot(from, to);
    return w > NEARLY_OPPOSITE * length ? quat_of(qs_cross(from, to), w) : qs_quat_between(from, to);
}

INLINE void set_rotation(const qs_pose *pose, int32_t joint, qs_quat rotation, float weight)
{
    qs_quat *kept = &pose->locals[joint].rotation;
    float squared = qs_quat_dot(rotation, rotation);
    if (!(squared > 0 && squared < INFINITY))
        return;
    *kept = weight < 1 ? qs_quat_slerp(*kept, qs_unit(rotation), weight) : qs_unit(rotation);
}

/* From model space to the joint's axes before its scale. */
INLINE qs_descent descent_to(const qs_model *model, const qs_pose *pose, int32_t joint)
{
    qs_descent map = QS_NO_DESCENT;
    qs_descent_unturn(&map, &pose->locals[joint]);
    qs_descent_extend(&map, model, pose, model->parents[joint], QS_MODEL_SPACE);
    return map;
}

/* The plane in which a limb will bend: two unit vectors at right angles. */
typedef struct plane {
    qs_vec3 way, side; /* toward the target, and toward where the lower joint goes */
    float distance;
} plane;

/* With no pole to go by, the limb goes on bending the way that it does. */
static qs_vec3 present_side(const qs_limb *limb, qs_vec3 way)
{
    qs_vec3 side = qs_rotate(qs_unit(swing(qs_normalize(limb->span), way, 1)), limb->bone);
    if (qs_make_perpendicular(&side, way))
        return side;
    side = fabsf(way.z) < 0.9f ? (qs_vec3){ -way.y, way.x, 0 } : (qs_vec3){ 1, 0, 0 };
    qs_make_perpendicular(&side, way);
    return side;
}

INLINE plane find_plane(const qs_limb *limb, float reach)
{
    float least = 1e-6f * reach, distance = qs_length(limb->target);
    plane p = { qs_scale(limb->target, 1 / distance), limb->pole, distance };
    if (!(distance > least)) {
        p.way = qs_normalize(qs_length(limb->span) > least ? limb->span : limb->bone);
        p.distance = least;
    }
    if (!limb->has_pole || !qs_make_perpendicular(&p.side, p.way))
        p.side = present_side(limb, p.way);
    return p;
}

/* The upper bone's direction in the plane. */
typedef struct bearing {
    float along, across;
} bearing;

INLINE bearing find_bearing(float first, float second, float distance)
{
    float cosine = ((first - second) * (first + second) + distance * distance) / (2 * first * distance);
    cosine = cosine < -1 ? -1 : cosine > 1 ? 1 : cosine;
    return (bearing){ cosine, sqrtf((1 - cosine) * (1 + cosine)) };
}

qs_vec3 qs_limb_aim(const qs_limb *limb, float lower_length)
{
    float first = qs_length(limb->bone);
    plane p = find_plane(limb, first + lower_length);
    bearing b = find_bearing(first, lower_length, p.distance);
    return combine(p.way, b.along, p.side, b.across);
}

/* The upper bone as it lies now, as unit vectors. */
typedef struct upper_bone {
    qs_vec3 axis, hinge;
    float trust; /* in the hinge: none at 0 or below, and full from 1 */
} upper_bone;

INLINE qs_quat turn_upper(const upper_bone *bone, const plane *p, bearing b)
{
    qs_vec3 aim = combine(p->way, b.along, p->side, b.across);
    qs_quat swung = swing(bone->axis, aim, 1);
    if (!(bone->trust > 0))
        return qs_unit(swung);
    float w = 1 + qs_dot(bone->axis, aim);
    qs_vec3 hinge = w > NEARLY_OPPOSITE
                        ? qs_subtract(bone->hinge, qs_scale(qs_add(bone->axis, aim), qs_dot(bone->hinge, aim) / w))
                        : qs_rotate(swung, bone->hinge);
    float cosine = qs_dot(hinge, qs_cross(p->side, p->way));
    float sine = qs_dot(hinge, combine(p->way, b.across, p->side, -b.along));
    return qs_unit(qs_then(swung, bone->trust >= 1 ? turn_to(aim, cosine, sine, 1)
                                                   : qs_turn_about(aim, atan2f(sine, cosine) * bone->trust)));
}

static void turn_limb(const qs_model *model, const qs_pose *pose, const qs_reach_opts *reach)
{
    qs_descent map = descent_to(model, pose, reach->upper);
    /* The lower bone turns in the space of its parent, which is the upper joint unless others lie between. */
    int32_t space = model->parents[reach->lower];
    const qs_transform *lower = &pose->locals[reach->lower];
    qs_vec3 scales = qs_scales_of(pose, reach->upper), shrink = { 1 / scales.x, 1 / scales.y, 1 / scales.z };
    qs_vec3 end = qs_chain_up(model, pose, model->parents[reach->end], space, pose->locals[reach->end].translation);
    const qs_limb limb = { qs_times(qs_chain_up(model, pose, space, reach->upper, lower->translation), scales),
                           qs_times(qs_chain_up(model, pose, space, reach->upper, end), scales),
                           qs_descend(&map, reach->target), qs_descend(&map, reach->pole),
                           reach->flags & QS_REACH_POLE };
    qs_vec3 shin = qs_subtract(end, lower->translation), lower_bone = qs_subtract(limb.span, limb.bone);
    float first = qs_length(limb.bone), second = qs_length(lower_bone), shin_length = qs_length(shin);
    qs_vec3 axis = qs_scale(limb.bone, 1 / first), hinge = qs_cross(axis, lower_bone);
    float offset = qs_length(hinge);
    const upper_bone bone = { axis, qs_scale(hinge, 1 / offset),
                              (offset / second - UNCLEAR_BEND) * (1 / (CLEAR_BEND - UNCLEAR_BEND)) };
    const plane p = find_plane(&limb, first + second);

    qs_quat turn;
    qs_vec3 aim;
    float aim_length;
    for (int round = 1;; round++) {
        turn = turn_upper(&bone, &p, find_bearing(first, second, p.distance));
        qs_vec3 target = qs_rotate(qs_conjugate(turn), limb.target);
        aim = qs_times(target, shrink);
        if (space != reach->upper)
            aim = qs_chain_down(model, pose, space, reach->upper, aim);
        aim = qs_subtract(aim, lower->translation);
        aim_length = qs_length(aim);
        if (!pose->stretches || round == MOST_ROUNDS)
            break;
        float stretched = qs_length(qs_subtract(target, limb.bone)) * shin_length / aim_length;
        if (!(fabsf(stretched - second) > SETTLED * second))
            break;
        second = stretched;
    }
    set_rotation(pose, reach->upper, qs_then(turn, pose->locals[reach->upper].rotation), reach->weight);
    set_rotation(pose, reach->lower, qs_then(lower->rotation, swing(qs_scale(shin, 1 / shin_length), aim, aim_length)),
                 reach->weight);
}

void qs_solve_reach(const qs_model *model, const qs_pose *pose, const qs_reach_opts *reach)
{
    bool keeps_end = reach->flags & QS_REACH_KEEP_END;
    int32_t space = model->parents[reach->upper];
    qs_quat kept = qs_chain_rotation(model, pose, keeps_end ? reach->end : space, space);
    turn_limb(model, pose, reach);
    if (keeps_end) {
        qs_quat inherited = qs_chain_rotation(model, pose, model->parents[reach->end], space);
        set_rotation(pose, reach->end, qs_then(kept, qs_conjugate(inherited)), 1);
    }
}

/* About a unit axis, toward the point (x, y) but within a limit, and by a share of that. Not of unit length. */
INLINE qs_quat limited_turn(qs_vec3 axis, float x, float y, float radius, float limit, float weight)
{
    /* This much of the cosine's series is never below the cosine. */
    float squared = limit * limit, least_cosine = 1 - squared * (0.5f - squared * (1.0f / 24));
    if (weight == 1 && radius > 0 && (limit >= (float)M_PI || x >= least_cosine * radius))
        return turn_to(axis, x, y, radius);
    float angle = atan2f(y, x);
    return qs_turn_about(axis, weight * (angle < -limit ? -limit : angle > limit ? limit : angle));
}

/* What was a direction of the model at rest, and has since been carried along by the joint. */
INLINE qs_vec3 carried_by(const qs_model *model, const qs_pose *pose, int32_t joint, qs_vec3 direction)
{
    const qs_vec3 *axes = model->rest_axes[joint];
    qs_vec3 at_rest = qs_add(combine(axes[0], direction.x, axes[1], direction.y), qs_scale(axes[2], direction.z));
    return qs_times(at_rest, qs_scales_of(pose, joint));
}

void qs_solve_look(const qs_model *model, const qs_pose *pose, const qs_look_opts *look)
{
    qs_vec3 forward = qs_normalize(carried_by(model, pose, look->joint, look->forward));
    qs_vec3 up = carried_by(model, pose, look->joint, look->up);
    if (!qs_make_perpendicular(&up, forward))
        return;
    qs_descent map = descent_to(model, pose, look->joint);
    qs_vec3 target = qs_descend(&map, look->target), left = qs_cross(up, forward);
    float ahead = qs_dot(target, forward), aside = qs_dot(target, left), above = qs_dot(target, up);
    float level = sqrtf(ahead * ahead + aside * aside), distance = qs_length(target);
    if (!(distance > 0))
        return;
    qs_quat yaw = limited_turn(up, ahead, aside, level, look->max_yaw, look->weight);
    qs_quat pitch = limited_turn(left, level, -above, distance, look->max_pitch, look->weight);
    set_rotation(pose, look->joint, qs_then(qs_then(qs_unit(pitch), qs_unit(yaw)), pose->locals[look->joint].rotation),
                 1);
}
