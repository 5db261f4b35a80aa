/* Sorts a clip's curves into band sets and bands, so that neighbours need similar bit widths, and lays them all out in
 * one block. */
#include "runtime/qsk/bands.h"

#include "runtime/model/kernels.h"
#include "runtime/qsk/rows.h"

static qs_clip_sampler *const SAMPLERS[QS_VECTOR_KINDS] = {
    [QS_VECTORS_4] = qs_qsk_sample_simd4,
#ifdef QS_BUILDS_AVX2
    [QS_VECTORS_AVX2] = qs_qsk_sample_avx2,
#endif
};

enum { PROPERTIES = QSK_ONE_SCALE + 1 };

/* Scales come first, since the narrow stores that write them then have time to finish. */
static const uint8_t PROPERTY_ORDER[PROPERTIES] = {
    [QS_CURVE_MORPH] = 0, [QSK_ONE_SCALE] = 1, [QS_CURVE_SCALE] = 2, [QS_CURVE_TRANSLATION] = 3, [QS_CURVE_ROTATION] = 4
};

static unsigned bits_in(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(2 * value + 1);
}

bool qs_qsk_fits_band(qsk_lane *lane)
{
    uint32_t magnitudes = 0;
    float farthest = 0;
    for (unsigned c = 0; c < qsk_band_channels(lane->property); c++) {
        lane->roughness[c] =
            lane->channels[c] ? qs_qsk_measure_channel(lane->channels[c], lane->key_count, &magnitudes) : 0;
        farthest += fabsf((float)lane->base[c]);
    }
    lane->is_wide = bits_in(magnitudes) > QSK_WIDEST_LINE;
    /* A bit is kept spare, so that QSK_ROUNDER can be added. */
    return lane->step != 0 && bits_in(magnitudes) < QSK_WIDEST_FIELD &&
           (farthest + (float)magnitudes) * qsk_step(lane->step) < QS_MAX_COORDINATE / 2;
}

/* The sort key of a lane: its band set, then its property, and then its roughness, with the roughest first. */
static uint64_t order_of(const qsk_lane *lane)
{
    enum { ROUGHNESS_BITS = 12, PROPERTY_BITS = 3 };
    uint64_t set = 2 * (uint64_t)lane->timeline + lane->holds;
    return ((set << PROPERTY_BITS | PROPERTY_ORDER[lane->property]) << ROUGHNESS_BITS) + (1 << ROUGHNESS_BITS) - 1 -
           (uint64_t)(lane->roughness[0] + lane->roughness[1] + lane->roughness[2]);
}

typedef struct ranked_lane {
    uint64_t order;
    const qsk_lane *lane;
} ranked_lane;

/* A merge sort without branches. For a few dozen lanes, qsort's calls and mispredictions cost as much as coding the
 * rows. */
static ranked_lane *sort_lanes(ranked_lane *from, ranked_lane *to, size_t count)
{
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run) {
            size_t middle = start + run < count ? start + run : count,
                   end = middle + run < count ? middle + run : count;
            for (size_t i = start, a = start, b = middle; i < end; i++) {
                size_t takes_b = a == middle || (b < end && from[b].order < from[a].order);
                to[i] = from[takes_b ? b : a];
                b += takes_b;
                a += !takes_b;
            }
        }
        ranked_lane *merged = to;
        to = from;
        from = merged;
    }
    return from;
}

typedef struct set_plan {
    const ranked_lane *lanes;
    qsk_band bands[QSK_MOST_BANDS];
    qsk_band_set set;
    qsk_rows rows;
} set_plan;

static bool share_set(const qsk_lane *a, const qsk_lane *b)
{
    return a->timeline == b->timeline && a->holds == b->holds;
}

/* Makes a band of the first lanes, of which there is at least one. */
static qsk_band fill_band(const ranked_lane *lanes, const ranked_lane *end)
{
    const qsk_lane *first = lanes->lane;
    qsk_band band = { .property = first->property };
    unsigned channels = qsk_band_channels(first->property);
    for (; band.lanes < QS_BAND && lanes < end && lanes->lane->property == first->property &&
           share_set(lanes->lane, first);
         lanes++) {
        for (unsigned c = 0; c < channels; c++)
            band.has_floats |= lanes->lane->base[c] < INT16_MIN || lanes->lane->base[c] > INT16_MAX;
        band.targets[band.lanes] = (uint16_t)lanes->lane->target;
        band.steps[band.lanes++] = (uint16_t)lanes->lane->step;
    }
    for (unsigned i = band.lanes; i < QS_BAND; i++)
        band.targets[i] = band.targets[i - 1];
    size_t floats = (channels + (first->property == QS_CURVE_ROTATION)) * QS_BAND;
    band.bytes = (uint8_t)(sizeof band + sizeof(float) * (band.has_floats ? floats : (channels * band.lanes + 1) / 2));
    return band;
}

