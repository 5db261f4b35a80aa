/* Skins: which attachment each slot's keys stand for, and the links between meshes. */
#include "import/spine/sections.h"

typedef enum link_state { LINK_DONE, LINK_PENDING, LINK_VISITING } link_state;

/* What is needed of an attachment until all the skins are read. */
typedef struct link {
    const cJSON *object;
    int32_t parent;
    int32_t visited_from; /* the child that is waiting for this one's geometry */
    link_state state;
} link;

static int32_t slot_named_by(spine_reader *reader, const cJSON *node)
{
    return qs_spine_reference_of(reader, node, node->string, &reader->slots, "slot");
}

/* Before 3.8, and in some files labelled 3.8, "skins" is an object whose members are each just a skin's slots. */
static bool is_bare(const cJSON *skin)
{
    return skin->string != NULL;
}

static const cJSON *slots_of(spine_reader *reader, const cJSON *skin)
{
    return is_bare(skin) ? skin : qs_json_optional(&reader->json, skin, "attachments", cJSON_Object);
}

/* Counts the attachments, and makes room for each slot's keys. */
static void reserve_attachments(spine_reader *reader, const cJSON *skins)
{
    spine_skeleton *skeleton = reader->skeleton;
    uint32_t *counts = qs_json_scratch(&reader->json, skeleton->slot_count, sizeof *counts);
    reader->attachments = qs_json_scratch(&reader->json, skeleton->slot_count, sizeof *reader->attachments);
    FOR_EACH (&reader->json, skin, skins, cJSON_Object) {
        const cJSON *slots = slots_of(reader, skin);
        FOR_EACH (&reader->json, keys, slots, cJSON_Object) {
            int32_t slot = slot_named_by(reader, keys);
            if (slot != NONE)
                counts[slot] += qs_json_size(keys);
        }
    }
    for (uint32_t slot = 0; slot < skeleton->slot_count && !reader->json.failed; slot++) {
        skeleton->attachment_count += counts[slot];
        qs_json_reserve_names(&reader->json, &reader->attachments[slot], counts[slot]);
    }
    skeleton->attachments = qs_json_keep(&reader->json, skeleton->attachment_count, sizeof *skeleton->attachments);
}

static void read_name_and_lists(spine_reader *reader, const cJSON *object, spine_skin *skin)
{
    if (is_bare(object)) {
        qs_names_add(&reader->skins, object->string, (int32_t)reader->skins.count);
        skin->name = qs_spine_keep_text(reader, object->string);
        return;
    }
    skin->name = qs_spine_read_name(reader, object, &reader->skins);
    skin->bones = qs_spine_references(reader, qs_json_optional(&reader->json, object, "bones", cJSON_Array),
                                      &reader->bones, "bone");
    for (int kind = 0; kind < CONSTRAINT_KINDS; kind++) {
        const cJSON *names = qs_json_optional(&reader->json, object, qs_spine_constraint_kinds[kind], cJSON_Array);
        skin->constraints[kind] = qs_spine_references(reader, names, &reader->constraints[kind], "such constraint");
    }
}

/* Returns the index after its last attachment. */
static uint32_t read_skin(spine_reader *reader, const cJSON *object, spine_skin *skin, uint32_t index, link *links)
{
    read_name_and_lists(reader, object, skin);
    skin->first_attachment = index;
    const cJSON *slots = slots_of(reader, object);
    FOR_EACH (&reader->json, keys, slots, cJSON_Object) {
        int32_t slot = slot_named_by(reader, keys);
        FOR_EACH (&reader->json, entry, keys, cJSON_Object) {
            spine_attachment *attachment = &reader->skeleton->attachments[index];
            attachment->slot = (uint32_t)slot;
            attachment->leader = (int32_t)index;
            attachment->first_follower = attachment->next_follower = NONE;
            attachment->key = qs_spine_keep_text(reader, entry->string);
            qs_spine_read_attachment(reader, entry, attachment);
            qs_names_add(&reader->attachments[slot], entry->string, (int32_t)index);
            links[index++] = (link){ .object = entry };
        }
    }
    skin->attachment_count = index - skin->first_attachment;
    return index;
}

int32_t qs_spine_find_attachment(spine_reader *reader, const cJSON *node, int32_t skin, int32_t slot, const char *key)
{
    if (reader->json.failed)
        return NONE;
    /* Equal keys are sorted by attachment, and each skin's attachments are consecutive. */
    const spine_skin *within = &reader->skeleton->skins[skin];
    const qs_names *keys = &reader->attachments[slot];
    size_t low = 0, high = keys->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = strcmp(keys->entries[middle].text, key);
        int64_t in_skin = (int64_t)keys->entries[middle].value - within->first_attachment;
        if (order == 0 && in_skin >= 0 && in_skin < within->attachment_count)
            return keys->entries[middle].value;
        if (order < 0 || (order == 0 && in_skin < 0))
            low = middle + 1;
        else
            high = middle;
    }
    qs_json_complain(&reader->json, node, "skin \"%.100s\" has no attachment \"%.100s\" in slot \"%.100s\"",
                     within->name, key, reader->skeleton->slots[slot].name);
    return NONE;
}

