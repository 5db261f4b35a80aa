#include "runtime/model/pose/curve_bands.h"

#include <string.h>

#include "runtime/model/pose/stages.h"

/* How many searches are made before their bands are sampled. They do not wait for each other, so the CPU overlaps them.
 */
enum { BATCH = 32 };

/* Rotations and scales that stay this close to their first key, over its size, differ only by an exporter's rounding. A
 * translation has no such size, since it may lie far from the origin. */
#define NOISE 1e-6f

static bool is_still(const qs_curve *curve, bool is_noisy)
{
    if (!is_noisy || curve->property == QS_CURVE_TRANSLATION || curve->interpolation == QS_CURVE_CUBIC)
        return curve->key_count == 1;
    size_t width = qs_curve_width(curve->property);
    float size = 0;
    for (size_t c = 0; c < width; c++)
        size = fabsf(curve->values[c]) > size ? fabsf(curve->values[c]) : size;
    for (size_t key = 1; key < curve->key_count; key++)
        for (size_t c = 0; c < width; c++)
            if (fabsf(curve->values[key * width + c] - curve->values[c]) > NOISE * size)
                return false;
    return true;
}

static bool share_times(const qs_curve *a, const qs_curve *b)
{
    return a->times == b->times && a->key_count == b->key_count;
}

/* Merges the curves' times, and returns how many differ. With no arrays it only counts them. */
static uint32_t merge_times(const qs_curve *const *curves, float *times, uint16_t (*keys)[QS_BAND])
{
    uint32_t passed[QS_BAND] = { 0 };
    for (uint32_t row = 0;; row++) {
        float next = INFINITY;
        for (int i = 0; i < QS_BAND; i++) {
            uint32_t count = curves[i]->key_count;
            if (keys)
                keys[row][i] = (uint16_t)(passed[i] == count ? count - 2 : passed[i] ? passed[i] - 1 : 0);
            if (passed[i] < count && curves[i]->times[passed[i]] < next)
                next = curves[i]->times[passed[i]];
        }
        if (next == INFINITY)
            return row;
        if (times)
            times[row] = next;
        for (int i = 0; i < QS_BAND; i++)
            while (passed[i] < curves[i]->key_count && curves[i]->times[passed[i]] == next)
                passed[i]++;
    }
}

static bool make_band(qs_loader *loader, qs_curve_band *band, const qs_curve *const *members, uint32_t count)
{
    const qs_curve *first = members[0], *curves[QS_BAND];
    uint32_t parts = first->interpolation == QS_CURVE_CUBIC ? 3 : 1;
    *band = (qs_curve_band){ .timeline = first->times,
                             .time_count = first->key_count,
                             .count = (uint8_t)count,
                             .property = first->property,
                             .interpolation = first->interpolation,
                             .key_floats = (uint8_t)(parts * qs_curve_width(first->property)) };
    for (uint32_t i = 0; i < QS_BAND; i++) {
        curves[i] = members[i < count ? i : count - 1];
        band->targets[i] = curves[i]->target;
        band->values[i] = curves[i]->values;
        band->times[i] = curves[i]->times;
    }
    if (share_times(first, members[count - 1]))
        return true;
    band->time_count = merge_times(curves, NULL, NULL);
    float *times = qs_keep_raw(loader, band->time_count, sizeof *times);
    uint16_t(*keys)[QS_BAND] = times ? qs_keep_raw(loader, (size_t)band->time_count + 1, sizeof *keys) : NULL;
    if (!keys)
        return false;
    merge_times(curves, times, keys);
    band->timeline = times;
    band->keys = (const uint16_t(*)[QS_BAND])keys;
    return true;
}

/* How many of the first curves make a band. Those that share their times are neighbours, and shorter ones come first.
 */
static uint32_t band_size(const qs_curve *const *curves, uint32_t count)
{
    uint32_t size = 1;
    while (size < count && size < QS_BAND && curves[size]->property == curves[0]->property &&
           curves[size]->interpolation == curves[0]->interpolation &&
           (share_times(curves[0], curves[size]) || curves[size]->key_count <= UINT16_MAX))
        size++;
    return size;
}

enum { STILL_GROUP, MORPH_GROUP, FIRST_BAND_GROUP, GROUPS = FIRST_BAND_GROUP + 3 * 3 };

/* Of the bands, scales come first, since the narrow stores that write them then have time to finish. */
static uint8_t group_of(const qs_curve *curve, bool is_noisy)
{
    return curve->property == QS_CURVE_MORPH ? MORPH_GROUP
           : is_still(curve, is_noisy)
               ? STILL_GROUP
               : (uint8_t)(FIRST_BAND_GROUP + 3 * (QS_CURVE_SCALE - curve->property) + curve->interpolation);
}

