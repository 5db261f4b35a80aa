/* The state behind a Spine instance: a solver, where its physics has got to, and what the pose yields. */
#ifndef QS_SPINE_POSE_ANIMATOR_H
#define QS_SPINE_POSE_ANIMATOR_H

#include "model/instance.h"
#include "spine/pose/solver.h"

typedef struct spine_state {
    spine_solver solver;

    /* The run that the solver's physics belongs to, and how many of its steps have been taken. */
    const spine_clip *clip;
    bool loops;
    uint64_t steps;

    float *maps; /* the world transforms, as qs_planar_to_transforms takes them */
    qs_draw *draws;
    qs_spine_shape *shapes;
    uint32_t shape_count;

    /* What the draws were last listed from. They stand while that does, unless they have tints or outlines. */
    spine_slot_state *listed_slots;
    uint32_t *listed_order;
    bool list_stands;
} spine_state;

extern const qs_animator qs_spine_animator;

/* Lists the draws and the shapes of the solver's pose. */
void qs_spine_list_draws(qs_instance *instance);

/* Of the box round the setup pose's vertices, or else round its bones; failing that, 1. */
bool qs_spine_measure(qs_loader *loader, const spine_skeleton *skeleton, float *diagonal);

#endif
