/* Clips whose properties each have keys at their own times. Resampling them at one rate would not be exact, and rows at
 * the union of their times would grow with the square. Most curves share their times, so they are sorted by that array
 * and one search serves them all; rotations are then slerped in SIMD batches. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/base/assert.h"
#include "runtime/model/pose/stages.h"

enum { BATCH = 64 };

qs_curve_place qs_find_key(const float *times, uint32_t key_count, double time)
{
    uint32_t low = 0, last = key_count - 1;
    /* Compared as float32, so that a key's time as the file spells it is not just before the key. */
    float now = (float)time;
    if (now < times[0] || now >= times[last])
        return (qs_curve_place){ now < times[0] ? 0 : last, 0, 0 };
    for (uint32_t count = last; count > 1; count -= count / 2)
        low += times[low + count / 2] <= now ? count / 2 : 0;
    double span = (double)times[low + 1] - times[low], blend = (time - times[low]) / span;
    QS_ASSERT(span > 0);
    return (qs_curve_place){ low, blend > 0 ? (float)blend : 0, (float)span };
}

static inline void value_at(const qs_curve *curve, qs_curve_place at, size_t width, float *value)
{
    bool cubic = curve->interpolation == QS_CURVE_CUBIC;
    const float *from = curve->values + (cubic ? 3 * (size_t)at.key + 1 : at.key) * width;
    float t = at.blend, u = 1 - t;
    if (t == 0 || curve->interpolation == QS_CURVE_STEP)
        memcpy(value, from, width * sizeof *value);
    else if (cubic) /* Hermite, over this value, its slope, the next one's slope and the next value */
        for (size_t i = 0; i < width; i++)
            value[i] = from[i] + t * t * (3 - 2 * t) * (from[3 * width + i] - from[i]) +
                       at.span * t * u * (u * from[width + i] - t * from[2 * width + i]);
    else
        for (size_t i = 0; i < width; i++)
            value[i] = from[i] + t * (from[width + i] - from[i]);
}

static bool needs_slerp(const qs_curve *curve, qs_curve_place at)
{
    return curve->interpolation == QS_CURVE_LINEAR && at.blend > 0;
}

static qs_quat rotation_at(const qs_curve *curve, qs_curve_place at)
{
    qs_quat keys[2];
    if (needs_slerp(curve, at)) {
        memcpy(keys, curve->values + 4 * (size_t)at.key, sizeof keys);
        return qs_quat_slerp(keys[0], keys[1], at.blend);
    }
    value_at(curve, at, 4, (float *)keys);
    return curve->interpolation == QS_CURVE_CUBIC ? qs_quat_normalize(keys[0]) : keys[0];
}

void qs_curve_value(const qs_curve *curve, double time, float value[4])
{
    qs_curve_place at = qs_find_key(curve->times, curve->key_count, time);
    if (curve->property == QS_CURVE_ROTATION) {
        qs_quat rotation = rotation_at(curve, at);
        memcpy(value, &rotation, sizeof rotation);
    } else {
        value_at(curve, at, qs_curve_width(curve->property), value);
    }
}

float qs_split_scale(qs_vec3 scales, qs_vec3 *stretch)
{
    if (scales.x == scales.y && scales.y == scales.z) {
        *stretch = (qs_vec3){ 1, 1, 1 };
        return scales.x;
    }
    /* The mean, unlike the cube root of the product, is not lost when one axis is flattened. */
    float scale = fmaxf((fabsf(scales.x) + fabsf(scales.y) + fabsf(scales.z)) / 3, 1e-30f);
    scale = ((scales.x < 0) != (scales.y < 0)) != (scales.z < 0) ? -scale : scale;
    *stretch = (qs_vec3){ scales.x / scale, scales.y / scale, scales.z / scale };
    return scale;
}

static inline void apply_curve(const qs_curve *curve, qs_curve_place at, const qs_pose *out)
{
    qs_vec3 scales, unused;
    if (curve->property == QS_CURVE_ROTATION) {
        out->locals[curve->target].rotation = rotation_at(curve, at);
    } else if (curve->property == QS_CURVE_TRANSLATION) {
        value_at(curve, at, 3, (float *)&out->locals[curve->target].translation);
    } else if (curve->property == QS_CURVE_SCALE) {
        value_at(curve, at, 3, (float *)&scales);
        out->locals[curve->target].scale =
            qs_split_scale(scales, out->stretches ? &out->stretches[curve->target] : &unused);
    } else if (out->morphs) {
        value_at(curve, at, 1, &out->morphs[curve->target]);
    }
}

void qs_apply_curves(const qs_clip_data *clip, const qs_model *model, double time, const qs_pose *out)
{
    qs_key_pair pairs[BATCH];
    float blends[BATCH + QS_POSE_PADDING] = { 0 };
    size_t waiting = 0;
    qs_curve_place at = { 0, 0, 0 };
    for (uint32_t i = 0; i < clip->curve_count; i++) {
        const qs_curve *curve = &clip->curves[i];
        if (i == 0 || curve->times != curve[-1].times || curve->key_count != curve[-1].key_count)
            at = qs_find_key(curve->times, curve->key_count, time);
        if (curve->property != QS_CURVE_ROTATION || !needs_slerp(curve, at)) {
            apply_curve(curve, at, out);
            continue;
        }
        pairs[waiting] = (qs_key_pair){ curve->values + 4 * (size_t)at.key, &out->locals[curve->target].rotation };
        blends[waiting++] = at.blend;
        if (waiting == BATCH) {
            model->kernels->pose->slerp_keys(pairs, blends, waiting);
            waiting = 0;
        }
    }
    model->kernels->pose->slerp_keys(pairs, blends, waiting);
}

static void sample_curves(const qs_clip_data *clip, const qs_model *model, double time, const qs_pose *out)
{
    memcpy(out->locals, model->rest_locals, model->info.joint_count * sizeof *out->locals);
    qs_apply_curves(clip, model, time, out);
}

/* By what the times hold, not by where they lie, so that a packed file's bytes do not depend on the allocator. */
static int compare_curves(const void *left, const void *right)
{
    const qs_curve *a = left, *b = right;
    if (a->key_count != b->key_count)
        return a->key_count < b->key_count ? -1 : 1;
    int order = a->times == b->times ? 0 : memcmp(a->times, b->times, a->key_count * sizeof *a->times);
    if (order || a->property != b->property)
        return order ? order : a->property - b->property;
    return (a->target > b->target) - (a->target < b->target);
}

void qs_clip_set_curves(qs_clip_data *clip, const qs_model *model, qs_curve *curves, uint32_t count)
{
    if (count)
        qsort(curves, count, sizeof *curves, compare_curves);
    for (uint32_t i = 1; i < count; i++)
        if (curves[i].key_count == curves[i - 1].key_count &&
            memcmp(curves[i].times, curves[i - 1].times, curves[i].key_count * sizeof *curves->times) == 0)
            curves[i].times = curves[i - 1].times;
    clip->joint_count = model->info.joint_count;
    clip->same_hierarchy = true;
    clip->sample = sample_curves;
    clip->curves = curves;
    clip->curve_count = count;
}
