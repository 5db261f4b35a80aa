/* Samples a clip that stays packed, for the width that the including file has picked. It writes every joint's still
 * transform, and then each band decodes its two frames, interpolates, and lays the result over its joints.
 *
 * It trusts qs_qsk_pack_clip for every offset and for the padding after the rows, and the caller for a moment that has
 * a frame after it. */
#include "runtime/base/assert.h"
#include "runtime/base/endian.h"
#include "runtime/model/pose/slerp_lanes.h"
#include "runtime/qsk/bands.h"

#if LANES == 8
/* How to take a row of each shape apart: bring each field's bytes to its lane, then shift it to the top and back. */
typedef struct row_recipe {
    lane_bits bytes, up, down;
    size_t upper_start, row_bytes;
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
        BY_LANE(BYTES, a, b), BY_LANE(UP, a, b), BY_LANE(DOWN, a, b), UPPER_START(a, b), ROW_BYTES(a, b)               \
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

LANES_INLINE size_t row_bytes(unsigned shape)
{
    return RECIPES[shape].row_bytes;
}

LANES_INLINE lane_bits read_row(const uint8_t *row, unsigned shape, int first_lane, bool may_be_long)
{
    (void)first_lane;
    const row_recipe *recipe = &RECIPES[shape];
    __m256i bytes = may_be_long ? (__m256i)load_quads(row, row + recipe->upper_start)
                                : _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)row));
    __m256i fields = _mm256_shuffle_epi8(bytes, (__m256i)recipe->bytes);
    return (lane_bits)_mm256_srav_epi32(_mm256_sllv_epi32(fields, (__m256i)recipe->up), (__m256i)recipe->down);
}

LANES_INLINE lanes read_steps(const uint16_t *codes)
{
    return (lanes)((lane_bits)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)codes)) << QSK_STEP_SHIFT);
}
#else
static const uint8_t WIDTHS[16] = {
    0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, QSK_WIDTH(13), QSK_WIDTH(14), QSK_WIDTH(15)
};

LANES_INLINE size_t row_bytes(unsigned shape)
{
    return (WIDTHS[shape % 16] + WIDTHS[shape / 16] + 1U) / 2;
}

LANES_INLINE int32_t bits_at(const uint8_t *row, unsigned bit)
{
    uint32_t word;
    memcpy(&word, row + bit / 8, sizeof word);
    return (int32_t)(qs_from_le32(word) >> bit % 8);
}

LANES_INLINE lane_bits read_row(const uint8_t *row, unsigned shape, int first_lane, bool may_be_long)
{
    (void)may_be_long;
    unsigned width = WIDTHS[first_lane ? shape / 16 : shape % 16], start = first_lane ? 4U * WIDTHS[shape % 16] : 0;
    lane_bits fields = { bits_at(row, start), bits_at(row, start + width), bits_at(row, start + 2 * width),
                         bits_at(row, start + 3 * width) };
    int32_t mask = (1 << width) - 1, sign = (1 << width) >> 1;
    return ((fields & mask) ^ sign) - sign;
}

LANES_INLINE lanes read_steps(const uint16_t *codes)
{
    return (lanes)((lane_bits){ codes[0], codes[1], codes[2], codes[3] } << QSK_STEP_SHIFT);
}
#endif

typedef struct lanes_quat {
    lanes3 u;
    lanes w;
} lanes_quat;

LANES_INLINE lanes_quat unproject(lanes3 p)
{
    lanes factor = 2 / (1 + dot3(p, p));
    return (lanes_quat){ scale3(p, factor), factor - 1 };
}

/* Lanes past the last joint read whatever follows the lists. */
LANES_INLINE void write_stills(qs_transform *out, const qsk_packed *clip, size_t first)
{
    size_t count = clip->joint_count;
    const float *s = clip->stills + first;
    lanes_quat q = unproject((lanes3){ load(s), load(s + count), load(s + 2 * count) });
    lanes3 translation = { load(s + 3 * count), load(s + 4 * count), load(s + 5 * count) };
    store_adjacent(out + first, LANES,
                   &(lanes_transform){ q.u, q.w, translation, clip->scaled ? load(s + 6 * count) : splat(1) });
}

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
    const uint32_t *sums = sheet->frame_byte_sums + segment;
    size_t frame_bytes = sums[1] - sums[0], channels = sheet->channel_count;
    const uint8_t *shapes = sheet->segments + segment * channels + (size_t)sums[0] * (length - 1);
    lanes from = splat(qsk_along(k, length)), to = splat(qsk_along(k + 1, length));
    return (frame_pair){ .anchor_shape = sheet->anchors,
                         .anchor = sheet->anchors + channels + (size_t)segment * sheet->anchor_bytes,
                         .shape = shapes,
                         .rows = shapes + channels + (k - (k > 0)) * frame_bytes,
                         .anchor_bytes = sheet->anchor_bytes,
                         .next_row = frame_bytes * ((k > 0) & (k + 1 < length)),
                         .along = { from, to },
                         .has_row = { from > 0, to < 1 } };
}

