/* Samples one sheet of a clip that stays packed, for the width that the including file has picked. Each band decodes
 * its two frames, interpolates, adds its bases, and writes the result to its targets.
 *
 * It trusts qs_qsk_pack_clip for every offset and for the padding after the rows, and the caller for a moment that has
 * a frame after it. */
#include "runtime/base/assert.h"
#include "runtime/base/endian.h"
#include "runtime/model/pose/write_lanes.h"
#include "runtime/qsk/bands.h"

#if LANES == 8
/* How to take a row of each shape apart: bring each field's bytes to its lane, then shift it to the top and back. */
typedef struct row_recipe {
    lane_bits bytes, up, down;
} row_recipe;

/* For a row whose first four fields have `a` bits, and its last four `b`. Lane i's field starts at bit START. */
#define ROW_BYTES(a, b) (((a) + (b) + 1) / 2)
#define UPPER_START(a, b) ((ROW_BYTES(a, b) > QSK_SHORT_ROW) * ((a) / 2))
#define START(before, width, i) (4 * (before) + (i) * (width))
#define BYTES(before, width, skipped, i) ((START(before, width, i) / 8 - (skipped)) * 0x01010101 + 0x03020100)
#define UP(before, width, skipped, i) (32 - (width) - ((width) > 0) * (START(before, width, i) % 8))
#define DOWN(before, width, skipped, i) (32 - (width))
#define BY_QUAD(F, ...) F(__VA_ARGS__, 0), F(__VA_ARGS__, 1), F(__VA_ARGS__, 2), F(__VA_ARGS__, 3)
#define BY_LANE(F, a, b)                                                                                               \
    {                                                                                                                  \
        BY_QUAD(F, 0, a, 0), BY_QUAD(F, a, b, UPPER_START(a, b))                                                       \
    }
#define RECIPE(a, b)                                                                                                   \
    {                                                                                                                  \
        BY_LANE(BYTES, a, b), BY_LANE(UP, a, b), BY_LANE(DOWN, a, b)                                                   \
    }
enum { WIDTH_13 = QSK_WIDTH(13), WIDTH_14 = QSK_WIDTH(14), WIDTH_15 = QSK_WIDTH(15) };
#define RECIPES_WITH(b)                                                                                                \
    RECIPE(0, b), RECIPE(1, b), RECIPE(2, b), RECIPE(3, b), RECIPE(4, b), RECIPE(5, b), RECIPE(6, b), RECIPE(7, b),    \
        RECIPE(8, b), RECIPE(9, b), RECIPE(10, b), RECIPE(11, b), RECIPE(12, b), RECIPE(WIDTH_13, b),                  \
        RECIPE(WIDTH_14, b), RECIPE(WIDTH_15, b)
static const row_recipe RECIPES[256] = { RECIPES_WITH(0),       RECIPES_WITH(1),        RECIPES_WITH(2),
                                         RECIPES_WITH(3),       RECIPES_WITH(4),        RECIPES_WITH(5),
                                         RECIPES_WITH(6),       RECIPES_WITH(7),        RECIPES_WITH(8),
                                         RECIPES_WITH(9),       RECIPES_WITH(10),       RECIPES_WITH(11),
                                         RECIPES_WITH(12),      RECIPES_WITH(WIDTH_13), RECIPES_WITH(WIDTH_14),
                                         RECIPES_WITH(WIDTH_15) };

LANES_INLINE lane_bits read_row(const uint8_t *row, unsigned shape, int first_lane, bool may_be_long)
{
    (void)first_lane;
    const row_recipe *recipe = &RECIPES[shape];
    size_t upper_start = may_be_long && qsk_row_bytes(shape) > QSK_SHORT_ROW ? qsk_width(shape % 16) / 2 : 0;
    __m256i bytes = may_be_long ? (__m256i)load_quads(row, row + upper_start)
                                : _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)row));
    __m256i fields = _mm256_shuffle_epi8(bytes, (__m256i)recipe->bytes);
    return (lane_bits)_mm256_srav_epi32(_mm256_sllv_epi32(fields, (__m256i)recipe->up), (__m256i)recipe->down);
}

