/* Posing instances: from a clip, in crowds, and through local poses. */
#include "model/pose.h"

#include <math.h>
#include <string.h>

#include "model/instance.h"

static inline bool check_request(const qs_model *model, int32_t clip, double time, uint32_t flags, qs_error *err)
{
    if (clip != QS_REST && (uint32_t)clip >= model->info.clip_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "there is no clip %d: the model has %u", clip, model->info.clip_count);
    if (!isfinite(time))
        return qs_fail(err, QS_ERR_ARGUMENT, "the time is not a finite number");
    if (flags & ~(uint32_t)(QS_POSE_LOOP | QS_POSE_JOINTS_ONLY))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "a pose flag is set that qskin %s does not know", QS_VERSION);
    return true;
}

static bool check_local_poses(const qs_model *model, qs_error *err)
{
    return (model->info.flags & QS_MODEL_LOCAL_POSES) ||
           qs_fail(err, QS_ERR_UNSUPPORTED, "a %s model has no local quaternion poses to sample, blend or set",
                   model->info.format);
}

static inline qs_moment moment_at(const qs_clip_data *clip, double time, uint32_t flags)
{
    if (!(time >= 0 && time < clip->info.duration))
        time = qs_clip_time(&clip->info, time, flags);
    uint32_t last = clip->info.frame_count - 1;
    double position = time < clip->info.duration ? time * clip->info.frame_rate : last;
    uint32_t frame = (uint32_t)position;
    frame -= frame == last && last > 0;
    return (qs_moment){ frame, (float)(position - frame) };
}

static inline qs_transform *world_for(qs_instance *instance, const qs_clip_data *clip)
{
    return clip->same_hierarchy ? instance->joints : instance->clip_joints;
}

static void make_palette(qs_instance *instance)
{
    const qs_model *model = instance->model;
    instance->kernels->multiply(instance->palette, instance->joints, model->inverse_binds, model->info.joint_count);
}

static inline void finish_pose(qs_instance *instance, const qs_clip_data *clip, uint32_t flags)
{
    if (!clip->same_hierarchy)
        for (uint32_t joint = 0; joint < instance->model->info.joint_count; joint++)
            instance->joints[joint] = instance->clip_joints[clip->drivers[joint]];
    if (!(flags & QS_POSE_JOINTS_ONLY))
        make_palette(instance);
}

static void pose_at_rest(qs_instance *instance)
{
    for (uint32_t joint = 0; joint < instance->model->info.joint_count; joint++) {
        instance->joints[joint] = instance->model->joints[joint].bind;
        instance->palette[joint] = (qs_transform)QS_TRANSFORM_IDENTITY;
    }
}

bool qs_instance_pose(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_error *err)
{
    const qs_model *model = instance->model;
    if (!check_request(model, clip, time, flags, err))
        return false;
    if (model->animator)
        return model->animator->pose(instance, clip, time, flags, err);
    if (clip == QS_REST) {
        pose_at_rest(instance);
        return true;
    }
    const qs_clip_data *data = &model->clips[clip];
    instance->kernels->sample(instance->sampled, data, moment_at(data, time, flags));
    instance->kernels->compose(world_for(instance, data), &data->hierarchy, data->bases, instance->sampled);
    finish_pose(instance, data, flags);
    return true;
}

static const struct crowd_poser {
    size_t width;
    bool (*supported)(void); /* NULL if every CPU can run it */
    qs_crowd_kernel *run;
} CROWD_POSERS[] = {
#ifdef QS_BUILDS_AVX2
    { 8, qs_cpu_has_avx2, qs_crowd_avx2 },
#endif
    { 4, NULL, qs_crowd_simd4 },
};

/* How many of the first instances can be posed together. */
static size_t count_alike(qs_instance *const *instances, const double *times, size_t count, int32_t clip,
                          uint32_t flags)
{
    const qs_model *model = instances[0]->model;
    if (model->animator || clip == QS_REST || !check_request(model, clip, 0, flags, NULL) ||
        !model->clips[clip].hierarchy.steps)
        return 0;
    size_t alike = 0;
    while (alike < count && instances[alike]->model == model && isfinite(times[alike]))
        alike++;
    return alike;
}

