/* From a bone's local values to its world transform, by its inherit mode, and back.
 *
 * Most bones are plain: they inherit everything and no constraint has touched them, so their local values are mapped to
 * a matrix once and a refresh is one product. The rest are built from their values. An inactive bone's transform is 0.
 * Parents come before their children. */
#include "runtime/spine/pose/solver.h"

/* An axis shorter than this has no direction. */
#define SHORTEST_AXIS 1e-5

static inline axes local_axes(const double *local, double rotation)
{
    point x = direction(rotation + local[BONE_SHEAR_X]);
    point y = local[BONE_SHEAR_X] == local[BONE_SHEAR_Y] ? x : direction(rotation + local[BONE_SHEAR_Y]);
    return (axes){ x * local[BONE_SCALE_X], quarter_turn(y) * local[BONE_SCALE_Y] };
}

static inline void map_position(spine_solver *solver, uint32_t bone)
{
    const double *local = bone_values(solver, bone);
    solver->locals[bone].origin = (point){ local[BONE_X], local[BONE_Y] };
}

static inline void map_shape(spine_solver *solver, uint32_t bone)
{
    const double *local = bone_values(solver, bone);
    solver->locals[bone].axes = local_axes(local, local[BONE_ROTATION]);
    if (local[BONE_INHERIT] != INHERIT_NORMAL)
        solver->plain[bone] = false;
}

void qs_spine_map_clip(spine_solver *solver, const spine_clip *clip)
{
    for (uint32_t i = 0; i < clip->shifted.count; i++)
        map_position(solver, clip->shifted.items[i]);
    for (uint32_t i = 0; i < clip->shaped.count; i++)
        map_shape(solver, clip->shaped.items[i]);
}

void qs_spine_map_changes(spine_solver *solver, const uint8_t *changes)
{
    for (uint32_t bone = 0, count = solver->skeleton->bone_count; bone < count; bone++) {
        if (changes[bone])
            map_position(solver, bone);
        if (changes[bone] & BONE_SHAPED)
            map_shape(solver, bone);
    }
}

axes qs_spine_unreflected(axes parent)
{
    double squared = dot(parent.x, parent.x);
    return (axes){ parent.x, quarter_turn(parent.x) * (squared > 0 ? fabs(determinant(parent)) / squared : 0) };
}

/* The parent's scale, without its rotation or reflection. */
static axes unrotated(const spine_rules *rules, axes parent)
{
    double squared = dot(parent.x, parent.x);
    if (squared <= rules->least_squared_length) {
        axes flat = { { 0, 0 }, { -parent.y[0], parent.y[1] } };
        point back = direction(angle_of(parent.y) - 90);
        return compose(flat, (axes){ back, quarter_turn(back) });
    }
    point back = (point){ parent.x[0], -parent.x[1] } / sqrt(squared);
    return compose(qs_spine_unreflected(parent), (axes){ back, quarter_turn(back) });
}

/* Unit axes, with x where the parent takes the bone's rotation. */
static axes unscaled(axes parent, double rotation, int inherit)
{
    point x = along(parent, direction(rotation));
    double length = norm(x);
    x *= length > SHORTEST_AXIS ? 1 / length : 0;
    bool reflected = inherit == INHERIT_NO_SCALE && determinant(parent) < 0;
    return (axes){ x, reflected ? -quarter_turn(x) : quarter_turn(x) };
}

static inline affine inherit_world(const spine_rules *rules, const affine *parent, const double *local)
{
    int inherit = (int)local[BONE_INHERIT];
    axes own = local_axes(local, inherits_scale(inherit) ? local[BONE_ROTATION] : 0), frame = parent->axes;
    if (inherit == INHERIT_NO_ROTATION_OR_REFLECTION)
        frame = unrotated(rules, frame);
    else if (!inherits_scale(inherit))
        frame = unscaled(frame, local[BONE_ROTATION], inherit);
    return (affine){ inherit == INHERIT_ONLY_TRANSLATION ? own : compose(frame, own),
                     to_world(parent, (point){ local[BONE_X], local[BONE_Y] }) };
}

axes qs_spine_descend(const spine_rules *rules, affine *world, const double *local)
{
    axes parent = world->axes;
    *world = inherit_world(rules, world, local);
    if (local[BONE_INHERIT] == INHERIT_ONLY_TRANSLATION)
        return (axes){ { 1, 0 }, { 0, 1 } };
    return local[BONE_INHERIT] == INHERIT_NO_ROTATION_OR_REFLECTION ? unrotated(rules, parent) : parent;
}

void qs_spine_update_world(spine_solver *solver, uint32_t bone)
{
    solver->plain[bone] = false;
    solver->worlds[bone] = solver->active[bone]
                               ? inherit_world(solver->rules, parent_world(solver, bone), bone_values(solver, bone))
                               : (affine){ 0 };
}

