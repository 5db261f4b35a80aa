/* Writing what a band of curves has sampled into a pose. Lanes are written last to first, so a spare lane that repeats
 * the target before it does no harm. */
#ifndef QS_RUNTIME_MODEL_POSE_WRITE_LANES_H
#define QS_RUNTIME_MODEL_POSE_WRITE_LANES_H

#include "runtime/model/pose/scale_lanes.h"

LANES_INLINE void write_rotations(qs_transform *locals, const size_t joints[LANES], const lanes quads[4])
{
    UNROLLED
    for (int i = LANES - 1; i >= 0; i--)
        store_part(&locals[joints[i]].rotation, quad_of(quads[i % 4], i / 4), 0, 4);
}

/* Stores whole quads, with the scale as it was, since a load that spans several recent stores must wait for them. */
LANES_INLINE void write_translations(qs_transform *locals, const size_t joints[LANES], const lanes quads[4])
{
    lanes places[4];
    UNROLLED
    for (int i = 0; i < 4; i++) {
        lanes old = load_quads(&locals[joints[i]].translation, &locals[joints[i + LANES - 4]].translation);
        places[i] = MIX(quads[i], old, 0, 1, 2, 7);
    }
    UNROLLED
    for (int i = LANES - 1; i >= 0; i--)
        store_part(&locals[joints[i]].translation, quad_of(places[i % 4], i / 4), 0, 4);
}

LANES_INLINE void write_one_scales(qs_transform *locals, const size_t joints[LANES], lanes scales)
{
    UNROLLED
    for (int i = LANES - 1; i >= 0; i--)
        locals[joints[i]].scale = scales[i];
}

/* Stretches take the whole scales: see qs_clip_sampler. */
LANES_INLINE void write_scales(const qs_pose *out, const size_t joints[LANES], lanes quads[4])
{
    if (!out->stretches) {
        transpose(quads);
        write_one_scales(out->locals, joints, one_scale((lanes3){ quads[0], quads[1], quads[2] }));
        return;
    }
    UNROLLED
    for (int i = LANES - 1; i >= 0; i--)
        store_part(&out->stretches[joints[i]], quad_of(quads[i % 4], i / 4), 0, 3);
}

#endif
