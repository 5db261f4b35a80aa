/* A file of clips is built as a model of its own, which checks it. That rig is then compared with the model's, to
 * choose between copying the keys, scaling them, retargeting and refusing. */
#include <string.h>

#include "import/retarget/job.h"
#include "runtime/model/instance.h"

/* Bones of equal length may still be rolled, or the whole body turned. */
#define MOST_ROLL (35 * QS_DEGREE)
#define CLEAR_TURN (30 * QS_DEGREE)

static float angle_between(qs_quat a, qs_quat b)
{
    return 2 * acosf(fminf(fabsf(qs_quat_dot(a, b)), 1));
}

/* Humanoids are one rig if their trunks and limbs are, whatever their faces and fingers. */
static bool bodies_differ(const qs_fit_job *job)
{
    const qs_rig *source = &job->source, *target = &job->target;
    bool differ = job->fit.loses_motion;
    for (uint32_t i = 0; i < source->trunk_count; i++)
        differ |= source->trunk[i].share > 0 && job->fit.differs[source->trunk[i].joint];
    for (int role = 0; role < QS_HEAD; role++) {
        int32_t own = source->roles[role], joint = target->roles[role], part = role % QS_RIGHT;
        if (part >= QS_THUMB || part == QS_TOE || part == QS_CLAVICLE || own < 0 || joint < 0)
            continue;
        /* A foot that hangs from the root is wherever a clip puts it. */
        bool is_loose = part == QS_FOOT && !qs_is_ancestor(source, source->roles[role - 1], own);
        differ |= job->match.joints[own] != joint || (job->fit.differs[own] && !is_loose) ||
                  (source->has_neutral && (part == QS_THIGH || part == QS_UPPER_ARM) &&
                   angle_between(source->joints[own].frame, target->joints[joint].frame) > MOST_ROLL);
    }
    return differ;
}

/* One exporter turns a z-up rig by its armature, and another by its hips. Copying keys from one to the other lays the
 * body on its back. That is judged by how the file's rest pose would come out. */
static bool would_be_turned(const qs_fit_job *job, bool are_humanoids)
{
    const qs_rig *source = &job->source, *target = &job->target;
    int32_t hub = are_humanoids ? source->pelvis : job->fit.hub;
    if (hub < 0 || job->match.joints[hub] < 0)
        return false;
    bool *is_keyed = job->fit.differs;
    memset(is_keyed, 0, (size_t)source->count * sizeof *is_keyed);
    for (const qs_clip_desc *clip = job->file->desc->clips; clip < job->file->desc->clips + job->file->desc->clip_count;
         clip++)
        for (const qs_channel_desc *c = clip->channels; c < clip->channels + clip->channel_count; c++)
            if (c->property == QS_CHANNEL_ROTATION)
                is_keyed[job->own_joints[c->target]] = true;
    int32_t top = hub;
    for (int32_t i = hub; i >= 0 && job->match.joints[i] >= 0; i = source->joints[i].parent)
        top = is_keyed[i] ? i : top;
    int32_t above = target->joints[job->match.joints[top]].parent;
    qs_quat own = source->rest[hub].rotation, wanted = target->rest[job->match.joints[hub]].rotation;
    qs_quat copied = qs_then(qs_then(own, qs_conjugate(source->rest[top].rotation)), source->locals[top].rotation);
    copied = above < 0 ? copied : qs_then(copied, target->rest[above].rotation);
    qs_quat own_axes = are_humanoids ? source->axes : qs_axes_of(job->own);
    qs_quat turned =
        qs_then(qs_then(own, qs_conjugate(own_axes)), are_humanoids ? target->axes : qs_axes_of(job->model));
    return is_keyed[top] && angle_between(turned, wanted) + CLEAR_TURN < angle_between(copied, wanted);
}

static bool study_rigs(qs_fit_job *job)
{
    qs_loader *loader = job->loader;
    if (!qs_rig_open(loader, job->own, job->file->notes, &job->source) ||
        !qs_rig_open(loader, job->model, loader->rig_notes, &job->target) || !qs_model_finish(loader, job->own) ||
        !(job->player = qs_instance_create_in(job->own, qs_arena_like(&loader->result), loader->err)))
        return false;
    if (job->mapped)
        qs_map_roles(job);
    return qs_rig_study(loader, &job->source, job->player) && qs_rig_study(loader, &job->target, NULL);
}

