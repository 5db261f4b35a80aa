/* The first stage: from a clip and a time to a local pose. */
#include <math.h>
#include <string.h>

#include "runtime/base/assert.h"
#include "runtime/model/pose/stages.h"

bool qs_pose_allocate(const qs_model *model, qs_pose *pose, qs_arena *arena, qs_error *err)
{
    uint32_t joints = model->info.joint_count, morphs = model->info.morph_count;
    *pose = (qs_pose){ qs_arena_alloc(arena, joints, sizeof *pose->locals, err), NULL, NULL };
    if (!pose->locals ||
        (qs_is_stretched(model) && !(pose->stretches = qs_arena_alloc(arena, joints, sizeof *pose->stretches, err))) ||
        (morphs && !(pose->morphs = qs_arena_alloc(arena, morphs, sizeof *pose->morphs, err))))
        return false;
    const qs_pose rest = qs_rest_pose(model);
    qs_pose_copy(model, pose, &rest);
    return true;
}

static void copy_extras(const qs_model *model, const qs_pose *out, const qs_pose *pose)
{
    for (uint32_t joint = 0; out->stretches && joint < model->info.joint_count; joint++)
        out->stretches[joint] = pose->stretches ? pose->stretches[joint] : (qs_vec3){ 1, 1, 1 };
    for (uint32_t i = 0; out->morphs && i < model->info.morph_count; i++)
        out->morphs[i] = pose->morphs ? pose->morphs[i] : model->morphs[i].rest;
}

void qs_pose_copy(const qs_model *model, const qs_pose *out, const qs_pose *pose)
{
    if (out->locals != pose->locals)
        memcpy(out->locals, pose->locals, model->info.joint_count * sizeof *out->locals);
    copy_extras(model, out, pose);
}

void qs_sample_own(const qs_model *model, const qs_clip_data *clip, double time, const qs_pose *out)
{
    QS_ASSERT(time >= 0 && time <= clip->info.duration);
    if (out->stretches || out->morphs) {
        const qs_pose rest = qs_rest_pose(model);
        copy_extras(model, out, &rest);
    }
    if (!clip->sample) {
        model->kernels->pose->sample_joints(out->locals, clip, qs_clip_moment(&clip->info, time));
        return;
    }
    const qs_pose used = { out->locals, qs_is_stretched(model) ? out->stretches : NULL, out->morphs };
    clip->sample(clip, model, time, &used);
}

/* Through model space, to the model's own hierarchy. */
static void relocalise(const qs_model *model, const qs_clip_data *clip, qs_transform *locals, qs_transform *world)
{
    model->kernels->pose->compose_range(world, clip->parents, world, 0, clip->joint_count);
    for (uint32_t joint = 0; joint < model->info.joint_count; joint++) {
        int32_t parent = model->parents[joint];
        locals[joint] = world[clip->drivers[joint]];
        if (parent >= 0)
            locals[joint] = qs_transform_compose(qs_transform_invert(world[clip->drivers[parent]]), locals[joint]);
        /* Otherwise the rounding in each joint's length would be counted again by all its descendants. */
        locals[joint].rotation = qs_quat_normalize(locals[joint].rotation);
    }
}

void qs_sample_clip(const qs_model *model, int32_t clip, double time, const qs_pose *out, qs_transform *scratch)
{
    if (clip == QS_REST) {
        const qs_pose rest = qs_rest_pose(model);
        qs_pose_copy(model, out, &rest);
        return;
    }
    const qs_clip_data *data = &model->clips[clip];
    if (data->same_hierarchy) {
        qs_sample_own(model, data, time, out);
        return;
    }
    qs_sample_own(model, data, time, &(qs_pose){ scratch, out->stretches, out->morphs });
    relocalise(model, data, out->locals, scratch);
}
