/* qs_model_build converts the caller's structs, which may have another release's sizes, and runs the builder. */
#include <string.h>

#include "runtime/build/build.h"

/* Returns a copy of the caller's array in which each element has `size` bytes, filled out from `defaults`. */
static void *adopt(qs_loader *loader, const void *array, uint32_t count, const void *defaults, size_t size,
                   const char *name)
{
    const char *given = array;
    uint32_t stride = 0;
    if (count && given)
        memcpy(&stride, given, sizeof stride);
    char *copy = qs_scratch_raw(loader, count, size);
    for (size_t i = 0; copy && i < count; i++) {
        if (stride < sizeof stride || memcmp(given + i * stride, &stride, sizeof stride) != 0) {
            qs_error_set(loader->err, QS_ERR_ARGUMENT, "%s[%zu] is missing, or did not start from its defaults", name,
                         i);
            return NULL;
        }
        if (!qs_read_opts(memcpy(copy + i * size, defaults, size), size, given + i * stride, loader->err))
            return NULL;
    }
    return copy;
}

#define ADOPT(owner, array, count, defaults)                                                                           \
    adopt(loader, (owner)->array, (owner)->count, &(defaults), sizeof(defaults), #array)

static bool adopt_all(qs_loader *loader, qs_model_desc *desc)
{
    qs_mesh_desc *meshes = ADOPT(desc, meshes, mesh_count, (qs_mesh_desc)QS_MESH_DESC_DEFAULTS);
    qs_clip_desc *clips = meshes ? ADOPT(desc, clips, clip_count, (qs_clip_desc)QS_CLIP_DESC_DEFAULTS) : NULL;
    if (!clips)
        return false;
    desc->meshes = meshes;
    desc->clips = clips;
    for (qs_mesh_desc *mesh = meshes; mesh < meshes + desc->mesh_count; mesh++)
        if (!(mesh->targets = ADOPT(mesh, targets, target_count, (qs_target_desc)QS_TARGET_DESC_DEFAULTS)))
            return false;
    for (qs_clip_desc *clip = clips; clip < clips + desc->clip_count; clip++)
        if (!(clip->channels = ADOPT(clip, channels, channel_count, (qs_channel_desc)QS_CHANNEL_DESC_DEFAULTS)))
            return false;
    return (desc->joints = ADOPT(desc, joints, joint_count, (qs_joint_desc)QS_JOINT_DESC_DEFAULTS)) &&
           (desc->skins = ADOPT(desc, skins, skin_count, (qs_skin_desc)QS_SKIN_DESC_DEFAULTS)) &&
           (desc->morphs = ADOPT(desc, morphs, morph_count, (qs_morph_desc)QS_MORPH_DESC_DEFAULTS)) &&
           (desc->materials = ADOPT(desc, materials, material_count, (qs_material_desc)QS_MATERIAL_DESC_DEFAULTS)) &&
           (desc->images = ADOPT(desc, images, image_count, (qs_image_desc)QS_IMAGE_DESC_DEFAULTS));
}

static bool read_desc(qs_model_desc *known, const qs_model_desc *desc, qs_error *err)
{
    if (!desc)
        return qs_fail(err, QS_ERR_ARGUMENT, "a model needs a description");
    if (!qs_read_opts(known, sizeof *known, desc, err))
        return false;
    return !(known->flags & ~(uint32_t)QS_MODEL_Y_UP) || known->flags == (QS_MODEL_Y_UP | QS_MODEL_FACES_BACK) ||
           qs_fail(err, QS_ERR_UNSUPPORTED,
                   "a description's only flags are QS_MODEL_Y_UP and, with it, QS_MODEL_FACES_BACK");
}

qs_model *qs_model_build(const qs_model_desc *desc, const qs_load_opts *opts, qs_error *err)
{
    qs_model_desc known = QS_MODEL_DESC_DEFAULTS;
    qs_loader loader;
    if (!read_desc(&known, desc, err) || !qs_loader_begin(&loader, opts, err))
        return NULL;
    qs_model *model = adopt_all(&loader, &known) ? qs_build(&loader, "built", &known, (qs_part_namer){ 0 }) : NULL;
    qs_arena_release(&loader.scratch);
    if (!model || !qs_model_finish(&loader, model)) {
        qs_loader_abandon(&loader);
        return NULL;
    }
    model->arena = qs_loader_finish(&loader);
    return model;
}
