/* Spine's qs_animator. Physics runs in fixed steps from time 0, so a pose depends on nothing but its clip and time;
 * the state is kept only so that playing forward need not start again. */
#include "spine/pose/animator.h"

#define LANES 4
#include "math/lanes.h"
#include "math/planar.h"

enum { STEPS_PER_SECOND = 60, MAP_FLOATS = 6 };

/* In steps. A time printed with four decimals still reaches its step, and one with seven digits is taken as it. */
static const double reach_margin = 0.01, same_margin = 0.001;

static bool create(qs_instance *instance, qs_error *err)
{
    const spine_skeleton *skeleton = instance->model->format_data;
    qs_arena *arena = &instance->arena;
    spine_state *state = qs_arena_zalloc(arena, 1, sizeof *state, err);
    if (!state || !qs_spine_solver_init(&state->solver, skeleton, arena, err))
        return false;
    state->maps = qs_arena_zalloc(arena, skeleton->bone_count, MAP_FLOATS * sizeof *state->maps, err);
    state->draws = qs_arena_zalloc(arena, skeleton->slot_count, sizeof *state->draws, err);
    state->shapes = qs_arena_zalloc(arena, skeleton->slot_count, sizeof *state->shapes, err);
    state->listed_slots = qs_arena_zalloc(arena, skeleton->slot_count, sizeof *state->listed_slots, err);
    state->listed_order = qs_arena_zalloc(arena, skeleton->slot_count, sizeof *state->listed_order, err);
    instance->state = state;
    instance->draws = state->draws;
    instance->active = state->solver.active;
    return state->maps && state->draws && state->shapes && state->listed_slots && state->listed_order;
}

static void set_skin(qs_instance *instance, int32_t skin)
{
    spine_state *state = instance->state;
    qs_spine_solver_set_skin(&state->solver, skin);
    state->list_stands = false;
    state->steps = 0;
}

static float step_time(const spine_state *state, uint64_t step)
{
    double time = (double)step / STEPS_PER_SECOND;
    return (float)(state->loops ? qs_clip_time(&state->clip->info, time, QS_POSE_LOOP) : time);
}

static void fire_resets(spine_state *state, float before, float now)
{
    for (uint32_t i = 0; i < state->clip->timeline_count; i++) {
        const spine_timeline *timeline = &state->clip->timelines[i];
        if (timeline->kind != TIMELINE_RESET)
            continue;
        int32_t passed = qs_spine_key_at(timeline, before), reached = qs_spine_key_at(timeline, now);
        bool wrapped = now < before;
        if (wrapped ? passed + 1 < (int32_t)timeline->key_count || reached != NONE : reached > passed)
            qs_spine_reset_physics(&state->solver, timeline->target);
    }
}

static void take_step(spine_state *state)
{
    float now = step_time(state, state->steps);
    if (state->steps == 0)
        qs_spine_reset_physics(&state->solver, NONE);
    else
        fire_resets(state, step_time(state, state->steps - 1), now);
    state->solver.elapsed = 1.0 / STEPS_PER_SECOND;
    qs_spine_solver_pose(&state->solver, state->clip, now);
    state->solver.elapsed = 0;
    state->steps++;
}

/* Between steps, the clip is at its own time and the springs are as the step before left them. */
static bool simulate(spine_state *state, const spine_clip *clip, double time, uint32_t flags, qs_error *err)
{
    bool loops = flags & QS_POSE_LOOP;
    double in_clip = qs_clip_time(&clip->info, time, flags), run = loops && time >= 0 ? time : in_clip;
    if (run > state->solver.skeleton->max_seconds)
        return qs_fail(err, QS_ERR_LIMIT, "%.0f seconds of physics are more than the limit of %.0f (max_seconds)", run,
                       state->solver.skeleton->max_seconds);
    uint64_t last = (uint64_t)(run * STEPS_PER_SECOND + reach_margin);
    if (clip != state->clip || loops != state->loops || state->steps > last + 1)
        state->steps = 0;
    state->clip = clip;
    state->loops = loops;

    bool on_step = fabs(run * STEPS_PER_SECOND - (double)last) < same_margin, posed = state->steps <= last;
    while (state->steps <= last)
        take_step(state);
    if (!on_step || !posed)
        qs_spine_solver_pose(&state->solver, clip, on_step ? step_time(state, last) : (float)in_clip);
    return true;
}

static bool is_in_range(const affine *world)
{
    point squares = world->axes.x * world->axes.x + world->axes.y * world->axes.y + world->origin * world->origin;
    return squares[0] + squares[1] <= (double)QS_MAX_COORDINATE * QS_MAX_COORDINATE;
}

static quad narrow(point p)
{
#ifdef __SSE2__
    return _mm_cvtpd_ps(p);
#else
    return (quad){ (float)p[0], (float)p[1] };
#endif
}

