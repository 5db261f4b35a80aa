/* The arithmetic of one block of the clustered layout, with quaternions and with matrices. */
#ifndef QS_SKIN_BLEND_LANES_H
#define QS_SKIN_BLEND_LANES_H

#include "math/lanes_transform.h"
#include "skin/layout.h"

enum { MATRIX_FLOATS = 12 };

/* LANES lanes of a block. Inlining makes `form` a constant, and for common blocks `influences` too. */
typedef struct block_view {
    uint32_t form, influences;
    const float *floats;    /* at the first of the lanes */
    const uint32_t *joints; /* likewise, in a mixed block */
    const float *palette;
} block_view;

typedef struct skinned {
    lanes3 position, normal;
} skinned;

LANES_INLINE lanes3 load_vectors(const float *columns)
{
    return (lanes3){ load(columns), load(columns + QS_BLOCK), load(columns + 2 * QS_BLOCK) };
}

/* Stops the compiler from keeping what it has loaded from there, for which it would spill the sums. */
LANES_INLINE const float *read_afresh(const float *floats)
{
    __asm__ volatile("" : "+r"(floats));
    return floats;
}

LANES_INLINE lanes3 normalized(lanes3 v)
{
    return scale3(v, rough_inverse_root(madd(v.z, v.z, madd(v.y, v.y, madd(v.x, v.x, splat(1e-36f))))));
}

/* Four floats, from `offset` on, of each lane's joint. */
LANES_INLINE void fetch_joints(lanes out[4], block_view block, uint32_t influence, size_t joint_floats, size_t offset)
{
    if (block.form & QS_BLOCK_MIXED) {
        const float *rows[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++)
            rows[lane] = block.palette + joint_floats * block.joints[QS_BLOCK * influence + lane];
        load_columns(out, rows, offset);
        return;
    }
    const float *joint = block.palette + joint_floats * block.joints[influence] + offset;
    UNROLLED
    for (int i = 0; i < 4; i++)
        out[i] = splat(joint[i]);
}

LANES_INLINE lanes_transform fetch_transforms(block_view block, uint32_t influence)
{
    lanes q[4], t[4];
    fetch_joints(q, block, influence, TRANSFORM_FLOATS, 0);
    fetch_joints(t, block, influence, TRANSFORM_FLOATS, 4);
    return (lanes_transform){ { q[0], q[1], q[2] }, q[3], { t[0], t[1], t[2] }, t[3] };
}

/* Compares bits, which leaves the busy floating-point units alone. */
LANES_INLINE bool has_unit_scale(const float *joint)
{
    uint32_t bits;
    memcpy(&bits, joint + TRANSFORM_FLOATS - 1, sizeof bits);
    return bits == 0x3F800000;
}

LANES_INLINE skinned rigid_quaternion(block_view block)
{
    lanes_transform t = fetch_transforms(block, 0);
    lanes3 n = rotate3(&t, load_vectors(block.floats)), p = load_vectors(block.floats + 3 * QS_BLOCK);
    if (__builtin_expect(has_unit_scale(block.palette + (size_t)TRANSFORM_FLOATS * block.joints[0]), 1))
        return (skinned){ add_turn3(&t, p, add3(p, t.translation)), n };
    return (skinned){ transform3(&t, p),
                      { flip_sign(n.x, t.scale), flip_sign(n.y, t.scale), flip_sign(n.z, t.scale) } };
}

/* A rotation is 2 (u.p) u + (2 w^2 - 1) p + 2 w u x p. The factors of its last two terms are summed over the joints,
 * and applied once. */
typedef struct quaternion_sums {
    lanes3 position, normal, axis;
    lanes along;
} quaternion_sums;

LANES_INLINE lanes3 accumulate(lanes3 v, lanes k, lanes3 sum, bool first)
{
    return first ? scale3(v, k) : madd3(v, k, sum);
}

LANES_INLINE void add_influence(quaternion_sums *sums, block_view block, uint32_t influence, bool first)
{
    block.floats = read_afresh(block.floats);
    lanes_transform t = fetch_transforms(block, influence);
    lanes k = load(block.floats + qs_block_floats(0, influence)), scaled = k * t.scale, twice = scaled + scaled;
    lanes turn = twice * t.w;
    sums->along = madd(turn, t.w, first ? -scaled : sums->along - scaled);
    sums->axis = accumulate(t.u, turn, sums->axis, first);
    sums->normal = accumulate(t.u, dot3(t.u, load_vectors(block.floats)) * twice, sums->normal, first);
    sums->position = madd3(t.u, dot3(t.u, load_vectors(block.floats + 3 * QS_BLOCK)) * twice,
                           accumulate(t.translation, k, sums->position, first));
}

LANES_INLINE skinned blend_quaternions(block_view block)
{
    quaternion_sums sums = { .along = splat(0) };
    add_influence(&sums, block, 0, true);
    for (uint32_t i = 1; i < block.influences; i++)
        add_influence(&sums, block, i, false);
    block.floats = read_afresh(block.floats);
    lanes3 n = load_vectors(block.floats), p = load_vectors(block.floats + 3 * QS_BLOCK);
    lanes3 normal = normalized(add_cross3(sums.axis, n, madd3(n, sums.along, sums.normal)));
    return (skinned){ add_cross3(sums.axis, p, madd3(p, sums.along, sums.position)), normal };
}

