/* Writes the fields of a chunk, and chunks into a file. After the first failure every call does nothing. */
#ifndef QS_EXPORT_QSK_OUTPUT_H
#define QS_EXPORT_QSK_OUTPUT_H

#include "runtime/base/arena.h"
#include "runtime/qsk/format.h"

typedef struct qsk_output {
    qsk_coding coding;
    qs_vector bytes;
    qs_vector breaks;    /* size_t offsets at which the bytes' statistics change */
    qs_arena scratch;    /* for the chunk's writer; lasts as long as the output */
    unsigned spare_bits; /* in the last byte */
    qs_error *err;
    bool failed;
} qsk_output;

qsk_output qs_qsk_output(qsk_coding coding, qs_allocator allocator, qs_error *err);
void qs_qsk_output_release(qsk_output *out);
/* Returns zeroed memory, or NULL once the output has failed. */
void *qs_qsk_output_scratch(qsk_output *out, size_t count, size_t size);

/* These start at the next whole byte. */
uint8_t *qs_qsk_put_room(qsk_output *out, size_t size);
void qs_qsk_put_bytes(qsk_output *out, const void *data, size_t size);
void qs_qsk_put_unsigned(qsk_output *out, uint64_t value, unsigned size);
void qs_qsk_put_f32(qsk_output *out, float value);
void qs_qsk_put_f64(qsk_output *out, double value);
void qs_qsk_put_string(qsk_output *out, const char *text);
/* Appends everything in `other`, and takes on its failure. */
void qs_qsk_put_output(qsk_output *out, const qsk_output *other);
void qs_qsk_put_break(qsk_output *out);

/* The filter matters only to QSK_PLANES. */
void qs_qsk_put_column(qsk_output *out, const int32_t *values, size_t count, qsk_filter filter);
/* Rounds floats `stride` bytes apart to multiples of `step`. They are kept as they are if it is 0, or too fine. */
void qs_qsk_put_reals(qsk_output *out, const void *first, size_t stride, size_t count, float step, qsk_filter filter);
/* Writes three consecutive floats of each item as three lists of reals: x, y and z. */
void qs_qsk_put_vectors(qsk_output *out, const void *first, size_t stride, size_t count, float step, qsk_filter filter);

/* Writes `count` tuples of floats as `width` lists of reals. */
void qs_qsk_put_tuples(qsk_output *out, const void *tuples, size_t width, size_t count, float step, qsk_filter filter);
/* A column of integers `stride` bytes apart. */
void qs_qsk_put_integers(qsk_output *out, const void *first, size_t stride, size_t count, qsk_filter filter);

/* Appends `chunk` with its header and checksum, and releases it. */
void qs_qsk_put_chunk(qsk_output *file, qsk_kind kind, qsk_output *chunk);
/* A file's header, for that many bytes of chunks. */
void qs_qsk_put_header(qsk_output *file, uint64_t chunk_bytes);

/* Multiples of a step up to this many survive the trip through float32. */
enum { QSK_MAX_STEPS = 1 << 22 };

#endif
