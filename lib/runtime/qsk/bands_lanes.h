/* Samples a clip that stays packed, for the width that the including file has picked. Each band decodes its two frames,
 * interpolates, adds its bases, and writes the result to its targets. Each of those steps is a loop of its own over a
 * band set, since the CPU overlaps the iterations of a short loop, but must wait through each of a long one.
 *
 * It trusts qs_qsk_pack_clip for every offset, and for the padding after the rows. */
#include "runtime/base/assert.h"
#include "runtime/base/endian.h"
#include "runtime/model/pose/write_lanes.h"
#include "runtime/qsk/bands.h"

enum { WIDTH_13 = QSK_WIDTH(13), WIDTH_14 = QSK_WIDTH(14), WIDTH_15 = QSK_WIDTH(15) };
#define EACH_LOWER(F, b)                                                                                               \
    F(0, b), F(1, b), F(2, b), F(3, b), F(4, b), F(5, b), F(6, b), F(7, b), F(8, b), F(9, b), F(10, b), F(11, b),      \
        F(12, b), F(WIDTH_13, b), F(WIDTH_14, b), F(WIDTH_15, b)
#define EACH_SHAPE(F)                                                                                                  \
    EACH_LOWER(F, 0), EACH_LOWER(F, 1), EACH_LOWER(F, 2), EACH_LOWER(F, 3), EACH_LOWER(F, 4), EACH_LOWER(F, 5),        \
        EACH_LOWER(F, 6), EACH_LOWER(F, 7), EACH_LOWER(F, 8), EACH_LOWER(F, 9), EACH_LOWER(F, 10), EACH_LOWER(F, 11),  \
        EACH_LOWER(F, 12), EACH_LOWER(F, WIDTH_13), EACH_LOWER(F, WIDTH_14), EACH_LOWER(F, WIDTH_15)
#define ROW_BYTES(a, b) (((a) + (b) + 1) / 2)
static const uint8_t ROW_SIZES[256] = { EACH_SHAPE(ROW_BYTES) };

#if LANES == 8
/* How to take a row of each shape apart: bring each field's bytes to its lane, then shift it to the top and back. */
typedef struct row_recipe {
    int32_t bytes[8];
    uint8_t up[8], down[8]; /* narrow, since there are 256 of these */
} row_recipe;

/* For a row whose first four fields have `a` bits, and its last four `b`. Lane i's field starts at bit START. */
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
static const row_recipe RECIPES[256] = { EACH_SHAPE(RECIPE) };

LANES_INLINE lane_bits read_row(const uint8_t *row, unsigned shape, int first_lane, bool may_be_long)
{
    (void)first_lane;
    const row_recipe *recipe = &RECIPES[shape];
    size_t upper_start = may_be_long && ROW_SIZES[shape] > QSK_SHORT_ROW ? qsk_width(shape % 16) / 2 : 0;
    __m256i bytes = may_be_long ? (__m256i)load_quads(row, row + upper_start)
                                : _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)row));
    __m256i fields = _mm256_shuffle_epi8(bytes, (__m256i)load(recipe->bytes));
    __m256i up = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)recipe->up));
    __m256i down = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)recipe->down));
    return (lane_bits)_mm256_srav_epi32(_mm256_sllv_epi32(fields, up), down);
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

