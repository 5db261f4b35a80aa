/* Draw order keys, for all slots or for a folder of them. Each is checked to be a permutation, and kept as its moves.
 */
#include "import/spine/keys.h"
#include "import/spine/sections.h"

/* Each mark is the node that last set it, so that none needs clearing. */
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
    const cJSON *offset = qs_spine_required(reader, object, "offset", cJSON_Number);
    if (offset && folder && notes[slot].folder != folder)
        qs_spine_complain(reader, object, "this slot is not in the folder");
    if (reader->failed)
        return move;
    move.from = folder ? notes[slot].place : (uint32_t)slot;
    int64_t from = move.from;
    move.to = (uint32_t)(from + qs_spine_integer_of(reader, offset, -from, places - 1 - from, "offset"));
    if (notes[move.from].moved_by == key || notes[move.to].filled_by == key)
        qs_spine_complain(reader, object, "this key moves a slot twice, or two slots to the same place");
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
    spine_order_key *next = timeline->orders = qs_spine_keep(reader, timeline->key_count, sizeof *next);
    FOR_EACH (reader, key, keys, cJSON_Object) {
        const cJSON *offsets = optional(reader, key, "offsets", cJSON_Array);
        spine_move *moves = qs_spine_keep(reader, size_of(offsets), sizeof *moves);
        next->moves = moves;
        FOR_EACH (reader, object, offsets, cJSON_Object)
            moves[next->count++] = read_move(reader, object, key, folder, slots.count);
        next++;
    }
}

static void read_folder(spine_reader *reader, spine_clip *clip, const cJSON *folder)
{
    const cJSON *names = qs_spine_required(reader, folder, "slots", cJSON_Array);
    spine_indices slots = qs_spine_references(reader, names, &reader->slots, "slot");
    for (uint32_t i = 0; i < slots.count && !reader->failed; i++) {
        struct slot_note *note = &reader->slot_notes[slots.items[i]];
        if (note->folder == folder)
            qs_spine_complain(reader, names, "slot \"%.200s\" is listed twice",
                              reader->skeleton->slots[slots.items[i]].name);
        note->folder = folder;
        note->place = i;
    }
    read_keys(reader, clip, optional(reader, folder, "keys", cJSON_Array), folder, slots);
}

void qs_spine_read_draw_orders(spine_reader *reader, spine_clip *clip, const cJSON *animation)
{
    uint32_t slot_count = reader->skeleton->slot_count;
    if (!reader->slot_notes)
        reader->slot_notes = qs_spine_scratch(reader, slot_count, sizeof *reader->slot_notes);
    const cJSON *keys =
        optional(reader, animation, member(animation, "drawOrder") ? "drawOrder" : "draworder", cJSON_Array);
    read_keys(reader, clip, keys, NULL, (spine_indices){ NULL, slot_count });
    const cJSON *folders = optional(reader, animation, "drawOrderFolder", cJSON_Array);
    FOR_EACH (reader, folder, folders, cJSON_Object)
        read_folder(reader, clip, folder);
}
