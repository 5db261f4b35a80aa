/* Coding the integers of one band set as anchors and segments. bands.h has the terms. */
#ifndef QS_RUNTIME_QSK_ROWS_H
#define QS_RUNTIME_QSK_ROWS_H

#include "runtime/qsk/bands.h"

/* One row, before it is packed. */
typedef struct qsk_fields {
    _Alignas(16) int32_t lanes[QS_BAND];
} qsk_fields;

typedef struct qsk_rows {
    qsk_fields *fields; /* every frame of the first channel and a copy of its last, then the next channel */
    uint32_t frame_count, channel_count;

    /* Set by qs_qsk_plan_rows. */
    uint8_t *shapes; /* of the anchors' channels, and then of each segment's */
    uint32_t segment_frames, segment_count, anchor_bytes;
    uint64_t segments_size;
    bool has_long_rows;
} qsk_rows;

static inline size_t qsk_channel_stride(const qsk_rows *rows)
{
    return (size_t)rows->frame_count + 1;
}

/* Returns the roughness of two or more values: about the bits that each takes between anchors, in eighths of a bit. It
 * adds to `largest`, bit by bit, a number with as many bits as any of them needs. */
uint8_t qs_qsk_measure_channel(const int32_t *values, size_t count, uint32_t *largest);
/* Fills one channel of `fields` from a column for each lane, or NULL for zeros. */
void qs_qsk_gather_channel(qsk_fields *fields, const int32_t *const columns[QS_BAND], size_t count);

/* Chooses the length of the segments, and replaces the fields between anchors with their residuals. */
bool qs_qsk_plan_rows(qs_loader *loader, qsk_rows *rows, bool is_too_wide_for_lines);

static inline uint64_t qsk_anchors_size(const qsk_rows *rows)
{
    return rows->channel_count + ((uint64_t)rows->segment_count + 1) * rows->anchor_bytes;
}

/* Writes the anchors and, straight after them, the segments. It may also write to the eight bytes after those. */
void qs_qsk_put_rows(const qsk_rows *rows, uint32_t *frame_byte_sums, uint8_t *out);

#endif
