/* Lays a clip's integers out in bands: sorts the joints so that neighbours need like widths, tries each length of
 * segment, and writes the rows with the one that is smallest. */
#include "runtime/qsk/bands.h"

#include <stdlib.h>

#include "runtime/base/assert.h"

/* One channel of a band. */
typedef struct channel {
    const int32_t *lanes[QSK_BAND]; /* NULL for zeros */
    uint8_t anchor_shape;
} channel;

typedef struct layout {
    const qsk_sheet_plan *plan;
    qsk_sheet sizes;
    qsk_band *bands;
    uint16_t *scale_steps;
    channel *channels;
    uint64_t segment_bytes;
    bool scale_moves, wide;
} layout;

/* Bits for `magnitudes`, which is the OR of what `magnitude` gives. */
static unsigned width_for(uint32_t magnitudes)
{
    return magnitudes ? 32 - (unsigned)__builtin_clz(magnitudes) : 0;
}

static uint32_t magnitude(int32_t value)
{
    return qsk_zigzag((uint32_t)value);
}

static unsigned code_for(uint32_t magnitudes)
{
    unsigned width = width_for(magnitudes);
    return width <= 12 ? width : width <= QSK_WIDTH(13) ? 13 : width <= QSK_WIDTH(14) ? 14 : 15;
}

static uint32_t magnitudes_of(const int32_t *values, uint32_t count)
{
    uint32_t all = 0;
    for (uint32_t i = 0; values && i < count; i++)
        all |= magnitude(values[i]);
    return all;
}

/* With a bit to spare, so that QSK_ROUNDER can be added. */
bool qs_qsk_fit_rows(const int32_t *values, uint32_t count)
{
    return width_for(magnitudes_of(values, count)) < QSK_WIDEST_FIELD;
}

/* Roughness is about the bits that a half would take in segments of four. */
static void judge_half(layout *l, qsk_half *half)
{
    half->roughness = 0;
    for (int c = 0; !half->exact && c < 4; c++) {
        const int32_t *v = half->channels[c];
        QS_ASSERT(qs_qsk_fit_rows(v, l->sizes.frame_count));
        l->wide |= width_for(magnitudes_of(v, l->sizes.frame_count)) > QSK_WIDEST_LINE;
        for (uint32_t f = 0; v && f < l->sizes.frame_count; f++)
            half->roughness +=
                width_for(magnitude(v[f])) + (f < 4 ? 0 : 3 * width_for(magnitude(v[f] - 2 * v[f - 2] + v[f - 4])));
    }
    l->scale_moves |= !half->exact && half->channels[3];
}

/* A band holds halves of one kind. */
static int kind_of(const qsk_half *half)
{
    return half->is_place + 2 * (half->exact != NULL);
}

static int roughest_first(const void *left, const void *right)
{
    const qsk_half *a = left, *b = right;
    if (kind_of(a) != kind_of(b))
        return kind_of(a) - kind_of(b);
    if (a->roughness != b->roughness)
        return a->roughness > b->roughness ? -1 : 1;
    return a->joint < b->joint ? -1 : 1;
}

static void add_band(layout *l, const qsk_half *halves, uint32_t count)
{
    size_t index = l->sizes.band_count++;
    qsk_band *band = &l->bands[index];
    band->lanes = (uint8_t)count;
    band->is_place = halves->is_place;
    for (uint32_t i = 0; i < QSK_BAND; i++) {
        const qsk_half *half = &halves[i < count ? i : count - 1];
        band->halves[i] = (uint16_t)(4 * half->joint + 2 * half->is_place);
        band->steps[i] = (uint16_t)half->step;
        l->scale_steps[index * QSK_BAND + i] = (uint16_t)half->scale_step;
    }
    if (halves->exact) {
        l->sizes.exact_floats += 4 * count;
        l->sizes.exact_count++;
        return;
    }
    band->channels = band->is_place && l->scale_moves ? 4 : 3;
    for (int c = 0; c < band->channels; c++) {
        channel *next = &l->channels[l->sizes.channel_count++];
        for (uint32_t i = 0; i < count; i++)
            next->lanes[i] = halves[i].channels[c];
    }
}

