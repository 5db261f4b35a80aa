/* Decodes the runs of a bit-coded column. Keys change smoothly, so a run stores what a prediction from the values
 * before misses, in Exp-Golomb codes whose order suits that run. It trusts that eight bytes can be read at the end. */
#include "runtime/base/assert.h"
#include "runtime/base/endian.h"
#include "runtime/qsk/cursor.h"

enum { WINDOW_BITS = 56, LONGEST_TAIL = 32, CODES_A_WINDOW = 4 };

/* The next bits, kept in a register: fetching them for each code would double the time. */
typedef struct bit_window {
    const uint8_t *data;
    uint64_t next, last; /* the first byte that is not wholly in the window, and the last that may be read from */
    uint64_t bits;
    unsigned left;
} bit_window;

static inline uint64_t position(const bit_window *w)
{
    return 8 * w->next - w->left;
}

/* Leaves at least WINDOW_BITS. Where it reads does not depend on the last codes, so it does not wait for them. Past the
 * end it reads nonsense, and the position tells so. */
static inline void refill(bit_window *w)
{
    uint64_t word;
    memcpy(&word, w->data + (w->next < w->last ? w->next : w->last), sizeof word);
    w->bits |= qs_from_le64(word) << w->left;
    w->next += (63 - w->left) / 8;
    w->left |= WINDOW_BITS;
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
    unsigned zeros = count_zeros(w->bits), length = zeros + order, total = 2 * zeros + (order + 1);
    uint64_t tail = w->bits >> zeros >> 1;
    if (__builtin_expect(total <= w->left && length <= LONGEST_TAIL, 1)) {
        skip(w, total);
    } else {
        refill(w);
        zeros = count_zeros(w->bits);
        length = zeros + order;
        if (length > LONGEST_TAIL) {
            w->next = w->last + 2 * sizeof w->bits;
            return 0;
        }
        skip(w, zeros + 1);
        refill(w);
        tail = w->bits;
        skip(w, length);
    }
    uint64_t top = 1ULL << length;
    return (uint32_t)(top + (tail & (top - 1)) - (1ULL << order));
}

bool qs_qsk_read_run(qsk_cursor *in, int32_t *values, uint32_t count)
{
    QS_ASSERT(count >= 1 && count <= QSK_RUN);
    bit_window w = { in->data, in->bit / 8, in->end / 8, 0, 0 };
    refill(&w);
    skip(&w, in->bit % 8);
    uint32_t mode = w.bits & 3;
    skip(&w, 2);
    uint32_t value = qsk_unzigzag(read_code(&w, QSK_FIRST_ORDER)), slope = 0;
    for (uint32_t i = 0; i < (mode == QSK_RUN_CONSTANT ? count : 1); i++)
        values[i] = (int32_t)value;
    if (mode != QSK_RUN_CONSTANT) {
        uint32_t order = read_code(&w, QSK_ORDER_ORDER);
        if (order > QSK_MAX_ORDER)
            return qsk_invalid(in, "a run has codes of order %u", order);
        /* These masks do what qsk_predict does, without its branches. */
        uint32_t keep_slope = mode == QSK_RUN_LINE ? UINT32_MAX : 0, keep_value = mode == QSK_RUN_ZERO ? 0 : UINT32_MAX;
        for (uint32_t i = 1; i < count; i++) {
            /* The window is refilled at fixed steps, since a branch on its running out would be hard to predict. */
            if (i % CODES_A_WINDOW == 1)
                refill(&w);
            slope = (slope & keep_slope) + qsk_unzigzag(read_code(&w, order));
            value = (value & keep_value) + slope;
            values[i] = (int32_t)value;
        }
    }
    if (position(&w) > in->end)
        return qsk_invalid(in, "a run of values is too long for its place");
    in->bit = position(&w);
    return true;
}
