/* Creating instances, and reading their state. */
#include "runtime/model/instance.h"

#include <string.h>

#include "runtime/model/pose/stages.h"

qs_transform *qs_instance_transforms(qs_instance *instance, size_t count, qs_error *err)
{
    qs_transform *transforms = qs_arena_alloc(&instance->arena, count + QS_POSE_PADDING, sizeof *transforms, err);
    for (size_t i = 0; transforms && i < count + QS_POSE_PADDING; i++)
        transforms[i] = (qs_transform)QS_TRANSFORM_IDENTITY;
    return transforms;
}

qs_instance *qs_instance_create_in(const qs_model *model, qs_arena arena, qs_error *err)
{
    qs_instance *instance = qs_arena_alloc(&arena, 1, sizeof *instance, err);
    if (!instance)
        return NULL;
    *instance = (qs_instance){ .model = model, .arena = arena };
    instance->joints = instance->palette = qs_instance_transforms(instance, model->info.joint_count, err);
    if (instance->joints && model->animator->create(instance, err) && qs_instance_set_skin(instance, NULL, err))
        return instance;
    qs_instance_free(instance);
    return NULL;
}

qs_instance *qs_instance_create(const qs_model *model, qs_error *err)
{
    if (!model) {
        qs_error_set(err, QS_ERR_ARGUMENT, "an instance needs a model");
        return NULL;
    }
    return qs_instance_create_in(model, qs_arena_like(&model->arena), err);
}

void qs_instance_free(qs_instance *instance)
{
    if (instance) {
        qs_arena arena = instance->arena;
        qs_arena_release(&arena);
    }
}

bool qs_instance_set_skin(qs_instance *instance, const char *name, qs_error *err)
{
    const qs_model *model = instance->model;
    uint32_t skin = 0;
    while (name && skin < model->info.skin_count && strcmp(model->skins[skin], name) != 0)
        skin++;
    if (name && skin == model->info.skin_count)
        return qs_fail(err, QS_ERR_ARGUMENT, "the model has no skin named \"%.100s\"", name);
    if (model->animator->set_skin)
        model->animator->set_skin(instance, name ? (int32_t)skin : -1);
    return qs_instance_pose(instance, QS_REST, 0, 0, err);
}

bool qs_instance_pose(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_error *err)
{
    const qs_model *model = instance->model;
    return qs_check_clip_time(model, clip, time, flags, err) && model->animator->pose(instance, clip, time, flags, err);
}

const qs_model *qs_instance_model(const qs_instance *instance)
{
    return instance->model;
}

const qs_transform *qs_instance_joints(const qs_instance *instance)
{
    return instance->joints;
}

const qs_transform *qs_instance_palette(const qs_instance *instance)
{
    return instance->palette;
}

const float *qs_instance_matrices(const qs_instance *instance)
{
    return instance->matrices;
}

const float *qs_instance_morphs(const qs_instance *instance)
{
    return instance->morphs;
}

bool qs_instance_joint_active(const qs_instance *instance, uint32_t joint)
{
    return joint < instance->model->info.joint_count && (!instance->active || instance->active[joint]);
}

uint32_t qs_instance_draw_count(const qs_instance *instance)
{
    return instance->draw_count;
}

const qs_draw *qs_instance_draw(const qs_instance *instance, uint32_t index)
{
    return index < instance->draw_count ? &instance->draws[index] : NULL;
}

uint32_t qs_instance_vertex_count(const qs_instance *instance)
{
    return instance->vertex_count;
}
