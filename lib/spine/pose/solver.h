/* Everything about a skeleton that changes as it is posed. */
#ifndef QS_SPINE_POSE_SOLVER_H
#define QS_SPINE_POSE_SOLVER_H

#include "base/arena.h"
#include "spine/affine.h"
#include "spine/clip.h"

typedef struct spine_slot_state {
    int32_t attachment;
    int32_t frame;    /* of a sequence; NONE for its setup frame */
    int32_t deformed; /* a flag, as wide as the rest so that states compare as bytes */
} spine_slot_state;

/* Room for what a slot's attachment yields. */
typedef struct spine_slot_buffers {
    qs_weight *weights; /* in force while the slot is deformed */
    float *outline;
    char *region;
} spine_slot_buffers;

typedef struct spine_spring {
    double offset, velocity;
    double lag; /* the offset's change over the latest run of steps */
} spine_spring;

/* A physics constraint's memory. All zero is freshly reset. */
typedef struct spine_motion {
    spine_spring shift[2], swing, stretch;
    point anchor, center, tip; /* the bone's origin before and after shifting, and its length as a vector */
    double bank;               /* time not yet simulated */
    bool started;
} spine_motion;

typedef struct spine_solver {
    const spine_skeleton *skeleton;
    const spine_rules *rules;

    /* By the skin. */
    bool *active;
    affine *setup_locals;
    bool *setup_plain;
    bool *listed; /* constraints that the skin names */
    int32_t *placeholders;
    spine_slot_state *setup_slots;
    uint32_t *setup_order;
    spine_indices schedule;
    bool has_physics;

    /* By the pose. Constraints change `values`; `keyed` has the bones' as the clip left them. */
    const spine_clip *clip;
    double *values, *keyed;
    bool tinted;    /* some slot's values are not those of the setup */
    affine *worlds; /* worlds[NONE] is the identity, which is the parent of a root */
    affine *locals; /* the values as a map, for the bones that are plain */
    bool *plain;    /* active, inheriting everything, and untouched by constraints */
    bool *stale;    /* by rank: the world transform is out of date */
    spine_slot_state *slots;
    spine_slot_buffers *buffers;
    uint32_t *order; /* the slots, back to front */

    spine_motion *motions; /* one for each constraint */
    double elapsed;        /* what this pose advances the physics by; 0 applies it as it stands */

    /* Scratch. */
    uint32_t *lineage, *permutation;
    bool *marks;
    point *path_points;
    double *path_lengths, *bone_lengths;
} spine_solver;

/* The clip's timelines are mixed into the pose as it is. */
typedef struct spine_mixing {
    double mix;
    float time;
    bool additive;
    bool from_setup; /* the clip is the one being played, not a slider's */
} spine_mixing;

/* solver.c */
bool qs_spine_solver_init(spine_solver *solver, const spine_skeleton *skeleton, qs_arena *arena, qs_error *err);
void qs_spine_solver_set_skin(spine_solver *solver, int32_t skin);
/* The setup pose, then the clip unless it is NULL, then the constraints. */
void qs_spine_solver_pose(spine_solver *solver, const spine_clip *clip, float time);

/* bones.c */
/* Brings bones' local maps into line with their values, after a clip has changed them. */
void qs_spine_map_locals(spine_solver *solver, spine_indices shifted, spine_indices shaped);
void qs_spine_refresh_lineage(spine_solver *solver, uint32_t bone);
void qs_spine_refresh_all(spine_solver *solver);
/* After a change to a bone's values, or to its world transform, these bring the other into line. */
void qs_spine_update_world(spine_solver *solver, uint32_t bone);
void qs_spine_update_local(spine_solver *solver, uint32_t bone);
/* The frame that a bone inherits from `parent` when it takes no rotation or reflection. */
axes qs_spine_unreflected(axes parent);

/* timelines.c */
void qs_spine_apply_clip(spine_solver *solver, const spine_clip *clip, const spine_mixing *mixing);
/* The last key at or before a time, or NONE. */
int32_t qs_spine_key_at(const spine_timeline *timeline, float time);

/* slots.c */
void qs_spine_show(spine_solver *solver, uint32_t slot, int32_t placeholder);
/* `fraction` is of the way to the next key. */
void qs_spine_deform(spine_solver *solver, const spine_timeline *timeline, uint32_t key, double fraction,
                     const spine_mixing *mixing);
void qs_spine_advance_sequence(spine_solver *solver, const spine_timeline *timeline, uint32_t key, double time);
/* A key of NONE is the setup order. */
void qs_spine_reorder(spine_solver *solver, const spine_timeline *timeline, int32_t key);
/* Of the attachment that the slot shows. */
point qs_spine_world_vertex(const spine_solver *solver, uint32_t slot, uint32_t vertex);

/* The constraints, a file each. Each returns whether it did anything. */
bool qs_spine_solve_ik(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_transform(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_path(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_physics(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_slider(spine_solver *solver, const spine_constraint *constraint);

/* ik.c: the factor for y when x is stretched by `stretch`. */
double qs_spine_y_scaling_factor(spine_y_scaling y_scaling, double stretch);
/* transform.c: one of a bone's BONE_PROPERTIES, as a constraint sees it. */
double qs_spine_read_property(const spine_solver *solver, uint32_t bone, uint32_t property, bool local,
                              const double offsets[BONE_PROPERTIES]);
/* physics.c: resets one constraint, or with NONE all. */
void qs_spine_reset_physics(spine_solver *solver, int32_t constraint);

static inline double *bone_values(const spine_solver *solver, uint32_t bone)
{
    return &solver->values[first_bone_value(bone)];
}

static inline const double *constraint_values(const spine_solver *solver, const spine_constraint *constraint)
{
    return &solver->values[constraint->first_value];
}

static inline const affine *parent_world(const spine_solver *solver, uint32_t bone)
{
    return &solver->worlds[solver->skeleton->bones[bone].parent];
}

/* Of `shown`, the attachment that its slot shows. */
static inline const qs_weight *current_weights(const spine_solver *solver, const spine_attachment *shown)
{
    return solver->slots[shown->slot].deformed ? solver->buffers[shown->slot].weights : shown->geometry.weights;
}

static inline void refresh(spine_solver *solver, uint32_t bone)
{
    if (solver->stale[solver->skeleton->bones[bone].rank])
        qs_spine_refresh_lineage(solver, bone);
}

/* The bone and all its descendants. */
static inline void mark_stale(spine_solver *solver, uint32_t bone)
{
    const spine_bone *data = &solver->skeleton->bones[bone];
    memset(&solver->stale[data->rank], true, data->subtree);
}

#endif
