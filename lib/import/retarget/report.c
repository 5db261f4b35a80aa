/* Telling the caller what was done with a file's clips, or why nothing could be. */
#include <stdio.h>
#include <string.h>

#include "import/retarget/job.h"

static void pair_up(int32_t *partners, bool *is_moved, int32_t own, int32_t joint)
{
    if (own >= 0 && joint >= 0 && partners[own] < 0 && !is_moved[joint]) {
        partners[own] = joint;
        is_moved[joint] = true;
    }
}

/* The pairs can be given back as a map, so each joint is in one at most, and those with roles come first. */
static void find_partners(const qs_fit_job *job, int32_t *partners, bool *is_moved)
{
    const qs_rig *source = &job->source, *target = &job->target;
    bool by_roles = job->report.method == QS_FIT_RETARGETED || job->report.method == QS_FIT_REFUSED;
    for (int role = 0; by_roles && role < QS_ROLES; role++) {
        int32_t joint = target->roles[role];
        if (joint >= 0 && (!job->links || job->links[joint].from[0] >= 0))
            pair_up(partners, is_moved, source->roles[role], joint);
    }
    for (int32_t i = 0; job->links && i < target->count; i++) {
        const qs_drive *link = &job->links[i];
        bool nearer = link->blend > 0.5f || link->slides;
        pair_up(partners, is_moved, link->from[nearer], i);
        pair_up(partners, is_moved, link->from[!nearer], i);
    }
    for (int32_t i = 0; !job->links && i < (int32_t)job->own->info.joint_count; i++)
        pair_up(partners, is_moved, i, job->match.joints[i]);
    for (int32_t i = 0; job->links && i < target->count; i++)
        is_moved[i] |= job->links[i].from[0] >= 0 || job->links[i].anchor != target->joints[i].parent;
}

static const char *role_of(const qs_rig *rig, int32_t joint, char (*names)[QS_ROLE_NAME_BYTES])
{
    for (int role = 0; rig->joints && role < QS_ROLES; role++)
        if (rig->roles[role] == joint)
            return names[role];
    return NULL;
}

bool qs_send_report(qs_fit_job *job)
{
    const qs_load_opts *opts = &job->loader->opts;
    if (!opts->note_fit)
        return true;
    int32_t own_count = (int32_t)job->own->info.joint_count, count = (int32_t)job->model->info.joint_count;
    qs_joint_pair *pairs = qs_keep(job->loader, (size_t)own_count + (size_t)count, sizeof *pairs), *next = pairs;
    int32_t *partners = pairs ? qs_keep_raw(job->loader, (size_t)own_count, sizeof *partners) : NULL;
    bool *is_moved = partners ? qs_keep(job->loader, (size_t)count, sizeof *is_moved) : NULL;
    if (!is_moved)
        return false;
    char roles[QS_ROLES][QS_ROLE_NAME_BYTES];
    for (int role = 0; role < QS_ROLES; role++)
        qs_role_name(role, roles[role]);
    find_partners(job, memset(partners, -1, (size_t)own_count * sizeof *partners), is_moved);
    for (int32_t i = 0; i < own_count; i++)
        if (!qs_is_alias(&job->own->joints[i]))
            *next++ = (qs_joint_pair){ job->own->joints[i].name,
                                       partners[i] < 0 ? NULL : job->model->joints[partners[i]].name,
                                       role_of(&job->source, i, roles) };
    for (int32_t i = 0; i < count; i++)
        if (!is_moved[i] && !qs_is_alias(&job->model->joints[i]))
            *next++ = (qs_joint_pair){ NULL, job->model->joints[i].name, role_of(&job->target, i, roles) };
    job->report.file = job->loader->file;
    job->report.difference = job->fit.difference;
    job->report.pairs = pairs;
    job->report.pair_count = (uint32_t)(next - pairs);
    opts->note_fit(opts->fit_user, &job->report);
    return true;
}

bool qs_refuse_clips(const qs_fit_job *job)
{
    if (job->file->refusal)
        return qs_reject(job->loader, NULL, "%s; pair the joints with --map FILE", job->file->refusal);
    const qs_rig *rig = job->source.fault ? &job->source : &job->target;
    char role[QS_ROLE_NAME_BYTES] = "";
    if (qs_missing_role(rig) >= 0)
        qs_role_name(qs_missing_role(rig), role);
    char difference[40] = "";
    if (job->fit.difference > 0 && job->fit.difference < 10)
        snprintf(difference, sizeof difference, ", whose bones differ by %.0f%%", ceil(100.0 * job->fit.difference));
    return qs_reject(job->loader, NULL,
                     "its clips are for another skeleton%s, and %s is not known as a humanoid: it %s%s; pair the "
                     "joints with --map FILE (`qskinplay info --print-map` gives one to edit)",
                     difference, rig == &job->source ? "that" : "the model", *role ? "has no " : rig->fault, role);
}
