/* Posing a crowd: instances of one model go through a clip of rows together, one in each SIMD lane. */
#include <math.h>

#include "runtime/model/pose/keyed.h"

/* How many of the first instances can be posed together. */
static size_t count_alike(qs_instance *const *instances, const double *times, size_t count, int32_t clip,
                          uint32_t flags)
{
    const qs_model *model = instances[0]->model;
    if (model->animator != &qs_keyed_animator || clip == QS_REST || !qs_check_clip_time(model, clip, 0, flags, NULL) ||
        !qs_is_fused(model, &model->clips[clip]) || !model->clips[clip].hierarchy.steps)
        return 0;
    size_t alike = 0;
    while (alike < count && instances[alike]->model == model && isfinite(times[alike]))
        alike++;
    return alike;
}

static inline void pose_together(const qs_pose_kernels *kernels, qs_instance *const *instances, const double *times,
                                 const qs_clip_data *clip, uint32_t flags)
{
    qs_moment moments[QS_WIDEST_CROWD];
    qs_transform *worlds[QS_WIDEST_CROWD];
    for (size_t i = 0; i < kernels->crowd_width; i++) {
        moments[i] = qs_clip_moment(&clip->info, qs_clip_time(&clip->info, times[i], flags));
        worlds[i] = clip->same_hierarchy ? instances[i]->joints : qs_fused_world(instances[i], clip);
    }
    kernels->crowd(worlds, moments, clip);
    for (size_t i = 0; (!clip->same_hierarchy || !(flags & QS_POSE_JOINTS_ONLY)) && i < kernels->crowd_width; i++)
        qs_fused_finish(instances[i], clip, flags);
}

/* Poses as many as fill the kernels' lanes, and returns their number. */
static size_t pose_alike(qs_instance *const *instances, const double *times, size_t count, int32_t clip, uint32_t flags)
{
    /* A bounded look ahead, so that the instances are still in the cache when their turn comes. */
    size_t alike =
        count_alike(instances, times, count < 8 * QS_WIDEST_CROWD ? count : 8 * QS_WIDEST_CROWD, clip, flags);
    const qs_model *model = instances[0]->model;
    size_t done = 0;
    for (const qs_pose_kernels *kernels = model->kernels->pose; kernels; kernels = kernels->narrower)
        for (; done + kernels->crowd_width <= alike; done += kernels->crowd_width)
            pose_together(kernels, instances + done, times + done, &model->clips[clip], flags);
    return done;
}

bool qs_instance_pose_crowd(qs_instance *const *instances, const double *times, size_t count, int32_t clip,
                            uint32_t flags, qs_error *err)
{
    for (size_t done = 0; done < count;) {
        size_t together = pose_alike(instances + done, times + done, count - done, clip, flags);
        if (!together && !qs_instance_pose(instances[done], clip, times[done], flags, err))
            return false;
        done += together ? together : 1;
    }
    return true;
}
