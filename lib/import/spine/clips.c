/* Animations: which timelines each has, and what they drive. */
#include "import/spine/keys.h"
#include "import/spine/sections.h"

/* Reads one timeline of an owner: a bone, a slot or a constraint. */
typedef void timeline_reader(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t owner);

static spine_timeline *add_values(spine_reader *reader, spine_clip *clip, const cJSON *keys, const spine_layout *layout,
                                  uint32_t first_value)
{
    spine_timeline *timeline = layout ? qs_spine_add_timeline(reader, clip, keys, TIMELINE_VALUES, NONE) : NULL;
    if (timeline)
        qs_spine_read_channels(reader, timeline, keys, layout, first_value);
    return timeline;
}

/* A bone's timelines are read together. */
static void list_bone(spine_indices *bones, int32_t bone)
{
    if (bones->count == 0 || bones->items[bones->count - 1] != (uint32_t)bone)
        bones->items[bones->count++] = (uint32_t)bone;
}

static void read_bone_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t bone)
{
    const spine_layout *layout = qs_spine_find_layout(reader, keys, qs_spine_bone_layouts);
    spine_timeline *timeline = add_values(reader, clip, keys, layout, first_bone_value((uint32_t)bone));
    if (!timeline)
        return;
    bool shifts = timeline->places[0] == BONE_X || timeline->places[0] == BONE_Y;
    list_bone(shifts ? &clip->shifted : &clip->shaped, bone);
    if (!shifts && timeline->places[0] != BONE_ROTATION)
        list_bone(&clip->distorted, bone);
    if (timeline->places[0] == BONE_INHERIT) {
        note_feature(reader, FEATURE_INHERIT_MODES);
        reader->skeleton->has_unscaled_bones = true;
    }
}

static void read_attachment_keys(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t slot)
{
    spine_timeline *timeline = qs_spine_add_timeline(reader, clip, keys, TIMELINE_ATTACHMENT, slot);
    if (!timeline)
        return;
    int32_t *next = timeline->placeholders = qs_json_keep(&reader->json, timeline->key_count, sizeof *next);
    FOR_EACH (&reader->json, key, keys, cJSON_Object) {
        const char *name = qs_json_string(&reader->json, key, "name", NULL);
        *next++ = name ? qs_names_find(&reader->attachments[slot], name) : NONE;
    }
}

static void read_slot_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t slot)
{
    if (strcmp(keys->string, "attachment") == 0) {
        read_attachment_keys(reader, clip, keys, slot);
        return;
    }
    const spine_layout *layout = qs_spine_find_layout(reader, keys, qs_spine_slot_layouts);
    spine_timeline *timeline =
        add_values(reader, clip, keys, layout, first_slot_value(reader->skeleton, (uint32_t)slot));
    clip->has_tints = reader->skeleton->slots[slot].has_tint_keys = true;
    if (timeline && timeline->places[timeline->channel_count - 1] >= SLOT_DARK) {
        reader->skeleton->slots[slot].has_dark = true;
        note_feature(reader, FEATURE_TWO_COLOR);
    }
}

static void read_path_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t path)
{
    add_values(reader, clip, keys, qs_spine_find_layout(reader, keys, qs_spine_path_layouts),
               first_constraint_value(reader->skeleton, (uint32_t)path));
}

static void read_slider_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t slider)
{
    add_values(reader, clip, keys, qs_spine_find_layout(reader, keys, qs_spine_slider_layouts),
               first_constraint_value(reader->skeleton, (uint32_t)slider));
}

/* `physics` is NONE for the keys that drive all such constraints. */
static void read_physics_timeline(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t physics)
{
    if (strcmp(keys->string, "reset") == 0) {
        qs_spine_add_timeline(reader, clip, keys, TIMELINE_RESET, physics);
        clip->has_resets = true;
        return;
    }
    const spine_layout *found = qs_spine_find_layout(reader, keys, qs_spine_physics_layouts);
    if (!found)
        return;
    spine_layout layout = *found;
    if (layout.fields[0].place == PHYSICS_MIX)
        layout.fields[0].fallback = rules_of(reader)->default_keyed_mix;
    spine_timeline *timeline = add_values(
        reader, clip, keys, &layout, physics == NONE ? 0 : first_constraint_value(reader->skeleton, (uint32_t)physics));
    if (timeline && physics == NONE)
        timeline->kind = TIMELINE_ALL_PHYSICS;
}

