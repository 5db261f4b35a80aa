/* A file whose version was changed by hand, or that a beta wrote, spells some members as another version does. Spine's
 * runtimes pass over those, and so do we; but the poses are then wrong with nothing to show for it, so we warn. */
#include <stdio.h>

#include "spine/read/sections.h"

typedef struct spelling {
    const char *key;
    int first, last; /* the versions that read it */
} spelling;

static const spelling of_root[] = {
    { "physics", SPINE_4_2, SPINE_4_2 },
    { "constraints", SPINE_4_3, SPINE_4_3 },
    { 0 },
};
static const spelling of_bones[] = {
    { "transform", SPINE_3_8, SPINE_4_1 },
    { "inherit", SPINE_4_2, SPINE_4_3 },
    { 0 },
};
static const spelling of_clips[] = {
    { "deform", SPINE_3_8, SPINE_4_0 },
    { "attachments", SPINE_4_1, SPINE_4_3 },
    { 0 },
};
static const spelling of_rotate_keys[] = {
    { "angle", SPINE_3_8, SPINE_3_8 },
    { "value", SPINE_4_0, SPINE_4_3 },
    { 0 },
};

static const cJSON *first_item(const cJSON *container)
{
    return container ? container->child : NULL;
}

static const cJSON *find_foreign(int version, const cJSON *object, const spelling *spellings)
{
    for (const spelling *row = spellings; row->key; row++) {
        const cJSON *node = version < row->first || version > row->last ? member(object, row->key) : NULL;
        if (node && (node->child || !(node->type & (cJSON_Array | cJSON_Object))))
            return node;
    }
    return NULL;
}

static const cJSON *find_among(int version, const cJSON *objects, const spelling *spellings)
{
    const cJSON *found = NULL;
    for (const cJSON *object = first_item(objects); object && !found; object = object->next)
        found = find_foreign(version, object, spellings);
    return found;
}

/* One program wrote all the keys, so the first that has an angle speaks for the rest. */
static const cJSON *find_rotate_key(const cJSON *clips)
{
    for (const cJSON *clip = first_item(clips); clip; clip = clip->next)
        for (const cJSON *bone = first_item(member(clip, "bones")); bone; bone = bone->next)
            for (const cJSON *key = first_item(member(bone, "rotate")); key; key = key->next)
                if (member(key, "angle") || member(key, "value"))
                    return key;
    return NULL;
}

void qs_spine_check_spelling(spine_reader *reader, const char *version_text)
{
    if (reader->failed)
        return;
    int version = reader->skeleton->version;
    const cJSON *root = reader->root, *clips = member(root, "animations");
    const cJSON *found[] = {
        find_foreign(version, root, of_root),
        find_among(version, member(root, "bones"), of_bones),
        find_among(version, clips, of_clips),
        find_foreign(version, find_rotate_key(clips), of_rotate_keys),
    };
    for (size_t i = 0; i < QS_COUNT(found); i++) {
        if (!found[i])
            continue;
        char message[200];
        snprintf(message, sizeof message,
                 "Spine %.40s ignores this, which is another version's spelling, so poses may be wrong: check "
                 "$.skeleton.spine, or export again",
                 version_text);
        qs_spine_warn(reader, found[i], message);
    }
}
