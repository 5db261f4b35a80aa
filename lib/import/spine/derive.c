/* What follows from a skeleton once all of it is read: the room that an instance needs, and the work it can skip. */
#include "import/spine/sections.h"

static void raise_to(uint32_t *most, uint32_t value)
{
    *most = value > *most ? value : *most;
}

/* Numbers the drawn attachments, and finds the most that each slot needs. */
static void size_attachments(spine_skeleton *skeleton)
{
    for (uint32_t i = 0; i < skeleton->attachment_count; i++) {
        spine_attachment *attachment = &skeleton->attachments[i];
        spine_slot *slot = &skeleton->slots[attachment->slot];
        uint32_t vertices = attachment->geometry.vertex_count;
        if (attachment->has_deform_keys || skeleton->attachments[attachment->leader].has_deform_keys)
            raise_to(&slot->max_deformed_weights, attachment->geometry.weight_count);
        if (!is_drawn(attachment)) {
            raise_to(attachment->kind == ATTACHMENT_PATH ? &skeleton->max_path_vertices : &slot->max_outline_points,
                     vertices);
            continue;
        }
        raise_to(&slot->max_vertices, vertices);
        if (attachment->sequence.count > 0)
            raise_to(&slot->max_region_bytes, (uint32_t)strlen(attachment->region) + MAX_SEQUENCE_DIGITS + 1);
        attachment->mesh_index = skeleton->drawn.count;
        skeleton->drawn.items[skeleton->drawn.count++] = i;
    }
}

static void list_keyed_slots(spine_skeleton *skeleton)
{
    for (uint32_t i = 0; i < skeleton->slot_count; i++) {
        spine_slot *slot = &skeleton->slots[i];
        slot->first_deformed_weight = skeleton->deformed_weight_count;
        skeleton->deformed_weight_count += slot->max_deformed_weights;
        if (slot->max_deformed_weights > 0)
            skeleton->deformable.items[skeleton->deformable.count++] = i;
        if (slot->has_tint_keys)
            skeleton->tintable.items[skeleton->tintable.count++] = i;
    }
}

/* Goes through the schedule backwards, with a mark by rank on each bone whose local values may yet be read: by a
 * constraint that works on them, or by the refresh that follows a change to an ancestor. Every skin's schedule is part
 * of this one, so the result holds for all. */
static void find_wanted_locals(spine_skeleton *skeleton, bool *wanted)
{
    for (uint32_t i = skeleton->schedule.count; i-- > 0;) {
        spine_constraint *constraint = &skeleton->constraints[skeleton->schedule.items[i]];
        bool is_transform = constraint->kind == CONSTRAINT_TRANSFORM;
        bool reads_own = constraint->kind == CONSTRAINT_IK || (is_transform && constraint->transform.local_target);
        if (constraint->kind == CONSTRAINT_SLIDER)
            memset(wanted, true, skeleton->bone_count);
        if (is_transform && constraint->transform.local_source)
            wanted[skeleton->bones[constraint->target].rank] = true;
        for (uint32_t k = 0; k < constraint->bones.count; k++)
            constraint->recovers_locals |= wanted[skeleton->bones[constraint->bones.items[k]].rank];
        for (uint32_t k = 0; k < constraint->bones.count; k++) {
            const spine_bone *bone = &skeleton->bones[constraint->bones.items[k]];
            memset(&wanted[bone->rank + 1], true, bone->subtree - 1);
            wanted[bone->rank] |= reads_own;
        }
        if (constraint->kind == CONSTRAINT_PATH)
            raise_to(&skeleton->max_path_bones, constraint->bones.count);
    }
}

/* Whether a constraint holds a bone and one of its descendants, but not that descendant's parent. `stale` is scratch,
 * indexed by rank, and is all false before and after. */
