/* A Spine skeleton of any version, in the one form that import/spine writes and pose/ evaluates.
 *
 * Every number that a clip can key has a place in one array of values: first each bone's, then each slot's, then each
 * constraint's. Each owner has eight places, some of them unused, and the enums below name them. */
#ifndef QS_RUNTIME_SPINE_SKELETON_H
#define QS_RUNTIME_SPINE_SKELETON_H

#include "qskin/spine.h"
#include "runtime/base/names.h"
#include "runtime/spine/rules.h"

enum { NONE = -1, OWNER_VALUES = 8, MAX_CHANNELS = 7 };

/* The first six are the properties that constraints read and write, in the order of a transform constraint's mixes. */
enum { BONE_ROTATION, BONE_X, BONE_Y, BONE_SCALE_X, BONE_SCALE_Y, BONE_SHEAR_Y, BONE_SHEAR_X, BONE_INHERIT };
enum { BONE_PROPERTIES = BONE_SHEAR_X, BONE_VALUES = OWNER_VALUES };
enum { SLOT_LIGHT = 0, SLOT_ALPHA = 3, SLOT_DARK = 4 };
enum { IK_MIX, IK_SOFTNESS, IK_BEND_POSITIVE, IK_COMPRESS, IK_STRETCH };
enum { PATH_MIX_ROTATE, PATH_MIX_X, PATH_MIX_Y, PATH_POSITION, PATH_SPACING };
enum { PHYSICS_INERTIA, PHYSICS_STRENGTH, PHYSICS_DAMPING, PHYSICS_MASS, PHYSICS_WIND, PHYSICS_GRAVITY, PHYSICS_MIX };
enum { SLIDER_TIME, SLIDER_MIX };

enum {
    INHERIT_NORMAL,
    INHERIT_ONLY_TRANSLATION,
    INHERIT_NO_ROTATION_OR_REFLECTION,
    INHERIT_NO_SCALE,
    INHERIT_NO_SCALE_OR_REFLECTION
};

typedef enum spine_feature {
    FEATURE_REGIONS,
    FEATURE_MESHES,
    FEATURE_WEIGHTS,
    FEATURE_LINKED_MESHES,
    FEATURE_DEFORM,
    FEATURE_SEQUENCES,
    FEATURE_CLIPPING,
    FEATURE_BOUNDING_BOXES,
    FEATURE_POINTS,
    FEATURE_SKINS,
    FEATURE_INHERIT_MODES,
    FEATURE_BLEND_MODES,
    FEATURE_TWO_COLOR,
    FEATURE_DRAW_ORDER,
    FEATURE_EVENTS,
    FEATURE_IK, /* this and the rest are in the order of spine_constraint_kind */
    FEATURE_TRANSFORM,
    FEATURE_PATH,
    FEATURE_PHYSICS,
    FEATURE_SLIDERS,
    FEATURE_COUNT
} spine_feature;

typedef struct spine_indices {
    uint32_t *items;
    uint32_t count;
} spine_indices;

typedef struct spine_bone {
    const char *name;
    double length;
    int32_t parent;
    uint32_t rank, subtree; /* in depth-first order, it and its descendants are the `subtree` bones from `rank` on */
    bool needs_skin;
} spine_bone;

/* Slots and keys name an attachment by a key, whose meaning depends on the skin. A placeholder stands for a slot and
 * a key together: it is the index of the first attachment, of any skin, that has both. */
typedef struct spine_slot {
    const char *name;
    uint32_t bone;
    int32_t placeholder, blend;
    bool has_dark, has_tint_keys;
    qs_names keys;                /* of its attachments in all skins, with their placeholders */
    size_t first_deformed_weight; /* in a pose */
    /* The most that any of its attachments needs. */
    uint32_t max_vertices, max_deformed_weights, max_outline_points, max_region_bytes;
} spine_slot;

typedef enum spine_attachment_kind {
    ATTACHMENT_REGION,
    ATTACHMENT_MESH,
    ATTACHMENT_PATH,
    ATTACHMENT_CLIPPING,
    ATTACHMENT_BOUNDING_BOX,
    ATTACHMENT_POINT
} spine_attachment_kind;

enum { MAX_SEQUENCE_DIGITS = 32 };

typedef struct spine_sequence {
    uint32_t count; /* 0 for an attachment that has none */
    uint32_t start, digits, setup;
} spine_sequence;

typedef struct spine_attachment {
    spine_attachment_kind kind;
    const char *key;
    uint32_t slot, placeholder;
    qs_mesh geometry; /* of every kind; only regions and meshes have UVs and triangles */
    bool weighted, has_deform_keys;
    int32_t leader;        /* the attachment whose deform and sequence keys it follows: itself, unless it is linked */
    int32_t next_follower; /* from a leader, a list of its followers in other slots */
    int32_t first_follower;

    uint32_t mesh_index; /* regions and meshes */
    const char *region;
    float color[4];
    spine_sequence sequence;

    const float *lengths; /* paths: up to the end of each curve */
    uint32_t curve_count;
    bool closed, constant_speed;

    int32_t end_slot; /* clipping */
    bool inverse;

    double rotation; /* points */
} spine_attachment;