/* A section of the form {owner: {timeline: keys}}. */
static void read_section(spine_reader *reader, spine_clip *clip, const cJSON *section, const qs_names *owners,
                         const char *what, timeline_reader *read)
{
    FOR_EACH (&reader->json, timelines, section, cJSON_Object) {
        bool drives_all = read == read_physics_timeline && timelines->string[0] == '\0';
        int32_t owner = drives_all ? NONE : qs_spine_reference_of(reader, timelines, timelines->string, owners, what);
        FOR_EACH (&reader->json, keys, timelines, cJSON_Array)
            read(reader, clip, keys, owner);
    }
}

/* A section of the form {constraint: keys}. */
static void read_flat_section(spine_reader *reader, spine_clip *clip, const cJSON *animation, int kind,
                              const spine_layout *layout)
{
    const cJSON *section = qs_json_optional(&reader->json, animation, layout->name, cJSON_Object);
    FOR_EACH (&reader->json, keys, section, cJSON_Array) {
        int32_t owner =
            qs_spine_reference_of(reader, keys, keys->string, &reader->constraints[kind], "such constraint");
        if (owner != NONE)
            add_values(reader, clip, keys, layout, first_constraint_value(reader->skeleton, (uint32_t)owner));
    }
}

static void read_deform(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t target)
{
    spine_timeline *timeline = qs_spine_add_timeline(reader, clip, keys, TIMELINE_DEFORM, target);
    if (!timeline)
        return;
    spine_attachment *attachment = &reader->skeleton->attachments[target];
    if (attachment->kind == ATTACHMENT_REGION || attachment->kind == ATTACHMENT_POINT)
        qs_json_complain(&reader->json, keys, "a region or a point has no vertices to deform");
    attachment->has_deform_keys = true;
    note_feature(reader, FEATURE_DEFORM);
    qs_spine_read_easing(reader, timeline, keys);

    uint64_t length = 2 * (uint64_t)attachment->geometry.weight_count;
    spine_deform_key *next = timeline->deforms = qs_json_keep(&reader->json, timeline->key_count, sizeof *next);
    FOR_EACH (&reader->json, key, keys, cJSON_Object) {
        next->offsets =
            qs_spine_floats(reader, qs_json_optional(&reader->json, key, "vertices", cJSON_Array), &next->count);
        next->first = qs_json_count(&reader->json, key, "offset", 0, INT32_MAX);
        if (next->count > 0 && (uint64_t)next->first + next->count > length)
            qs_json_complain(&reader->json, key, "%u numbers from offset %u are out of range: the attachment has %llu",
                             next->count, next->first, (unsigned long long)length);
        next++;
    }
}

static void read_sequence(spine_reader *reader, spine_clip *clip, const cJSON *keys, int32_t target)
{
    static const char *const playbacks[] = {
        "hold", "once", "loop", "pingpong", "onceReverse", "loopReverse", "pingpongReverse", NULL,
    };
    spine_timeline *timeline = qs_spine_add_timeline(reader, clip, keys, TIMELINE_SEQUENCE, target);
    if (!timeline)
        return;
    spine_sequence_key *next = timeline->sequences = qs_json_keep(&reader->json, timeline->key_count, sizeof *next);
    float delay = 0;
    FOR_EACH (&reader->json, key, keys, cJSON_Object) {
        next->playback = (spine_playback)qs_spine_choice(reader, key, "mode", playbacks);
        next->index = qs_json_count(&reader->json, key, "index", 0, INT32_MAX);
        next->delay = delay = (float)qs_json_real(&reader->json, key, "delay", delay);
        next++;
    }
}

static void read_attachment_timelines(spine_reader *reader, spine_clip *clip, const cJSON *timelines, int32_t target)
{
    static const char *const kinds[] = { "deform", "sequence", NULL };
    FOR_EACH (&reader->json, keys, timelines, cJSON_Array)
        (qs_spine_choice_of(reader, keys, keys->string, kinds) == 0 ? read_deform : read_sequence)(reader, clip, keys,
                                                                                                   target);
}

