/* Creating instances, and reading their state. */
#include "model/instance.h"

#include <string.h>

#include "model/pose.h"

static const qs_pose_kernels *best_kernels(void)
{
#ifdef QS_BUILDS_AVX2
    if (qs_cpu_has_avx2())
        return &qs_pose_avx2;
#endif
    return &qs_pose_simd4;
}

static qs_transform *make_transforms(qs_instance *instance, uint32_t count, qs_error *err)
{
    size_t total = 1 + (size_t)count + QS_POSE_PADDING;
    qs_transform *transforms = qs_arena_alloc(&instance->arena, total, sizeof *transforms, err);
    if (!transforms)
        return NULL;
    for (size_t i = 0; i < total; i++)
        transforms[i] = (qs_transform)QS_TRANSFORM_IDENTITY;
    return transforms + 1;
}

static bool prepare_for_keyed_clips(qs_instance *instance, qs_error *err)
{
    const qs_model *model = instance->model;
    instance->kernels = best_kernels();
    instance->draws = model->draws;
    instance->draw_count = model->info.mesh_count;
    instance->vertex_count = model->info.max_vertices;
    instance->palette = make_transforms(instance, model->info.joint_count, err);
    instance->sampled = instance->palette ? make_transforms(instance, model->max_clip_joints, err) : NULL;
    if (!instance->sampled)
        return false;
    if (!model->has_foreign_clip)
        return true;
    instance->clip_joints = make_transforms(instance, model->max_clip_joints, err);
    return instance->clip_joints != NULL;
}

static bool prepare(qs_instance *instance, qs_error *err)
{
    const qs_model *model = instance->model;
    instance->joints = instance->palette = make_transforms(instance, model->info.joint_count, err);
    return instance->joints &&
           (model->animator ? model->animator->create(instance, err) : prepare_for_keyed_clips(instance, err)) &&
           qs_instance_set_skin(instance, NULL, err);
}

qs_instance *qs_instance_create(const qs_model *model, qs_error *err)
{
    if (!model) {
        qs_error_set(err, QS_ERR_ARGUMENT, "an instance needs a model");
        return NULL;
    }
    qs_arena arena = qs_arena_like(&model->arena);
    qs_instance *instance = qs_arena_alloc(&arena, 1, sizeof *instance, err);
    if (!instance)
        return NULL;
    *instance = (qs_instance){ .model = model, .arena = arena };
    if (prepare(instance, err))
        return instance;
    qs_instance_free(instance);
    return NULL;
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
    if (model->animator)
        model->animator->set_skin(instance, name ? (int32_t)skin : -1);
    return qs_instance_pose(instance, QS_REST, 0, 0, err);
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
