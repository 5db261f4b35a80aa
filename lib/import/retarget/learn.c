/* What a source's clips show that its rest pose may not: which way is up, where the floor is and, if it has no neutral
 * pose, how its joints bend. */
#include <float.h>

#include "import/retarget/rig.h"

/* An ankle within this many legs of its lowest counts as standing. */
#define STANDING 0.04f
#define LINED_UP (25 * QS_DEGREE)
#define MOST_SPLAY (15 * QS_DEGREE)
/* From ankle to toe, flat feet slope down by 0 to 46 degrees, and the two of one rig alike. */
#define USUAL_SLOPE (23 * QS_DEGREE)
#define UNLIKE_SLOPES (15 * QS_DEGREE)

/* A walk through poses spread over the clips. */
typedef struct tour {
    qs_instance *player;
    uint32_t clip, step;
} tour;

static const qs_transform *next_pose(tour *t)
{
    enum { POSES_A_SECOND = 20, FEWEST = 16, MOST = 400, MOST_CLIPS = 32 };
    const qs_model *model = qs_instance_model(t->player);
    for (const qs_clip *clip; (clip = qs_model_clip(model, t->clip));
         t->clip += 1 + model->info.clip_count / MOST_CLIPS, t->step = 0) {
        double steps = floor(fmin(FEWEST + clip->duration * POSES_A_SECOND, MOST));
        if (t->step < steps) {
            qs_instance_pose(t->player, (int32_t)t->clip, clip->duration * (t->step++ + 0.5) / steps,
                             QS_POSE_JOINTS_ONLY, NULL);
            return qs_instance_joints(t->player);
        }
    }
    return NULL;
}

static void add_in_own_axes(qs_vec3 *sum, const qs_transform *joint, qs_vec3 v)
{
    *sum = qs_add(*sum, qs_rotate(qs_conjugate(joint->rotation), v));
}

/* Files are y-up unless they show otherwise, and then face +z. It also checks that the body is ever upright. */
static void learn_axes(qs_rig *rig, qs_instance *player)
{
    qs_vec3 up = { 0, 0, 0 }, left = up, knees = up;
    float straightest = -1, count = 0;
    const qs_transform *pose;
    for (tour t = { player, 0, 0 }; (pose = next_pose(&t)); count++) {
        qs_vec3 hips = qs_middle(rig, pose, QS_THIGH), knee = qs_middle(rig, pose, QS_SHIN);
        qs_vec3 trunk = qs_subtract(qs_middle(rig, pose, QS_UPPER_ARM), hips);
        straightest = fmaxf(straightest, qs_cosine(trunk, qs_subtract(hips, knee)));
        up = qs_add(up, qs_normalize(trunk));
        left = qs_add(left, qs_across(rig, pose, QS_THIGH));
        knees = qs_add(knees, knee);
    }
    /* Someone who sits or crawls throughout is still known by the thumbs. */
    if (!rig->has_neutral && straightest < cosf(50 * QS_DEGREE) && rig->roles[QS_THUMB] < 0)
        rig->fault = "does not stand upright";
    /* A body that lies along z has its knees near the floor of y, and one that stands along z has them above z's. */
    bool is_z_up = !(rig->model->info.flags & QS_MODEL_Y_UP) ||
                   (up.z > 0.7f * count && knees.z > 0.2f * rig->leg * count && knees.z < 0.8f * rig->leg * count);
    /* A neutral pose is believed, unless the motion plainly stands another way, as in BVH that a converter turned. */
    qs_vec3 rest_up = qs_rotate(rig->axes, QS_UPWARD);
    bool stands_otherwise = (rest_up.y < 0.5f && up.y > 0.7f * count) ||
                            (rest_up.z < 0.5f && is_z_up && up.z > 0.9f * count && qs_is_capture(rig));
    if (rig->has_neutral && !stands_otherwise)
        return;
    rig->axes = is_z_up ? qs_snap_frame(qs_frame_of(QS_FORWARD, qs_cross(left, QS_FORWARD))) : (qs_quat){ 0, 0, 0, 1 };
}

