/* The kernels of model/pose.h, for the width that the including file has picked. */
#include "math/lanes_transform.h"
#include "model/pose.h"

/* Slerp's weight sin(t a) / sin(a) is a power series in d = cos(a) - 1, in which each term is the one before times
 * d (t^2 - i^2) / (i (2i + 1)). The short form is exact to float32 while a joint turns under 55 degrees a frame, and
 * the long one up to a half turn. */
enum { SHORT_TERMS = 5, LONG_TERMS = 22 };
#define SHORT_REACH (-0.115f)

typedef struct slerp_series {
    lanes terms[SHORT_TERMS + 1]; /* terms[0] is t */
} slerp_series;

typedef struct slerp_weights {
    lanes from, to;
} slerp_weights;

LANES_INLINE lanes term_ratio(lanes t, int i)
{
    float divisor = 1.0f / (float)(i * (2 * i + 1));
    return madd(t * t, splat(divisor), splat((float)(-i * i) * divisor));
}

LANES_INLINE slerp_series series_for(lanes t)
{
    slerp_series series = { { t } };
    UNROLLED
    for (int i = 1; i <= SHORT_TERMS; i++)
        series.terms[i] = series.terms[i - 1] * term_ratio(t, i);
    return series;
}

LANES_INLINE lanes sum_short(const slerp_series *series, lanes d)
{
    lanes sum = series->terms[SHORT_TERMS];
    UNROLLED
    for (int i = SHORT_TERMS - 1; i >= 0; i--)
        sum = madd(sum, d, series->terms[i]);
    return sum;
}

LANES_INLINE lanes sum_long(lanes t, lanes d)
{
    lanes sum = splat(1);
    for (int i = LONG_TERMS; i >= 1; i--)
        sum = madd(term_ratio(t, i) * d, sum, splat(1));
    return sum * t;
}

/* Each lane's result is its own, whatever its neighbours hold. */
LANES_INLINE slerp_weights weights_for(const slerp_series *from, const slerp_series *to, lanes d)
{
    slerp_weights weights = { sum_short(from, d), sum_short(to, d) };
    lane_bits far = d < SHORT_REACH;
    if (__builtin_expect(any_lane(far), 0)) {
        weights.from = choose(far, sum_long(from->terms[0], d), weights.from);
        weights.to = choose(far, sum_long(to->terms[0], d), weights.to);
    }
    return weights;
}

/* Quad q of the result is transform number `index + 4 q`, from float `offset` on. */
LANES_INLINE lanes load_spaced(const qs_transform *row, int index, int offset)
{
    return load_quads((const float *)&row[index] + offset, (const float *)&row[index + LANES - 4] + offset);
}

LANES_INLINE void store_spaced(qs_transform *row, int index, int offset, lanes value)
{
    UNROLLED
    for (int q = 0; q < QUADS; q++)
        store_part((float *)&row[index + 4 * q] + offset, quad_of(value, q), 0, 4);
}

LANES_INLINE lanes sum_quads(const lanes v[4])
{
    lanes first = MIX(v[0], v[1], 0, 1, 4, 5) + MIX(v[0], v[1], 2, 3, 6, 7);
    lanes second = MIX(v[2], v[3], 0, 1, 4, 5) + MIX(v[2], v[3], 2, 3, 6, 7);
    return MIX(first, second, 0, 2, 4, 6) + MIX(first, second, 1, 3, 5, 7);
}

LANES_INLINE lanes spread(lanes v, int index)
{
    return index == 0   ? SWIZZLE(v, 0, 0, 0, 0)
           : index == 1 ? SWIZZLE(v, 1, 1, 1, 1)
           : index == 2 ? SWIZZLE(v, 2, 2, 2, 2)
                        : SWIZZLE(v, 3, 3, 3, 3);
}

static LANES_TARGET void sample(qs_transform *tracks, qs_moment moment, uint32_t track_count)
{
    lanes t = splat(moment.blend);
    slerp_series from_series = series_for(1 - t), to_series = series_for(t);
    for (size_t first = 0; first < track_count; first += LANES) {
        const qs_transform *from = moment.from + first, *to = moment.to + first;
        lanes a[4], b[4], products[4];
        UNROLLED
        for (int i = 0; i < 4; i++) {
            a[i] = load_spaced(from, i, 0);
            b[i] = load_spaced(to, i, 0);
            products[i] = a[i] * b[i];
        }
        slerp_weights weights = weights_for(&from_series, &to_series, sum_quads(products) - 1);
        UNROLLED
        for (int i = 0; i < 4; i++) {
            lanes start = load_spaced(from, i, 4);
            store_spaced(tracks + first, i, 0, madd(b[i], spread(weights.to, i), a[i] * spread(weights.from, i)));
            store_spaced(tracks + first, i, 4, madd(load_spaced(to, i, 4) - start, t, start));
        }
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

typedef struct crowd_moments {
    const float *from[LANES], *to[LANES];
    slerp_series from_series, to_series;
} crowd_moments;

LANES_INLINE lanes_transform sample_crowd(const crowd_moments *crowd, size_t offset)
{
    lanes a[4], b[4], t = crowd->to_series.terms[0];
    load_columns(a, crowd->from, offset);
    load_columns(b, crowd->to, offset);
    lanes d = madd(a[0], b[0], madd(a[1], b[1], splat(-1))) + madd(a[2], b[2], a[3] * b[3]);
    slerp_weights weights = weights_for(&crowd->from_series, &crowd->to_series, d);
    lanes place[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        a[i] = madd(b[i], weights.to, a[i] * weights.from);
        lanes start = load_quads(crowd->from[i] + offset + 4, crowd->from[i + LANES - 4] + offset + 4);
        lanes stop = load_quads(crowd->to[i] + offset + 4, crowd->to[i + LANES - 4] + offset + 4);
        place[i] = madd(stop - start, spread(t, i), start);
    }
    transpose(place);
    return (lanes_transform){ { a[0], a[1], a[2] }, a[3], { place[0], place[1], place[2] }, place[3] };
}

static LANES_TARGET void pose_crowd(qs_transform *const *worlds, const qs_moment *moments, const qs_clip_data *clip,
                                    void *scratch)
{
    crowd_moments crowd;
    float *outs[LANES];
    lanes t = splat(0);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        crowd.from[lane] = (const float *)moments[lane].from;
        crowd.to[lane] = (const float *)moments[lane].to;
        t[lane] = moments[lane].blend;
        outs[lane] = (float *)worlds[lane];
    }
    crowd.from_series = series_for(1 - t);
    crowd.to_series = series_for(t);
    /* Two short loops overlap their iterations better than one long one. */
    lanes_transform *world = (lanes_transform *)scratch + 1;
    world[-1] = splat_transform((const float *)&worlds[0][-1]);
    for (uint32_t joint = 0; joint < clip->joint_count; joint++) {
        size_t track = clip->tracks[joint];
        world[joint] = track == QS_NO_TRACK ? splat_transform((const float *)&clip->bases[joint])
                                            : sample_crowd(&crowd, track * TRANSFORM_FLOATS);
    }
    for (uint32_t joint = 0; joint < clip->joint_count; joint++) {
        world[joint] = compose_lanes(&world[clip->parents[joint]], &world[joint]);
        store_transforms(outs, (size_t)joint * TRANSFORM_FLOATS, &world[joint]);
    }
}

const qs_pose_kernels POSE_KERNELS = { sample, compose, multiply, pose_crowd, LANES };
