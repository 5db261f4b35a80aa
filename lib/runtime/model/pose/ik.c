/* Two-bone IK and look-at. Each works in the axes of the joint that it turns, before that joint's scale, where the turn
 * is a plain rotation whatever the joints above do.
 *
 * For a limb, the law of cosines says where the lower joint must be. The upper bone turns to point there, with its
 * hinge square to the limb's new plane, and the lower bone aims at the target within that plane. Unequal scale makes
 * the lower bone's length depend on its direction, so the law is applied again until that length has settled.
 *
 * Each step waits for the one before, so the usual cases avoid trigonometry and normalise as late as they can. */
#include "runtime/model/pose/chain.h"

enum { MOST_ROUNDS = 12 };

/* Of the square of the lower bone's length. */
#define SETTLED 2e-4f
/* The sines of a limb's bend between which it starts to tell which way its hinge lies. */
#define UNCLEAR_BEND 0.05f
#define CLEAR_BEND 0.2f
/* Below this, 1 plus the cosine between two directions has too few digits to make a turn from. */
#define NEARLY_OPPOSITE 0.01f
/* Two directions whose angle has a smaller sine than this span no plane. */
#define NEARLY_PARALLEL 1e-4f

LANES_INLINE float dot(quad a, quad b)
{
    quad product = a * b;
    return product[0] + product[1] + product[2];
}

LANES_INLINE quad cross(quad a, quad b)
{
    quad turned = a * SWIZZLE(b, 1, 2, 0, 3) - SWIZZLE(a, 1, 2, 0, 3) * b;
    return SWIZZLE(turned, 1, 2, 0, 3);
}

LANES_INLINE quad unit(quad v)
{
    return v / sqrtf(dot(v, v));
}

/* atan2f to within 2e-7, and inline. The series is Abramowitz and Stegun's 4.4.49. */
LANES_INLINE float angle_of(float x, float y)
{
    bool is_steep = fabsf(y) > fabsf(x);
    float t = is_steep ? fabsf(x / y) : x != 0 ? fabsf(y / x) : 0, t2 = t * t, t4 = t2 * t2;
    float low = (1 - 0.3333314528f * t2) + t4 * (0.1999355085f - 0.1420889944f * t2);
    float high =
        (0.1065626393f - 0.0752896400f * t2) + t4 * ((0.0429096138f - 0.0161657367f * t2) + 0.0028662257f * t4);
    float angle = t * (low + t4 * t4 * high);
    angle = is_steep ? (float)(M_PI / 2) - angle : angle;
    return copysignf(x < 0 ? (float)M_PI - angle : angle, y);
}

/* The quaternions here are not of unit length until set_rotation has them. */
LANES_INLINE quad quaternion(quad axis, float w)
{
    return axis + (quad){ 0, 0, 0, 1 } * w;
}

static quad any_swing(quad from, quad to)
{
    const qs_quat swing = qs_quat_between(vec3_from(from), vec3_from(to));
    return load(&swing);
}

/* The shortest turn from a unit vector to another vector. */
LANES_INLINE quad swing(quad from, quad to)
{
    float length = sqrtf(dot(to, to)), w = length + dot(from, to);
    return w > NEARLY_OPPOSITE * length ? quaternion(cross(from, to), w) : any_swing(from, to);
}

/* Where the shortest turn between two unit vectors takes a vector that is square to the first. */
LANES_INLINE quad carry(quad v, quad from, quad to)
{
    float w = 1 + dot(from, to);
    return w > NEARLY_OPPOSITE ? v - (from + to) * (dot(v, to) / w) : rotate_quads(any_swing(from, to), v);
}

/* The turn that takes three unit vectors at right angles to three others. */
LANES_INLINE quad turn_between_frames(const quad from[3], const quad to[3])
{
    const float dots[3] = { dot(from[0], to[0]), dot(from[1], to[1]), dot(from[2], to[2]) };
    const quad crosses[3] = { cross(from[0], to[0]), cross(from[1], to[1]), cross(from[2], to[2]) };
    float w = (1 + dots[0]) + (dots[1] + dots[2]);
    quad axis = crosses[0] + crosses[1] + crosses[2];
    if (!(w < 0.5f))
        return quaternion(axis, w);
    /* Near a half turn that loses its digits, so it starts with a half turn about the vector that moves least. */
    int kept = dots[0] > dots[1] && dots[0] > dots[2] ? 0 : dots[1] > dots[2] ? 1 : 2;
    return multiply_quads(quaternion(2 * crosses[kept] - axis, 2 + 2 * dots[kept] - w), from[kept]);
}

LANES_INLINE void set_rotation(const qs_pose *pose, int32_t joint, quad rotation, float weight)
{
    qs_quat *kept = &pose->locals[joint].rotation, solved;
    quad squares = rotation * rotation;
    squares += SWIZZLE(squares, 2, 3, 0, 1);
    squares += SWIZZLE(squares, 1, 0, 3, 2);
    if (!(squares[0] > 0 && squares[0] < INFINITY))
        return;
    store(weight < 1 ? &solved : kept, rotation / square_root(squares));
    if (weight < 1)
        *kept = qs_quat_slerp(*kept, solved, weight);
}

