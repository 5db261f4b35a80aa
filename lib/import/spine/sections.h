/* The parts of reading a skeleton. Each leaves its outcome in the reader's `failed`. */
#ifndef QS_IMPORT_SPINE_SECTIONS_H
#define QS_IMPORT_SPINE_SECTIONS_H

#include "import/spine/json.h"

/* identify.c: sets the skeleton's rules and returns its version as the file spells it, or says what the file is
 * instead. */
const char *qs_spine_read_version(spine_reader *reader);

/* spelling.c: warns of members that only another version reads. The sections must have been read. */
void qs_spine_check_spelling(spine_reader *reader, const char *version_text);

/* setup.c */
void qs_spine_read_bones(spine_reader *reader, const cJSON *bones);
void qs_spine_read_slots(spine_reader *reader, const cJSON *slots);
/* Sorts the names of an array's objects, and complains if two are the same. */
void qs_spine_check_unique(spine_reader *reader, qs_names *names, const cJSON *array, const char *what);
/* Keeps the object's "name", and adds it to `names` with the next value. */
const char *qs_spine_read_name(spine_reader *reader, const cJSON *object, qs_names *names);

/* constraints.c */
extern const char *const qs_spine_constraint_kinds[CONSTRAINT_KINDS + 1];
uint32_t qs_spine_count_constraints(spine_reader *reader);
void qs_spine_read_constraints(spine_reader *reader);

/* skins.c */
void qs_spine_read_skins(spine_reader *reader, const cJSON *skins);
/* NONE, with a complaint at `node`, if the skin has no such key in that slot. */
int32_t qs_spine_find_attachment(spine_reader *reader, const cJSON *node, int32_t skin, int32_t slot, const char *key);

/* attachments.c */
void qs_spine_read_attachment(spine_reader *reader, const cJSON *object, spine_attachment *attachment);
/* The member that names a mesh's parent, or NULL. */
const cJSON *qs_spine_link_of(spine_reader *reader, const cJSON *object);
/* Gives a linked mesh its parent's geometry. */
void qs_spine_share_geometry(spine_reader *reader, spine_attachment *linked, const spine_attachment *parent);

/* clips.c */
void qs_spine_name_clips(spine_reader *reader, const cJSON *animations);
void qs_spine_read_clips(spine_reader *reader, const cJSON *animations);

/* events.c */
void qs_spine_read_event_setups(spine_reader *reader, const cJSON *events);
void qs_spine_read_events(spine_reader *reader, spine_clip *clip, const cJSON *keys);

/* draw_order.c */
void qs_spine_read_draw_orders(spine_reader *reader, spine_clip *clip, const cJSON *animation);

/* derive.c */
void qs_spine_derive(spine_reader *reader);

/* frame_times.c: undoes the rounding of a finished clip's key times and length. */
void qs_spine_restore_frame_times(spine_reader *reader, spine_clip *clip);

#endif
