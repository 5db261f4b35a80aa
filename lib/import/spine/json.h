/* The state of reading a skeleton's JSON, and the kinds of value that are particular to Spine. */
#ifndef QS_IMPORT_SPINE_JSON_H
#define QS_IMPORT_SPINE_JSON_H

#include "import/json/fields.h"
#include "runtime/spine/clip.h"

typedef struct spine_reader {
    qs_json json;
    spine_skeleton *skeleton;
    /* These have the names as the file spells them. Those that the model keeps are made UTF-8, so they may differ. */
    qs_names bones, slots, skins, events, clips, constraints[CONSTRAINT_KINDS];
    qs_names *attachments;        /* for each slot, by key */
    qs_spine_event *event_setups; /* by the values in `events` */
    qs_vector timelines;          /* of the clip being read */
    struct slot_note *slot_notes; /* draw_order.c's scratch */
} spine_reader;

const char *qs_spine_keep_text(spine_reader *reader, const char *text);

/* The _of forms take a value; the others a member of an object. */
/* An index into `choices`, which ends in NULL; the first letter may be in either case. 0 when absent. */
int qs_spine_choice(spine_reader *reader, const cJSON *object, const char *key, const char *const *choices);
int qs_spine_choice_of(spine_reader *reader, const cJSON *node, const char *text, const char *const *choices);
/* RRGGBB or RRGGBBAA; without alpha, that is 1. */
void qs_spine_color_of(spine_reader *reader, const cJSON *node, double rgba[4]);
/* What `name`, found at `node`, refers to; NONE, with a complaint, if there is no such `what`. */
int32_t qs_spine_reference_of(spine_reader *reader, const cJSON *node, const char *name, const qs_names *names,
                              const char *what);
int32_t qs_spine_reference(spine_reader *reader, const cJSON *object, const char *key, const qs_names *names,
                           const char *what);
spine_indices qs_spine_references(spine_reader *reader, const cJSON *array, const qs_names *names, const char *what);
/* Keeps the numbers of an array, which may be NULL. */
float *qs_spine_floats(spine_reader *reader, const cJSON *array, uint32_t *count);

static inline const spine_rules *rules_of(const spine_reader *reader)
{
    return &reader->skeleton->rules;
}

static inline void note_feature(spine_reader *reader, spine_feature feature)
{
    reader->skeleton->features |= 1u << feature;
}

#endif