static void find_parent(spine_reader *reader, uint32_t index, link *own)
{
    spine_attachment *attachments = reader->skeleton->attachments, *linked = &attachments[index];
    const cJSON *name = linked->kind == ATTACHMENT_MESH ? qs_spine_link_of(reader, own->object) : NULL;
    if (!name)
        return;
    const char *skin_name = qs_json_string(&reader->json, own->object, "skin", "default");
    int32_t skin = qs_spine_reference_of(reader, own->object, skin_name, &reader->skins, "skin");
    int32_t slot = !rules_of(reader)->links_by_parent && qs_json_get(own->object, "slot")
                       ? qs_spine_reference(reader, own->object, "slot", &reader->slots, "slot")
                       : (int32_t)linked->slot;
    own->parent = qs_spine_find_attachment(reader, name, skin, slot, name->valuestring);
    if (own->parent == NONE)
        return;
    spine_attachment *parent = &attachments[own->parent];
    if (parent->kind != ATTACHMENT_MESH)
        qs_json_complain(&reader->json, name, "\"%.200s\" is not a mesh", name->valuestring);
    own->state = LINK_PENDING;
    note_feature(reader, FEATURE_LINKED_MESHES);

    if (!qs_json_flag(&reader->json, own->object, rules_of(reader)->deform_section ? "deform" : "timelines", true))
        return;
    linked->leader = own->parent;
    if (parent->slot != linked->slot) {
        linked->next_follower = parent->first_follower;
        parent->first_follower = (int32_t)index;
    }
}

/* A parent may itself be linked, so this climbs to a mesh that has geometry and hands that back down. */
static void resolve_link(spine_reader *reader, link *links, int32_t index, uint64_t *vertices)
{
    spine_attachment *attachments = reader->skeleton->attachments;
    int32_t waiting = NONE;
    for (; links[index].state == LINK_PENDING; index = links[index].parent) {
        links[index].state = LINK_VISITING;
        links[index].visited_from = waiting;
        waiting = index;
    }
    if (links[index].state == LINK_VISITING)
        qs_json_complain(&reader->json, links[index].object, "the parents of this linked mesh form a cycle");
    for (; waiting != NONE && !reader->json.failed; waiting = links[waiting].visited_from) {
        const spine_attachment *parent = &attachments[links[waiting].parent];
        /* A link from another slot is shown as well as its parent, so all its weights are new work. */
        const qs_mesh *shared = &parent->geometry;
        bool is_extra = parent->slot != attachments[waiting].slot && shared->weight_count > shared->vertex_count;
        *vertices += is_extra ? shared->weight_count : shared->vertex_count;
        reader->json.failed = !qs_within(reader->json.loader, NULL, *vertices, max_vertices, "vertices");
        qs_spine_share_geometry(reader, &attachments[waiting], parent);
        links[waiting].state = LINK_DONE;
    }
}

static void link_meshes(spine_reader *reader, link *links)
{
    spine_skeleton *skeleton = reader->skeleton;
    uint64_t vertices = 0;
    for (uint32_t i = 0; i < skeleton->attachment_count && !reader->json.failed; i++) {
        vertices += skeleton->attachments[i].geometry.vertex_count;
        find_parent(reader, i, &links[i]);
    }
    reader->json.failed =
        reader->json.failed || !qs_within(reader->json.loader, NULL, vertices, max_vertices, "vertices");
    for (uint32_t i = 0; i < skeleton->attachment_count && !reader->json.failed; i++)
        resolve_link(reader, links, (int32_t)i, &vertices);
    uint64_t triangles = 0;
    for (uint32_t i = 0; i < skeleton->attachment_count && !reader->json.failed; i++)
        triangles += skeleton->attachments[i].geometry.triangle_count;
    reader->json.failed =
        reader->json.failed || !qs_within(reader->json.loader, NULL, triangles, max_triangles, "triangles");
}

static void assign_placeholders(spine_reader *reader, const link *links)
{
    spine_skeleton *skeleton = reader->skeleton;
    for (uint32_t slot = 0; slot < skeleton->slot_count; slot++)
        qs_names_sort(&reader->attachments[slot]);
    for (uint32_t i = 0; i < skeleton->attachment_count; i++) {
        spine_attachment *attachment = &skeleton->attachments[i];
        attachment->placeholder =
            (uint32_t)qs_names_find(&reader->attachments[attachment->slot], links[i].object->string);
    }
    const cJSON *slots = qs_json_get(reader->json.root, "slots");
    uint32_t slot = 0;
    FOR_EACH (&reader->json, object, slots, cJSON_Object) {
        const char *key = qs_json_string(&reader->json, object, "attachment", NULL);
        skeleton->slots[slot].placeholder = key ? qs_names_find(&reader->attachments[slot], key) : NONE;
        slot++;
    }
}

void qs_spine_read_skins(spine_reader *reader, const cJSON *skins)
{
    spine_skeleton *skeleton = reader->skeleton;
    reserve_attachments(reader, skins);
    skeleton->skins = qs_json_keep(&reader->json, qs_json_size(skins), sizeof *skeleton->skins);
    link *links = qs_json_scratch(&reader->json, skeleton->attachment_count, sizeof *links);
    if (!qs_json_reserve_names(&reader->json, &reader->skins, qs_json_size(skins)))
        return;
    uint32_t attachments = 0;
    FOR_EACH (&reader->json, object, skins, cJSON_Object)
        attachments = read_skin(reader, object, &skeleton->skins[skeleton->skin_count++], attachments, links);
    qs_spine_check_unique(reader, &reader->skins, skins, "skin");
    if (reader->json.failed)
        return;
    skeleton->default_skin = qs_names_find(&reader->skins, "default");
    if (skeleton->skin_count > (skeleton->default_skin != NONE))
        note_feature(reader, FEATURE_SKINS);
    assign_placeholders(reader, links);
    link_meshes(reader, links);
}
