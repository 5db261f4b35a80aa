/* The second stage: mixing local poses. The kernels do the joints, a batch at a time; morphs are few, and done here. */
#include "qskin/instance.h"
#include "runtime/math/vector.h"
#include "runtime/model/pose/stages.h"

static float lerp(float a, float b, float t)
{
    return a == b ? a : a * (1 - t) + b * t;
}

static float weight_of(const qs_layer *layer, int32_t joint)
{
    if (!layer->joint_weights)
        return layer->weight;
    float weight = joint < 0 ? 0 : layer->joint_weights[joint];
    return weight > 0 ? layer->weight * (weight < 1 ? weight : 1) : 0;
}

static void blend_morphs(const qs_model *model, float *out, const qs_pose *below, const qs_layer *layer)
{
    const float *rest = model->rest_morphs;
    const float *under = below->morphs ? below->morphs : rest, *own = layer->pose.morphs ? layer->pose.morphs : rest;
    const float *reference = layer->reference.morphs ? layer->reference.morphs : rest;
    for (uint32_t i = 0; i < model->info.morph_count; i++)
        out[i] = lerp(under[i], layer->reference.locals ? under[i] + own[i] - reference[i] : own[i],
                      weight_of(layer, model->morphs[i].joint));
}

static qs_pose from_joint(const qs_pose *pose, size_t first)
{
    return (qs_pose){ pose->locals + first, pose->stretches ? pose->stretches + first : NULL, NULL };
}

static float ratio(float a, float b)
{
    return b != 0 ? a / b : 1;
}

typedef struct batch_room {
    qs_transform locals[QS_BLEND_BATCH];
    qs_vec3 stretches[QS_BLEND_BATCH];
} batch_room;

/* The kernel takes only whole scales, and an additive layer as the pose that it would give at full weight. */
static __attribute__((noinline)) void convert_and_blend(const qs_pose_kernels *kernels, qs_blend_work *work,
                                                        const qs_pose *reference)
{
    batch_room rooms[2];
    const qs_pose below = { rooms[0].locals, rooms[0].stretches, NULL },
                  layer = { rooms[1].locals, rooms[1].stretches, NULL };
    if (reference)
        kernels->add_change(layer.locals, work->below.locals, reference->locals, work->layer.locals, work->count);
    else
        qs_join_scales(&layer, &work->layer, work->count);
    if (work->out.stretches) {
        qs_join_scales(&below, &work->below, work->count);
        work->below = below;
    }
    for (int32_t joint = 0; reference && work->out.stretches && joint < (int32_t)work->count; joint++) {
        qs_vec3 own = qs_scales_of(&work->layer, joint), first = qs_scales_of(reference, joint);
        layer.stretches[joint] = qs_times(
            below.stretches[joint], (qs_vec3){ ratio(own.x, first.x), ratio(own.y, first.y), ratio(own.z, first.z) });
        layer.locals[joint].scale = 1;
    }
    work->layer = layer;
    kernels->blend(work);
}

void qs_blend_layer(const qs_model *model, const qs_pose *out, const qs_pose *below, const qs_layer *layer,
                    bool are_whole)
{
    if (out->morphs)
        blend_morphs(model, out->morphs, below, layer);
    for (size_t first = 0, count = model->info.joint_count; first < count; first += QS_BLEND_BATCH) {
        qs_blend_work work = { .out = from_joint(out, first),
                               .joints = first + QS_BLEND_BATCH < count ? model->first_batch : model->last_batch,
                               .below = from_joint(below, first),
                               .layer = from_joint(&layer->pose, first),
                               .joint_weights = layer->joint_weights ? layer->joint_weights + first : NULL,
                               .weight = layer->weight,
                               .count = count - first < QS_BLEND_BATCH ? count - first : QS_BLEND_BATCH };
        if (layer->reference.locals) {
            const qs_pose reference = from_joint(&layer->reference, first);
            convert_and_blend(model->kernels->pose, &work, &reference);
        } else if (out->stretches && !are_whole) {
            convert_and_blend(model->kernels->pose, &work, NULL);
        } else {
            model->kernels->pose->blend(&work);
        }
    }
}

void qs_blend_clip_onto(const qs_model *model, const qs_pose *pose, const qs_layer *layer)
{
    if (!model->moved_joints || pose->stretches) {
        qs_blend_layer(model, pose, pose, layer, true);
        return;
    }
    if (pose->morphs)
        blend_morphs(model, pose->morphs, pose, layer);
    for (size_t first = 0, count = model->moved_joint_count; first < count; first += QS_BLEND_BATCH)
        model->kernels->pose->blend(
            &(qs_blend_work){ .out.locals = pose->locals,
                              .below.locals = pose->locals,
                              .layer.locals = layer->pose.locals,
                              .joints = model->moved_joints + first,
                              .joint_weights = layer->joint_weights,
                              .weight = layer->weight,
                              .count = count - first < QS_BLEND_BATCH ? count - first : QS_BLEND_BATCH });
}
