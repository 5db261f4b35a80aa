#include "runtime/model/keyed_set.h"

#include <stdlib.h>

static int compare_codes(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

bool qs_clip_set_keyed(qs_loader *loader, const qs_model *model, qs_clip_data *clip, uint32_t *codes, size_t count)
{
    size_t sorted = 1, merged = 0;
    while (sorted < count && codes[sorted - 1] <= codes[sorted])
        sorted++;
    if (sorted < count)
        qsort(codes, count, sizeof *codes, compare_codes);
    for (size_t i = 0; i < count; i++)
        if (merged && codes[merged - 1] / QS_KEYED_TARGET == codes[i] / QS_KEYED_TARGET)
            codes[merged - 1] |= codes[i];
        else
            codes[merged++] = codes[i];
    /* Most exporters key the same things in every clip. */
    const qs_keyed_set *previous = clip > model->clips ? clip[-1].keyed : NULL;
    if (previous && previous->count == merged && memcmp(previous->codes, codes, merged * sizeof *codes) == 0) {
        clip->keyed = previous;
        return true;
    }
    qs_keyed_set *set = qs_arena_alloc_apart(&loader->result, sizeof *set + merged * sizeof *codes, loader->err);
    if (!set) {
        qs_error_set_file(loader->err, loader->file);
        return false;
    }
    set->count = (uint32_t)merged;
    memcpy(set->codes, codes, merged * sizeof *codes);
    clip->keyed = set;
    return true;
}

/* Goes through a clip's targets in rising order. `*next` starts at 0. */
static uint32_t next_keys(const qs_model *model, const qs_keyed_set *set, uint32_t *next, uint32_t target)
{
    if (!set)
        return target < model->info.joint_count ? QS_KEYED_WHOLE_JOINT : 0;
    while (*next < set->count && set->codes[*next] / QS_KEYED_TARGET < target)
        ++*next;
    return *next < set->count && set->codes[*next] / QS_KEYED_TARGET == target ? set->codes[*next] % QS_KEYED_TARGET
                                                                               : 0;
}

uint32_t qs_clip_keys_of(const qs_model *model, const qs_clip_data *clip, uint32_t target)
{
    return next_keys(model, clip->keyed, &(uint32_t){ 0 }, target);
}

bool qs_clip_hides(const qs_model *model, int32_t upper, int32_t lower)
{
    uint32_t next_over = 0, next_under = 0;
    for (uint32_t target = 0; target < model->info.joint_count + model->info.morph_count; target++)
        if (next_keys(model, model->clips[lower].keyed, &next_under, target) &
            ~next_keys(model, model->clips[upper].keyed, &next_over, target))
            return false;
    return true;
}

void qs_keep_unkeyed(const qs_model *model, const qs_clip_data *clip, const qs_pose *pose, const qs_pose *below)
{
    uint32_t next = 0, joints = model->info.joint_count;
    for (uint32_t joint = 0; joint < joints; joint++) {
        uint32_t keys = next_keys(model, clip->keyed, &next, joint);
        qs_transform *local = &pose->locals[joint];
        if (!keys)
            *local = below->locals[joint];
        if (keys && !(keys & 1 << QS_CURVE_ROTATION))
            local->rotation = below->locals[joint].rotation;
        if (keys && !(keys & 1 << QS_CURVE_TRANSLATION))
            local->translation = below->locals[joint].translation;
        if (keys && !(keys & 1 << QS_CURVE_SCALE))
            local->scale = below->locals[joint].scale;
        if (pose->stretches && !(keys & 1 << QS_CURVE_SCALE))
            pose->stretches[joint] = below->stretches[joint];
    }
    for (uint32_t morph = 0; morph < model->info.morph_count; morph++)
        if (!next_keys(model, clip->keyed, &next, joints + morph))
            pose->morphs[morph] = below->morphs[morph];
}