/* Fills a band set with bands, and returns the first lane that is left over. */
static const ranked_lane *fill_set(set_plan *plan, const ranked_lane *lanes, const ranked_lane *end)
{
    const qsk_lane *first = lanes->lane;
    qsk_band_set *set = &plan->set;
    plan->lanes = lanes;
    *set = (qsk_band_set){ .frame_count = first->key_count, .holds = first->holds };
    while (lanes < end && set->band_count < QSK_MOST_BANDS && share_set(lanes->lane, first)) {
        const qsk_band band = plan->bands[set->band_count++] = fill_band(lanes, end);
        if (band.property == QS_CURVE_ROTATION)
            set->rotation_count++;
        set->channel_count = (uint8_t)(set->channel_count + qsk_band_channels(band.property));
        lanes += band.lanes;
    }
    return lanes;
}

static bool plan_rows(qs_loader *loader, set_plan *plan)
{
    qsk_rows *rows = &plan->rows;
    *rows = (qsk_rows){ .frame_count = plan->set.frame_count, .channel_count = plan->set.channel_count };
    qsk_fields *next = rows->fields =
        qs_scratch_raw(loader, qsk_channel_stride(rows), rows->channel_count * sizeof *next);
    if (!next)
        return false;
    bool is_wide = false;
    const ranked_lane *lanes = plan->lanes;
    for (const qsk_band *band = plan->bands; band < plan->bands + plan->set.band_count; band++) {
        for (unsigned c = 0; c < qsk_band_channels(band->property); c++, next += qsk_channel_stride(rows)) {
            const int32_t *columns[QS_BAND];
            for (unsigned i = 0; i < QS_BAND; i++)
                columns[i] = i < band->lanes ? lanes[i].lane->channels[c] : NULL;
            qs_qsk_gather_channel(next, columns, rows->frame_count);
        }
        for (unsigned i = 0; i < band->lanes; i++, lanes++)
            is_wide |= lanes->lane->is_wide;
    }
    return qs_qsk_plan_rows(loader, rows, is_wide);
}

/* Gives the band set its offsets from `at` on, and returns where they end. Band sets of one timeline share its times.
 */
static uint64_t place_set(set_plan *plan, const set_plan *previous, uint64_t at)
{
    const qsk_rows *rows = &plan->rows;
    qsk_band_set *set = &plan->set;
    set->anchor_bytes = (uint16_t)rows->anchor_bytes;
    set->segment_frames = (uint8_t)rows->segment_frames;
    set->has_long_rows = rows->has_long_rows;
    if (previous && previous->lanes->lane->timeline == plan->lanes->lane->timeline) {
        set->times = previous->set.times;
    } else if (plan->lanes->lane->times) {
        set->times = (uint32_t)at;
        at += (uint64_t)rows->frame_count * sizeof(float);
    }
    set->bands = (uint32_t)at;
    for (unsigned i = 0; i < set->band_count; i++)
        at += plan->bands[i].bytes;
    set->frame_byte_sums = (uint32_t)at;
    set->anchors = (uint32_t)(at += ((uint64_t)rows->segment_count + 1) * sizeof(uint32_t));
    set->segments = (uint32_t)(at += qsk_anchors_size(rows));
    return (at + rows->segments_size + 3) / 4 * 4;
}

static void put_bases(void *out, const qsk_band *band, const ranked_lane *lanes)
{
    memset(out, 0, band->bytes - sizeof *band);
    for (unsigned i = 0; i < band->lanes; i++) {
        const qsk_lane *lane = lanes[i].lane;
        for (unsigned c = 0; c < qsk_band_channels(band->property); c++)
            if (band->has_floats)
                ((float *)out)[c * QS_BAND + i] = (float)lane->base[c] * (qsk_step(lane->step) / QSK_BASE_FINENESS);
            else
                ((int16_t *)out)[c * band->lanes + i] = (int16_t)lane->base[c];
        if (band->has_floats && band->property == QS_CURVE_ROTATION) {
            const qs_quat base = qs_qsk_base_rotation(lane->base, lane->step);
            for (unsigned c = 0; c < 4; c++)
                ((float *)out)[c * QS_BAND + i] = ((const float *)&base)[c];
        }
    }
}

