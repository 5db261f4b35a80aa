/* A solver's memory, and the order of a solve: the pose, the caller's overrides, each constraint, then all else. */
#include "runtime/spine/pose/solver.h"

void qs_spine_solver_init(spine_solver *solver, const spine_skeleton *skeleton, const qs_kernels *kernels,
                          spine_allocator *from)
{
    size_t bones = skeleton->bone_count, slots = skeleton->slot_count, constraints = skeleton->constraint_count;
    *solver = (spine_solver){ .skeleton = skeleton, .rules = &skeleton->rules };
    solver->follow_curves = qs_spine_curve_kernels[kernels->vectors];
    qs_spine_setup_init(&solver->setup, skeleton, from);
    qs_spine_pose_init(&solver->pose, skeleton, from);
    solver->active = allocate(from, bones, sizeof *solver->active);
    solver->listed = allocate(from, constraints, sizeof *solver->listed);
    solver->placeholders = allocate(from, skeleton->attachment_count, sizeof *solver->placeholders);
    solver->schedule.items = allocate(from, constraints, sizeof *solver->schedule.items);
    solver->setup_locals = allocate(from, bones, sizeof *solver->setup_locals);
    solver->setup_plain = allocate(from, bones, sizeof *solver->setup_plain);
    solver->pinned = allocate(from, slots, sizeof *solver->pinned);
    solver->overrides = allocate(from, bones, sizeof *solver->overrides);
    solver->keyed = allocate(from, bones * BONE_VALUES, sizeof *solver->keyed);
    solver->worlds = allocate(from, 1 + bones, sizeof *solver->worlds);
    solver->locals = allocate(from, bones, sizeof *solver->locals);
    solver->plain = allocate(from, bones, sizeof *solver->plain);
    solver->stale = allocate(from, bones, sizeof *solver->stale);
    solver->ancestors = allocate(from, bones, sizeof *solver->ancestors);
    solver->permutation = allocate(from, slots, sizeof *solver->permutation);
    solver->marks = allocate(from, slots, sizeof *solver->marks);
    solver->switched = allocate(from, slots, sizeof *solver->switched);
    solver->path_points = allocate(from, skeleton->max_path_vertices, sizeof *solver->path_points);
    solver->path_lengths = allocate(from, skeleton->max_path_vertices / 3, sizeof *solver->path_lengths);
    solver->bone_lengths = allocate(from, skeleton->max_path_bones, sizeof *solver->bone_lengths);
    solver->waypoints = allocate(from, (size_t)skeleton->max_path_bones + 1, sizeof *solver->waypoints);
    if (from->failed)
        return;
    solver->worlds++;
    solver->worlds[NONE].axes = (axes){ { 1, 0 }, { 0, 1 } };
    for (size_t slot = 0; slot < slots; slot++)
        solver->pinned[slot] = KEYED;
}

static void override_bone(spine_solver *solver, uint32_t bone, const qs_spine_bone *given)
{
    double *local = bone_values(solver, bone), weight = given->weight;
    point position = { given->x, given->y };
    int32_t parent = solver->skeleton->bones[bone].parent;
    if ((given->fields & QS_SPINE_MODEL_POSITION) && parent != NONE) {
        refresh(solver, (uint32_t)parent);
        position = to_local(&solver->worlds[parent], position);
    }
    if (given->fields & (QS_SPINE_POSITION | QS_SPINE_MODEL_POSITION)) {
        local[BONE_X] = lerp(local[BONE_X], position[0], weight);
        local[BONE_Y] = lerp(local[BONE_Y], position[1], weight);
    }
    if (given->fields & QS_SPINE_ROTATION) {
        double rotation = given->rotation / RADIANS_PER_DEGREE;
        local[BONE_ROTATION] += wrap(rotation - local[BONE_ROTATION]) * weight;
    }
    if (given->fields & QS_SPINE_SCALE) {
        local[BONE_SCALE_X] = lerp(local[BONE_SCALE_X], given->scale_x, weight);
        local[BONE_SCALE_Y] = lerp(local[BONE_SCALE_Y], given->scale_y, weight);
    }
    memcpy(&solver->keyed[first_bone_value(bone)], local, BONE_VALUES * sizeof *local);
    solver->plain[bone] = false;
}

static bool has_mix(const spine_solver *solver, const spine_constraint *constraint)
{
    static const struct {
        uint8_t first, last;
    } mixes[CONSTRAINT_KINDS] = {
        [CONSTRAINT_IK] = { IK_MIX, IK_MIX },
        [CONSTRAINT_TRANSFORM] = { BONE_ROTATION, BONE_SHEAR_Y },
        [CONSTRAINT_PATH] = { PATH_MIX_ROTATE, PATH_MIX_Y },
        [CONSTRAINT_PHYSICS] = { PHYSICS_MIX, PHYSICS_MIX },
        [CONSTRAINT_SLIDER] = { SLIDER_MIX, SLIDER_MIX },
    };
    const double *values = constraint_values(solver, constraint);
    for (int i = mixes[constraint->kind].first; i <= mixes[constraint->kind].last; i++)
        if (values[i] != 0)
            return true;
    return false;
}

