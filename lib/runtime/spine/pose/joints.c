/* From the solver's world transforms to an instance's joints, and to the size of a model. */
#include "runtime/spine/pose/animator.h"

#define LANES 4
#include "runtime/math/lanes.h"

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

static bool report_runaway(const spine_skeleton *skeleton, int32_t bone, qs_error *err)
{
    return qs_fail(err, QS_ERR_INPUT, "the pose takes bone \"%s\" beyond %g: check its scales and its constraints",
                   skeleton->bones[bone].name, (double)QS_MAX_COORDINATE);
}

bool qs_spine_store_joints(qs_instance *instance, qs_error *err)
{
    spine_state *state = instance->state;
    spine_solver *solver = &state->solver;
    uint32_t count = solver->skeleton->bone_count;
    int32_t runaway = NONE;
    if (!(store_maps(state) < QS_MAX_COORDINATE * QS_MAX_COORDINATE)) {
        for (uint32_t bone = count; bone-- > 0;) {
            if (!is_in_range(&solver->worlds[bone])) {
                solver->worlds[bone] = (affine){ 0 };
                runaway = (int32_t)bone;
            }
        }
        store_maps(state);
    }
    instance->model->kernels->from_planar(instance->joints, state->maps, MAP_FLOATS, count);
    return runaway == NONE || report_runaway(solver->skeleton, runaway, err);
}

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
    spine_allocator from = { &loader->scratch, loader->err, false };
    qs_spine_solver_init(&solver, skeleton, qs_kernels_at(0), &from);
    spine_simulation still = { .motions = allocate(&from, skeleton->constraint_count, sizeof *still.motions) };
    bool usable = !from.failed;
    box vertices = { { INFINITY, INFINITY }, { -INFINITY, -INFINITY } }, origins = vertices;
    if (usable) {
        qs_spine_take_off_skins(&solver);
        qs_spine_settle_skins(&solver);
        qs_spine_solve_clip(&solver, NULL, 0, &still);
    }
    for (uint32_t bone = 0; usable && bone < skeleton->bone_count; bone++) {
        usable = is_in_range(&solver.worlds[bone]) || report_runaway(skeleton, (int32_t)bone, loader->err);
        if (solver.active[bone])
            include(&origins, solver.worlds[bone].origin);
    }
    if (!usable)
        return false;
    for (uint32_t slot = 0; slot < skeleton->slot_count; slot++) {
        int32_t shown = solver.pose.slots[slot].attachment;
        if (shown == NONE || !is_drawn(&skeleton->attachments[shown]) || !solver.active[skeleton->slots[slot].bone])
            continue;
        const qs_mesh *geometry = &skeleton->attachments[shown].geometry;
        const qs_weight *weights = current_weights(skeleton, &solver.pose, &skeleton->attachments[shown]);
        for (uint32_t i = 0; i < geometry->vertex_count; i++)
            include(&vertices, world_vertex(solver.worlds, geometry, weights, i));
    }
    *diagonal = diagonal_of(vertices) > 0 ? diagonal_of(vertices) : diagonal_of(origins) > 0 ? diagonal_of(origins) : 1;
    return true;
}
