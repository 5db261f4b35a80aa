/* Channels become curves: checked, folded as their joints are, and cut to one key if they hold still. */
#include <string.h>

#include "runtime/base/group.h"
#include "runtime/build/builder.h"
#include "runtime/math/vector.h"
#include "runtime/model/keyed_set.h"

_Static_assert((int)QS_CHANNEL_TRANSLATION == (int)QS_CURVE_TRANSLATION &&
                   (int)QS_CHANNEL_SCALE == (int)QS_CURVE_SCALE && (int)QS_KEYS_STEP == (int)QS_CURVE_STEP &&
                   (int)QS_KEYS_CUBIC == (int)QS_CURVE_CUBIC,
               "channels and curves use the same numbers");

enum { PROPERTY_COUNT = QS_CHANNEL_MORPH + 1, WIDEST_VALUE = 4 };
/* A rotation whose squared length is this near to 1 is not normalised, so that it keeps its bits. */
#define UNIT_SLACK 3e-7f

typedef struct clip_builder {
    const qs_builder *b;
    qs_part part;
    uint32_t *stamps;        /* for each property of each target, the last clip that had it, from 1 */
    uint64_t *addresses;     /* of each channel's times */
    uint32_t *leaders;       /* the first channel with the same times */
    const float **own_times; /* each leader's times, once they are in the model */
    uint32_t *keyed;         /* each channel's code for qs_clip_set_keyed */
    float *values;           /* room for the values of the largest channel */
} clip_builder;

static size_t value_count(const qs_channel_desc *channel)
{
    return (size_t)channel->key_count * (channel->interpolation == QS_KEYS_CUBIC ? 3 : 1);
}

/* Channels may share their arrays, so a small file can ask for any amount of work. */
bool qs_build_check_key_count(const qs_builder *b, const qs_clip_desc *clips, uint32_t count)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < clips[i].channel_count; j++) {
            const qs_channel_desc *channel = &clips[i].channels[j];
            bytes += (uint64_t)value_count(channel) * qs_curve_width(channel->property) * sizeof(float);
            if (!qs_within(b->loader, NULL, channel->key_count, max_frames, "keys in a channel") ||
                !qs_within(b->loader, NULL, bytes, max_memory, "bytes or more of keys"))
                return false;
        }
    return true;
}

static bool check_channel(const clip_builder *c, const qs_channel_desc *channel, bool has_new_times)
{
    const qs_model_info *info = &c->b->model->info;
    bool is_morph = channel->property == QS_CHANNEL_MORPH;
    uint32_t joints =
        c->b->joint_of ? c->b->desc->joint_count : info->joint_count; /* the builder may have added some */
    uint32_t targets = is_morph ? info->morph_count : joints;
    if (channel->property > QS_CHANNEL_MORPH || channel->interpolation > QS_KEYS_CUBIC)
        return qs_build_reject(c->b, c->part, "its property or its interpolation is unknown");
    if (channel->target >= targets)
        return qs_build_reject(c->b, c->part, "it moves %s %u, but there are %u", is_morph ? "morph" : "joint",
                               channel->target, targets);
    if (!channel->key_count || !channel->times || !channel->values)
        return qs_build_reject(c->b, c->part, "it has no keys");
    if (channel->stride && channel->stride < qs_curve_width(channel->property))
        return qs_build_reject(c->b, c->part, "its stride is shorter than a value");
    const float *times = channel->times;
    for (uint32_t key = 0; has_new_times && key < channel->key_count; key++) {
        if (!(fabsf(times[key]) <= QS_MAX_COORDINATE))
            return qs_build_reject(c->b, c->part, "the time of key %u " QS_UNUSABLE, key);
        if (key > 0 && times[key] < times[key - 1])
            return qs_build_reject(c->b, c->part, "its times run backwards: key %u is at %g s, after one at %g s", key,
                                   times[key], times[key - 1]);
    }
    return true;
}

static bool gather_values(const clip_builder *c, const qs_channel_desc *channel)
{
    size_t width = qs_curve_width(channel->property), count = value_count(channel);
    if (channel->stride <= width)
        memcpy(c->values, channel->values, count * width * sizeof *c->values);
    for (size_t i = 0; channel->stride > width && i < count; i++)
        memcpy(c->values + i * width, channel->values + i * channel->stride, width * sizeof *c->values);
    size_t bad = qs_first_unusable(c->values, count * width);
    return bad == count * width || qs_build_reject(c->b, c->part, "a number in value %zu " QS_UNUSABLE, bad / width);
}

