/* The numbers and formulas of .qsk version 1 that reader and writer share. docs/qsk-format.md is the specification. */
#ifndef QS_RUNTIME_QSK_FORMAT_H
#define QS_RUNTIME_QSK_FORMAT_H

#include <math.h>
#include <string.h>

#include "runtime/model/model.h"

#define QSK_MAGIC "\x89QSK\r\n\x1a\n"
/* Marks the optional fields of INFO. A file without them may end that chunk with anything. */
#define QSK_INFO_MORE "more"

enum {
    QSK_VERSION = 1,
    QSK_MAGIC_BYTES = 8,
    QSK_HEADER_BYTES = 24,
    QSK_CHUNK_HEADER_BYTES = 16,
    QSK_CHECKSUM_BYTES = 4,
    QSK_FRAMING_BYTES = QSK_CHUNK_HEADER_BYTES + QSK_CHECKSUM_BYTES,
    QSK_REQUIRED = 1,           /* a chunk's flag */
    QSK_MAX_EXPANSION = 256,    /* of a zstd frame */
    QSK_MAX_SHARED_WEIGHTS = 16 /* a point with more weights belongs to one vertex */
};

typedef enum qsk_kind {
    QSK_INFO, /* these occur once */
    QSK_SKEL,
    QSK_MESH,
    QSK_TEXC,
    QSK_SKIN,
    QSK_NORM, /* these at most once */
    QSK_TANG,
    QSK_COLR,
    QSK_MATL,
    QSK_SURF,
    QSK_UVST,
    QSK_META,
    QSK_KEYD,
    QSK_IMAG,
    QSK_NODE,
    QSK_MRPH,
    QSK_CLIP, /* and one of these for each clip */
    QSK_ANIM,
    QSK_UNKNOWN
} qsk_kind;

static inline const char *qsk_tag(qsk_kind kind)
{
    static const char *const tags[] = { "INFO", "SKEL", "MESH", "TEXC", "SKIN", "NORM", "TANG", "COLR", "MATL",
                                        "SURF", "UVST", "META", "KEYD", "IMAG", "NODE", "MRPH", "CLIP", "ANIM" };
    return tags[kind];
}

/* Whether a reader that skipped it would pose wrongly. */
static inline bool qsk_is_required(qsk_kind kind)
{
    return kind != QSK_INFO && (kind < QSK_NORM || kind > QSK_IMAG);
}

static inline bool qsk_is_clip(qsk_kind kind)
{
    return kind == QSK_CLIP || kind == QSK_ANIM;
}

/* How a chunk stores its columns of integers. */
typedef enum qsk_coding { QSK_PLAIN, QSK_PLANES, QSK_BITS } qsk_coding;

/* What is done to a column before it is split into byte planes. */
typedef enum qsk_filter { QSK_AS_IS, QSK_DELTAS, QSK_INDICES, QSK_TRIANGLES } qsk_filter;

/* Each index of a group is one base-5 digit: a new index, a place in the group before (from 1), or a listed one. */
enum { QSK_INDEX_NEW = 0, QSK_INDEX_LISTED = 4, QSK_INDEX_DIGITS = 5 };

/* How a run of a bit-coded column is predicted. */
enum { QSK_RUN_ZERO, QSK_RUN_PREVIOUS, QSK_RUN_LINE, QSK_RUN_CONSTANT };
enum {
    QSK_RUN = 32,        /* the most values in a run */
    QSK_FIRST_ORDER = 5, /* the Exp-Golomb order of a run's first value */
    QSK_ORDER_ORDER = 1, /* the order of the code that gives the other values' order */
    QSK_MAX_ORDER = 31
};

enum { QSK_BIND_SPACE, QSK_JOINT_SPACE, QSK_WHOLE_WEIGHTS };                 /* of a SKIN chunk */
enum { QSK_Y_UP = 1, QSK_HAS_REST = 2, QSK_STRETCHED = 4 };                  /* of a NODE chunk */
enum { QSK_FACES_BACK = 1 };                                                 /* of a META chunk */
enum { QSK_EACH_WEIGHT = 1, QSK_MOVES_NORMALS = 2, QSK_MOVES_TANGENTS = 4 }; /* of a morph target */

/* A joint's channels, in the order of qs_transform's floats. */
enum { QSK_ROTATION = 0, QSK_W = 3, QSK_TRANSLATION = 4, QSK_SCALE = 7, QSK_CHANNELS = 8 };
enum { QSK_BASE_FINENESS = 8, QSK_STEP_SHIFT = 20, QSK_MAX_ROTATION_STEP = 1016, QSK_MAX_STEP = 2039 };

