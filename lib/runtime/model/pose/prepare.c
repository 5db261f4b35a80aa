/* What the posing stages would otherwise work out in every frame. */
#include <string.h>

#include "runtime/model/pose/stages.h"

static bool find_rest_descents(qs_loader *loader, qs_model *model)
{
    static const qs_descent NONE = { { { 1, 0, 0, 0 }, { 0, 1, 0, 0 }, { 0, 0, 1, 0 } } };
    qs_descent *maps = model->rest_descents = qs_keep(loader, model->info.joint_count, sizeof *maps);
    for (uint32_t joint = 0; maps && joint < model->info.joint_count; joint++) {
        const qs_descent *above = model->parents[joint] < 0 ? &NONE : &maps[model->parents[joint]];
        qs_vec3 scales = model->rest_scales[joint], shrink = { 1 / scales.x, 1 / scales.y, 1 / scales.z };
        for (int i = 0; i < 3; i++) {
            qs_vec3 axis = { above->columns[i][0], above->columns[i][1], above->columns[i][2] };
            axis = qs_times(qs_rotate(qs_conjugate(model->rest_locals[joint].rotation), axis), shrink);
            memcpy(maps[joint].columns[i], &axis, sizeof axis);
        }
    }
    return maps != NULL;
}

/* Spare lanes repeat the last joint, as they do in the kernels. */
static void transpose_inverse_binds(qs_model *model)
{
    size_t count = model->info.joint_count;
    for (size_t lane = 0; lane < (count + QS_BAND - 1) / QS_BAND * QS_BAND; lane++) {
        const float *numbers = (const float *)&model->inverse_binds[lane < count ? lane : count - 1];
        qs_transform_block *block = &model->inverse_bind_blocks[lane / QS_BAND];
        for (size_t c = 0; c < QS_COUNT(block->columns); c++)
            block->columns[c][lane % QS_BAND] = numbers[c];
    }
}

/* The joints below `end` that are `wanted`, or all of them, padded for the blend kernel. */
static const uint32_t *list_joints(qs_loader *loader, const bool *wanted, uint32_t end, uint32_t *count)
{
    uint32_t *list = qs_keep_raw(loader, (size_t)end + QS_BAND, sizeof *list);
    *count = 0;
    for (uint32_t joint = 0; list && joint < end; joint++)
        if (!wanted || wanted[joint])
            list[(*count)++] = joint;
    for (uint32_t i = *count; list && i % QS_BAND; i++)
        list[i] = list[i - 1];
    return list;
}

/* This goes by the curves, since a file's list of what its clips key may be wrong. A packed clip is sampled over a pose
 * of NaN, to see where it writes. */
static bool find_moved_joints(qs_loader *loader, const qs_model *model, bool *is_moved)
{
    uint32_t count = model->info.joint_count;
    const qs_pose probe = { qs_scratch_raw(loader, count, sizeof *probe.locals), NULL, NULL };
    if (!probe.locals)
        return false;
    memset(probe.locals, 0xff, count * sizeof *probe.locals);
    for (const qs_clip_data *clip = model->clips; clip < model->clips + model->info.clip_count; clip++) {
        for (uint32_t i = 0; i < clip->curve_count; i++)
            if (clip->curves[i].property != QS_CURVE_MORPH)
                is_moved[clip->curves[i].target] = true;
        if (clip->packed)
            clip->sample(clip, model, 0, &probe);
    }
    for (uint32_t joint = 0; joint < count; joint++) {
        const qs_transform *local = &probe.locals[joint];
        is_moved[joint] |= !isnan(local->rotation.w) || !isnan(local->translation.x) || !isnan(local->scale);
    }
    return true;
}

static bool list_blended_joints(qs_loader *loader, qs_model *model)
{
    uint32_t count = model->info.joint_count, unused;
    bool *is_moved = qs_scratch(loader, count, sizeof *is_moved);
    if (!is_moved || !(model->first_batch = list_joints(loader, NULL, QS_BLEND_BATCH, &unused)) ||
        !(model->last_batch = list_joints(loader, NULL, (count + QS_BLEND_BATCH - 1) % QS_BLEND_BATCH + 1, &unused)))
        return false;
    for (uint32_t i = 0; i < model->info.clip_count; i++)
        if (!model->clips[i].is_curves)
            return true;
    return find_moved_joints(loader, model, is_moved) &&
           (model->moved_joints = list_joints(loader, is_moved, count, &model->moved_joint_count)) != NULL;
}

bool qs_prepare_posing(qs_loader *loader, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    if (!(model->inverse_bind_blocks = qs_keep(loader, count / QS_BAND + 1, sizeof(qs_transform_block))) ||
        !(model->inverse_bind_rows = qs_keep_raw(loader, count, QS_MATRIX_FLOATS * sizeof(float))) ||
        !(model->unscaled_rest = qs_keep_raw(loader, count, sizeof *model->unscaled_rest)) ||
        !(model->rest_scales = qs_keep_raw(loader, count, sizeof *model->rest_scales)))
        return false;
    const qs_pose rest = qs_rest_pose(model);
    for (uint32_t joint = 0; joint < count; joint++) {
        qs_transform_to_rows(model->inverse_binds[joint], model->inverse_bind_rows + (size_t)joint * QS_MATRIX_FLOATS);
        model->rest_scales[joint] = qs_scales_of(&rest, (int32_t)joint);
        model->unscaled_rest[joint] = rest.locals[joint];
        model->unscaled_rest[joint].scale = 1;
    }
    transpose_inverse_binds(model);
    for (qs_clip_data *clip = model->clips; clip < model->clips + model->info.clip_count; clip++)
        if (clip->curve_count && !qs_plan_curves(loader, model, clip))
            return false;
    return find_rest_descents(loader, model) && list_blended_joints(loader, model) &&
           qs_hierarchy_build(loader, &model->hierarchy, model->parents, NULL, count);
}
