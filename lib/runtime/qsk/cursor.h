/* Reads the fields of one chunk. After the first failure every read gives 0 or NULL, and that error is kept. */
#ifndef QS_RUNTIME_QSK_CURSOR_H
#define QS_RUNTIME_QSK_CURSOR_H

#include "runtime/qsk/container.h"

/* What the cursors of one load share. */
typedef struct qsk_reader {
    qs_loader *loader;
    const qsk_container *container;
    bool bind4;               /* as INFO says, once that has been read */
    struct ZSTD_DCtx_s *zstd; /* made on first use */
    qs_arena zstd_arena;
} qsk_reader;

qsk_reader qs_qsk_reader(qs_loader *loader, const qsk_container *container);
/* Frees the zstd context. The reader can still be used. */
void qs_qsk_reader_release(qsk_reader *reader);

typedef struct qsk_cursor {
    qs_loader *loader;
    const qsk_chunk *chunk;
    const uint8_t *data; /* at least 16 bytes can be read past the end */
    uint64_t bit, end;   /* in bits */
    bool failed;
} qsk_cursor;

bool qs_qsk_enter(qsk_reader *reader, const qsk_chunk *chunk, qsk_cursor *in);
/* Fails if anything did, or if bytes are left over. */
bool qs_qsk_leave(qsk_cursor *in);

void qs_qsk_complain(qsk_cursor *in, const char *format, ...) QS_PRINTF(2, 3);
#define qsk_invalid(in, ...) (qs_qsk_complain(in, __VA_ARGS__), qs_failure())

/* These start at the next whole byte. */
const uint8_t *qs_qsk_bytes(qsk_cursor *in, uint64_t count);
uint32_t qs_qsk_u8(qsk_cursor *in);
uint32_t qs_qsk_u32(qsk_cursor *in);
float qs_qsk_f32(qsk_cursor *in);
double qs_qsk_f64(qsk_cursor *in);
const char *qs_qsk_string(qsk_cursor *in); /* copied to the result arena */

/* Whether what is left of the chunk could hold that many values: ask before allocating for a count. */
bool qs_qsk_holds(qsk_cursor *in, uint64_t count);

/* Reads from 1 to QSK_RUN values of a bit-coded column. */
bool qs_qsk_read_run(qsk_cursor *in, int32_t *values, uint32_t count);

bool qs_qsk_column_into(qsk_cursor *in, int32_t *values, uint32_t count);
/* Reads a column into the scratch arena. */
int32_t *qs_qsk_column(qsk_cursor *in, uint32_t count);
/* Reads a column, and checks that each value is from `low` up to but not including `end`. `what` names one in the
 * error. */
int32_t *qs_qsk_column_within(qsk_cursor *in, uint32_t count, int32_t low, int32_t end, const char *what);
/* Reads a list of reals, which is a step and a column, and checks that each is within QS_MAX_COORDINATE. */
float *qs_qsk_reals(qsk_cursor *in, uint32_t count);
/* Reads three lists of reals: x, y and z. */
void qs_qsk_vectors(qsk_cursor *in, uint32_t count, const float *axes[3]);
/* Reads `width` lists of reals, and interleaves them in the result arena. */
float *qs_qsk_keep_tuples(qsk_cursor *in, uint32_t count, size_t width);

#endif