static bool deal_bands(qs_loader *loader, layout *l)
{
    enum { KINDS = 4 };
    qsk_half *halves = l->plan->halves;
    uint32_t count = l->plan->half_count;
    size_t most = count < KINDS ? count : count / QSK_BAND + KINDS;
    if (!(l->bands = qs_scratch(loader, most, sizeof *l->bands)) ||
        !(l->scale_steps = qs_scratch(loader, most, QSK_BAND * sizeof *l->scale_steps)) ||
        !(l->channels = qs_scratch(loader, most, 4 * sizeof *l->channels)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        judge_half(l, &halves[i]);
    qsort(halves, count, sizeof *halves, roughest_first);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && end - first < QSK_BAND && kind_of(&halves[end]) == kind_of(&halves[first]))
            end++;
        add_band(l, halves + first, end - first);
    }
    return true;
}

/* The last segment is filled up with the last frame. */
static int32_t value_at(const layout *l, const int32_t *values, size_t frame)
{
    return values ? values[frame < l->sizes.frame_count ? frame : l->sizes.frame_count - 1] : 0;
}

static uint32_t segment_count(const layout *l)
{
    return (l->sizes.frame_count - 2) / l->sizes.segment_frames + 1;
}

/* `row` is zeroed, and has padding after it. */
static void put_row(uint8_t *row, unsigned shape, const int32_t fields[QSK_BAND])
{
    for (unsigned i = 0; i < QSK_BAND; i++) {
        unsigned start = QSK_FIELD_START(shape, i), width = QSK_FIELD_WIDTH(shape, i);
        QS_ASSERT(width_for(magnitude(fields[i])) <= width);
        for (uint32_t bits = ((uint32_t)fields[i] & ((1U << width) - 1)) << start % 8; bits; bits >>= 8, start += 8)
            row[start / 8] |= (uint8_t)bits;
    }
}

static uint8_t shape_for(layout *l, const uint32_t magnitudes[2])
{
    unsigned shape = code_for(magnitudes[0]) + 16 * code_for(magnitudes[1]);
    l->sizes.has_long_rows |= QSK_ROW_BYTES(shape) > QSK_SHORT_ROW;
    return (uint8_t)shape;
}

/* Without `out` it finds the shapes, and the bytes of one anchor. */
static void put_anchors(layout *l, uint8_t *out)
{
    size_t length = l->sizes.segment_frames, count = (size_t)segment_count(l) + 1;
    uint32_t bytes = 0;
    for (channel *c = l->channels; c < l->channels + l->sizes.channel_count; c++) {
        uint32_t magnitudes[2] = { 0, 0 };
        for (size_t a = 0; a < count; a++) {
            int32_t fields[QSK_BAND];
            for (int i = 0; i < QSK_BAND; i++)
                magnitudes[i / 4] |= magnitude(fields[i] = value_at(l, c->lanes[i], a * length));
            if (out)
                put_row(out + l->sizes.channel_count + a * l->sizes.anchor_bytes + bytes, c->anchor_shape, fields);
        }
        c->anchor_shape = shape_for(l, magnitudes);
        if (out)
            out[c - l->channels] = c->anchor_shape;
        bytes += QSK_ROW_BYTES(c->anchor_shape);
    }
    l->sizes.anchor_bytes = bytes;
}