LANES_INLINE lanes3 splat_vector_part(const qs_quat *q)
{
    return (lanes3){ splat(q->x), splat(q->y), splat(q->z) };
}

/* The same sums for two shared joints, the commonest blend. In this order little is spilled, and the wait for the
 * normal's length overlaps with the position. */
LANES_INLINE skinned blend_quaternion_pair(block_view block)
{
    const qs_transform *palette = (const qs_transform *)block.palette;
    const qs_transform *a = &palette[block.joints[0]], *b = &palette[block.joints[1]];
    lanes weight_a = load(block.floats + qs_block_floats(0, 0)), weight_b = load(block.floats + qs_block_floats(0, 1));
    lanes scaled_a = weight_a * splat(a->scale), scaled_b = weight_b * splat(b->scale);
    lanes twice_a = scaled_a + scaled_a, twice_b = scaled_b + scaled_b;
    lanes3 u_a = splat_vector_part(&a->rotation), u_b = splat_vector_part(&b->rotation);
    lanes turn_a = twice_a * splat(a->rotation.w), turn_b = twice_b * splat(b->rotation.w);

    lanes3 n = load_vectors(block.floats);
    lanes n_on_a = dot3(u_a, n) * twice_a, n_on_b = dot3(u_b, n) * twice_b;
    lanes along = madd(turn_b, splat(b->rotation.w), madd(turn_a, splat(a->rotation.w), -(scaled_a + scaled_b)));
    lanes3 axis = madd3(u_b, turn_b, scale3(u_a, turn_a));
    lanes3 normal = add_cross3(axis, n, madd3(n, along, madd3(u_b, n_on_b, scale3(u_a, n_on_a))));

    lanes3 p = load_vectors(read_afresh(block.floats) + 3 * QS_BLOCK);
    lanes p_on_a = dot3(u_a, p) * twice_a, p_on_b = dot3(u_b, p) * twice_b;
    lanes3 position = madd3(u_b, p_on_b, scale3(u_a, p_on_a));
    lanes3 turned = add_cross3(axis, p, scale3(p, along));
    normal = normalized(normal);
    position = madd3(splat3(b->translation), weight_b, madd3(splat3(a->translation), weight_a, position));
    return (skinned){ add3(position, turned), normal };
}

LANES_INLINE skinned exact_quaternions(block_view block)
{
    lanes3 position = { splat(0), splat(0), splat(0) }, normal = position;
    for (uint32_t i = 0; i < block.influences; i++) {
        lanes_transform t = fetch_transforms(block, i);
        const float *columns = block.floats + qs_block_floats(QS_BLOCK_EXACT, i);
        lanes k = load(columns);
        position = madd3(rotate3(&t, load_vectors(columns + QS_BLOCK)), t.scale, madd3(t.translation, k, position));
        normal = madd3(rotate3(&t, load_vectors(block.floats)), k * t.scale, normal);
    }
    return (skinned){ position, normalized(normal) };
}

LANES_INLINE void add_row(lanes sum[4], block_view block, uint32_t influence, size_t row, bool first)
{
    const float *columns = block.floats + qs_block_floats(block.form, influence);
    lanes m[4];
    fetch_joints(m, block, influence, MATRIX_FLOATS, 4 * row);
    UNROLLED
    for (int c = 0; c < 4; c++)
        sum[c] = block.form & QS_BLOCK_RIGID ? m[c] : first ? m[c] * load(columns) : madd(m[c], load(columns), sum[c]);
    if (block.form & QS_BLOCK_EXACT)
        sum[3] += dot3((lanes3){ m[0], m[1], m[2] }, load_vectors(columns + QS_BLOCK));
}

/* One coordinate of the position and of the normal, from one row of the joints' matrices. */
LANES_INLINE void blend_row(block_view block, size_t row, lanes *position, lanes *normal)
{
    lanes sum[4];
    add_row(sum, block, 0, row, true);
    for (uint32_t i = 1; i < block.influences; i++)
        add_row(sum, block, i, row, false);
    lanes3 p = load_vectors(block.floats + 3 * QS_BLOCK);
    *position = block.form & QS_BLOCK_EXACT ? sum[3] : madd(sum[0], p.x, madd(sum[1], p.y, madd(sum[2], p.z, sum[3])));
    *normal = dot3((lanes3){ sum[0], sum[1], sum[2] }, load_vectors(block.floats));
}

LANES_INLINE skinned blend_matrices(block_view block)
{
    skinned out;
    blend_row(block, 0, &out.position.x, &out.normal.x);
    blend_row(block, 1, &out.position.y, &out.normal.y);
    blend_row(block, 2, &out.position.z, &out.normal.z);
    out.normal = normalized(out.normal);
    return out;
}

LANES_INLINE skinned blend_block(block_view block, bool matrices)
{
    if (matrices)
        return blend_matrices(block);
    if (block.form & QS_BLOCK_RIGID)
        return rigid_quaternion(block);
    if (block.form == 0 && __builtin_constant_p(block.influences) && block.influences == 2)
        return blend_quaternion_pair(block);
    return block.form & QS_BLOCK_EXACT ? exact_quaternions(block) : blend_quaternions(block);
}

#endif
