/* A rig's memory, its skin, and the order in which a pose is computed. */
#include "spine/pose/rig.h"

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

bool qs_spine_rig_init(spine_rig *rig, const spine_skeleton *skeleton, qs_arena *arena, qs_error *err)
{
    provider from = { arena, err, false };
    size_t bones = skeleton->bone_count, slots = skeleton->slot_count, constraints = skeleton->constraint_count;
    *rig = (spine_rig){ .skeleton = skeleton };
    rig->active = provide(&from, bones, sizeof *rig->active);
    rig->listed = provide(&from, constraints, sizeof *rig->listed);
    rig->placeholders = provide(&from, skeleton->attachment_count, sizeof *rig->placeholders);
    rig->setup_slots = provide(&from, slots, sizeof *rig->setup_slots);
    rig->schedule.items = provide(&from, constraints, sizeof *rig->schedule.items);
    rig->values = provide(&from, skeleton->value_count, sizeof *rig->values);
    rig->keyed = provide(&from, bones * BONE_VALUES, sizeof *rig->keyed);
    rig->worlds = provide(&from, bones, sizeof *rig->worlds);
    rig->headings = provide(&from, bones, sizeof *rig->headings);
    rig->stale = provide(&from, bones, sizeof *rig->stale);
    rig->slots = provide(&from, slots, sizeof *rig->slots);
    rig->buffers = provide(&from, slots, sizeof *rig->buffers);
    rig->order = provide(&from, slots, sizeof *rig->order);
    rig->motions = provide(&from, constraints, sizeof *rig->motions);
    rig->lineage = provide(&from, bones, sizeof *rig->lineage);
    rig->permutation = provide(&from, slots, sizeof *rig->permutation);
    rig->marks = provide(&from, slots, sizeof *rig->marks);
    rig->path_points = provide(&from, skeleton->max_path_vertices, sizeof *rig->path_points);
    rig->path_lengths = provide(&from, skeleton->max_path_vertices / 3, sizeof *rig->path_lengths);
    rig->bone_lengths = provide(&from, bones, sizeof *rig->bone_lengths);

    for (size_t i = 0; i < slots && !from.failed; i++) {
        const spine_slot *slot = &skeleton->slots[i];
        rig->buffers[i].weights = provide(&from, slot->max_deformed_weights, sizeof(qs_weight));
        rig->buffers[i].outline = provide(&from, slot->max_outline_points, 2 * sizeof(float));
        rig->buffers[i].region = provide(&from, slot->max_region_bytes, 1);
    }
    for (size_t i = 0; i < bones && !from.failed; i++)
        rig->headings[i].axes = (axes){ { 1, 0 }, { 0, 1 } };
    return !from.failed;
}

static void activate_bones(spine_rig *rig, const spine_skin *skin)
{
    const spine_skeleton *skeleton = rig->skeleton;
    memset(rig->active, false, skeleton->bone_count);
    for (uint32_t i = 0; i < skin->bones.count; i++)
        for (int32_t bone = (int32_t)skin->bones.items[i]; bone != NONE && !rig->active[bone];
             bone = skeleton->bones[bone].parent)
            rig->active[bone] = true;
    for (uint32_t i = 0; i < skeleton->bone_count; i++)
        rig->active[i] |= !skeleton->bones[i].needs_skin;
}

static void activate_constraints(spine_rig *rig, const spine_skin *skin)
{
    const spine_skeleton *skeleton = rig->skeleton;
    memset(rig->listed, false, skeleton->constraint_count);
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        for (uint32_t i = 0; i < skin->constraints[kind].count; i++)
            rig->listed[skin->constraints[kind].items[i]] = true;

    rig->schedule.count = 0;
    rig->has_physics = false;
    for (uint32_t i = 0; i < skeleton->schedule.count; i++) {
        uint32_t index = skeleton->schedule.items[i];
        const spine_constraint *constraint = &skeleton->constraints[index];
        if ((constraint->target != NONE && !rig->active[constraint->target]) ||
            (constraint->needs_skin && !rig->listed[index]))
            continue;
        rig->schedule.items[rig->schedule.count++] = index;
        rig->has_physics |= constraint->kind == CONSTRAINT_PHYSICS;
    }
}

static void fill_placeholders(spine_rig *rig, const spine_skin *skin)
{
    for (uint32_t i = skin->first_attachment; i < skin->first_attachment + skin->attachment_count; i++)
        rig->placeholders[rig->skeleton->attachments[i].placeholder] = (int32_t)i;
}

void qs_spine_rig_set_skin(spine_rig *rig, int32_t skin)
{
    static const spine_skin bare;
    const spine_skeleton *skeleton = rig->skeleton;
    const spine_skin *chosen = skin == NONE ? &bare : &skeleton->skins[skin];
    activate_bones(rig, chosen);
    activate_constraints(rig, chosen);

    for (uint32_t i = 0; i < skeleton->attachment_count; i++)
        rig->placeholders[i] = NONE;
    if (skeleton->default_skin != NONE)
        fill_placeholders(rig, &skeleton->skins[skeleton->default_skin]);
    fill_placeholders(rig, chosen);
    for (uint32_t i = 0; i < skeleton->slot_count; i++) {
        int32_t placeholder = skeleton->slots[i].placeholder;
        rig->setup_slots[i] =
            (spine_slot_state){ placeholder == NONE ? NONE : rig->placeholders[placeholder], NONE, false };
    }
}

static void run_constraint(spine_rig *rig, const spine_constraint *constraint)
{
    static bool (*const solvers[CONSTRAINT_KINDS])(spine_rig *, const spine_constraint *) = {
        qs_spine_solve_ik, qs_spine_solve_transform, qs_spine_solve_path, qs_spine_solve_physics, qs_spine_solve_slider
    };
    spine_indices bones = constraint->bones;
    /* A path refreshes the bones that its vertices depend on itself. */
    if (constraint->target != NONE && constraint->kind != CONSTRAINT_PATH)
        refresh(rig, (uint32_t)constraint->target);
    for (uint32_t i = 0; i < bones.count; i++)
        refresh(rig, bones.items[i]);

    if (!solvers[constraint->kind](rig, constraint) && rig->skeleton->version >= SPINE_4_3)
        return;
    for (uint32_t i = 0; i < bones.count; i++)
        mark_stale(rig, bones.items[i]);
    for (uint32_t i = 0; i < bones.count; i++)
        rig->stale[rig->skeleton->bones[bones.items[i]].rank] = false;
}

void qs_spine_rig_pose(spine_rig *rig, const spine_clip *clip, float time)
{
    const spine_skeleton *skeleton = rig->skeleton;
    memcpy(rig->values, skeleton->setup, skeleton->value_count * sizeof *rig->values);
    memcpy(rig->slots, rig->setup_slots, skeleton->slot_count * sizeof *rig->slots);
    for (uint32_t i = 0, count = skeleton->slot_count; i < count; i++)
        rig->order[i] = i;
    if (clip)
        qs_spine_apply_clip(rig, clip, &(spine_mixing){ .time = time, .mix = 1, .from_setup = true });
    memcpy(rig->keyed, rig->values, first_bone_value(skeleton->bone_count) * sizeof *rig->keyed);

    memset(rig->stale, true, skeleton->bone_count);
    for (uint32_t i = 0; i < rig->schedule.count; i++)
        run_constraint(rig, &skeleton->constraints[rig->schedule.items[i]]);
    qs_spine_refresh_all(rig);
}
