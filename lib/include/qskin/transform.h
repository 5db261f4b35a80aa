/* Quaternions, the 32-byte transform and dual quaternions: plain values with no alignment needs. */
#ifndef QSKIN_TRANSFORM_H
#define QSKIN_TRANSFORM_H

#include "base.h"

typedef struct qs_vec3 {
    float x, y, z;
} qs_vec3;

/* Turns v as q v q*, in a right-handed frame. Rotations are of unit length. */
typedef struct qs_quat {
    float x, y, z, w;
} qs_quat;

/* Takes p to translation + scale * rotate(rotation, p). A shader reads it as two vec4. */
typedef struct qs_transform {
    qs_quat rotation;
    qs_vec3 translation;
    float scale;
} qs_transform;

#define QS_TRANSFORM_IDENTITY                                                                                          \
    {                                                                                                                  \
        { 0, 0, 0, 1 }, { 0, 0, 0 }, 1                                                                                 \
    }

/* A rotation and a translation, with no scale. */
typedef struct qs_dualquat {
    qs_quat real, dual;
} qs_dualquat;

/* The rotation b followed by a. */
QS_API qs_quat qs_quat_multiply(qs_quat a, qs_quat b);
/* Scales q to unit length. A zero quaternion gives the identity. */
QS_API qs_quat qs_quat_normalize(qs_quat q);
QS_API qs_vec3 qs_quat_rotate(qs_quat q, qs_vec3 v);
/* Interpolates along the shorter arc. It is safe for equal and for opposite quaternions. */
QS_API qs_quat qs_quat_slerp(qs_quat a, qs_quat b, float t);
/* The smallest rotation between two directions of any length; the identity if either is zero. */
QS_API qs_quat qs_quat_between(qs_vec3 from, qs_vec3 to);
/* The exponential of a pure quaternion: a turn of 2|v| about v. */
QS_API qs_quat qs_quat_exp(qs_vec3 v);
/* The inverse of qs_quat_exp, of length 0 to pi. */
QS_API qs_vec3 qs_quat_log(qs_quat q);

QS_API qs_vec3 qs_transform_point(qs_transform t, qs_vec3 p);
/* The transform `child` followed by `parent`. */
QS_API qs_transform qs_transform_compose(qs_transform parent, qs_transform child);
/* A zero scale inverts to zero. */
QS_API qs_transform qs_transform_invert(qs_transform t);
/* Slerps the rotation and lerps the rest. */
QS_API qs_transform qs_transform_interpolate(qs_transform a, qs_transform b, float t);
/* The three rows of the equal 3x4 matrix, for code that wants matrices. */
QS_API void qs_transform_to_rows(qs_transform t, float rows[12]);

/* Any 2D affine map {a, b, c, d, x, y}, taking (u, v) to (au + bv + x, cu + dv + y), as the transform that does the
 * same to (u, v, 0) once z is dropped. Dropping z does not commute with composing, so convert last. */
QS_API qs_transform qs_transform_from_planar(const float map[6]);
QS_API void qs_transform_to_planar(qs_transform t, float map[6]);

/* Converts the rotation and the translation, and leaves out the scale. */
QS_API qs_dualquat qs_dualquat_from_transform(qs_transform t);
/* Normalises d before converting it, so d may be a weighted sum. */
QS_API qs_transform qs_dualquat_to_transform(qs_dualquat d);
/* The weighted sum, with each term put in the first one's hemisphere. Not normalised. */
QS_API qs_dualquat qs_dualquat_blend(const qs_dualquat *terms, const float *weights, size_t count);

#endif
