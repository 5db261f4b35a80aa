/* A solver's memory, its skin, and the order in which a pose is computed. */
#include "spine/pose/solver.h"

typedef struct provider {
    qs_arena *arena;
    qs_error *err;
    bool failed;
} provider;

static void *provide(provider *from, size_t count, size_t size)
{
    void *memory = from->failed ? NULL : qs_arena_zalloc(from->arena, count, size, from->err);
    from->failed = !memory;
    return memory;
}

bool qs_spine_solver_init(spine_solver *solver, const spine_skeleton *skeleton, qs_arena *arena, qs_error *err)
{
    provider from = { arena, err, false };
    size_t bones = skeleton->bone_count, slots = skeleton->slot_count, constraints = skeleton->constraint_count;
    *solver = (spine_solver){ .skeleton = skeleton, .rules = &skeleton->rules };
    solver->active = provide(&from, bones, sizeof *solver->active);
    solver->listed = provide(&from, constraints, sizeof *solver->listed);
    solver->placeholders = provide(&from, skeleton->attachment_count, sizeof *solver->placeholders);
    solver->setup_slots = provide(&from, slots, sizeof *solver->setup_slots);
    solver->schedule.items = provide(&from, constraints, sizeof *solver->schedule.items);
    solver->values = provide(&from, skeleton->value_count, sizeof *solver->values);
    solver->keyed = provide(&from, bones * BONE_VALUES, sizeof *solver->keyed);
    solver->worlds = provide(&from, 1 + bones, sizeof *solver->worlds);
    solver->locals = provide(&from, bones, sizeof *solver->locals);
    solver->plain = provide(&from, bones, sizeof *solver->plain);
    solver->setup_locals = provide(&from, bones, sizeof *solver->setup_locals);
    solver->setup_plain = provide(&from, bones, sizeof *solver->setup_plain);
    solver->stale = provide(&from, bones, sizeof *solver->stale);
    solver->slots = provide(&from, slots, sizeof *solver->slots);
    solver->buffers = provide(&from, slots, sizeof *solver->buffers);
    solver->order = provide(&from, slots, sizeof *solver->order);
    solver->setup_order = provide(&from, slots, sizeof *solver->setup_order);
    solver->motions = provide(&from, constraints, sizeof *solver->motions);
    solver->lineage = provide(&from, bones, sizeof *solver->lineage);
    solver->permutation = provide(&from, slots, sizeof *solver->permutation);
    solver->marks = provide(&from, slots, sizeof *solver->marks);
    solver->path_points = provide(&from, skeleton->max_path_vertices, sizeof *solver->path_points);
    solver->path_lengths = provide(&from, skeleton->max_path_vertices / 3, sizeof *solver->path_lengths);
    solver->bone_lengths = provide(&from, bones, sizeof *solver->bone_lengths);

    for (size_t i = 0; i < slots && !from.failed; i++) {
        const spine_slot *slot = &skeleton->slots[i];
        solver->setup_order[i] = (uint32_t)i;
        solver->buffers[i].weights = provide(&from, slot->max_deformed_weights, sizeof(qs_weight));
        solver->buffers[i].outline = provide(&from, slot->max_outline_points, 2 * sizeof(float));
        solver->buffers[i].region = provide(&from, slot->max_region_bytes, 1);
    }
    if (!from.failed)
        solver->worlds++->axes = (axes){ { 1, 0 }, { 0, 1 } };
    return !from.failed;
}

static void map_setup_locals(spine_solver *solver)
{
    uint32_t count = solver->skeleton->bone_count;
    memcpy(solver->values, solver->skeleton->setup, solver->skeleton->value_count * sizeof *solver->values);
    memcpy(solver->plain, solver->active, count);
    for (uint32_t bone = 0; bone < count; bone++)
        qs_spine_map_locals(solver, (spine_indices){ &bone, 1 }, (spine_indices){ &bone, 1 });
    memcpy(solver->setup_locals, solver->locals, count * sizeof *solver->locals);
    memcpy(solver->setup_plain, solver->plain, count);
}

static void activate_bones(spine_solver *solver, const spine_skin *skin)
{
    const spine_skeleton *skeleton = solver->skeleton;
    memset(solver->active, false, skeleton->bone_count);
    for (uint32_t i = 0; i < skin->bones.count; i++)
        for (int32_t bone = (int32_t)skin->bones.items[i]; bone != NONE && !solver->active[bone];
             bone = skeleton->bones[bone].parent)
            solver->active[bone] = true;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        solver->active[i] |= !skeleton->bones[i].needs_skin;
}

static void activate_constraints(spine_solver *solver, const spine_skin *skin)
{
    const spine_skeleton *skeleton = solver->skeleton;
    memset(solver->listed, false, skeleton->constraint_count);
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        for (uint32_t i = 0; i < skin->constraints[kind].count; i++)
            solver->listed[skin->constraints[kind].items[i]] = true;

    solver->schedule.count = 0;
    solver->has_physics = false;
    for (uint32_t i = 0; i < skeleton->schedule.count; i++) {
        uint32_t index = skeleton->schedule.items[i];
        const spine_constraint *constraint = &skeleton->constraints[index];
        if ((constraint->target != NONE && !solver->active[constraint->target]) ||
            (constraint->needs_skin && !solver->listed[index]))
            continue;
        solver->schedule.items[solver->schedule.count++] = index;
        solver->has_physics |= constraint->kind == CONSTRAINT_PHYSICS;
    }
}