LANES_INLINE lane_bits read_shorts(const int16_t *shorts)
{
    return (lane_bits)_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)shorts));
}
#else
LANES_INLINE uint64_t bits_at(const uint8_t *row, unsigned bit)
{
    uint64_t word;
    memcpy(&word, row + bit / 8, sizeof word);
    return qs_from_le64(word) >> bit % 8;
}

/* Each half of a vector takes two fields. Shifts bring them to the tops of their lanes, and then down with their signs.
 */
LANES_INLINE lane_bits read_row(const uint8_t *row, unsigned shape, int first_lane, bool may_be_long)
{
    (void)may_be_long;
    typedef uint64_t pairs __attribute__((vector_size(16)));
    unsigned width = qsk_width(first_lane ? shape / 16 : shape % 16),
             start = first_lane ? 4 * qsk_width(shape % 16) : 0;
    if (width == 0)
        return (lane_bits){ 0 };
    pairs both = { bits_at(row, start), bits_at(row, start + 2 * width) };
    pairs tops = (both << (32 - width) & UINT32_MAX) | both >> width << (64 - width);
    return (lane_bits)tops >> (32 - width);
}

LANES_INLINE lane_bits read_shorts(const int16_t *shorts)
{
    return (lane_bits){ shorts[0], shorts[1], shorts[2], shorts[3] };
}
#endif

/* What decoding needs of a moment, and where its next channel is. Index 0 is its frame, and 1 the next. */
typedef struct frame_pair {
    const uint8_t *anchor_shape, *anchor, *shape, *rows;
    size_t anchor_bytes, next_row;
    lanes along[2];
    lane_bits has_row[2]; /* an anchor has no row in the segment, and masks out another's */
} frame_pair;

LANES_INLINE frame_pair find_frames(const qsk_sheet *sheet, uint32_t frame)
{
    uint32_t length = sheet->segment_frames, segment = frame / length, k = frame % length;
    QS_ASSERT(length >= 1 && length <= QSK_LONGEST_SEGMENT && frame + 1 < sheet->frame_count);
    const uint32_t *sums = (const uint32_t *)qsk_part(sheet, sheet->frame_byte_sums) + segment;
    size_t frame_bytes = sums[1] - sums[0], channels = sheet->channel_count;
    const uint8_t *anchors = qsk_part(sheet, sheet->anchors), *shapes = qsk_part(sheet, sheet->segments);
    shapes += segment * channels + (size_t)sums[0] * (length - 1);
    lanes from = splat(qsk_along(k, length)), to = splat(qsk_along(k + 1, length));
    return (frame_pair){ .anchor_shape = anchors,
                         .anchor = anchors + channels + (size_t)segment * sheet->anchor_bytes,
                         .shape = shapes,
                         .rows = shapes + channels + (k - (k > 0)) * frame_bytes,
                         .anchor_bytes = sheet->anchor_bytes,
                         .next_row = frame_bytes * ((k > 0) & (k + 1 < length)),
                         .along = { from, to },
                         .has_row = { from > 0, to < 1 } };
}

/* Both frames of a channel, for all of a band's lanes. */
typedef struct channel_keys {
    lanes from[QS_BAND / LANES], to[QS_BAND / LANES];
} channel_keys;

