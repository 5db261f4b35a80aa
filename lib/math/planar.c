/* A 2x2 map is z -> Az + B conj(z) for complex A and B. With s = |A| + |B|, the quaternion w + iz = sqrt(A/s),
 * x + iy = sqrt(B/s) tilts the plane so that, scaled by s and seen from above, it has undergone that map. */
#include "math/planar.h"

#define LANES 4
#include "math/lanes_transform.h"

typedef struct complex_lanes {
    lanes re, im;
} complex_lanes;

/* For numbers no longer than 1. The larger part comes from a sum and the smaller from a division, so nothing cancels;
 * the half-angle formulas are 500 times less exact. */
LANES_INLINE complex_lanes complex_root(lanes re, lanes im, lanes length)
{
    lanes larger = square_root((length + flip_sign(re, re)) * 0.5f);
    lanes smaller = im / (larger + larger + 1e-30f);
    lane_bits left = re < 0;
    return (complex_lanes){ choose(left, smaller, larger), choose(left, larger, smaller) };
}

LANES_INLINE lanes larger_magnitude(lanes a, lanes b)
{
    a = flip_sign(a, a);
    b = flip_sign(b, b);
    return choose(a > b, a, b);
}

LANES_INLINE lanes_transform convert(const float *const maps[LANES])
{
    lanes m[4], tail[4];
    load_columns(m, maps, 0);
    load_columns(tail, maps, 2);
    /* Dividing by the largest entry keeps the squares below in range. */
    lanes unit = larger_magnitude(larger_magnitude(m[0], m[1]), larger_magnitude(m[2], m[3]));
    lane_bits usable = unit > 1e-30f;
    lanes half = choose(usable, 0.5f / unit, splat(0));
    lanes a_re = choose(usable, (m[0] + m[3]) * half, splat(1)), a_im = (m[2] - m[1]) * half;
    lanes b_re = (m[0] - m[3]) * half, b_im = (m[2] + m[1]) * half;
    lanes a_length = square_root(a_re * a_re + a_im * a_im), b_length = square_root(b_re * b_re + b_im * b_im);
    lanes sum = a_length + b_length, inverse = 1 / sum;
    complex_lanes a = complex_root(a_re * inverse, a_im * inverse, a_length * inverse);
    complex_lanes b = complex_root(b_re * inverse, b_im * inverse, b_length * inverse);
    return (lanes_transform){ { b.re, b.im, a.im }, a.re, { tail[2], tail[3], splat(0) }, sum * unit };
}

void qs_planar_to_transforms(qs_transform *out, const float *maps, size_t stride, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        const float *from[LANES];
        float *to[LANES];
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t index = first + lane < count ? first + lane : count - 1;
            from[lane] = maps + index * stride;
            to[lane] = (float *)&out[index];
        }
        lanes_transform converted = convert(from);
        store_transforms(to, 0, &converted);
    }
}

qs_transform qs_transform_from_planar(const float map[6])
{
    qs_transform t;
    qs_planar_to_transforms(&t, map, 6, 1);
    return t;
}

void qs_transform_to_planar(qs_transform t, float map[6])
{
    float rows[12];
    qs_transform_to_rows(t, rows);
    const float planar[6] = { rows[0], rows[1], rows[4], rows[5], rows[3], rows[7] };
    memcpy(map, planar, sizeof planar);
}
