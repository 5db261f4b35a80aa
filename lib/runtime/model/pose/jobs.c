/* The public jobs: each checks its arguments, and runs a stage. */
#include <math.h>

#include "runtime/model/pose/stages.h"
#include "runtime/model/reach.h"

bool qs_check_clip_time(const qs_model *model, int32_t clip, double time, uint32_t flags, qs_error *err)
{
    if (clip != QS_REST && (uint32_t)clip >= model->info.clip_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no clip %d: the model has %u", clip, model->info.clip_count);
    if (!isfinite(time))
        return qs_fail(err, QS_ERR_ARGUMENT, "the time is not a finite number");
    if (flags & ~(uint32_t)(QS_POSE_LOOP | QS_POSE_JOINTS_ONLY))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a pose flag is set that qskin %s does not know", QS_VERSION);
    return true;
}

bool qs_check_local_poses(const qs_model *model, qs_error *err)
{
    return (model->info.flags & QS_MODEL_LOCAL_POSES) ||
           qs_fail(err, QS_ERR_UNSUPPORTED, "a %s model has no local quaternion poses to sample, blend or set",
                   model->info.format);
}

#define READ_JOB(model, job, given, err) (qs_check_local_poses(model, err) && QS_READ_OPTS(&(job), given, err))

static bool need(const void *buffer, const char *name, qs_error *err)
{
    return buffer || qs_fail(err, QS_ERR_ARGUMENT, "the job's %s is NULL", name);
}

static bool is_unset(uint32_t reserved, qs_error *err)
{
    return !reserved || qs_fail(err, QS_ERR_UNSUPPORTED, "an option is set that qskin %s does not know", QS_VERSION);
}

bool qs_sample(const qs_model *model, const qs_sample_job *given, qs_error *err)
{
    qs_sample_job job = QS_SAMPLE_DEFAULTS;
    if (!READ_JOB(model, job, given, err) || !is_unset(job.reserved, err) ||
        !qs_check_clip_time(model, job.clip, job.time, job.flags, err) || !need(job.out.locals, "out.locals", err))
        return false;
    if (job.clip != QS_REST) {
        if (!model->clips[job.clip].same_hierarchy && !need(job.scratch, "scratch", err))
            return false;
        job.time = qs_clip_time(&model->clips[job.clip].info, job.time, job.flags);
    }
    qs_sample_clip(model, job.clip, job.time, &job.out, job.scratch);
    if (qs_is_stretched(model) && job.clip != QS_REST)
        qs_split_pose(model, &job.out);
    return true;
}

/* Layers may grow, so the first one's size is their stride. */
static bool read_layer(qs_layer *layer, const qs_blend_job *job, uint32_t index, qs_error *err)
{
    *layer = (qs_layer)QS_LAYER_DEFAULTS;
    return qs_read_opts(layer, sizeof *layer, (const char *)job->layers + (size_t)index * job->layers->size, err);
}

static bool check_layer(const qs_blend_job *job, uint32_t index, qs_error *err)
{
    qs_layer layer;
    if (!read_layer(&layer, job, index, err) || !need(layer.pose.locals, "layer's pose.locals", err))
        return false;
    if (!(layer.weight >= 0 && layer.weight <= 1))
        return qs_fail(err, QS_ERR_ARGUMENT, "layer %u has the weight %g, which is not from 0 to 1", index,
                       (double)layer.weight);
    if (index > 0 && (layer.pose.locals == job->out.locals || layer.reference.locals == job->out.locals))
        return qs_fail(err, QS_ERR_ARGUMENT, "layer %u reads the output, which earlier layers overwrite", index);
    return true;
}

bool qs_blend(const qs_model *model, const qs_blend_job *given, qs_error *err)
{
    qs_blend_job job = QS_BLEND_DEFAULTS;
    if (!READ_JOB(model, job, given, err) || !need(job.out.locals, "out.locals", err) ||
        (job.layer_count && !need(job.layers, "layers", err)))
        return false;
    for (uint32_t i = 0; i < job.layer_count; i++)
        if (!check_layer(&job, i, err))
            return false;
    qs_pose below = job.base.locals ? job.base : qs_rest_pose(model);
    for (uint32_t i = 0; i < job.layer_count; i++) {
        qs_layer layer;
        read_layer(&layer, &job, i, NULL);
        /* A layer that hides all below it costs nothing, unless it is the last. */
        if (layer.weight == 1 && !layer.joint_weights && !layer.reference.locals) {
            below = layer.pose;
        } else if (layer.weight > 0) {
            qs_blend_layer(model, &job.out, &below, &layer, false);
            below = job.out;
        }
    }
    qs_pose_copy(model, &job.out, &below);
    qs_split_pose(model, &job.out);
    return true;
}

/* The model's links cover every joint, so a range gets links of its own, a few joints at a time. */
static void compose_matrix_range(const qs_model *model, const qs_compose_job *job, uint32_t end)
{
    enum { BATCH = 32 };
    for (uint32_t first = job->first; first < end; first += BATCH) {
        uint32_t last = end - first < BATCH ? end : first + BATCH;
        qs_link links[2 * BATCH];
        const qs_hierarchy range = qs_hierarchy_of_range(links, model->parents, first, last);
        model->kernels->pose->compose_matrices(job->joints, job->matrices, &range, &job->pose, first, last);
    }
}

bool qs_compose(const qs_model *model, const qs_compose_job *given, qs_error *err)
{
    qs_compose_job job = QS_COMPOSE_DEFAULTS;
    if (!READ_JOB(model, job, given, err) || !is_unset(job.reserved, err) ||
        !need(job.pose.locals, "pose.locals", err) || !need(job.joints, "joints", err))
        return false;
    uint32_t end = job.end < model->info.joint_count ? job.end : model->info.joint_count;
    if (job.first > end)
        return qs_fail(err, QS_ERR_ARGUMENT, "the range starts at joint %u, past its end at %u", job.first, end);
    if (job.first == 0 && end == model->info.joint_count)
        qs_compose_pose(model, &job.pose, job.joints, job.matrices);
    else if (job.matrices)
        compose_matrix_range(model, &job, end);
    else
        model->kernels->pose->compose_range(job.joints, model->parents, job.pose.locals, job.first, end);
    return true;
}

bool qs_palette(const qs_model *model, const qs_palette_job *given, qs_error *err)
{
    qs_palette_job job = QS_PALETTE_DEFAULTS;
    if (!READ_JOB(model, job, given, err) || !is_unset(job.reserved, err) ||
        ((job.palette || !job.joint_matrices) && !need(job.joints, "joints", err)) ||
        (!job.matrices && !need(job.palette, "palette", err)))
        return false;
    const qs_pose_kernels *kernels = model->kernels->pose;
    if (job.matrices && job.joint_matrices)
        qs_unbind_matrices(model, job.matrices, job.joint_matrices);
    else if (job.matrices)
        kernels->make_palette_rows(job.matrices, job.joints, model->inverse_bind_blocks, model->info.joint_count);
    if (job.palette)
        kernels->make_palette(job.palette, job.joints, model->inverse_bind_blocks, model->info.joint_count);
    if (job.bounds)
        *job.bounds = qs_reach_bounds(model, job.palette, job.matrices, job.morphs ? job.morphs : model->rest_morphs);
    return true;
}
