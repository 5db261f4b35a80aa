/* The second stage: mixing local poses. The kernel does the transforms; morphs and stretches are few, and done here. */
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

static qs_vec3 scales_of(const qs_pose *pose, uint32_t joint)
{
    return qs_scale(pose->stretches ? pose->stretches[joint] : (qs_vec3){ 1, 1, 1 }, pose->locals[joint].scale);
}

static float ratio(float a, float b)
{
    return b != 0 ? a / b : 1;
}

/* It is the whole scale along each axis that mixes linearly, not its two factors. */
static void blend_scales(const qs_model *model, qs_vec3 *out, const qs_pose *below, const qs_layer *layer)
{
    for (uint32_t joint = 0; joint < model->info.joint_count; joint++) {
        qs_vec3 under = scales_of(below, joint), own = scales_of(&layer->pose, joint);
        if (layer->reference.locals) {
            qs_vec3 reference = scales_of(&layer->reference, joint);
            own = (qs_vec3){ under.x * ratio(own.x, reference.x), under.y * ratio(own.y, reference.y),
                             under.z * ratio(own.z, reference.z) };
        }
        float t = weight_of(layer, (int32_t)joint);
        out[joint] = (qs_vec3){ lerp(under.x, own.x, t), lerp(under.y, own.y, t), lerp(under.z, own.z, t) };
    }
}

void qs_blend_layer(const qs_model *model, const qs_pose *out, const qs_pose *below, const qs_layer *layer)
{
    uint32_t count = model->info.joint_count;
    if (out->morphs)
        blend_morphs(model, out->morphs, below, layer);
    if (out->stretches)
        blend_scales(model, out->stretches, below, layer);
    model->kernels->pose->blend(&(qs_blend_work){ out->locals, below->locals, layer->pose.locals,
                                                  layer->reference.locals, layer->joint_weights, layer->weight,
                                                  count });
    for (uint32_t joint = 0; out->stretches && joint < count; joint++)
        out->locals[joint].scale = qs_split_scale(out->stretches[joint], &out->stretches[joint]);
}
