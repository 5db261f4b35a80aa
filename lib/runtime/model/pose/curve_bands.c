#include "runtime/model/pose/curve_bands.h"

#include <string.h>

#include "runtime/model/pose/stages.h"

/* How many searches are made before their bands are sampled. They do not wait for each other, so the CPU overlaps them.
 */
enum { BATCH = 32 };

static bool is_single(const qs_curve *curve)
{
    return curve->key_count == 1 || curve->property == QS_CURVE_MORPH;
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

/* Scales come first, since the narrow stores that write them then have time to finish. */
static uint32_t group_of(const qs_curve *curve)
{
    return is_single(curve) ? 0 : 1 + 3 * (QS_CURVE_SCALE - (uint32_t)curve->property) + curve->interpolation;
}

bool qs_plan_curves(qs_loader *loader, qs_clip_data *clip)
{
    enum { GROUPS = 10 };
    uint32_t starts[GROUPS + 1] = { 0 }, count = clip->curve_count, band_count = 0;
    const qs_curve **sorted = qs_scratch_raw(loader, count, sizeof *sorted);
    if (!sorted)
        return false;
    for (uint32_t i = 0; i < count; i++)
        starts[group_of(&clip->curves[i]) + 1]++;
    for (size_t group = 1; group < GROUPS; group++)
        starts[group] += starts[group - 1];
    for (uint32_t i = 0; i < count; i++)
        sorted[starts[group_of(&clip->curves[i])]++] = &clip->curves[i];
    uint32_t singles = starts[0];
    for (uint32_t i = singles; i < count; i += band_size(sorted + i, count - i))
        band_count++;
    qs_curve_plan *plan = qs_keep(loader, 1, sizeof *plan + band_count * sizeof *plan->bands);
    if (!plan || !(plan->singles = qs_keep_raw(loader, singles, sizeof *plan->singles)))
        return false;
    memcpy(plan->singles, sorted, singles * sizeof *sorted);
    plan->single_count = singles;
    for (uint32_t i = singles; i < count; i += plan->bands[plan->band_count++].count)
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
