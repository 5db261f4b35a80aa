/* Decodes a column of integers in each of the three codings. */
#include <endian.h>
#include <math.h>

#include "model/model.h"
#include "qsk/cursor.h"

static const uint8_t *read_cells(qsk_cursor *in, uint32_t count, unsigned *width)
{
    *width = qs_qsk_u8(in);
    if (*width < 1 || *width > 4)
        qs_qsk_complain(in, "a column is %u bytes wide", *width);
    return qs_qsk_bytes(in, (uint64_t)count * *width);
}

static bool read_plain(qsk_cursor *in, int32_t *values, uint32_t count)
{
    uint32_t lowest = qs_qsk_u32(in);
    unsigned width;
    const uint8_t *cells = read_cells(in, count, &width);
    if (!cells)
        return false;
    uint32_t mask = UINT32_MAX >> (32 - 8 * width);
    for (size_t i = 0; i < count; i++) {
        uint32_t cell;
        memcpy(&cell, cells + i * width, sizeof cell);
        values[i] = (int32_t)(lowest + (le32toh(cell) & mask));
    }
    return true;
}

static inline void join_planes(int32_t *restrict values, const uint8_t *restrict planes, size_t count, unsigned width,
                               bool deltas)
{
    uint32_t value = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = 0;
        for (unsigned plane = 0; plane < width; plane++)
            code |= (uint32_t)planes[plane * count + i] << 8 * plane;
        value = (deltas ? value : 0) + qsk_unzigzag(code);
        values[i] = (int32_t)value;
    }
}

static bool read_planes(qsk_cursor *in, int32_t *values, uint32_t count, bool deltas)
{
    unsigned width;
    const uint8_t *planes = read_cells(in, count, &width);
    if (!planes)
        return false;
    if (width == 1) /* the usual widths get loops of their own */
        join_planes(values, planes, count, 1, deltas);
    else if (width == 2)
        join_planes(values, planes, count, 2, deltas);
    else
        join_planes(values, planes, count, width, deltas);
    return true;
}

/* Chooses by table, as branches on the digits would be mispredicted. Returns how many listed indices it used. */
static inline size_t resolve_indices(int32_t *values, const uint8_t *codes, size_t groups, unsigned size,
                                     const int32_t *listed)
{
    uint32_t choices[QSK_INDEX_DIGITS] = { 0 }, fresh = 0;
    size_t used = 0;
    for (size_t g = 0; g < groups; g++, values += size) {
        unsigned code = codes[g];
        uint32_t group[3];
#pragma GCC unroll 3
        for (unsigned i = 0; i < size; i++, code /= QSK_INDEX_DIGITS) {
            unsigned digit = code % QSK_INDEX_DIGITS;
            choices[QSK_INDEX_NEW] = fresh;
            choices[QSK_INDEX_LISTED] = (uint32_t)listed[used];
            used += digit == QSK_INDEX_LISTED;
            group[i] = choices[digit];
            fresh = group[i] >= fresh ? group[i] + 1 : fresh;
        }
#pragma GCC unroll 3
        for (unsigned i = 0; i < size; i++)
            values[i] = (int32_t)(choices[1 + i] = group[i]);
    }
    return used;
}

static bool read_indices(qsk_cursor *in, int32_t *values, uint32_t count, unsigned size)
{
    uint32_t listed_count = qs_qsk_u32(in);
    if (count % size || listed_count > count)
        return qsk_invalid(in, "a column of indices has the wrong length");
    const uint8_t *codes = qs_qsk_bytes(in, count / size);
    /* Room for every index to be listed, so that wrong codes need no check until the end. */
    int32_t *listed = codes ? qs_scratch_raw(in->loader, (size_t)count + 1, sizeof *listed) : NULL;
    if (!listed || !read_planes(in, listed, listed_count, true)) {
        in->failed = true;
        return false;
    }
    memset(listed + listed_count, 0, ((size_t)count + 1 - listed_count) * sizeof *listed);
    size_t used = size == 1 ? resolve_indices(values, codes, count, 1, listed)
                            : resolve_indices(values, codes, count / 3, 3, listed);
    return used == listed_count || qsk_invalid(in, "a column lists %u indices and uses %zu", listed_count, used);
}

static bool read_filtered(qsk_cursor *in, int32_t *values, uint32_t count)
{
    uint32_t filter = qs_qsk_u8(in);
    if (filter > QSK_TRIANGLES)
        return qsk_invalid(in, "a column has the unknown filter %u", filter);
    if (filter >= QSK_INDICES)
        return read_indices(in, values, count, filter == QSK_TRIANGLES ? 3 : 1);
    return read_planes(in, values, count, filter == QSK_DELTAS);
}