/* Beside QSK_ROUNDER, the low bits of a float are a whole number, to which a field can be added as it is. */
LANES_INLINE void read_channel(channel_keys *keys, frame_pair *at, bool may_be_long)
{
    unsigned anchor_shape = *at->anchor_shape++, shape = *at->shape++;
    UNROLLED
    for (int v = 0; v < QS_BAND / LANES; v++) {
        lane_bits first = read_row(at->anchor, anchor_shape, v * LANES, may_be_long);
        lanes rise = __builtin_convertvector(
            read_row(at->anchor + at->anchor_bytes, anchor_shape, v * LANES, may_be_long) - first, lanes);
        lanes start = (lanes)((lane_bits)splat(QSK_ROUNDER) + first);
        lane_bits from = read_row(at->rows, shape, v * LANES, may_be_long) & at->has_row[0];
        lane_bits to = read_row(at->rows + at->next_row, shape, v * LANES, may_be_long) & at->has_row[1];
        keys->from[v] = (lanes)((lane_bits)madd(rise, at->along[0], start) + from) - QSK_ROUNDER;
        keys->to[v] = (lanes)((lane_bits)madd(rise, at->along[1], start) + to) - QSK_ROUNDER;
    }
    at->anchor += qsk_row_bytes(anchor_shape);
    at->rows += qsk_row_bytes(shape);
}

/* The lanes of a band that one vector holds. */
typedef struct band_part {
    const qsk_band *band;
    const channel_keys *keys; /* NULL in a sheet of still curves */
    int index;
    lanes step;
} band_part;

/* In steps. */
LANES_INLINE lanes read_base(const band_part *part, int channel)
{
    size_t first = (size_t)channel * QS_BAND + part->index * LANES;
    const void *bases = part->band + 1;
    lane_bits fine = part->band->base_bytes == sizeof(int16_t) ? read_shorts((const int16_t *)bases + first)
                                                               : (lane_bits)load((const int32_t *)bases + first);
    return __builtin_convertvector(fine, lanes);
}

LANES_INLINE lanes read_number(const band_part *part, int channel, lanes blend, lanes origin)
{
    lanes base = read_base(part, channel) * (part->step * (1.0f / QSK_BASE_FINENESS));
    if (!part->keys)
        return base + origin;
    lanes from = part->keys[channel].from[part->index], to = part->keys[channel].to[part->index];
    return madd(madd(to - from, blend, from), part->step, base) + origin;
}

/* A point p is the rotation (f p, f - 1), where f = 2 / (1 + p.p). The chord between two of those is the distance
 * between their points times the root of both f, which gives slerp its cosine before either rotation is worked out. */
LANES_INLINE lanes_transform slerp_points(const band_part *part, const slerp_series series[2])
{
    const channel_keys *keys = part->keys;
    int v = part->index;
    lanes3 a = { keys[0].from[v], keys[1].from[v], keys[2].from[v] },
           b = { keys[0].to[v], keys[1].to[v], keys[2].to[v] };
    lanes3 apart = { b.x - a.x, b.y - a.y, b.z - a.z };
    lanes half_squared = part->step * part->step * 0.5f;
    lanes fa = 1 / madd(dot3(a, a), half_squared, splat(0.5f)), fb = 1 / madd(dot3(b, b), half_squared, splat(0.5f));
    lanes d = -(dot3(apart, apart) * half_squared) * fa * fb;
    slerp_weights k = { sum_terms(series[0].terms, d, SHORT_TERMS), sum_terms(series[1].terms, d, SHORT_TERMS) };
    if (__builtin_expect(any_lane(d < SHORT_REACH), 0)) {
        k = any_weights(series[1].terms[0], absolute(d + 1) - 1);
        k.to = flip_sign(k.to, d + 1);
    }
    lanes ka = k.from * fa, kb = k.to * fb;
    return (lanes_transform){ .u = madd3(a, ka * part->step, scale3(b, kb * part->step)),
                              .w = (ka - k.from) + (kb - k.to) };
}

