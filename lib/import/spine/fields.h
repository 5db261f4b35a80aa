/* The members of a key, or of a constraint's setup, that hold keyable values. No code beyond these tables knows
 * how each version spells them. */
#ifndef QS_IMPORT_SPINE_FIELDS_H
#define QS_IMPORT_SPINE_FIELDS_H

#include "import/spine/json.h"

typedef enum spine_field_type {
    FIELD_NUMBER,
    FIELD_ECHO, /* a number that defaults to the one before it */
    FIELD_RGB,
    FIELD_RGBA,
    FIELD_FLAG, /* this and the next are switches, which come after the fields that have curves */
    FIELD_INHERIT
} spine_field_type;

typedef struct spine_field {
    const char *name;
    uint8_t place; /* among its owner's values */
    double fallback;
    spine_field_type type;
    const char *old_name; /* up to 3.8, where it differs */
} spine_field;

/* One kind of timeline. */
typedef struct spine_layout {
    const char *name;
    spine_effect effect;
    spine_field fields[MAX_CHANNELS]; /* up to the first without a name */
} spine_layout;

/* Lists end in a layout without a name. */
extern const spine_layout qs_spine_bone_layouts[], qs_spine_slot_layouts[], qs_spine_path_layouts[];
extern const spine_layout qs_spine_physics_layouts[], qs_spine_slider_layouts[];
extern const spine_layout qs_spine_ik_layout, qs_spine_transform_layout, qs_spine_mapped_transform_layout;
extern const char *const qs_spine_inherit_modes[];

/* The layout that a member's name picks; NULL, with a complaint, if there is none. */
const spine_layout *qs_spine_find_layout(spine_reader *reader, const cJSON *node, const spine_layout *layouts);
/* Writes each field to its place in `values`. */
void qs_spine_read_fields(spine_reader *reader, const cJSON *object, const spine_layout *layout, double *values);

#endif