/* The bones keep their world transforms, and their other descendants lose theirs. */
static inline void mark_descendants_stale(spine_solver *solver, spine_indices bones)
{
    const spine_bone *data = solver->skeleton->bones;
    bool *stale = solver->stale;
    for (uint32_t i = 0; i < bones.count; i++)
        if (data[bones.items[i]].subtree > 1)
            mark_stale(solver, bones.items[i]);
    for (uint32_t i = 0; i < bones.count; i++)
        stale[data[bones.items[i]].rank] = false;
}

/* A path reads the bones that its vertices depend on, and not its target. */
static inline void refresh_inputs(spine_solver *solver, const spine_constraint *constraint)
{
    const spine_attachment *path = NULL;
    if (constraint->kind == CONSTRAINT_PATH)
        path = shown_path(solver, constraint);
    else if (constraint->target != NONE)
        refresh(solver, (uint32_t)constraint->target);
    for (uint32_t i = 0; i < constraint->bones.count; i++)
        refresh(solver, constraint->bones.items[i]);
    for (uint32_t i = 0; path && i < path->geometry.weight_count; i++)
        refresh(solver, path->geometry.weight_joints[i]);
}

static void run_constraint(spine_solver *solver, const spine_constraint *constraint)
{
    static bool (*const solvers[CONSTRAINT_KINDS])(spine_solver *, const spine_constraint *) = {
        qs_spine_solve_ik, qs_spine_solve_transform, qs_spine_solve_path, qs_spine_solve_physics, qs_spine_solve_slider
    };
    spine_indices bones = constraint->bones;
    bool mixes = has_mix(solver, constraint), marks_anyway = solver->rules->idle_constraints_mark_stale;
    /* A constraint whose mixes are all 0 changes nothing, so its bones can be refreshed later instead. That gives the
     * same result unless some constraint leaves a fresh bone under a stale parent. */
    if (!mixes && !solver->skeleton->skips_bones) {
        if (!marks_anyway)
            return;
        if (bones.count == 1 && is_stale(solver, bones.items[0])) {
            mark_stale(solver, bones.items[0]);
            return;
        }
    }
    refresh_inputs(solver, constraint);
    if ((mixes && solvers[constraint->kind](solver, constraint)) || marks_anyway)
        mark_descendants_stale(solver, bones);
}

/* The pose is in place, and `locals` and `plain` agree with it. */
static void solve(spine_solver *solver, spine_simulation *simulation)
{
    const spine_skeleton *skeleton = solver->skeleton;
    const spine_rules *rules = solver->rules;
    if (rules->refresh_forgets_constraints || (rules->frame == FRAME_KEYED_ROTATION && skeleton->has_unscaled_bones))
        memcpy(solver->keyed, solver->pose.values, first_bone_value(skeleton->bone_count) * sizeof *solver->keyed);
    memset(solver->stale, true, skeleton->bone_count);
    /* Parents come first, so an override never changes a bone that an earlier one has refreshed. */
    for (uint32_t bone = 0, left = solver->override_count; left > 0; bone++) {
        QS_ASSERT(bone < skeleton->bone_count && is_stale(solver, bone));
        if (solver->overrides[bone].fields) {
            override_bone(solver, bone, &solver->overrides[bone]);
            left--;
        }
    }
    solver->simulation = simulation;
    for (uint32_t i = 0; i < solver->schedule.count; i++)
        run_constraint(solver, &skeleton->constraints[solver->schedule.items[i]]);
    qs_spine_refresh_all(solver);
}

static void start_from(spine_solver *solver, const spine_pose *pose, const spine_clip *next)
{
    const spine_skeleton *skeleton = solver->skeleton;
    qs_spine_pose_copy(skeleton, &solver->pose, pose);
    /* The same clip is about to map the same bones again. */
    if (!next || next != solver->mapped)
        memcpy(solver->locals, solver->setup_locals, skeleton->bone_count * sizeof *solver->locals);
    solver->mapped = next;
    memcpy(solver->plain, solver->setup_plain, skeleton->bone_count);
}

void qs_spine_solve_clip(spine_solver *solver, const spine_clip *clip, float time, spine_simulation *simulation)
{
    start_from(solver, &solver->setup, clip);
    if (clip) {
        qs_spine_apply_clip(solver, &solver->pose, clip, &(spine_mixing){ MIXING_FROM_SETUP, time, .weight = 1 });
        qs_spine_map_clip(solver, clip);
    }
    solve(solver, simulation);
}

void qs_spine_solve_pose(spine_solver *solver, const spine_pose *pose, spine_simulation *simulation)
{
    start_from(solver, pose, NULL);
    qs_spine_map_changes(solver, pose->changes);
    solve(solver, simulation);
}
