/* Scales along three axes, a joint in each lane. */
#ifndef QS_RUNTIME_MODEL_POSE_SCALE_LANES_H
#define QS_RUNTIME_MODEL_POSE_SCALE_LANES_H

#include "runtime/model/pose/slerp_lanes.h"

/* The one scale that qs_split_scale gives. */
LANES_INLINE lanes one_scale(lanes3 s)
{
    lanes mean = maximum((absolute(s.x) + absolute(s.y) + absolute(s.z)) * (1.0f / 3), splat(QS_LEAST_MEAN_SCALE));
    return choose((s.x == s.y) & (s.y == s.z), s.x, flip_sign(mean, (lanes)((s.x < 0) ^ (s.y < 0) ^ (s.z < 0))));
}

/* LANES vectors that lie one after another, or `count` if that is fewer; the last is then repeated. */
LANES_INLINE lanes3 load_vectors(const qs_vec3 *vectors, size_t count)
{
    qs_vec3 few[LANES];
    for (size_t lane = 0; count < LANES && lane < LANES; lane++)
        few[lane] = vectors[lane_within(lane, count)];
    const float *low = (const float *)(count < LANES ? few : vectors), *high = low + 3 * (LANES - 4);
    lanes a = load_quads(low, high), b = load_quads(low + 4, high + 4), c = load_quads(low + 8, high + 8);
    lanes later = MIX(b, c, 2, 3, 5, 6), earlier = MIX(a, b, 1, 2, 4, 5);
    return (lanes3){ MIX(a, later, 0, 3, 4, 6), MIX(earlier, later, 0, 2, 5, 7), MIX(earlier, c, 1, 3, 4, 7) };
}

#endif
