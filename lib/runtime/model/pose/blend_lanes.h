/* Blending one layer. The slerp weights are found first, a joint in each lane, and the transforms are then mixed as
 * they lie in memory. Each step is a short loop of its own, whose iterations the CPU overlaps. A joint is read before
 * it is written, so the output may be any of the inputs. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/scale_lanes.h"

/* Of LANES joints: the weights of the rotation below and of the layer's, and the layer's share of all else. */
typedef struct blend_weights {
    lanes from, to, shares;
    lanes dot; /* of the two rotations */
} blend_weights;

LANES_INLINE void load_rotations(lanes quads[4], const qs_transform *first, size_t count)
{
    const float *rows[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = (const float *)&first[lane_within(i, count)];
    load_each_quad(quads, rows, 0);
}

#if LANES == 8
#define LANE_NUMBERS ((lanes){ 0, 1, 2, 3, 4, 5, 6, 7 })
#else
#define LANE_NUMBERS ((lanes){ 0, 1, 2, 3 })
#endif

/* Whatever is not a number counts as 0. */
LANES_INLINE lanes load_mask(const float *weights, size_t count)
{
    lanes mask = count == LANES ? load(weights) : splat(0);
    for (size_t lane = 0; count < LANES && lane < count; lane++)
        mask = choose(LANE_NUMBERS == (float)lane, splat(weights[lane]), mask);
    return choose(mask > 0, choose(mask < 1, mask, splat(1)), splat(0));
}

LANES_INLINE void compare_joints(blend_weights *out, const qs_blend_work *work, size_t first, size_t count)
{
    lanes below[4], layer[4];
    load_rotations(below, work->below.locals + first, count);
    load_rotations(layer, work->layer.locals + first, count);
    out->dot = dot_quads(below, layer);
    out->shares = (work->joint_weights ? load_mask(work->joint_weights + first, count) : splat(1)) * work->weight;
}

/* `series` is for the layer's own weight, which is that of every joint in the mask unless that is soft. */
LANES_INLINE void weigh_joints(blend_weights *out, const half_angle_series *series, float weight, bool masked)
{
    lanes shares = out->shares, d = absolute(out->dot) - 1;
    bool is_soft = masked && any_lane((shares > 0) & (shares < weight));
    slerp_weights k = is_soft ? any_weights(shares, d) : half_angle_weights(series, d);
    k.to = flip_sign(k.to, out->dot);
    out->from = masked ? choose(shares > 0, k.from, splat(1)) : k.from;
    out->to = masked ? choose(shares > 0, k.to, splat(0)) : k.to;
}

/* Each lane's share, for vector `index` of LANES stretches as they lie in memory. */
LANES_INLINE lanes stretch_weights(lanes shares, int index)
{
#if LANES == 8
    return index == 0   ? SHUFFLE(shares, shares, 0, 0, 0, 1, 1, 1, 2, 2)
           : index == 1 ? SHUFFLE(shares, shares, 2, 3, 3, 3, 4, 4, 4, 5)
                        : SHUFFLE(shares, shares, 5, 5, 6, 6, 6, 7, 7, 7);
#else
    return index == 0   ? SWIZZLE(shares, 0, 0, 0, 1)
           : index == 1 ? SWIZZLE(shares, 1, 1, 2, 2)
                        : SWIZZLE(shares, 2, 3, 3, 3);
#endif
}

/* This form of lerp gives both ends exactly, and a scale of 1 stays 1, which skinning has a short cut for. */
LANES_INLINE void mix_joints(const qs_blend_work *work, const blend_weights *k, size_t first, size_t count)
{
    float *out = (float *)(work->out.locals + first);
    const float *below = (const float *)(work->below.locals + first),
                *layer = (const float *)(work->layer.locals + first);
    lanes from = k->from, to = k->to, shares = k->shares, kept = 1 - shares;
    if (work->joint_weights && !any_lane(shares > 0) && out == below && work->out.stretches == work->below.stretches)
        return;
    UNROLLED
    for (int i = 0; i < TRANSFORM_FLOATS; i++)
        if ((size_t)i * LANES < count * TRANSFORM_FLOATS)
            store(out + i * LANES, madd(load(layer + i * LANES), transform_weights(to, shares, i),
                                        load(below + i * LANES) * transform_weights(from, kept, i)));
    if (!work->out.stretches)
        return;
    out = (float *)(work->out.stretches + first);
    below = (const float *)(work->below.stretches + first);
    layer = (const float *)(work->layer.stretches + first);
    if (count == LANES) {
        UNROLLED
        for (int i = 0; i < 3; i++)
            store(out + i * LANES, madd(load(layer + i * LANES), stretch_weights(shares, i),
                                        load(below + i * LANES) * stretch_weights(kept, i)));
        return;
    }
    for (size_t joint = 0; joint < count; joint++, out += 3, below += 3, layer += 3) {
        float share = k->shares[joint];
        store_part(out,
                   (quad){ layer[0], layer[1], layer[2], 0 } * share +
                       (quad){ below[0], below[1], below[2], 0 } * (1 - share),
                   0, 3);
    }
}

static LANES_TARGET void blend(const qs_blend_work *work)
{
    QS_ASSERT(work->weight >= 0 && work->weight <= 1 && work->count <= QS_BLEND_BATCH);
    half_angle_series series;
    blend_weights weights[QS_BLEND_BATCH / LANES];
    find_half_angle_series(&series, splat(work->weight));
    const size_t whole = work->count / LANES, left = work->count % LANES;
    for (size_t i = 0; i < whole; i++)
        compare_joints(&weights[i], work, i * LANES, LANES);
    if (left)
        compare_joints(&weights[whole], work, whole * LANES, left);
    for (size_t i = 0; i < whole + (left > 0); i++)
        if (work->joint_weights)
            weigh_joints(&weights[i], &series, work->weight, true);
        else
            weigh_joints(&weights[i], &series, work->weight, false);
    for (size_t i = 0; i < whole; i++)
        mix_joints(work, &weights[i], i * LANES, LANES);
    if (left)
        mix_joints(work, &weights[whole], whole * LANES, left);
}

static LANES_TARGET void add_change(qs_transform *out, const qs_transform *belows, const qs_transform *references,
                                    const qs_transform *layers, size_t count)
{
    for (size_t first = 0; first < count; first += LANES) {
        lanes_transform below = load_adjacent(belows + first, count - first);
        lanes_transform reference = load_adjacent(references + first, count - first);
        lanes_transform layer = load_adjacent(layers + first, count - first);
        reference.u = scale3(reference.u, splat(-1));
        lanes_transform change = compose_lanes(&reference, &layer), sum = compose_lanes(&below, &change);
        sum.translation = add3(below.translation, madd3(reference.translation, splat(-1), layer.translation));
        sum.scale = below.scale * choose(reference.scale != 0, layer.scale / reference.scale, splat(1));
        store_adjacent(out + first, LANES, &sum);
    }
}