/* Leaves where each group ends. */
static const qs_curve **sort_by_group(qs_loader *loader, const qs_clip_data *clip, uint32_t ends[GROUPS + 1])
{
    uint32_t count = clip->curve_count;
    const qs_curve **sorted = qs_scratch_raw(loader, count, sizeof(const qs_curve *));
    uint8_t *groups = sorted ? qs_scratch_raw(loader, count, sizeof *groups) : NULL;
    if (!groups)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        ends[(groups[i] = group_of(&clip->curves[i], clip->is_noisy)) + 1]++;
    for (size_t group = 1; group < GROUPS; group++)
        ends[group] += ends[group - 1];
    for (uint32_t i = 0; i < count; i++)
        sorted[ends[groups[i]]++] = &clip->curves[i];
    return sorted;
}

static void *keep_copy(qs_loader *loader, const void *items, size_t count, size_t size)
{
    void *copy = qs_keep_raw(loader, count, size);
    return copy ? memcpy(copy, items, count * size) : NULL;
}

static bool fold_stills(qs_loader *loader, const qs_model *model, qs_curve_plan *plan, const qs_curve *const *stills,
                        uint32_t count)
{
    size_t joints = model->info.joint_count;
    if (!(plan->folded.locals = keep_copy(loader, model->rest_locals, joints, sizeof(qs_transform))) ||
        !(plan->folded_whole.locals = keep_copy(loader, model->unscaled_rest, joints, sizeof(qs_transform))) ||
        !(plan->folded_whole.stretches = keep_copy(loader, model->rest_scales, joints, sizeof(qs_vec3))))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        qs_set_property(&plan->folded, stills[i]->property, stills[i]->target, stills[i]->values);
        qs_set_property(&plan->folded_whole, stills[i]->property, stills[i]->target, stills[i]->values);
    }
    return true;
}

bool qs_plan_curves(qs_loader *loader, const qs_model *model, qs_clip_data *clip)
{
    enum { MOST_JOINTS_A_STILL = 8 };
    uint32_t ends[GROUPS + 1] = { 0 }, count = clip->curve_count, band_count = 0;
    const qs_curve **sorted = sort_by_group(loader, clip, ends);
    if (!sorted)
        return false;
    for (uint32_t i = ends[MORPH_GROUP]; i < count; i += band_size(sorted + i, count - i))
        band_count++;
    bool folds = !clip->packed && ends[STILL_GROUP] > model->info.joint_count / MOST_JOINTS_A_STILL;
    uint32_t folded = folds ? ends[STILL_GROUP] : 0;
    qs_curve_plan *plan = qs_keep(loader, 1, sizeof *plan + band_count * sizeof *plan->bands);
    if (!plan || (folds && !fold_stills(loader, model, plan, sorted, folded)))
        return false;
    plan->single_count = ends[MORPH_GROUP] - folded;
    if (!(plan->singles = keep_copy(loader, sorted + folded, plan->single_count, sizeof(const qs_curve *))))
        return false;
    for (uint32_t i = ends[MORPH_GROUP]; i < count; i += plan->bands[plan->band_count++].count)
        if (!make_band(loader, &plan->bands[plan->band_count], sorted + i, band_size(sorted + i, count - i)))
            return false;
    clip->plan = plan;
    return true;
}

static void apply_singles(const qs_curve_plan *plan, double time, const qs_pose *out)
{
    const qs_curve *searched = NULL;
    qs_curve_place at = { 0, 0, 0 };
    for (uint32_t i = 0; i < plan->single_count; i++) {
        const qs_curve *curve = plan->singles[i];
        if (curve->property != QS_CURVE_MORPH) {
            qs_set_property(out, curve->property, curve->target, curve->values);
        } else if (out->morphs) {
            if (!searched || !share_times(curve, searched))
                at = qs_find_key(curve->times, curve->key_count, time);
            searched = curve;
            qs_curve_mix(curve, at, 1, &out->morphs[curve->target]);
        }
    }
}

void qs_apply_curves(const qs_clip_data *clip, const qs_model *model, double time, const qs_pose *out)
{
    const qs_curve_plan *plan = clip->plan;
    if (!plan)
        return;
    apply_singles(plan, time, out);
    const qs_curve_band *searched = NULL;
    qs_curve_place at = { 0, 0, 0 }, places[BATCH];
    for (uint32_t first = 0; first < plan->band_count; first += BATCH) {
        uint32_t count = plan->band_count - first < BATCH ? plan->band_count - first : BATCH;
        for (uint32_t i = 0; i < count; i++) {
            const qs_curve_band *band = &plan->bands[first + i];
            if (band->keys) {
                places[i] = (qs_curve_place){ qs_count_passed(band->timeline, band->time_count, (float)time), 0, 0 };
                continue;
            }
            if (!searched || band->timeline != searched->timeline || band->time_count != searched->time_count)
                at = qs_find_key(band->timeline, band->time_count, time);
            searched = band;
            places[i] = qs_place_in_span(at, band->time_count, band->interpolation == QS_CURVE_STEP);
        }
        model->kernels->pose->apply_bands(out, plan->bands + first, places, count, time);
    }
}
