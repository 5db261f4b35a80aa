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
    uint32_t flags;            /* QS_REACH_* bits */
    int32_t upper, lower, end; /* such as hip, knee and ankle: each under the one before, if not directly */
    float weight;              /* from 0 to 1 */
    qs_vec3 target, pole;      /* two points */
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
    /* The most that it turns from the given pose, sideways and up or down. In a planar model all is pitch. */
    float max_yaw, max_pitch;
    /* The way that the joint looks in the rest pose. Zero takes the format's: z and y for glTF, x and z for MD5. */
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
