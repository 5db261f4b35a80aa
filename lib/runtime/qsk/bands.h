/* The keys of a clip that stays packed: the file's integers, laid out again so that any frame is found by multiplying.
 *
 * Every joint has a still transform. Joints that move are dealt into *bands* of eight, one to a lane, with rotations
 * and places (translation and scale) in separate bands. A *row* is one channel of a band at one frame: a signed field
 * for each lane, of one width in the lower four lanes and another in the upper four. Every few frames comes an
 * *anchor*, whose rows hold whole values. The frames between two anchors, a *segment*, hold only what a straight line
 * between them misses, in the widths which that segment needs. Nothing is rounded again, so the keys are those of the
 * file. */
#ifndef QS_RUNTIME_QSK_BANDS_H
#define QS_RUNTIME_QSK_BANDS_H

#include "runtime/qsk/format.h"

enum {
    QSK_BAND = 8,
    QSK_WIDEST_FIELD = 23,
    QSK_WIDEST_LINE = 17, /* between wider anchors a line is not exact in float32, so every frame is an anchor */
    QSK_LONGEST_SEGMENT = 16,
    QSK_SHORT_ROW = 16,  /* bytes, which one load takes */
    QSK_ROW_PADDING = 32 /* bytes that may be read from the start of any row */
};

/* A row's *shape* is a byte: a code for the width of its lower fields, and above it one for the upper fields. */
#define QSK_WIDTH(code) ((code) <= 12 ? (code) : (code) == 13 ? 14 : (code) == 14 ? QSK_WIDEST_LINE : QSK_WIDEST_FIELD)
#define QSK_FIELD_WIDTH(shape, lane) QSK_WIDTH((lane) < 4 ? (shape) % 16 : (shape) / 16)
#define QSK_FIELD_START(shape, lane)                                                                                   \
    (((lane) < 4 ? 0 : 4 * QSK_FIELD_WIDTH(shape, 0)) + (lane) % 4 * QSK_FIELD_WIDTH(shape, lane))
#define QSK_ROW_BYTES(shape) ((QSK_FIELD_WIDTH(shape, 0) + QSK_FIELD_WIDTH(shape, 4) + 1) / 2)

typedef struct qsk_band {
    uint16_t halves[QSK_BAND]; /* where each lies in a pose, in pairs of floats; spare lanes repeat the last */
    uint16_t steps[QSK_BAND];  /* codes for qsk_step */
    uint8_t channels;          /* 3, or 4 with a scale that moves; 0 if its keys are float32, in `exact` */
    uint8_t lanes, is_place;
} qsk_band;

/* The bands whose keys have the same times. */
typedef struct qsk_sheet {
    const float *times; /* NULL for the clip's own frames */
    const qsk_band *bands;
    const uint16_t *scale_steps;     /* for each lane of each band, if a scale moves */
    const uint8_t *anchors;          /* the shape of each channel, then the rows of each anchor */
    const uint8_t *segments;         /* for each, the shape of each channel, then the rows of each frame */
    const uint32_t *frame_byte_sums; /* of one frame from each of the segments before this one */
    const float *exact;              /* for each frame, four floats for each joint of each exact band */
    uint32_t frame_count, band_count, channel_count;
    uint32_t anchor_bytes, exact_floats; /* of one frame */
    uint16_t exact_count;                /* the last bands */
    uint8_t segment_frames;
    bool has_long_rows;
    bool holds; /* each key lasts until the next */
} qsk_sheet;

/* Everything follows this in one block. */
typedef struct qsk_packed {
    const float *stills; /* a list for each of: the projected rotation's three, the translation's, perhaps the scale */
    uint16_t joint_count;
    bool scaled;
    uint32_t sheet_count;
    qsk_sheet sheets[];
} qsk_packed;

/* How far along its segment's line a frame is, in 64ths, so that the product with a difference of anchors is exact. */
static inline float qsk_along(uint32_t frame, uint32_t segment_frames)
{
    static const uint16_t steps[QSK_LONGEST_SEGMENT + 1] = { /* 2^14 / the length, rounded up */
                                                             0,    16384, 8192, 5462, 4096, 3277, 2731, 2341, 2048,
                                                             1821, 1639,  1490, 1366, 1261, 1171, 1093, 1024
    };
    return (float)(int32_t)((frame * steps[segment_frames] + 128) >> 8) / 64;
}

/* Adding this rounds a float32 below 2^22 to a whole number. */
#define QSK_ROUNDER 12582912.0f

/* The rotation or the place of a joint that moves. */
typedef struct qsk_half {
    uint32_t joint;
    bool is_place;
    int32_t step, scale_step;
    const int32_t *channels[4]; /* the file's integer for each frame, or NULL for zeros */
    const float *exact;         /* in their place, four floats for each frame, `stride` floats apart */
    size_t stride;
    uint64_t roughness; /* left to qs_qsk_pack_clip */
} qsk_half;

/* No half occurs twice in it, and it has two frames or more. */
typedef struct qsk_sheet_plan {
    const float *times;
    uint32_t frame_count;
    bool holds;
    qsk_half *halves;
    uint32_t half_count;
} qsk_sheet_plan;

/* Whether rows can hold these integers, which may be NULL. */
bool qs_qsk_fit_rows(const int32_t *values, uint32_t count);

/* Gives a clip of at most QSK_MOST_PACKED_JOINTS joints its sampler. A half in rows is relative to its joint's still
 * transform. Any curves that the clip has are applied last. */
bool qs_qsk_pack_clip(qs_loader *loader, qs_clip_data *clip, const qs_transform *stills, const qsk_sheet_plan *plans,
                      uint32_t count);

qs_clip_sampler qs_qsk_sample_packed;

typedef struct qsk_band_kernels {
    void (*stills)(qs_transform *locals, const qsk_packed *clip);
    void (*sheet)(qs_transform *locals, const qsk_sheet *sheet, qs_moment moment);
} qsk_band_kernels;

extern const qsk_band_kernels qs_qsk_bands_simd4, qs_qsk_bands_avx2;

#endif
