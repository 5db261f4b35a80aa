/* This is most of what loading a packed clip adds to reading it, so it works on half a row at a time, as vectors. */
#include "runtime/qsk/rows.h"

#include "runtime/base/endian.h"

#define LANES 4
#include "runtime/math/lanes.h"

typedef uint32_t words __attribute__((vector_size(16)));

enum { HALVES = QS_BAND / LANES };

static inline lane_bits half_of(const qsk_fields *row, int half)
{
    return (lane_bits)load(row->lanes + half * LANES);
}

/* A number with as many bits as the signed value needs. */
static inline words magnitudes(lane_bits values)
{
    return (words)values << 1 ^ (words)(values >> 31);
}

static inline unsigned code_for(words all)
{
    static const uint8_t codes[33] = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 13, 14, 14,
                                       14, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15 };
    all |= (words)SWIZZLE((lanes)all, 2, 3, 0, 1);
    return codes[63 - __builtin_clzll(2 * (uint64_t)(all[0] | all[1]) + 1)];
}

uint8_t qs_qsk_measure_channel(const int32_t *values, size_t count, uint32_t *largest)
{
    words all = { qsk_zigzag((uint32_t)values[0]), qsk_zigzag((uint32_t)values[1]) }, bends = { 0 };
    size_t i = 2;
    for (; i + LANES <= count; i += LANES) {
        words now = (words)load(values + i), before = (words)load(values + i - 1);
        all |= magnitudes((lane_bits)now);
        bends += magnitudes((lane_bits)(now - before - before + (words)load(values + i - 2)));
    }
    uint32_t range = all[0] | all[1] | all[2] | all[3], sum = bends[0] + bends[1] + bends[2] + bends[3];
    for (; i < count; i++) {
        range |= qsk_zigzag((uint32_t)values[i]);
        sum += qsk_zigzag((uint32_t)values[i] - 2 * (uint32_t)values[i - 1] + (uint32_t)values[i - 2]);
    }
    *largest |= range;
    /* A float's bits serve as its logarithm. */
    float typical = 1 + (2 * (float)sum + 4 * (float)range) / (float)count;
    return (uint8_t)((qsk_float_bits(typical) - qsk_float_bits(1)) >> QSK_STEP_SHIFT);
}

void qs_qsk_gather_channel(qsk_fields *fields, const int32_t *const columns[QS_BAND], size_t count)
{
    static const int32_t ZEROS[LANES];
    for (size_t first = 0; count >= LANES && first < QS_BAND; first += LANES) {
        const int32_t *from[LANES];
        size_t masks[LANES];
        UNROLLED
        for (size_t i = 0; i < LANES; i++) {
            masks[i] = 0 - (size_t)(columns[first + i] != NULL);
            from[i] = masks[i] ? columns[first + i] : ZEROS;
        }
        /* The last step overlaps the one before. */
        for (size_t next = 0; next < count; next += LANES) {
            size_t frame = next + LANES < count ? next : count - LANES;
            lanes rows[LANES];
            UNROLLED
            for (size_t i = 0; i < LANES; i++)
                rows[i] = load(from[i] + (frame & masks[i]));
            transpose(rows);
            UNROLLED
            for (size_t i = 0; i < LANES; i++)
                store(fields[frame + i].lanes + first, rows[i]);
        }
    }
    for (size_t frame = 0; count < LANES && frame < count; frame++)
        for (size_t i = 0; i < QS_BAND; i++)
            fields[frame].lanes[i] = columns[i] ? columns[i][frame] : 0;
    fields[count] = fields[count - 1];
}

/* The last anchor is a copy of the last frame, though it stands a whole segment after the one before. */
static inline size_t within_frames(const qsk_rows *rows, size_t frame)
{
    return frame < rows->frame_count ? frame : rows->frame_count;
}

static unsigned anchor_shape(const qsk_rows *rows, const qsk_fields *channel, size_t length)
{
    words all[HALVES] = { { 0 } };
    for (size_t frame = 0; frame + 1 < rows->frame_count + length; frame += length)
        for (int half = 0; half < HALVES; half++)
            all[half] |= magnitudes(half_of(&channel[within_frames(rows, frame)], half));
    return code_for(all[0]) + 16 * code_for(all[1]);
}

