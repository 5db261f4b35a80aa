/* Blending one layer, a joint in each lane. An additive layer first becomes the pose that it would give at full
 * weight. Every step reads all its inputs before it writes, so the output may be any of them. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/slerp_lanes.h"

LANES_INLINE lanes_transform add_change(const lanes_transform *below, lanes_transform reference,
                                        const lanes_transform *layer)
{
    reference.u = scale3(reference.u, splat(-1));
    lanes_transform change = compose_lanes(&reference, layer), sum = compose_lanes(below, &change);
    sum.translation = add3(below->translation, madd3(reference.translation, splat(-1), layer->translation));
    sum.scale = below->scale * choose(reference.scale != 0, layer->scale / reference.scale, splat(1));
    return sum;
}

/* Whatever is not a number counts as 0. */
LANES_INLINE lanes joint_weights(const qs_blend_work *work, size_t first, size_t count)
{
    lanes weights = splat(0);
    if (count == LANES)
        weights = load(work->joint_weights + first);
    else
        for (size_t lane = 0; lane < LANES; lane++)
            weights[lane] = work->joint_weights[first + (lane < count ? lane : count - 1)];
    return choose(weights > 0, choose(weights < 1, weights, splat(1)), splat(0)) * splat(work->weight);
}

LANES_INLINE void blend_joints(const qs_blend_work *work, size_t first, size_t count)
{
    lanes t = work->joint_weights ? joint_weights(work, first, count) : splat(work->weight), rest = 1 - t;
    if (!any_lane(t > 0)) {
        if (work->out != work->below)
            memcpy(work->out + first, work->below + first, count * sizeof *work->out);
        return;
    }
    lanes_transform a = load_adjacent(work->below + first, count), b = load_adjacent(work->layer + first, count);
    if (work->reference)
        b = add_change(&a, load_adjacent(work->reference + first, count), &b);
    /* This form of lerp gives both ends exactly, and a scale of 1 stays 1, which skinning has a short cut for. */
    a.translation = madd3(b.translation, t, scale3(a.translation, rest));
    a.scale = choose(a.scale == b.scale, a.scale, madd(b.scale, t, a.scale * rest));
    slerp_any(&a, &b, t);
    store_adjacent(work->out + first, count, &a);
}

static LANES_TARGET void blend(const qs_blend_work *given)
{
    const qs_blend_work work = *given;
    QS_ASSERT(work.weight >= 0 && work.weight <= 1);
    size_t first = 0;
    for (; first + LANES <= work.count; first += LANES)
        blend_joints(&work, first, LANES);
    if (first < work.count)
        blend_joints(&work, first, work.count - first);
}