static inline void pose_together(const struct crowd_poser *poser, qs_instance *const *instances, const double *times,
                                 const qs_clip_data *clip, uint32_t flags)
{
    qs_moment moments[QS_WIDEST_CROWD];
    qs_transform *worlds[QS_WIDEST_CROWD];
    for (size_t i = 0; i < poser->width; i++) {
        moments[i] = moment_at(clip, times[i], flags);
        worlds[i] = world_for(instances[i], clip);
    }
    poser->run(worlds, moments, clip);
    for (size_t i = 0; (!clip->same_hierarchy || !(flags & QS_POSE_JOINTS_ONLY)) && i < poser->width; i++)
        finish_pose(instances[i], clip, flags);
}

/* Poses as many as fill the kernels' lanes, and returns their number. */
static size_t pose_alike(qs_instance *const *instances, const double *times, size_t count, int32_t clip, uint32_t flags)
{
    /* A bounded look ahead, so that the instances are still in the cache when their turn comes. */
    size_t alike =
        count_alike(instances, times, count < 8 * QS_WIDEST_CROWD ? count : 8 * QS_WIDEST_CROWD, clip, flags);
    size_t done = 0;
    for (const struct crowd_poser *poser = CROWD_POSERS; poser < CROWD_POSERS + QS_COUNT(CROWD_POSERS); poser++)
        if (!poser->supported || poser->supported())
            for (; done + poser->width <= alike; done += poser->width)
                pose_together(poser, instances + done, times + done, &instances[0]->model->clips[clip], flags);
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

/* Through model space, to the model's own hierarchy. */
static void relocalise(qs_instance *instance, const qs_clip_data *clip, qs_transform *locals)
{
    const qs_model *model = instance->model;
    const qs_transform *world = instance->clip_joints;
    instance->kernels->compose(instance->clip_joints, &clip->hierarchy, clip->bases, instance->sampled);
    for (uint32_t joint = 0; joint < model->info.joint_count; joint++) {
        int32_t parent = model->joints[joint].parent;
        locals[joint] = world[clip->drivers[joint]];
        if (parent >= 0)
            locals[joint] = qs_transform_compose(qs_transform_invert(world[clip->drivers[parent]]), locals[joint]);
        /* Otherwise the rounding in each joint's length would be counted again by all its descendants. */
        locals[joint].rotation = qs_quat_normalize(locals[joint].rotation);
    }
}

bool qs_instance_sample(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_transform *locals,
                        qs_error *err)
{
    const qs_model *model = instance->model;
    if (!check_local_poses(model, err) || !check_request(model, clip, time, flags, err))
        return false;
    if (clip == QS_REST) {
        memcpy(locals, model->rest_locals, model->info.joint_count * sizeof *locals);
        return true;
    }
    const qs_clip_data *data = &model->clips[clip];
    instance->kernels->sample(instance->sampled, data, moment_at(data, time, flags));
    if (!data->same_hierarchy) {
        relocalise(instance, data, locals);
        return true;
    }
    for (uint32_t joint = 0; joint < data->joint_count; joint++)
        locals[joint] =
            data->tracks[joint] == QS_NO_TRACK ? data->bases[joint] : instance->sampled[data->tracks[joint]];
    return true;
}

void qs_pose_blend(qs_transform *out, const qs_transform *a, const qs_transform *b, float weight, size_t count)
{
    for (size_t i = 0; i < count; i++)
        out[i] = qs_transform_interpolate(a[i], b[i], weight);
}

bool qs_instance_set_locals(qs_instance *instance, const qs_transform *locals, qs_error *err)
{
    if (!check_local_poses(instance->model, err))
        return false;
    instance->kernels->compose(instance->joints, &instance->model->hierarchy, locals, NULL);
    make_palette(instance);
    return true;
}