/* Both frames of a channel, for all of a band's lanes. */
typedef struct channel_keys {
    lanes from[QSK_BAND / LANES], to[QSK_BAND / LANES];
} channel_keys;

/* Beside QSK_ROUNDER, the low bits of a float are a whole number, to which a field can be added as it is. */
LANES_INLINE void read_channel(channel_keys *keys, frame_pair *at, bool may_be_long)
{
    unsigned anchor_shape = *at->anchor_shape++, shape = *at->shape++;
    UNROLLED
    for (int v = 0; v < QSK_BAND / LANES; v++) {
        lane_bits first = read_row(at->anchor, anchor_shape, v * LANES, may_be_long);
        lanes rise = __builtin_convertvector(
            read_row(at->anchor + at->anchor_bytes, anchor_shape, v * LANES, may_be_long) - first, lanes);
        lanes start = (lanes)((lane_bits)splat(QSK_ROUNDER) + first);
        lane_bits from = read_row(at->rows, shape, v * LANES, may_be_long) & at->has_row[0];
        lane_bits to = read_row(at->rows + at->next_row, shape, v * LANES, may_be_long) & at->has_row[1];
        keys->from[v] = (lanes)((lane_bits)madd(rise, at->along[0], start) + from) - QSK_ROUNDER;
        keys->to[v] = (lanes)((lane_bits)madd(rise, at->along[1], start) + to) - QSK_ROUNDER;
    }
    at->anchor += row_bytes(anchor_shape);
    at->rows += row_bytes(shape);
}

LANES_INLINE lanes_quat slerp(lanes_quat a, lanes_quat b, const slerp_series series[2])
{
    lanes dot = madd(a.w, b.w, dot3(a.u, b.u));
    slerp_weights k = weights_for(&series[0], &series[1], flip_sign(dot, dot) - 1);
    k.to = flip_sign(k.to, dot);
    return (lanes_quat){ madd3(a.u, k.from, scale3(b.u, k.to)), madd(a.w, k.from, b.w * k.to) };
}

/* A spare lane repeats the one before, so all loads must come before any store, and its store before that one's. */
LANES_INLINE void write_halves(float *const halves[LANES], lanes a, lanes b, lanes c, lanes d)
{
    lanes columns[4] = { a, b, c, d };
    transpose(columns);
    UNROLLED
    for (int i = LANES - 1; i >= 0; i--)
        store_part(halves[i], quad_of(columns[i % 4], i / 4), 0, 4);
}

LANES_INLINE void find_halves(float *halves[LANES], qs_transform *locals, const qsk_band *band, int first_lane)
{
    UNROLLED
    for (int i = 0; i < LANES; i++)
        halves[i] = (float *)locals + 2 * (size_t)band->halves[first_lane + i];
}

/* A rotation is relative to the still one, and a place is added to it. */
LANES_INLINE void apply_band(qs_transform *locals, const qsk_sheet *sheet, size_t index, const channel_keys *keys,
                             const slerp_series series[2], int v)
{
    const qsk_band *band = &sheet->bands[index];
    lanes3 a = { keys[0].from[v], keys[1].from[v], keys[2].from[v] },
           b = { keys[0].to[v], keys[1].to[v], keys[2].to[v] };
    lanes step = read_steps(band->steps + v * LANES), still[4], blend = series[1].terms[0];
    float *halves[LANES];
    if (!band->is_place) {
        lanes_quat q = slerp(unproject(scale3(a, step)), unproject(scale3(b, step)), series);
        find_halves(halves, locals, band, v * LANES);
        load_columns(still, (const float *const *)halves, 0);
        lanes3 u = { still[0], still[1], still[2] }, turned = add_cross3(u, q.u, madd3(u, q.w, scale3(q.u, still[3])));
        write_halves(halves, turned.x, turned.y, turned.z, still[3] * q.w - dot3(u, q.u));
        return;
    }
    lanes3 shift = scale3(madd3(a, series[0].terms[0], scale3(b, blend)), step);
    lanes growth = splat(0);
    if (band->channels == 4)
        growth = madd(keys[3].to[v] - keys[3].from[v], blend, keys[3].from[v]) *
                 read_steps(sheet->scale_steps + index * QSK_BAND + v * LANES);
    find_halves(halves, locals, band, v * LANES);
    load_columns(still, (const float *const *)halves, 0);
    write_halves(halves, still[0] + shift.x, still[1] + shift.y, still[2] + shift.z, still[3] + growth);
}

