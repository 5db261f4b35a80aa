/* Reading one block of the clustered layout. */
#ifndef QS_RUNTIME_SKIN_BLOCK_LANES_H
#define QS_RUNTIME_SKIN_BLOCK_LANES_H

#include "runtime/math/lanes_transform.h"
#include "runtime/skin/layout.h"

enum { MATRIX_FLOATS = 12, POSITIONS = 3 * QS_COLUMN };

/* LANES lanes of a block. Inlining makes `form` and `with_tangents` constants, and for common blocks `influences`. */
typedef struct block_view {
    uint32_t form, influences;
    bool with_tangents;
    const float *floats, *tangents; /* at the first of the lanes */
    const uint32_t *joints;         /* likewise, in a mixed block */
    const float *palette;
} block_view;

/* What a kernel does not store is never computed. */
typedef struct skinned {
    lanes3 position, normal, tangent;
} skinned;

LANES_INLINE lanes3 load_vectors(const float *columns)
{
    return (lanes3){ load(columns), load(columns + QS_COLUMN), load(columns + 2 * QS_COLUMN) };
}

LANES_INLINE lanes3 load_tangents(block_view block)
{
    return block.with_tangents ? load_vectors(block.tangents) : (lanes3){ splat(0), splat(0), splat(0) };
}

LANES_INLINE const float *influence_columns(block_view block, uint32_t influence)
{
    return block.floats + QS_COLUMN * qs_block_columns(block.form, influence);
}

/* Stops the compiler from keeping what it has loaded from there, for which it would spill the sums. */
LANES_INLINE const float *read_afresh(const float *floats)
{
#if LANES < 16 /* which has twice the registers */
    __asm__ volatile("" : "+r"(floats));
#endif
    return floats;
}

LANES_INLINE lanes3 normalized(lanes3 v)
{
    return scale3(v, rough_inverse_root(madd(v.z, v.z, madd(v.y, v.y, madd(v.x, v.x, splat(1e-36f))))));
}

LANES_INLINE lanes3 flip_signs(lanes3 v, lanes sign)
{
    return (lanes3){ flip_sign(v.x, sign), flip_sign(v.y, sign), flip_sign(v.z, sign) };
}

/* Four floats, from `offset` on, of each lane's joint. */
LANES_INLINE void fetch_joints(lanes out[4], block_view block, uint32_t influence, size_t joint_floats, size_t offset)
{
    if (block.form & QS_BLOCK_MIXED) {
        const float *rows[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            rows[lane] = block.palette + joint_floats * block.joints[(size_t)QS_COLUMN * influence + lane];
        load_columns(out, rows, offset);
        return;
    }
    const float *joint = block.palette + joint_floats * block.joints[influence] + offset;
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = splat(joint[i]);
}

#endif
