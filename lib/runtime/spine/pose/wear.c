/* What the skins being worn decide: which bones and constraints are active, and what each key of a slot shows. */
#include "runtime/spine/pose/solver.h"

static void fill_placeholders(spine_solver *solver, const spine_skin *skin)
{
    for (uint32_t i = skin->first_attachment; i < skin->first_attachment + skin->attachment_count; i++)
        solver->placeholders[solver->skeleton->attachments[i].placeholder] = (int32_t)i;
}

void qs_spine_take_off_skins(spine_solver *solver)
{
    const spine_skeleton *skeleton = solver->skeleton;
    memset(solver->active, false, skeleton->bone_count);
    memset(solver->listed, false, skeleton->constraint_count);
    for (uint32_t i = 0; i < skeleton->attachment_count; i++)
        solver->placeholders[i] = NONE;
    if (skeleton->default_skin != NONE)
        fill_placeholders(solver, &skeleton->skins[skeleton->default_skin]);
}

void qs_spine_wear_skin(spine_solver *solver, uint32_t skin)
{
    const spine_skeleton *skeleton = solver->skeleton;
    const spine_skin *worn = &skeleton->skins[skin];
    for (uint32_t i = 0; i < worn->bones.count; i++)
        for (int32_t bone = (int32_t)worn->bones.items[i]; bone != NONE && !solver->active[bone];
             bone = skeleton->bones[bone].parent)
            solver->active[bone] = true;
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        for (uint32_t i = 0; i < worn->constraints[kind].count; i++)
            solver->listed[worn->constraints[kind].items[i]] = true;
    fill_placeholders(solver, worn);
}

bool qs_spine_is_worn(const spine_solver *solver, uint32_t constraint)
{
    const spine_constraint *data = &solver->skeleton->constraints[constraint];
    return (data->target == NONE || solver->active[data->target]) && (!data->needs_skin || solver->listed[constraint]);
}

static void schedule_constraints(spine_solver *solver)
{
    const spine_skeleton *skeleton = solver->skeleton;
    solver->schedule.count = 0;
    solver->has_physics = false;
    for (uint32_t i = 0; i < skeleton->schedule.count; i++) {
        uint32_t index = skeleton->schedule.items[i];
        if (!qs_spine_is_worn(solver, index))
            continue;
        solver->schedule.items[solver->schedule.count++] = index;
        solver->has_physics |= skeleton->constraints[index].kind == CONSTRAINT_PHYSICS;
    }
}

static void map_setup_locals(spine_solver *solver)
{
    uint32_t count = solver->skeleton->bone_count;
    memcpy(solver->pose.values, solver->skeleton->setup, first_bone_value(count) * sizeof(double));
    memset(solver->pose.changes, BONE_SHIFTED | BONE_SHAPED, count);
    memcpy(solver->plain, solver->active, count);
    qs_spine_map_changes(solver, solver->pose.changes);
    memcpy(solver->setup_locals, solver->locals, count * sizeof *solver->locals);
    memcpy(solver->setup_plain, solver->plain, count);
}

void qs_spine_pin_slot(spine_solver *solver, uint32_t slot, int32_t placeholder)
{
    solver->pinned[slot] = placeholder;
    int32_t shown = placeholder == KEYED ? solver->skeleton->slots[slot].placeholder : placeholder;
    solver->setup.slots[slot].attachment = shown == NONE ? NONE : solver->placeholders[shown];
}

void qs_spine_settle_skins(spine_solver *solver)
{
    const spine_skeleton *skeleton = solver->skeleton;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        solver->active[i] |= !skeleton->bones[i].needs_skin;
    map_setup_locals(solver);
    schedule_constraints(solver);
    for (uint32_t slot = 0; slot < skeleton->slot_count; slot++)
        qs_spine_pin_slot(solver, slot, solver->pinned[slot]);
}
