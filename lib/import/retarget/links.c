/* Deciding which joints of the source move each joint of the model. */
#include "import/retarget/job.h"

static bool begin_links(qs_fit_job *job)
{
    const qs_rig *target = &job->target;
    if (!(job->links = qs_keep_raw(job->loader, (size_t)target->count, sizeof *job->links)) ||
        !(job->order = qs_keep_raw(job->loader, (size_t)target->count, 2 * sizeof *job->order)) ||
        !(job->aims = qs_keep_raw(job->loader, (size_t)job->source.count, sizeof *job->aims)))
        return false;
    for (int32_t i = 0; i < target->count; i++) {
        job->links[i] = (qs_drive){ target->joints[i].parent, target->locals[i], { -1, -1 }, .reference = -1 };
        job->order[i] = i;
    }
    for (int32_t i = 0; i < job->source.count; i++)
        job->aims[i] = -1;
    job->turn = qs_then(qs_conjugate(job->source.axes), target->axes);
    return true;
}

static bool is_left_out(const qs_fit_job *job, int32_t from)
{
    return from >= 0 && job->mapped && job->mapped[from] == QS_MAPPED_TO_NONE;
}

static void drive(qs_fit_job *job, int32_t joint, int32_t from)
{
    if (joint >= 0 && from >= 0 && !is_left_out(job, from))
        job->links[joint].from[0] = job->links[joint].from[1] = from;
}

/* A joint of the trunk blends the two of the source that are nearest to its own share of the way up. */
static void link_trunk(qs_fit_job *job)
{
    const qs_rig *source = &job->source, *target = &job->target;
    uint32_t below = 0;
    for (const qs_trunk_joint *t = target->trunk; t < target->trunk + target->trunk_count; t++) {
        int32_t head = t->joint == target->roles[QS_HEAD] ? source->roles[QS_HEAD] : -1;
        if (t->share == QS_NECK_BASE || is_left_out(job, head))
            continue;
        while (t->share > 0 && below + 1 < source->trunk_count && source->trunk[below + 1].share <= t->share)
            below++;
        const qs_trunk_joint *a = &source->trunk[below], *b = below + 1 < source->trunk_count ? a + 1 : a;
        qs_drive *link = &job->links[t->joint];
        link->from[0] = a->share > 0 ? a->joint : source->pelvis;
        link->from[1] = b->share > 0 ? b->joint : source->pelvis;
        link->blend = b->share > a->share ? (t->share - a->share) / (b->share - a->share) : 0;
    }
    job->links[target->pelvis].from[0] = job->links[target->pelvis].from[1] = source->pelvis;
}

/* Makes a joint ride on another, where it lies on that one in a pose. It keeps its own size. */
static void attach(qs_fit_job *job, int32_t joint, int32_t anchor, const qs_transform *pose)
{
    const qs_rig *target = &job->target;
    if (joint < 0 || qs_is_ancestor(target, anchor, joint))
        return;
    for (int32_t above = anchor; above >= 0; above = job->links[above].anchor)
        if (above == joint)
            return;
    job->links[joint].anchor = anchor;
    job->links[joint].local = qs_transform_compose(qs_transform_invert(pose[anchor]), pose[joint]);
    job->links[joint].local.scale = target->rest[joint].scale * qs_transform_invert(target->rest[anchor]).scale;
}

/* Clips may key translations, so the source's bones are aimed at where its joints really are. The model's keep their
 * rest offsets, so its frames are aimed along those. */
static void aim_bone(qs_fit_job *job, int role)
{
    const qs_rig *source = &job->source, *target = &job->target;
    int32_t joint = target->roles[role], next = target->roles[role + 1];
    job->aims[source->roles[role]] = source->roles[role + 1];
    if (next >= 0)
        target->joints[joint].frame =
            qs_aim_frame(target->joints[joint].frame, QS_UPWARD,
                         qs_rotate(qs_conjugate(target->rest[joint].rotation), qs_span(target->rest, next, joint)));
}

