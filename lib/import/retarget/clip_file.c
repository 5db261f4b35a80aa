/* A file of clips is built as a model of its own, which checks it. Its channels then go to the joints that match. */
#include "import/retarget/clip_file.h"

#include "runtime/model/match.h"

/* A .qsk does not say what was folded when its model was built. The same joint of the same rig gives the same fold. */
static const qs_joint_fold *find_folds(qs_loader *loader, const qs_model *model, const qs_model_desc *desc,
                                       const int32_t *places)
{
    if (qs_model_built(model))
        return qs_model_built(model)->folds;
    uint32_t count = model->info.joint_count;
    qs_joint_fold *folds = qs_scratch(loader, count, sizeof *folds);
    bool *has_children = folds ? qs_scratch(loader, count, sizeof *has_children) : NULL;
    for (uint32_t i = 0; has_children && i < count; i++) {
        folds[i] = qs_choose_fold((qs_vec3){ 1, 1, 1 }, false);
        if (model->joints[i].parent >= 0 && !qs_is_alias(&model->joints[i]))
            has_children[model->joints[i].parent] = true;
    }
    for (uint32_t i = 0; has_children && i < desc->joint_count; i++) {
        if (places[i] < 0)
            continue;
        qs_vec3 kept = model->rest_stretches ? model->rest_stretches[places[i]] : (qs_vec3){ 1, 1, 1 };
        folds[places[i]] =
            qs_choose_fold(desc->joints[i].scale, !has_children[places[i]] && kept.x == kept.y && kept.y == kept.z);
    }
    return has_children ? folds : NULL;
}

/* Returns how many channels the clip has on the model. `channels` may be NULL. */
static size_t place_channels(const qs_match *match, const int32_t *places, const qs_clip_desc *clip,
                             qs_channel_desc *channels)
{
    size_t count = 0;
    for (const qs_channel_desc *given = clip->channels; given < clip->channels + clip->channel_count; given++) {
        bool is_morph = given->property == QS_CHANNEL_MORPH;
        int32_t target = (is_morph ? match->morphs : places)[given->target];
        for (; target >= 0; target = is_morph ? match->next_morphs[target] : -1, count++)
            if (channels) {
                channels[count] = *given;
                channels[count].target = (uint32_t)target;
            }
    }
    return count;
}

static bool copy_clips(qs_loader *loader, qs_model *model, const qs_model_desc *desc, const qs_match *match)
{
    int32_t *places = qs_scratch(loader, desc->joint_count, sizeof *places);
    for (uint32_t i = 0; places && i < desc->joint_count; i++)
        places[match->own->joints[i].node] = match->joints[i];
    qs_clip_desc *clips = places ? qs_scratch(loader, desc->clip_count, sizeof *clips) : NULL;
    for (uint32_t i = 0; clips && i < desc->clip_count; i++) {
        size_t count = place_channels(match, places, &desc->clips[i], NULL);
        qs_channel_desc *channels = qs_scratch_raw(loader, count < INT32_MAX ? count : SIZE_MAX, sizeof *channels);
        if (!channels)
            return false;
        place_channels(match, places, &desc->clips[i], channels);
        clips[i] = (qs_clip_desc){ sizeof *clips, (uint32_t)count, channels, desc->clips[i].name,
                                   match->own->clips[i].info.duration };
    }
    const qs_joint_fold *folds = clips ? find_folds(loader, model, desc, places) : NULL;
    return folds && qs_build_clips(loader, model, clips, desc->clip_count, folds, (qs_part_namer){ 0 });
}

/* The builder sorts the joints, so each carries its index in `desc` as its node. */
static qs_model *build_own(qs_loader *passing, qs_model_desc desc, qs_part_namer namer)
{
    qs_joint_desc *joints = qs_scratch_raw(passing, desc.joint_count, sizeof *joints);
    for (uint32_t i = 0; joints && i < desc.joint_count; i++) {
        joints[i] = desc.joints[i];
        joints[i].node = (int32_t)i;
    }
    desc.joints = joints;
    return joints ? qs_build(passing, "built", &desc, namer) : NULL;
}

bool qs_add_clip_file(qs_loader *loader, qs_model *model, const qs_model_desc *desc, qs_part_namer namer)
{
    qs_loader passing = qs_match_loader(loader);
    const qs_model *own = build_own(&passing, *desc, namer);
    qs_match match;
    bool done = own && qs_match_names(&passing, own, model, &match) && qs_match_report(loader, &match) &&
                copy_clips(loader, model, desc, &match);
    qs_loader_abandon(&passing);
    return done;
}
