/* The state behind a Spine instance: a solver, its physics, and what a pose yields. */
#ifndef QS_RUNTIME_SPINE_POSE_ANIMATOR_H
#define QS_RUNTIME_SPINE_POSE_ANIMATOR_H

#include "runtime/model/instance.h"
#include "runtime/spine/pose/solver.h"

/* qs_instance_pose's physics: the run that it belongs to, and how many of its steps have been taken. */
typedef struct spine_replay {
    spine_simulation simulation;
    const spine_clip *clip;
    bool loops;
    uint64_t steps;
} spine_replay;

/* A slot's colours as the caller has set them. */
typedef struct spine_tint {
    float light[4], dark[3];
    bool has_light, has_dark;
} spine_tint;

/* The draws and the shapes. While the slots and their order stay the same, only colours and outlines are renewed. */
typedef struct spine_draw_list {
    qs_draw *draws;
    qs_spine_shape *shapes;
    uint32_t shape_count;
    spine_tint *tints;
    struct spine_slot_output {
        float *outline;
        char *region;
        int32_t draw; /* or NONE */
    } * outputs;
    spine_indices outlined; /* the slots of the shapes, and of the clipping polygons in force */

    /* The pose that the list was made from. */
    spine_slot_state *slots; /* followed by their order, as in a pose */
    bool tinted;
    bool is_current; /* false once the skins have changed */
} spine_draw_list;

enum { MAP_FLOATS = 6 };

typedef struct spine_state {
    spine_solver solver;
    spine_replay replay;
    spine_simulation live; /* the physics of mixed poses, which outlives their clips */
    float *maps;           /* the world transforms, as the from_planar kernel takes them */
    spine_draw_list list;
} spine_state;

extern const qs_animator qs_spine_animator;

/* animator.c: call this once the solver has put on its new skins. */
void qs_spine_finish_dressing(qs_instance *instance);

/* replay.c: solves a clip at a time, with the physics that has run since time 0. */
bool qs_spine_replay(spine_solver *solver, spine_replay *replay, const spine_clip *clip, double time, uint32_t flags,
                     qs_error *err);

/* draws.c */
void qs_spine_list_init(spine_draw_list *list, const spine_skeleton *skeleton, spine_allocator *from);
void qs_spine_list_draws(qs_instance *instance);
/* After a change to the slot's entry in `tints`. */
void qs_spine_tint_draw(spine_state *state, uint32_t slot);

/* joints.c */
/* Stores the solver's bones as joints. Any that has run out of range collapses, so that the pose stays finite, and is
 * an error. */
bool qs_spine_store_joints(qs_instance *instance, qs_error *err);
/* Of the box round the setup pose's vertices, or else round its bones; failing that, 1. */
bool qs_spine_measure(qs_loader *loader, const spine_skeleton *skeleton, float *diagonal);

#endif