static void link_side(qs_fit_job *job, int side)
{
    const qs_rig *target = &job->target;
    const int32_t *from = job->source.roles + side, *to = target->roles + side;
    if (to[QS_CLAVICLE] >= 0)
        job->links[to[QS_CLAVICLE]].from[0] = job->links[to[QS_CLAVICLE]].from[1] = job->source.chest;
    for (int role = 0; role < QS_RIGHT; role++)
        drive(job, to[role], from[role]);
    /* A mitten's one finger stands for the rest. */
    for (int role = QS_THUMB + 2 * QS_PHALANGES; role < QS_RIGHT; role++)
        if (to[role] >= 0 && to[role - QS_PHALANGES] >= 0 && from[role - (role - QS_THUMB) % QS_PHALANGES] < 0)
            drive(job, to[role], job->links[to[role - QS_PHALANGES]].from[0]);
    aim_bone(job, side + QS_THIGH);
    aim_bone(job, side + QS_SHIN);
    aim_bone(job, side + QS_UPPER_ARM);
    aim_bone(job, side + QS_FOREARM);
    attach(job, to[QS_THIGH], target->pelvis, target->neutral);
    attach(job, to[QS_FOOT], to[QS_SHIN], target->rest);
    attach(job, to[QS_CLAVICLE] < 0 ? to[QS_UPPER_ARM] : to[QS_CLAVICLE], target->chest, target->neutral);
    attach(job, to[QS_HAND], to[QS_FOREARM], target->rest);
}

/* For each joint, its nearest ancestor that the source drives, or -1. */
static void find_drivers(const qs_fit_job *job, int32_t *drivers)
{
    for (int32_t i = 0; i < job->target.count; i++) {
        int32_t parent = job->target.joints[i].parent;
        drivers[i] = parent < 0 || job->links[parent].from[0] >= 0 ? parent : drivers[parent];
    }
}

/* Marks the joints that the source drives, and their ancestors. */
static void mark_driven(const qs_fit_job *job)
{
    qs_rig_joint *joints = job->target.joints;
    for (int32_t i = 0; i < job->target.count; i++)
        joints[i].marked = job->links[i].from[0] >= 0;
    for (int32_t i = job->target.count; i-- > 0;)
        if (joints[i].marked && joints[i].parent >= 0)
            joints[joints[i].parent].marked = true;
}

static qs_quat neutral_frame_of(const qs_rig *rig, int32_t joint)
{
    return qs_then(rig->joints[joint].frame, rig->neutral[joint].rotation);
}

static void share_frame(qs_rig *rig, int32_t joint, int32_t with)
{
    rig->joints[joint].frame = qs_then(neutral_frame_of(rig, with), qs_conjugate(rig->neutral[joint].rotation));
}

/* A tail, a jaw or a cape that both rigs have turns as the source's does on the joint that it hangs from. */
static bool link_extras(qs_fit_job *job, const int32_t *drivers)
{
    qs_rig *source = &job->source, *target = &job->target;
    bool *is_used = qs_keep(job->loader, (size_t)source->count, sizeof *is_used);
    if (!is_used)
        return false;
    for (int role = 0; role < QS_ROLES; role++)
        if (source->roles[role] >= 0)
            is_used[source->roles[role]] = true;
    for (uint32_t i = 0; i < source->trunk_count; i++)
        is_used[source->trunk[i].joint] = true;
    is_used[source->pelvis] = true;
    for (int32_t i = 0; i < source->count; i++) {
        int32_t joint = job->match.joints[i], parent = source->joints[i].parent;
        bool is_mapped = job->mapped && job->mapped[i] >= 0;
        if (joint < 0 || is_used[i] || target->joints[joint].marked || drivers[joint] < 0 || parent < 0)
            continue;
        int32_t base = job->links[drivers[joint]].from[0], above = target->joints[joint].parent;
        bool is_namesake = source->joints[i].moves && source->has_neutral && job->match.joints[parent] == above &&
                           job->links[above].from[0] >= 0;
        if (!is_mapped && !is_namesake)
            continue;
        share_frame(source, i, job->links[above].from[0] >= 0 && is_used[parent] ? parent : base);
        share_frame(target, joint, drivers[joint]);
        drive(job, joint, i);
    }
    return true;
}

/* Rigify's deforming spine is a chain of its own, outside the hips. Left at rest, such joints would tear the mesh, so
 * each rides on the nearest driven joint of the trunk or a limb, unless it or an ancestor already rides on one. */
