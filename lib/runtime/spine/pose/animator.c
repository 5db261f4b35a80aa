/* Spine's qs_animator. One clip goes straight into the solver, and its physics is replayed from time 0. Mixed poses are
 * spine_poses of the caller's, and their physics is live: it advances by the time that each finish is given. */
#include "runtime/spine/pose/animator.h"

static bool create(qs_instance *instance, qs_error *err)
{
    const spine_skeleton *skeleton = instance->model->format_data;
    spine_allocator from = { &instance->arena, err, false };
    spine_state *state = allocate(&from, 1, sizeof *state);
    if (!state)
        return false;
    qs_spine_solver_init(&state->solver, skeleton, instance->model->kernels, &from);
    qs_spine_list_init(&state->list, skeleton, &from);
    state->maps = allocate(&from, skeleton->bone_count, MAP_FLOATS * sizeof *state->maps);
    state->replay.simulation.motions = allocate(&from, skeleton->constraint_count, sizeof(spine_motion));
    state->live.motions = allocate(&from, skeleton->constraint_count, sizeof(spine_motion));
    instance->state = state;
    instance->draws = state->list.draws;
    instance->active = state->solver.active;
    return !from.failed;
}

void qs_spine_finish_dressing(qs_instance *instance)
{
    spine_state *state = instance->state;
    spine_solver *solver = &state->solver;
    qs_spine_settle_skins(solver);
    instance->dressing++;
    state->list.is_current = false;
    state->replay.steps = 0;
    /* A constraint that has been taken off must not remember where its bone was, when it is next worn. */
    for (uint32_t i = 0; i < solver->skeleton->constraint_count; i++)
        if (!qs_spine_is_worn(solver, i))
            qs_spine_reset_simulation(solver->skeleton, &state->live, (int32_t)i);
}

static void set_skin(qs_instance *instance, int32_t skin)
{
    spine_state *state = instance->state;
    qs_spine_take_off_skins(&state->solver);
    if (skin != NONE)
        qs_spine_wear_skin(&state->solver, (uint32_t)skin);
    qs_spine_finish_dressing(instance);
}

static bool show(qs_instance *instance, qs_error *err)
{
    bool in_range = qs_spine_store_joints(instance, err);
    qs_spine_list_draws(instance);
    return in_range;
}

static bool pose(qs_instance *instance, int32_t clip_index, double time, uint32_t flags, qs_error *err)
{
    spine_state *state = instance->state;
    spine_solver *solver = &state->solver;
    spine_simulation *simulation = &state->replay.simulation;
    if (clip_index == QS_REST) {
        state->replay.steps = 0;
        qs_spine_reset_simulation(solver->skeleton, simulation, NONE);
        qs_spine_reset_physics(instance);
        qs_spine_solve_clip(solver, NULL, 0, simulation);
    } else {
        const spine_clip *clip = &solver->skeleton->clips[clip_index];
        if (!solver->has_physics)
            qs_spine_solve_clip(solver, clip, (float)qs_clip_time(&clip->info, time, flags), simulation);
        else if (!qs_spine_replay(solver, &state->replay, clip, time, flags, err))
            return false;
    }
    return show(instance, err);
}

static const spine_pose *or_setup(const qs_instance *instance, const void *given)
{
    const spine_state *state = instance->state;
    return given ? given : &state->solver.setup;
}

static void *create_pose(qs_instance *instance, qs_arena *arena, qs_error *err)
{
    spine_allocator from = { arena, err, false };
    spine_pose *made = allocate(&from, 1, sizeof *made);
    if (made)
        qs_spine_pose_init(made, instance->model->format_data, &from);
    return from.failed ? NULL : made;
}

static void mark_bones(spine_pose *pose, spine_indices bones, uint8_t change)
{
    uint8_t *changes = pose->changes;
    for (uint32_t i = 0; i < bones.count; i++)
        changes[bones.items[i]] |= change;
}

static void apply(qs_instance *instance, void *to, const void *below, const qs_clip_layer *layer)
{
    spine_solver *solver = &((spine_state *)instance->state)->solver;
    const spine_skeleton *skeleton = solver->skeleton;
    spine_pose *out = to;
    /* Attachments and the draw order cannot be mixed, so any weight above 0 brings them whole. */
    if (!layer || layer->weight == 0) {
        qs_spine_pose_copy(skeleton, out, or_setup(instance, below));
        return;
    }
    QS_ASSERT((uint32_t)layer->clip < skeleton->clip_count && layer->weight >= 0 && layer->weight <= 1);
    const spine_clip *clip = &skeleton->clips[layer->clip];
    spine_mixing mixing = { MIXING_LAYER, (float)layer->time, layer->weight, layer->joint_weights, layer->additive };
    bool alone = !below && layer->weight == 1 && !layer->joint_weights && !layer->additive;
    if (alone && out->sampled == clip && out->sampled_time <= mixing.time) {
        memcpy(out->slots, solver->setup.slots, skeleton->slot_count * sizeof *out->slots);
    } else {
        out->sampled = NULL;
        qs_spine_pose_copy(skeleton, out, or_setup(instance, below));
        mark_bones(out, clip->shifted, BONE_SHIFTED);
        mark_bones(out, clip->shaped, BONE_SHAPED);
        mark_bones(out, clip->distorted, BONE_DISTORTED);
    }
    out->deferred = alone;
    qs_spine_apply_clip(solver, out, clip, &mixing);
    out->sampled = alone && !clip->overlaps ? clip : NULL;
    out->sampled_time = mixing.time;
}

