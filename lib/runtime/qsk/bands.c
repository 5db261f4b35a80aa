/* Deals a clip's curves into sheets and bands, so that neighbours need like widths, and lays all out in one block. */
#include "runtime/qsk/bands.h"

#include "runtime/qsk/rows.h"

enum { PROPERTIES = QSK_ONE_SCALE + 1 };

/* Scales come first, since the narrow stores that write them then have time to finish. */
static const uint8_t PROPERTY_ORDER[PROPERTIES] = {
    [QS_CURVE_MORPH] = 0, [QSK_ONE_SCALE] = 1, [QS_CURVE_SCALE] = 2, [QS_CURVE_TRANSLATION] = 3, [QS_CURVE_ROTATION] = 4
};

static unsigned channels_of(const qsk_lane *lane)
{
    return lane->property == QSK_ONE_SCALE || lane->property == QS_CURVE_MORPH ? 1 : 3;
}

static unsigned bits_in(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(2 * value + 1);
}

/* Roughness grows as the bits that a channel would take between anchors do, in quarters of a bit. */
static uint32_t measure_channel(const int32_t *values, size_t count, uint32_t *magnitudes)
{
    uint32_t all = 0, bends = 0;
    for (size_t i = 0; i < count; i++)
        all |= qsk_zigzag((uint32_t)values[i]);
    for (size_t i = 2; i < count; i++)
        bends |= qsk_zigzag((uint32_t)values[i] - 2 * (uint32_t)values[i - 1] + (uint32_t)values[i - 2]);
    *magnitudes |= all;
    return bits_in(all) + 3 * bits_in(bends);
}

bool qs_qsk_fits_band(qsk_lane *lane)
{
    uint32_t magnitudes = 0;
    float farthest = 0;
    lane->roughness = 0;
    for (unsigned c = 0; c < channels_of(lane); c++) {
        if (lane->channels[c])
            lane->roughness += measure_channel(lane->channels[c], lane->key_count, &magnitudes);
        farthest += fabsf((float)lane->base[c]);
    }
    lane->is_wide = bits_in(magnitudes) > QSK_WIDEST_LINE;
    /* A bit is kept spare, so that QSK_ROUNDER can be added. */
    return lane->step != 0 && bits_in(magnitudes) < QSK_WIDEST_FIELD &&
           (farthest + (float)magnitudes) * qsk_step(lane->step) < QS_MAX_COORDINATE / 2;
}

/* By sheet, with still lanes last, then by property, and then roughest first. */
static uint64_t order_of(const qsk_lane *lane)
{
    enum { ROUGHNESS_BITS = 12, PROPERTY_BITS = 3 };
    uint64_t sheet = lane->key_count == 1 ? 2 * (uint64_t)UINT32_MAX : 2 * (uint64_t)lane->timeline + lane->holds;
    return ((sheet << PROPERTY_BITS | PROPERTY_ORDER[lane->property]) << ROUGHNESS_BITS) + (1 << ROUGHNESS_BITS) - 1 -
           lane->roughness;
}

typedef struct ranked_lane {
    uint64_t order;
    const qsk_lane *lane;
} ranked_lane;

/* Merges without branches: for a few dozen lanes, qsort's calls and wrong guesses cost as much as coding the rows. */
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

typedef struct band_plan {
    const qsk_lane *lanes[QS_BAND];
    qsk_band head;
} band_plan;

typedef struct sheet_plan {
    const qsk_lane *first;
    band_plan *bands;
    uint32_t band_count;
    size_t band_bytes;
    qsk_rows rows;
} sheet_plan;

/* The sorted lanes, as they are handed out. */
typedef struct dealer {
    const ranked_lane *next, *stills[PROPERTIES], *end;
    band_plan *next_band;
} dealer;

static bool share_sheet(const qsk_lane *a, const qsk_lane *b)
{
    return a->key_count == b->key_count && (a->key_count == 1 || (a->timeline == b->timeline && a->holds == b->holds));
}

static void add_lane(band_plan *band, const qsk_lane *lane)
{
    for (unsigned c = 0; c < band->head.channels; c++)
        if (lane->base[c] < INT16_MIN || lane->base[c] > INT16_MAX)
            band->head.base_bytes = sizeof(int32_t);
    band->head.targets[band->head.lanes] = (uint16_t)lane->target;
    band->head.steps[band->head.lanes] = (uint16_t)lane->step;
    band->lanes[band->head.lanes++] = lane;
}

