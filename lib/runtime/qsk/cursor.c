#include "runtime/qsk/cursor.h"

#include <stdio.h>
#define ZSTD_STATIC_LINKING_ONLY /* for a context in the loader's memory */
#include <zstd.h>

void qs_qsk_complain(qsk_cursor *in, const char *format, ...)
{
    if (in->failed)
        return;
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const char *at = (const char *)in->chunk->start;
    qs_loader_error(in->loader, QS_ERR_INPUT, at, "the %s chunk at byte %td is invalid: %s", in->chunk->tag,
                    at - in->loader->data, cause);
    in->failed = true;
}

qsk_reader qs_qsk_reader(qs_loader *loader, const qsk_container *container)
{
    return (qsk_reader){ .loader = loader, .container = container, .zstd_arena = qs_arena_like(&loader->scratch) };
}

void qs_qsk_reader_release(qsk_reader *reader)
{
    qs_arena_release(&reader->zstd_arena);
    reader->zstd = NULL;
}

static bool decompress(qsk_reader *reader, qsk_cursor *in)
{
    size_t stored = in->chunk->stored_bytes, size = in->chunk->unpacked_bytes;
    if (size > (uint64_t)stored * QSK_MAX_EXPANSION)
        return qsk_invalid(in, "its %zu bytes would expand to %zu, more than %d times", stored, size,
                           QSK_MAX_EXPANSION);
    if (!qs_within(in->loader, (const char *)in->chunk->start, size, max_file_bytes, "bytes in an unpacked chunk"))
        return false;
    if (stored < 4 || qsk_little_endian(in->data, 4) != ZSTD_MAGICNUMBER ||
        ZSTD_findFrameCompressedSize(in->data, stored) != stored)
        return qsk_invalid(in, "it is not one zstd frame");
    if (!reader->zstd) {
        void *room = qs_arena_alloc(&reader->zstd_arena, 1, ZSTD_estimateDCtxSize(), in->loader->err);
        if (!room) {
            qs_error_set_file(in->loader->err, in->loader->file);
            return false;
        }
        reader->zstd = ZSTD_initStaticDCtx(room, ZSTD_estimateDCtxSize());
    }
    uint8_t *unpacked = qs_scratch_raw(in->loader, 1, size + QS_INPUT_PADDING);
    if (!unpacked)
        return false;
    size_t got = ZSTD_decompressDCtx(reader->zstd, unpacked, size, in->data, stored);
    if (got != size)
        return qsk_invalid(in, "it does not unpack to the %zu bytes that it declares", size);
    memset(unpacked + size, 0, QS_INPUT_PADDING);
    in->data = unpacked;
    return true;
}

bool qs_qsk_enter(qsk_reader *reader, const qsk_chunk *chunk, qsk_cursor *in)
{
    *in = (qsk_cursor){ .loader = reader->loader,
                        .chunk = chunk,
                        .data = chunk->start + QSK_CHUNK_HEADER_BYTES,
                        .end = (uint64_t)chunk->unpacked_bytes * 8 };
    if (chunk->coding == QSK_PLANES)
        return decompress(reader, in);
    return chunk->unpacked_bytes == chunk->stored_bytes || qsk_invalid(in, "its two sizes differ");
}

bool qs_qsk_leave(qsk_cursor *in)
{
    return !in->failed && (in->end - in->bit < 8 || qsk_invalid(in, "it has bytes left over"));
}

const uint8_t *qs_qsk_bytes(qsk_cursor *in, uint64_t count)
{
    uint64_t at = (in->bit + 7) / 8;
    if (in->failed || count > in->end / 8 - at) {
        qs_qsk_complain(in, "it ends too soon");
        return NULL;
    }
    in->bit = (at + count) * 8;
    return in->data + at;
}

static uint64_t read_unsigned(qsk_cursor *in, unsigned size)
{
    const uint8_t *bytes = qs_qsk_bytes(in, size);
    return bytes ? qsk_little_endian(bytes, size) : 0;
}

uint32_t qs_qsk_u8(qsk_cursor *in)
{
    return (uint32_t)read_unsigned(in, 1);
}

uint32_t qs_qsk_u32(qsk_cursor *in)
{
    return (uint32_t)read_unsigned(in, 4);
}

float qs_qsk_f32(qsk_cursor *in)
{
    return qsk_float(qs_qsk_u32(in));
}

double qs_qsk_f64(qsk_cursor *in)
{
    uint64_t bits = read_unsigned(in, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const char *qs_qsk_string(qsk_cursor *in)
{
    const char *text = (const char *)qs_qsk_bytes(in, 0);
    if (!text)
        return NULL;
    size_t room = (size_t)((in->end - in->bit) / 8);
    const char *end = memchr(text, 0, room);
    size_t length = end ? (size_t)(end - text) : room;
    const char *copy = qs_qsk_bytes(in, length + 1) ? qs_keep_name(in->loader, text, length) : NULL;
    in->failed = !copy;
    return copy;
}

bool qs_qsk_holds(qsk_cursor *in, uint64_t count)
{
    /* A byte is a whole run of bit-coded values, or a whole triangle, or one plain value. */
    static const unsigned per_byte[] = { [QSK_PLAIN] = 1, [QSK_PLANES] = 3, [QSK_BITS] = QSK_RUN };
    if (in->failed || count > (in->end - in->bit) / 8 * per_byte[in->chunk->coding] || count > INT32_MAX)
        return qsk_invalid(in, "it is too short for the %llu values that it declares", (unsigned long long)count);
    return true;
}
