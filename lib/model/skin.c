/* Skinning an instance: checks the job and picks a kernel. */
#include "qskin/skin.h"

#include <string.h>

#include "model/instance.h"
#include "skin/kernels.h"

static bool usable_stride(uint32_t stride)
{
    return stride >= sizeof(qs_vec3) && stride % sizeof(float) == 0;
}

static bool check_job(const qs_instance *instance, const qs_skin_job *job, qs_error *err)
{
    if (job->flags)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a skinning flag is set that qskin %s does not know", QS_VERSION);
    if (!job->positions && instance->vertex_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "the job has nowhere to put positions");
    if (job->part >= job->part_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no part %u among %u", job->part, job->part_count);
    if (!usable_stride(job->position_stride) || (job->normals && !usable_stride(job->normal_stride)))
        return qs_fail(err, QS_ERR_ARGUMENT, "a stride must be 12 bytes or more, and a multiple of 4");
    if (job->normals && instance->vertex_count && !(instance->model->info.flags & QS_MODEL_PLANAR) &&
        !instance->draws[0].mesh->normals)
        return qs_fail(err, QS_ERR_ARGUMENT, "the job asks for normals, but the model was loaded without them");
    return true;
}

bool qs_skin(const qs_instance *instance, const qs_skin_job *job, qs_error *err)
{
    qs_skin_work work = { .job = QS_SKIN_DEFAULTS,
                          .palette = instance->palette,
                          .draws = instance->draws,
                          .draw_count = instance->draw_count,
                          .joint_count = instance->model->info.joint_count,
                          .layout = instance->model->layout,
                          .planar = instance->model->info.flags & QS_MODEL_PLANAR };
    if (!qs_read_opts(&work.job, sizeof work.job, job, err) || !check_job(instance, &work.job, err))
        return false;
    const qs_skinner *skinner = qs_skinner_at(0);
    for (uint32_t next = 1; skinner && work.job.kernel && strcmp(skinner->name, work.job.kernel) != 0; next++)
        skinner = qs_skinner_at(next);
    if (!skinner)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "this CPU has no skinning kernel named \"%.100s\"", work.job.kernel);
    skinner->run(&work);
    return true;
}

const char *qs_skin_kernel(uint32_t index)
{
    const qs_skinner *skinner = qs_skinner_at(index);
    return skinner ? skinner->name : NULL;
}
