/* Short forms of the posing jobs, for tests whose models have neither morphs nor stretch. */
#ifndef QS_TESTS_SUPPORT_LOCALS_H
#define QS_TESTS_SUPPORT_LOCALS_H

#include <stdlib.h>

#include "qskin/instance.h"

static inline bool sample_locals(const qs_model *model, int32_t clip, double time, qs_transform *locals)
{
    uint32_t scratch_joints = qs_model_describe(model)->scratch_joints;
    qs_sample_job job = QS_SAMPLE_DEFAULTS;
    job.clip = clip;
    job.time = time;
    job.out.locals = locals;
    job.scratch = scratch_joints ? malloc(scratch_joints * sizeof *job.scratch) : NULL;
    bool sampled = qs_sample(model, &job, NULL);
    free(job.scratch);
    return sampled;
}

/* Moves `below` toward `over`. */
static inline bool blend_locals(const qs_model *model, qs_transform *below, qs_transform *over, float weight)
{
    qs_layer layer = QS_LAYER_DEFAULTS;
    layer.weight = weight;
    layer.pose.locals = over;
    qs_blend_job job = QS_BLEND_DEFAULTS;
    job.layers = &layer;
    job.layer_count = 1;
    job.base.locals = job.out.locals = below;
    return qs_blend(model, &job, NULL);
}

static inline bool set_locals(qs_instance *instance, qs_transform *locals)
{
    return qs_instance_set_pose(instance, &(qs_pose){ locals, NULL, NULL }, NULL);
}

#endif