static bool choose_method(qs_fit_job *job)
{
    job->report.method = QS_FIT_COPIED;
    if (!job->file->refusal && qs_rests_alike(&job->match))
        return true;
    if (!qs_compare_rigs(job->loader, &job->match, &job->fit))
        return false;
    if (!job->fit.moves_joints) {
        memset(job->match.joints, -1, job->fit.is_same ? 0 : job->own->info.joint_count * sizeof *job->match.joints);
        return true;
    }
    if (!study_rigs(job))
        return false;
    bool are_humanoids = !job->source.fault && !job->target.fault;
    bool is_same = !job->file->refusal && (are_humanoids ? job->fit.is_close && !bodies_differ(job) : job->fit.is_same);
    bool is_turned = is_same && would_be_turned(job, are_humanoids);
    /* Equal rigs keep their keys exactly, unless the caller asks for more by giving a map. */
    bool is_exact = job->fit.unit == 1 && !job->mapped && !job->file->is_folded;
    if (is_turned && is_exact)
        qs_loader_warn(job->loader, NULL,
                       "its rig is the model's, so its keys are copied, but they turn the whole body, since the nodes "
                       "above the two rigs differ; to keep it upright, give --map a file that holds {}");
    if (is_same && (!is_turned || is_exact))
        job->report.method = QS_FIT_SCALED;
    else
        job->report.method = are_humanoids ? QS_FIT_RETARGETED : job->mapped ? QS_FIT_MAPPED : QS_FIT_REFUSED;
    return true;
}

static bool fit_clips(qs_loader *loader, qs_fit_job *job)
{
    qs_clip_desc *clips = qs_keep_raw(job->loader, job->file->desc->clip_count, sizeof *clips);
    if (!clips || !qs_match_names(job->loader, job->own, job->model, &job->match) || !qs_read_map(job) ||
        !choose_method(job))
        return false;
    if (job->report.method == QS_FIT_REFUSED)
        return qs_send_report(job) && qs_refuse_clips(job);
    for (uint32_t i = 0; i < job->file->desc->clip_count; i++)
        clips[i] =
            (qs_clip_desc){ sizeof *clips, 0, NULL, job->file->desc->clips[i].name, job->own->clips[i].info.duration };
    job->report.first_clip = job->model->info.clip_count;
    job->report.clip_count = job->file->desc->clip_count;
    return qs_name_clips(loader, job->model, clips, job->file->desc->clip_count, job->file->name) &&
           qs_add_fitted_clips(loader, job, clips) && qs_send_report(job);
}

/* The builder sorts the joints, so each carries its index through it as its node. */
static bool build_own(qs_fit_job *job)
{
    const qs_clip_file *file = job->file;
    qs_model_desc desc = *file->desc;
    qs_joint_desc *joints = qs_keep_raw(job->loader, desc.joint_count, sizeof *joints);
    int32_t *own_joints = joints ? qs_keep_raw(job->loader, desc.joint_count, sizeof *own_joints) : NULL;
    for (uint32_t i = 0; own_joints && i < desc.joint_count; i++) {
        joints[i] = desc.joints[i];
        joints[i].node = (int32_t)i;
    }
    desc.joints = joints;
    job->own = own_joints ? qs_build(job->loader, file->format, &desc, file->namer) : NULL;
    for (uint32_t i = 0; job->own && i < desc.joint_count; i++) {
        qs_joint *joint = &job->own->joints[i];
        own_joints[joint->node] = (int32_t)i;
        joint->node = file->desc->joints[joint->node].node;
    }
    job->own_joints = own_joints;
    return job->own != NULL;
}

bool qs_add_clip_file(qs_loader *loader, qs_model *model, const qs_clip_file *file)
{
    qs_loader passing = qs_match_loader(loader);
    qs_fit_job job = { &passing, model, .file = file, .report.scale = 1 };
    bool done = build_own(&job) && fit_clips(loader, &job);
    qs_instance_free(job.player);
    qs_loader_abandon(&passing);
    return done;
}
