/* Reading one block of the clustered layout. */
#ifndef QS_RUNTIME_SKIN_BLOCK_LANES_H
#define QS_RUNTIME_SKIN_BLOCK_LANES_H

#include "runtime/math/lanes_transform.h"
#include "runtime/skin/layout.h"

enum { MATRIX_FLOATS = 12, POSITIONS = 3 * QS_COLUMN };

/* LANES lanes of a block. For common blocks, inlining makes `form`, `influences` and `with_tangents` constants. */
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
    lanes handedness; /* negative where the joints mirror the vertex */
} skinned;

/* Whether the block's first joint counts once, with the others' weights as ratios to its own. See qs_block_run. */
LANES_INLINE bool has_ratios(block_view block)
{
    return !(block.form & (QS_BLOCK_MIXED | QS_BLOCK_EXACT));
}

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

LANES_INLINE lanes3 normalized(lanes3 v)
{
    return scale3(v, rough_inverse_root(madd(v.z, v.z, madd(v.y, v.y, madd(v.x, v.x, splat(1e-36f))))));
}

LANES_INLINE lanes3 flip_signs(lanes3 v, lanes sign)
{
    return (lanes3){ flip_sign(v.x, sign), flip_sign(v.y, sign), flip_sign(v.z, sign) };
}

/* Where each lane's joint is, in a mixed block. */
LANES_INLINE void find_joints(const float *rows[LANES], block_view block, uint32_t influence, size_t joint_floats)
{
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        rows[lane] = block.palette + joint_floats * block.joints[(size_t)QS_COLUMN * influence + lane];
}

/* Four floats, from `offset` on, of each lane's joint. */
LANES_INLINE void fetch_joints(lanes out[4], block_view block, uint32_t influence, size_t joint_floats, size_t offset)
{
    if (block.form & QS_BLOCK_MIXED) {
        const float *rows[LANES];
        find_joints(rows, block, influence, joint_floats);
        load_columns(out, rows, offset);
        return;
    }
    const float *joint = block.palette + joint_floats * block.joints[influence] + offset;
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = splat(joint[i]);
}

/* One coordinate of each of the block's vectors, from one row of its blended matrix. */
LANES_INLINE void apply_row(block_view block, lanes3 row, lanes translation, lanes *position, lanes *normal,
                            lanes *tangent)
{
    lanes3 p = load_vectors(block.floats + POSITIONS);
    if (block.form == QS_BLOCK_BLENDED)
        translation *= load(influence_columns(block, 0));
    *position =
        block.form & QS_BLOCK_EXACT ? translation : madd(row.x, p.x, madd(row.y, p.y, madd(row.z, p.z, translation)));
    *normal = dot3(row, load_vectors(block.floats));
    *tangent = dot3(row, load_tangents(block));
}

#endif