enum { QSK_MOST_PACKED_JOINTS = 16384 }; /* a clip with more is decoded, even with QS_LOAD_PACKED_CLIPS */

#define QSK_MAX_SCALE 1e6f

/* What a clip says of one joint. A step is a code for qsk_step. */
typedef struct qsk_track {
    int32_t moving; /* a bit a channel */
    int32_t rotation_step, translation_step, scale_step;
    int32_t base[QSK_CHANNELS];
} qsk_track;

enum { QSK_TRACK_FIELDS = sizeof(qsk_track) / sizeof(int32_t) };

/* What an ANIM chunk says of one curve. */
typedef struct qsk_curve {
    int32_t target;
    int32_t property;      /* a QS_CURVE_* value, or QSK_ONE_SCALE */
    int32_t interpolation; /* a QS_CURVE_* interpolation */
    int32_t timeline;      /* or -1 for one key, when nothing moves */
    int32_t moving;        /* a bit a channel */
    int32_t step, slope_step;
    int32_t base[4];
} qsk_curve;

enum { QSK_CURVE_FIELDS = sizeof(qsk_curve) / sizeof(int32_t), QSK_ONE_SCALE = 4 };

static inline uint32_t qsk_property(const qsk_curve *curve)
{
    return curve->property == QSK_ONE_SCALE ? QS_CURVE_SCALE : (uint32_t)curve->property;
}

static inline bool qsk_is_projected(const qsk_curve *curve)
{
    return curve->property == QS_CURVE_ROTATION && curve->interpolation != QS_CURVE_CUBIC && curve->step != 0;
}

static inline uint32_t qsk_channel_count(const qsk_curve *curve)
{
    return curve->property == QSK_ONE_SCALE ? 1 : qsk_is_projected(curve) ? 3 : qs_curve_width(qsk_property(curve));
}

/* Each channel has this many columns: its values, or its slopes before, values and slopes after. */
static inline size_t qsk_columns_a_channel(const qsk_curve *curve)
{
    return curve->interpolation == QS_CURVE_CUBIC ? 3 : 1;
}

static inline float qsk_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t qsk_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Eight steps to the octave. Code 0 says that the integers are the bits of floats. */
static inline float qsk_step(int32_t code)
{
    return qsk_float((uint32_t)code << QSK_STEP_SHIFT);
}

static inline uint32_t qsk_zigzag(uint32_t value)
{
    return value << 1 ^ (0 - (value >> 31));
}

static inline uint32_t qsk_unzigzag(uint32_t code)
{
    return code >> 1 ^ (0 - (code & 1));
}

/* What a run's value number i, from 1, is expected to be. */
static inline uint32_t qsk_predict(uint32_t mode, const int32_t *values, uint32_t i)
{
    uint32_t previous = (uint32_t)values[i - 1];
    if (mode == QSK_RUN_LINE && i > 1)
        return 2 * previous - (uint32_t)values[i - 2];
    return mode == QSK_RUN_ZERO ? 0 : previous;
}

/* Whether a transform's channels are in range, and none is NaN. It has no branches. */
static inline int qsk_is_sound(float qx, float qy, float qz, float qw, float x, float y, float z, float scale)
{
    return (fabsf(qx * qx + qy * qy + qz * qz + qw * qw - 1) <= 1e-4f) & (fabsf(x) <= QS_MAX_COORDINATE) &
           (fabsf(y) <= QS_MAX_COORDINATE) & (fabsf(z) <= QS_MAX_COORDINATE) & (scale >= 0) & (scale <= QSK_MAX_SCALE);
}

/* The keys of one joint for `count` frames, at most QSK_RUN, `stride` transforms apart. `values` has a row for each
 * channel, of zeros if it does not move. Returns whether all are sound. */
bool qs_qsk_expand_keys(const qsk_track *track, const int32_t *values, uint32_t count, qs_transform *keys,
                        size_t stride);

/* The values of a qs_curve of `count` keys. `columns` has those of every channel, one after another, with zeros for
 * a channel that does not move. Returns whether all are sound. */
bool qs_qsk_expand_curve(const qsk_curve *curve, const int32_t *columns, uint32_t count, float *values);

/* The rotation that quantised keys are relative to. */
qs_quat qs_qsk_base_rotation(const int32_t base[3], int32_t step_code);

#endif
