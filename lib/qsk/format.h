/* The numbers and formulas of .qsk version 1 that reader and writer share. docs/qsk-format.md is the specification. */
#ifndef QS_QSK_FORMAT_H
#define QS_QSK_FORMAT_H

#include <math.h>
#include <string.h>

#include "model/model.h"

#define QSK_MAGIC "\x89QSK\r\n\x1a\n"
/* Marks the later fields of INFO, since files of 1.0's time may end it with anything. */
#define QSK_INFO_MORE "more"

enum {
    QSK_VERSION = 1,
    QSK_MAGIC_BYTES = 8,
    QSK_HEADER_BYTES = 24,
    QSK_CHUNK_HEADER_BYTES = 16,
    QSK_CHECKSUM_BYTES = 4,
    QSK_FRAMING_BYTES = QSK_CHUNK_HEADER_BYTES + QSK_CHECKSUM_BYTES,
    QSK_REQUIRED = 1,         /* a chunk's flag */
    QSK_MAX_EXPANSION = 256,  /* of a zstd frame */
    QSK_MAX_SHARED_PULLS = 16 /* a point with more weights belongs to one vertex */
};

/* The chunks that occur once, the one that may, and the one that repeats. */
typedef enum qsk_kind { QSK_INFO, QSK_SKEL, QSK_MESH, QSK_TEXC, QSK_SKIN, QSK_NORM, QSK_CLIP, QSK_UNKNOWN } qsk_kind;

static inline const char *qsk_tag(qsk_kind kind)
{
    static const char *const tags[] = { "INFO", "SKEL", "MESH", "TEXC", "SKIN", "NORM", "CLIP" };
    return tags[kind];
}

/* How a chunk stores its columns of integers. */
typedef enum qsk_coding { QSK_PLAIN, QSK_PLANES, QSK_BITS } qsk_coding;

/* What is done to a column before it is split into byte planes. */
typedef enum qsk_filter { QSK_AS_IS, QSK_DELTAS, QSK_INDICES, QSK_TRIANGLES } qsk_filter;

/* Each index of a group is one base-5 digit: a new index, a place in the group before (from 1), or a listed one. */
enum { QSK_INDEX_NEW = 0, QSK_INDEX_LISTED = 4, QSK_INDEX_DIGITS = 5 };

/* How a run of a bit-coded column is predicted. */
enum { QSK_RUN_ZERO, QSK_RUN_PREVIOUS, QSK_RUN_LINE, QSK_RUN_CONSTANT };
enum { QSK_RUN = 32, QSK_FIRST_ORDER = 5, QSK_ORDER_ORDER = 1, QSK_MAX_ORDER = 31 };

enum { QSK_BIND_SPACE = 0, QSK_JOINT_SPACE = 1 }; /* of a SKIN chunk */

/* A joint's channels, in the order of qs_transform's floats. */
enum { QSK_ROTATION = 0, QSK_W = 3, QSK_TRANSLATION = 4, QSK_SCALE = 7, QSK_CHANNELS = 8 };
enum { QSK_BASE_FINENESS = 8, QSK_STEP_SHIFT = 20, QSK_MAX_ROTATION_STEP = 1016, QSK_MAX_STEP = 2039 };

#define QSK_MAX_SCALE 1e6f

/* What a clip says of one joint. A step is a code for qsk_step. */
typedef struct qsk_track {
    int32_t moving; /* a bit a channel */
    int32_t rotation_step, translation_step, scale_step;
    int32_t base[QSK_CHANNELS];
} qsk_track;

enum { QSK_TRACK_FIELDS = sizeof(qsk_track) / sizeof(int32_t) };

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

/* The rotation that a track's quantised keys are relative to. */
qs_quat qs_qsk_base_rotation(const qsk_track *track);

#endif