/* Returns the bytes of one frame, which must be known before there is an `out` to write to. */
static uint32_t put_segment(layout *l, size_t first, uint8_t *out, size_t frame_bytes)
{
    uint32_t length = l->sizes.segment_frames, bytes = 0;
    uint32_t end = l->sizes.frame_count - first < length ? (uint32_t)(l->sizes.frame_count - first) : length;
    float along[QSK_LONGEST_SEGMENT];
    for (uint32_t k = 0; k < length; k++)
        along[k] = qsk_along(k, length);
    for (uint32_t c = 0; c < l->sizes.channel_count; c++) {
        int32_t misses[QSK_LONGEST_SEGMENT][QSK_BAND];
        uint32_t magnitudes[2] = { 0, 0 };
        if (out)
            memset(misses, 0, sizeof misses);
        for (int i = 0; i < QSK_BAND; i++) {
            const int32_t *values = l->channels[c].lanes[i];
            if (!values)
                continue;
            float start = (float)values[first], rise = (float)value_at(l, values, first + length) - start;
            for (uint32_t k = 1; k < end; k++) {
                float line = rise * along[k] + (start + QSK_ROUNDER);
                magnitudes[i / 4] |= magnitude(misses[k][i] = values[first + k] - (int32_t)(line - QSK_ROUNDER));
            }
        }
        uint8_t shape = shape_for(l, magnitudes);
        for (uint32_t k = 1; out && k < end; k++)
            put_row(out + l->sizes.channel_count + (k - 1) * frame_bytes + bytes, shape, misses[k]);
        if (out)
            out[c] = shape;
        bytes += QSK_ROW_BYTES(shape);
    }
    return bytes;
}

static uint64_t anchors_size(const layout *l)
{
    return l->sizes.channel_count + ((uint64_t)segment_count(l) + 1) * l->sizes.anchor_bytes;
}

/* Returns the bytes of all the segments. Without `out` and `sums` it only measures. */
static uint64_t put_segments(layout *l, uint8_t *out, uint32_t *sums)
{
    uint64_t length = l->sizes.segment_frames, bytes = 0;
    for (size_t s = 0; s < segment_count(l); s++) {
        uint32_t frame_bytes = put_segment(l, s * length, NULL, 0);
        if (out) {
            put_segment(l, s * length, out + bytes, frame_bytes);
            sums[s + 1] = sums[s] + frame_bytes;
        }
        bytes += l->sizes.channel_count + (length - 1) * frame_bytes;
    }
    return bytes;
}

static uint64_t try_length(layout *l, uint8_t length)
{
    l->sizes.segment_frames = length;
    l->sizes.has_long_rows = false;
    put_anchors(l, NULL);
    l->segment_bytes = put_segments(l, NULL, NULL);
    return anchors_size(l) + l->segment_bytes + sizeof(uint32_t) * segment_count(l);
}

/* Returns the bytes that it leads to. */
static uint64_t choose_length(layout *l)
{
    static const uint8_t lengths[] = { 1, 3, 4, 5, 6, 8, 12, QSK_LONGEST_SEGMENT };
    uint64_t least = UINT64_MAX;
    uint8_t best = 1;
    for (size_t i = 0; !l->wide && i < QS_COUNT(lengths); i++) {
        uint64_t bytes = try_length(l, lengths[i]);
        best = bytes < least ? lengths[i] : best;
        least = bytes < least ? bytes : least;
    }
    return try_length(l, best);
}

static void put_stills(float *lists, const qs_transform *stills, size_t count, size_t channels)
{
    for (size_t j = 0; j < count; j++) {
        qs_quat q = stills[j].rotation;
        qs_vec3 t = stills[j].translation;
        double length = sqrt((double)q.x * q.x + (double)q.y * q.y + (double)q.z * q.z + (double)q.w * q.w);
        double k = 1 / (q.w + copysign(length, q.w));
        const float values[] = { (float)(q.x * k), (float)(q.y * k), (float)(q.z * k), t.x, t.y, t.z, stills[j].scale };
        for (size_t c = 0; c < channels; c++)
            lists[c * count + j] = values[c];
    }
}

static void put_exact(const layout *l, float *exact)
{
    for (size_t frame = 0; l->sizes.exact_floats && frame < l->sizes.frame_count; frame++)
        for (const qsk_half *half = l->plan->halves; half < l->plan->halves + l->plan->half_count; half++)
            if (half->exact)
                exact = (float *)memcpy(exact, half->exact + frame * half->stride, 4 * sizeof *exact) + 4;
}

