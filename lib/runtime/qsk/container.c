#include "runtime/qsk/container.h"

#include <inttypes.h>
#include <zlib.h>

#include "runtime/qsk/qsk.h"

enum { SIGNATURE_BYTES = 4 };
/* The offsets of the fields in the file's header, and in a chunk's. */
enum { VERSION_AT = QSK_MAGIC_BYTES, FILE_SIZE_AT = 12 };
enum { FLAGS_AT = 4, CODING_AT = 6, STORED_SIZE_AT = 8, UNPACKED_SIZE_AT = 12 };

/* Only the signature's letters are compared, so that a file that a text-mode copy has mangled gets its own message. */
bool qs_qsk_recognise(qs_loader *loader)
{
    return loader->size >= SIGNATURE_BYTES && memcmp(loader->data + 1, &QSK_MAGIC[1], SIGNATURE_BYTES - 1) == 0;
}

static bool checksum_follows(const uint8_t *bytes, size_t size)
{
    return crc32_z(0, bytes, size) == qsk_little_endian(bytes + size, QSK_CHECKSUM_BYTES);
}

static bool read_header(qs_loader *loader)
{
    const uint8_t *bytes = (const uint8_t *)loader->data;
    if (!qs_qsk_recognise(loader))
        return qs_reject(loader, NULL, "not a .qsk file: %s", loader->size ? "it lacks the signature" : "it is empty");
    if (loader->size < QSK_HEADER_BYTES)
        return qs_reject(loader, NULL, "the file is cut short: it ends inside its header");
    if (memcmp(bytes, QSK_MAGIC, QSK_MAGIC_BYTES) != 0)
        return qs_reject(loader, loader->data, "the .qsk signature is damaged; was the file copied as text?");
    if (!checksum_follows(bytes, QSK_HEADER_BYTES - QSK_CHECKSUM_BYTES))
        return qs_reject(loader, loader->data, "the file is damaged: its header fails its checksum");
    uint64_t version = qsk_little_endian(bytes + VERSION_AT, 4), size = qsk_little_endian(bytes + FILE_SIZE_AT, 8);
    if (version != QSK_VERSION)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, loader->data + VERSION_AT,
                            "this is .qsk version %" PRIu64 ", and this qskin reads version %d; use a newer qskin",
                            version, QSK_VERSION);
    if (size != loader->size)
        return qs_reject(loader, NULL, "the file %s: it has %zu bytes, and its header says %" PRIu64,
                         size > loader->size ? "is cut short" : "has data after its end", loader->size, size);
    return true;
}

static bool count_chunks(qs_loader *loader, uint32_t *count)
{
    for (size_t at = QSK_HEADER_BYTES; at < loader->size; ++*count) {
        const uint8_t *start = (const uint8_t *)loader->data + at;
        uint64_t stored = qsk_little_endian(start + STORED_SIZE_AT, 4); /* the input's padding makes this safe */
        if (stored + QSK_FRAMING_BYTES > loader->size - at)
            return qs_reject(loader, loader->data + at, "the file is damaged: the chunk at byte %zu runs past its end",
                             at);
        if (!checksum_follows(start, QSK_CHUNK_HEADER_BYTES + stored))
            return qs_reject(loader, loader->data + at, "the file is damaged: the chunk at byte %zu fails its checksum",
                             at);
        at += stored + QSK_FRAMING_BYTES;
    }
    return true;
}

static bool describe_chunk(qs_loader *loader, const uint8_t *start, qsk_chunk *chunk)
{
    *chunk = (qsk_chunk){ .start = start,
                          .coding = (uint32_t)qsk_little_endian(start + CODING_AT, 2),
                          .stored_bytes = (uint32_t)qsk_little_endian(start + STORED_SIZE_AT, 4),
                          .unpacked_bytes = (uint32_t)qsk_little_endian(start + UNPACKED_SIZE_AT, 4) };
    for (int i = 0; i < 4; i++)
        chunk->tag[i] = start[i] >= ' ' && start[i] <= '~' ? (char)start[i] : '?';
    while (chunk->kind != QSK_UNKNOWN && strcmp(chunk->tag, qsk_tag(chunk->kind)) != 0)
        chunk->kind++;
    uint64_t flags = qsk_little_endian(start + FLAGS_AT, 2);
    if (chunk->kind == QSK_UNKNOWN ? flags & QSK_REQUIRED : flags > QSK_REQUIRED || chunk->coding > QSK_BITS)
        return qs_reject_as(loader, QS_ERR_UNSUPPORTED, (const char *)start,
                            "the required chunk \"%s\" is of a kind that this qskin does not know; use a newer qskin",
                            chunk->tag);
    return true;
}

static bool file_chunk(qs_loader *loader, qsk_container *container, const qsk_chunk *chunk)
{
    if (qsk_is_clip(chunk->kind)) {
        container->clips[container->clip_count++] = chunk;
    } else if (chunk->kind != QSK_UNKNOWN) {
        if (container->single[chunk->kind])
            return qs_reject(loader, (const char *)chunk->start, "there are two %s chunks", chunk->tag);
        container->single[chunk->kind] = chunk;
    }
    return true;
}

bool qs_qsk_read_container(qs_loader *loader, qsk_container *container)
{
    *container = (qsk_container){ 0 };
    if (!read_header(loader) || !count_chunks(loader, &container->chunk_count) ||
        !(container->chunks = qs_keep_raw(loader, container->chunk_count, sizeof(qsk_chunk))) ||
        !(container->clips = qs_keep_raw(loader, container->chunk_count, sizeof(const qsk_chunk *))))
        return false;
    const uint8_t *start = (const uint8_t *)loader->data + QSK_HEADER_BYTES;
    for (uint32_t i = 0; i < container->chunk_count; i++) {
        qsk_chunk *chunk = &container->chunks[i];
        if (!describe_chunk(loader, start, chunk) || !file_chunk(loader, container, chunk))
            return false;
        start += (size_t)chunk->stored_bytes + QSK_FRAMING_BYTES;
    }
    for (qsk_kind kind = QSK_INFO; kind <= QSK_SKIN; kind++)
        if (!container->single[kind])
            return qs_reject(loader, NULL, "there is no %s chunk", qsk_tag(kind));
    return true;
}
