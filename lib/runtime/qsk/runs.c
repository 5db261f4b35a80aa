/* Decodes the runs of a bit-coded column. Keys change smoothly, so a run stores what a prediction from the values
 * before misses, in Exp-Golomb codes whose order suits that run. It trusts that eight bytes can be read at the end. */
#include "runtime/base/assert.h"
#include "runtime/base/endian.h"
#include "runtime/qsk/cursor.h"

enum { WINDOW_BITS = 56, LONGEST_TAIL = 32 };

/* The next bits, kept in a register: fetching them for each code would double the time. */
typedef struct bit_window {
    const uint8_t *data;
    uint64_t end;
    uint64_t bits, after; /* `after` is the place of the first bit past the window */
    unsigned left;
} bit_window;

static inline uint64_t position(const bit_window *w)
{
    return w->after - w->left;
}

/* Past the end it reads nothing, and stays past it. */
static inline void move_to(bit_window *w, uint64_t bit)
{
    uint64_t word = 0;
    if (bit <= w->end)
        memcpy(&word, w->data + bit / 8, sizeof word);
    w->bits = qs_from_le64(word) >> bit % 8;
    w->after = bit + WINDOW_BITS;
    w->left = WINDOW_BITS;
}

static inline unsigned count_zeros(uint64_t bits)
{
    return (unsigned)__builtin_ctzll(bits | 1ULL << 63);
}

static inline void skip(bit_window *w, unsigned count)
{
    w->bits >>= count;
    w->left -= count;
}

static inline uint32_t read_code(bit_window *w, unsigned order)
{
    unsigned zeros = count_zeros(w->bits), length = zeros + order;
    uint64_t tail;
    if (__builtin_expect(zeros + 1 + length <= w->left && length <= LONGEST_TAIL, 1)) {
        tail = w->bits >> zeros >> 1;
        skip(w, zeros + 1 + length);
    } else {
        move_to(w, position(w));
        zeros = count_zeros(w->bits);
        length = zeros + order;
        move_to(w, length <= LONGEST_TAIL ? position(w) + zeros + 1 : w->end + 1);
        length = length <= LONGEST_TAIL ? length : 0;
        tail = w->bits;
        skip(w, length);
    }
    uint64_t top = 1ULL << length;
    return (uint32_t)(top + (tail & (top - 1)) - (1ULL << order));
}

bool qs_qsk_read_run(qsk_cursor *in, int32_t *values, uint32_t count)
{
    QS_ASSERT(count >= 1 && count <= QSK_RUN);
    bit_window w = { .data = in->data, .end = in->end };
    move_to(&w, in->bit);
    uint32_t mode = w.bits & 3;
    skip(&w, 2);
    uint32_t value = qsk_unzigzag(read_code(&w, QSK_FIRST_ORDER)), slope = 0;
    for (uint32_t i = 0; i < (mode == QSK_RUN_CONSTANT ? count : 1); i++)
        values[i] = (int32_t)value;
    if (mode != QSK_RUN_CONSTANT) {
        uint32_t order = read_code(&w, QSK_ORDER_ORDER);
        if (order > QSK_MAX_ORDER)
            return qsk_invalid(in, "a run has codes of order %u", order);
        /* qsk_predict, without its branches. */
        uint32_t keep_slope = mode == QSK_RUN_LINE ? UINT32_MAX : 0, keep_value = mode == QSK_RUN_ZERO ? 0 : UINT32_MAX;
        for (uint32_t i = 1; i < count; i++) {
            slope = (slope & keep_slope) + qsk_unzigzag(read_code(&w, order));
            value = (value & keep_value) + slope;
            values[i] = (int32_t)value;
        }
    }
    if (position(&w) > w.end)
        return qsk_invalid(in, "a run of values is too long for its place");
    in->bit = position(&w);
    return true;
}
