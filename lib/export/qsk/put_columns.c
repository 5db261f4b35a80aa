/* Encodes a column of integers in each of the three codings. A bit-coded run tries every prediction and order, and
 * keeps the shortest. Indices must not be negative, and must fill their groups. */
#include <math.h>

#include "export/qsk/output.h"
#include "runtime/base/assert.h"

static unsigned width_of(uint32_t bits)
{
    return 1U + (bits > 0xff) + (bits > 0xffff) + (bits > 0xffffff);
}

static void put_plain(qsk_output *out, const int32_t *values, size_t count)
{
    int32_t lowest = count ? values[0] : 0, highest = lowest;
    for (size_t i = 0; i < count; i++) {
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
    }
    unsigned width = width_of((uint32_t)highest - (uint32_t)lowest);
    qs_qsk_put_unsigned(out, (uint32_t)lowest, 4);
    qs_qsk_put_unsigned(out, width, 1);
    for (size_t i = 0; i < count; i++)
        qs_qsk_put_unsigned(out, (uint32_t)values[i] - (uint32_t)lowest, width);
}

static uint32_t residual(uint32_t mode, const int32_t *values, size_t i)
{
    return qsk_zigzag((uint32_t)values[i] - (i ? qsk_predict(mode, values, (uint32_t)i) : 0));
}

static void put_planes(qsk_output *out, const int32_t *values, size_t count, bool deltas)
{
    uint32_t mode = deltas ? QSK_RUN_PREVIOUS : QSK_RUN_ZERO, bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= residual(mode, values, i);
    qs_qsk_put_unsigned(out, width_of(bits), 1);
    for (unsigned plane = 0; plane < width_of(bits); plane++) {
        uint8_t *bytes = qs_qsk_put_room(out, count);
        for (size_t i = 0; bytes && i < count; i++)
            bytes[i] = (uint8_t)(residual(mode, values, i) >> 8 * plane);
        qs_qsk_put_break(out);
    }
}

static unsigned index_digit(int32_t index, int32_t fresh, const int32_t *group_before, unsigned size)
{
    if (index == fresh)
        return QSK_INDEX_NEW;
    for (unsigned i = 0; group_before && i < size; i++)
        if (group_before[i] == index)
            return 1 + i;
    return QSK_INDEX_LISTED;
}

static void put_indices(qsk_output *out, const int32_t *values, size_t count, unsigned size)
{
    QS_ASSERT(count % size == 0);
    uint8_t *codes = qs_qsk_output_scratch(out, count / size, 1);
    int32_t *listed = qs_qsk_output_scratch(out, count, sizeof *listed), fresh = 0;
    size_t listed_count = 0;
    for (size_t at = 0; listed && at < count; at += size) {
        for (unsigned i = 0, place = 1; i < size; i++, place *= QSK_INDEX_DIGITS) {
            int32_t index = values[at + i];
            unsigned digit = index_digit(index, fresh, at ? values + at - size : NULL, size);
            codes[at / size] = (uint8_t)(codes[at / size] + digit * place);
            if (digit == QSK_INDEX_LISTED)
                listed[listed_count++] = index;
            fresh = index >= fresh ? index + 1 : fresh;
        }
    }
    qs_qsk_put_unsigned(out, listed_count, 4);
    qs_qsk_put_bytes(out, codes, count / size);
    qs_qsk_put_break(out);
    put_planes(out, listed, listed_count, true);
}

static void put_bits(qsk_output *out, uint64_t bits, unsigned count)
{
    while (count) {
        if (!out->spare_bits) {
            qs_qsk_put_unsigned(out, 0, 1);
            out->spare_bits = 8;
        }
        if (out->failed)
            return;
        unsigned taken = count < out->spare_bits ? count : out->spare_bits;
        ((uint8_t *)out->bytes.items)[out->bytes.count - 1] |=
            (uint8_t)((bits & ((1U << taken) - 1)) << (8 - out->spare_bits));
        out->spare_bits -= taken;
        bits >>= taken;
        count -= taken;
    }
}

/* An Exp-Golomb code is zeros, a one, and this many further bits. */
static unsigned tail_length(uint32_t value, unsigned order)
{
    return 63 - (unsigned)__builtin_clzll(value + (1ULL << order));
}

static unsigned code_length(uint32_t value, unsigned order)
{
    return 2 * tail_length(value, order) + 1 - order;
}