static __attribute__((noinline)) void refresh_from_values(spine_solver *solver, uint32_t bone)
{
    if (solver->rules->refresh_forgets_constraints)
        memcpy(bone_values(solver, bone), &solver->keyed[first_bone_value(bone)], BONE_VALUES * sizeof(double));
    qs_spine_update_world(solver, bone);
}

/* The arrays are arguments so that loops keep them in registers. */
static inline void refresh_bone(spine_solver *solver, affine *worlds, const affine *locals, const bool *plain,
                                size_t bone, int32_t parent)
{
    QS_ASSERT(parent < (int32_t)bone && parent == solver->skeleton->bones[bone].parent);
    if (!plain[bone]) {
        refresh_from_values(solver, (uint32_t)bone);
        return;
    }
    affine outer = worlds[parent], inner = locals[bone];
    worlds[bone] = (affine){ compose(outer.axes, inner.axes), to_world(&outer, inner.origin) };
}

void qs_spine_refresh_ancestors(spine_solver *solver, uint32_t bone)
{
    const spine_bone *bones = solver->skeleton->bones;
    affine *worlds = solver->worlds, *locals = solver->locals;
    bool *stale = solver->stale, *plain = solver->plain;
    uint32_t *first = solver->ancestors, *next = first;
    int32_t at = (int32_t)bone;
    do {
        stale[bones[at].rank] = false;
        *next++ = (uint32_t)at;
        at = bones[at].parent;
    } while (at != NONE && stale[bones[at].rank]);
    for (; next > first; at = (int32_t)*next)
        refresh_bone(solver, worlds, locals, plain, *--next, at);
}

void qs_spine_refresh_all(spine_solver *solver)
{
    const spine_bone *bones = solver->skeleton->bones;
    affine *worlds = solver->worlds, *locals = solver->locals;
    const bool *stale = solver->stale, *plain = solver->plain;
    for (size_t bone = 0, count = solver->skeleton->bone_count; bone < count; bone++)
        if (stale[bones[bone].rank])
            refresh_bone(solver, worlds, locals, plain, bone, bones[bone].parent);
}

/* Finds local values for a matrix. Only in 4.3 do they give back that very matrix. The older versions' errors are kept,
 * since skeletons were animated with them. */
static void decompose(const spine_solver *solver, axes own, double *local)
{
    const spine_rules *rules = solver->rules;
    double length = norm(own.x), det = determinant(own);
    local[BONE_SHEAR_X] = 0;
    if (length <= rules->least_length) {
        local[BONE_ROTATION] = rules->flat_rotation_mirrored ? 90 - angle_of(own.y) : angle_of(own.y) - 90;
        local[BONE_SCALE_X] = local[BONE_SHEAR_Y] = 0;
        local[BONE_SCALE_Y] = norm(own.y);
        return;
    }
    local[BONE_ROTATION] = angle_of(own.x);
    local[BONE_SCALE_X] = length;
    if (rules->shear == SHEAR_EXACT) {
        double sign = det < 0 ? -1 : 1;
        local[BONE_SCALE_Y] = sign * norm(own.y);
        local[BONE_SHEAR_Y] = wrap(angle_of(own.y * sign) - 90 - local[BONE_ROTATION]);
    } else {
        double shear = angle_of((point){ det, dot(own.x, own.y) });
        local[BONE_SCALE_Y] = det / length;
        local[BONE_SHEAR_Y] = rules->shear == SHEAR_FROM_NEGATED_DOT ? -shear : shear;
    }
}

void qs_spine_update_local(spine_solver *solver, uint32_t bone)
{
    affine *world = &solver->worlds[bone];
    solver->plain[bone] = false;
    if (!solver->active[bone]) {
        *world = (affine){ 0 };
        return;
    }
    const affine *parent = parent_world(solver, bone);
    double *local = bone_values(solver, bone);
    point origin = to_local(parent, world->origin);
    local[BONE_X] = origin[0];
    local[BONE_Y] = origin[1];

    bool exact = solver->rules->frame == FRAME_EXACT;
    int inherit = solver->rules->frame == FRAME_PARENT ? INHERIT_NORMAL : (int)local[BONE_INHERIT];
    axes frame = parent->axes;
    double frame_rotation = 0;
    if (inherit == INHERIT_ONLY_TRANSLATION) {
        frame = solver->worlds[NONE].axes;
    } else if (inherit == INHERIT_NO_ROTATION_OR_REFLECTION) {
        frame = exact ? unrotated(solver->rules, frame) : qs_spine_unreflected(frame);
    } else if (inherit != INHERIT_NORMAL && exact) {
        frame_rotation = angle_of(along(invert(frame), world->axes.x));
        frame = unscaled(frame, frame_rotation, inherit);
    } else if (inherit != INHERIT_NORMAL) {
        frame = unscaled(frame, solver->keyed[first_bone_value(bone) + BONE_ROTATION], inherit);
    }
    decompose(solver, compose(invert(frame), world->axes), local);
    local[BONE_ROTATION] += frame_rotation;
}
