/* Bones and slots. */
#include "import/spine/fields.h"
#include "import/spine/sections.h"

const char *qs_spine_read_name(spine_reader *reader, const cJSON *object, qs_names *names)
{
    const cJSON *name = qs_json_required(&reader->json, object, "name", cJSON_String);
    if (!name)
        return "";
    qs_names_add(names, name->valuestring, (int32_t)names->count);
    return qs_spine_keep_text(reader, name->valuestring);
}

void qs_spine_check_unique(spine_reader *reader, qs_names *names, const cJSON *array, const char *what)
{
    qs_names_sort(names);
    const char *twice = reader->json.failed ? NULL : qs_names_duplicate(names);
    if (!twice)
        return;
    int seen = 0;
    FOR_EACH (&reader->json, item, array, cJSON_Object)
        if (strcmp(item->string ? item->string : qs_json_string(&reader->json, item, "name", ""), twice) == 0 &&
            ++seen == 2)
            qs_json_complain(&reader->json, item, "there is already a %s named \"%.200s\"", what, twice);
}

static void read_bone(spine_reader *reader, const cJSON *object, uint32_t index)
{
    spine_skeleton *skeleton = reader->skeleton;
    spine_bone *bone = &skeleton->bones[index];
    const cJSON *parent = qs_json_optional(&reader->json, object, "parent", cJSON_String);
    bone->parent = parent ? qs_spine_reference_of(reader, parent, parent->valuestring, &reader->bones, "bone") : NONE;
    if (bone->parent >= (int32_t)index)
        qs_json_complain(&reader->json, parent,
                         "\"%.200s\" does not come before this bone: parents must, to rule out a cycle",
                         skeleton->bones[bone->parent].name);
    bone->length = qs_json_real(&reader->json, object, "length", 0);
    bone->needs_skin = qs_json_flag(&reader->json, object, "skin", false);

    double *local = &skeleton->setup[first_bone_value(index)];
    local[BONE_ROTATION] = qs_json_real(&reader->json, object, "rotation", 0);
    local[BONE_X] = qs_json_real(&reader->json, object, "x", 0);
    local[BONE_Y] = qs_json_real(&reader->json, object, "y", 0);
    local[BONE_SCALE_X] = qs_json_real(&reader->json, object, "scaleX", 1);
    local[BONE_SCALE_Y] = qs_json_real(&reader->json, object, "scaleY", 1);
    local[BONE_SHEAR_X] = qs_json_real(&reader->json, object, "shearX", 0);
    local[BONE_SHEAR_Y] = qs_json_real(&reader->json, object, "shearY", 0);
    local[BONE_INHERIT] = qs_spine_choice(
        reader, object, skeleton->rules.inherit_is_transform ? "transform" : "inherit", qs_spine_inherit_modes);
    if (local[BONE_INHERIT] != INHERIT_NORMAL)
        note_feature(reader, FEATURE_INHERIT_MODES);
    skeleton->has_unscaled_bones |= !inherits_scale((int)local[BONE_INHERIT]);
}

static void rank_bones(spine_bone *bones, uint32_t count)
{
    /* Children come after their parents, so going backwards each subtree is complete before it is added to its
     * parent's. At this stage a rank counts from the parent, and not from the root. */
    uint32_t roots = 0;
    for (uint32_t i = count; i-- > 0;) {
        uint32_t *siblings = bones[i].parent == NONE ? &roots : &bones[bones[i].parent].subtree;
        bones[i].rank = *siblings;
        *siblings += ++bones[i].subtree;
    }
    for (uint32_t i = 0; i < count; i++)
        if (bones[i].parent != NONE)
            bones[i].rank += bones[bones[i].parent].rank + 1;
}

void qs_spine_read_bones(spine_reader *reader, const cJSON *bones)
{
    spine_skeleton *skeleton = reader->skeleton;
    skeleton->bones = qs_json_keep(&reader->json, skeleton->bone_count, sizeof *skeleton->bones);
    if (!qs_json_reserve_names(&reader->json, &reader->bones, skeleton->bone_count))
        return;
    uint32_t index = 0;
    FOR_EACH (&reader->json, object, bones, cJSON_Object)
        skeleton->bones[index++].name = qs_spine_read_name(reader, object, &reader->bones);
    qs_spine_check_unique(reader, &reader->bones, bones, "bone");
    index = 0;
    FOR_EACH (&reader->json, object, bones, cJSON_Object)
        read_bone(reader, object, index++);
    if (!reader->json.failed)
        rank_bones(skeleton->bones, skeleton->bone_count);
}

static void read_slot(spine_reader *reader, const cJSON *object, uint32_t index)
{
    static const char *const blends[] = { "normal", "additive", "multiply", "screen", NULL };
    spine_slot *slot = &reader->skeleton->slots[index];
    slot->name = qs_spine_read_name(reader, object, &reader->slots);
    slot->bone = (uint32_t)qs_spine_reference(reader, object, "bone", &reader->bones, "bone");
    slot->blend = qs_spine_choice(reader, object, "blend", blends);
    if (slot->blend != QS_BLEND_NORMAL)
        note_feature(reader, FEATURE_BLEND_MODES);

    double *tint = &reader->skeleton->setup[first_slot_value(reader->skeleton, index)];
    qs_spine_color_of(reader, qs_json_get(object, "color"), &tint[SLOT_LIGHT]);
    const cJSON *dark = qs_json_get(object, "dark");
    if (dark) {
        double rgba[4];
        qs_spine_color_of(reader, dark, rgba);
        memcpy(&tint[SLOT_DARK], rgba, 3 * sizeof *rgba);
        slot->has_dark = true;
        note_feature(reader, FEATURE_TWO_COLOR);
    }
}

void qs_spine_read_slots(spine_reader *reader, const cJSON *slots)
{
    spine_skeleton *skeleton = reader->skeleton;
    skeleton->slots = qs_json_keep(&reader->json, skeleton->slot_count, sizeof *skeleton->slots);
    if (!qs_json_reserve_names(&reader->json, &reader->slots, skeleton->slot_count))
        return;
    uint32_t index = 0;
    FOR_EACH (&reader->json, object, slots, cJSON_Object)
        read_slot(reader, object, index++);
    qs_spine_check_unique(reader, &reader->slots, slots, "slot");
}
