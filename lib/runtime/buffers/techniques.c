/* The table of techniques, and each one's palette encoding. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "qskin/buffers.h"
#include "runtime/base/error.h"

#define LANES 4
#include "runtime/math/lanes.h"

typedef lanes vec4 __attribute__((aligned(4), may_alias)); /* as it lies in a caller's buffer */

LANES_INLINE void put_transposed(vec4 *out, size_t stride, lanes a, lanes b, lanes c, lanes d)
{
    lanes v[4] = { a, b, c, d };
    transpose(v);
    out[0] = v[0], out[stride] = v[1], out[2 * stride] = v[2], out[3 * stride] = v[3];
}

/* Encoders work on four joints at once, one in each lane. */
typedef struct four_joints {
    vec4 q[4]; /* x, y, z, w */
    vec4 t[4]; /* x, y, z, scale */
} four_joints;

LANES_INLINE four_joints load_four(const qs_transform *palette)
{
    const vec4 *in = (const vec4 *)palette;
    four_joints joints;
    put_transposed(joints.q, 1, in[0], in[2], in[4], in[6]);
    put_transposed(joints.t, 1, in[1], in[3], in[5], in[7]);
    return joints;
}

LANES_INLINE void encode_by_fours(void *out, const qs_transform *palette, size_t count, size_t rows,
                                  void (*four)(vec4 *, four_joints))
{
    /* The last few joints pass through padded copies, so that the one inlined copy of `four` serves them too. */
    qs_transform rest[4];
    vec4 encoded[16], *next = out;
    for (size_t left = count; left > 0; left -= 4, palette += 4, next += 4 * rows) {
        bool partial = left < 4;
        if (partial)
            memcpy(memset(rest, 0, sizeof rest), palette, left * sizeof *rest);
        four(partial ? encoded : next, load_four(partial ? rest : palette));
        if (partial) {
            memcpy(next, encoded, left * rows * sizeof *encoded);
            break;
        }
    }
}

LANES_INLINE void rotation_matrices(vec4 m[3][3], four_joints joints)
{
    vec4 x = joints.q[0], y = joints.q[1], z = joints.q[2], w = joints.q[3], s = joints.t[3];
    vec4 x2 = x * (s + s), y2 = y * (s + s), z2 = z * (s + s);
    m[0][0] = s - y * y2 - z * z2, m[0][1] = x * y2 - w * z2, m[0][2] = x * z2 + w * y2;
    m[1][0] = x * y2 + w * z2, m[1][1] = s - x * x2 - z * z2, m[1][2] = y * z2 - w * x2;
    m[2][0] = x * z2 - w * y2, m[2][1] = y * z2 + w * x2, m[2][2] = s - x * x2 - y * y2;
}

LANES_INLINE void four_mat4(vec4 *out, four_joints joints)
{
    vec4 m[3][3], zero = { 0 };
    rotation_matrices(m, joints);
    put_transposed(out, 4, m[0][0], m[1][0], m[2][0], zero);
    put_transposed(out + 1, 4, m[0][1], m[1][1], m[2][1], zero);
    put_transposed(out + 2, 4, m[0][2], m[1][2], m[2][2], zero);
    put_transposed(out + 3, 4, joints.t[0], joints.t[1], joints.t[2], zero + 1);
}

LANES_INLINE void four_mat3x4(vec4 *out, four_joints joints)
{
    vec4 m[3][3];
    rotation_matrices(m, joints);
    put_transposed(out, 3, m[0][0], m[0][1], m[0][2], joints.t[0]);
    put_transposed(out + 1, 3, m[1][0], m[1][1], m[1][2], joints.t[1]);
    put_transposed(out + 2, 3, m[2][0], m[2][1], m[2][2], joints.t[2]);
}

LANES_INLINE void four_dualquat(vec4 *out, four_joints joints)
{
    vec4 x = joints.q[0], y = joints.q[1], z = joints.q[2], w = joints.q[3];
    vec4 a = joints.t[0] * 0.5f, b = joints.t[1] * 0.5f, c = joints.t[2] * 0.5f;
    put_transposed(out, 2, x, y, z, w);
    put_transposed(out + 1, 2, a * w + b * z - c * y, b * w + c * x - a * z, c * w + a * y - b * x,
                   -(a * x + b * y + c * z));
}

LANES_INLINE lane_bits larger(lane_bits a, lane_bits b)
{
    lane_bits first = a > b;
    return (a & first) | (b & ~first);
}

/* Multiplies each quaternion by sqrt(factor * |scale|). Since q and -q are the same turn, the sign of w is free to hold
 * the sign of the scale. `least` keeps w from being 0, which would have none. */
LANES_INLINE void fold_scale(vec4 q[4], four_joints joints, float factor, float least)
{
    vec4 scale = joints.t[3], root = square_root(factor * flip_sign(scale, scale)),
         turned = flip_sign(root, joints.q[3]);
    UNROLLED
    for (int i = 0; i < 4; i++)
        q[i] = joints.q[i] * turned;
    lane_bits mirrored = scale < 0;
    q[3] = (vec4)(larger((lane_bits)q[3], (lane_bits)(root * least) & mirrored) | (mirrored & INT32_MIN));
}

/* shaders/quat-fold.glsl gives the layout. */
LANES_INLINE void four_fold(vec4 *out, four_joints joints)
{
    vec4 q[4], w = joints.q[3];
    fold_scale(q, joints, 2, FLT_EPSILON);
    put_transposed(out, 2, q[0], q[1], q[2], q[3]);
    put_transposed(out + 1, 2, joints.t[0], joints.t[1], joints.t[2], joints.t[3] * (2 * w * w - 1));
}

static void encode_fold(void *out, const qs_transform *palette, size_t count)
{
    encode_by_fours(out, palette, count, 2, four_fold);
}

