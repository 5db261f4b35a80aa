/* What the posing stages would otherwise work out in every frame. */
#include "runtime/model/pose/stages.h"

static bool find_rest_axes(qs_loader *loader, qs_model *model)
{
    static const qs_vec3 MODEL_AXES[3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
    model->rest_axes = qs_keep_raw(loader, model->info.joint_count, sizeof *model->rest_axes);
    for (int32_t joint = 0; model->rest_axes && joint < (int32_t)model->info.joint_count; joint++) {
        int32_t parent = model->parents[joint];
        qs_vec3 scales = model->rest_scales[joint], shrink = { 1 / scales.x, 1 / scales.y, 1 / scales.z };
        for (int i = 0; i < 3; i++) {
            qs_vec3 axis = parent < 0 ? MODEL_AXES[i] : model->rest_axes[parent][i];
            model->rest_axes[joint][i] =
                qs_times(qs_rotate(qs_conjugate(model->rest_locals[joint].rotation), axis), shrink);
        }
    }
    return model->rest_axes != NULL;
}

bool qs_prepare_posing(qs_loader *loader, qs_model *model)
{
    uint32_t count = model->info.joint_count;
    if (!(model->inverse_bind_rows = qs_keep_raw(loader, count, QS_MATRIX_FLOATS * sizeof(float))) ||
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
    for (qs_clip_data *clip = model->clips; clip < model->clips + model->info.clip_count; clip++)
        if (clip->curve_count && !qs_plan_curves(loader, clip))
            return false;
    return find_rest_axes(loader, model) && qs_hierarchy_build(loader, &model->hierarchy, model->parents, NULL, count);
}
