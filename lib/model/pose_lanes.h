/* The kernels that pose one character, for the width that the including file has picked. */
#include "model/sample_lanes.h"

/* The weights for vector `index` of a run of keys, which holds a key or half of one. */
LANES_INLINE lanes key_weights(lanes rotations, lanes linear, int index)
{
#if LANES == 8
    return spread(index < 4 ? SHUFFLE(rotations, linear, 0, 1, 2, 3, 12, 13, 14, 15)
                            : SHUFFLE(rotations, linear, 4, 5, 6, 7, 12, 13, 14, 15),
                  index % 4);
#else
    return index % 2 ? linear : spread(rotations, index / 2);
#endif
}

/* LANES tracks at a time. */
static LANES_TARGET void sample(qs_transform *row, const qs_clip_data *clip, qs_moment moment)
{
    const slerp_series from_series = series_for(splat(1 - moment.blend)), to_series = series_for(splat(moment.blend));
    size_t count = clip->track_count, start = moment.frame * count;
    const qs_transform *keys = clip->keys + start;
    const float *cosines = clip->cosines + start;
    for (size_t first = 0; first < count; first += LANES) {
        slerp_weights weights = weights_for(&from_series, &to_series, load(cosines + first));
        const float *from = (const float *)(keys + first), *to = (const float *)(keys + count + first);
        UNROLLED
        for (int i = 0; i < TRANSFORM_FLOATS; i++)
            store((float *)(row + first) + i * LANES,
                  madd(load(to + i * LANES), key_weights(weights.to, to_series.terms[0], i),
                       load(from + i * LANES) * key_weights(weights.from, from_series.terms[0], i)));
    }
}

/* From here to `compose`, each quad holds a whole quaternion, or a translation and its scale. */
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

static LANES_TARGET void compose(qs_transform *world, const qs_hierarchy *hierarchy, const qs_transform *constants,
                                 const qs_transform *tracks)
{
    const float *const sources[2] = { (const float *)constants, (const float *)tracks };
    const lane_bits xyz = (lane_bits)(EACH_QUAD(1, 1, 1, 0) > 0);
    float *floats = (float *)world;
    const qs_link *end = hierarchy->links + hierarchy->count;
    for (const qs_link *link = hierarchy->links; link < end; link += QUADS) {
        const qs_link *other = link + QUADS - 1;
        const float *parents[2] = { floats + link->parent, floats + other->parent };
        const float *locals[2] = { sources[link->moves] + link->local, sources[other->moves] + other->local };
        lanes turn = load_quads(parents[0], parents[1]), place = load_quads(parents[0] + 4, parents[1] + 4);
        lanes rotation = multiply_quads(turn, load_quads(locals[0], locals[1]));
        lanes offset = rotate_quads(turn, load_quads(locals[0] + 4, locals[1] + 4));
        lanes moved = madd(offset, spread(place, 3), (lanes)((lane_bits)place & xyz));
        float *outs[2] = { floats + link->joint, floats + other->joint };
        UNROLLED
        for (int q = 0; q < QUADS; q++) {
            store_part(outs[q], quad_of(rotation, q), 0, 4);
            store_part(outs[q] + 4, quad_of(moved, q), 0, 4);
        }
    }
}

static LANES_TARGET void multiply(qs_transform *out, const qs_transform *a, const qs_transform *b, uint32_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        lanes_transform left = load_adjacent(a + first), right = load_adjacent(b + first);
        lanes_transform product = compose_lanes(&left, &right);
        store_adjacent(out + first, &product);
    }
}

const qs_pose_kernels POSE_KERNELS = { sample, compose, multiply };
