/* Blending one layer. The slerp weights are found first, a joint in each lane, and the transforms are then mixed as
 * they lie in memory. Each joint is read before it is written, so the output may be any of the inputs. */
#include "runtime/base/assert.h"
#include "runtime/model/pose/scale_lanes.h"

/* Of each joint: the weights of the rotation below and of the layer's, and the layer's share of all else. */
typedef struct blend_weights {
    float from[QS_BLEND_BATCH], to[QS_BLEND_BATCH], shares[QS_BLEND_BATCH];
} blend_weights;

LANES_INLINE void load_rotations(lanes quads[4], const qs_transform *first, size_t count)
{
    const float *rows[LANES];
    UNROLLED
    for (size_t i = 0; i < LANES; i++)
        rows[i] = (const float *)&first[lane_within(i, count)];
    load_each_quad(quads, rows, 0);
}

/* Whatever is not a number counts as 0. */
LANES_INLINE lanes load_mask(const float *weights, size_t count)
{
    lanes mask = splat(0);
    if (count == LANES)
        mask = load(weights);
    for (size_t lane = 0; count < LANES && lane < count; lane++)
        mask[lane] = weights[lane];
    return choose(mask > 0, choose(mask < 1, mask, splat(1)), splat(0));
}

/* `series` is for the layer's own weight, which is that of every joint unless the mask is soft. */
LANES_INLINE void weigh_joints(blend_weights *out, const qs_blend_work *work, const half_angle_series *series,
                               size_t first, size_t count)
{
    lanes mask = work->joint_weights ? load_mask(work->joint_weights + first, count) : splat(1);
    lanes shares = mask * work->weight, below[4], layer[4];
    store(out->shares + first, shares);
    if (work->joint_weights && !any_lane(shares > 0))
        return;
    load_rotations(below, work->below.locals + first, count);
    load_rotations(layer, work->layer.locals + first, count);
    lanes dot = dot_quads(below, layer), d = absolute(dot) - 1;
    bool is_soft = work->joint_weights && any_lane((mask > 0) & (mask < 1));
    slerp_weights k = is_soft ? any_weights(shares, d) : half_angle_weights(series, d);
    store(out->from + first, k.from);
    store(out->to + first, flip_sign(k.to, dot));
}

/* This form of lerp gives both ends exactly, and a scale of 1 stays 1, which skinning has a short cut for. */
LANES_INLINE void mix_joint(float *out, const float *below, const float *layer, const blend_weights *k, size_t joint)
{
    lanes share = splat(k->shares[joint]), from = splat(k->from[joint]), to = splat(k->to[joint]);
#if LANES == 8
    from = SHUFFLE(from, 1 - share, 0, 1, 2, 3, 12, 13, 14, 15);
    to = SHUFFLE(to, share, 0, 1, 2, 3, 12, 13, 14, 15);
#else
    store(out + 4, madd(load(layer + 4), share, load(below + 4) * (1 - share)));
#endif
    store(out, madd(load(layer), to, load(below) * from));
}

LANES_INLINE quad load_scales(const qs_pose *pose, size_t joint)
{
    float scale = pose->locals[joint].scale;
    const qs_vec3 *stretch = pose->stretches;
    return stretch ? (quad){ stretch[joint].x, stretch[joint].y, stretch[joint].z, 0 } * scale
                   : (quad){ scale, scale, scale, 0 };
}

/* It is the whole scale along each axis that mixes linearly, so that is what the stretch gets. */
LANES_INLINE void mix_joints(const qs_blend_work *work, const blend_weights *k, bool stretched)
{
    const qs_pose out = work->out, below = work->below, layer = work->layer;
    for (size_t joint = 0; joint < work->count; joint++) {
        float share = k->shares[joint];
        if (!(share > 0)) {
            if (out.locals == below.locals && out.stretches == below.stretches)
                continue;
            if (stretched)
                out.stretches[joint] = below.stretches ? below.stretches[joint] : (qs_vec3){ 1, 1, 1 };
            out.locals[joint] = below.locals[joint];
            continue;
        }
        if (stretched) {
            quad scales = load_scales(&below, joint) * (1 - share) + load_scales(&layer, joint) * share;
            store_part(&out.stretches[joint], scales, 0, 3);
        }
        mix_joint((float *)&out.locals[joint], (const float *)&below.locals[joint], (const float *)&layer.locals[joint],
                  k, joint);
        if (stretched)
            out.locals[joint].scale = 1;
    }
}

static LANES_TARGET void blend(const qs_blend_work *given)
{
    const qs_blend_work work = *given;
    QS_ASSERT(work.weight >= 0 && work.weight <= 1 && work.count <= QS_BLEND_BATCH);
    half_angle_series series;
    blend_weights weights;
    find_half_angle_series(&series, splat(work.weight));
    /* The last step overlaps the one before. */
    for (size_t first = 0; work.count >= LANES && first < work.count; first += LANES)
        weigh_joints(&weights, &work, &series, first + LANES < work.count ? first : work.count - LANES, LANES);
    if (work.count < LANES)
        weigh_joints(&weights, &work, &series, 0, work.count);
    if (work.out.stretches)
        mix_joints(&work, &weights, true);
    else
        mix_joints(&work, &weights, false);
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
