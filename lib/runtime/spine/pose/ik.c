/* IK constraints: one bone that points at the target, or two that reach for it.
 *
 * Both work in the frame of the (upper) bone's parent and change only local values, from which the world transforms are
 * then made. In that frame the lower bone's tip moves round the elbow on a circle, or on an ellipse if the upper bone's
 * scales differ. Cutting that with the circle of the target's distance gives the elbow's angle, and the shoulder then
 * turns the tip onto the target. The lower bone is taken to be the upper one's child. */
#include "runtime/spine/pose/solver.h"

/* A bone shorter than this has no direction to speak of, and cannot be stretched. */
#define SHORTEST_BONE 1e-4

typedef struct ik_goal {
    point target;
    double mix, softness, bend;
    bool compress, stretch;
    spine_y_scaling y_scaling;
} ik_goal;

/* Two bones, in the frame of the upper one's parent and from the upper one's origin. */
typedef struct limb {
    point target;
    double upper, lower; /* lengths; the lower one's is before the upper one's scale */
    point scale;         /* the upper one's, without signs */
} limb;

typedef struct limb_angles {
    double shoulder, elbow;
} limb_angles;

double qs_spine_y_factor(spine_y_scaling y_scaling, double stretch)
{
    /* Below the knee, the divisor follows a line from there down to its least, so that y stays finite. */
    const double least = 1 / SPINE_MOST_VOLUME_FACTOR, slope = (SPINE_VOLUME_KNEE - least) / SPINE_VOLUME_KNEE;
    if (y_scaling == Y_KEEPS_VOLUME)
        return 1 / (stretch < SPINE_VOLUME_KNEE ? least + slope * stretch : stretch);
    return y_scaling == Y_UNIFORM ? stretch : 1;
}

static void stretch_bone(double *local, double ratio, double mix, spine_y_scaling y_scaling)
{
    double stretch = lerp(1, ratio, mix);
    local[BONE_SCALE_X] *= stretch;
    local[BONE_SCALE_Y] *= qs_spine_y_factor(y_scaling, stretch);
}

static void turn_toward(double *local, double angle, double mix)
{
    local[BONE_ROTATION] += mix * wrap(angle + (local[BONE_SCALE_X] < 0 ? 180 : 0) - local[BONE_ROTATION]);
}

static void aim(spine_solver *solver, uint32_t bone, const ik_goal *goal)
{
    double *local = bone_values(solver, bone);
    int inherit = solver->rules->aim_ignores_inherit ? INHERIT_NORMAL : (int)local[BONE_INHERIT];
    affine frame = *parent_world(solver, bone);
    point in_world = goal->target - solver->worlds[bone].origin, reach = in_world;
    double angle = -local[BONE_SHEAR_X];
    if (inherit == INHERIT_NO_ROTATION_OR_REFLECTION) {
        frame.axes = qs_spine_unreflected(frame.axes);
        angle += angle_of(frame.axes.x);
    }
    if (inherit != INHERIT_ONLY_TRANSLATION) {
        reach = to_local(&frame, goal->target) - (point){ local[BONE_X], local[BONE_Y] };
        if (determinant(frame.axes) == 0)
            reach = (point){ 0, 0 };
    }
    turn_toward(local, angle + angle_of(reach), goal->mix);

    double length = solver->skeleton->bones[bone].length * local[BONE_SCALE_X];
    if ((goal->compress || goal->stretch) && length > SHORTEST_BONE) {
        double distance = norm(inherits_scale(inherit) ? reach : in_world);
        if (distance < length ? goal->compress : goal->stretch)
            stretch_bone(local, distance / length, goal->mix, goal->y_scaling);
    }
    qs_spine_update_world(solver, bone);
}

/* Draws the target in as the limb nears full reach, so that it straightens slowly. */
static void soften(limb *arm, double softness)
{
    double distance = norm(arm->target);
    double excess = distance - arm->upper - arm->scale[0] * arm->lower + softness;
    if (excess > 0 && distance > 0) {
        double ease = fmin(1, excess / (2 * softness)) - 1;
        arm->target *= 1 - (excess - softness * (1 - ease * ease)) / distance;
    }
}

static limb_angles angles_to_tip(const limb *arm, point tip, point elbow)
{
    return (limb_angles){ angle_of((point){ dot(tip, arm->target), cross(tip, arm->target) }), angle_of(elbow) };
}

/* With equal scales the tip moves on a circle round the elbow. Returns whether the target is beyond reach. */
static bool solve_circle(const limb *arm, double bend, limb_angles *angles)
{
    double lower = arm->scale[0] * arm->lower;
    double excess = dot(arm->target, arm->target) - arm->upper * arm->upper - lower * lower;
    double cosine = excess == 0 ? 0 : excess / (2 * arm->upper * lower), bounded = clamp(cosine, -1, 1);
    point elbow = { bounded, bend * sqrt(1 - bounded * bounded) };
    *angles = angles_to_tip(arm, (point){ arm->upper, 0 } + elbow * lower, elbow);
    return cosine > 1;
}

