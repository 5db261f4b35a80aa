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
    *rig = (spine_rig){ .skeleton = skeleton, .rules = &skeleton->rules };
    rig->active = provide(&from, bones, sizeof *rig->active);
    rig->listed = provide(&from, constraints, sizeof *rig->listed);
    rig->placeholders = provide(&from, skeleton->attachment_count, sizeof *rig->placeholders);
    rig->setup_slots = provide(&from, slots, sizeof *rig->setup_slots);
    rig->schedule.items = provide(&from, constraints, sizeof *rig->schedule.items);
    rig->values = provide(&from, skeleton->value_count, sizeof *rig->values);
    rig->keyed = provide(&from, bones * BONE_VALUES, sizeof *rig->keyed);
    rig->worlds = provide(&from, 1 + bones, sizeof *rig->worlds);
    rig->locals = provide(&from, bones, sizeof *rig->locals);
    rig->plain = provide(&from, bones, sizeof *rig->plain);
    rig->setup_locals = provide(&from, bones, sizeof *rig->setup_locals);
    rig->setup_plain = provide(&from, bones, sizeof *rig->setup_plain);
    rig->stale = provide(&from, bones, sizeof *rig->stale);
    rig->slots = provide(&from, slots, sizeof *rig->slots);
    rig->buffers = provide(&from, slots, sizeof *rig->buffers);
    rig->order = provide(&from, slots, sizeof *rig->order);
    rig->setup_order = provide(&from, slots, sizeof *rig->setup_order);
    rig->motions = provide(&from, constraints, sizeof *rig->motions);
    rig->lineage = provide(&from, bones, sizeof *rig->lineage);
    rig->permutation = provide(&from, slots, sizeof *rig->permutation);
    rig->marks = provide(&from, slots, sizeof *rig->marks);
    rig->path_points = provide(&from, skeleton->max_path_vertices, sizeof *rig->path_points);
    rig->path_lengths = provide(&from, skeleton->max_path_vertices / 3, sizeof *rig->path_lengths);
    rig->bone_lengths = provide(&from, bones, sizeof *rig->bone_lengths);

    for (size_t i = 0; i < slots && !from.failed; i++) {
        const spine_slot *slot = &skeleton->slots[i];
        rig->setup_order[i] = (uint32_t)i;
        rig->buffers[i].weights = provide(&from, slot->max_deformed_weights, sizeof(qs_weight));
        rig->buffers[i].outline = provide(&from, slot->max_outline_points, 2 * sizeof(float));
        rig->buffers[i].region = provide(&from, slot->max_region_bytes, 1);
    }
    if (!from.failed)
        rig->worlds++->axes = (axes){ { 1, 0 }, { 0, 1 } };
    return !from.failed;
}

static void map_setup_locals(spine_rig *rig)
{
    uint32_t count = rig->skeleton->bone_count;
    memcpy(rig->values, rig->skeleton->setup, rig->skeleton->value_count * sizeof *rig->values);
    memcpy(rig->plain, rig->active, count);
    for (uint32_t bone = 0; bone < count; bone++)
        qs_spine_map_locals(rig, (spine_indices){ &bone, 1 }, (spine_indices){ &bone, 1 });
    memcpy(rig->setup_locals, rig->locals, count * sizeof *rig->locals);
    memcpy(rig->setup_plain, rig->plain, count);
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
    map_setup_locals(rig);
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

    if (!solvers[constraint->kind](rig, constraint) && !rig->rules->idle_constraints_mark_stale)
        return;
    for (uint32_t i = 0; i < bones.count; i++)
        if (rig->skeleton->bones[bones.items[i]].family > 1)
            mark_stale(rig, bones.items[i]);
    for (uint32_t i = 0; i < bones.count; i++)
        rig->stale[rig->skeleton->bones[bones.items[i]].rank] = false;
}

/* In pieces, since glibc copies more than 2 kB with an instruction that takes long to start. */
static void restore_values(spine_rig *rig, uint32_t first, uint32_t end)
{
    enum { PIECE = 2048 / sizeof(double) };
    for (; first < end; first += PIECE) {
        volatile size_t count = end - first < PIECE ? end - first : PIECE; /* or the compiler picks that instruction */
        memcpy(&rig->values[first], &rig->skeleton->setup[first], count * sizeof(double));
    }
}

static void return_to_setup(spine_rig *rig, const spine_clip *next)
{
    const spine_skeleton *skeleton = rig->skeleton;
    restore_values(rig, 0, first_slot_value(skeleton, rig->tinted ? skeleton->slot_count : 0));
    restore_values(rig, first_slot_value(skeleton, skeleton->slot_count), skeleton->value_count);
    rig->tinted = false;
    /* The same clip is about to map the same bones again. */
    if (next != rig->clip || (skeleton->features >> FEATURE_SLIDERS & 1))
        memcpy(rig->locals, rig->setup_locals, skeleton->bone_count * sizeof *rig->locals);
    rig->clip = next;
    memcpy(rig->plain, rig->setup_plain, skeleton->bone_count);
    memcpy(rig->slots, rig->setup_slots, skeleton->slot_count * sizeof *rig->slots);
    memcpy(rig->order, rig->setup_order, skeleton->slot_count * sizeof *rig->order);
}

void qs_spine_rig_pose(spine_rig *rig, const spine_clip *clip, float time)
{
    const spine_skeleton *skeleton = rig->skeleton;
    return_to_setup(rig, clip);
    if (clip)
        qs_spine_apply_clip(rig, clip, &(spine_mixing){ .time = time, .mix = 1, .from_setup = true });
    if (rig->rules->refresh_forgets_constraints ||
        (rig->rules->frame == FRAME_KEYED_ROTATION && skeleton->has_unscaled_bones))
        memcpy(rig->keyed, rig->values, first_bone_value(skeleton->bone_count) * sizeof *rig->keyed);

    memset(rig->stale, true, skeleton->bone_count);
    for (uint32_t i = 0; i < rig->schedule.count; i++)
        run_constraint(rig, &skeleton->constraints[rig->schedule.items[i]]);
    qs_spine_refresh_all(rig);
}
