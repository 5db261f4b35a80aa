/* Skinning one block with quaternions. Blending the quaternions themselves would not be linear blend skinning, so each
 * joint turns the vertex, and the parts of that which are linear in the joint are summed first. The palette's rotations
 * are trusted to be of unit length. */
#ifndef QS_RUNTIME_SKIN_QUATERNION_LANES_H
#define QS_RUNTIME_SKIN_QUATERNION_LANES_H

#include "runtime/skin/block_lanes.h"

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
    lanes3 n = rotate3(&t, load_vectors(block.floats)), tangent = rotate3(&t, load_tangents(block));
    lanes3 p = load_vectors(block.floats + POSITIONS);
    if (__builtin_expect(has_unit_scale(block.palette + (size_t)TRANSFORM_FLOATS * block.joints[0]), 1))
        return (skinned){ add_turn3(&t, p, add3(p, t.translation)), n, tangent };
    return (skinned){ transform3(&t, p), flip_signs(n, t.scale), flip_signs(tangent, t.scale) };
}

/* A rotation is 2 (u.p) u + (2 w^2 - 1) p + 2 w u x p. The factors of its last two terms are summed over the joints,
 * and applied once. */
typedef struct quaternion_sums {
    lanes3 position, normal, tangent, axis;
    lanes along;
} quaternion_sums;

LANES_INLINE lanes3 accumulate(lanes3 v, lanes k, lanes3 sum, bool first)
{
    return first ? scale3(v, k) : madd3(v, k, sum);
}

LANES_INLINE void add_influence(quaternion_sums *sums, block_view block, uint32_t influence, bool first)
{
    block.floats = read_afresh(block.floats);
    block.tangents = block.with_tangents ? read_afresh(block.tangents) : NULL;
    lanes_transform t = fetch_transforms(block, influence);
    lanes k = load(influence_columns(block, influence)), scaled = k * t.scale, twice = scaled + scaled;
    lanes turn = twice * t.w;
    sums->along = madd(turn, t.w, first ? -scaled : sums->along - scaled);
    sums->axis = accumulate(t.u, turn, sums->axis, first);
    sums->normal = accumulate(t.u, dot3(t.u, load_vectors(block.floats)) * twice, sums->normal, first);
    sums->tangent = accumulate(t.u, dot3(t.u, load_tangents(block)) * twice, sums->tangent, first);
    sums->position = madd3(t.u, dot3(t.u, load_vectors(block.floats + POSITIONS)) * twice,
                           accumulate(t.translation, k, sums->position, first));
}

LANES_INLINE lanes3 finish_turn(lanes3 axis, lanes along, lanes3 v, lanes3 sum)
{
    return add_cross3(axis, v, madd3(v, along, sum));
}

LANES_INLINE skinned blend_quaternions(block_view block)
{
    quaternion_sums sums = { .along = splat(0) };
    add_influence(&sums, block, 0, true);
    for (uint32_t i = 1; i < block.influences; i++)
        add_influence(&sums, block, i, false);
    block.floats = read_afresh(block.floats);
    lanes3 normal = normalized(finish_turn(sums.axis, sums.along, load_vectors(block.floats), sums.normal));
    lanes3 tangent = normalized(finish_turn(sums.axis, sums.along, load_tangents(block), sums.tangent));
    return (skinned){ finish_turn(sums.axis, sums.along, load_vectors(block.floats + POSITIONS), sums.position), normal,
                      tangent };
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
    lanes weight_a = load(influence_columns(block, 0)), weight_b = load(influence_columns(block, 1));
    lanes scaled_a = weight_a * splat(a->scale), scaled_b = weight_b * splat(b->scale);
    lanes twice_a = scaled_a + scaled_a, twice_b = scaled_b + scaled_b;
    lanes3 u_a = splat_vector_part(&a->rotation), u_b = splat_vector_part(&b->rotation);
    lanes turn_a = twice_a * splat(a->rotation.w), turn_b = twice_b * splat(b->rotation.w);

    lanes3 n = load_vectors(block.floats);
    lanes n_on_a = dot3(u_a, n) * twice_a, n_on_b = dot3(u_b, n) * twice_b;
    lanes along = madd(turn_b, splat(b->rotation.w), madd(turn_a, splat(a->rotation.w), -(scaled_a + scaled_b)));
    lanes3 axis = madd3(u_b, turn_b, scale3(u_a, turn_a));
    lanes3 normal = finish_turn(axis, along, n, madd3(u_b, n_on_b, scale3(u_a, n_on_a)));

    lanes3 t = load_tangents(block);
    lanes3 tangent =
        finish_turn(axis, along, t, madd3(u_b, dot3(u_b, t) * twice_b, scale3(u_a, dot3(u_a, t) * twice_a)));

    lanes3 p = load_vectors(read_afresh(block.floats) + POSITIONS);
    lanes p_on_a = dot3(u_a, p) * twice_a, p_on_b = dot3(u_b, p) * twice_b;
    lanes3 position = madd3(u_b, p_on_b, scale3(u_a, p_on_a));
    lanes3 turned = add_cross3(axis, p, scale3(p, along));
    normal = normalized(normal);
    position = madd3(splat3(b->translation), weight_b, madd3(splat3(a->translation), weight_a, position));
    return (skinned){ add3(position, turned), normal, normalized(tangent) };
}

LANES_INLINE skinned exact_quaternions(block_view block)
{
    lanes3 position = { splat(0), splat(0), splat(0) }, normal = position, tangent = position;
    for (uint32_t i = 0; i < block.influences; i++) {
        lanes_transform t = fetch_transforms(block, i);
        const float *columns = influence_columns(block, i);
        lanes k = load(columns);
        position = madd3(rotate3(&t, load_vectors(columns + QS_COLUMN)), t.scale, madd3(t.translation, k, position));
        normal = madd3(rotate3(&t, load_vectors(block.floats)), k * t.scale, normal);
        tangent = madd3(rotate3(&t, load_tangents(block)), k * t.scale, tangent);
    }
    return (skinned){ position, normalized(normal), normalized(tangent) };
}

LANES_INLINE skinned skin_with_quaternions(block_view block)
{
    if (block.form & QS_BLOCK_RIGID)
        return rigid_quaternion(block);
    if (block.form == 0 && __builtin_constant_p(block.influences) && block.influences == 2)
        return blend_quaternion_pair(block);
    return block.form & QS_BLOCK_EXACT ? exact_quaternions(block) : blend_quaternions(block);
}

/* Negative where the joints mirror the vertex. */
LANES_INLINE lanes blended_scale(block_view block)
{
    lanes sum = splat(0);
    for (uint32_t i = 0; i < block.influences; i++)
        sum = madd(fetch_transforms(block, i).scale,
                   block.form & QS_BLOCK_RIGID ? splat(1) : load(influence_columns(block, i)), sum);
    return sum;
}

#endif
