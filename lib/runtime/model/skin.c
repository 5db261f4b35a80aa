/* The skinning job: checks the job and picks a kernel. */
#include "qskin/skin.h"

#include "runtime/math/vector.h"
#include "runtime/model/instance.h"
#include "runtime/model/kernels.h"

static bool usable_stride(uint32_t stride, size_t floats)
{
    return stride >= floats * sizeof(float) && stride % sizeof(float) == 0;
}

static bool check_job(const qs_model *model, uint32_t vertex_count, const qs_skin_job *job, qs_error *err)
{
    if (job->flags > QS_SKIN_FOLD || job->reserved)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a skinning flag is set that qskin %s does not know", QS_VERSION);
    if (!job->positions && vertex_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "the job has nowhere to put positions");
    if (job->part >= job->part_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no part %u among %u", job->part, job->part_count);
    if (!usable_stride(job->position_stride, 3) || (job->normals && !usable_stride(job->normal_stride, 3)))
        return qs_fail(err, QS_ERR_ARGUMENT, "a stride must be 12 bytes or more, and a multiple of 4");
    if (job->normals && vertex_count && !(model->info.flags & QS_MODEL_PLANAR) && !model->meshes[0].info.normals)
        return qs_fail(err, QS_ERR_ARGUMENT, "the job asks for normals, but the model was loaded without them");
    if (job->palette && (model->info.flags & QS_MODEL_PLANAR))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a planar model is skinned with its instance's palette, or matrices");
    if (!job->tangents)
        return true;
    if (!(model->info.flags & QS_MODEL_TANGENTS))
        return qs_fail(err, QS_ERR_ARGUMENT, "the job asks for tangents: load a 3D model with QS_LOAD_TANGENTS");
    if (!job->normals || !usable_stride(job->tangent_stride, 4))
        return qs_fail(err, QS_ERR_ARGUMENT,
                       "tangents need normals, and a stride of 16 bytes or more, a multiple of 4");
    return true;
}

static bool has_mirror(const qs_skin_work *work)
{
    bool mirrors = false;
    for (size_t joint = 0; joint < work->joint_count; joint++) {
        const float *m = work->job.matrices ? work->job.matrices + joint * QS_MATRIX_FLOATS : NULL;
        mirrors |= m ? qs_dot((qs_vec3){ m[0], m[1], m[2] },
                              qs_cross((qs_vec3){ m[4], m[5], m[6] }, (qs_vec3){ m[8], m[9], m[10] })) < 0
                     : work->palette[joint].scale < 0;
    }
    return mirrors;
}

/* What the job leaves out is taken from `pose`, which has the model and the draws too. */
static bool skin(const qs_instance *pose, const qs_skin_job *job, qs_error *err)
{
    const qs_model *model = pose->model;
    /* Field by field, since clearing the whole of it first costs a small skeleton 3% of its frame. */
    static const qs_skin_job DEFAULTS = QS_SKIN_DEFAULTS;
    qs_skin_work work;
    work.job = DEFAULTS;
    work.draws = pose->draws;
    work.meshes = model->meshes;
    work.draw_count = pose->draw_count;
    work.joint_count = model->info.joint_count;
    work.layout = model->layout;
    work.planar = model->info.flags & QS_MODEL_PLANAR;
    if (!qs_read_opts(&work.job, sizeof work.job, job, err) || !check_job(model, pose->vertex_count, &work.job, err))
        return false;
    const qs_kernels *kernels = work.job.kernel ? qs_kernels_named(work.job.kernel) : model->kernels;
    if (!kernels)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "this CPU has no skinning kernel named \"%.100s\"", work.job.kernel);
    if (work.layout && kernels->skin_width > work.layout->width)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "the model was laid out for %s, which is narrower than %s",
                       model->kernels->name, kernels->name);
    work.palette = work.job.palette ? work.job.palette : pose->palette;
    if (!work.job.matrices && !work.job.palette)
        work.job.matrices = pose->matrices;
    if (!work.job.matrices && !work.palette)
        return qs_fail(err, QS_ERR_ARGUMENT, "without an instance, the job needs a palette or matrices");
    work.palette = work.job.matrices ? NULL : work.palette;
    work.stretched = work.job.matrices && (model->info.flags & QS_MODEL_STRETCHED);
    work.mirrored = work.job.tangents && has_mirror(&work);
    const float *morphs = work.job.morphs ? work.job.morphs : pose->morphs;
    work.job.morphs = NULL;
    for (uint32_t i = 0; !work.job.morphs && i < model->info.morph_count; i++)
        work.job.morphs = morphs[i] != 0 ? morphs : NULL;
    kernels->skin(&work);
    return true;
}

bool qs_skin(const qs_instance *instance, const qs_skin_job *job, qs_error *err)
{
    return skin(instance, job, err);
}

bool qs_skin_model(const qs_model *model, const qs_skin_job *job, qs_error *err)
{
    if (!(model->info.flags & QS_MODEL_LOCAL_POSES))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "what a %s model shows depends on its instance; use qs_skin",
                       model->info.format);
    const qs_instance bare = { .model = model,
                               .morphs = model->rest_morphs,
                               .draws = model->draws,
                               .draw_count = model->info.mesh_count,
                               .vertex_count = model->info.max_vertices };
    return skin(&bare, job, err);
}

const char *qs_skin_kernel(uint32_t index)
{
    const qs_kernels *kernels = qs_kernels_at(index);
    return kernels ? kernels->name : NULL;
}