/* Where the target is out of reach: the point of the ellipse nearest to the shoulder, or farthest from it. */
static limb_angles closest_on_ellipse(const limb *arm, double bend)
{
    point center = { arm->upper, 0 }, radii = arm->scale * arm->lower;
    point near = { -1, 0 }, far = { 1, 0 };
    double near_reach = dot(center + near * radii, center + near * radii);
    double far_reach = dot(center + far * radii, center + far * radii);
    double cosine = -radii[0] * arm->upper / (radii[0] * radii[0] - radii[1] * radii[1]);
    if (fabs(cosine) <= 1) {
        point extreme = { cosine, sqrt(1 - cosine * cosine) };
        double reach = dot(center + extreme * radii, center + extreme * radii);
        if (reach < near_reach) {
            near = extreme;
            near_reach = reach;
        }
        if (reach > far_reach) {
            far = extreme;
            far_reach = reach;
        }
    }
    point elbow = (dot(arm->target, arm->target) <= (near_reach + far_reach) / 2 ? near : far) * (point){ 1, bend };
    return angles_to_tip(arm, center + elbow * radii, elbow);
}

/* With unequal scales it moves on an ellipse, which is cut with the circle of the target's distance. */
static limb_angles solve_ellipse(const limb *arm, double bend)
{
    point radii = arm->scale * arm->lower, squared = radii * radii;
    double reach = dot(arm->target, arm->target);
    double a = squared[1] - squared[0], b = -2 * squared[1] * arm->upper;
    double c = squared[1] * arm->upper * arm->upper + squared[0] * (reach - squared[1]);
    double discriminant = b * b - 4 * a * c;
    if (discriminant >= 0) {
        double x = 2 * c / (sqrt(discriminant) - b); /* the smaller root, as b is not positive */
        if (x * x <= reach) {
            point tip = { x, bend * sqrt(reach - x * x) };
            return angles_to_tip(arm, tip, (point){ (x - arm->upper) * arm->scale[1], tip[1] * arm->scale[0] });
        }
    }
    return closest_on_ellipse(arm, bend);
}

static void bend_limb(spine_solver *solver, uint32_t parent, uint32_t child, const ik_goal *goal)
{
    const spine_rules *rules = solver->rules;
    double *upper = bone_values(solver, parent), *lower = bone_values(solver, child);
    limb arm = { .scale = { fabs(upper[BONE_SCALE_X]), fabs(upper[BONE_SCALE_Y]) } };
    bool even = fabs(arm.scale[0] - arm.scale[1]) <= rules->least_length;
    if (!even || (goal->stretch && !rules->limb_stretches_x_only))
        lower[BONE_Y] = 0;

    const affine *frame = parent_world(solver, parent);
    point shoulder = { upper[BONE_X], upper[BONE_Y] }, elbow = { lower[BONE_X], lower[BONE_Y] };
    arm.target = to_local(frame, goal->target) - shoulder;
    arm.upper = norm(to_local(frame, to_world(&solver->worlds[parent], elbow)) - shoulder);
    arm.lower = solver->skeleton->bones[child].length * fabs(lower[BONE_SCALE_X]);
    if (arm.upper < SHORTEST_BONE) {
        aim(solver, parent, &(ik_goal){ .target = goal->target, .mix = goal->mix, .stretch = goal->stretch });
        lower[BONE_ROTATION] = 0;
        return;
    }
    double softness = goal->softness * arm.scale[0] * (fabs(lower[BONE_SCALE_X]) + 1) / 2;
    if (softness != 0)
        soften(&arm, softness);

    limb_angles angles;
    bool beyond = false;
    if (even)
        beyond = solve_circle(&arm, goal->bend, &angles);
    else
        angles = solve_ellipse(&arm, goal->bend);

    double sign = (upper[BONE_SCALE_X] < 0) != (upper[BONE_SCALE_Y] < 0) ? -1 : 1, offset = sign * angle_of(elbow);
    turn_toward(upper, angles.shoulder - offset, goal->mix);
    turn_toward(lower, sign * (angles.elbow + offset - lower[BONE_SHEAR_X]), goal->mix);
    if (beyond && goal->stretch)
        stretch_bone(upper, norm(arm.target) / (arm.upper + arm.scale[0] * arm.lower), goal->mix,
                     rules->limb_stretches_x_only ? Y_KEPT : goal->y_scaling);
    if (rules->limb_clears_shear)
        upper[BONE_SHEAR_X] = upper[BONE_SHEAR_Y] = 0;
    qs_spine_update_world(solver, parent);
}

bool qs_spine_solve_ik(spine_solver *solver, const spine_constraint *constraint)
{
    const double *values = constraint_values(solver, constraint);
    const uint32_t *bones = constraint->bones.items;
    QS_ASSERT(constraint->bones.count == 1 || constraint->bones.count == 2);
    QS_ASSERT(!is_stale(solver, bones[0]) && !is_stale(solver, (uint32_t)constraint->target));
    ik_goal goal = {
        .target = solver->worlds[constraint->target].origin,
        .mix = values[IK_MIX],
        .softness = values[IK_SOFTNESS],
        .bend = values[IK_BEND_POSITIVE] != 0 ? 1 : -1,
        .compress = values[IK_COMPRESS] != 0,
        .stretch = values[IK_STRETCH] != 0,
        .y_scaling = constraint->ik_y_scaling,
    };
    if (constraint->bones.count == 1) {
        aim(solver, bones[0], &goal);
        return true;
    }
    if (!solver->rules->limb_ignores_inherit && (bone_values(solver, bones[0])[BONE_INHERIT] != INHERIT_NORMAL ||
                                                 bone_values(solver, bones[1])[BONE_INHERIT] != INHERIT_NORMAL))
        return false;
    bend_limb(solver, bones[0], bones[1], &goal);
    qs_spine_update_world(solver, bones[1]);
    return true;
}