static void put_set(char *block, const set_plan *plan)
{
    const qsk_band_set *set = &plan->set;
    const ranked_lane *lanes = plan->lanes;
    if (set->times)
        memcpy(block + set->times, lanes->lane->times, set->frame_count * sizeof(float));
    char *next = block + set->bands;
    for (const qsk_band *band = plan->bands; band < plan->bands + set->band_count; band++) {
        put_bases((qsk_band *)memcpy(next, band, sizeof *band) + 1, band, lanes);
        next += band->bytes;
        lanes += band->lanes;
    }
    qs_qsk_put_rows(&plan->rows, (uint32_t *)(void *)(block + set->frame_byte_sums), (uint8_t *)block + set->anchors);
}

/* The factor that takes a rotation's x, y and z to its point in the stereographic projection. */
static double projection_of(const float q[4])
{
    double length = sqrt((double)q[0] * q[0] + (double)q[1] * q[1] + (double)q[2] * q[2] + (double)q[3] * q[3]);
    return 1 / (q[3] + copysign(length, q[3]));
}

static void put_stills(qsk_packed *packed, const qsk_clip_parts *parts)
{
    float *values = (float *)(void *)(packed->sets + packed->set_count);
    uint16_t *targets = (uint16_t *)(void *)((char *)packed + packed->still_targets);
    for (uint32_t property = 0; property < QSK_STILL_KINDS; property++)
        for (const qsk_still *still = parts->stills; still < parts->stills + parts->still_count; still++)
            if (still->property == property) {
                const float *v = still->value;
                double factor = property == QS_CURVE_ROTATION ? projection_of(v) : 1;
                for (uint32_t c = 0; c < qsk_band_channels(property); c++)
                    *values++ = (float)(v[c] * factor);
                *targets++ = (uint16_t)still->target;
                packed->still_counts[property]++;
            }
}

static qsk_packed *put_clip(qs_loader *loader, const qsk_clip_parts *parts, set_plan *plans, uint32_t count)
{
    uint64_t end = sizeof(qsk_packed) + count * sizeof(qsk_band_set);
    for (uint32_t i = 0; i < parts->still_count; i++)
        end += qsk_band_channels(parts->stills[i].property) * sizeof(float);
    const qsk_packed head = { .set_count = count, .still_targets = (uint32_t)end };
    end += (parts->still_count + 1) / 2 * 2 * sizeof(uint16_t);
    for (uint32_t i = 0; i < count; i++)
        end = place_set(&plans[i], i ? &plans[i - 1] : NULL, end);
    if (end > INT32_MAX) {
        qs_loader_error(loader, QS_ERR_UNSUPPORTED, NULL, "a clip that stays packed cannot pass 2 GiB");
        return NULL;
    }
    /* The clip gets a block of its own, so that it costs its own size and no share of a larger block. */
    qsk_packed *packed = qs_arena_alloc_apart(&loader->result, (size_t)end + QSK_ROW_PADDING, loader->err);
    if (!packed)
        return NULL;
    memset((char *)packed + end, 0, QSK_ROW_PADDING);
    *packed = head;
    put_stills(packed, parts);
    for (uint32_t i = 0; i < count; i++) {
        packed->sets[i] = plans[i].set;
        put_set((char *)packed, &plans[i]);
    }
    return packed;
}

bool qs_qsk_pack_clip(qs_loader *loader, const qs_model *model, qs_clip_data *clip, const qsk_clip_parts *parts)
{
    uint32_t count = parts->lane_count, set_count = 0;
    ranked_lane *ranked = qs_scratch_raw(loader, count, 2 * sizeof *ranked);
    if (!ranked)
        return false;
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (ranked_lane){ order_of(&parts->lanes[i]), &parts->lanes[i] };
    const ranked_lane *next = sort_lanes(ranked, ranked + count, count), *end = next + count;
    /* A band set ends where its timeline does, or when it is full. A full one has at most one short band for each
     * property. */
    size_t most_sets = 1 + count / ((QSK_MOST_BANDS - PROPERTIES) * QS_BAND);
    for (uint32_t i = 1; i < count; i++)
        most_sets += !share_set(next[i - 1].lane, next[i].lane);
    set_plan *plans = qs_scratch_raw(loader, most_sets, sizeof *plans);
    if (!plans)
        return false;
    for (; next < end; set_count++) {
        next = fill_set(&plans[set_count], next, end);
        if (!plan_rows(loader, &plans[set_count]))
            return false;
    }
    clip->sample = SAMPLERS[model->kernels->vectors];
    clip->packed = put_clip(loader, parts, plans, set_count);
    return clip->packed != NULL;
}