static void link_strays(qs_fit_job *job, int32_t *drivers)
{
    const qs_rig *target = &job->target;
    for (int32_t i = 0; i < target->count; i++) {
        int32_t parent = target->joints[i].parent;
        if (drivers[i] < 0)
            drivers[i] = job->links[i].anchor != parent ? job->links[i].anchor : parent < 0 ? -1 : drivers[parent];
        if (!target->joints[i].skinned || target->joints[i].marked || drivers[i] >= 0)
            continue;
        int32_t nearest = target->pelvis;
        for (uint32_t k = 0; k < target->trunk_count + QS_ROLES; k++) {
            int32_t other = k < QS_ROLES ? target->roles[k] : target->trunk[k - QS_ROLES].joint;
            if (other >= 0 && job->links[other].from[0] >= 0 &&
                qs_length(qs_span(target->neutral, i, other)) < 0.99f * qs_length(qs_span(target->neutral, i, nearest)))
                nearest = other;
        }
        job->links[i].anchor = nearest;
        job->links[i].local = qs_transform_compose(qs_transform_invert(target->neutral[nearest]), target->neutral[i]);
    }
}

/* Where both rigs have a root under the hips, it travels as the source's does, for games that take root motion. */
static void link_root(qs_fit_job *job)
{
    const qs_rig *source = &job->source, *target = &job->target;
    int32_t from = source->joints[source->carrier].parent, root = target->joints[target->carrier].parent;
    while (from >= 0 && !source->joints[from].slides)
        from = source->joints[from].parent;
    while (root >= 0 && !(target->joints[root].words.bits & QS_WORD_ROOT))
        root = target->joints[root].parent;
    if (from >= 0 && root >= 0 && !target->joints[root].skinned) {
        job->links[root].slides = true;
        job->links[root].from[1] = from;
    }
}

static void sort_by_anchors(qs_fit_job *job)
{
    const qs_rig *target = &job->target;
    int32_t *path = job->order + target->count, placed = 0;
    for (int32_t i = 0; i < target->count; i++)
        target->joints[i].marked = false;
    for (int32_t i = 0; i < target->count; i++) {
        int32_t length = 0;
        for (int32_t at = i; at >= 0 && !target->joints[at].marked; at = job->links[at].anchor) {
            target->joints[at].marked = true;
            path[length++] = at;
        }
        while (length > 0) {
            int32_t joint = job->order[placed++] = path[--length], anchor = job->links[joint].anchor;
            job->links[joint].is_carried = joint == target->carrier || (anchor >= 0 && job->links[anchor].is_carried);
        }
    }
}

bool qs_link_humanoids(qs_fit_job *job)
{
    qs_rig *target = &job->target;
    int32_t *drivers = begin_links(job) ? qs_keep_raw(job->loader, (size_t)target->count, sizeof *drivers) : NULL;
    if (!drivers)
        return false;
    job->report.scale = target->leg / job->source.leg;
    link_trunk(job);
    link_side(job, 0);
    link_side(job, QS_RIGHT);
    find_drivers(job, drivers);
    mark_driven(job);
    if (!link_extras(job, drivers))
        return false;
    link_strays(job, drivers);
    link_root(job);
    sort_by_anchors(job);
    return true;
}

/* With no humanoid to go by, the two rest poses are taken for the same pose. */
static void take_rest_for_neutral(qs_rig *rig)
{
    rig->axes = qs_axes_of(rig->model);
    for (int32_t i = 0; i < rig->count; i++)
        rig->joints[i].frame = qs_then(rig->axes, qs_conjugate(rig->rest[i].rotation));
}

bool qs_link_mapped(qs_fit_job *job)
{
    qs_rig *source = &job->source, *target = &job->target;
    take_rest_for_neutral(source);
    take_rest_for_neutral(target);
    int32_t *references = begin_links(job) ? qs_keep_raw(job->loader, (size_t)source->count, sizeof *references) : NULL;
    float own_size = 0, size = 0;
    for (int32_t i = 0; references && i < source->count; i++) {
        int32_t parent = source->joints[i].parent, joint = job->match.joints[i];
        int32_t reference = references[i] = parent < 0 || job->match.joints[parent] >= 0 ? parent : references[parent];
        if (joint < 0)
            continue;
        drive(job, joint, i);
        qs_drive *link = &job->links[joint];
        link->slides = source->joints[i].slides || reference != parent;
        link->reference = reference;
        link->point = source->rest[i].translation;
        if (reference < 0)
            continue;
        link->point = qs_transform_point(qs_transform_invert(source->rest[reference]), link->point);
        own_size += qs_length(qs_span(source->rest, reference, i));
        size += qs_length(qs_span(target->rest, job->match.joints[reference], joint));
    }
    job->report.scale = own_size > 0 && size > 0 ? size / own_size : 1;
    return references != NULL;
}