/* Takes lanes like the one at `*next`, and tops the band up with still ones. */
static void deal_band(dealer *d, sheet_plan *sheet, const ranked_lane **next)
{
    const qsk_lane *first = (*next)->lane;
    band_plan *band = d->next_band++;
    qsk_band *head = &band->head;
    *head = (qsk_band){ .property = first->property,
                        .channels = (uint8_t)channels_of(first),
                        .base_bytes = sizeof(int16_t) };
    for (; head->lanes < QS_BAND && *next < d->end && (*next)->lane->property == first->property &&
           share_sheet((*next)->lane, first);
         ++*next)
        add_lane(band, (*next)->lane);
    for (next = &d->stills[first->property];
         head->lanes < QS_BAND && *next < d->end && (*next)->lane->property == first->property; ++*next)
        add_lane(band, (*next)->lane);
    for (unsigned i = head->lanes; i < QS_BAND; i++)
        head->targets[i] = head->targets[i - 1];
    sheet->band_count++;
    sheet->band_bytes += qsk_band_bytes(head);
    sheet->rows.channel_count += first->key_count > 1 ? head->channels : 0;
}

static void gather_channel(qsk_fields *rows, const band_plan *band, unsigned channel, size_t count)
{
    memset(rows, 0, count * sizeof *rows);
    for (unsigned i = 0; i < band->head.lanes; i++) {
        const int32_t *values = band->lanes[i]->channels[channel];
        for (size_t frame = 0; values && frame < count; frame++)
            rows[frame].lanes[i] = values[frame];
    }
    rows[count] = rows[count - 1];
}

static bool plan_rows(qs_loader *loader, sheet_plan *sheet)
{
    qsk_rows *rows = &sheet->rows;
    qsk_fields *next = rows->fields =
        qs_scratch_raw(loader, qsk_channel_stride(rows), rows->channel_count * sizeof *next);
    if (!next)
        return false;
    bool is_wide = false;
    for (const band_plan *band = sheet->bands; band < sheet->bands + sheet->band_count; band++) {
        for (unsigned c = 0; c < band->head.channels; c++, next += qsk_channel_stride(rows))
            gather_channel(next, band, c, rows->frame_count);
        for (unsigned i = 0; i < band->head.lanes; i++)
            is_wide |= band->lanes[i]->is_wide;
    }
    return qs_qsk_plan_rows(loader, rows, is_wide);
}

/* Returns how many sheets there are. */
static uint32_t deal_sheets(dealer *d, sheet_plan *sheets)
{
    const ranked_lane *moving_end = d->end;
    for (int property = 0; property < PROPERTIES; property++)
        d->stills[property] = d->end;
    while (moving_end > d->next && moving_end[-1].lane->key_count == 1) {
        moving_end--;
        d->stills[moving_end->lane->property] = moving_end;
    }
    sheet_plan *sheet = sheets;
    for (; d->next < moving_end; sheet++) {
        *sheet = (sheet_plan){ d->next->lane, d->next_band, .rows = { .frame_count = d->next->lane->key_count } };
        while (d->next < moving_end && share_sheet(d->next->lane, sheet->first))
            deal_band(d, sheet, &d->next);
    }
    *sheet = (sheet_plan){ NULL, d->next_band, .rows = { .frame_count = 1 } };
    for (int property = PROPERTIES; property-- > 0;)
        while (d->stills[property] < d->end && d->stills[property]->lane->property == property)
            deal_band(d, sheet, &d->stills[property]);
    return (uint32_t)(sheet - sheets) + (sheet->band_count > 0);
}

/* Gives the sheet, which lies at `place` in the block, its offsets from `*end` on, and moves that past its parts. */
static qsk_sheet place_sheet(const sheet_plan *plan, uint64_t place, uint64_t *end)
{
    const qsk_rows *rows = &plan->rows;
    qsk_sheet sheet = { .frame_count = rows->frame_count,
                        .anchor_bytes = rows->anchor_bytes,
                        .band_count = plan->band_count,
                        .channel_count = rows->channel_count,
                        .segment_frames = (uint8_t)rows->segment_frames,
                        .has_long_rows = rows->has_long_rows,
                        .holds = plan->first && plan->first->holds };
    uint64_t at = *end - place;
    if (plan->first && plan->first->times) {
        sheet.times = (uint32_t)at;
        at += (uint64_t)rows->frame_count * sizeof(float);
    }
    sheet.bands = (uint32_t)at;
    at += plan->band_bytes;
    if (plan->first) {
        sheet.frame_byte_sums = (uint32_t)at;
        sheet.anchors = (uint32_t)(at += ((uint64_t)rows->segment_count + 1) * sizeof(uint32_t));
        sheet.segments = (uint32_t)(at += qsk_anchors_size(rows));
        at += rows->segments_size;
    }
    *end = (place + at + 3) / 4 * 4;
    return sheet;
}

