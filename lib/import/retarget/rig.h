/* A skeleton, studied so that motion can be taken from it or given to it. docs/retargeting.md has the method.
 *
 * A frame is a rotation from the body's own axes, in which x points to its left, y up and z to its front. A limb's
 * frame has its bone along -y, as if it hung down. Two rigs are in the same pose when their frames are equal. */
#ifndef QS_IMPORT_RETARGET_RIG_H
#define QS_IMPORT_RETARGET_RIG_H

#include <string.h>

#include "import/retarget/notes.h"
#include "import/retarget/words.h"
#include "runtime/math/vector.h"
#include "runtime/model/model.h"

#define QS_LEFTWARD ((qs_vec3){ 1, 0, 0 })
#define QS_UPWARD ((qs_vec3){ 0, 1, 0 })
#define QS_FORWARD ((qs_vec3){ 0, 0, 1 })
#define QS_DEGREE ((float)M_PI / 180)

typedef struct qs_rig_joint {
    int32_t parent;
    uint32_t depth;
    qs_words words;
    bool skinned;  /* it has weights in a mesh that other joints move too */
    bool carries;  /* it or a descendant has weights */
    bool moves;    /* it or a descendant has keys */
    bool slides;   /* its translation has keys */
    bool marked;   /* by the latest qs_mark_descendants */
    qs_quat frame; /* in the joint's own axes */
} qs_rig_joint;

/* A joint of the trunk, and how far up that it is: from 0 at the hips to 1 at the shoulders, then from QS_NECK_BASE
 * for the chest to QS_NECK_TOP for the head. */
typedef struct qs_trunk_joint {
    int32_t joint;
    float share;
} qs_trunk_joint;

enum { QS_NECK_BASE = 2, QS_NECK_TOP = 3 };

typedef struct qs_rig {
    const qs_model *model;
    const qs_rig_notes *notes; /* may be NULL */
    qs_rig_joint *joints;
    int32_t count;
    qs_transform *locals, *rest; /* the rest pose, on the parents and in model space */
    qs_transform *neutral;       /* standing straight, in a space of its own */
    int32_t roles[QS_ROLES];     /* the joint with each, or -1 */
    const char *fault;           /* why it is not a humanoid; the rest is set only if this is NULL */

    int32_t carrier;       /* its translation moves the whole body */
    int32_t pelvis, chest; /* the joints that the legs and the arms turn with */
    qs_trunk_joint *trunk; /* from the carrier to the head */
    uint32_t trunk_count;
    bool has_neutral;   /* otherwise its frames were learnt from its clips */
    qs_quat axes;       /* the body's frame in model space */
    float leg;          /* a thigh and a shin */
    float ankle_height; /* along the body's up, when it stands */
} qs_rig;

/* roles.c */
/* Reads the skeleton into the loader's result arena, and finds the roles by its notes or its names. */
bool qs_rig_open(qs_loader *loader, const qs_model *model, const qs_rig_notes *notes, qs_rig *rig);
/* Fills the roles that are vacant, searching on from those that are known. */
void qs_find_roles_by_name(qs_rig *rig);
/* The role of a joint that every humanoid has and this rig lacks, or -1. */
int qs_missing_role(const qs_rig *rig);
/* Marks a joint's descendants, or with -1 all joints. */
void qs_mark_descendants(const qs_rig *rig, int32_t joint);
/* Each takes a joint for its own ancestor. */
int32_t qs_common_ancestor(const qs_rig *rig, int32_t a, int32_t b);
bool qs_is_ancestor(const qs_rig *rig, int32_t ancestor, int32_t joint);

/* body.c */
/* Finds the trunk and the frames, or sets `fault`. `player` is an instance of a source of clips, and otherwise NULL. */
bool qs_rig_study(qs_loader *loader, qs_rig *rig, qs_instance *player);

/* frames.c */
/* The frame with `up` for its y, and with its z as near to `front` as that allows. */
qs_quat qs_frame_of(qs_vec3 up, qs_vec3 front);
/* The same with each axis moved to the nearest of the space's own. */
qs_quat qs_snap_frame(qs_quat frame);
/* A frame after the shortest turn that brings one of its axes to a direction. */
qs_quat qs_aim_frame(qs_quat frame, qs_vec3 axis, qs_vec3 direction);
/* Each sets frames from the neutral pose: all, for a body with those axes; and the hand's and fingers' of a side. */
void qs_set_frames(qs_rig *rig, qs_quat body);
void qs_set_hand_frames(qs_rig *rig, int side);
/* From a joint towards the next of its limb, in the neutral pose. */
qs_vec3 qs_neutral_bone(const qs_rig *rig, int role);

/* learn.c */
/* Corrects the frames, the axes and the ankles' height of a source by watching its clips, or sets `fault`. */
bool qs_learn_from_clips(qs_loader *loader, qs_rig *rig, qs_instance *player);

/* The rest pose of motion capture is never a frame of its clip, but it is only a diagram of the skeleton. */
static inline bool qs_is_capture(const qs_rig *rig)
{
    return strcmp(rig->model->info.format, "bvh") == 0;
}

/* The body's frame by the custom of a model's format. MD5 has z up, and faces +x. */
static inline qs_quat qs_axes_of(const qs_model *model)
{
    qs_vec3 x = { 1, 0, 0 }, y = { 0, 1, 0 }, z = { 0, 0, model->info.flags & QS_MODEL_FACES_BACK ? -1 : 1 };
    return model->info.flags & QS_MODEL_Y_UP ? qs_frame_of(y, z) : qs_frame_of(z, x);
}

static inline qs_vec3 qs_between(qs_vec3 a, qs_vec3 b)
{
    return qs_scale(qs_add(a, b), 0.5f);
}

static inline float qs_cosine(qs_vec3 a, qs_vec3 b)
{
    return qs_dot(qs_normalize(a), qs_normalize(b));
}

/* From one joint of a pose to another. */
static inline qs_vec3 qs_span(const qs_transform *pose, int32_t from, int32_t to)
{
    return qs_subtract(pose[to].translation, pose[from].translation);
}

/* Midway between the left and the right joint with a role. */
static inline qs_vec3 qs_middle(const qs_rig *rig, const qs_transform *pose, int role)
{
    return qs_between(pose[rig->roles[role]].translation, pose[rig->roles[QS_RIGHT + role]].translation);
}

/* From the right joint with a role to the left. */
static inline qs_vec3 qs_across(const qs_rig *rig, const qs_transform *pose, int role)
{
    return qs_span(pose, rig->roles[QS_RIGHT + role], rig->roles[role]);
}

#endif