/* A knee or an elbow bends about one axis, which gives the front of both bones. A knee bends back, an elbow forward. */
static void learn_hinge(qs_rig *rig, qs_instance *player, int upper, float bends)
{
    qs_vec3 bones[2] = { { 0, 0, 0 } }, hinges[2] = { { 0, 0, 0 } };
    const int32_t *joints = rig->roles + upper;
    for (int i = 0; i < 2; i++)
        add_in_own_axes(&bones[i], &rig->neutral[joints[i]], qs_normalize(qs_neutral_bone(rig, upper + i)));
    float count = 0;
    const qs_transform *pose;
    for (tour t = { player, 0, 0 }; (pose = next_pose(&t)); count++) {
        qs_vec3 hinge =
            qs_cross(qs_rotate(pose[joints[0]].rotation, bones[0]), qs_rotate(pose[joints[1]].rotation, bones[1]));
        for (int i = 0; i < 2; i++)
            add_in_own_axes(&hinges[i], &pose[joints[i]], hinge);
    }
    for (int i = 0; i < 2 && qs_length(hinges[0]) > count * sinf(3 * QS_DEGREE); i++)
        rig->joints[joints[i]].frame =
            qs_frame_of(qs_scale(bones[i], -1), qs_scale(qs_cross(hinges[i], bones[i]), bends));
}

/* The trunk's mean directions in a joint's own axes, and how near those axes ever come to the joint's below. */
typedef struct trunk_sums {
    qs_vec3 up, left;
    float alignment; /* the cosine of half the least angle */
} trunk_sums;

/* Riggers lay the axes of these joints along the body's, so the nearest to the trunk's mean directions are taken. A
 * head may lie aside for most of a clip, though, so a joint that ever lines up with the one below shares its axes. */
static bool learn_trunk(qs_loader *loader, qs_rig *rig, qs_instance *player)
{
    trunk_sums *sums = qs_keep(loader, rig->trunk_count, sizeof *sums);
    const qs_transform *pose;
    for (tour t = { player, 0, 0 }; sums && (pose = next_pose(&t));) {
        qs_vec3 up = qs_subtract(qs_middle(rig, pose, QS_UPPER_ARM), qs_middle(rig, pose, QS_THIGH));
        const qs_transform *below = NULL;
        for (uint32_t i = 0; i < rig->trunk_count; i++) {
            const qs_transform *joint = &pose[i ? rig->trunk[i].joint : rig->pelvis];
            add_in_own_axes(&sums[i].up, joint, up);
            add_in_own_axes(&sums[i].left, joint,
                            qs_across(rig, pose, rig->trunk[i].share < 0.5f ? QS_THIGH : QS_UPPER_ARM));
            if (below)
                sums[i].alignment = fmaxf(sums[i].alignment, fabsf(qs_quat_dot(joint->rotation, below->rotation)));
            below = joint;
        }
    }
    qs_quat frame = { 0, 0, 0, 1 };
    for (uint32_t i = 0; sums && i < rig->trunk_count; i++) {
        if (sums[i].alignment < cosf(LINED_UP / 2))
            frame = qs_snap_frame(qs_frame_of(sums[i].up, qs_cross(sums[i].left, sums[i].up)));
        rig->joints[i ? rig->trunk[i].joint : rig->pelvis].frame = frame;
    }
    return sums != NULL;
}

/* The mean of another joint's frame in a joint's own axes. */
static qs_quat mean_frame(const qs_rig *rig, qs_instance *player, int32_t joint, int32_t other)
{
    qs_vec3 up = { 0, 0, 0 }, front = up;
    const qs_transform *pose;
    for (tour t = { player, 0, 0 }; (pose = next_pose(&t));) {
        qs_quat frame = qs_then(rig->joints[other].frame, pose[other].rotation);
        add_in_own_axes(&up, &pose[joint], qs_rotate(frame, QS_UPWARD));
        add_in_own_axes(&front, &pose[joint], qs_rotate(frame, QS_FORWARD));
    }
    return qs_frame_of(up, front);
}

/* A clavicle may point anywhere, and is taken to be level on average. A hand with no fingers is taken to be nearer
 * straight than twisted. */
static void learn_arm(qs_rig *rig, qs_instance *player, int side)
{
    const int32_t *roles = rig->roles + side;
    learn_hinge(rig, player, side + QS_UPPER_ARM, 1);
    qs_set_hand_frames(rig, side);
    if (roles[QS_CLAVICLE] >= 0)
        rig->joints[roles[QS_CLAVICLE]].frame = mean_frame(rig, player, roles[QS_CLAVICLE], rig->chest);
    if (roles[QS_HAND] >= 0 && roles[QS_THUMB] < 0 && roles[QS_THUMB + QS_PHALANGES] < 0)
        rig->joints[roles[QS_HAND]].frame = qs_snap_frame(mean_frame(rig, player, roles[QS_HAND], roles[QS_FOREARM]));
}

/* The legs of a captured skeleton often rest splayed, with the soles tilted as far. Only so much is put down to
 * that, since a clip may never show a flat foot. */
