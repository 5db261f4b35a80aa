/* The outside of a .qsk: its header, its chunks and their checksums. */
#ifndef QS_RUNTIME_QSK_CONTAINER_H
#define QS_RUNTIME_QSK_CONTAINER_H

#include "runtime/base/loader.h"
#include "runtime/qsk/format.h"

typedef struct qsk_chunk {
    qsk_kind kind;
    char tag[5];
    const uint8_t *start; /* of its header, in the loader's input */
    uint32_t coding, stored_bytes, unpacked_bytes;
} qsk_chunk;

typedef struct qsk_container {
    qsk_chunk *chunks;
    const qsk_chunk *single[QSK_CLIP]; /* by kind */
    const qsk_chunk **clips;
    uint32_t chunk_count, clip_count;
} qsk_container;

/* Checks every byte of the loader's input against its checksum, and lists the chunks in the result arena. */
bool qs_qsk_read_container(qs_loader *loader, qsk_container *container);

static inline uint64_t qsk_little_endian(const uint8_t *bytes, unsigned count)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < count; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

#endif
