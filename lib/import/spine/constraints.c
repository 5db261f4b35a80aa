/* The setup of constraints, and the order in which they run. */
#include <stdio.h>

#include "import/spine/fields.h"
#include "import/spine/sections.h"

enum { MAX_PHYSICS_FPS = 1000 };

const char *const qs_spine_constraint_kinds[] = { "ik", "transform", "path", "physics", "slider", NULL };
static const char *const properties[] = { "rotate", "x", "y", "scaleX", "scaleY", "shearY", NULL };

static int32_t read_bone_name(spine_reader *reader, const cJSON *object, const char *key)
{
    return qs_spine_reference(reader, object, key, &reader->bones, "bone");
}

static spine_indices read_bone_list(spine_reader *reader, const cJSON *object)
{
    return qs_spine_references(reader, qs_json_required(&reader->json, object, "bones", cJSON_Array), &reader->bones,
                               "bone");
}

/* 4.3's "scaleY" succeeds "uniform", which its first betas still write. */
static spine_y_scaling read_y_scaling(spine_reader *reader, const cJSON *object)
{
    static const char *const y_scalings[] = { "none", "uniform", "volume", NULL };
    if (!rules_of(reader)->uniform_flag && qs_json_get(object, "scaleY"))
        return (spine_y_scaling)qs_spine_choice(reader, object, "scaleY", y_scalings);
    return qs_json_flag(&reader->json, object, "uniform", false) ? Y_UNIFORM : Y_KEPT;
}

static void read_ik(spine_reader *reader, const cJSON *object, spine_constraint *constraint, double *values)
{
    constraint->bones = read_bone_list(reader, object);
    if (constraint->bones.count < 1 || constraint->bones.count > 2)
        qs_json_complain(&reader->json, qs_json_get(object, "bones"), "an IK constraint has one or two bones, not %u",
                         constraint->bones.count);
    constraint->target = read_bone_name(reader, object, "target");
    constraint->ik_y_scaling = read_y_scaling(reader, object);
    qs_spine_read_fields(reader, object, &qs_spine_ik_layout, values);
}

static void read_mappings(spine_reader *reader, const cJSON *sources, spine_transform *transform)
{
    uint32_t count = 0;
    FOR_EACH (&reader->json, from, sources, cJSON_Object)
        count += qs_json_size(qs_json_optional(&reader->json, from, "to", cJSON_Object));
    spine_mapping *mappings = qs_json_keep(&reader->json, count, sizeof *mappings);
    transform->mappings = mappings;
    FOR_EACH (&reader->json, from, sources, cJSON_Object) {
        uint32_t property = (uint32_t)qs_spine_choice_of(reader, from, from->string, properties);
        double offset = qs_json_real(&reader->json, from, "offset", 0);
        const cJSON *targets = qs_json_get(from, "to");
        FOR_EACH (&reader->json, to, targets, cJSON_Object) {
            spine_mapping *mapping = &mappings[transform->mapping_count++];
            *mapping = (spine_mapping){ .from = property, .from_offset = offset };
            mapping->to = (uint32_t)qs_spine_choice_of(reader, to, to->string, properties);
            mapping->to_offset = qs_json_real(&reader->json, to, "offset", 0);
            mapping->scale = qs_json_real(&reader->json, to, "scale", 1);
            mapping->max = qs_json_real(&reader->json, to, "max", 1);
        }
    }
}

/* A property that nothing maps to has a mix of 0. The next mix may default to that, as y's does to x's. */
static void read_mapped_mixes(spine_reader *reader, const cJSON *object, const spine_transform *transform,
                              double *mixes)
{
    uint32_t mapped = 0;
    for (uint32_t i = 0; i < transform->mapping_count; i++)
        mapped |= 1u << transform->mappings[i].to;
    for (int i = 0; i < BONE_PROPERTIES; i++) {
        const spine_field *field = &qs_spine_transform_layout.fields[i];
        if (mapped >> i & 1)
            mixes[i] = qs_json_real(&reader->json, object, field->name, field->type == FIELD_ECHO ? mixes[i - 1] : 1);
    }
}

