/* Posing the model as the source at each of a clip's times, and keeping its local transforms as keys.
 *
 * With R a joint's rotation in model space and C its frame in its own axes, R C is its frame now. Each joint of the
 * model takes that of its source, turned into the model's space: R' = turn R C inverse(C'). */
#include "import/retarget/job.h"

/* The source's foot is planted while its ankle is within this many legs of its standing height. */
#define PLANTED 0.04f
/* Feet that slide by less than this many legs are left alone. */
#define UNSEEN_SLIDE 0.005f
/* Holding a foot swings its leg by no more than this, so that the pose stays the source's. */
#define MOST_SWING (3 * QS_DEGREE)
/* Keys that differ by less than this share differ by rounding. */
#define ROUNDING 2e-6f

typedef struct baker {
    const qs_fit_job *job;
    bool is_humanoid;
    const float *times;
    uint32_t count;
    const qs_transform *source; /* its pose at the current time */
    qs_transform *pose;         /* and the model's, both in model space */
    qs_quat swings[2];          /* of each leg */
    qs_footing *footings[2];    /* NULL unless both rigs have feet */
    qs_quat **rotations;        /* each joint's keys, or NULL */
    qs_vec3 **translations;
} baker;

static qs_quat source_frame(const baker *b, int32_t joint)
{
    const qs_rig *source = &b->job->source;
    qs_quat frame = qs_then(source->joints[joint].frame, b->source[joint].rotation);
    if (b->job->aims[joint] >= 0)
        frame = qs_aim_frame(frame, QS_UPWARD, qs_span(b->source, b->job->aims[joint], joint));
    else if (b->is_humanoid && joint == source->pelvis)
        frame = qs_aim_frame(frame, QS_LEFTWARD, qs_across(source, b->source, QS_THIGH));
    return qs_then(frame, b->job->turn);
}

/* From the source's space and size to the model's. */
static qs_vec3 carry_over(const qs_fit_job *job, qs_vec3 v)
{
    return qs_scale(qs_rotate(job->turn, v), job->report.scale);
}

static qs_vec3 over_floor(const qs_fit_job *job, qs_vec3 v)
{
    qs_vec3 up = qs_rotate(job->target.axes, QS_UPWARD);
    return qs_subtract(v, qs_scale(up, qs_dot(v, up)));
}

static void pose_joint(const baker *b, int32_t joint)
{
    const qs_fit_job *job = b->job;
    const qs_drive *link = &job->links[joint];
    qs_transform *pose = &b->pose[joint];
    *pose = link->anchor < 0 ? link->local : qs_transform_compose(b->pose[link->anchor], link->local);
    if (link->from[0] >= 0) {
        qs_quat frame = source_frame(b, link->from[0]);
        if (link->blend > 0)
            frame = qs_quat_slerp(frame, source_frame(b, link->from[1]), link->blend);
        for (int leg = 0; b->footings[0] && leg < 2; leg++) {
            const int32_t *roles = job->target.roles + leg * QS_RIGHT;
            frame = joint == roles[QS_THIGH] || joint == roles[QS_SHIN] ? qs_then(frame, b->swings[leg]) : frame;
        }
        pose->rotation = qs_unit(qs_then(qs_conjugate(job->target.joints[joint].frame), frame));
    }
    if (link->slides) {
        qs_vec3 start = link->reference < 0 ? link->point : qs_apply(&b->source[link->reference], link->point);
        qs_vec3 slide = carry_over(job, qs_subtract(b->source[link->from[1]].translation, start));
        pose->translation = qs_add(pose->translation, b->is_humanoid ? over_floor(job, slide) : slide);
    }
}

/* Where a point of the source comes to lie for the model, which stands where its rest pose does. */
static qs_vec3 place_of(const qs_fit_job *job, qs_vec3 point)
{
    const qs_rig *source = &job->source, *target = &job->target;
    qs_vec3 origin = qs_add(over_floor(job, qs_middle(target, target->rest, QS_THIGH)),
                            qs_scale(qs_rotate(target->axes, QS_UPWARD), target->ankle_height));
    qs_vec3 own_origin = qs_scale(qs_rotate(source->axes, QS_UPWARD), source->ankle_height);
    return qs_add(origin, carry_over(job, qs_subtract(point, own_origin)));
}

static void pose_model(const baker *b)
{
    const qs_fit_job *job = b->job;
    for (int32_t i = 0; i < job->target.count; i++)
        pose_joint(b, job->order[i]);
    if (!b->is_humanoid)
        return;
    qs_vec3 shift = qs_subtract(place_of(job, qs_middle(&job->source, b->source, QS_THIGH)),
                                qs_middle(&job->target, b->pose, QS_THIGH));
    for (int32_t i = 0; i < job->target.count; i++)
        if (job->links[i].is_carried)
            b->pose[i].translation = qs_add(b->pose[i].translation, shift);
}

/* One-bone IK: the whole leg swings at the hip. A knee that is nearly straight would snap if it took part. */
static qs_quat swing_for(const baker *b, int leg, qs_vec3 shift)
{
    const int32_t *roles = b->job->target.roles + leg * QS_RIGHT;
    qs_vec3 reach = qs_span(b->pose, roles[QS_THIGH], roles[QS_FOOT]);
    qs_vec3 axis = qs_cross(reach, qs_add(reach, shift));
    float angle = atan2f(qs_length(axis), qs_dot(reach, qs_add(reach, shift)));
    return qs_turn_about(qs_normalize(axis), fminf(angle, MOST_SWING));
}

