/* The functions of qskin/spine.h that change an instance. Each checks all its arguments before it changes anything. */
#include "runtime/spine/pose/animator.h"

static spine_state *state_of(qs_instance *instance, qs_error *err)
{
    if (instance->model->info.flags & QS_MODEL_PLANAR)
        return instance->state;
    qs_error_set(err, QS_ERR_ARGUMENT, "the model is not a Spine skeleton");
    return NULL;
}

static spine_state *state_with_slot(qs_instance *instance, int32_t slot, qs_error *err)
{
    spine_state *state = state_of(instance, err);
    if (!state || (uint32_t)slot < state->solver.skeleton->slot_count)
        return state;
    qs_error_set(err, QS_ERR_ARGUMENT, "there is no slot %d among %u", slot, state->solver.skeleton->slot_count);
    return NULL;
}

static bool all_within(const float *numbers, int count, float low, float high)
{
    bool within = true;
    for (int i = 0; i < count; i++)
        within &= numbers[i] >= low && numbers[i] <= high;
    return within;
}

static int32_t find_skin(const spine_skeleton *skeleton, const char *name)
{
    return name ? qs_names_find(&skeleton->skin_names, name) : NONE;
}

bool qs_spine_set_skins(qs_instance *instance, const char *const *names, uint32_t count, qs_error *err)
{
    spine_state *state = state_of(instance, err);
    if (!state)
        return false;
    spine_solver *solver = &state->solver;
    for (uint32_t i = 0; i < count; i++)
        if (find_skin(solver->skeleton, names[i]) == NONE)
            return qs_fail(err, QS_ERR_ARGUMENT, "the model has no skin named \"%.100s\"", names[i] ? names[i] : "");
    qs_spine_take_off_skins(solver);
    for (uint32_t i = 0; i < count; i++)
        qs_spine_wear_skin(solver, (uint32_t)find_skin(solver->skeleton, names[i]));
    qs_spine_finish_dressing(instance);
    return true;
}

static void pin(qs_instance *instance, uint32_t slot, int32_t placeholder)
{
    spine_state *state = instance->state;
    if (state->solver.pinned[slot] == placeholder)
        return;
    instance->dressing++;
    state->replay.steps = 0;
    qs_spine_pin_slot(&state->solver, slot, placeholder);
}

bool qs_spine_set_attachment(qs_instance *instance, int32_t slot, const char *key, qs_error *err)
{
    spine_state *state = state_with_slot(instance, slot, err);
    if (!state)
        return false;
    const spine_slot *data = &state->solver.skeleton->slots[slot];
    int32_t placeholder = key ? qs_names_find(&data->keys, key) : NONE;
    if (key && (placeholder == NONE || state->solver.placeholders[placeholder] == NONE))
        return qs_fail(err, QS_ERR_ARGUMENT, "slot \"%.100s\" has no attachment \"%.100s\"%s", data->name, key,
                       placeholder == NONE ? "" : " in the skins being worn");
    pin(instance, (uint32_t)slot, placeholder);
    return true;
}

bool qs_spine_set_color(qs_instance *instance, int32_t slot, const float color[4], const float dark[3], qs_error *err)
{
    spine_state *state = state_with_slot(instance, slot, err);
    if (!state)
        return false;
    if ((color && !all_within(color, 4, 0, 1)) || (dark && !all_within(dark, 3, 0, 1)))
        return qs_fail(err, QS_ERR_ARGUMENT, "a colour's numbers must be from 0 to 1");
    spine_tint *tint = &state->list.tints[slot];
    *tint = (spine_tint){ .has_light = color != NULL, .has_dark = dark != NULL };
    if (color)
        memcpy(tint->light, color, sizeof tint->light);
    if (dark)
        memcpy(tint->dark, dark, sizeof tint->dark);
    qs_spine_tint_draw(state, (uint32_t)slot);
    return true;
}

bool qs_spine_release_slot(qs_instance *instance, int32_t slot, qs_error *err)
{
    if (!qs_spine_set_color(instance, slot, NULL, NULL, err))
        return false;
    pin(instance, (uint32_t)slot, KEYED);
    return true;
}

static bool check_bone(const qs_spine_bone *bone, qs_error *err)
{
    enum { POSITIONS = QS_SPINE_POSITION | QS_SPINE_MODEL_POSITION };
    const float numbers[] = { bone->x, bone->y, bone->rotation, bone->scale_x, bone->scale_y };
    if (bone->fields & ~(uint32_t)(POSITIONS | QS_SPINE_ROTATION | QS_SPINE_SCALE))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a bone's field is given that qskin %s does not know", QS_VERSION);
    if ((bone->fields & POSITIONS) == POSITIONS)
        return qs_fail(err, QS_ERR_ARGUMENT, "a bone's position is in its parent's space or in the model's, not both");
    if (!all_within(&bone->weight, 1, 0, 1))
        return qs_fail(err, QS_ERR_ARGUMENT, "a bone's weight must be from 0 to 1");
    if (!all_within(numbers, QS_COUNT(numbers), -QS_MAX_COORDINATE, QS_MAX_COORDINATE))
        return qs_fail(err, QS_ERR_ARGUMENT, "a bone's numbers must be finite, and at most 1e12 in size");
    return true;
}

bool qs_spine_set_bone(qs_instance *instance, int32_t joint, const qs_spine_bone *bone, qs_error *err)
{
    spine_state *state = state_of(instance, err);
    qs_spine_bone given = QS_SPINE_BONE_DEFAULTS;
    if (!state || !qs_read_opts(&given, sizeof given, bone, err) || !check_bone(&given, err))
        return false;
    spine_solver *solver = &state->solver;
    if ((uint32_t)joint >= solver->skeleton->bone_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no joint %d among %u", joint, solver->skeleton->bone_count);
    qs_spine_bone *kept = &solver->overrides[joint];
    if (given.fields || kept->fields)
        state->replay.steps = 0;
    solver->override_count += (given.fields != 0) - (kept->fields != 0);
    *kept = given;
    return true;
}

bool qs_spine_move(qs_instance *instance, float x, float y, float angle, qs_error *err)
{
    spine_state *state = state_of(instance, err);
    if (!state)
        return false;
    if (!all_within((const float[]){ x, y, angle }, 3, -QS_MAX_COORDINATE, QS_MAX_COORDINATE))
        return qs_fail(err, QS_ERR_ARGUMENT, "a move's numbers must be finite, and at most 1e12 in size");
    qs_spine_move_simulation(state->solver.skeleton, &state->live, (point){ x, y }, angle / RADIANS_PER_DEGREE);
    return true;
}

void qs_spine_reset_physics(qs_instance *instance)
{
    spine_state *state = state_of(instance, NULL);
    if (!state)
        return;
    qs_spine_reset_simulation(state->solver.skeleton, &state->live, NONE);
    state->live.starts_at_once = true;
}