LANES_INLINE void read_rotations(lanes columns[4], const band_part *part, const slerp_series series[2])
{
    lanes3 point = scale3((lanes3){ read_base(part, 0), read_base(part, 1), read_base(part, 2) },
                          part->step * (1.0f / QSK_BASE_FINENESS));
    lanes f = 2 / (1 + dot3(point, point));
    lanes_transform rotation = { .u = scale3(point, f), .w = f - 1 };
    if (part->keys) {
        lanes_transform turn = slerp_points(part, series);
        rotation = compose_lanes(&rotation, &turn);
    }
    columns[0] = rotation.u.x;
    columns[1] = rotation.u.y;
    columns[2] = rotation.u.z;
    columns[3] = rotation.w;
}

LANES_INLINE void apply_part(const qs_pose *out, const band_part *part, const slerp_series series[2],
                             float scale_origin)
{
    const qsk_band *band = part->band;
    lanes columns[4], blend = series[1].terms[0];
    if (band->property == QS_CURVE_ROTATION) {
        read_rotations(columns, part, series);
    } else {
        lanes origin = splat(band->property == QS_CURVE_SCALE || band->property == QSK_ONE_SCALE ? scale_origin : 0);
        columns[0] = columns[1] = columns[2] = columns[3] = read_number(part, 0, blend, origin);
        if (band->channels > 1) {
            columns[1] = read_number(part, 1, blend, origin);
            columns[2] = read_number(part, 2, blend, origin);
        }
    }
    size_t targets[LANES];
    UNROLLED
    for (int i = 0; i < LANES; i++)
        targets[i] = band->targets[part->index * LANES + i];
    if (band->property == QS_CURVE_MORPH) {
        for (int i = LANES - 1; out->morphs && i >= 0; i--)
            out->morphs[band->targets[part->index * LANES + i]] = columns[0][i];
    } else if (band->property == QSK_ONE_SCALE && !out->stretches) {
        write_one_scales(out->locals, targets, columns[0]);
    } else {
        transpose(columns);
        if (band->property == QS_CURVE_ROTATION)
            write_rotations(out->locals, targets, columns);
        else if (band->property == QS_CURVE_TRANSLATION)
            write_translations(out->locals, targets, columns);
        else
            write_scales(out, targets, columns);
    }
}

/* Decoding several bands before interpolating any keeps both loops short, and their iterations overlap. */
LANES_TARGET void SAMPLE_SHEET(const qs_pose *given, const qsk_sheet *sheet, qs_moment moment, float scale_origin)
{
    enum { BATCH = 32, MOST_CHANNELS = 3 };
    const qs_pose out = *given;
    const slerp_series series[2] = { series_for(splat(1 - moment.blend)), series_for(splat(moment.blend)) };
    frame_pair at = sheet->channel_count ? find_frames(sheet, moment.frame) : (frame_pair){ 0 };
    channel_keys keys[BATCH + MOST_CHANNELS], *next = keys, *decoded = keys;
    size_t undecoded = sheet->channel_count;
    const qsk_band *band = qsk_part(sheet, sheet->bands);
    for (size_t left = sheet->band_count; left; left--) {
        if (undecoded && next + band->channels > decoded) {
            size_t kept = (size_t)(decoded - next), count = undecoded < BATCH ? undecoded : BATCH;
            for (size_t i = 0; i < kept; i++)
                keys[i] = next[i];
            next = keys;
            undecoded -= count;
            for (decoded = keys + kept; count && !sheet->has_long_rows; count--)
                read_channel(decoded++, &at, false);
            for (; count; count--)
                read_channel(decoded++, &at, true);
        }
        band_part part = { .band = band, .keys = sheet->channel_count ? next : NULL };
        do {
            part.step = (lanes)(read_shorts((const int16_t *)band->steps + part.index * LANES) << QSK_STEP_SHIFT);
            apply_part(&out, &part, series, scale_origin);
        } while (LANES < QS_BAND && ++part.index * LANES < band->lanes);
        next += sheet->channel_count ? band->channels : 0;
        band = (const qsk_band *)(const void *)((const char *)band + qsk_band_bytes(band));
    }
}
