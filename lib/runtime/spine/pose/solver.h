/* From a pose to each bone's world transform: the skins worn, the constraints, and the memory that they work in.
 *
 * World transforms are found on demand. A bone is stale until it is refreshed from its local values and its parent's
 * world transform. A constraint refreshes what it reads, changes its bones, and leaves their descendants stale. */
#ifndef QS_RUNTIME_SPINE_POSE_SOLVER_H
#define QS_RUNTIME_SPINE_POSE_SOLVER_H

#include "runtime/base/assert.h"
#include "runtime/spine/affine.h"
#include "runtime/spine/pose/curves.h"
#include "runtime/spine/pose/pose.h"

/* Keeping a bone's volume would scale y without bound as x shrinks. So Spine eases off below this scale of x, and
 * never scales y by more than the factor. */
#define SPINE_VOLUME_KNEE 0.7
#define SPINE_MOST_VOLUME_FACTOR 4.0

typedef struct spine_spring {
    double offset, velocity;
    double lag; /* the offset's change over the latest run of steps */
} spine_spring;

/* What a physics constraint remembers between frames. Zeroing it resets the constraint. */
typedef struct spine_motion {
    spine_spring shift[2], swing, stretch;
    point anchor, center, tip; /* the bone's origin before and after shifting, and its length as a vector */
    double leftover;           /* time not yet simulated */
    bool started;
} spine_motion;

/* Physics is kept apart from any clip or pose, and a solve advances it. */
typedef struct spine_simulation {
    spine_motion *motions; /* one for each constraint */
    double elapsed;        /* what the next solve advances it by; 0 shows it as it stands */
    bool starts_at_once;   /* the next solve notes where the bones are, even if it takes no time */
} spine_simulation;

enum { KEYED = -2 }; /* in place of a placeholder: whatever the setup and the clips say */

typedef struct spine_solver {
    const spine_skeleton *skeleton;
    const spine_rules *rules;
    spine_follow_curves *follow_curves;

    /* These depend on the skins being worn. */
    bool *active;
    bool *listed;          /* constraints that a skin names */
    int32_t *placeholders; /* the attachment that each one stands for, or NONE */
    spine_indices schedule;
    bool has_physics;
    spine_pose setup;
    affine *setup_locals;
    bool *setup_plain;

    /* The caller sets these. */
    int32_t *pinned;          /* each slot's placeholder, or NONE or KEYED */
    qs_spine_bone *overrides; /* one for each bone */
    uint32_t override_count;  /* of those with any field */

    /* These change with each pose. Constraints change `pose`; `keyed` has the bones' values from before them. */
    spine_pose pose;
    double *keyed;
    affine *worlds;           /* worlds[NONE] is the identity, which is the parent of a root */
    affine *locals;           /* the values as a map, for the bones that are plain */
    const spine_clip *mapped; /* if not NULL, `locals` differs from the setup only where this clip has keys */
    bool *plain;              /* active, inheriting everything, and untouched by constraints */
    bool *stale;              /* indexed by a bone's rank, so that a subtree is one range */
    spine_simulation *simulation;

    /* Scratch. `marks` is all false between uses. */
    uint32_t *ancestors, *permutation;
    bool *marks, *switched;
    point *path_points;
    double *path_lengths, *bone_lengths;
    struct spine_waypoint *waypoints;
} spine_solver;

/* A point of a path. */
typedef struct spine_waypoint {
    point position, tangent;
    bool after_gap; /* it is not at the same distance as the one before */
} spine_waypoint;

typedef enum spine_mixing_mode {
    MIXING_FROM_SETUP, /* the clip alone, onto the setup pose */
    MIXING_LAYER,      /* onto other clips: rotation goes the short way, and it adds its change since time 0 */
    MIXING_SLIDER      /* onto the pose being solved: it adds its change from the setup */
} spine_mixing_mode;

/* How a clip's timelines go into a pose. */
typedef struct spine_mixing {
    spine_mixing_mode mode;
    float time;
    double weight;
    const float *mask; /* a further weight for each bone, or NULL */
    bool additive;
} spine_mixing;

/* solver.c */
void qs_spine_solver_init(spine_solver *solver, const spine_skeleton *skeleton, const qs_kernels *kernels,
                          spine_allocator *from);
/* Both run the constraints and advance `simulation`. The first starts from the setup pose with a clip applied, which
 * may be NULL, and the second from a copy of any pose. */
void qs_spine_solve_clip(spine_solver *solver, const spine_clip *clip, float time, spine_simulation *simulation);
void qs_spine_solve_pose(spine_solver *solver, const spine_pose *pose, spine_simulation *simulation);

/* wear.c. To change skins, take them all off, wear any number, and then settle them. A later skin wins over an
 * earlier one, and the default skin lies under them all. */
void qs_spine_take_off_skins(spine_solver *solver);
void qs_spine_wear_skin(spine_solver *solver, uint32_t skin);
void qs_spine_settle_skins(spine_solver *solver);
bool qs_spine_is_worn(const spine_solver *solver, uint32_t constraint);
void qs_spine_pin_slot(spine_solver *solver, uint32_t slot, int32_t placeholder);

