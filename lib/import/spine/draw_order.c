/* Draw order keys, for all slots or for a folder of them. Each is checked to be a permutation, and kept as its moves.
 */
#include "import/spine/keys.h"
#include "import/spine/sections.h"

/* What has been seen of a slot. Each field holds the JSON node that last set it, so none needs clearing between keys.
 */
struct slot_note {
    const cJSON *folder; /* that lists this slot, at `place` */
    uint32_t place;
    const cJSON *moved_by, *filled_by; /* the keys that moved a slot from this place, and to it */
};

static spine_move read_move(spine_reader *reader, const cJSON *object, const cJSON *key, const cJSON *folder,
                            uint32_t places)
{
    struct slot_note *notes = reader->slot_notes;
    spine_move move = { 0, 0 };
    int32_t slot = qs_spine_reference(reader, object, "slot", &reader->slots, "slot");
    const cJSON *offset = qs_json_required(&reader->json, object, "offset", cJSON_Number);
    if (offset && folder && notes[slot].folder != folder)
        qs_json_complain(&reader->json, object, "this slot is not in the folder");
    if (reader->json.failed)
        return move;
    move.from = folder ? notes[slot].place : (uint32_t)slot;
    int64_t from = move.from;
    move.to = (uint32_t)(from + qs_json_integer(&reader->json, offset, -from, places - 1 - from, "offset"));
    if (notes[move.from].moved_by == key || notes[move.to].filled_by == key)
        qs_json_complain(&reader->json, object, "this key moves a slot twice, or two slots to the same place");
    notes[move.from].moved_by = notes[move.to].filled_by = key;
    return move;
}

static void read_keys(spine_reader *reader, spine_clip *clip, const cJSON *keys, const cJSON *folder,
                      spine_indices slots)
{
    spine_timeline *timeline = qs_spine_add_timeline(reader, clip, keys, TIMELINE_DRAW_ORDER, NONE);
    if (!timeline)
        return;
    note_feature(reader, FEATURE_DRAW_ORDER);
    timeline->folder = slots;
    spine_order_key *next = timeline->orders = qs_json_keep(&reader->json, timeline->key_count, sizeof *next);
    FOR_EACH (&reader->json, key, keys, cJSON_Object) {
        const cJSON *offsets = qs_json_optional(&reader->json, key, "offsets", cJSON_Array);
        spine_move *moves = qs_json_keep(&reader->json, qs_json_size(offsets), sizeof *moves);
        next->moves = moves;
        FOR_EACH (&reader->json, object, offsets, cJSON_Object)
            moves[next->count++] = read_move(reader, object, key, folder, slots.count);
        next++;
    }
}

static void read_folder(spine_reader *reader, spine_clip *clip, const cJSON *folder)
{
    const cJSON *names = qs_json_required(&reader->json, folder, "slots", cJSON_Array);
    spine_indices slots = qs_spine_references(reader, names, &reader->slots, "slot");
    for (uint32_t i = 0; i < slots.count && !reader->json.failed; i++) {
        struct slot_note *note = &reader->slot_notes[slots.items[i]];
        if (note->folder == folder)
            qs_json_complain(&reader->json, names, "slot \"%.200s\" is listed twice",
                             reader->skeleton->slots[slots.items[i]].name);
        note->folder = folder;
        note->place = i;
    }
    read_keys(reader, clip, qs_json_optional(&reader->json, folder, "keys", cJSON_Array), folder, slots);
}

void qs_spine_read_draw_orders(spine_reader *reader, spine_clip *clip, const cJSON *animation)
{
    uint32_t slot_count = reader->skeleton->slot_count;
    if (!reader->slot_notes)
        reader->slot_notes = qs_json_scratch(&reader->json, slot_count, sizeof *reader->slot_notes);
    const cJSON *keys = qs_json_optional(&reader->json, animation,
                                         qs_json_get(animation, "drawOrder") ? "drawOrder" : "draworder", cJSON_Array);
    read_keys(reader, clip, keys, NULL, (spine_indices){ NULL, slot_count });
    const cJSON *folders = qs_json_optional(&reader->json, animation, "drawOrderFolder", cJSON_Array);
    FOR_EACH (&reader->json, folder, folders, cJSON_Object)
        read_folder(reader, clip, folder);
}
