/* Finds equal 64-bit keys in linear time. */
#ifndef QS_RUNTIME_BASE_GROUP_H
#define QS_RUNTIME_BASE_GROUP_H

#include "qskin/base.h"

#define QS_GOLDEN_RATIO_64 0x9E3779B97F4A7C15u /* the multiplier of Fibonacci hashing: 2^64 over the golden ratio */
#define QS_SPLITMIX_FACTOR 0xBF58476D1CE4E5B9u

/* Hashes a number. The sum of such hashes is a key for a set of numbers, whatever their order. */
static inline uint64_t qs_spread_bits(uint32_t number)
{
    uint64_t mixed = (number + 1ull) * QS_GOLDEN_RATIO_64;
    return (mixed ^ mixed >> 29) * QS_SPLITMIX_FACTOR;
}

/* How many slots the table needs for `count` keys. */
size_t qs_group_table_size(size_t count);
/* leaders[i] becomes the first index whose key equals keys[i]. The probes are bounded, so keys that were crafted to
 * collide may go unmatched. Use it only where a missed match does no harm. */
void qs_group_keys(uint32_t *leaders, const uint64_t *keys, size_t count, uint32_t *table);

#endif