typedef enum spine_constraint_kind {
    CONSTRAINT_IK,
    CONSTRAINT_TRANSFORM,
    CONSTRAINT_PATH,
    CONSTRAINT_PHYSICS,
    CONSTRAINT_SLIDER,
    CONSTRAINT_KINDS
} spine_constraint_kind;

typedef struct spine_skin {
    const char *name;
    uint32_t first_attachment, attachment_count;
    spine_indices bones, constraints[CONSTRAINT_KINDS];
} spine_skin;

/* What stretching along x does to y. */
typedef enum spine_y_scaling { Y_KEPT, Y_UNIFORM, Y_KEEPS_VOLUME } spine_y_scaling;

/* Sets property `to` from property `from`. */
typedef struct spine_mapping {
    uint32_t from, to;
    double from_offset, to_offset, scale, max;
} spine_mapping;

typedef struct spine_transform {
    const spine_mapping *mappings;
    uint32_t mapping_count;
    double offsets[BONE_PROPERTIES];
    bool local_source, local_target, additive, clamp;
} spine_transform;

typedef enum spine_spacing { SPACING_LENGTH, SPACING_FIXED, SPACING_PERCENT, SPACING_PROPORTIONAL } spine_spacing;
typedef enum spine_rotate_mode { ROTATE_TANGENT, ROTATE_CHAIN, ROTATE_CHAIN_SCALE } spine_rotate_mode;

typedef struct spine_path {
    uint32_t slot;
    bool percent_position;
    spine_spacing spacing;
    spine_rotate_mode rotate_mode;
    double rotation;
} spine_path;

typedef struct spine_physics {
    double x, y, rotate, scale_x, shear_x; /* how much of each offset applies */
    double limit, step;
    uint32_t globals; /* a bit for each of its values that the keys for all constraints drive */
    spine_y_scaling y_scaling;
} spine_physics;

typedef struct spine_slider {
    uint32_t clip;
    spine_mapping time; /* from a property of the target, if it has one */
    bool additive, loop, local;
} spine_slider;

typedef struct spine_constraint {
    spine_constraint_kind kind;
    int32_t target; /* the bone that it reads, which must be active: for a path, its slot's; NONE for some sliders */
    spine_indices bones;
    uint32_t first_value;
    bool needs_skin;
    bool recovers_locals; /* a later constraint may read its bones' local values, or make those bones stale */
    union {
        spine_y_scaling ik_y_scaling;
        spine_transform transform;
        spine_path path;
        spine_physics physics;
        spine_slider slider;
    };
} spine_constraint;

typedef struct spine_skeleton {
    spine_rules rules;
    uint32_t features; /* a bit for each spine_feature */
    double reference_scale, max_seconds;
    uint32_t bone_count, slot_count, attachment_count, skin_count, constraint_count, clip_count, value_count;
    int32_t default_skin;
    spine_bone *bones;
    spine_slot *slots;
    qs_names slot_names, skin_names;
    spine_attachment *attachments;
    spine_skin *skins;
    spine_constraint *constraints;
    spine_indices schedule;             /* the constraints that run, in order */
    spine_indices drawn;                /* the attachment behind each of the model's meshes */
    spine_indices tintable, deformable; /* the slots that have such keys in any clip, in order */
    struct spine_clip *clips;
    double *setup;
    size_t deformed_weight_count;
    uint32_t max_path_vertices, max_path_bones;
    bool skips_bones;        /* some constraint has a bone and its descendant, but not that one's parent */
    bool has_unscaled_bones; /* some bone may be in one of the two modes that inherit no scale */
} spine_skeleton;

static inline uint32_t first_bone_value(uint32_t bone)
{
    return bone * BONE_VALUES;
}

static inline uint32_t first_slot_value(const spine_skeleton *skeleton, uint32_t slot)
{
    return (skeleton->bone_count + slot) * OWNER_VALUES;
}

static inline uint32_t first_constraint_value(const spine_skeleton *skeleton, uint32_t constraint)
{
    return (skeleton->bone_count + skeleton->slot_count + constraint) * OWNER_VALUES;
}

static inline bool inherits_scale(int inherit)
{
    return inherit != INHERIT_NO_SCALE && inherit != INHERIT_NO_SCALE_OR_REFLECTION;
}

static inline bool is_drawn(const spine_attachment *attachment)
{
    return attachment->kind == ATTACHMENT_REGION || attachment->kind == ATTACHMENT_MESH;
}

#endif