static void encode_mat4(void *out, const qs_transform *palette, size_t count)
{
    encode_by_fours(out, palette, count, 4, four_mat4);
}

static void encode_mat3x4(void *out, const qs_transform *palette, size_t count)
{
    encode_by_fours(out, palette, count, 3, four_mat3x4);
}

static void encode_dualquat(void *out, const qs_transform *palette, size_t count)
{
    encode_by_fours(out, palette, count, 2, four_dualquat);
}

static void copy_rows(void *out, const float *matrices, size_t count)
{
    memcpy(out, matrices, count * sizeof(vec4[3]));
}

static void columns_from_rows(void *out, const float *matrices, size_t count)
{
    const vec4 *rows = (const vec4 *)matrices;
    for (size_t i = 0; i < count; i++, rows += 3)
        put_transposed((vec4 *)out + 4 * i, 1, rows[0], rows[1], rows[2], (vec4){ 0, 0, 0, 1 });
}

static void encode_quat(void *out, const qs_transform *palette, size_t count)
{
    memcpy(out, palette, count * sizeof *palette);
}

/* Rounds four numbers to signed 16-bit multiples of one power of two, and returns that power's biased exponent. */
LANES_INLINE lane_bits share_exponent(lane_bits mantissas[4], const vec4 values[4])
{
    /* The floor on the largest value keeps the exponent of a step above 0. */
    enum { FRACTION_BITS = FLT_MANT_DIG - 1, BIAS = FLT_MAX_EXP - 1, LEAST_EXPONENT = 16, TOP_BIT = 14 };
    lane_bits largest = (lane_bits){ 0 } + (LEAST_EXPONENT << FRACTION_BITS);
    UNROLLED
    for (int i = 0; i < 4; i++)
        largest = larger(largest, (lane_bits)values[i] & INT32_MAX);
    /* The margin keeps the largest from rounding up to 32768. */
    lane_bits exponent = ((lane_bits)((vec4)largest * 1.0001f) >> FRACTION_BITS & 0xff) - TOP_BIT;
    vec4 per_step = (vec4)((2 * BIAS - exponent) << FRACTION_BITS);
    /* Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits. */
    UNROLLED
    for (int i = 0; i < 4; i++)
        mantissas[i] = (lane_bits)(values[i] * per_step + 0x1.8p23f) & 0xffff;
    return exponent;
}

/* shaders/quat-packed.glsl gives the layout. */
LANES_INLINE void four_packed(vec4 *out, four_joints joints)
{
    typedef uint32_t uvec4 __attribute__((vector_size(16)));
    vec4 q[4], words[4];
    fold_scale(q, joints, 1, 0x1.1p-15f); /* just over half of the largest step, so that it rounds to one */
    const vec4 t[4] = { joints.t[0], joints.t[1], joints.t[2] };
    lane_bits high[4], low[4];
    lane_bits q_exponent = share_exponent(high, q), t_exponent = share_exponent(low, t);
    low[3] = q_exponent << 8 | t_exponent;
    UNROLLED
    for (int i = 0; i < 4; i++)
        words[i] = (vec4)((uvec4)high[i] << 16 | (uvec4)low[i]);
    put_transposed(out, 1, words[0], words[1], words[2], words[3]);
}

static void encode_packed(void *out, const qs_transform *palette, size_t count)
{
    encode_by_fours(out, palette, count, 1, four_packed);
}

static qs_transform decode_packed(const void *joint)
{
    uint32_t words[4];
    memcpy(words, joint, sizeof words);
    float q[4], t[4];
    for (int i = 0; i < 4; i++) {
        q[i] = ldexpf((int16_t)(words[i] >> 16), (int)(words[3] >> 8 & 0xff) - 127);
        t[i] = ldexpf((int16_t)(words[i] & 0xffff), (int)(words[3] & 0xff) - 127);
    }
    return (qs_transform){ qs_quat_normalize((qs_quat){ q[0], q[1], q[2], fabsf(q[3]) }),
                           { t[0], t[1], t[2] },
                           copysignf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3], q[3]) };
}

static const qs_technique techniques[] = {
    { "mat4", "4x4 matrices, blended and then applied", 0, 64, encode_mat4, NULL, columns_from_rows },
    { "mat3x4", "three rows of each matrix, blended and then applied", 0, 48, encode_mat3x4, NULL, copy_rows },
    { "quat", "quaternion, translation and scale, with no matrix", 0, 32, encode_quat, NULL, NULL },
    { "quat-expand", "the quat palette, with a matrix built in the shader", 0, 32, encode_quat, NULL, NULL },
    { "dualquat", "dual quaternions: keeps volume, has no scale", QS_TECHNIQUE_DUALQUAT, 32, encode_dualquat, NULL,
      NULL },
    { "quat-packed", "the quat palette rounded to 16-bit numbers", QS_TECHNIQUE_INTEGER | QS_TECHNIQUE_FOLDED, 16,
      encode_packed, decode_packed, NULL },
    { "quat-exact", "the quat palette with any number of weights, each with its own offset", QS_TECHNIQUE_EXACT, 32,
      encode_quat, NULL, NULL },
    { "quat-fold", "quaternions with the scale folded in, blended as nine products", QS_TECHNIQUE_FOLDED, 32,
      encode_fold, NULL, NULL },
};

const qs_technique *qs_technique_at(uint32_t index)
{
    return index < QS_COUNT(techniques) ? &techniques[index] : NULL;
}

const qs_technique *qs_find_technique(const char *name)
{
    for (size_t i = 0; name && i < QS_COUNT(techniques); i++)
        if (strcmp(techniques[i].name, name) == 0)
            return &techniques[i];
    return NULL;
}
