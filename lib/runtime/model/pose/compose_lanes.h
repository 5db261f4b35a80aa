/* Composing one character. Each joint waits for its parent, so there is little to put side by side: a quad holds a
 * whole quaternion, or a translation and its scale, and a wider vector takes two joints that do not depend on each
 * other. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/slerp_lanes.h"

LANES_INLINE lanes multiply_quads(lanes a, lanes b)
{
    lanes w_and_x = madd(spread(a, 0), SWIZZLE(b, 3, 2, 1, 0) * EACH_QUAD(1, -1, 1, -1), spread(a, 3) * b);
    lanes y_and_z = madd(spread(a, 1), SWIZZLE(b, 2, 3, 0, 1) * EACH_QUAD(1, 1, -1, -1),
                         spread(a, 2) * flip_sign(SWIZZLE(b, 1, 0, 3, 2), EACH_QUAD(-1, 1, 1, -1)));
    return w_and_x + y_and_z;
}

/* Leaves the fourth element as it is. */
LANES_INLINE lanes rotate_quads(lanes q, lanes v)
{
    const lane_bits xyz = (lane_bits)(EACH_QUAD(1, 1, 1, 0) > 0);
    lanes u = (lanes)((lane_bits)q & xyz), u_yzx = SWIZZLE(u, 1, 2, 0, 3);
    lanes half_zxy = nmadd(u_yzx, v, u * SWIZZLE(v, 1, 2, 0, 3)), twice_zxy = half_zxy + half_zxy;
    lanes twice = SWIZZLE(twice_zxy, 1, 2, 0, 3);
    lanes crossed = nmadd(SWIZZLE(u, 2, 0, 1, 3), SWIZZLE(twice_zxy, 2, 0, 1, 3), u_yzx * twice_zxy);
    return madd(spread(q, 3), twice, v) + crossed;
}

/* Both joints are read before either is written. Only the first counts where a vector is one quad. */
LANES_INLINE void compose_pair(float *const outs[2], const float *const parents[2], const float *const locals[2])
{
    const lane_bits xyz = (lane_bits)(EACH_QUAD(1, 1, 1, 0) > 0);
    lanes turn = load_quads(parents[0], parents[1]), place = load_quads(parents[0] + 4, parents[1] + 4);
    lanes rotation = multiply_quads(turn, load_quads(locals[0], locals[1]));
    lanes offset = rotate_quads(turn, load_quads(locals[0] + 4, locals[1] + 4));
    lanes moved = madd(offset, spread(place, 3), (lanes)((lane_bits)place & xyz));
    UNROLLED
    for (int q = 0; q < QUADS; q++) {
        store_part(outs[q], quad_of(rotation, q), 0, 4);
        store_part(outs[q] + 4, quad_of(moved, q), 0, 4);
    }
}

static LANES_TARGET void compose(qs_transform *world, const qs_hierarchy *hierarchy, const qs_transform *constants,
                                 const qs_transform *tracks)
{
    const float *const sources[2] = { (const float *)constants, (const float *)tracks };
    float *floats = (float *)world;
    const qs_link *link = hierarchy->links, *roots_end = link + hierarchy->root_count, *end = link + hierarchy->count;
    for (; link < roots_end; link++)
        memmove(floats + link->joint, sources[link->moves] + link->local, sizeof *world);
    for (; link < end; link += QUADS) {
        const qs_link *other = link + QUADS - 1;
        /* A lone joint is listed twice, and in place its second turn would read its own result. */
        if (QUADS == 1 && link > roots_end && link->joint == link[-1].joint)
            continue;
        QS_ASSERT(link->parent >= 0 && other->parent >= 0 && other->parent != link->joint);
        compose_pair((float *[]){ floats + link->joint, floats + other->joint },
                     (const float *[]){ floats + link->parent, floats + other->parent },
                     (const float *[]){ sources[link->moves] + link->local, sources[other->moves] + other->local });
    }
}

/* In joint order, which pairs fewer joints than the links do but needs no plan. */
static LANES_TARGET void compose_range(qs_transform *world, const int32_t *parents, const qs_transform *locals,
                                       uint32_t first, uint32_t end)
{
    for (uint32_t joint = first; joint < end; joint++) {
        QS_ASSERT(parents[joint] < (int32_t)joint);
        if (parents[joint] < 0) {
            world[joint] = locals[joint];
            continue;
        }
        bool paired = QUADS > 1 && joint + 1 < end && (uint32_t)parents[joint + 1] < joint;
        uint32_t other = joint + paired;
        compose_pair((float *[]){ (float *)&world[joint], (float *)&world[other] },
                     (const float *[]){ (const float *)&world[parents[joint]], (const float *)&world[parents[other]] },
                     (const float *[]){ (const float *)&locals[joint], (const float *)&locals[other] });
        joint = other;
    }
}