/* {skin: {slot: {key: ...}}}, which holds deform keys up to 4.0 and named timelines from then on. */
static void read_attachment_section(spine_reader *reader, spine_clip *clip, const cJSON *animation)
{
    bool named = !rules_of(reader)->deform_section;
    const cJSON *section = qs_json_optional(&reader->json, animation, named ? "attachments" : "deform", cJSON_Object);
    FOR_EACH (&reader->json, slots, section, cJSON_Object) {
        int32_t skin = qs_spine_reference_of(reader, slots, slots->string, &reader->skins, "skin");
        FOR_EACH (&reader->json, entries, slots, cJSON_Object) {
            int32_t slot = qs_spine_reference_of(reader, entries, entries->string, &reader->slots, "slot");
            FOR_EACH (&reader->json, entry, entries, named ? cJSON_Object : cJSON_Array) {
                int32_t target = qs_spine_find_attachment(reader, entry, skin, slot, entry->string);
                (named ? read_attachment_timelines : read_deform)(reader, clip, entry, target);
            }
        }
    }
}

/* Attachment keys come before the deforms and sequences, which depend on what is shown. */
static void read_clip(spine_reader *reader, spine_clip *clip, const cJSON *animation)
{
    const char *paths = rules_of(reader)->old_field_names && !qs_json_get(animation, "path") ? "paths" : "path";
    const struct {
        const char *key, *what;
        const qs_names *owners;
        timeline_reader *read;
    } sections[] = {
        { "slots", "slot", &reader->slots, read_slot_timeline },
        { "bones", "bone", &reader->bones, read_bone_timeline },
        { paths, "path constraint", &reader->constraints[CONSTRAINT_PATH], read_path_timeline },
        { "physics", "physics constraint", &reader->constraints[CONSTRAINT_PHYSICS], read_physics_timeline },
        { "slider", "slider", &reader->constraints[CONSTRAINT_SLIDER], read_slider_timeline },
    };
    reader->timelines.count = 0;
    uint32_t keyed_bones = qs_json_size(qs_json_get(animation, "bones"));
    clip->shifted.items = qs_json_keep(&reader->json, keyed_bones, sizeof *clip->shifted.items);
    clip->shaped.items = qs_json_keep(&reader->json, keyed_bones, sizeof *clip->shaped.items);
    clip->distorted.items = qs_json_keep(&reader->json, keyed_bones, sizeof *clip->distorted.items);
    for (size_t i = 0; i < QS_COUNT(sections); i++)
        read_section(reader, clip, qs_json_optional(&reader->json, animation, sections[i].key, cJSON_Object),
                     sections[i].owners, sections[i].what, sections[i].read);
    read_flat_section(reader, clip, animation, CONSTRAINT_IK, &qs_spine_ik_layout);
    read_flat_section(reader, clip, animation, CONSTRAINT_TRANSFORM,
                      rules_of(reader)->copies_properties ? &qs_spine_transform_layout
                                                          : &qs_spine_mapped_transform_layout);
    read_attachment_section(reader, clip, animation);
    qs_spine_read_draw_orders(reader, clip, animation);
    qs_spine_read_events(reader, clip, qs_json_optional(&reader->json, animation, "events", cJSON_Array));

    clip->timeline_count = (uint32_t)reader->timelines.count;
    clip->timelines = qs_json_keep(&reader->json, clip->timeline_count, sizeof *clip->timelines);
    if (clip->timelines && clip->timeline_count > 0)
        memcpy(clip->timelines, reader->timelines.items, clip->timeline_count * sizeof *clip->timelines);
    if (!reader->json.failed)
        qs_spine_restore_frame_times(reader, clip);
}

void qs_spine_name_clips(spine_reader *reader, const cJSON *animations)
{
    spine_skeleton *skeleton = reader->skeleton;
    skeleton->clips = qs_json_keep(&reader->json, qs_json_size(animations), sizeof *skeleton->clips);
    if (!qs_json_reserve_names(&reader->json, &reader->clips, qs_json_size(animations)))
        return;
    FOR_EACH (&reader->json, animation, animations, cJSON_Object) {
        skeleton->clips[skeleton->clip_count].info.name = qs_spine_keep_text(reader, animation->string);
        qs_names_add(&reader->clips, animation->string, (int32_t)skeleton->clip_count++);
    }
    qs_names_sort(&reader->clips);
}

void qs_spine_read_clips(spine_reader *reader, const cJSON *animations)
{
    reader->timelines = (qs_vector){ .arena = qs_arena_like(&reader->json.loader->scratch) };
    uint32_t index = 0;
    FOR_EACH (&reader->json, animation, animations, cJSON_Object)
        read_clip(reader, &reader->skeleton->clips[index++], animation);
    qs_vector_release(&reader->timelines);
}
