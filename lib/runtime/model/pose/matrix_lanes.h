/* Composing as 3x4 matrices, since a stretched joint shears its descendants, which no quaternion can follow. The local
 * matrices are made a joint in each lane. They are then multiplied as in compose_lanes.h, a row in each quad, and the
 * same step gives the nearest transform: the product of the rotations and of the scales, at the matrix's origin. */
#include "runtime/model/pose/scale_lanes.h"

LANES_INLINE lanes3 whole_scales(const qs_pose *pose, size_t first, size_t count, lanes scale)
{
    return pose->stretches ? scale3(load_vectors(pose->stretches + first, count), scale)
                           : (lanes3){ scale, scale, scale };
}

/* Also leaves each joint's one scale in `joints`. */
LANES_INLINE void make_local_matrices(float *matrices, qs_transform *joints, const qs_pose *pose, size_t first,
                                      size_t count)
{
    lanes_transform local = load_adjacent(pose->locals + first, count);
    lanes3 scales = whole_scales(pose, first, count, local.scale);
    lanes m[3][4], one = one_scale(scales);
    local.scale = splat(1);
    find_matrices(m, &local);
    UNROLLED
    for (int r = 0; r < 3; r++) {
        m[r][0] *= scales.x;
        m[r][1] *= scales.y;
        m[r][2] *= scales.z;
    }
    store_matrices(matrices + first * QS_MATRIX_FLOATS, count, m);
    UNROLLED
    for (size_t lane = 0; lane < LANES; lane++)
        joints[first + lane_within(lane, count)].scale = one[lane];
}

/* Two products where a vector has two quads. Both are read before either is written. */
LANES_INLINE void multiply_pair(lanes rows[3], float *const outs[2], const float *const lefts[2],
                                const float *const rights[2])
{
    const lane_bits last = (lane_bits)(EACH_QUAD(0, 0, 0, 1) > 0);
    lanes right[3];
    UNROLLED
    for (int r = 0; r < 3; r++)
        right[r] = load_quads(rights[0] + 4 * r, rights[1] + 4 * r);
    UNROLLED
    for (int r = 0; r < 3; r++) {
        lanes left = load_quads(lefts[0] + 4 * r, lefts[1] + 4 * r);
        rows[r] =
            madd(spread(left, 2), right[2],
                 madd(spread(left, 1), right[1], madd(spread(left, 0), right[0], (lanes)((lane_bits)left & last))));
    }
    UNROLLED
    for (int i = 0; i < 3 * QUADS; i++)
        store_part(outs[i / 3] + 4 * (i % 3), quad_of(rows[i % 3], i / 3), 0, 4);
}

/* The links count in the floats of transforms, of which a matrix has half as many again. */
LANES_INLINE void compose_matrix_pair(float *joints, float *matrices, const float *locals, const qs_link *a,
                                      const qs_link *b)
{
    const size_t own[2] = { (size_t)a->joint, (size_t)b->joint }, above[2] = { (size_t)a->parent, (size_t)b->parent };
    float *const outs[2] = { matrices + own[0] + own[0] / 2, matrices + own[1] + own[1] / 2 };
    lanes rows[3];
    multiply_pair(rows, outs,
                  (const float *[]){ matrices + above[0] + above[0] / 2, matrices + above[1] + above[1] / 2 },
                  (const float *[]){ outs[0], outs[1] });
    lanes rotation =
        multiply_quads(load_quads(joints + above[0], joints + above[1]), load_quads(locals + own[0], locals + own[1]));
    lanes scale =
        load_quads(joints + above[0] + 4, joints + above[1] + 4) * load_quads(joints + own[0] + 4, joints + own[1] + 4);
    lanes place = MIX(MIX(rows[0], rows[1], 3, 3, 7, 7), MIX(rows[2], scale, 3, 3, 7, 7), 0, 2, 4, 6);
    UNROLLED
    for (int q = 0; q < QUADS; q++) {
        store_part(joints + own[q], quad_of(rotation, q), 0, 4);
        store_part(joints + own[q] + 4, quad_of(place, q), 0, 4);
    }
}

static LANES_TARGET void compose_matrices(qs_transform *joints, float *matrices, const qs_hierarchy *hierarchy,
                                          const qs_pose *given, uint32_t first, uint32_t end)
{
    const qs_pose pose = { given->locals, given->stretches, NULL };
    size_t next = first;
    for (; next + LANES <= end; next += LANES)
        make_local_matrices(matrices, joints, &pose, next, LANES);
    if (next < end)
        make_local_matrices(matrices, joints, &pose, next, end - next);
    const qs_link *link = hierarchy->links, *roots_end = link + hierarchy->root_count, *last = link + hierarchy->count;
    for (; link < roots_end; link++) {
        size_t joint = (size_t)link->joint / TRANSFORM_FLOATS;
        joints[joint].rotation = pose.locals[joint].rotation;
        joints[joint].translation = pose.locals[joint].translation;
    }
    for (; link < last; link += QUADS)
        /* A lone joint is listed twice, and its second turn would read its own result. */
        if (QUADS > 1 || link == roots_end || link->joint != link[-1].joint)
            compose_matrix_pair((float *)joints, matrices, (const float *)pose.locals, link, link + QUADS - 1);
}

static LANES_TARGET void multiply_matrices(float *out, const float *a, const float *b, size_t count)
{
    for (size_t i = 0; i < count; i += QUADS) {
        size_t low = i * QS_MATRIX_FLOATS, high = (i + lane_within(QUADS - 1, count - i)) * QS_MATRIX_FLOATS;
        lanes rows[3];
        multiply_pair(rows, (float *[]){ out + low, out + high }, (const float *[]){ a + low, a + high },
                      (const float *[]){ b + low, b + high });
    }
}

static LANES_TARGET void split_scales(const qs_pose *pose, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        size_t left = count - first;
        lanes3 scales = whole_scales(pose, first, left, load_adjacent(pose->locals + first, left).scale);
        lanes one = one_scale(scales), divisor = choose(one != 0, one, splat(1)), nothing = divisor - one;
        lanes3 stretch = { scales.x / divisor + nothing, scales.y / divisor + nothing, scales.z / divisor + nothing };
        for (size_t lane = 0; lane < LANES && lane < left; lane++) {
            pose->locals[first + lane].scale = one[lane];
            pose->stretches[first + lane] = (qs_vec3){ stretch.x[lane], stretch.y[lane], stretch.z[lane] };
        }
    }
}