static void level_sole(qs_rig *rig, int32_t joint, qs_vec3 sole)
{
    qs_quat *frame = &rig->joints[joint].frame;
    qs_vec3 local = qs_rotate(qs_conjugate(*frame), sole);
    float roll = fmaxf(-MOST_SPLAY, fminf(atan2f(-local.x, local.y), MOST_SPLAY));
    *frame = qs_then(qs_turn_about(QS_FORWARD, roll), *frame);
}

/* A foot while it is lowest. */
typedef struct stance {
    float height, slope; /* of its ankle, and from there down to its toe */
} stance;

/* A foot is taken to be flat while it is lowest. */
static stance learn_foot(qs_rig *rig, qs_instance *player, int side)
{
    int32_t foot = rig->roles[side + QS_FOOT], toe = rig->roles[side + QS_TOE];
    qs_vec3 up = qs_rotate(rig->axes, QS_UPWARD), sole = { 0, 0, 0 }, ahead = sole, toe_top = sole, toe_ahead = sole;
    float lowest = FLT_MAX, sum = 0, count = 0;
    const qs_transform *pose;
    for (tour t = { player, 0, 0 }; (pose = next_pose(&t));)
        lowest = fminf(lowest, qs_dot(pose[foot].translation, up));
    for (tour t = { player, 0, 0 }; (pose = next_pose(&t));) {
        if (qs_dot(pose[foot].translation, up) > lowest + STANDING * rig->leg)
            continue;
        sum += qs_dot(pose[foot].translation, up);
        count++;
        qs_vec3 front = toe < 0 ? qs_cross(qs_across(rig, pose, QS_THIGH), up) : qs_span(pose, foot, toe);
        add_in_own_axes(&sole, &pose[foot], up);
        add_in_own_axes(&ahead, &pose[foot], front);
        add_in_own_axes(&toe_top, &pose[toe < 0 ? foot : toe], up);
        add_in_own_axes(&toe_ahead, &pose[toe < 0 ? foot : toe], front);
    }
    if (!rig->has_neutral && count > 0) {
        rig->joints[toe < 0 ? foot : toe].frame = qs_frame_of(toe_top, toe_ahead);
        rig->joints[foot].frame = qs_frame_of(sole, ahead);
    } else if (qs_is_capture(rig) && count > 0) {
        level_sole(rig, foot, sole);
        if (toe >= 0)
            level_sole(rig, toe, toe_top);
    }
    return (stance){ count > 0 ? sum / count : rig->ankle_height, asinf(-qs_cosine(sole, ahead)) };
}

/* Feet that slope unlike each other were not both flat, so the likelier one stands for both. Returns its height. */
static float learn_feet(qs_rig *rig, qs_instance *player)
{
    stance feet[2] = { { FLT_MAX, 0 }, { FLT_MAX, 0 } };
    for (int i = 0; i < 2; i++)
        if (rig->roles[i * QS_RIGHT + QS_FOOT] >= 0)
            feet[i] = learn_foot(rig, player, i * QS_RIGHT);
    int flat = fabsf(feet[1].slope - USUAL_SLOPE) < fabsf(feet[0].slope - USUAL_SLOPE);
    float tilt = feet[!flat].slope - feet[flat].slope;
    int32_t tilted = rig->roles[!flat * QS_RIGHT + QS_FOOT];
    bool are_unlike = fabsf(tilt) > UNLIKE_SLOPES && feet[flat].height < FLT_MAX && tilted >= 0;
    if (rig->has_neutral || !are_unlike)
        return fminf(feet[0].height, feet[1].height);
    rig->joints[tilted].frame = qs_then(qs_turn_about(QS_LEFTWARD, tilt), rig->joints[tilted].frame);
    return feet[flat].height;
}

bool qs_learn_from_clips(qs_loader *loader, qs_rig *rig, qs_instance *player)
{
    qs_quat rest_axes = rig->axes;
    learn_axes(rig, player);
    if (!rig->has_neutral && !learn_trunk(loader, rig, player))
        return false;
    for (int side = 0; !rig->has_neutral && side <= QS_RIGHT; side += QS_RIGHT) {
        learn_hinge(rig, player, side + QS_THIGH, -1);
        learn_arm(rig, player, side);
    }
    float ankles = learn_feet(rig, player);
    /* Motion capture rests with its hips at the origin, or anywhere, but moves on the floor. */
    bool rests_in_floor = rig->ankle_height < -0.3f * rig->leg && ankles > rig->ankle_height + 0.3f * rig->leg;
    bool rests_elsewhere =
        !rig->has_neutral || rests_in_floor || fabsf(qs_quat_dot(rest_axes, rig->axes)) < 0.9f || qs_is_capture(rig);
    if (rests_elsewhere)
        rig->ankle_height = ankles < FLT_MAX ? ankles : 0;
    return true;
}
