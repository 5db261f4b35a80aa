/* How the versions of Spine differ. Readers and solvers ask these rules what to do, and never which version it is.
 * Every flag is false in the newest version, so each names something that an older one does. */
#ifndef QS_RUNTIME_SPINE_RULES_H
#define QS_RUNTIME_SPINE_RULES_H

#include <stdbool.h>

#define SPINE_VERSIONS "3.6 to 4.3"

/* How an exact world matrix is turned back into local values. Only the first gets the same matrix back. */
typedef enum spine_shear_rule { SHEAR_EXACT, SHEAR_FROM_DOT, SHEAR_FROM_NEGATED_DOT } spine_shear_rule;

/* Which frame those local values are taken in. */
typedef enum spine_frame_rule {
    FRAME_EXACT,         /* the one that the bone's inherit mode gives it */
    FRAME_PARENT,        /* the parent's, whatever the mode */
    FRAME_KEYED_ROTATION /* the mode's, but by the rotation that the clip gave the bone, or by none */
} spine_frame_rule;

typedef struct spine_rules {
    unsigned major, minor;

    /* Spelling. */
    bool old_field_names;      /* "angle", "rotateMix" and the like; a clip may have "paths" for "path" */
    bool unit_curves;          /* one bezier for all of a key's channels, from (0, 0) to (1, 1) */
    bool inherit_is_transform; /* a bone's inherit mode is its "transform" */
    bool deform_section;       /* a clip has "deform" for "attachments", and a linked mesh for "timelines" */
    bool links_by_parent;      /* a linked mesh has only "parent", and no "source" or "slot" */
    bool lists_by_kind;        /* a list for each kind of constraint, whose members have an "order" and a "target" */
    bool physics_list;         /* physics is among those lists */
    bool uniform_flag;         /* a stretch has only "uniform", and no "scaleY" */

    /* Keys and bones. */
    bool keys_turn_short_way;
    bool refresh_forgets_constraints; /* a bone that goes stale returns to what the clip gave it */
    bool idle_constraints_mark_stale; /* even one that did nothing makes its bones' descendants stale */
    bool flat_rotation_mirrored;      /* a bone with no x axis gets the rotation 90 - y, not y - 90 */
    spine_shear_rule shear;
    spine_frame_rule frame;

    /* IK. */
    bool aim_ignores_inherit;   /* one bone is solved as if it inherited everything */
    bool limb_ignores_inherit;  /* two bones are, where otherwise nothing would happen */
    bool limb_clears_shear;     /* of the upper bone */
    bool limb_stretches_x_only; /* "uniform" is ignored, and the lower bone keeps its y */

    /* Transform constraints. */
    bool copies_properties; /* each drives itself: there are no mappings */
    bool local_turns_short_way;
    bool local_ignores_shear;
    bool local_scale_divides;      /* by the bone's own scale */
    bool world_scale_needs_mix;    /* a negative mix does nothing */
    bool world_shear_offset_apart; /* it is mirrored with the source, and added after wrapping */

    /* Path constraints. */
    bool gaps_scale_by_mode;    /* by the bone's scale exactly for "length" spacing or "chainScale" */
    bool dots_have_no_gap;      /* bones of no length, except for "percent" spacing without "chainScale" */
    bool fixed_position_scales; /* with the path's length */

    /* Physics. */
    bool shows_last_step; /* and not a point between the last two */

    /* Numbers. */
    double least_length, least_squared_length; /* up to these, an axis or a difference counts as zero */
    double first_parameter;                    /* what a path's bezier parameter of 0 is taken as */
    double default_inertia, default_damping, default_keyed_mix; /* of physics */
} spine_rules;

/* NULL for a version that is not read; `*too_old` then says on which side it lies. */
const spine_rules *qs_spine_rules_for(unsigned long major, unsigned long minor, bool *too_old);

#endif
