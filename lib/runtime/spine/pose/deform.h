/* Adding deform keys to weights. */
#ifndef QS_RUNTIME_SPINE_POSE_DEFORM_H
#define QS_RUNTIME_SPINE_POSE_DEFORM_H

#include "runtime/spine/pose/pose.h"

typedef float quad __attribute__((vector_size(4 * sizeof(float))));

/* Whole weights are read and written, two at a time. A key may start or end between a weight's x and its y. */
static inline void add_offsets(qs_weight *weights, const spine_deform_key *key, float share)
{
    if (key->count == 0 || share == 0)
        return;
    const float *offset = key->offsets, *end = offset + key->count;
    qs_weight *weight = &weights[key->first / 2];
    if (key->first % 2)
        weight++->position.y += *offset++ * share;
    for (; end - offset >= 4; offset += 4, weight += 2) {
        quad two[2], moved;
        memcpy(&two[0], &weight[0], sizeof two[0]);
        memcpy(&two[1], &weight[1], sizeof two[1]);
        memcpy(&moved, offset, sizeof moved);
        moved *= share;
        two[0] += (quad){ moved[0], moved[1], 0, 0 };
        two[1] += (quad){ moved[2], moved[3], 0, 0 };
        memcpy(&weight[0], &two[0], sizeof two[0]);
        memcpy(&weight[1], &two[1], sizeof two[1]);
    }
    if (end - offset >= 2) {
        weight->position.x += *offset++ * share;
        weight++->position.y += *offset++ * share;
    }
    if (offset < end)
        weight->position.x += *offset * share;
}

static inline void add_deform(qs_weight *weights, spine_deform_point at, double weight)
{
    QS_ASSERT(at.fraction == 0 || (uint32_t)at.key + 1 < at.timeline->key_count);
    add_offsets(weights, &at.timeline->deforms[at.key], (float)((1.0 - at.fraction) * weight));
    if (at.fraction != 0)
        add_offsets(weights, &at.timeline->deforms[at.key + 1], (float)(at.fraction * weight));
}

#endif