static void note_feet(const baker *b, uint32_t key)
{
    const qs_rig *source = &b->job->source, *target = &b->job->target;
    for (int leg = 0; b->footings[0] && leg < 2; leg++) {
        qs_vec3 ankle = b->source[source->roles[leg * QS_RIGHT + QS_FOOT]].translation;
        qs_footing *footing = &b->footings[leg][key];
        footing->is_planted =
            qs_dot(ankle, qs_rotate(source->axes, QS_UPWARD)) < source->ankle_height + PLANTED * source->leg;
        footing->error = over_floor(
            b->job, qs_subtract(b->pose[target->roles[leg * QS_RIGHT + QS_FOOT]].translation, place_of(b->job, ankle)));
    }
}

static void keep_keys(const baker *b, uint32_t key)
{
    for (int32_t i = 0; i < b->job->target.count; i++) {
        if (!b->rotations[i] && !b->translations[i])
            continue;
        int32_t parent = b->job->target.joints[i].parent;
        qs_transform local =
            parent < 0 ? b->pose[i] : qs_transform_compose(qs_transform_invert(b->pose[parent]), b->pose[i]);
        if (b->translations[i])
            b->translations[i][key] = local.translation;
        if (!b->rotations[i])
            continue;
        float sign = qs_quat_dot(local.rotation, key ? b->rotations[i][key - 1] : b->job->target.locals[i].rotation);
        b->rotations[i][key] = qs_quat_combine(local.rotation, sign < 0 ? -1 : 1, local.rotation, 0);
    }
}

/* Returns how far a planted foot slides. */
static float bake_keys(baker *b, uint32_t clip, bool holds_feet)
{
    for (uint32_t key = 0; key < b->count; key++) {
        qs_instance_pose(b->job->player, (int32_t)clip, b->times[key], QS_POSE_JOINTS_ONLY, NULL);
        b->source = qs_instance_joints(b->job->player);
        b->swings[0] = b->swings[1] = (qs_quat){ 0, 0, 0, 1 };
        pose_model(b);
        for (int leg = 0; holds_feet && leg < 2; leg++)
            b->swings[leg] = swing_for(b, leg, b->footings[leg][key].shift);
        if (holds_feet)
            pose_model(b);
        note_feet(b, key);
        keep_keys(b, key);
    }
    return b->footings[0] ? fmaxf(qs_foot_slide(b->footings[0], b->count), qs_foot_slide(b->footings[1], b->count)) : 0;
}

static bool reserve_keys(baker *b)
{
    const qs_fit_job *job = b->job;
    const qs_rig *target = &job->target;
    size_t joints = (size_t)target->count;
    if (!(b->pose = qs_scratch_raw(job->loader, joints, sizeof *b->pose)) ||
        !(b->rotations = qs_scratch(job->loader, joints, sizeof(qs_quat *))) ||
        !(b->translations = qs_scratch(job->loader, joints, sizeof(qs_vec3 *))))
        return false;
    for (int32_t i = 0; i < target->count; i++) {
        const qs_drive *link = &job->links[i];
        bool rides = link->anchor != target->joints[i].parent;
        if ((rides || link->from[0] >= 0) &&
            !(b->rotations[i] = qs_scratch_raw(job->loader, b->count, sizeof **b->rotations)))
            return false;
        if ((rides || link->slides || (b->is_humanoid && i == target->carrier)) &&
            !(b->translations[i] = qs_scratch_raw(job->loader, b->count, sizeof **b->translations)))
            return false;
    }
    bool has_feet = b->is_humanoid;
    for (int role = QS_FOOT; role < QS_HEAD; role += QS_RIGHT)
        has_feet &= job->source.roles[role] >= 0 && target->roles[role] >= 0;
    for (int leg = 0; has_feet && leg < 2; leg++)
        if (!(b->footings[leg] = qs_scratch(job->loader, b->count, sizeof **b->footings)))
            return false;
    return true;
}

/* A property that changes only by rounding gets one key. */
static qs_channel_desc make_channel(const baker *b, int32_t joint, uint32_t property, const float *values)
{
    size_t width = qs_curve_width(property);
    float noise = ROUNDING * (property == QS_CHANNEL_ROTATION ? 1 : qs_length(*(const qs_vec3 *)values));
    bool is_still = true;
    for (size_t i = width; is_still && i < width * b->count; i++)
        is_still = fabsf(values[i] - values[i % width]) <= noise;
    return (qs_channel_desc){
        sizeof(qs_channel_desc), (uint32_t)joint, property, QS_KEYS_LINEAR, is_still ? 1 : b->count, 0, b->times, values
    };
}

bool qs_bake_clip(const qs_fit_job *job, uint32_t clip, qs_channel_desc *channels, uint32_t *count, float *slide)
{
    baker b = { job, .is_humanoid = job->report.method == QS_FIT_RETARGETED };
    if (!(b.times = qs_choose_times(job, clip, &b.count)) || !reserve_keys(&b))
        return false;
    *slide = bake_keys(&b, clip, false);
    if (*slide > UNSEEN_SLIDE * job->target.leg) {
        for (int leg = 0; leg < 2; leg++)
            qs_hold_foot(b.footings[leg], b.times, b.count, job->target.leg);
        *slide = bake_keys(&b, clip, true);
    }
    for (int32_t i = 0; i < job->target.count; i++) {
        if (b.rotations[i])
            channels[(*count)++] = make_channel(&b, i, QS_CHANNEL_ROTATION, (const float *)b.rotations[i]);
        if (b.translations[i])
            channels[(*count)++] = make_channel(&b, i, QS_CHANNEL_TRANSLATION, (const float *)b.translations[i]);
    }
    return true;
}