static void mix(qs_instance *instance, void *out, const void *older, const void *newer, float weight)
{
    qs_spine_pose_mix(instance->model->format_data, out, or_setup(instance, older), or_setup(instance, newer), weight);
}

/* A longer pause counts as a second, which bounds the cost. A time that is a rounding error away from whole frames at
 * 60 Hz is taken as those, or the springs would take no step now and two next time. */
static double physics_time(double elapsed)
{
    const double longest_pause = 1, rate = 60, rounding = 1e-5;
    double frames = fmin(fmax(elapsed, 0), longest_pause) * rate, whole = floor(frames + 0.5);
    return (fabs(frames - whole) < rounding ? whole : frames) / rate;
}

static bool finish(qs_instance *instance, const void *mixed, double elapsed, qs_error *err)
{
    spine_state *state = instance->state;
    state->live.elapsed = state->solver.has_physics ? physics_time(elapsed) : 0;
    qs_spine_solve_pose(&state->solver, or_setup(instance, mixed), &state->live);
    state->live.starts_at_once = false;
    if (show(instance, err))
        return true;
    qs_spine_reset_physics(instance); /* or springs that have run away would never come back */
    return false;
}

static void get_local(const qs_instance *instance, const void *from, uint32_t joint, qs_transform *local,
                      qs_vec3 *stretch)
{
    const double *values = &or_setup(instance, from)->values[first_bone_value(joint)];
    point half = direction(values[BONE_ROTATION] / 2);
    *local = (qs_transform){ .rotation = { 0, 0, (float)half[1], (float)half[0] },
                             .translation = { (float)values[BONE_X], (float)values[BONE_Y], 0 },
                             .scale = 1 };
    *stretch = (qs_vec3){ (float)values[BONE_SCALE_X], (float)values[BONE_SCALE_Y], 1 };
}

/* Only the turn about z is taken, and shear stays. */
static void set_local(qs_instance *instance, void *to, uint32_t joint, const qs_transform *local, qs_vec3 stretch)
{
    (void)instance;
    spine_pose *edited = to;
    double *values = &edited->values[first_bone_value(joint)];
    double rotation = 2 * angle_of((point){ local->rotation.w, local->rotation.z });
    values[BONE_ROTATION] += wrap(rotation - values[BONE_ROTATION]);
    values[BONE_X] = local->translation.x;
    values[BONE_Y] = local->translation.y;
    values[BONE_SCALE_X] = (double)local->scale * stretch.x;
    values[BONE_SCALE_Y] = (double)local->scale * stretch.y;
    edited->changes[joint] = BONE_SHIFTED | BONE_SHAPED | BONE_DISTORTED;
    edited->sampled = NULL;
}

static void descend(const qs_instance *instance, const void *from, uint32_t joint, qs_plane_map *map,
                    qs_plane_map *turning)
{
    const spine_state *state = instance->state;
    affine world;
    _Static_assert(sizeof world == sizeof *map, "one layout");
    memcpy(&world, map, sizeof world);
    axes own =
        qs_spine_descend(state->solver.rules, &world, &or_setup(instance, from)->values[first_bone_value(joint)]);
    memcpy(map, &world, sizeof world);
    memcpy(turning, &own, sizeof own);
}

static void pass(qs_instance *instance, int32_t clip, double from, double to)
{
    spine_state *state = instance->state;
    const spine_skeleton *skeleton = state->solver.skeleton;
    qs_spine_fire_resets(skeleton, &state->live, &skeleton->clips[clip], (float)from, (float)to);
}

static const char *event(const qs_model *model, int32_t clip, uint32_t index, double *time)
{
    const qs_spine_event *found = qs_spine_event_at(model, (uint32_t)clip, index);
    if (found)
        *time = found->time;
    return found ? found->name : NULL;
}

static bool keys_the_same(const spine_timeline *a, const spine_timeline *b)
{
    return a->kind == b->kind && a->target == b->target && a->first_value == b->first_value &&
           a->channel_count == b->channel_count && !memcmp(a->places, b->places, a->channel_count);
}

/* The editor exports timelines in one order, so each search starts where the last one ended. */
static bool hides(const qs_model *model, int32_t upper, int32_t lower)
{
    const spine_skeleton *skeleton = model->format_data;
    const spine_clip *over = &skeleton->clips[upper], *under = &skeleton->clips[lower];
    uint32_t found = 0, misses = 0;
    for (uint32_t i = 0; found < under->timeline_count && misses < over->timeline_count; i++) {
        bool matches = keys_the_same(&over->timelines[i % over->timeline_count], &under->timelines[found]);
        found += matches;
        misses = matches ? 0 : misses + 1;
    }
    return found > 0 && found == under->timeline_count;
}

const qs_animator qs_spine_animator = {
    .create = create,
    .set_skin = set_skin,
    .pose = pose,
    .create_pose = create_pose,
    .apply = apply,
    .mix = mix,
    .finish = finish,
    .get_local = get_local,
    .set_local = set_local,
    .descend = descend,
    .pass = pass,
    .event = event,
    .hides = hides,
};