static void read_transform(spine_reader *reader, const cJSON *object, spine_constraint *constraint, double *values)
{
    static const spine_mapping each_to_itself[BONE_PROPERTIES] = {
        { .from = BONE_ROTATION, .to = BONE_ROTATION, .scale = 1 },
        { .from = BONE_X, .to = BONE_X, .scale = 1 },
        { .from = BONE_Y, .to = BONE_Y, .scale = 1 },
        { .from = BONE_SCALE_X, .to = BONE_SCALE_X, .scale = 1 },
        { .from = BONE_SCALE_Y, .to = BONE_SCALE_Y, .scale = 1 },
        { .from = BONE_SHEAR_Y, .to = BONE_SHEAR_Y, .scale = 1 },
    };
    spine_transform *transform = &constraint->transform;
    constraint->bones = read_bone_list(reader, object);
    for (int i = 0; i < BONE_PROPERTIES; i++)
        transform->offsets[i] = qs_json_real(&reader->json, object, i == BONE_ROTATION ? "rotation" : properties[i], 0);

    if (!rules_of(reader)->copies_properties) {
        constraint->target = read_bone_name(reader, object, "source");
        transform->local_source = qs_json_flag(&reader->json, object, "localSource", false);
        transform->local_target = qs_json_flag(&reader->json, object, "localTarget", false);
        transform->additive = qs_json_flag(&reader->json, object, "additive", false);
        transform->clamp = qs_json_flag(&reader->json, object, "clamp", false);
        read_mappings(reader, qs_json_optional(&reader->json, object, "properties", cJSON_Object), transform);
        read_mapped_mixes(reader, object, transform, values);
    } else {
        constraint->target = read_bone_name(reader, object, "target");
        transform->local_source = transform->local_target = qs_json_flag(&reader->json, object, "local", false);
        transform->additive = qs_json_flag(&reader->json, object, "relative", false);
        transform->mappings = each_to_itself;
        transform->mapping_count = BONE_PROPERTIES;
        qs_spine_read_fields(reader, object, &qs_spine_transform_layout, values);
    }
}

static void read_path(spine_reader *reader, const cJSON *object, spine_constraint *constraint, double *values)
{
    static const char *const positions[] = { "percent", "fixed", NULL };
    static const char *const spacings[] = { "length", "fixed", "percent", "proportional", NULL };
    static const char *const rotate_modes[] = { "tangent", "chain", "chainScale", NULL };
    spine_path *path = &constraint->path;
    constraint->bones = read_bone_list(reader, object);
    const char *slot_key = rules_of(reader)->lists_by_kind ? "target" : "slot";
    int32_t slot = qs_spine_reference(reader, object, slot_key, &reader->slots, "slot");
    if (slot == NONE)
        return;
    path->slot = (uint32_t)slot;
    constraint->target = (int32_t)reader->skeleton->slots[slot].bone;
    path->percent_position = qs_spine_choice(reader, object, "positionMode", positions) == 0;
    path->spacing = (spine_spacing)qs_spine_choice(reader, object, "spacingMode", spacings);
    path->rotate_mode = (spine_rotate_mode)qs_spine_choice(reader, object, "rotateMode", rotate_modes);
    path->rotation = qs_json_real(&reader->json, object, "rotation", 0);
    qs_spine_read_fields(reader, object, &qs_spine_path_layouts[0], values);
    values[PATH_POSITION] = qs_json_real(&reader->json, object, "position", 0);
    values[PATH_SPACING] = qs_json_real(&reader->json, object, "spacing", 0);
}

