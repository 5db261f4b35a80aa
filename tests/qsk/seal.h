/* Puts right the size and the checksums of an altered .qsk, so that its contents are reached. */
#ifndef QS_TESTS_QSK_SEAL_H
#define QS_TESTS_QSK_SEAL_H

#include <zlib.h>

#include "runtime/qsk/container.h"

static inline void store_little_endian(uint8_t *bytes, uint64_t value, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline void seal(uint8_t *file, size_t size)
{
    if (size < QSK_HEADER_BYTES)
        return;
    store_little_endian(file + 12, size, 8);
    store_little_endian(file + 20, crc32_z(0, file, 20), QSK_CHECKSUM_BYTES);
    for (size_t at = QSK_HEADER_BYTES; size - at >= QSK_FRAMING_BYTES;) {
        size_t covered = QSK_CHUNK_HEADER_BYTES + qsk_little_endian(file + at + 8, 4);
        if (covered + QSK_CHECKSUM_BYTES > size - at)
            return;
        store_little_endian(file + at + covered, crc32_z(0, file + at, covered), QSK_CHECKSUM_BYTES);
        at += covered + QSK_CHECKSUM_BYTES;
    }
}

#endif