/* Hands out the pieces of a block. While there is none it only counts. */
typedef struct block {
    char *start;
    size_t used;
} block;

static void *carve(block *b, const void *contents, size_t count, size_t size)
{
    char *piece = b->start ? b->start + b->used : NULL;
    b->used += (count * size + 3) / 4 * 4;
    return piece && contents ? memcpy(piece, contents, count * size) : piece;
}

static qsk_sheet put_sheet(layout *l, block *b)
{
    qsk_sheet sheet = l->sizes;
    if (l->plan->times)
        sheet.times = carve(b, l->plan->times, sheet.frame_count, sizeof *sheet.times);
    sheet.bands = carve(b, l->bands, sheet.band_count, sizeof *sheet.bands);
    sheet.scale_steps = carve(b, l->scale_steps, l->scale_moves ? sheet.band_count : 0, QSK_BAND * sizeof(uint16_t));
    float *exact = carve(b, NULL, sheet.frame_count, sheet.exact_floats * sizeof *exact);
    uint32_t *sums = carve(b, NULL, (size_t)segment_count(l) + 1, sizeof *sums);
    uint8_t *anchors = carve(b, NULL, anchors_size(l), 1), *segments = carve(b, NULL, l->segment_bytes, 1);
    if (b->start) {
        put_exact(l, exact);
        put_anchors(l, anchors);
        put_segments(l, segments, sums);
    }
    sheet.exact = exact;
    sheet.frame_byte_sums = sums;
    sheet.anchors = anchors;
    sheet.segments = segments;
    return sheet;
}

static void put_clip(block *b, const qsk_packed *head, const qs_transform *stills, layout *layouts)
{
    qsk_packed *packed = carve(b, NULL, 1, sizeof *head + head->sheet_count * sizeof(qsk_sheet));
    size_t channels = head->scaled ? 7 : 6;
    float *lists = carve(b, NULL, head->joint_count, channels * sizeof *lists);
    if (packed) {
        put_stills(lists, stills, head->joint_count, channels);
        *packed = *head;
        packed->stills = lists;
    }
    for (uint32_t i = 0; i < head->sheet_count; i++) {
        qsk_sheet sheet = put_sheet(&layouts[i], b);
        if (packed)
            packed->sheets[i] = sheet;
    }
    carve(b, NULL, QSK_ROW_PADDING, 1);
}

bool qs_qsk_pack_clip(qs_loader *loader, qs_clip_data *clip, const qs_transform *stills, const qsk_sheet_plan *plans,
                      uint32_t count)
{
    QS_ASSERT(clip->joint_count <= QSK_MOST_PACKED_JOINTS);
    qsk_packed head = { .joint_count = (uint16_t)clip->joint_count, .sheet_count = count };
    for (uint32_t j = 0; j < clip->joint_count; j++)
        head.scaled |= stills[j].scale != 1;
    layout *layouts = qs_scratch(loader, count, sizeof *layouts);
    for (uint32_t i = 0; layouts && i < count; i++) {
        QS_ASSERT(plans[i].frame_count > 1 && plans[i].half_count > 0);
        layouts[i] = (layout){ &plans[i], .sizes = { .frame_count = plans[i].frame_count, .holds = plans[i].holds } };
        if (!deal_bands(loader, &layouts[i]))
            return false;
        if (choose_length(&layouts[i]) > INT32_MAX)
            return qs_reject_as(loader, QS_ERR_UNSUPPORTED, NULL, "a clip that stays packed cannot pass 2 GiB");
    }
    if (!layouts)
        return false;
    block b = { NULL, 0 };
    put_clip(&b, &head, stills, layouts);
    /* Apart, so that a clip costs what it takes and no share of a larger block. */
    if (!(b.start = qs_arena_alloc_apart(&loader->result, b.used, loader->err)))
        return false;
    put_clip(&(block){ memset(b.start, 0, b.used), 0 }, &head, stills, layouts);
    clip->packed = b.start;
    clip->sample = qs_qsk_sample_packed;
    return true;
}