static void read_physics(spine_reader *reader, const cJSON *object, spine_constraint *constraint, double *values)
{
    spine_physics *physics = &constraint->physics;
    constraint->target = read_bone_name(reader, object, "bone");
    constraint->bones = (spine_indices){ qs_json_keep(&reader->json, 1, sizeof(uint32_t)), 1 };
    if (!constraint->bones.items)
        return;
    constraint->bones.items[0] = (uint32_t)constraint->target;
    physics->x = qs_json_real(&reader->json, object, "x", 0);
    physics->y = qs_json_real(&reader->json, object, "y", 0);
    physics->rotate = fmax(qs_json_real(&reader->json, object, "rotate", 0), 0);
    physics->scale_x = qs_json_real(&reader->json, object, "scaleX", 0);
    physics->shear_x = fmax(qs_json_real(&reader->json, object, "shearX", 0), 0);
    physics->limit = qs_json_real(&reader->json, object, "limit", 5000);
    physics->y_scaling = read_y_scaling(reader, object);
    double fps = qs_json_real(&reader->json, object, "fps", 60);
    if (fps < 1 || fps > MAX_PHYSICS_FPS)
        qs_json_complain(&reader->json, qs_json_get(object, "fps"), "fps is out of range (1 to %d)", MAX_PHYSICS_FPS);
    physics->step = 1 / fmax(fps, 1);

    const double fallbacks[OWNER_VALUES] = {
        [PHYSICS_INERTIA] = rules_of(reader)->default_inertia,
        [PHYSICS_STRENGTH] = 100,
        [PHYSICS_DAMPING] = rules_of(reader)->default_damping,
        [PHYSICS_MASS] = 1,
        [PHYSICS_MIX] = 1,
    };
    for (int i = 0; i <= PHYSICS_MIX; i++) {
        char global[32];
        snprintf(global, sizeof global, "%sGlobal", qs_spine_physics_layouts[i].name);
        values[i] = qs_json_real(&reader->json, object, qs_spine_physics_layouts[i].name, fallbacks[i]);
        physics->globals |= (uint32_t)qs_json_flag(&reader->json, object, global, false) << i;
    }
}

static void read_slider(spine_reader *reader, const cJSON *object, spine_constraint *constraint, double *values)
{
    spine_slider *slider = &constraint->slider;
    slider->clip = (uint32_t)qs_spine_reference(reader, object, "animation", &reader->clips, "animation");
    slider->additive = qs_json_flag(&reader->json, object, "additive", false);
    slider->loop = qs_json_flag(&reader->json, object, "loop", false);
    values[SLIDER_TIME] = qs_json_real(&reader->json, object, "time", 0);
    values[SLIDER_MIX] = qs_json_real(&reader->json, object, "mix", 1);
    constraint->target = qs_json_get(object, "bone") ? read_bone_name(reader, object, "bone") : NONE;
    if (constraint->target == NONE || !qs_json_required(&reader->json, object, "property", cJSON_String))
        return;
    slider->local = qs_json_flag(&reader->json, object, "local", false);
    slider->time.from = (uint32_t)qs_spine_choice(reader, object, "property", properties);
    slider->time.from_offset = qs_json_real(&reader->json, object, "from", 0);
    slider->time.to_offset = qs_json_real(&reader->json, object, "to", 0);
    slider->time.scale = qs_json_real(&reader->json, object, "scale", 1);
}

static void read_constraint(spine_reader *reader, const cJSON *object, int kind, uint32_t index)
{
    static void (*const readers[CONSTRAINT_KINDS])(spine_reader *, const cJSON *, spine_constraint *,
                                                   double *) = { read_ik, read_transform, read_path, read_physics,
                                                                 read_slider };
    spine_skeleton *skeleton = reader->skeleton;
    spine_constraint *constraint = &skeleton->constraints[index];
    const cJSON *name = qs_json_required(&reader->json, object, "name", cJSON_String);
    if (!name)
        return;
    qs_names_add(&reader->constraints[kind], name->valuestring, (int32_t)index);
    constraint->kind = (spine_constraint_kind)kind;
    constraint->needs_skin = qs_json_flag(&reader->json, object, "skin", false);
    constraint->first_value = first_constraint_value(skeleton, index);
    readers[kind](reader, object, constraint, &skeleton->setup[constraint->first_value]);
    note_feature(reader, (spine_feature)(FEATURE_IK + kind));
}

