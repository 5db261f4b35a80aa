#include "export/qsk/output.h"

#include <zlib.h>
#include <zstd.h>

#include "runtime/base/error.h"

qsk_output qs_qsk_output(qsk_coding coding, qs_allocator allocator, qs_error *err)
{
    qs_arena arena = { .allocator = allocator };
    return (qsk_output){ .coding = coding, .bytes.arena = arena, .breaks.arena = arena, .scratch = arena, .err = err };
}

void qs_qsk_output_release(qsk_output *out)
{
    qs_vector_release(&out->bytes);
    qs_vector_release(&out->breaks);
    qs_arena_release(&out->scratch);
}

static void *noting_failure(qsk_output *out, void *memory)
{
    out->failed = !memory;
    return memory;
}

void *qs_qsk_output_scratch(qsk_output *out, size_t count, size_t size)
{
    return out->failed ? NULL : noting_failure(out, qs_arena_zalloc(&out->scratch, count, size, out->err));
}

uint8_t *qs_qsk_put_room(qsk_output *out, size_t size)
{
    out->spare_bits = 0;
    return out->failed || !size ? NULL : noting_failure(out, qs_vector_extend(&out->bytes, size, 1, out->err));
}

void qs_qsk_put_bytes(qsk_output *out, const void *data, size_t size)
{
    uint8_t *room = qs_qsk_put_room(out, size);
    if (room)
        memcpy(room, data, size);
}

void qs_qsk_put_unsigned(qsk_output *out, uint64_t value, unsigned size)
{
    uint8_t *room = qs_qsk_put_room(out, size);
    for (unsigned i = 0; room && i < size; i++)
        room[i] = (uint8_t)(value >> 8 * i);
}

void qs_qsk_put_f32(qsk_output *out, float value)
{
    qs_qsk_put_unsigned(out, qsk_float_bits(value), 4);
}

void qs_qsk_put_f64(qsk_output *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    qs_qsk_put_unsigned(out, bits, 8);
}

void qs_qsk_put_string(qsk_output *out, const char *text)
{
    qs_qsk_put_bytes(out, text, strlen(text) + 1);
}

void qs_qsk_put_output(qsk_output *out, const qsk_output *other)
{
    out->failed |= other->failed;
    qs_qsk_put_bytes(out, other->bytes.items, other->bytes.count);
}

void qs_qsk_put_break(qsk_output *out)
{
    size_t *at = out->failed ? NULL : noting_failure(out, qs_vector_extend(&out->breaks, 1, sizeof *at, out->err));
    if (at)
        *at = out->bytes.count;
}

/* Ends a zstd block, and so starts a new Huffman table, at each break and after every `longest` bytes. A table takes a
 * loader as long as some kilobytes do, so short blocks are joined. */
static bool compress_blocks(ZSTD_CCtx *zstd, const qsk_output *chunk, size_t longest, ZSTD_outBuffer *frame)
{
    enum { SHORTEST = 2048, LEVEL = 16, LEVEL_FOR_LARGE = 9, LARGE = 1 << 18 };
    const size_t *breaks = chunk->breaks.items, size = chunk->bytes.count;
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, size < LARGE ? LEVEL : LEVEL_FOR_LARGE);
    ZSTD_CCtx_setPledgedSrcSize(zstd, size);
    frame->pos = 0;
    ZSTD_inBuffer block = { chunk->bytes.items, 0, 0 };
    for (size_t next = 0; block.size < size;) {
        while (next < chunk->breaks.count && breaks[next] < block.pos + SHORTEST)
            next++;
        size_t end = next < chunk->breaks.count ? breaks[next] : size;
        block.size = end - block.pos > longest ? block.pos + longest : end;
        if (ZSTD_compressStream2(zstd, frame, &block, block.size < size ? ZSTD_e_flush : ZSTD_e_end) != 0)
            return false;
    }
    return true;
}

static ZSTD_outBuffer compress_chunk(qsk_output *chunk)
{
    enum { LEAST_BLOCK_BYTES = 4, BLOCK_OVERHEAD = 8 };
    size_t size = chunk->bytes.count;
    ZSTD_outBuffer frame = { NULL, ZSTD_compressBound(size) + BLOCK_OVERHEAD * (chunk->breaks.count + size / 1024), 0 };
    if (!(frame.dst = qs_qsk_output_scratch(chunk, frame.size, 1)))
        return frame;
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    bool done = zstd && compress_blocks(zstd, chunk, SIZE_MAX, &frame);
    if (done && size > frame.pos * QSK_MAX_EXPANSION) /* very regular data: short blocks bound the ratio */
        done = compress_blocks(zstd, chunk, (size_t)LEAST_BLOCK_BYTES * QSK_MAX_EXPANSION, &frame);
    ZSTD_freeCCtx(zstd);
    chunk->failed = !(done || qs_fail(chunk->err, QS_ERR_MEMORY, "out of memory while compressing"));
    return frame;
}

static void put_checksum(qsk_output *file, size_t from)
{
    if (!file->failed)
        qs_qsk_put_unsigned(file, crc32_z(0, (uint8_t *)file->bytes.items + from, file->bytes.count - from),
                            QSK_CHECKSUM_BYTES);
}

void qs_qsk_put_chunk(qsk_output *file, qsk_kind kind, qsk_output *chunk)
{
    size_t start = file->bytes.count, size = chunk->bytes.count;
    if (size > INT32_MAX)
        chunk->failed = !qs_fail(file->err, QS_ERR_UNSUPPORTED, "a %s chunk would pass 2 GiB", qsk_tag(kind));
    ZSTD_outBuffer stored = { chunk->bytes.items, size, size };
    if (chunk->coding == QSK_PLANES)
        stored = compress_chunk(chunk);
    file->failed |= chunk->failed;
    qs_qsk_put_bytes(file, qsk_tag(kind), 4);
    qs_qsk_put_unsigned(file, qsk_is_required(kind) ? QSK_REQUIRED : 0, 2);
    qs_qsk_put_unsigned(file, chunk->coding, 2);
    qs_qsk_put_unsigned(file, stored.pos, 4);
    qs_qsk_put_unsigned(file, size, 4);
    qs_qsk_put_bytes(file, stored.dst, stored.pos);
    put_checksum(file, start);
    qs_qsk_output_release(chunk);
}

void qs_qsk_put_header(qsk_output *file, uint64_t chunk_bytes)
{
    qs_qsk_put_bytes(file, QSK_MAGIC, QSK_MAGIC_BYTES);
    qs_qsk_put_unsigned(file, QSK_VERSION, 4);
    qs_qsk_put_unsigned(file, QSK_HEADER_BYTES + chunk_bytes, 8);
    put_checksum(file, 0);
}
