/* Skinning one block with quaternions. Blending the quaternions themselves would not be linear blend skinning. But a
 * rotation (u, w) is the matrix I + 2 (u u' - |u|^2 I + w [u]x), which is linear in nine products of the quaternion's
 * components. So those are summed over the joints, and folded into one matrix at the end. The palette's rotations are
 * trusted to be of unit length. */
#ifndef QS_RUNTIME_SKIN_QUATERNION_LANES_H
#define QS_RUNTIME_SKIN_QUATERNION_LANES_H

#include "runtime/skin/block_lanes.h"

LANES_INLINE lanes_transform fetch_transforms(block_view block, uint32_t influence)
{
    if (block.form & QS_BLOCK_MIXED) {
        const float *rows[LANES];
        find_joints(rows, block, influence, TRANSFORM_FLOATS);
        return load_transforms(rows, 0);
    }
    lanes q[4], t[4];
    fetch_joints(q, block, influence, TRANSFORM_FLOATS, 0);
    fetch_joints(t, block, influence, TRANSFORM_FLOATS, 4);
    return (lanes_transform){ { q[0], q[1], q[2] }, q[3], { t[0], t[1], t[2] }, t[3] };
}

/* Sums over the joints. The products are each times twice the joint's weight and scale. */
typedef struct fold {
    lanes3 squares; /* xx, yy, zz */
    lanes3 crosses; /* yz, zx, xy */
    lanes3 axis;    /* wx, wy, wz */
    lanes3 translation;
    lanes scale;
} fold;

LANES_INLINE lanes3 accumulate(lanes3 a, lanes3 b, lanes3 sum, bool first)
{
    return first ? (lanes3){ a.x * b.x, a.y * b.y, a.z * b.z }
                 : (lanes3){ madd(a.x, b.x, sum.x), madd(a.y, b.y, sum.y), madd(a.z, b.z, sum.z) };
}

LANES_INLINE void add_influence(fold *sums, block_view block, uint32_t influence, bool first)
{
    lanes_transform t = fetch_transforms(block, influence);
    const float *columns = influence_columns(block, influence);
    lanes weight = load(columns), scaled = first ? t.scale : weight * t.scale;
    sums->scale = first ? scaled : sums->scale + scaled;
    sums->translation = first ? t.translation : madd3(t.translation, weight, sums->translation);
    if (block.form & QS_BLOCK_EXACT)
        sums->translation = madd3(rotate3(&t, load_vectors(columns + QS_COLUMN)), t.scale, sums->translation);
    lanes3 a = scale3(t.u, scaled + scaled);
    sums->squares = accumulate(a, t.u, sums->squares, first);
    sums->crosses = accumulate((lanes3){ a.y, a.z, a.x }, (lanes3){ t.u.z, t.u.x, t.u.y }, sums->crosses, first);
    sums->axis = accumulate(a, (lanes3){ t.w, t.w, t.w }, sums->axis, first);
}

LANES_INLINE skinned fold_quaternions(block_view block)
{
    fold sums = { .scale = splat(0) };
    if (has_ratios(block))
        add_influence(&sums, block, 0, true);
    for (uint32_t i = has_ratios(block); i < block.influences; i++)
        add_influence(&sums, block, i, false);
    lanes3 s = sums.squares, c = sums.crosses, a = sums.axis, t = sums.translation;
    lanes less_z = sums.scale - s.z;
    skinned out;
    apply_row(block, (lanes3){ less_z - s.y, c.z - a.z, c.y + a.y }, t.x, &out.position.x, &out.normal.x,
              &out.tangent.x);
    apply_row(block, (lanes3){ c.z + a.z, less_z - s.x, c.x - a.x }, t.y, &out.position.y, &out.normal.y,
              &out.tangent.y);
    apply_row(block, (lanes3){ c.y - a.y, c.x + a.x, sums.scale - s.x - s.y }, t.z, &out.position.z, &out.normal.z,
              &out.tangent.z);
    return (skinned){ out.position, normalized(out.normal), normalized(out.tangent), sums.scale };
}

LANES_INLINE skinned skin_with_quaternions(block_view block)
{
    if (block.form != QS_BLOCK_RIGID)
        return fold_quaternions(block);
    lanes_transform t = fetch_transforms(block, 0);
    return (skinned){ transform3(&t, load_vectors(block.floats + POSITIONS)),
                      flip_signs(rotate3(&t, load_vectors(block.floats)), t.scale),
                      flip_signs(rotate3(&t, load_tangents(block)), t.scale), t.scale };
}

/* Writes the matrices of `count` joints, and may fill `matrices` on to a multiple of LANES. */
LANES_APART void expand_palette(float *matrices, const qs_transform *palette, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        const float *joints[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            joints[lane] = (const float *)&palette[first + lane < count ? first + lane : first];
        lanes_transform t = load_transforms(joints, 0);
        lanes3 u = t.u, a = scale3(u, t.scale + t.scale), axis = scale3(a, t.w);
        lanes less_z = nmadd(a.z, u.z, t.scale), less_x = nmadd(a.x, u.x, t.scale);
        lanes rows[3][4] = {
            { nmadd(a.y, u.y, less_z), madd(a.x, u.y, -axis.z), madd(a.z, u.x, axis.y), t.translation.x },
            { madd(a.x, u.y, axis.z), nmadd(a.x, u.x, less_z), madd(a.y, u.z, -axis.x), t.translation.y },
            { madd(a.z, u.x, -axis.y), madd(a.y, u.z, axis.x), nmadd(a.y, u.y, less_x), t.translation.z }
        };
        UNROLLED
        for (size_t row = 0; row < 3; row++) {
            float *places[LANES];
            UNROLLED
            for (size_t lane = 0; lane < LANES; lane++)
                places[lane] = matrices + (first + lane) * MATRIX_FLOATS + 4 * row;
            store_columns(places, rows[row][0], rows[row][1], rows[row][2], rows[row][3], 4);
        }
    }
}

#endif