/* Up to 4.2 there is a list for each kind. */
static const cJSON *list_of_kind(spine_reader *reader, int kind)
{
    int last_kind = rules_of(reader)->physics_list ? CONSTRAINT_PHYSICS : CONSTRAINT_PATH;
    return kind <= last_kind
               ? qs_json_optional(&reader->json, reader->json.root, qs_spine_constraint_kinds[kind], cJSON_Array)
               : NULL;
}

uint32_t qs_spine_count_constraints(spine_reader *reader)
{
    if (!rules_of(reader)->lists_by_kind) {
        for (int kind = 0; kind < CONSTRAINT_KINDS; kind++) {
            const cJSON *old_list =
                qs_json_optional(&reader->json, reader->json.root, qs_spine_constraint_kinds[kind], cJSON_Array);
            if (qs_json_size(old_list) > 0)
                qs_json_complain(&reader->json, old_list,
                                 "4.3 lists these under \"constraints\": export again from a release");
        }
        return qs_json_size(qs_json_optional(&reader->json, reader->json.root, "constraints", cJSON_Array));
    }
    uint32_t count = 0;
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        count += qs_json_size(list_of_kind(reader, kind));
    return count;
}

/* Spine counts from 0 up to the number of constraints, and runs the first one whose "order" is that number. */
static void read_lists_by_kind(spine_reader *reader)
{
    spine_indices *schedule = &reader->skeleton->schedule;
    uint32_t count = reader->skeleton->constraint_count, index = 0;
    const cJSON *left_out = NULL;
    memset(schedule->items, 0xFF, count * sizeof *schedule->items);
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++) {
        const cJSON *list = list_of_kind(reader, kind);
        FOR_EACH (&reader->json, object, list, cJSON_Object) {
            uint32_t order = qs_json_count(&reader->json, object, "order", 0, INT32_MAX);
            if (order < count && schedule->items[order] == UINT32_MAX)
                schedule->items[order] = index;
            else if (!left_out)
                left_out = object;
            read_constraint(reader, object, kind, index++);
        }
    }
    for (uint32_t order = 0; order < count; order++)
        if (schedule->items[order] != UINT32_MAX)
            schedule->items[schedule->count++] = schedule->items[order];
    if (left_out && !reader->json.failed)
        qs_json_warn(&reader->json, left_out,
                     "this constraint never runs, as its order is taken or is not below their count");
}

static void read_single_list(spine_reader *reader)
{
    spine_indices *schedule = &reader->skeleton->schedule;
    const cJSON *list = qs_json_get(reader->json.root, "constraints");
    FOR_EACH (&reader->json, object, list, cJSON_Object) {
        qs_json_required(&reader->json, object, "type", cJSON_String);
        int kind = qs_spine_choice(reader, object, "type", qs_spine_constraint_kinds);
        schedule->items[schedule->count] = schedule->count;
        read_constraint(reader, object, kind, schedule->count++);
    }
}

void qs_spine_read_constraints(spine_reader *reader)
{
    spine_skeleton *skeleton = reader->skeleton;
    skeleton->constraints = qs_json_keep(&reader->json, skeleton->constraint_count, sizeof *skeleton->constraints);
    skeleton->schedule.items =
        qs_json_keep(&reader->json, skeleton->constraint_count, sizeof *skeleton->schedule.items);
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        if (!qs_json_reserve_names(&reader->json, &reader->constraints[kind], skeleton->constraint_count))
            return;
    if (skeleton->rules.lists_by_kind)
        read_lists_by_kind(reader);
    else
        read_single_list(reader);
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++)
        qs_names_sort(&reader->constraints[kind]);
}