/* The folds are linear, so they serve for slopes too. */
static void fold_values(float *values, size_t count, uint32_t property, bool cubic, const qs_joint_fold *fold)
{
    qs_quat *rotations = (qs_quat *)values;
    for (size_t i = 0; property == QS_CHANNEL_ROTATION && i < count; i++) {
        qs_quat q = rotations[i];
        bool is_unit = fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < UNIT_SLACK;
        rotations[i] = qs_fold_rotation(fold, cubic || is_unit ? q : qs_quat_normalize(q));
    }
    qs_vec3 *scales = (qs_vec3 *)values, *translations = scales;
    for (size_t i = 0; property == QS_CHANNEL_TRANSLATION && i < count; i++)
        translations[i] = qs_fold_translation(fold, translations[i]);
    for (size_t i = 0; property == QS_CHANNEL_SCALE && i < count; i++)
        scales[i] = qs_fold_scale(fold, scales[i], cubic ? fabsf(scales[i - i % 3 + 1].x) : 0);
}

static bool are_equal(const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* Most exporters write every channel, whether or not it changes. */
static bool holds_still(const float *values, size_t count, size_t width, bool cubic)
{
    static const float FLAT[WIDEST_VALUE] = { 0 };
    if (!cubic)
        return are_equal(values, values + width, (count - 1) * width);
    for (size_t i = 2; i + 1 < count; i++)
        if (!are_equal(values + i * width, i % 3 == 1 ? values + width : FLAT, width))
            return false;
    return true;
}

static bool is_at_rest(const qs_model *model, const qs_curve *curve, const float *value)
{
    if (curve->property == QS_CURVE_MORPH)
        return *value == model->morphs[curve->target].rest;
    if (!model->rest_locals || !model->rest_stretches)
        return false;
    const qs_transform *rest = &model->rest_locals[curve->target];
    qs_vec3 scales = qs_scale(model->rest_stretches[curve->target], rest->scale);
    const void *wanted[] = { &rest->rotation, &rest->translation, &scales };
    return are_equal(value, wanted[curve->property], qs_curve_width(curve->property));
}

static const float *keep_times(const clip_builder *c, const qs_channel_desc *channel, uint32_t leader)
{
    float *copy = c->own_times[leader] ? NULL : qs_keep_raw(c->b->loader, channel->key_count, sizeof *copy);
    if (copy)
        c->own_times[leader] = memcpy(copy, channel->times, channel->key_count * sizeof *copy);
    return c->own_times[leader];
}

/* Leaves `key_count` 0 for a channel that changes nothing. */
static bool make_curve(const clip_builder *c, const qs_channel_desc *channels, uint32_t index, qs_curve *curve)
{
    static const float START = 0;
    const qs_builder *b = c->b;
    const qs_channel_desc *channel = &channels[index];
    bool is_morph = channel->property == QS_CHANNEL_MORPH;
    uint32_t target = b->joint_of && !is_morph ? b->joint_of[channel->target] : channel->target;
    *curve = (qs_curve){ target, .property = (uint8_t)channel->property };
    c->keyed[index] = qs_keyed_code(b->model, target, channel->property);
    uint32_t *stamp = &c->stamps[PROPERTY_COUNT * (size_t)target + channel->property];
    if (*stamp == c->part.index + 1)
        return true;
    *stamp = c->part.index + 1;
    if (!gather_values(c, channel))
        return false;
    const qs_joint_fold *fold = is_morph ? NULL : &b->folds[target];
    size_t width = qs_curve_width(channel->property), count = value_count(channel);
    bool cubic = channel->interpolation == QS_KEYS_CUBIC;
    float *values = c->values;
    if (holds_still(values, count, width, cubic)) {
        values += cubic ? width : 0;
        count = 1;
        cubic = false;
    }
    fold_values(values, count, channel->property, cubic, fold);
    /* Folding evens out the scales, which may have made the channel constant. */
    count = !cubic && holds_still(values, count, width, false) ? 1 : count;
    if (count == 1 && is_at_rest(b->model, curve, values))
        return true;
    float *kept = qs_keep_raw(b->loader, count, width * sizeof *kept);
    if (!kept)
        return false;
    curve->values = memcpy(kept, values, count * width * sizeof *kept);
    curve->interpolation = count == 1 ? QS_CURVE_LINEAR : (uint8_t)channel->interpolation;
    curve->key_count = count == 1 ? 1 : channel->key_count;
    curve->times = count == 1 ? &START : keep_times(c, channel, c->leaders[index]);
    return curve->times != NULL;
}

static bool make_clip(clip_builder *c, const qs_clip_desc *given, qs_curve *curves, qs_clip_data *clip)
{
    if (!(given->duration >= 0 && given->duration <= QS_MAX_COORDINATE))
        return qs_build_reject(c->b, ((qs_part){ QS_PART_CLIP, c->part.index, 0 }), "its duration is %g",
                               given->duration);
    clip->info.duration = given->duration;
    clip->is_noisy = true;
    for (uint32_t i = 0; i < given->channel_count; i++)
        c->addresses[i] = (uintptr_t)given->channels[i].times;
    qs_group_keys(c->leaders, c->addresses, given->channel_count, c->leaders + given->channel_count);
    for (uint32_t i = 0; i < given->channel_count; i++) {
        const qs_channel_desc *channel = &given->channels[i];
        c->part.item = i;
        c->leaders[i] = given->channels[c->leaders[i]].key_count == channel->key_count ? c->leaders[i] : i;
        if (!check_channel(c, channel, c->leaders[i] == i))
            return false;
        clip->info.duration = fmax(clip->info.duration, channel->times[channel->key_count - 1]);
        c->own_times[i] = NULL;
    }
    /* The channels are taken from last to first, since a later one overrides an earlier one. */
    uint32_t first = given->channel_count;
    for (uint32_t i = given->channel_count; i-- > 0;) {
        c->part.item = i;
        if (!make_curve(c, given->channels, i, &curves[first - 1]))
            return false;
        first -= curves[first - 1].key_count > 0;
    }
    uint32_t count = given->channel_count - first;
    qs_curve *kept = qs_keep_raw(c->b->loader, count, sizeof *kept);
    clip->info.name = kept ? qs_build_name(c->b, given->name) : NULL;
    if (!clip->info.name)
        return false;
    qs_clip_set_curves(clip, c->b->model, memcpy(kept, curves + first, count * sizeof *kept), count);
    return qs_clip_set_keyed(c->b->loader, c->b->model, clip, c->keyed, given->channel_count);
}

bool qs_build_add_clips(const qs_builder *b, const qs_clip_desc *clips, uint32_t count)
{
    const qs_model_info *info = &b->model->info;
    size_t most = 0, targets = info->joint_count > info->morph_count ? info->joint_count : info->morph_count;
    size_t most_values = 0;
    for (uint32_t i = 0; i < count; i++) {
        most = clips[i].channel_count > most ? clips[i].channel_count : most;
        for (uint32_t j = 0; j < clips[i].channel_count; j++)
            most_values =
                value_count(&clips[i].channels[j]) > most_values ? value_count(&clips[i].channels[j]) : most_values;
    }
    uint32_t first = info->clip_count;
    clip_builder c = { b, .part = { QS_PART_CHANNEL, 0, 0 } };
    qs_curve *curves = qs_scratch_raw(b->loader, most, sizeof *curves);
    if (!curves || !(c.stamps = qs_scratch(b->loader, targets, PROPERTY_COUNT * sizeof *c.stamps)) ||
        !(c.addresses = qs_scratch_raw(b->loader, most, sizeof *c.addresses)) ||
        !(c.leaders = qs_scratch_raw(b->loader, most + qs_group_table_size(most), sizeof *c.leaders)) ||
        !(c.keyed = qs_scratch_raw(b->loader, most, sizeof *c.keyed)) ||
        !(c.own_times = qs_scratch_raw(b->loader, most, sizeof *c.own_times)) ||
        !(c.values = qs_scratch_raw(b->loader, most_values, WIDEST_VALUE * sizeof *c.values)) ||
        !qs_model_add_clips(b->loader, b->model, count))
        return false;
    for (; c.part.index < count; c.part.index++)
        if (!make_clip(&c, &clips[c.part.index], curves, &b->model->clips[first + c.part.index]))
            return false;
    return true;
}

bool qs_build_clips(qs_loader *loader, qs_model *model, const qs_clip_desc *clips, uint32_t count,
                    const qs_joint_fold *folds, qs_part_namer namer)
{
    qs_builder b = { loader, namer, .model = model, .folds = folds };
    return qs_build_check_key_count(&b, clips, count) && qs_build_add_clips(&b, clips, count);
}