/* The shape of the residuals of the `count` frames after a segment's first. It writes them to `residuals`, which may be
 * NULL or `frames`. */
static inline unsigned segment_shape(const qsk_fields *frames, size_t count, const qsk_fields *end, const lanes *along,
                                     qsk_fields *residuals)
{
    lanes start[HALVES], rise[HALVES];
    words all[HALVES] = { { 0 } };
    UNROLLED
    for (int half = 0; half < HALVES; half++) {
        start[half] = (lanes)((lane_bits)splat(QSK_ROUNDER) + half_of(frames, half));
        rise[half] = __builtin_convertvector(half_of(end, half) - half_of(frames, half), lanes);
    }
    for (size_t k = 1; k <= count; k++) {
        UNROLLED
        for (int half = 0; half < HALVES; half++) {
            lane_bits line = (lane_bits)(rise[half] * along[k] + start[half]) - (lane_bits)splat(QSK_ROUNDER);
            lane_bits residual = half_of(&frames[k], half) - line;
            all[half] |= magnitudes(residual);
            if (residuals)
                store(residuals[k].lanes + half * LANES, (lanes)residual);
        }
    }
    return code_for(all[0]) + 16 * code_for(all[1]);
}

static uint32_t count_segments(const qsk_rows *rows, uint32_t length)
{
    return (rows->frame_count - 2) / length + 1;
}

static void find_along(lanes along[QSK_LONGEST_SEGMENT], uint32_t length)
{
    for (uint32_t k = 0; k < length; k++)
        along[k] = splat(qsk_along(k, length));
}

/* How many frames of a segment have rows of their own. */
static size_t inner_frames(const qsk_rows *rows, size_t first, size_t length)
{
    return rows->frame_count - first < length ? rows->frame_count - first - 1 : length - 1;
}

/* The bytes that every `stride`th channel would take. */
static uint64_t try_length(const qsk_rows *rows, uint32_t length, size_t stride)
{
    lanes along[QSK_LONGEST_SEGMENT];
    find_along(along, length);
    uint64_t count = count_segments(rows, length), bytes = count * sizeof(uint32_t) / stride;
    for (size_t c = stride / 2; c < rows->channel_count; c += stride) {
        const qsk_fields *channel = rows->fields + c * qsk_channel_stride(rows);
        bytes += (count + 1) * (1 + qsk_row_bytes(anchor_shape(rows, channel, length)));
        for (size_t first = 0; first + 1 < rows->frame_count; first += length)
            bytes +=
                (length - 1) * qsk_row_bytes(segment_shape(channel + first, inner_frames(rows, first, length),
                                                           channel + within_frames(rows, first + length), along, NULL));
    }
    return bytes;
}

/* Each length is shortened so that the last segment is nearly full, and is tried on a sample of the channels,
 * until one is worse than the last. */
static uint32_t choose_length(const qsk_rows *rows)
{
    static const uint32_t longest[] = { 4, 6, 9, QSK_LONGEST_SEGMENT };
    enum { FEW_CHANNELS = 4, SAMPLE_STRIDE = 4 };
    uint32_t best = 0;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < QS_COUNT(longest); i++) {
        uint32_t length = (rows->frame_count - 2) / count_segments(rows, longest[i]) + 1;
        uint64_t bytes =
            length == best ? least : try_length(rows, length, rows->channel_count > FEW_CHANNELS ? SAMPLE_STRIDE : 1);
        if (bytes > least)
            break;
        best = length;
        least = bytes;
    }
    return best;
}