static void fill_placeholders(spine_solver *solver, const spine_skin *skin)
{
    for (uint32_t i = skin->first_attachment; i < skin->first_attachment + skin->attachment_count; i++)
        solver->placeholders[solver->skeleton->attachments[i].placeholder] = (int32_t)i;
}

void qs_spine_solver_set_skin(spine_solver *solver, int32_t skin)
{
    static const spine_skin bare;
    const spine_skeleton *skeleton = solver->skeleton;
    const spine_skin *chosen = skin == NONE ? &bare : &skeleton->skins[skin];
    activate_bones(solver, chosen);
    map_setup_locals(solver);
    activate_constraints(solver, chosen);

    for (uint32_t i = 0; i < skeleton->attachment_count; i++)
        solver->placeholders[i] = NONE;
    if (skeleton->default_skin != NONE)
        fill_placeholders(solver, &skeleton->skins[skeleton->default_skin]);
    fill_placeholders(solver, chosen);
    for (uint32_t i = 0; i < skeleton->slot_count; i++) {
        int32_t placeholder = skeleton->slots[i].placeholder;
        solver->setup_slots[i] =
            (spine_slot_state){ placeholder == NONE ? NONE : solver->placeholders[placeholder], NONE, false };
    }
}

static void run_constraint(spine_solver *solver, const spine_constraint *constraint)
{
    static bool (*const solvers[CONSTRAINT_KINDS])(spine_solver *, const spine_constraint *) = {
        qs_spine_solve_ik, qs_spine_solve_transform, qs_spine_solve_path, qs_spine_solve_physics, qs_spine_solve_slider
    };
    spine_indices bones = constraint->bones;
    /* A path refreshes the bones that its vertices depend on itself. */
    if (constraint->target != NONE && constraint->kind != CONSTRAINT_PATH)
        refresh(solver, (uint32_t)constraint->target);
    for (uint32_t i = 0; i < bones.count; i++)
        refresh(solver, bones.items[i]);

    if (!solvers[constraint->kind](solver, constraint) && !solver->rules->idle_constraints_mark_stale)
        return;
    for (uint32_t i = 0; i < bones.count; i++)
        if (solver->skeleton->bones[bones.items[i]].subtree > 1)
            mark_stale(solver, bones.items[i]);
    for (uint32_t i = 0; i < bones.count; i++)
        solver->stale[solver->skeleton->bones[bones.items[i]].rank] = false;
}

/* In pieces, since glibc copies more than 2 kB with an instruction that takes long to start. */
static void restore_values(spine_solver *solver, uint32_t first, uint32_t end)
{
    enum { PIECE = 2048 / sizeof(double) };
    for (; first < end; first += PIECE) {
        volatile size_t count = end - first < PIECE ? end - first : PIECE; /* or the compiler picks that instruction */
        memcpy(&solver->values[first], &solver->skeleton->setup[first], count * sizeof(double));
    }
}

static void return_to_setup(spine_solver *solver, const spine_clip *next)
{
    const spine_skeleton *skeleton = solver->skeleton;
    restore_values(solver, 0, first_slot_value(skeleton, solver->tinted ? skeleton->slot_count : 0));
    restore_values(solver, first_slot_value(skeleton, skeleton->slot_count), skeleton->value_count);
    solver->tinted = false;
    /* The same clip is about to map the same bones again. */
    if (next != solver->clip || (skeleton->features >> FEATURE_SLIDERS & 1))
        memcpy(solver->locals, solver->setup_locals, skeleton->bone_count * sizeof *solver->locals);
    solver->clip = next;
    memcpy(solver->plain, solver->setup_plain, skeleton->bone_count);
    memcpy(solver->slots, solver->setup_slots, skeleton->slot_count * sizeof *solver->slots);
    memcpy(solver->order, solver->setup_order, skeleton->slot_count * sizeof *solver->order);
}

void qs_spine_solver_pose(spine_solver *solver, const spine_clip *clip, float time)
{
    const spine_skeleton *skeleton = solver->skeleton;
    return_to_setup(solver, clip);
    if (clip)
        qs_spine_apply_clip(solver, clip, &(spine_mixing){ .time = time, .mix = 1, .from_setup = true });
    if (solver->rules->refresh_forgets_constraints ||
        (solver->rules->frame == FRAME_KEYED_ROTATION && skeleton->has_unscaled_bones))
        memcpy(solver->keyed, solver->values, first_bone_value(skeleton->bone_count) * sizeof *solver->keyed);

    memset(solver->stale, true, skeleton->bone_count);
    for (uint32_t i = 0; i < solver->schedule.count; i++)
        run_constraint(solver, &skeleton->constraints[solver->schedule.items[i]]);
    qs_spine_refresh_all(solver);
}
