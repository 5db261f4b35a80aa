/* Making room for a model, and asking it questions. */
#include "runtime/model/model.h"

#include <string.h>

#include "runtime/model/kernels.h"

qs_model *qs_model_begin(qs_loader *loader, const char *format, uint32_t joint_count, uint32_t mesh_count,
                         uint32_t clip_count)
{
    if (!qs_within(loader, NULL, joint_count, max_joints, "joints"))
        return NULL;
    qs_model *model = qs_keep(loader, 1, sizeof *model);
    if (!model)
        return NULL;
    model->info =
        (qs_model_info){ format,        "", .joint_count = joint_count, .mesh_count = mesh_count, .copyright = "",
                         .left_out = "" };
    model->animator = &qs_keyed_animator;
    model->kernels = loader->opts.kernel ? qs_kernels_named(loader->opts.kernel) : qs_kernels_at(0);
    if (!model->kernels) {
        qs_loader_error(loader, QS_ERR_UNSUPPORTED, NULL, "this CPU has no kernel named \"%.100s\"",
                        loader->opts.kernel);
        return NULL;
    }
    model->joints = qs_keep_raw(loader, joint_count, sizeof *model->joints);
    model->meshes = model->joints ? qs_keep_raw(loader, mesh_count, sizeof *model->meshes) : NULL;
    if (!model->meshes || !qs_model_add_clips(loader, model, clip_count))
        return NULL;
    for (uint32_t i = 0; i < joint_count; i++)
        model->joints[i] = (qs_joint){ "", -1, QS_TRANSFORM_IDENTITY, -1 };
    for (uint32_t i = 0; i < mesh_count; i++)
        model->meshes[i] = (qs_mesh_data){ .info = { .name = "", .material = "", .texture = "" } };
    return model;
}

bool qs_model_add_clips(qs_loader *loader, qs_model *model, uint32_t count)
{
    size_t had = model->info.clip_count, needed = had + count;
    if (needed > INT32_MAX / 2)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "there are more clips than can be indexed");
    if (needed > model->clip_capacity || !model->clips) {
        /* Doubling keeps many files of one clip each linear. */
        size_t capacity = needed > 2 * had ? needed : 2 * had;
        qs_clip_data *clips = qs_keep(loader, capacity, sizeof *clips);
        if (!clips)
            return false;
        if (had)
            memcpy(clips, model->clips, had * sizeof *clips);
        model->clips = clips;
        model->clip_capacity = (uint32_t)capacity;
    }
    /* Loops run to `curves + curve_count`, which C leaves undefined for a null pointer. */
    static const qs_curve NO_CURVES[1];
    for (size_t i = had; i < needed; i++) {
        model->clips[i].info.name = "";
        model->clips[i].curves = NO_CURVES;
    }
    model->info.clip_count += count;
    return true;
}

void qs_model_free(qs_model *model)
{
    if (model) {
        qs_arena arena = model->arena;
        qs_arena_release(&arena);
    }
}

const qs_model_info *qs_model_describe(const qs_model *model)
{
    return &model->info;
}

const qs_joint *qs_model_joint(const qs_model *model, uint32_t index)
{
    return index < model->info.joint_count ? &model->joints[index] : NULL;
}

const qs_mesh *qs_model_mesh(const qs_model *model, uint32_t index)
{
    return index < model->info.mesh_count ? &model->meshes[index].info : NULL;
}

const qs_clip *qs_model_clip(const qs_model *model, uint32_t index)
{
    return index < model->info.clip_count ? &model->clips[index].info : NULL;
}

const char *qs_model_skin(const qs_model *model, uint32_t index)
{
    return index < model->info.skin_count ? model->skins[index] : NULL;
}

const qs_morph *qs_model_morph(const qs_model *model, uint32_t index)
{
    return index < model->info.morph_count ? &model->morphs[index] : NULL;
}

const qs_model_image *qs_model_get_image(const qs_model *model, uint32_t index)
{
    return index < model->info.image_count ? &model->images[index] : NULL;
}

int32_t qs_model_find_morph(const qs_model *model, const char *name)
{
    return name ? qs_names_find(&model->morph_names, name) : -1;
}

int32_t qs_model_find_joint(const qs_model *model, const char *name)
{
    return name ? qs_names_find(&model->joint_names, name) : -1;
}

int32_t qs_model_find_clip(const qs_model *model, const char *name)
{
    return qs_find_clip(&model->clip_names, name);
}