/* bones.c */
/* These bring bones' local maps into line with their values, after a clip or a mix has changed them. */
void qs_spine_map_clip(spine_solver *solver, const spine_clip *clip);
void qs_spine_map_changes(spine_solver *solver, const uint8_t *changes);
void qs_spine_refresh_ancestors(spine_solver *solver, uint32_t bone);
void qs_spine_refresh_all(spine_solver *solver);
/* After a change to a bone's values, or to its world transform, these bring the other into line. */
void qs_spine_update_world(spine_solver *solver, uint32_t bone);
void qs_spine_update_local(spine_solver *solver, uint32_t bone);
/* Turns a parent's world transform into that of a bone with these values, and returns the axes that it rotates in. */
axes qs_spine_descend(const spine_rules *rules, affine *world, const double *local);
/* The frame that a bone inherits from `parent` when it takes no rotation or reflection. */
axes qs_spine_unreflected(axes parent);

/* timelines.c */
void qs_spine_apply_clip(spine_solver *solver, spine_pose *pose, const spine_clip *clip, const spine_mixing *mixing);

/* slots.c */
void qs_spine_show(spine_solver *solver, spine_pose *pose, uint32_t slot, int32_t placeholder);
void qs_spine_defer_deform(const spine_skeleton *skeleton, spine_pose *pose, spine_deform_point at);
/* An additive mix leaves out the deform at `base`, whose key may be NONE. */
void qs_spine_deform(const spine_solver *solver, spine_pose *pose, spine_deform_point at, spine_deform_point base,
                     const spine_mixing *mixing);
void qs_spine_advance_sequence(const spine_skeleton *skeleton, spine_pose *pose, const spine_timeline *timeline,
                               uint32_t key, double time);
/* A key of NONE is the setup order. */
void qs_spine_reorder(spine_solver *solver, spine_pose *pose, const spine_timeline *timeline, int32_t key);

/* The constraints, a file each. Their bones and what they read are fresh, and some mix is not 0. Each returns whether
 * it did anything. */
bool qs_spine_solve_ik(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_transform(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_path(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_physics(spine_solver *solver, const spine_constraint *constraint);
bool qs_spine_solve_slider(spine_solver *solver, const spine_constraint *constraint);

/* ik.c: the factor for y when x is stretched by `stretch`. */
double qs_spine_y_factor(spine_y_scaling y_scaling, double stretch);
/* transform.c: one of a bone's BONE_PROPERTIES, as a constraint sees it. */
double qs_spine_read_property(const spine_solver *solver, uint32_t bone, uint32_t property, bool local,
                              const double offsets[BONE_PROPERTIES]);

/* physics.c */
/* One constraint, or with NONE all. */
void qs_spine_reset_simulation(const spine_skeleton *skeleton, spine_simulation *simulation, int32_t constraint);
/* Fires the clip's reset keys after time `from`, up to and including `to`. */
void qs_spine_fire_resets(const spine_skeleton *skeleton, spine_simulation *simulation, const spine_clip *clip,
                          float from, float to);
/* The skeleton has moved by `shift` and then turned about its origin, both as seen from where it was. */
void qs_spine_move_simulation(const spine_skeleton *skeleton, spine_simulation *simulation, point shift, double angle);

static inline double *bone_values(const spine_solver *solver, uint32_t bone)
{
    return &solver->pose.values[first_bone_value(bone)];
}

static inline const double *constraint_values(const spine_solver *solver, const spine_constraint *constraint)
{
    return &solver->pose.values[constraint->first_value];
}

static inline const affine *parent_world(const spine_solver *solver, uint32_t bone)
{
    return &solver->worlds[solver->skeleton->bones[bone].parent];
}

/* What a path constraint's slot shows, if that is a path. */
static inline const spine_attachment *shown_path(const spine_solver *solver, const spine_constraint *constraint)
{
    const spine_attachment *attachments = solver->skeleton->attachments;
    int32_t shown = solver->pose.slots[constraint->path.slot].attachment;
    return shown != NONE && attachments[shown].kind == ATTACHMENT_PATH ? &attachments[shown] : NULL;
}

static inline bool is_stale(const spine_solver *solver, uint32_t bone)
{
    return solver->stale[solver->skeleton->bones[bone].rank];
}

static inline void refresh(spine_solver *solver, uint32_t bone)
{
    if (is_stale(solver, bone))
        qs_spine_refresh_ancestors(solver, bone);
}

/* The bone and all its descendants. */
static inline void mark_stale(spine_solver *solver, uint32_t bone)
{
    const spine_bone *data = &solver->skeleton->bones[bone];
    memset(&solver->stale[data->rank], true, data->subtree);
}

/* After a constraint has changed a bone's world transform. Recovering the local values takes two arctangents, so it is
 * left out where nothing will read them. */
static inline void note_world_change(spine_solver *solver, const spine_constraint *constraint, uint32_t bone)
{
    if (constraint->recovers_locals || !solver->active[bone])
        qs_spine_update_local(solver, bone);
}

/* Skins one vertex. `weights` come from current_weights. */
static inline point world_vertex(const affine *worlds, const qs_mesh *geometry, const qs_weight *weights,
                                 uint32_t vertex)
{
    point sum = { 0, 0 };
    for (uint32_t i = geometry->weight_starts[vertex], end = geometry->weight_starts[vertex + 1]; i < end; i++) {
        point local = { weights[i].position.x, weights[i].position.y };
        sum += to_world(&worlds[geometry->weight_joints[i]], local) * (double)weights[i].weight;
    }
    return sum;
}

#endif
