/* Transform constraints: each mapping reads one property of the source bone, scales it, and mixes it into one property
 * of each bone. Those before 4.3 are read as mapping each property to itself.
 *
 * A local property is one of the bone's values. A world property is read off its matrix, and set by turning or scaling
 * the matrix's columns, so the mappings' order matters and is the file's. */
#include "runtime/spine/pose/solver.h"

static double handedness(axes m)
{
    return determinant(m) > 0 ? 1 : -1;
}

/* From the x axis to the y axis, not wrapped. */
static double opening(axes m)
{
    return angle_of(m.y) - angle_of(m.x);
}

static bool is_scale(uint32_t property)
{
    return property == BONE_SCALE_X || property == BONE_SCALE_Y;
}

double qs_spine_read_property(const spine_solver *solver, uint32_t bone, uint32_t property, bool local,
                              const double offsets[BONE_PROPERTIES])
{
    const affine *world = &solver->worlds[bone];
    if (local)
        return bone_values(solver, bone)[property] + offsets[property];
    switch (property) {
    case BONE_ROTATION: {
        double angle = angle_of(world->axes.x) + handedness(world->axes) * offsets[property];
        return angle < 0 ? angle + 360 : angle;
    }
    case BONE_X:
    case BONE_Y:
        return to_world(world, (point){ offsets[BONE_X], offsets[BONE_Y] })[property - BONE_X];
    case BONE_SCALE_X:
        return norm(world->axes.x) + offsets[property];
    case BONE_SCALE_Y:
        return norm(world->axes.y) + offsets[property];
    default:
        return opening(world->axes) - 90 + offsets[property];
    }
}

static double mixed_local(const spine_rules *rules, bool additive, uint32_t property, double own, double goal,
                          double mix)
{
    if (is_scale(property)) {
        if (additive)
            return own * lerp(1, goal, mix);
        return own == 0 ? 0 : lerp(own, goal, mix) / (rules->local_scale_divides ? own : 1);
    }
    if (additive)
        return own + goal * mix;
    if (property == BONE_SHEAR_Y && rules->local_ignores_shear)
        return own;
    bool shortest = rules->local_turns_short_way && (property == BONE_ROTATION || property == BONE_SHEAR_Y);
    return own + (shortest ? wrap(goal - own) : goal - own) * mix;
}

static void mix_world(affine *world, bool additive, uint32_t property, double goal, double mix)
{
    switch (property) {
    case BONE_ROTATION:
        world->axes = turn_axes(world->axes, mix * wrap(additive ? goal : goal - angle_of(world->axes.x)));
        break;
    case BONE_X:
    case BONE_Y:
        world->origin[property - BONE_X] += mix * (additive ? goal : goal - world->origin[property - BONE_X]);
        break;
    case BONE_SCALE_X:
    case BONE_SCALE_Y: {
        point *axis = property == BONE_SCALE_X ? &world->axes.x : &world->axes.y;
        double length = additive ? 1 : norm(*axis);
        if (length != 0)
            *axis *= lerp(length, goal, mix) / length;
        break;
    }
    default:
        world->axes.y =
            turn(world->axes.y, direction(mix * (additive ? goal : wrap(goal + 90 - opening(world->axes)))));
    }
}

/* Up to 4.2 the offset is mirrored with the source, and added after wrapping. */
static void mix_old_world_shear(affine *world, axes source, const spine_transform *transform, double mix)
{
    double change = transform->additive ? wrap(opening(source)) - 90 : wrap(opening(source) - opening(world->axes));
    change += handedness(source) * transform->offsets[BONE_SHEAR_Y];
    world->axes.y = turn(world->axes.y, direction(mix * change));
}

static void apply_mapping(spine_solver *solver, const spine_constraint *constraint, const spine_mapping *mapping,
                          uint32_t bone, double mix)
{
    const spine_transform *transform = &constraint->transform;
    const spine_rules *rules = solver->rules;
    uint32_t source = (uint32_t)constraint->target;
    QS_ASSERT(mapping->from < BONE_PROPERTIES && mapping->to < BONE_PROPERTIES);
    QS_ASSERT(!is_stale(solver, source) && !is_stale(solver, bone));
    if (!transform->local_target && rules->world_shear_offset_apart && mapping->to == BONE_SHEAR_Y) {
        if (mix > 0)
            mix_old_world_shear(&solver->worlds[bone], solver->worlds[source].axes, transform, mix);
        return;
    }

    double seen = qs_spine_read_property(solver, source, mapping->from, transform->local_source, transform->offsets);
    double goal = mapping->to_offset + (seen - mapping->from_offset) * mapping->scale;
    if (transform->clamp)
        goal = clamp(goal, fmin(mapping->to_offset, mapping->max), fmax(mapping->to_offset, mapping->max));
    if (transform->local_target) {
        double *own = &bone_values(solver, bone)[mapping->to];
        *own = mixed_local(rules, transform->additive, mapping->to, *own, goal, mix);
    } else if (mix > 0 || !rules->world_scale_needs_mix || !is_scale(mapping->to)) {
        mix_world(&solver->worlds[bone], transform->additive, mapping->to, goal, mix);
    }
}

bool qs_spine_solve_transform(spine_solver *solver, const spine_constraint *constraint)
{
    const spine_transform *transform = &constraint->transform;
    const double *mixes = constraint_values(solver, constraint);
    for (uint32_t i = 0; i < constraint->bones.count; i++) {
        uint32_t bone = constraint->bones.items[i];
        for (uint32_t m = 0; m < transform->mapping_count; m++) {
            const spine_mapping *mapping = &transform->mappings[m];
            if (mixes[mapping->to] != 0)
                apply_mapping(solver, constraint, mapping, bone, mixes[mapping->to]);
        }
        if (transform->local_target)
            qs_spine_update_world(solver, bone);
        else
            note_world_change(solver, constraint, bone);
    }
    return true;
}
