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
    const qs_pose rest = qs_whole_rest_pose(model);
    qs_pose_copy(model, pose, &rest);
    return true;
}

static void copy_stretches(const qs_model *model, qs_vec3 *out, const qs_vec3 *stretches)
{
    if (out && stretches && out != stretches)
        memcpy(out, stretches, model->info.joint_count * sizeof *out);
    for (uint32_t joint = 0; out && !stretches && joint < model->info.joint_count; joint++)
        out[joint] = (qs_vec3){ 1, 1, 1 };
}

static void copy_morphs(const qs_model *model, float *out, const float *morphs)
{
    const float *from = morphs ? morphs : model->rest_morphs;
    if (out && from && out != from)
        memcpy(out, from, model->info.morph_count * sizeof *out);
}

void qs_pose_copy(const qs_model *model, const qs_pose *out, const qs_pose *pose)
{
    if (out->locals != pose->locals)
        memcpy(out->locals, pose->locals, model->info.joint_count * sizeof *out->locals);
    copy_stretches(model, out->stretches, pose->stretches);
    copy_morphs(model, out->morphs, pose->morphs);
}

void qs_join_scales(const qs_pose *out, const qs_pose *pose, size_t count)
{
    for (size_t joint = 0; joint < count; joint++) {
        out->stretches[joint] = qs_scales_of(pose, (int32_t)joint);
        out->locals[joint] = pose->locals[joint];
        out->locals[joint].scale = 1;
    }
}

void qs_sample_own(const qs_model *model, const qs_clip_data *clip, double time, const qs_pose *out)
{
    QS_ASSERT(time >= 0 && time <= clip->info.duration);
    const qs_pose used = { out->locals, qs_is_stretched(model) && clip->is_curves ? out->stretches : NULL,
                           out->morphs };
    copy_morphs(model, out->morphs, NULL);
    qs_pose start = used.stretches ? qs_whole_rest_pose(model) : qs_rest_pose(model);
    if (clip->plan && clip->plan->folded.locals)
        start = used.stretches ? clip->plan->folded_whole : clip->plan->folded;
    if (clip->is_curves)
        memcpy(out->locals, start.locals, model->info.joint_count * sizeof *out->locals);
    copy_stretches(model, out->stretches, start.stretches);
    if (clip->sample)
        clip->sample(clip, model, time, &used);
    else
        model->kernels->pose->sample_joints(out->locals, clip, qs_clip_moment(&clip->info, time));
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
    } else {
        qs_sample_own(model, data, time, &(qs_pose){ scratch, out->stretches, out->morphs });
        relocalise(model, data, out->locals, scratch);
    }
    /* Rows have one scale a joint, which goes on top of its stretch at rest. */
    if (out->stretches && !data->is_curves && qs_is_stretched(model))
        qs_join_scales(out, out, model->info.joint_count);
}
