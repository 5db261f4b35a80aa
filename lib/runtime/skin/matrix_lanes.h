/* Skinning one block with 3x4 matrices: they are blended, and then applied. Where the lanes share their joints, a
 * row at a time needs only four sums, so nothing is spilled. */
#ifndef QS_RUNTIME_SKIN_MATRIX_LANES_H
#define QS_RUNTIME_SKIN_MATRIX_LANES_H

#include "runtime/skin/block_lanes.h"

LANES_INLINE void add_row(lanes sum[4], block_view block, uint32_t influence, size_t row, bool first)
{
    const float *columns = influence_columns(block, influence);
    lanes m[4];
    fetch_joints(m, block, influence, MATRIX_FLOATS, 4 * row);
    UNROLLED
    for (int c = 0; c < 4; c++)
        sum[c] = first ? m[c] : madd(m[c], load(columns), sum[c]);
    if (block.form & QS_BLOCK_EXACT)
        sum[3] += dot3((lanes3){ m[0], m[1], m[2] }, load_vectors(columns + QS_COLUMN));
}

/* Blends `count` rows of the joints' matrices, from row `first` on. */
LANES_INLINE void blend_rows(lanes sums[3][4], block_view block, size_t first, size_t count)
{
    UNROLLED
    for (size_t row = first; row < first + count; row++) {
        sums[row][0] = sums[row][1] = sums[row][2] = sums[row][3] = splat(0);
        if (has_ratios(block))
            add_row(sums[row], block, 0, row, true);
    }
    for (uint32_t i = has_ratios(block); i < block.influences; i++) {
        UNROLLED
        for (size_t row = first; row < first + count; row++)
            add_row(sums[row], block, i, row, false);
    }
}

/* Applies one row of the joints' blended matrix, and returns it. Rows of blocks with ratios are blended here. */
LANES_INLINE lanes3 use_row(lanes sums[3][4], block_view block, size_t row, lanes *position, lanes *normal,
                            lanes *tangent)
{
    if (has_ratios(block))
        blend_rows(sums, block, row, 1);
    lanes3 linear = { sums[row][0], sums[row][1], sums[row][2] };
    apply_row(block, linear, sums[row][3], position, normal, tangent);
    return linear;
}

/* With `stretched`, normals take the blend's cofactors, which are its inverse transpose times its determinant. */
LANES_INLINE skinned skin_with_matrices(block_view block, bool stretched)
{
    skinned out;
    lanes sums[3][4];
    if (!has_ratios(block)) /* Finding each lane's joint again for each row would cost more than spilling does. */
        blend_rows(sums, block, 0, 3);
    lanes3 x = use_row(sums, block, 0, &out.position.x, &out.normal.x, &out.tangent.x);
    lanes3 y = use_row(sums, block, 1, &out.position.y, &out.normal.y, &out.tangent.y);
    lanes3 z = use_row(sums, block, 2, &out.position.z, &out.normal.z, &out.tangent.z);
    lanes3 yz = cross3(y, z);
    lanes determinant = dot3(x, yz);
    if (stretched) {
        /* n . (z x x) and n . (x x y) share the cross product of x and n. */
        lanes3 n = load_vectors(block.floats), xn = cross3(x, n);
        out.normal = flip_signs((lanes3){ dot3(yz, n), dot3(z, xn), -dot3(y, xn) }, determinant);
    }
    return (skinned){ out.position, normalized(out.normal), normalized(out.tangent), determinant };
}

#endif
