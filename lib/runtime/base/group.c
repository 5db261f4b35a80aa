#include "runtime/base/group.h"

#include <string.h>

enum { MOST_PROBES = 64 };

size_t qs_group_table_size(size_t count)
{
    size_t size = 16;
    while (size < 2 * count)
        size *= 2;
    return size;
}

void qs_group_keys(uint32_t *leaders, const uint64_t *keys, size_t count, uint32_t *table)
{
    size_t size = qs_group_table_size(count);
    memset(table, 0xFF, size * sizeof *table);
    for (size_t i = 0; i < count; i++) {
        uint64_t mixed = keys[i] * QS_GOLDEN_RATIO_64;
        size_t slot = (size_t)((mixed ^ mixed >> 32) * QS_GOLDEN_RATIO_64 >> 32);
        leaders[i] = (uint32_t)i;
        for (size_t probe = 0; probe < MOST_PROBES; probe++) {
            uint32_t *entry = &table[(slot + probe) & (size - 1)];
            if (*entry == UINT32_MAX)
                *entry = (uint32_t)i;
            if (keys[*entry] == keys[i]) {
                leaders[i] = *entry;
                break;
            }
        }
    }
}
