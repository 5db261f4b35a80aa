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

LANES_INLINE void load_rotations(lanes quads[4], const qs_transform *locals, const uint32_t joints[LANES])
{
    const float *rows[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = (const float *)&locals[joints[i]];
    load_each_quad(quads, rows, 0);
}

/* Whatever is not a number counts as 0. */
LANES_INLINE lanes load_mask(const float *weights, const uint32_t joints[LANES])
{
#if LANES == 8
    lanes mask = { weights[joints[0]], weights[joints[1]], weights[joints[2]], weights[joints[3]],
                   weights[joints[4]], weights[joints[5]], weights[joints[6]], weights[joints[7]] };
#else
    lanes mask = { weights[joints[0]], weights[joints[1]], weights[joints[2]], weights[joints[3]] };
#endif
    return choose(mask > 0, choose(mask < 1, mask, splat(1)), splat(0));
}

LANES_INLINE void compare_joints(blend_weights *out, const qs_blend_work *work, const uint32_t joints[LANES])
{
    lanes below[4], layer[4];
    load_rotations(below, work->below.locals, joints);
    load_rotations(layer, work->layer.locals, joints);
    out->dot = dot_quads(below, layer);
    out->shares = (work->joint_weights ? load_mask(work->joint_weights, joints) : splat(1)) * work->weight;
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
LANES_INLINE void mix_joints(qs_transform *out, const qs_transform *below, const qs_transform *layer,
                             const blend_weights *k, const uint32_t joints[LANES], size_t count)
{
    const lanes from = k->from, to = k->to, shares = k->shares, kept = 1 - shares;
    UNROLLED
    for (int i = 0; i < TRANSFORM_FLOATS; i++) {
        size_t lane = (size_t)i * LANES / TRANSFORM_FLOATS, joint = joints[lane],
               part = (size_t)i * LANES % TRANSFORM_FLOATS;
        if (lane >= count)
            break;
        store((float *)&out[joint] + part,
              madd(load((const float *)&layer[joint] + part), transform_weights(to, shares, i),
                   load((const float *)&below[joint] + part) * transform_weights(from, kept, i)));
    }
}

LANES_INLINE void mix_stretches(const qs_blend_work *work, const blend_weights *weights)
{
    float *out = (float *)work->out.stretches;
    const float *below = (const float *)work->below.stretches, *layer = (const float *)work->layer.stretches;
    size_t left = work->count;
    for (; left >= LANES; left -= LANES, weights++) {
        UNROLLED
        for (int i = 0; i < 3; i++, out += LANES, below += LANES, layer += LANES)
            store(out, madd(load(layer), stretch_weights(weights->shares, i),
                            load(below) * (1 - stretch_weights(weights->shares, i))));
    }
    for (size_t lane = 0; lane < left; lane++, out += 3, below += 3, layer += 3) {
        float share = weights->shares[lane];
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
    const size_t count = work->count, steps = (count + LANES - 1) / LANES;
    const uint32_t *joints = work->joints;
    for (size_t i = 0; i < steps; i++)
        compare_joints(&weights[i], work, joints + i * LANES);
    for (size_t i = 0; i < steps; i++)
        if (work->joint_weights)
            weigh_joints(&weights[i], &series, work->weight, true);
        else
            weigh_joints(&weights[i], &series, work->weight, false);
    qs_transform *out = work->out.locals;
    const qs_transform *below = work->below.locals, *layer = work->layer.locals;
    for (size_t i = 0; i < steps; i++)
        if (out != below || any_lane(weights[i].shares > 0))
            mix_joints(out, below, layer, &weights[i], joints + i * LANES, count - i * LANES);
    if (work->out.stretches)
        mix_stretches(work, weights);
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
