/* Quaternions and vectors with one in each quad, for work that has too few of them to put one in each lane. */
#ifndef QS_RUNTIME_MATH_LANES_QUADS_H
#define QS_RUNTIME_MATH_LANES_QUADS_H

#include "runtime/math/lanes_transform.h"

#define XYZ_LANES ((lane_bits)(EACH_QUAD(1, 1, 1, 0) > 0))

/* Quaternions that are not transposed come as four vectors, in which quad q of vector i has that of lane 4q + i. This
 * gives each lane's dot product, and `spread` takes a lane's number back to its quad. */
LANES_INLINE lanes dot_quads(const lanes a[4], const lanes b[4])
{
    lanes p0 = a[0] * b[0], p1 = a[1] * b[1], p2 = a[2] * b[2], p3 = a[3] * b[3];
    lanes low = MIX(p0, p1, 0, 1, 4, 5) + MIX(p0, p1, 2, 3, 6, 7),
          high = MIX(p2, p3, 0, 1, 4, 5) + MIX(p2, p3, 2, 3, 6, 7);
    return MIX(low, high, 0, 2, 4, 6) + MIX(low, high, 1, 3, 5, 7);
}

LANES_INLINE void load_each_quad(lanes quads[4], const float *const rows[LANES], size_t offset)
{
    UNROLLED
    for (int i = 0; i < 4; i++)
        quads[i] = load_quads(rows[i] + offset, rows[i + LANES - 4] + offset);
}

LANES_INLINE lanes spread(lanes v, int index)
{
    return index == 0   ? SWIZZLE(v, 0, 0, 0, 0)
           : index == 1 ? SWIZZLE(v, 1, 1, 1, 1)
           : index == 2 ? SWIZZLE(v, 2, 2, 2, 2)
                        : SWIZZLE(v, 3, 3, 3, 3);
}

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
    lanes u = (lanes)((lane_bits)q & XYZ_LANES), u_yzx = SWIZZLE(u, 1, 2, 0, 3);
    lanes half_zxy = nmadd(u_yzx, v, u * SWIZZLE(v, 1, 2, 0, 3)), twice_zxy = half_zxy + half_zxy;
    lanes twice = SWIZZLE(twice_zxy, 1, 2, 0, 3);
    lanes crossed = nmadd(SWIZZLE(u, 2, 0, 1, 3), SWIZZLE(twice_zxy, 2, 0, 1, 3), u_yzx * twice_zxy);
    return madd(spread(q, 3), twice, v) + crossed;
}

#endif
