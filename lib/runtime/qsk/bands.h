/* The keys of a clip that stays packed: the file's integers, laid out again so that any frame is found by multiplying.
 *
 * Curves of one property are grouped into *bands* of eight, one to a SIMD lane, and the bands whose keys have the same
 * times make a *band set*. Each channel of a band is a table, with a column for each lane and a *row* for each frame. A
 * row is stored as eight signed bit fields, of one width in the lower four lanes and another in the upper four.
 *
 * Every few frames comes an *anchor*, whose rows hold whole values. The frames between two anchors, a *segment*, hold
 * only their residuals from the straight line between the anchors, in the widths which that segment needs. Nothing is
 * rounded again, so the keys are those of the file.
 *
 * Curves that are still are folded into lists of plain values. */
#ifndef QS_RUNTIME_QSK_BANDS_H
#define QS_RUNTIME_QSK_BANDS_H

#include "runtime/model/pose/curve_bands.h"
#include "runtime/qsk/format.h"

enum {
    QSK_WIDEST_FIELD = 23,
    QSK_WIDEST_LINE = 17, /* between wider anchors a line is not exact in float32, so every frame is an anchor */
    QSK_LONGEST_SEGMENT = 16,
    QSK_MOST_BANDS = 16, /* in a band set, so that its decoded keys fit on the stack */
    QSK_SHORT_ROW = 16,  /* bytes, which one load takes */
    QSK_ROW_PADDING = 32 /* bytes that may be read from the start of any row */
};

/* A row's *shape* is a byte: a code for the width of its lower fields, and above it one for the upper fields. */
#define QSK_WIDTH(code) ((code) <= 12 ? (code) : (code) == 13 ? 14 : (code) == 14 ? QSK_WIDEST_LINE : QSK_WIDEST_FIELD)

static inline unsigned qsk_width(unsigned code)
{
    static const uint8_t widths[16] = {
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, QSK_WIDTH(13), QSK_WIDTH(14), QSK_WIDTH(15)
    };
    return widths[code];
}

static inline unsigned qsk_row_bytes(unsigned shape)
{
    return (qsk_width(shape % 16) + qsk_width(shape / 16) + 1) / 2;
}

/* A band's header. Its base values follow it, channel by channel, and then comes the next band. If the bases fit, they
 * are the file's own, an int16_t for each lane in use. Otherwise they are the floats that those stand for, eight a
 * channel, and a rotation has four. */
typedef struct qsk_band {
    uint16_t targets[QS_BAND]; /* spare lanes repeat the last */
    uint16_t steps[QS_BAND];   /* codes for qsk_step */
    uint8_t property;          /* as in qsk_curve */
    uint8_t lanes;
    uint8_t bytes; /* of this and its bases */
    bool has_floats;
} qsk_band;

static inline unsigned qsk_band_channels(unsigned property)
{
    return property == QSK_ONE_SCALE || property == QS_CURVE_MORPH ? 1 : 3;
}

/* A band set's header. Its parts lie at these offsets from the start of the clip's block. */
typedef struct qsk_band_set {
    uint32_t times; /* a float for each frame; 0 for the clip's own frames */
    uint32_t bands;
    uint32_t frame_byte_sums; /* for each segment, the bytes of one frame from each of those before it */
    uint32_t anchors;         /* the shape of each channel, then the rows of each anchor */
    uint32_t segments;        /* for each, the shape of each channel, then the rows of each frame */
    uint32_t frame_count;
    uint16_t anchor_bytes;
    uint8_t band_count, rotation_count, channel_count; /* the bands of rotations come last */
    uint8_t segment_frames;
    bool has_long_rows;
    bool holds; /* each key lasts until the next */
} qsk_band_set;

enum { QSK_STILL_KINDS = QS_CURVE_MORPH + 1 };

/* Everything follows this in one block: the band sets, the still values by property, with rotations projected, their
 * targets as uint16_t, and the band sets' parts. */
typedef struct qsk_packed {
    uint32_t set_count, still_targets;
    uint16_t still_counts[QSK_STILL_KINDS];
    qsk_band_set sets[];
} qsk_packed;

static inline const void *qsk_part(const qsk_packed *packed, uint32_t offset)
{
    return (const char *)packed + offset;
}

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

/* One moving curve as the file has it, which is to be a lane of a band. */
typedef struct qsk_lane {
    uint32_t target;
    uint8_t property; /* as in qsk_curve */
    bool holds;
    int32_t step, base[3];
    uint32_t timeline;          /* lanes with the same number share a band set */
    uint32_t key_count;         /* at least 2 */
    const float *times;         /* NULL for the clip's own frames */
    const int32_t *channels[3]; /* an integer for each key, or NULL for zeros */
    uint8_t roughness[3];       /* of each channel; set by qs_qsk_fits_band, like the next */
    bool is_wide;
} qsk_lane;

/* Whether a band can hold the lane. If so, its keys are also known to be finite, and within QS_MAX_COORDINATE. */
bool qs_qsk_fits_band(qsk_lane *lane);

/* A property that keeps one value, with as many floats as a qs_curve has. */
typedef struct qsk_still {
    uint32_t target, property;
    float value[4];
} qsk_still;

/* Each property of a target has at most one lane or one still. */
typedef struct qsk_clip_parts {
    qsk_lane *lanes; /* only those that qs_qsk_fits_band accepts */
    qsk_still *stills;
    uint32_t lane_count, still_count;
} qsk_clip_parts;

/* Packs the parts, and gives the clip its sampler. A clip of curves may keep some float32 curves besides. */
bool qs_qsk_pack_clip(qs_loader *loader, const qs_model *model, qs_clip_data *clip, const qsk_clip_parts *parts);

qs_clip_sampler qs_qsk_sample_simd4, qs_qsk_sample_avx2;

#endif