/* A limb, seen from its upper joint. */
typedef struct limb {
    quad bone, span; /* where the lower joint and the end are */
    quad target, pole;
    bool has_pole;
} limb;

/* The plane in which a limb will bend, as unit vectors at right angles. */
typedef struct plane {
    quad way, side, normal; /* toward the target, toward where the lower joint goes, and the new hinge */
    float distance;
} plane;

/* With no pole to go by, the limb goes on bending the way that it does. */
LANES_INLINE quad present_normal(const limb *l, quad way)
{
    quad hinge = cross(l->bone, l->span);
    float span = sqrtf(dot(l->span, l->span)), area = sqrtf(dot(hinge, hinge));
    if (area > NEARLY_PARALLEL * span * sqrtf(dot(l->bone, l->bone)))
        return carry(hinge / area, l->span / span, way);
    return unit(cross(fabsf(way[2]) < 0.9f ? (quad){ -way[1], way[0], 0, 0 } : (quad){ 1, 0, 0, 0 }, way));
}

LANES_INLINE plane find_plane(const limb *l)
{
    float least = 1e-6f * sqrtf(dot(l->bone, l->bone)), distance = sqrtf(dot(l->target, l->target));
    plane p = { .way = l->target / distance, .distance = distance };
    if (!(distance > least)) {
        p.way = unit(dot(l->span, l->span) > least * least ? l->span : l->bone);
        p.distance = least;
    }
    quad normal = cross(l->pole, p.way);
    float squared = dot(normal, normal);
    bool goes_by_pole = l->has_pole && squared > NEARLY_PARALLEL * NEARLY_PARALLEL * dot(l->pole, l->pole);
    p.normal = goes_by_pole ? normal / sqrtf(squared) : present_normal(l, p.way);
    p.side = cross(p.way, p.normal);
    return p;
}

/* The cosine and the sine of an angle. */
typedef struct bearing {
    float cosine, sine;
} bearing;

/* From the way to the target, to the upper bone. */
LANES_INLINE bearing find_bearing(float first, float second_squared, float distance)
{
    float cosine = (first * first + distance * distance - second_squared) * (0.5f / (first * distance));
    cosine = cosine < -1 ? -1 : cosine > 1 ? 1 : cosine;
    return (bearing){ cosine, sqrtf((1 - cosine) * (1 + cosine)) };
}

qs_vec3 qs_limb_aim(const qs_limb *given)
{
    const limb l = { quad_from(given->bone), quad_from(given->span), quad_from(given->target), quad_from(given->pole),
                     given->has_pole };
    const plane p = find_plane(&l);
    const bearing b = find_bearing(sqrtf(dot(l.bone, l.bone)), dot(l.span - l.bone, l.span - l.bone), p.distance);
    return vec3_from(p.way * b.cosine + p.side * b.sine);
}

/* A limb that is nearly straight hardly tells where its hinge is, so it swings the short way and rolls only by a share,
 * `trust`, of what that hinge asks. This is the vector of the upper bone that then comes to be the plane's normal. */
static quad unclear_hinge(quad axis, quad hinge, float trust, quad aim, quad normal)
{
    quad unrolled = carry(normal, aim, axis), across = cross(unrolled, axis);
    if (!(trust > 0))
        return unrolled;
    float roll = trust * angle_of(dot(hinge, unrolled), dot(hinge, across));
    return unrolled * cosf(roll) + across * sinf(roll);
}

/* Takes directions from the upper joint's axes to the space in which the lower joint turns. */
typedef struct lower_space {
    quad shrink;
    bool has_joints_between;
    qs_descent between;
    quad between_scales;
} lower_space;

LANES_INLINE quad into_lower_space(const lower_space *space, quad v)
{
    v *= space->shrink;
    return space->has_joints_between ? descend_direction(&space->between, v) / space->between_scales : v;
}

