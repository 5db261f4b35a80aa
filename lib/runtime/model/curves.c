/* Clips whose properties each have keys at their own times. Resampling them at one rate would not be exact, and rows at
 * the union of their times would grow with the square. This is the plain form; pose/curve_bands.c samples it fast. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/model/pose/stages.h"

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
    qs_curve_mix(curve, at, 4, (float *)keys);
    return curve->interpolation == QS_CURVE_CUBIC ? qs_quat_normalize(keys[0]) : keys[0];
}

void qs_curve_value(const qs_curve *curve, double time, float value[4])
{
    qs_curve_place at = qs_find_key(curve->times, curve->key_count, time);
    if (curve->property == QS_CURVE_ROTATION) {
        qs_quat rotation = rotation_at(curve, at);
        memcpy(value, &rotation, sizeof rotation);
    } else {
        qs_curve_mix(curve, at, qs_curve_width(curve->property), value);
    }
}

float qs_split_scale(qs_vec3 scales, qs_vec3 *stretch)
{
    if (scales.x == scales.y && scales.y == scales.z) {
        *stretch = (qs_vec3){ 1, 1, 1 };
        return scales.x;
    }
    /* The mean, unlike the cube root of the product, is not lost when one axis is flattened. */
    float scale = (fabsf(scales.x) + fabsf(scales.y) + fabsf(scales.z)) / 3;
    scale = scale > QS_LEAST_MEAN_SCALE ? scale : QS_LEAST_MEAN_SCALE;
    scale = ((scales.x < 0) != (scales.y < 0)) != (scales.z < 0) ? -scale : scale;
    *stretch = (qs_vec3){ scales.x / scale, scales.y / scale, scales.z / scale };
    return scale;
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
    clip->is_curves = true;
    clip->sample = qs_apply_curves;
    clip->curves = curves;
    clip->curve_count = count;
}
