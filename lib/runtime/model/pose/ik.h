/* Inverse kinematics on local poses, and what the player's solver for planar models shares with it. */
#ifndef QS_RUNTIME_MODEL_POSE_IK_H
#define QS_RUNTIME_MODEL_POSE_IK_H

#include "qskin/ik.h"
#include "runtime/math/vector.h"
#include "runtime/model/model.h"

enum { QS_MODEL_SPACE = -1 }; /* in place of a joint, as it is the parent of a root */

/* ik_options.c */

bool qs_check_joint(const qs_model *model, int32_t joint, qs_error *err);
/* Refuses one that is not finite, brings a far one within range, and drops z in a planar model. */
bool qs_read_point(const qs_model *model, qs_vec3 *point, const char *name, qs_error *err);
/* Normalises it, and for zero takes the format's. */
bool qs_read_up(const qs_model *model, qs_vec3 *up, qs_error *err);
bool qs_read_reach(const qs_model *model, const qs_reach_opts *given, qs_reach_opts *reach, qs_error *err);
/* Leaves `forward` and `up` of unit length and at right angles. */
bool qs_read_look(const qs_model *model, const qs_look_opts *given, qs_look_opts *look, qs_error *err);

/* ik.c. A joint whose space has collapsed is left as it is. */

void qs_solve_reach(const qs_model *model, const qs_pose *pose, const qs_reach_opts *reach);
void qs_solve_look(const qs_model *model, const qs_pose *pose, const qs_look_opts *look);

/* A limb, seen from its upper joint. */
typedef struct qs_limb {
    qs_vec3 bone, span; /* where the lower joint and the end are */
    qs_vec3 target, pole;
    bool has_pole;
} qs_limb;

/* The direction in which the upper bone must point. */
qs_vec3 qs_limb_aim(const qs_limb *given);

#endif
