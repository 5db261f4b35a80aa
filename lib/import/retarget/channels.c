/* The channels that a file's clips get on the model: their own, perhaps in other units, or baked ones. */
#include "import/retarget/job.h"

/* Joints above the hips differ in their units if their scales differ by more than this factor. */
#define OTHER_UNITS 1.5f

/* By which a joint's keys are multiplied, for each QS_CHANNEL_* property. */
typedef float key_factors[QS_CHANNEL_MORPH];

/* A .qsk does not say what was folded when its model was built. The same joint of the same rig gives the same fold.
 * Baked keys need none, and nor do those of a .qsk. */
static const qs_joint_fold *find_folds(const qs_fit_job *job)
{
    const qs_model *model = job->model;
    bool are_folded = job->links || job->file->is_folded;
    if (qs_model_built(model) && !are_folded)
        return qs_model_built(model)->folds;
    uint32_t count = model->info.joint_count;
    qs_joint_fold *folds = qs_keep(job->loader, count, sizeof *folds);
    bool *has_grandchildren = folds ? qs_keep(job->loader, count, sizeof *has_grandchildren) : NULL;
    for (uint32_t i = 0; has_grandchildren && i < count; i++) {
        folds[i] = qs_choose_fold((qs_vec3){ 1, 1, 1 }, false);
        int32_t parent = model->joints[i].parent;
        if (parent >= 0 && model->joints[parent].parent >= 0 && !qs_is_alias(&model->joints[i]))
            has_grandchildren[model->joints[parent].parent] = true;
    }
    for (uint32_t i = 0; has_grandchildren && !are_folded && i < job->file->desc->joint_count; i++) {
        int32_t place = job->match.joints[job->own_joints[i]];
        if (place < 0)
            continue;
        qs_vec3 kept = model->rest_stretches ? model->rest_stretches[place] : (qs_vec3){ 1, 1, 1 };
        folds[place] = qs_choose_fold(job->file->desc->joints[i].scale,
                                      !has_grandchildren[place] && kept.x == kept.y && kept.y == kept.z);
    }
    for (uint32_t i = 0; has_grandchildren && i < count; i++)
        if (model->joints[i].parent >= 0)
            folds[i].carried = folds[model->joints[i].parent].stretch;
    return has_grandchildren ? folds : NULL;
}

static float unit_ratio(float wanted, float own)
{
    float ratio = fabsf(wanted / own);
    return isnormal(ratio) && (ratio > OTHER_UNITS || ratio < 1 / OTHER_UNITS) ? ratio : 1;
}

/* The bones all have one unit. Above them, the two files may change to it at different joints. */
static key_factors *find_factors(qs_fit_job *job)
{
    key_factors *factors = qs_keep_raw(job->loader, job->own->info.joint_count, sizeof *factors);
    float unit = job->report.method == QS_FIT_SCALED ? job->fit.unit : 1;
    for (uint32_t i = 0; factors && i < job->own->info.joint_count; i++) {
        factors[i][QS_CHANNEL_ROTATION] = factors[i][QS_CHANNEL_SCALE] = 1;
        factors[i][QS_CHANNEL_TRANSLATION] = unit;
    }
    if (job->report.method != QS_FIT_SCALED)
        return factors;
    job->report.method = unit == 1 ? QS_FIT_COPIED : QS_FIT_SCALED;
    job->report.scale = unit;
    for (int32_t i = job->fit.hub; factors && i >= 0 && job->match.joints[i] >= 0; i = job->source.joints[i].parent) {
        float ratio = unit_ratio(job->target.locals[job->match.joints[i]].scale, job->source.locals[i].scale);
        factors[i][QS_CHANNEL_SCALE] = ratio;
        factors[i][QS_CHANNEL_TRANSLATION] = unit *= ratio;
    }
    return factors;
}

static bool scale_values(qs_loader *loader, qs_channel_desc *channel, float factor)
{
    enum { WIDTH = 3 };
    size_t count = (size_t)channel->key_count * (channel->interpolation == QS_KEYS_CUBIC ? 3 : 1);
    size_t stride = channel->stride ? channel->stride : WIDTH;
    float *values = qs_scratch_raw(loader, count, WIDTH * sizeof *values);
    for (size_t i = 0; values && i < count * WIDTH; i++)
        values[i] = channel->values[i / WIDTH * stride + i % WIDTH] * factor;
    channel->values = values;
    channel->stride = 0;
    return values != NULL;
}

/* Appends a clip's own channels, but for those of joints that are baked. With no `channels`, it only counts them. */
static bool copy_channels(const qs_fit_job *job, const qs_clip_desc *clip, key_factors *factors,
                          qs_channel_desc *channels, size_t *count)
{
    const qs_match *match = &job->match;
    for (const qs_channel_desc *given = clip->channels; given < clip->channels + clip->channel_count; given++) {
        bool is_morph = given->property == QS_CHANNEL_MORPH;
        int32_t own = is_morph ? -1 : job->own_joints[given->target];
        int32_t target = is_morph ? match->morphs[given->target] : job->links ? -1 : match->joints[own];
        for (; target >= 0; target = is_morph ? match->next_morphs[target] : -1, ++*count) {
            if (!channels)
                continue;
            channels[*count] = *given;
            channels[*count].target = (uint32_t)target;
            float factor = is_morph ? 1 : factors[own][given->property];
            if (factor != 1 && !scale_values(job->loader, &channels[*count], factor))
                return false;
        }
    }
    return true;
}

bool qs_add_fitted_clips(qs_loader *loader, qs_fit_job *job, qs_clip_desc *clips)
{
    int32_t method = job->report.method;
    if (!(method == QS_FIT_RETARGETED ? qs_link_humanoids(job)
          : method == QS_FIT_MAPPED   ? qs_link_mapped(job)
                                      : true) ||
        !qs_match_report(loader, &job->match, method != QS_FIT_RETARGETED))
        return false;
    key_factors *factors = find_factors(job);
    const qs_joint_fold *folds = factors ? find_folds(job) : NULL;
    float *slides = folds ? qs_keep(job->loader, job->file->desc->clip_count, sizeof *slides) : NULL;
    if (!slides)
        return false;
    job->report.foot_slides = method == QS_FIT_RETARGETED ? slides : NULL;
    job->report.leg = method == QS_FIT_RETARGETED ? job->target.leg : 0;
    /* One clip at a time, so that only its keys are held twice. */
    for (uint32_t i = 0; i < job->file->desc->clip_count; i++) {
        size_t room = job->links ? 2 * (size_t)job->model->info.joint_count : 0, count = 0;
        qs_arena_release(&job->loader->scratch);
        copy_channels(job, &job->file->desc->clips[i], factors, NULL, &room);
        qs_channel_desc *channels = qs_scratch_raw(job->loader, room < INT32_MAX ? room : SIZE_MAX, sizeof *channels);
        if (!channels || !copy_channels(job, &job->file->desc->clips[i], factors, channels, &count))
            return false;
        clips[i].channels = channels;
        clips[i].channel_count = (uint32_t)count;
        if (job->links && !qs_bake_clip(job, i, channels, &clips[i].channel_count, &slides[i]))
            return false;
        qs_arena held = loader->scratch;
        loader->scratch = qs_arena_like(&held);
        bool built = qs_build_clips(loader, job->model, &clips[i], 1, folds, (qs_part_namer){ 0 });
        qs_arena_release(&loader->scratch);
        loader->scratch = held;
        if (!built)
            return false;
    }
    return true;
}
