/* Composing one character. Each joint waits for its parent, so there is little to put side by side: a quad holds a
 * whole quaternion, or a translation and its scale, and a wider vector takes two joints that do not depend on each
 * other. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/slerp_lanes.h"

/* Both joints are read before either is written. Only the first counts where a vector is one quad. */
LANES_INLINE void compose_pair(float *const outs[2], const float *const parents[2], const float *const locals[2])
{
    lanes turn = load_quads(parents[0], parents[1]), place = load_quads(parents[0] + 4, parents[1] + 4);
    lanes rotation = multiply_quads(turn, load_quads(locals[0], locals[1]));
    lanes offset = rotate_quads(turn, load_quads(locals[0] + 4, locals[1] + 4));
    lanes moved = madd(offset, spread(place, 3), (lanes)((lane_bits)place & XYZ_LANES));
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

/* Going up the chain puts each joint's inverse on the right of the map. That turns each row of the map as it would a
 * vector, so the rows go side by side, one to a lane, and no list of the joints is needed. */
static LANES_TARGET void find_descent(qs_descent *map, const int32_t *parents, const qs_pose *pose, int32_t joint,
                                      int32_t ancestor)
{
    QS_ASSERT(joint > ancestor);
    lanes3 rows = { EACH_QUAD(1, 0, 0, 0), EACH_QUAD(0, 1, 0, 0), EACH_QUAD(0, 0, 1, 0) };
    lanes offset = splat(0);
    for (;;) {
        lanes_transform local = splat_transform((const float *)&pose->locals[joint]);
        local.scale = splat(1);
        /* As a matrix, which is made while the joint before is still being worked on. */
        lanes m[3][4];
        find_matrices(m, &local);
        rows = (lanes3){ dot3(rows, (lanes3){ m[0][0], m[0][1], m[0][2] }),
                         dot3(rows, (lanes3){ m[1][0], m[1][1], m[1][2] }),
                         dot3(rows, (lanes3){ m[2][0], m[2][1], m[2][2] }) };
        offset -= dot3(rows, local.translation);
        if ((joint = parents[joint]) == ancestor)
            break;
        float scale = pose->locals[joint].scale;
        if (pose->stretches) {
            const qs_vec3 *stretch = &pose->stretches[joint];
            lanes shrink = 1 / (EACH_QUAD(stretch->x, stretch->y, stretch->z, 1) * scale);
            rows = (lanes3){ rows.x * spread(shrink, 0), rows.y * spread(shrink, 1), rows.z * spread(shrink, 2) };
        } else if (scale != 1) {
            rows = scale3(rows, splat(1 / scale));
        }
    }
    const lanes columns[4] = { rows.x, rows.y, rows.z, offset };
    UNROLLED
    for (int i = 0; i < 4; i++)
        store_part(map->columns[i], quad_of(columns[i], 0), 0, 4);
}