static bool skips_bones(const spine_bone *bones, spine_indices own, bool *stale)
{
    bool skips = false;
    for (uint32_t i = 0; i < own.count; i++)
        memset(&stale[bones[own.items[i]].rank], true, bones[own.items[i]].subtree);
    for (uint32_t i = 0; i < own.count; i++)
        stale[bones[own.items[i]].rank] = false;
    for (uint32_t i = 0; i < own.count; i++)
        skips |= bones[own.items[i]].parent != NONE && stale[bones[bones[own.items[i]].parent].rank];
    for (uint32_t i = 0; i < own.count; i++)
        memset(&stale[bones[own.items[i]].rank], false, bones[own.items[i]].subtree);
    return skips;
}

/* `keyed_by` has, for each value, the last clip seen to key it. */
static void find_overlaps(spine_clip *clip, const spine_clip **keyed_by)
{
    for (uint32_t i = 0; i < clip->timeline_count; i++) {
        const spine_timeline *timeline = &clip->timelines[i];
        clip->overlaps |= timeline->kind == TIMELINE_ALL_PHYSICS || timeline->folder.items;
        for (uint32_t channel = 0; timeline->kind == TIMELINE_VALUES && channel < timeline->channel_count; channel++) {
            const spine_clip **last = &keyed_by[timeline->first_value + timeline->places[channel]];
            clip->overlaps |= *last == clip;
            *last = clip;
        }
    }
}

/* Callers look things up by the names that the model shows them, which are UTF-8 whatever the file's are. */
static bool index_names(spine_reader *reader)
{
    spine_skeleton *skeleton = reader->skeleton;
    qs_arena *arena = &reader->json.loader->result;
    qs_error *err = reader->json.loader->err;
    if (!qs_names_reserve(&skeleton->slot_names, arena, skeleton->slot_count, err) ||
        !qs_names_reserve(&skeleton->skin_names, arena, skeleton->skin_count, err))
        return false;
    for (uint32_t i = 0; i < skeleton->skin_count; i++)
        qs_names_add(&skeleton->skin_names, skeleton->skins[i].name, (int32_t)i);
    for (uint32_t i = 0; i < skeleton->slot_count; i++) {
        spine_slot *slot = &skeleton->slots[i];
        const qs_names *spelt = &reader->attachments[i];
        if (!qs_names_reserve(&slot->keys, arena, spelt->count, err))
            return false;
        for (size_t k = 0; k < spelt->count; k++) {
            const spine_attachment *attachment = &skeleton->attachments[spelt->entries[k].value];
            if ((int32_t)attachment->placeholder == spelt->entries[k].value)
                qs_names_add(&slot->keys, attachment->key, (int32_t)attachment->placeholder);
        }
        qs_names_sort(&slot->keys);
        qs_names_add(&skeleton->slot_names, slot->name, (int32_t)i);
    }
    qs_names_sort(&skeleton->slot_names);
    qs_names_sort(&skeleton->skin_names);
    return true;
}

void qs_spine_derive(spine_reader *reader)
{
    spine_skeleton *skeleton = reader->skeleton;
    skeleton->drawn.items = qs_json_keep(&reader->json, skeleton->attachment_count, sizeof *skeleton->drawn.items);
    skeleton->tintable.items = qs_json_keep(&reader->json, skeleton->slot_count, sizeof *skeleton->tintable.items);
    skeleton->deformable.items = qs_json_keep(&reader->json, skeleton->slot_count, sizeof *skeleton->deformable.items);
    bool *marks = qs_json_scratch(&reader->json, skeleton->bone_count, sizeof *marks);
    const spine_clip **keyed_by = qs_json_scratch(&reader->json, skeleton->value_count, sizeof(const spine_clip *));
    reader->json.failed = reader->json.failed || !index_names(reader);
    if (reader->json.failed)
        return;
    size_attachments(skeleton);
    list_keyed_slots(skeleton);
    for (uint32_t i = 0; i < skeleton->constraint_count; i++)
        skeleton->skips_bones |= skips_bones(skeleton->bones, skeleton->constraints[i].bones, marks);
    find_wanted_locals(skeleton, marks);
    for (uint32_t i = 0; i < skeleton->clip_count; i++)
        find_overlaps(&skeleton->clips[i], keyed_by);
}
