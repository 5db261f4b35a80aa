/* Channels become curves: checked, folded as their joints are, and cut to one key if they hold still. */
#include <string.h>

#include "base/group.h"
#include "build/builder.h"
#include "math/vector.h"

_Static_assert((int)QS_CHANNEL_TRANSLATION == (int)QS_CURVE_TRANSLATION &&
                   (int)QS_CHANNEL_SCALE == (int)QS_CURVE_SCALE && (int)QS_KEYS_STEP == (int)QS_CURVE_STEP &&
                   (int)QS_KEYS_CUBIC == (int)QS_CURVE_CUBIC,
               "channels and curves use the same numbers");

typedef struct clip_builder {
    const qs_builder *b;
    qs_part part;
    uint32_t *stamps;        /* for each property of each target, the last clip that had it, from 1 */
    uint64_t *hashes;        /* of each channel's times */
    uint32_t *leaders;       /* the first channel with the same hash */
    const float **own_times; /* each leader's times, once they are in the model */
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

static bool check_channel(const clip_builder *c, const qs_channel_desc *channel, uint64_t *hash)
{
    const qs_model_info *info = &c->b->model->info;
    bool is_morph = channel->property == QS_CHANNEL_MORPH;
    uint32_t targets = is_morph ? info->morph_count : info->joint_count;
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
    *hash = channel->key_count;
    for (uint32_t key = 0; key < channel->key_count; key++) {
        uint32_t bits;
        memcpy(&bits, &times[key], sizeof bits);
        *hash = (*hash ^ *hash >> 29 ^ bits) * 0x9E3779B97F4A7C15u;
        if (!(fabsf(times[key]) <= QS_MAX_COORDINATE))
            return qs_build_reject(c->b, c->part, "the time of key %u " QS_UNUSABLE, key);
        if (key > 0 && times[key] < times[key - 1])
            return qs_build_reject(c->b, c->part, "its times run backwards: key %u is at %g s, after one at %g s", key,
                                   times[key], times[key - 1]);
    }
    return true;
}

/* Value `index`, which may be a slope, as the curve holds it. */
static void read_value(const qs_channel_desc *channel, const qs_joint_fold *fold, size_t index, float *out)
{
    size_t stride = channel->stride ? channel->stride : qs_curve_width(channel->property);
    const float *in = channel->values + index * stride;
    bool cubic = channel->interpolation == QS_KEYS_CUBIC;
    if (channel->property == QS_CHANNEL_ROTATION) {
        qs_quat q = { in[0], in[1], in[2], in[3] };
        q = qs_fold_rotation(fold, cubic || fabsf(qs_quat_dot(q, q) - 1) < 3e-7f ? q : qs_quat_normalize(q));
        memcpy(out, &q, sizeof q);
    } else if (channel->property == QS_CHANNEL_SCALE) {
        float unit = cubic && index % 3 != 1 ? fabsf(channel->values[(index - index % 3 + 1) * stride]) : 0;
        qs_vec3 scale = qs_fold_scale(fold, (qs_vec3){ in[0], in[1], in[2] }, unit);
        memcpy(out, &scale, sizeof scale);
    } else if (channel->property == QS_CHANNEL_TRANSLATION) {
        memcpy(out, in, sizeof(qs_vec3));
    } else {
        *out = *in;
    }
}

static bool are_equal(const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static bool check_values(const clip_builder *c, const qs_channel_desc *channel)
{
    size_t width = qs_curve_width(channel->property), stride = channel->stride ? channel->stride : width;
    for (size_t i = 0; i < value_count(channel); i++)
        if (qs_first_unusable(channel->values + i * stride, width) < width)
            return qs_build_reject(c->b, c->part, "a number in value %zu " QS_UNUSABLE, i);
    return true;
}

/* Most exporters write every channel, whether or not it changes. Leaves its first value in `value`. */
static bool holds_still(const qs_channel_desc *channel, const qs_joint_fold *fold, float value[4])
{
    static const float FLAT[4] = { 0 };
    size_t width = qs_curve_width(channel->property);
    bool cubic = channel->interpolation == QS_KEYS_CUBIC;
    read_value(channel, fold, cubic, value);
    for (size_t i = 0; channel->key_count > 1 && i < value_count(channel); i++) {
        float other[4];
        read_value(channel, fold, i, other);
        if (!are_equal(other, cubic && i % 3 != 1 ? FLAT : value, width))
            return false;
    }
    if (cubic && channel->property == QS_CHANNEL_ROTATION) {
        qs_quat unit = qs_quat_normalize((qs_quat){ value[0], value[1], value[2], value[3] });
        memcpy(value, &unit, sizeof unit);
    }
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

/* Channels with equal times get one array, whether or not they were given one. */
static const float *share_times(const clip_builder *c, const qs_channel_desc *channels, uint32_t index)
{
    const qs_channel_desc *channel = &channels[index], *leader = &channels[c->leaders[index]];
    bool same = leader->key_count == channel->key_count &&
                (leader->times == channel->times || are_equal(leader->times, channel->times, channel->key_count));
    const float **kept = &c->own_times[same ? c->leaders[index] : index];
    float *copy = *kept ? NULL : qs_keep_raw(c->b->loader, channel->key_count, sizeof *copy);
    if (copy)
        *kept = memcpy(copy, channel->times, channel->key_count * sizeof *copy);
    return *kept;
}

/* Leaves `key_count` 0 for a channel that changes nothing. */
static bool make_curve(const clip_builder *c, const qs_channel_desc *channels, uint32_t index, qs_curve *curve)
{
    static const float START = 0;
    const qs_builder *b = c->b;
    const qs_channel_desc *channel = &channels[index];
    bool is_morph = channel->property == QS_CHANNEL_MORPH;
    uint32_t target = b->joint_of && !is_morph ? b->joint_of[channel->target] : channel->target;
    *curve = (qs_curve){ target, (uint8_t)channel->property, .interpolation = QS_CURVE_LINEAR };
    uint32_t *stamp = &c->stamps[4 * (size_t)target + channel->property];
    if (*stamp == c->part.index + 1)
        return true;
    *stamp = c->part.index + 1;
    if (!check_values(c, channel))
        return false;
    const qs_joint_fold *fold = is_morph ? NULL : &b->folds[target];
    float first[4];
    bool still = holds_still(channel, fold, first);
    if (still && is_at_rest(b->model, curve, first))
        return true;
    size_t width = qs_curve_width(channel->property), count = still ? 1 : value_count(channel);
    float *values = qs_keep_raw(b->loader, count, width * sizeof *values);
    if (!values)
        return false;
    curve->values = values;
    if (still) {
        memcpy(values, first, width * sizeof *values);
        curve->key_count = 1;
        curve->times = &START;
        return true;
    }
    for (size_t i = 0; i < count; i++)
        read_value(channel, fold, i, values + i * width);
    curve->interpolation = (uint8_t)channel->interpolation;
    curve->key_count = channel->key_count;
    curve->times = share_times(c, channels, index);
    return curve->times != NULL;
}

static bool make_clip(clip_builder *c, const qs_clip_desc *given, qs_curve *curves, qs_clip_data *clip)
{
    if (!(given->duration >= 0 && given->duration <= QS_MAX_COORDINATE))
        return qs_build_reject(c->b, ((qs_part){ QS_PART_CLIP, c->part.index, 0 }), "its duration is %g",
                               given->duration);
    clip->info.duration = given->duration;
    for (uint32_t i = 0; i < given->channel_count; i++) {
        const qs_channel_desc *channel = &given->channels[i];
        c->part.item = i;
        if (!check_channel(c, channel, &c->hashes[i]))
            return false;
        clip->info.duration = fmax(clip->info.duration, channel->times[channel->key_count - 1]);
        c->own_times[i] = NULL;
    }
    qs_group_keys(c->leaders, c->hashes, given->channel_count, c->leaders + given->channel_count);
    /* From the last, since a later channel overrides an earlier one. */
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
    return true;
}

bool qs_build_add_clips(const qs_builder *b, const qs_clip_desc *clips, uint32_t count)
{
    const qs_model_info *info = &b->model->info;
    size_t most = 0, targets = info->joint_count > info->morph_count ? info->joint_count : info->morph_count;
    for (uint32_t i = 0; i < count; i++)
        most = clips[i].channel_count > most ? clips[i].channel_count : most;
    uint32_t first = info->clip_count;
    clip_builder c = { b, .part = { QS_PART_CHANNEL, 0, 0 } };
    qs_curve *curves = qs_scratch_raw(b->loader, most, sizeof *curves);
    if (!curves || !(c.stamps = qs_scratch(b->loader, targets, 4 * sizeof *c.stamps)) ||
        !(c.hashes = qs_scratch_raw(b->loader, most, sizeof *c.hashes)) ||
        !(c.leaders = qs_scratch_raw(b->loader, most + qs_group_table_size(most), sizeof *c.leaders)) ||
        !(c.own_times = qs_scratch_raw(b->loader, most, sizeof *c.own_times)) ||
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