/* `keys` has the band's halves at one frame, and those of the next frame `stride` floats on. */
LANES_APART void sample_exact_band(qs_transform *locals, const qsk_band *band, const float *keys, size_t stride,
                                   float blend)
{
    const slerp_series series[2] = { series_for(splat(1 - blend)), series_for(splat(blend)) };
    for (int first_lane = 0; first_lane < band->lanes; first_lane += LANES) {
        const float *rows[LANES];
        float *halves[LANES];
        lanes a[4], b[4];
        for (int i = 0; i < LANES; i++)
            rows[i] = keys + 4 * (first_lane + i < band->lanes ? first_lane + i : band->lanes - 1);
        load_columns(a, rows, 0);
        load_columns(b, rows, stride);
        find_halves(halves, locals, band, first_lane);
        lanes_quat from = { { a[0], a[1], a[2] }, a[3] }, to = { { b[0], b[1], b[2] }, b[3] };
        lanes_quat mixed = band->is_place ? (lanes_quat){ madd3(from.u, splat(1 - blend), scale3(to.u, splat(blend))),
                                                          madd(to.w - from.w, splat(blend), from.w) }
                                          : slerp(from, to, series);
        write_halves(halves, mixed.u.x, mixed.u.y, mixed.u.z, mixed.w);
    }
}

static LANES_TARGET void write_all_stills(qs_transform *locals, const qsk_packed *clip)
{
    size_t count = clip->joint_count;
    if (count < LANES) {
        qs_transform few[LANES];
        write_stills(few, clip, 0);
        for (size_t j = 0; j < count; j++)
            locals[j] = few[j];
        return;
    }
    /* The last step overlaps the one before. */
    for (size_t first = 0; first < count; first += LANES)
        write_stills(locals, clip, first + LANES > count ? count - LANES : first);
}

/* Decoding several bands before interpolating any keeps both loops short, and their iterations overlap. */
static LANES_TARGET void sample_sheet(qs_transform *locals, const qsk_sheet *sheet, qs_moment moment)
{
    enum { BATCH = 8 };
    frame_pair at = find_frames(sheet, moment.frame);
    const slerp_series series[2] = { series_for(splat(1 - moment.blend)), series_for(splat(moment.blend)) };
    size_t count = sheet->band_count - sheet->exact_count;
    for (size_t first = 0; first < count; first += BATCH) {
        channel_keys keys[4 * BATCH], *next = keys;
        size_t end = first + BATCH < count ? first + BATCH : count;
        for (size_t i = first; i < end; i++)
            next += sheet->bands[i].channels;
        for (channel_keys *channel = keys; !sheet->has_long_rows && channel < next; channel++)
            read_channel(channel, &at, false);
        for (channel_keys *channel = keys; sheet->has_long_rows && channel < next; channel++)
            read_channel(channel, &at, true);
        next = keys;
        for (size_t i = first; i < end; next += sheet->bands[i++].channels) {
            apply_band(locals, sheet, i, next, series, 0);
            if (LANES < QSK_BAND && sheet->bands[i].lanes > LANES)
                apply_band(locals, sheet, i, next, series, QSK_BAND / LANES - 1);
        }
    }
    const float *exact = sheet->exact + (size_t)moment.frame * sheet->exact_floats;
    for (size_t i = count; i < sheet->band_count; exact += 4 * sheet->bands[i++].lanes)
        sample_exact_band(locals, &sheet->bands[i], exact, sheet->exact_floats, moment.blend);
}

const qsk_band_kernels BAND_KERNELS = { write_all_stills, sample_sheet };