LANES_INLINE frame_pair find_frames(const qsk_packed *packed, const qsk_band_set *set, uint32_t frame)
{
    uint32_t length = set->segment_frames, segment = frame / length, k = frame % length;
    QS_ASSERT(length >= 1 && length <= QSK_LONGEST_SEGMENT && frame + 1 < set->frame_count);
    const uint32_t *sums = (const uint32_t *)qsk_part(packed, set->frame_byte_sums) + segment;
    size_t frame_bytes = sums[1] - sums[0], channels = set->channel_count;
    const uint8_t *anchors = qsk_part(packed, set->anchors), *shapes = qsk_part(packed, set->segments);
    shapes += segment * channels + (size_t)sums[0] * (length - 1);
    lanes from = splat(qsk_along(k, length)), to = splat(qsk_along(k + 1, length));
    return (frame_pair){ .anchor_shape = anchors,
                         .anchor = anchors + channels + (size_t)segment * set->anchor_bytes,
                         .shape = shapes,
                         .rows = shapes + channels + (k - (k > 0)) * frame_bytes,
                         .anchor_bytes = set->anchor_bytes,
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
    at->anchor += ROW_SIZES[anchor_shape];
    at->rows += ROW_SIZES[shape];
}

LANES_APART void read_channels(channel_keys *keys, const qsk_packed *packed, const qsk_band_set *set, uint32_t frame)
{
    frame_pair at = find_frames(packed, set, frame);
    channel_keys *end = keys + set->channel_count;
    if (!set->has_long_rows)
        for (; keys < end; keys++)
            read_channel(keys, &at, false);
    for (; keys < end; keys++)
        read_channel(keys, &at, true);
}

/* Runs through the vectors that hold a band's lanes. */
#define EACH_PART(v, band) for (int(v) = 0; (v) == 0 || (LANES < QS_BAND && LANES * (v) < (band)->lanes); (v)++)

LANES_INLINE const qsk_band *next_band(const qsk_band *band)
{
    return (const qsk_band *)(const void *)((const char *)band + band->bytes);
}

LANES_INLINE lanes read_steps(const qsk_band *band, int v)
{
    return (lanes)(read_shorts((const int16_t *)band->steps + v * LANES) << QSK_STEP_SHIFT);
}

LANES_INLINE lanes read_base(const qsk_band *band, int v, int channel, bool has_floats)
{
    size_t first = (size_t)channel * (has_floats ? QS_BAND : band->lanes) + v * LANES;
    const void *bases = band + 1;
    return has_floats ? load((const float *)bases + first)
                      : __builtin_convertvector(read_shorts((const int16_t *)bases + first), lanes) *
                            (read_steps(band, v) * (1.0f / QSK_BASE_FINENESS));
}

LANES_INLINE void read_targets(size_t targets[LANES], const qsk_band *band, int v)
{
    UNROLLED
    for (int i = 0; i < LANES; i++)
        targets[i] = band->targets[v * LANES + i];
}

LANES_INLINE lanes read_number(const qsk_band *band, int v, const channel_keys *keys, int channel, lanes blend)
{
    lanes from = keys[channel].from[v], to = keys[channel].to[v];
    return madd(madd(to - from, blend, from), read_steps(band, v), read_base(band, v, channel, band->has_floats));
}

/* Translations, scales and morphs. */
LANES_INLINE void apply_numbers(const qs_pose *out, const qsk_band *band, int v, const channel_keys *keys, lanes blend,
                                float scale_origin)
{
    size_t targets[LANES];
    read_targets(targets, band, v);
    lanes x = read_number(band, v, keys, 0, blend);
    if (band->property == QS_CURVE_TRANSLATION) {
        lanes quads[4] = { x, read_number(band, v, keys, 1, blend), read_number(band, v, keys, 2, blend), x };
        transpose(quads);
        write_translations(out->locals, targets, quads);
    } else if (band->property == QS_CURVE_MORPH) {
        if (!out->morphs)
            return;
        UNROLLED
        for (int i = LANES - 1; i >= 0; i--)
            out->morphs[targets[i]] = x[i];
    } else if (band->property == QSK_ONE_SCALE && !out->stretches) {
        write_one_scales(out->locals, targets, x + scale_origin);
    } else {
        lanes y = band->property == QSK_ONE_SCALE ? x : read_number(band, v, keys, 1, blend);
        lanes z = band->property == QSK_ONE_SCALE ? x : read_number(band, v, keys, 2, blend);
        lanes quads[4] = { x + scale_origin, y + scale_origin, z + scale_origin, x };
        transpose(quads);
        write_scales(out, targets, quads);
    }
}

/* What turns the two points of a band's keys into the rotation between them: u = from * a + to * b. */
typedef struct point_weights {
    lanes from[QS_BAND / LANES], to[QS_BAND / LANES], w[QS_BAND / LANES];
} point_weights;

/* A point p is the rotation (f p, f - 1), where f = 2 / (1 + p.p). The chord between two of those is the distance
 * between their points times the root of both f, which gives slerp its cosine before either rotation is worked out. */
LANES_INLINE void weigh_points(point_weights *out, const qsk_band *band, int v, const channel_keys *keys,
                               const slerp_series series[2])
{
    lanes3 a = { keys[0].from[v], keys[1].from[v], keys[2].from[v] },
           b = { keys[0].to[v], keys[1].to[v], keys[2].to[v] };
    lanes3 apart = { b.x - a.x, b.y - a.y, b.z - a.z };
    lanes step = read_steps(band, v), half_squared = step * step * 0.5f;
    lanes fa = 1 / madd(dot3(a, a), half_squared, splat(0.5f)), fb = 1 / madd(dot3(b, b), half_squared, splat(0.5f));
    lanes d = dot3(apart, apart) * -half_squared * fa * fb;
    slerp_weights k = { sum_terms(series[0].terms, d, SHORT_TERMS), sum_terms(series[1].terms, d, SHORT_TERMS) };
    if (__builtin_expect(any_lane(d < SHORT_REACH), 0)) {
        k = any_weights(series[1].terms[0], absolute(d + 1) - 1);
        k.to = flip_sign(k.to, d + 1);
    }
    out->from[v] = k.from * (fa * step);
    out->to[v] = k.to * (fb * step);
    out->w[v] = madd(k.from, fa - 1, k.to * (fb - 1));
}

LANES_INLINE void apply_rotations(qs_transform *locals, const qsk_band *band, int v, const channel_keys *keys,
                                  const point_weights *k)
{
    lanes_transform base;
    if (band->has_floats) {
        base = (lanes_transform){ .u = { read_base(band, v, 0, true), read_base(band, v, 1, true),
                                         read_base(band, v, 2, true) },
                                  .w = read_base(band, v, 3, true) };
    } else {
        lanes3 point = { read_base(band, v, 0, false), read_base(band, v, 1, false), read_base(band, v, 2, false) };
        lanes f = 2 / (1 + dot3(point, point));
        base = (lanes_transform){ .u = scale3(point, f), .w = f - 1 };
    }
    lanes3 a = { keys[0].from[v], keys[1].from[v], keys[2].from[v] },
           b = { keys[0].to[v], keys[1].to[v], keys[2].to[v] };
    const lanes_transform turn = { .u = madd3(a, k->from[v], scale3(b, k->to[v])), .w = k->w[v] };
    const lanes_transform rotation = compose_lanes(&base, &turn);
    lanes quads[4] = { rotation.u.x, rotation.u.y, rotation.u.z, rotation.w };
    transpose(quads);
    size_t targets[LANES];
    read_targets(targets, band, v);
    write_rotations(locals, targets, quads);
}

LANES_INLINE void apply_set(const qs_pose *out, const qsk_packed *packed, const qsk_band_set *set, qs_moment moment,
                            float scale_origin)
{
    channel_keys decoded[3 * QSK_MOST_BANDS];
    point_weights weights[QSK_MOST_BANDS];
    read_channels(decoded, packed, set, moment.frame);
    const channel_keys *keys = decoded;
    const qsk_band *first = qsk_part(packed, set->bands), *band;
    const size_t rotations = set->rotation_count;
    for (size_t left = set->band_count - rotations; left; left--) {
        EACH_PART (v, first)
            apply_numbers(out, first, v, keys, splat(moment.blend), scale_origin);
        keys += qsk_band_channels(first->property);
        first = next_band(first);
    }
    const slerp_series series[2] = { series_for(splat(1 - moment.blend)), series_for(splat(moment.blend)) };
    band = first;
    for (size_t i = 0; i < rotations; i++, band = next_band(band))
        EACH_PART (v, band)
            weigh_points(&weights[i], band, v, keys + 3 * i, series);
    band = first;
    for (size_t i = 0; i < rotations; i++, band = next_band(band))
        EACH_PART (v, band)
            apply_rotations(out->locals, band, v, keys + 3 * i, &weights[i]);
}

LANES_INLINE void apply_stills(const qs_pose *out, const qsk_packed *packed)
{
    const float *values = (const float *)(const void *)(packed->sets + packed->set_count);
    const uint16_t *target = qsk_part(packed, packed->still_targets);
    for (size_t left = packed->still_counts[QS_CURVE_ROTATION]; left; left--, values += 3) {
        float f = 2 / (1 + values[0] * values[0] + (values[1] * values[1] + values[2] * values[2]));
        quad point;
        memcpy(&point, values, sizeof point);
        point[3] = 1;
        store_part(&out->locals[*target++].rotation, point * f - (quad){ 0, 0, 0, 1 }, 0, 4);
    }
    for (size_t left = packed->still_counts[QS_CURVE_TRANSLATION]; left; left--, values += 3)
        qs_set_property(out, QS_CURVE_TRANSLATION, *target++, values);
    for (size_t left = packed->still_counts[QS_CURVE_SCALE]; left; left--, values += 3)
        qs_set_property(out, QS_CURVE_SCALE, *target++, values);
    for (size_t left = packed->still_counts[QS_CURVE_MORPH]; left; left--, values++)
        qs_set_property(out, QS_CURVE_MORPH, *target++, values);
}

LANES_INLINE qs_moment moment_in(const qs_clip_data *clip, const qsk_band_set *set, double time)
{
    if (!set->times)
        return qs_clip_moment(&clip->info, time);
    qs_curve_place at = qs_find_key(qsk_part(clip->packed, set->times), set->frame_count, time);
    at = qs_place_in_span(at, set->frame_count, set->holds);
    return (qs_moment){ at.key, at.blend };
}

/* A CLIP chunk's joints start from the identity, and its scales from 0. An ANIM chunk's scales start from 1. */
LANES_TARGET void SAMPLE_PACKED(const qs_clip_data *clip, const qs_model *model, double time, const qs_pose *given)
{
    static const qs_transform IDENTITY = QS_TRANSFORM_IDENTITY;
    const qsk_packed *packed = clip->packed;
    const qs_pose out = { given->locals, given->stretches, given->morphs };
    for (size_t joint = 0, count = clip->is_curves ? 0 : clip->joint_count; joint < count; joint++)
        for (size_t first = 0; first < TRANSFORM_FLOATS; first += LANES)
            store((float *)&out.locals[joint] + first, load((const float *)&IDENTITY + first));
    apply_stills(&out, packed);
    if (clip->plan)
        qs_apply_curves(clip, model, time, given);
    for (const qsk_band_set *set = packed->sets; set < packed->sets + packed->set_count; set++)
        apply_set(&out, packed, set, moment_in(clip, set, time), clip->is_curves);
}
