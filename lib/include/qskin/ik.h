/* Inverse kinematics, as jobs that come between qs_blend and qs_compose. Each changes rotations in the caller's local
 * pose, and composes only the joints above those. Like the jobs of pose.h they neither allocate nor keep state, and
 * need a model with QS_MODEL_LOCAL_POSES. Points and directions are in model space. */
#ifndef QSKIN_IK_H
#define QSKIN_IK_H

#include "pose.h"

enum {
    QS_REACH_POLE = 1,    /* bend toward `pole`, instead of the way that the limb already bends */
    QS_REACH_KEEP_END = 2 /* the end joint keeps its orientation in model space, as a planted foot does */
};

typedef struct qs_reach_opts {
    uint32_t size;
    uint32_t flags; /* QS_REACH_* bits */
    /* Three joints such as hip, knee and ankle. Each is a descendant of the one before, but need not be its child. */
    int32_t upper, lower, end;
    float weight;         /* from 0 to 1 */
    qs_vec3 target, pole; /* points in model space */
} qs_reach_opts;

#define QS_REACH_DEFAULTS                                                                                              \
    {                                                                                                                  \
        sizeof(qs_reach_opts), 0, -1, -1, -1, 1, { 0, 0, 0 },                                                          \
        {                                                                                                              \
            0, 0, 0                                                                                                    \
        }                                                                                                              \
    }

/* Two-bone IK: turns `upper` and `lower` to bring `end` as near to the target as it can go. */
QS_API bool qs_pose_reach(const qs_model *model, const qs_pose *pose, const qs_reach_opts *reach, qs_error *err);

typedef struct qs_look_opts {
    uint32_t size;
    int32_t joint;
    float weight; /* from 0 to 1 */
    /* The most that the joint turns from the given pose, sideways and up or down. In a planar model every turn counts
     * as pitch. */
    float max_yaw, max_pitch;
    /* The joint's forward and up directions in the rest pose. Zero vectors take the format's own: z and y for glTF, and
     * x and z for MD5. */
    qs_vec3 forward, up;
    qs_vec3 target;
} qs_look_opts;

#define QS_LOOK_DEFAULTS                                                                                               \
    {                                                                                                                  \
        sizeof(qs_look_opts), -1, 1, 3.1415927f, 3.1415927f, { 0, 0, 0 }, { 0, 0, 0 },                                 \
        {                                                                                                              \
            0, 0, 0                                                                                                    \
        }                                                                                                              \
    }

/* Turns a joint toward the target, without rolling it. */
QS_API bool qs_pose_look(const qs_model *model, const qs_pose *pose, const qs_look_opts *look, qs_error *err);

#endif
