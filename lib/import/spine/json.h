/* Typed access to a skeleton's JSON. The first fault is reported with its JSON path and sets `failed`; after that the
 * functions return their fallbacks, so callers need only check before they index with a result. Null counts as absent.
 */
#ifndef QS_IMPORT_SPINE_JSON_H
#define QS_IMPORT_SPINE_JSON_H

#include <math.h>
#include <string.h>

#include "import/json/json.h"
#include "runtime/model/model.h"
#include "runtime/spine/clip.h"

typedef struct spine_reader {
    qs_loader *loader;
    const cJSON *root;
    bool failed;
    spine_skeleton *skeleton;
    /* These have the names as the file spells them. Those that the model keeps are made UTF-8, so they may differ. */
    qs_names bones, slots, skins, events, clips, constraints[CONSTRAINT_KINDS];
    qs_names *attachments;        /* for each slot, by key */
    qs_spine_event *event_setups; /* by the values in `events` */
    qs_vector timelines;          /* of the clip being read */
    struct slot_note *slot_notes; /* draw_order.c's scratch */
} spine_reader;

enum { JSON_BOOLEAN = cJSON_False | cJSON_True };

/* Visits the items of an array or an object, which may be NULL, until one is not of `types` or anything fails. */
#define FOR_EACH(reader, item, container, types)                                                                       \
    for (const cJSON *(item) = (container) ? (container)->child : NULL;                                                \
         (item) && !(reader)->failed && has_type(reader, item, types); (item) = (item)->next)

/* place.c */
void qs_spine_complain(spine_reader *reader, const cJSON *node, const char *format, ...) QS_PRINTF(3, 4);
void qs_spine_warn(spine_reader *reader, const cJSON *node, const char *message);
#define reject(reader, node, ...) (qs_spine_complain(reader, node, __VA_ARGS__), qs_failure())

/* Zeroed memory in the model, or for this load only. NULL once anything has failed. */
void *qs_spine_keep(spine_reader *reader, size_t count, size_t size);
void *qs_spine_scratch(spine_reader *reader, size_t count, size_t size);
const char *qs_spine_keep_text(spine_reader *reader, const char *text);
bool qs_spine_reserve_names(spine_reader *reader, qs_names *names, size_t capacity);

void qs_spine_wrong_type(spine_reader *reader, const cJSON *node, int types);
/* Complains of a value that is not a number, or is out of range. */
void qs_spine_wrong_number(spine_reader *reader, const cJSON *node);
const cJSON *qs_spine_required(spine_reader *reader, const cJSON *object, const char *key, int types);

/* The _of forms take a value; the others a member of an object. */
int64_t qs_spine_integer_of(spine_reader *reader, const cJSON *node, int64_t low, int64_t high, const char *what);
uint32_t qs_spine_count(spine_reader *reader, const cJSON *object, const char *key, uint32_t fallback, uint32_t high);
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

static inline uint32_t size_of(const cJSON *container)
{
    uint32_t count = 0;
    for (const cJSON *item = container ? container->child : NULL; item; item = item->next)
        count++;
    return count;
}

static inline bool has_type(spine_reader *reader, const cJSON *node, int types)
{
    if (node->type & types)
        return true;
    qs_spine_wrong_type(reader, node, types);
    return false;
}

static inline const cJSON *member(const cJSON *object, const char *key)
{
    for (const cJSON *item = object ? object->child : NULL; item; item = item->next)
        if (item->string[0] == key[0] && strcmp(item->string, key) == 0)
            return item->type & cJSON_NULL ? NULL : item;
    return NULL;
}

static inline const cJSON *optional(spine_reader *reader, const cJSON *object, const char *key, int types)
{
    const cJSON *node = member(object, key);
    return node && has_type(reader, node, types) ? node : NULL;
}

static inline double number_of(spine_reader *reader, const cJSON *node)
{
    if ((node->type & cJSON_Number) && fabs(node->valuedouble) <= QS_MAX_COORDINATE)
        return node->valuedouble;
    qs_spine_wrong_number(reader, node);
    return 0;
}

static inline double get_number(spine_reader *reader, const cJSON *object, const char *key, double fallback)
{
    const cJSON *node = member(object, key);
    return node ? number_of(reader, node) : fallback;
}

static inline bool get_flag(spine_reader *reader, const cJSON *object, const char *key, bool fallback)
{
    const cJSON *node = optional(reader, object, key, JSON_BOOLEAN);
    return node ? (node->type & cJSON_True) != 0 : fallback;
}

static inline const char *get_text(spine_reader *reader, const cJSON *object, const char *key, const char *fallback)
{
    const cJSON *node = optional(reader, object, key, cJSON_String);
    return node ? node->valuestring : fallback;
}

static inline const spine_rules *rules_of(const spine_reader *reader)
{
    return &reader->skeleton->rules;
}

static inline void note_feature(spine_reader *reader, spine_feature feature)
{
    reader->skeleton->features |= 1u << feature;
}

#endif