/* At least 57 bits. */
static inline uint64_t peek(const uint8_t *data, uint64_t bit)
{
    uint64_t word;
    memcpy(&word, data + bit / 8, sizeof word);
    return le64toh(word) >> bit % 8;
}

/* An Exp-Golomb code. One that is too long leaves `bit` past `end`, where it then stays. */
static inline uint32_t read_code(const uint8_t *data, uint64_t *bit, uint64_t end, unsigned order)
{
    if (*bit > end)
        return 0;
    unsigned zeros = (unsigned)__builtin_ctzll(peek(data, *bit) | 1ULL << 33), length = zeros + order;
    if (length > 32) {
        *bit = end + 1;
        return 0;
    }
    uint64_t top = 1ULL << length, rest = peek(data, *bit + zeros + 1) & (top - 1);
    *bit += zeros + 1 + length;
    return (uint32_t)(top + rest - (1ULL << order));
}

static bool read_run(qsk_cursor *in, int32_t *values, uint32_t count)
{
    const uint8_t *data = in->data;
    uint64_t bit = in->bit + 2, end = in->end;
    uint32_t mode = peek(data, in->bit) & 3;
    uint32_t value = qsk_unzigzag(read_code(data, &bit, end, QSK_FIRST_ORDER)), slope = 0;
    values[0] = (int32_t)value;
    if (mode == QSK_RUN_CONSTANT) {
        for (uint32_t i = 1; i < count; i++)
            values[i] = (int32_t)value;
    } else {
        uint32_t order = read_code(data, &bit, end, QSK_ORDER_ORDER);
        if (order > QSK_MAX_ORDER)
            return qsk_invalid(in, "a run has codes of order %u", order);
        /* qsk_predict, without its branches. */
        uint32_t keep_slope = mode == QSK_RUN_LINE ? UINT32_MAX : 0, keep_value = mode == QSK_RUN_ZERO ? 0 : UINT32_MAX;
        for (uint32_t i = 1; i < count; i++) {
            slope = (slope & keep_slope) + qsk_unzigzag(read_code(data, &bit, end, order));
            value = (value & keep_value) + slope;
            values[i] = (int32_t)value;
        }
    }
    if (bit > end)
        return qsk_invalid(in, "a run of values is too long for its place");
    in->bit = bit;
    return true;
}

bool qs_qsk_column_into(qsk_cursor *in, int32_t *values, uint32_t count)
{
    if (in->failed)
        return false;
    if (in->chunk->coding == QSK_PLAIN)
        return read_plain(in, values, count);
    if (in->chunk->coding == QSK_PLANES)
        return read_filtered(in, values, count);
    for (uint32_t at = 0; at < count; at += QSK_RUN)
        if (!read_run(in, values + at, count - at < QSK_RUN ? count - at : QSK_RUN))
            return false;
    return true;
}

int32_t *qs_qsk_column(qsk_cursor *in, uint32_t count)
{
    int32_t *values = qs_qsk_holds(in, count) ? qs_scratch_raw(in->loader, count, sizeof *values) : NULL;
    in->failed = !values || !qs_qsk_column_into(in, values, count);
    return in->failed ? NULL : values;
}

int32_t *qs_qsk_column_within(qsk_cursor *in, uint32_t count, int64_t low, int64_t end, const char *what)
{
    int32_t *values = qs_qsk_column(in, count);
    for (uint32_t i = 0; values && i < count; i++) {
        if (values[i] < low || values[i] >= end) {
            qs_qsk_complain(in, "%s is %d, outside %lld to %lld", what, values[i], (long long)low, (long long)end - 1);
            return NULL;
        }
    }
    return values;
}

float *qs_qsk_reals(qsk_cursor *in, uint32_t count)
{
    float step = qs_qsk_f32(in);
    int32_t *values = qs_qsk_column(in, count);
    for (uint32_t i = 0; values && i < count; i++) {
        float real = step == 0 ? qsk_float((uint32_t)values[i]) : (float)values[i] * step;
        if (!(fabsf(real) <= QS_MAX_COORDINATE)) {
            qs_qsk_complain(in, "a number is not finite, or too large");
            return NULL;
        }
        memcpy(&values[i], &real, sizeof real); /* which changes the type of the memory */
    }
    return (void *)values;
}

void qs_qsk_vectors(qsk_cursor *in, uint32_t count, const float *axes[3])
{
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = qs_qsk_reals(in, count);
}