static void put_code(qsk_output *out, uint32_t value, unsigned order)
{
    unsigned length = tail_length(value, order);
    put_bits(out, 1ULL << (length - order), length - order + 1);
    put_bits(out, value + (1ULL << order), length);
}

typedef struct run_plan {
    uint32_t mode, order, bits;
} run_plan;

static run_plan plan_run(uint32_t mode, const int32_t *values, size_t count)
{
    uint32_t residuals[QSK_RUN], any = 0;
    for (size_t i = 1; i < count; i++)
        any |= residuals[i] = residual(mode, values, i);
    if (mode == QSK_RUN_PREVIOUS && !any)
        return (run_plan){ QSK_RUN_CONSTANT, 0, 0 };
    run_plan best = { mode, 0, UINT32_MAX };
    for (unsigned order = 0; order <= QSK_MAX_ORDER && 1ULL << order <= any + 1ULL; order++) {
        uint32_t bits = code_length(order, QSK_ORDER_ORDER);
        for (size_t i = 1; i < count; i++)
            bits += code_length(residuals[i], order);
        if (bits < best.bits)
            best = (run_plan){ mode, order, bits };
    }
    return best;
}

static void put_run(qsk_output *out, const int32_t *values, size_t count)
{
    run_plan best = plan_run(QSK_RUN_ZERO, values, count);
    for (uint32_t mode = QSK_RUN_PREVIOUS; mode <= QSK_RUN_LINE; mode++) {
        run_plan plan = plan_run(mode, values, count);
        best = plan.bits < best.bits ? plan : best;
    }
    put_bits(out, best.mode, 2);
    put_code(out, qsk_zigzag((uint32_t)values[0]), QSK_FIRST_ORDER);
    if (best.mode == QSK_RUN_CONSTANT)
        return;
    put_code(out, best.order, QSK_ORDER_ORDER);
    for (size_t i = 1; i < count; i++)
        put_code(out, residual(best.mode, values, i), best.order);
}

void qs_qsk_put_column(qsk_output *out, const int32_t *values, size_t count, qsk_filter filter)
{
    if (out->failed)
        return;
    if (out->coding == QSK_PLAIN) {
        put_plain(out, values, count);
    } else if (out->coding == QSK_BITS) {
        for (size_t at = 0; at < count; at += QSK_RUN)
            put_run(out, values + at, count - at < QSK_RUN ? count - at : QSK_RUN);
    } else {
        qs_qsk_put_unsigned(out, filter, 1);
        if (filter >= QSK_INDICES)
            put_indices(out, values, count, filter == QSK_TRIANGLES ? 3 : 1);
        else
            put_planes(out, values, count, filter == QSK_DELTAS);
    }
}

static float real_at(const void *first, size_t stride, size_t i)
{
    float real;
    memcpy(&real, (const char *)first + i * stride, sizeof real);
    return real;
}

void qs_qsk_put_reals(qsk_output *out, const void *first, size_t stride, size_t count, float step, qsk_filter filter)
{
    int32_t *values = qs_qsk_output_scratch(out, count, sizeof *values);
    if (!values)
        return;
    for (size_t i = 0; i < count; i++)
        if (fabsf(real_at(first, stride, i)) > step * QSK_MAX_STEPS)
            step = 0;
    for (size_t i = 0; i < count; i++) {
        float real = real_at(first, stride, i);
        values[i] = step == 0 ? (int32_t)qsk_float_bits(real) : (int32_t)rint((double)real / step);
    }
    qs_qsk_put_f32(out, step);
    qs_qsk_put_column(out, values, count, filter);
}

void qs_qsk_put_vectors(qsk_output *out, const void *first, size_t stride, size_t count, float step, qsk_filter filter)
{
    for (size_t axis = 0; axis < 3; axis++)
        qs_qsk_put_reals(out, (const char *)first + axis * sizeof(float), stride, count, step, filter);
}

void qs_qsk_put_tuples(qsk_output *out, const void *tuples, size_t width, size_t count, float step, qsk_filter filter)
{
    for (size_t c = 0; !out->failed && c < width; c++)
        qs_qsk_put_reals(out, (const float *)tuples + c, width * sizeof(float), count, step, filter);
}

void qs_qsk_put_integers(qsk_output *out, const void *first, size_t stride, size_t count, qsk_filter filter)
{
    int32_t *values = qs_qsk_output_scratch(out, count, sizeof *values);
    if (!values)
        return;
    for (size_t i = 0; i < count; i++)
        memcpy(&values[i], (const char *)first + i * stride, sizeof *values);
    qs_qsk_put_column(out, values, count, filter);
}
