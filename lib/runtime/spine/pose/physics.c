/* Physics constraints: damped springs that let a bone trail behind its own motion.
 *
 * A constraint has up to four offsets from the posed bone: a shift in x and in y, a swing in radians, and a stretch.
 * Each solve sees how far the bone has moved since the last, and adds the part that inertia holds back to the offsets.
 * Springs then pull them to 0 by semi-implicit Euler, in whole steps of the constraint's own length; time left over is
 * carried to the next solve. The cost depends on the time elapsed, and not on how long the simulation has run. A solve
 * of no time only shows the offsets, so it can be repeated. */
#include "runtime/spine/pose/solver.h"

/* Spine states the damping as what is left of a velocity after one step at this rate. */
#define DAMPING_RATE 60

/* One frame of one constraint. */
typedef struct frame {
    const spine_physics *physics;
    const double *values;
    spine_motion *motion;
    affine *world;
    double length, reference_scale;
    double limit;               /* the furthest that the bone counts as having moved in this frame */
    double decay, compliance;   /* of one step: what is left of a velocity, and what a unit force adds to it */
    double lag_before, lag_now; /* the share of each spring's lag that is not shown yet */
    uint32_t steps;
    bool swings, stretches;
} frame;

void qs_spine_reset_simulation(const spine_skeleton *skeleton, spine_simulation *simulation, int32_t constraint)
{
    if (constraint == NONE)
        memset(simulation->motions, 0, skeleton->constraint_count * sizeof *simulation->motions);
    else
        simulation->motions[constraint] = (spine_motion){ 0 };
}

void qs_spine_fire_resets(const spine_skeleton *skeleton, spine_simulation *simulation, const spine_clip *clip,
                          float from, float to)
{
    for (uint32_t i = 0; clip->has_resets && i < clip->timeline_count; i++) {
        const spine_timeline *timeline = &clip->timelines[i];
        if (timeline->kind == TIMELINE_RESET && key_at(timeline, to) > key_at(timeline, from))
            qs_spine_reset_simulation(skeleton, simulation, timeline->target);
    }
}

/* Poses stay in model space, so it is the remembered places that move, the other way. */
void qs_spine_move_simulation(const spine_skeleton *skeleton, spine_simulation *simulation, point shift, double angle)
{
    point back = direction(-angle);
    for (uint32_t i = 0; i < skeleton->constraint_count; i++) {
        spine_motion *motion = &simulation->motions[i];
        if (!motion->started)
            continue;
        motion->anchor = turn(motion->anchor - shift, back);
        motion->center = turn(motion->center - shift, back);
        motion->tip = turn(motion->tip, back);
    }
}

/* From 4.3 on, a bone is shown between its last two steps, as far along as the time left over says. */
static double lag_share(const spine_solver *solver, const frame *now)
{
    return solver->rules->shows_last_step ? 0 : fmax(0, 1 - now->motion->leftover / now->physics->step);
}

static double shown(const spine_spring *spring, double share)
{
    return spring->offset - spring->lag * share;
}

static void step_spring(const frame *now, spine_spring *spring, double force, bool first)
{
    spring->velocity += (force - now->values[PHYSICS_STRENGTH] * spring->offset) * now->compliance;
    double change = spring->velocity * now->physics->step;
    spring->offset += change;
    spring->lag = first ? change : spring->lag + change;
    spring->velocity *= now->decay;
}

static void begin_steps(const spine_solver *solver, frame *now)
{
    double step = now->physics->step, mass = now->values[PHYSICS_MASS];
    QS_ASSERT(step > 0 && solver->simulation->elapsed <= 1);
    now->limit = now->physics->limit * solver->simulation->elapsed;
    double damping = fmax(now->values[PHYSICS_DAMPING], 0);
    now->decay = DAMPING_RATE * step == 1 ? damping : pow(damping, DAMPING_RATE * step);
    now->compliance = mass != 0 ? step / mass : 0;
    now->lag_before = lag_share(solver, now);
    now->motion->leftover += solver->simulation->elapsed;
    while (now->motion->leftover >= step) {
        now->motion->leftover -= step;
        now->steps++;
    }
}

static void simulate_shift(const frame *now, int axis)
{
    spine_motion *motion = now->motion;
    double moved = (motion->anchor[axis] - now->world->origin[axis]) * now->values[PHYSICS_INERTIA];
    double force = now->reference_scale * (axis == 0 ? now->values[PHYSICS_WIND] : -now->values[PHYSICS_GRAVITY]);
    motion->shift[axis].offset += clamp(moved, -now->limit, now->limit);
    for (uint32_t i = 0; i < now->steps; i++)
        step_spring(now, &motion->shift[axis], force, i == 0);
}

