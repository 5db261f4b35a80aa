/* Decodes a column of integers. Byte planes put the bytes of equal significance together, where zstd finds the high
 * ones nearly constant; the index filter turns a triangle into one byte of references to the one before. It trusts the
 * padding after a chunk. Checks are summed up and acted on after a loop, so that it becomes vector code. */
#include <math.h>

#include "runtime/base/endian.h"
#include "runtime/model/model.h"
#include "runtime/qsk/cursor.h"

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
        values[i] = (int32_t)(lowest + (qs_from_le32(cell) & mask));
    }
    return true;
}

static inline void join_planes(int32_t *restrict values, const uint8_t *restrict planes, size_t count, unsigned width)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t code = 0;
        for (unsigned plane = 0; plane < width; plane++)
            code |= (uint32_t)planes[plane * count + i] << 8 * plane;
        values[i] = (int32_t)qsk_unzigzag(code);
    }
}

static bool read_planes(qsk_cursor *in, int32_t *values, uint32_t count, bool deltas)
{
    unsigned width;
    const uint8_t *planes = read_cells(in, count, &width);
    if (!planes)
        return false;
    if (width == 1) /* the usual widths get loops of their own */
        join_planes(values, planes, count, 1);
    else if (width == 2)
        join_planes(values, planes, count, 2);
    else
        join_planes(values, planes, count, width);
    uint32_t sum = 0;
    for (uint32_t i = 0; deltas && i < count; i++)
        values[i] = (int32_t)(sum += (uint32_t)values[i]);
    return true;
}

/* Chooses by table, as branches on the digits would be mispredicted. Returns how many listed indices it used, and stops
 * within a group of using too many. */
static inline size_t resolve_indices(int32_t *restrict values, const uint8_t *codes, size_t groups, unsigned size,
                                     const int32_t *listed, size_t listed_count)
{
    uint32_t choices[QSK_INDEX_DIGITS] = { 0 }, fresh = 0;
    size_t used = 0;
    for (size_t g = 0; g < groups && used <= listed_count; g++, values += size) {
        unsigned code = codes[g];
        uint32_t group[3];
        for (unsigned i = 0; i < size; i++, code /= QSK_INDEX_DIGITS) {
            unsigned digit = code % QSK_INDEX_DIGITS;
            choices[QSK_INDEX_NEW] = fresh;
            choices[QSK_INDEX_LISTED] = (uint32_t)listed[used];
            used += digit == QSK_INDEX_LISTED;
            group[i] = choices[digit];
            fresh = group[i] + 1 > fresh ? group[i] + 1 : fresh;
        }
        for (unsigned i = 0; i < size; i++)
            values[i] = (int32_t)(choices[1 + i] = group[i]);
    }
    return used;
}

/* A code may have no digits to spare, nor name a place that its group lacks. */
static bool indices_are_sound(const uint8_t *codes, size_t groups, unsigned size, const int32_t *listed, size_t count)
{
    enum { TRIANGLE_CODES = QSK_INDEX_DIGITS * QSK_INDEX_DIGITS * QSK_INDEX_DIGITS };
    int unsound = 0;
    for (size_t g = 0; g < groups; g++)
        unsound |= size == 1 ? (codes[g] > 1) & (codes[g] != QSK_INDEX_LISTED) : codes[g] >= TRIANGLE_CODES;
    for (size_t i = 0; i < count; i++)
        unsound |= listed[i] < 0;
    return !unsound;
}

static bool read_indices(qsk_cursor *in, int32_t *values, uint32_t count, unsigned size)
{
    uint32_t listed_count = qs_qsk_u32(in);
    if (count % size || listed_count > count)
        return qsk_invalid(in, "a column of indices has the wrong length");
    const uint8_t *codes = qs_qsk_bytes(in, count / size);
    int32_t *listed = codes ? qs_scratch(in->loader, (size_t)listed_count + size, sizeof *listed) : NULL;
    if (!listed || !read_planes(in, listed, listed_count, true)) {
        in->failed = true;
        return false;
    }
    if (!indices_are_sound(codes, count / size, size, listed, listed_count))
        return qsk_invalid(in, "a column of indices has an unknown code, or lists a negative index");
    size_t used = size == 1 ? resolve_indices(values, codes, count, 1, listed, listed_count)
                            : resolve_indices(values, codes, count / 3, 3, listed, listed_count);
    return used == listed_count || qsk_invalid(in, "a column does not use the %u indices that it lists", listed_count);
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

bool qs_qsk_column_into(qsk_cursor *in, int32_t *values, uint32_t count)
{
    if (in->failed)
        return false;
    if (in->chunk->coding == QSK_PLAIN)
        return read_plain(in, values, count);
    if (in->chunk->coding == QSK_PLANES)
        return read_filtered(in, values, count);
    for (uint32_t at = 0; at < count; at += QSK_RUN)
        if (!qs_qsk_read_run(in, values + at, count - at < QSK_RUN ? count - at : QSK_RUN))
            return false;
    return true;
}

int32_t *qs_qsk_column(qsk_cursor *in, uint32_t count)
{
    int32_t *values = qs_qsk_holds(in, count) ? qs_scratch_raw(in->loader, count, sizeof *values) : NULL;
    in->failed = !values || !qs_qsk_column_into(in, values, count);
    return in->failed ? NULL : values;
}

int32_t *qs_qsk_column_within(qsk_cursor *in, uint32_t count, int32_t low, int32_t end, const char *what)
{
    int32_t *values = qs_qsk_column(in, count), outside = 0;
    if (!values)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        outside |= (values[i] < low) | (values[i] >= end);
    for (uint32_t i = 0; outside && i < count; i++)
        if (values[i] < low || values[i] >= end)
            qs_qsk_complain(in, "%s is %d, outside %d to %d", what, values[i], low, end - 1);
    return outside ? NULL : values;
}

float *qs_qsk_reals(qsk_cursor *in, uint32_t count)
{
    float step = qs_qsk_f32(in);
    union {
        int32_t integer;
        float real;
    } *values = (void *)qs_qsk_column(in, count);
    if (!values)
        return NULL;
    for (uint32_t i = 0; step != 0 && i < count; i++)
        values[i].real = (float)values[i].integer * step;
    int32_t sound = 1;
    for (uint32_t i = 0; i < count; i++)
        sound &= fabsf(values[i].real) <= QS_MAX_COORDINATE;
    return sound || qsk_invalid(in, "a number is not finite, or too large") ? &values->real : NULL;
}

void qs_qsk_vectors(qsk_cursor *in, uint32_t count, const float *axes[3])
{
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = qs_qsk_reals(in, count);
}

float *qs_qsk_keep_tuples(qsk_cursor *in, uint32_t count, size_t width)
{
    float *tuples = qs_qsk_holds(in, count) ? qs_keep_raw(in->loader, count, width * sizeof *tuples) : NULL;
    in->failed = !tuples;
    for (size_t c = 0; tuples && c < width; c++) {
        const float *values = qs_qsk_reals(in, count);
        for (size_t i = 0; values && i < count; i++)
            tuples[i * width + c] = values[i];
    }
    return in->failed ? NULL : tuples;
}
