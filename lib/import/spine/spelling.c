/* A file whose version was changed by hand, or that a beta wrote, spells some members as another version does. Spine's
 * runtimes pass over those, and so do we; but the poses are then wrong with nothing to show for it, so we warn. */
#include "import/spine/sections.h"

static const cJSON *first_item(const cJSON *container)
{
    return container ? container->child : NULL;
}

/* The member, unless it is empty. A key of NULL finds nothing. */
static const cJSON *find_in(const cJSON *object, const char *key)
{
    const cJSON *node = key ? qs_json_get(object, key) : NULL;
    return node && (node->child || !(node->type & (cJSON_Array | cJSON_Object))) ? node : NULL;
}

static const cJSON *find_among(const cJSON *objects, const char *key)
{
    const cJSON *found = NULL;
    for (const cJSON *object = first_item(objects); object && !found; object = object->next)
        found = find_in(object, key);
    return found;
}

/* One program wrote all the keys, so the first that has an angle speaks for the rest. */
static const cJSON *find_rotate_key(const cJSON *clips)
{
    for (const cJSON *clip = first_item(clips); clip; clip = clip->next)
        for (const cJSON *bone = first_item(qs_json_get(clip, "bones")); bone; bone = bone->next)
            for (const cJSON *key = first_item(qs_json_get(bone, "rotate")); key; key = key->next)
                if (qs_json_get(key, "angle") || qs_json_get(key, "value"))
                    return key;
    return NULL;
}

void qs_spine_check_spelling(spine_reader *reader, const char *version_text)
{
    if (reader->json.failed)
        return;
    const spine_rules *rules = rules_of(reader);
    const cJSON *root = reader->json.root, *clips = qs_json_get(root, "animations");
    const cJSON *found[] = {
        find_in(root, rules->physics_list ? NULL : "physics"),
        find_in(root, rules->lists_by_kind ? "constraints" : NULL),
        find_among(qs_json_get(root, "bones"), rules->inherit_is_transform ? "inherit" : "transform"),
        find_among(clips, rules->deform_section ? "attachments" : "deform"),
        find_among(clips, rules->old_field_names ? NULL : "paths"),
        find_in(find_rotate_key(clips), rules->old_field_names ? "value" : "angle"),
    };
    for (size_t i = 0; i < QS_COUNT(found); i++) {
        if (!found[i])
            continue;
        qs_json_warn(&reader->json, found[i],
                     "Spine %.40s ignores this, which is another version's spelling, so poses may be wrong: check "
                     "$.skeleton.spine, or export again",
                     version_text);
    }
}