/* Returns the sum of the squares of all the numbers. */
static float store_maps(spine_state *state)
{
    const affine *worlds = state->solver.worlds;
    float *map = state->maps;
    quad squares = { 0 };
    for (size_t bone = 0, count = state->solver.skeleton->bone_count; bone < count; bone++, map += MAP_FLOATS) {
        quad x = narrow(worlds[bone].axes.x), y = narrow(worlds[bone].axes.y), origin = narrow(worlds[bone].origin);
        quad rows = MIX(x, y, 0, 4, 1, 5);
        store_part(map, rows, 0, 4);
        store_part(map + 4, origin, 0, 2);
        squares += rows * rows + origin * origin;
    }
    return squares[0] + squares[1] + squares[2] + squares[3];
}

/* Returns the first bone that has run out of range, or NONE. Such bones collapse, so that the pose stays finite. */
static int32_t store_joints(qs_instance *instance)
{
    spine_state *state = instance->state;
    uint32_t count = state->solver.skeleton->bone_count;
    int32_t runaway = NONE;
    if (!(store_maps(state) < QS_MAX_COORDINATE * QS_MAX_COORDINATE)) {
        for (uint32_t bone = count; bone-- > 0;) {
            if (!is_in_range(&state->solver.worlds[bone])) {
                state->solver.worlds[bone] = (affine){ 0 };
                runaway = (int32_t)bone;
            }
        }
        store_maps(state);
    }
    qs_planar_to_transforms(instance->joints, state->maps, MAP_FLOATS, count);
    return runaway;
}

static bool report_runaway(const spine_skeleton *skeleton, int32_t bone, qs_error *err)
{
    return qs_fail(err, QS_ERR_INPUT, "the pose takes bone \"%s\" beyond %g: check its scales and its constraints",
                   skeleton->bones[bone].name, (double)QS_MAX_COORDINATE);
}

static bool pose(qs_instance *instance, int32_t clip_index, double time, uint32_t flags, qs_error *err)
{
    spine_state *state = instance->state;
    spine_solver *solver = &state->solver;
    if (clip_index == QS_REST) {
        state->steps = 0;
        qs_spine_reset_physics(solver, NONE);
        qs_spine_solver_pose(solver, NULL, 0);
    } else {
        const spine_clip *clip = &solver->skeleton->clips[clip_index];
        if (!solver->has_physics)
            qs_spine_solver_pose(solver, clip, (float)qs_clip_time(&clip->info, time, flags));
        else if (!simulate(state, clip, time, flags, err))
            return false;
    }
    int32_t runaway = store_joints(instance);
    qs_spine_list_draws(instance);
    return runaway == NONE || report_runaway(solver->skeleton, runaway, err);
}

const qs_animator qs_spine_animator = { .create = create, .set_skin = set_skin, .pose = pose };

typedef struct box {
    point low, high;
} box;

static void include(box *bounds, point p)
{
    for (int axis = 0; axis < 2; axis++) {
        bounds->low[axis] = p[axis] < bounds->low[axis] ? p[axis] : bounds->low[axis];
        bounds->high[axis] = p[axis] > bounds->high[axis] ? p[axis] : bounds->high[axis];
    }
}

static float diagonal_of(box bounds)
{
    return bounds.low[0] <= bounds.high[0] ? (float)fmin(norm(bounds.high - bounds.low), 1e30) : 0;
}

bool qs_spine_measure(qs_loader *loader, const spine_skeleton *skeleton, float *diagonal)
{
    spine_solver solver;
    bool usable = qs_spine_solver_init(&solver, skeleton, &loader->scratch, loader->err);
    box vertices = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } }, origins = vertices;
    if (usable) {
        qs_spine_solver_set_skin(&solver, NONE);
        qs_spine_solver_pose(&solver, NULL, 0);
    }
    for (uint32_t bone = 0; usable && bone < skeleton->bone_count; bone++) {
        usable = is_in_range(&solver.worlds[bone]) || report_runaway(skeleton, (int32_t)bone, loader->err);
        if (solver.active[bone])
            include(&origins, solver.worlds[bone].origin);
    }
    if (!usable)
        return false;
    for (uint32_t slot = 0; slot < skeleton->slot_count; slot++) {
        int32_t shown = solver.slots[slot].attachment;
        if (shown == NONE || !is_drawn(&skeleton->attachments[shown]) || !solver.active[skeleton->slots[slot].bone])
            continue;
        for (uint32_t i = 0; i < skeleton->attachments[shown].geometry.vertex_count; i++)
            include(&vertices, qs_spine_world_vertex(&solver, slot, i));
    }
    *diagonal = diagonal_of(vertices) > 0 ? diagonal_of(vertices) : diagonal_of(origins) > 0 ? diagonal_of(origins) : 1;
    return true;
}