static char *put_band(char *out, const band_plan *band)
{
    qsk_band *head = memcpy(out, &band->head, sizeof *head);
    for (unsigned c = 0; c < head->channels; c++)
        for (unsigned i = 0; i < QS_BAND; i++) {
            int32_t base = i < head->lanes ? band->lanes[i]->base[c] : 0;
            if (head->base_bytes == sizeof(int16_t))
                ((int16_t *)(head + 1))[c * QS_BAND + i] = (int16_t)base;
            else
                ((int32_t *)(void *)(head + 1))[c * QS_BAND + i] = base;
        }
    return out + qsk_band_bytes(head);
}

static void put_sheet(qsk_sheet *sheet, const sheet_plan *plan)
{
    char *start = (char *)sheet, *next = start + sheet->bands;
    if (sheet->times)
        memcpy(start + sheet->times, plan->first->times, sheet->frame_count * sizeof(float));
    for (uint32_t i = 0; i < plan->band_count; i++)
        next = put_band(next, &plan->bands[i]);
    if (plan->first)
        qs_qsk_put_rows(&plan->rows, (uint32_t *)(void *)(start + sheet->frame_byte_sums),
                        (uint8_t *)start + sheet->anchors);
}

static qsk_packed *put_sheets(qs_loader *loader, const sheet_plan *plans, uint32_t count)
{
    const uint64_t head_bytes = sizeof(qsk_packed) + count * sizeof(qsk_sheet);
    uint64_t end = head_bytes;
    for (uint32_t i = 0; i < count; i++)
        place_sheet(&plans[i], 0, &end);
    if (end > INT32_MAX) {
        qs_loader_error(loader, QS_ERR_UNSUPPORTED, NULL, "a clip that stays packed cannot pass 2 GiB");
        return NULL;
    }
    /* Apart, so that a clip costs what it takes and no share of a larger block. */
    qsk_packed *packed = qs_arena_alloc_apart(&loader->result, (size_t)end + QSK_ROW_PADDING, loader->err);
    if (!packed)
        return NULL;
    memset((char *)packed + end, 0, QSK_ROW_PADDING);
    packed->sheet_count = count;
    end = head_bytes;
    for (uint32_t i = 0; i < count; i++) {
        packed->sheets[i] = place_sheet(&plans[i], sizeof *packed + i * sizeof(qsk_sheet), &end);
        put_sheet(&packed->sheets[i], &plans[i]);
    }
    return packed;
}

bool qs_qsk_pack_clip(qs_loader *loader, qs_clip_data *clip, const qsk_lane *lanes, uint32_t count, bool is_rows)
{
    ranked_lane *ranked = qs_scratch_raw(loader, count, 2 * sizeof *ranked);
    if (!ranked)
        return false;
    for (uint32_t i = 0; i < count; i++)
        ranked[i] = (ranked_lane){ order_of(&lanes[i]), &lanes[i] };
    ranked = sort_lanes(ranked, ranked + count, count);
    size_t most_sheets = 2;
    for (uint32_t i = 1; i < count; i++)
        most_sheets += !share_sheet(ranked[i - 1].lane, ranked[i].lane);
    dealer d = { .next = ranked, .end = ranked + count };
    sheet_plan *plans = qs_scratch_raw(loader, most_sheets, sizeof *plans);
    if (!plans ||
        !(d.next_band = qs_scratch_raw(loader, count / QS_BAND + PROPERTIES * most_sheets, sizeof(band_plan))))
        return false;
    uint32_t sheet_count = deal_sheets(&d, plans);
    for (uint32_t i = 0; i < sheet_count; i++)
        if (plans[i].first && !plan_rows(loader, &plans[i]))
            return false;
    qsk_packed *packed = put_sheets(loader, plans, sheet_count);
    if (!packed)
        return false;
    packed->is_rows = is_rows;
    clip->packed = packed;
    clip->sample = qs_qsk_sample_packed;
    return true;
}
