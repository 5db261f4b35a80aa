/* What an instance of a model with keyed clips holds. */
#ifndef QS_RUNTIME_MODEL_POSE_KEYED_H
#define QS_RUNTIME_MODEL_POSE_KEYED_H

#include "runtime/model/instance.h"
#include "runtime/model/pose/stages.h"

typedef struct qs_keyed_state {
    qs_transform *scratch; /* padded, and as long as the longest skeleton: a row of tracks, or a clip's own joints */
    qs_pose pose;          /* for a clip's pose, if that is too large for the stack */
    qs_pose reference;     /* likewise, for an additive layer; made with the first pose for mixing */
    float *morphs;
} qs_keyed_state;

/* Whether the clip's rows give the whole pose, so that sampling and composing can be fused. */
static inline bool qs_is_fused(const qs_model *model, const qs_clip_data *clip)
{
    return !clip->sample && !qs_is_stretched(model) && !model->info.morph_count;
}

/* Where the fused paths compose a clip's own joints, and the steps from there to the palette. */
qs_transform *qs_fused_world(qs_instance *instance, const qs_clip_data *clip);
void qs_fused_finish(qs_instance *instance, const qs_clip_data *clip, uint32_t flags);

#endif