static void simulate_swing_and_stretch(const frame *now)
{
    spine_motion *motion = now->motion;
    double inertia = now->values[PHYSICS_INERTIA], wind = now->values[PHYSICS_WIND];
    double gravity = now->values[PHYSICS_GRAVITY];
    point moved = motion->center - now->world->origin;
    moved = (point){ clamp(moved[0], -now->limit, now->limit), clamp(moved[1], -now->limit, now->limit) };

    double rest = angle_of(now->world->axes.x), angle = rest, reach = now->length * norm(now->world->axes.x);
    double gain = (now->physics->rotate + now->physics->shear_x) * now->values[PHYSICS_MIX] / RADIANS_PER_DEGREE;
    if (now->swings) {
        double trail = angle_of(moved + motion->tip) - rest - gain * shown(&motion->swing, now->lag_before);
        motion->swing.offset += inertia * wrap(trail) * RADIANS_PER_DEGREE;
        angle += gain * shown(&motion->swing, now->lag_before);
    } else {
        reach -= motion->stretch.lag * now->lag_before;
    }
    point heading = direction(angle);
    if (now->stretches && reach > 0)
        motion->stretch.offset += inertia * dot(moved, heading) / reach;

    for (uint32_t i = 0; i < now->steps; i++) {
        if (now->stretches)
            step_spring(now, &motion->stretch, wind * heading[0] - gravity * heading[1], i == 0);
        if (now->swings) {
            double torque = -(wind * heading[1] + gravity * heading[0]) * now->length / now->reference_scale;
            step_spring(now, &motion->swing, torque, i == 0);
            heading = direction(rest + gain * motion->swing.offset);
        }
    }
}

/* 1 / size, but below the knee a line from there up to its greatest value. */
static double volume_factor(double size)
{
    const double slope = (SPINE_MOST_VOLUME_FACTOR - 1 / SPINE_VOLUME_KNEE) / SPINE_VOLUME_KNEE;
    return size < SPINE_VOLUME_KNEE ? SPINE_MOST_VOLUME_FACTOR - slope * size : 1 / size;
}

static void show_swing_and_stretch(const frame *now)
{
    const spine_physics *physics = now->physics;
    axes *own = &now->world->axes;
    double mix = now->values[PHYSICS_MIX];
    if (now->swings) {
        double angle = shown(&now->motion->swing, now->lag_now) * mix / RADIANS_PER_DEGREE;
        own->x = turn(own->x, direction(angle * (physics->rotate + physics->shear_x)));
        own->y = turn(own->y, direction(angle * physics->rotate));
    }
    if (now->stretches) {
        double stretch = 1 + shown(&now->motion->stretch, now->lag_now) * mix * physics->scale_x, size = fabs(stretch);
        own->x *= stretch;
        if (physics->y_scaling == Y_UNIFORM)
            own->y *= stretch;
        else if (physics->y_scaling == Y_KEEPS_VOLUME)
            own->y *= volume_factor(size);
    }
}

bool qs_spine_solve_physics(spine_solver *solver, const spine_constraint *constraint)
{
    const spine_physics *physics = &constraint->physics;
    uint32_t bone = (uint32_t)constraint->target;
    spine_motion *motion = &solver->simulation->motions[constraint - solver->skeleton->constraints];
    frame now = {
        .physics = physics,
        .values = constraint_values(solver, constraint),
        .motion = motion,
        .world = &solver->worlds[bone],
        .length = solver->skeleton->bones[bone].length,
        .reference_scale = solver->skeleton->reference_scale,
        .swings = physics->rotate > 0 || physics->shear_x > 0,
        .stretches = physics->scale_x > 0,
    };
    bool advances = solver->simulation->elapsed > 0, simulates = advances && motion->started;
    if (simulates)
        begin_steps(solver, &now);
    now.lag_now = lag_share(solver, &now);

    point anchor = now.world->origin, amounts = { physics->x, physics->y };
    for (int axis = 0; axis < 2; axis++) {
        if (amounts[axis] <= 0)
            continue;
        if (simulates)
            simulate_shift(&now, axis);
        now.world->origin[axis] += shown(&motion->shift[axis], now.lag_now) * now.values[PHYSICS_MIX] * amounts[axis];
    }
    if (simulates && (now.swings || now.stretches))
        simulate_swing_and_stretch(&now);
    show_swing_and_stretch(&now);

    if (advances || (solver->simulation->starts_at_once && !motion->started)) {
        motion->started = true;
        motion->anchor = anchor;
        motion->center = now.world->origin;
        motion->tip = now.world->axes.x * now.length;
    }
    note_world_change(solver, constraint, bone);
    return true;
}