static void turn_limb(const qs_model *model, const qs_pose *pose, const qs_reach_opts *reach)
{
    const int32_t upper = reach->upper, lower = reach->lower, parent = model->parents[lower];
    qs_descent map;
    find_descent(&map, model, pose, upper, QS_MODEL_SPACE);
    quad scales = scales_of(pose, upper), middle = translation_of(pose, lower);
    lower_space space;
    space.shrink = 1 / scales;
    if ((space.has_joints_between = parent != upper)) {
        find_descent(&space.between, model, pose, parent, upper);
        space.between_scales = scales_of(pose, parent);
    }
    quad end = chain_up(model, pose, model->parents[reach->end], parent, translation_of(pose, reach->end));
    const limb l = { chain_up(model, pose, parent, upper, middle) * scales,
                     chain_up(model, pose, parent, upper, end) * scales, descend(&map, quad_from(reach->target)),
                     descend(&map, quad_from(reach->pole)), reach->flags & QS_REACH_POLE };
    quad shin = end - middle, lower_bone = l.span - l.bone;
    float first = sqrtf(dot(l.bone, l.bone)), second_squared = dot(lower_bone, lower_bone);
    quad axis = l.bone / first, bend = cross(axis, lower_bone);
    float offset = sqrtf(dot(bend, bend));
    float trust = (offset / sqrtf(second_squared) - UNCLEAR_BEND) * (1 / (CLEAR_BEND - UNCLEAR_BEND));
    const plane p = find_plane(&l);

    quad from[3] = { axis }, to[3] = { [2] = p.normal }, aim = into_lower_space(&space, l.target);
    for (int round = 1; first > 0; round++) {
        const bearing b = find_bearing(first, second_squared, p.distance);
        to[0] = p.way * b.cosine + p.side * b.sine;
        to[1] = p.side * b.cosine - p.way * b.sine;
        from[2] = trust >= 1 ? bend / offset : unclear_hinge(axis, bend, trust, to[0], p.normal);
        from[1] = cross(axis, from[2]);
        /* From the lower joint to the target, as the upper joint sees that once it has turned. */
        float along = p.distance * b.cosine - first, across = p.distance * b.sine;
        aim = into_lower_space(&space, axis) * along - into_lower_space(&space, from[1]) * across;
        if (!pose->stretches || round == MOST_ROUNDS)
            break;
        float stretched = (along * along + across * across) * dot(shin, shin) / dot(aim, aim);
        if (!(fabsf(stretched - second_squared) > SETTLED * second_squared))
            break;
        second_squared = stretched;
    }
    if (first > 0)
        set_rotation(pose, upper, multiply_quads(rotation_of(pose, upper), turn_between_frames(from, to)),
                     reach->weight);
    set_rotation(pose, lower, multiply_quads(swing(unit(shin), aim), rotation_of(pose, lower)), reach->weight);
}

void qs_solve_reach(const qs_model *model, const qs_pose *pose, const qs_reach_opts *reach)
{
    if (!(reach->flags & QS_REACH_KEEP_END)) {
        turn_limb(model, pose, reach);
        return;
    }
    int32_t space = model->parents[reach->upper];
    quad kept = chain_rotation(model, pose, reach->end, space);
    turn_limb(model, pose, reach);
    quad inherited = chain_rotation(model, pose, model->parents[reach->end], space);
    set_rotation(pose, reach->end, multiply_quads(inherited * (quad){ -1, -1, -1, 1 }, kept), 1);
}

/* Half the angle toward the point (x, y), within a limit, and by a share of that. The result is not of unit length, but
 * is no longer than a few if `shrink` is no more than 1 / `radius`. */
LANES_INLINE bearing half_turn_to(float x, float y, float radius, float shrink, float limit, float weight)
{
    /* This much of the cosine's series is never below the cosine. */
    float squared = limit * limit, least_cosine = 1 - squared * (0.5f - squared * (1.0f / 24));
    if (weight == 1 && radius > 0 && (limit >= (float)M_PI || x >= least_cosine * radius))
        return x > 0 ? (bearing){ (radius + x) * shrink, y * shrink }
                     : (bearing){ fabsf(y) * shrink, copysignf(radius - x, y) * shrink };
    float angle = angle_of(x, y), half = weight / 2 * (angle < -limit ? -limit : angle > limit ? limit : angle);
    return (bearing){ cosf(half), sinf(half) };
}

void qs_solve_look(const qs_model *model, const qs_pose *pose, const qs_look_opts *look)
{
    qs_descent map;
    find_descent(&map, model, pose, look->joint, QS_MODEL_SPACE);
    /* These were directions of the model at rest, and have since been carried along by the joint. */
    const qs_descent *at_rest = &model->rest_descents[look->joint];
    quad scales = scales_of(pose, look->joint);
    quad forward = descend_direction(at_rest, quad_from(look->forward)) * scales;
    quad left = unit(cross(descend_direction(at_rest, quad_from(look->up)) * scales, forward));
    forward = unit(forward);
    quad up = cross(forward, left), target = descend(&map, quad_from(look->target));

    float ahead = dot(target, forward), aside = dot(target, left), distance = sqrtf(dot(target, target));
    float level = sqrtf(ahead * ahead + aside * aside);
    if (!(distance > 0))
        return;
    const bearing yaw = half_turn_to(ahead, aside, level, 1 / distance, look->max_yaw, look->weight);
    const bearing pitch = half_turn_to(level, dot(target, up), distance, 1 / distance, look->max_pitch, look->weight);
    quad axis = up * (yaw.sine * pitch.cosine) - left * (yaw.cosine * pitch.sine) + forward * (yaw.sine * pitch.sine);
    set_rotation(pose, look->joint,
                 multiply_quads(rotation_of(pose, look->joint), quaternion(axis, yaw.cosine * pitch.cosine)), 1);
}