bool qs_qsk_plan_rows(qs_loader *loader, qsk_rows *rows, bool is_too_wide_for_lines)
{
    uint32_t length = rows->segment_frames = is_too_wide_for_lines ? 1 : choose_length(rows);
    rows->segment_count = count_segments(rows, length);
    if (!(rows->shapes = qs_scratch_raw(loader, (size_t)rows->segment_count + 1, rows->channel_count)))
        return false;
    lanes along[QSK_LONGEST_SEGMENT];
    find_along(along, length);
    uint64_t frame_bytes = 0;
    bool is_long = false;
    for (size_t c = 0; c < rows->channel_count; c++) {
        qsk_fields *channel = rows->fields + c * qsk_channel_stride(rows);
        uint8_t *shape = &rows->shapes[c];
        *shape = (uint8_t)anchor_shape(rows, channel, length);
        rows->anchor_bytes += qsk_row_bytes(*shape);
        is_long |= qsk_row_bytes(*shape) > QSK_SHORT_ROW;
        for (size_t first = 0; first + 1 < rows->frame_count; first += length) {
            const qsk_fields *end = channel + within_frames(rows, first + length);
            size_t count = inner_frames(rows, first, length);
            shape += rows->channel_count;
            *shape = (uint8_t)segment_shape(channel + first, count, end, along, channel + first);
            frame_bytes += qsk_row_bytes(*shape);
            is_long |= qsk_row_bytes(*shape) > QSK_SHORT_ROW;
        }
    }
    rows->has_long_rows = is_long;
    rows->segments_size = (uint64_t)rows->segment_count * rows->channel_count + (length - 1) * frame_bytes;
    return true;
}

/* Writes up to 56 bits at a bit of a row, after the bits before it in its byte, which `before` ends with. */
static inline void put_bits(uint8_t *row, unsigned start, uint64_t bits, uint64_t before, unsigned before_width)
{
    uint64_t word = qs_from_le64(bits << start % 8 | before >> (before_width - start % 8));
    memcpy(row + start / 8, &word, sizeof word);
}

static inline uint64_t pair_of(const int32_t *fields, unsigned width)
{
    uint32_t mask = (1U << width) - 1;
    return ((uint32_t)fields[0] & mask) | (uint64_t)((uint32_t)fields[1] & mask) << width;
}

/* Half a row mostly fits one word. Where it does not, each pair of fields is long enough to end a byte. */
static inline uint8_t *put_row(uint8_t *out, const qsk_fields *row, unsigned shape)
{
    const unsigned widths[HALVES] = { qsk_width(shape % 16), qsk_width(shape / 16) };
    uint64_t before = 0;
    unsigned before_width = 0;
    UNROLLED
    for (int half = 0; half < HALVES; half++) {
        unsigned width = widths[half], start = half ? LANES * widths[0] : 0;
        uint64_t low = pair_of(row->lanes + half * LANES, width), high = pair_of(row->lanes + half * LANES + 2, width);
        if (width <= QSK_WIDTH(13)) {
            put_bits(out, start, low | high << 2 * width, before, before_width);
            before = low | high << 2 * width;
            before_width = 4 * width;
        } else {
            put_bits(out, start, low, before, before_width);
            put_bits(out, start + 2 * width, high, low, 2 * width);
            before = high;
            before_width = 2 * width;
        }
    }
    return out + (widths[0] + widths[1] + 1) / 2;
}

static uint8_t *put_frame(uint8_t *out, const qsk_rows *rows, size_t frame, const uint8_t *shapes)
{
    const qsk_fields *row = rows->fields + within_frames(rows, frame);
    for (size_t c = 0, count = rows->channel_count, stride = qsk_channel_stride(rows); c < count; c++, row += stride)
        out = put_row(out, row, shapes[c]);
    return out;
}

static uint8_t *put_shapes(uint8_t *out, const qsk_rows *rows, const uint8_t *shapes)
{
    return (uint8_t *)memcpy(out, shapes, rows->channel_count) + rows->channel_count;
}

/* The rows that fill up the last segment are never used, and so may hold anything. */
void qs_qsk_put_rows(const qsk_rows *rows, uint32_t *frame_byte_sums, uint8_t *out)
{
    const uint8_t *shapes = rows->shapes;
    size_t length = rows->segment_frames;
    out = put_shapes(out, rows, shapes);
    for (size_t anchor = 0; anchor <= rows->segment_count; anchor++)
        out = put_frame(out, rows, anchor * length, shapes);
    frame_byte_sums[0] = 0;
    for (size_t segment = 0; segment < rows->segment_count; segment++) {
        shapes += rows->channel_count;
        const uint8_t *first = out = put_shapes(out, rows, shapes);
        for (size_t k = 1; k < length; k++)
            out = put_frame(out, rows, segment * length + k, shapes);
        frame_byte_sums[segment + 1] =
            frame_byte_sums[segment] + (length > 1 ? (uint32_t)((size_t)(out - first) / (length - 1)) : 0);
    }
}
