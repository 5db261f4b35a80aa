/* The animator for keyed clips: the posing stages, run over an instance's own buffers. */
#include "runtime/model/pose/keyed.h"

#include "runtime/model/keyed_set.h"

#include <string.h>

/* A pose that is needed only during a call lies on the stack if it fits. Each character then takes less memory, and a
 * crowd finds it in the cache. */
enum { STACK_JOINTS = 128, STACK_MORPHS = 128 };

typedef struct stack_pose {
    _Alignas(32) qs_transform locals[STACK_JOINTS];
    qs_vec3 stretches[STACK_JOINTS];
    float morphs[STACK_MORPHS];
} stack_pose;

static bool fits_stack(const qs_model *model)
{
    return model->info.joint_count <= STACK_JOINTS && model->info.morph_count <= STACK_MORPHS;
}

static qs_pose passing_pose(const qs_model *model, stack_pose *room, const qs_pose *spare)
{
    return fits_stack(model) ? (qs_pose){ room->locals, qs_is_stretched(model) ? room->stretches : NULL,
                                          model->info.morph_count ? room->morphs : NULL }
                             : *spare;
}

static bool create(qs_instance *instance, qs_error *err)
{
    const qs_model *model = instance->model;
    qs_arena *arena = &instance->arena;
    qs_keyed_state *state = qs_arena_zalloc(arena, 1, sizeof *state, err);
    instance->state = state;
    instance->draw_count = model->info.mesh_count;
    instance->vertex_count = model->info.max_vertices;
    instance->palette = state ? qs_instance_transforms(instance, model->info.joint_count, err) : NULL;
    /* Tracks come first, and then a clip's own joints. */
    if (!instance->palette ||
        !(state->scratch = qs_instance_transforms(instance, model->info.scratch_joints + model->most_tracks, err)) ||
        (model->info.morph_count &&
         !(state->morphs = qs_arena_alloc(arena, model->info.morph_count, sizeof(float), err))))
        return false;
    instance->draws = model->draws;
    instance->morphs = state->morphs;
    if (qs_is_stretched(model) &&
        !(instance->matrices = qs_arena_alloc(arena, model->info.joint_count, QS_MATRIX_FLOATS * sizeof(float), err)))
        return false;
    return model->all_fused || fits_stack(model) || qs_pose_allocate(model, &state->pose, arena, err);
}

static void make_palette(qs_instance *instance)
{
    const qs_model *model = instance->model;
    /* Into the padding, which saves the kernel a tail. */
    size_t count = ((size_t)model->info.joint_count + QS_POSE_PADDING - 1) / QS_POSE_PADDING * QS_POSE_PADDING;
    model->kernels->pose->make_palette(instance->palette, instance->joints, model->inverse_bind_blocks, count);
}

static void show(qs_instance *instance, const qs_pose *pose, uint32_t flags)
{
    const qs_model *model = instance->model;
    qs_keyed_state *state = instance->state;
    qs_compose_pose(model, pose, instance->joints, instance->matrices);
    if (instance->matrices)
        qs_unbind_matrices(model, instance->matrices, instance->matrices);
    if (!(flags & QS_POSE_JOINTS_ONLY))
        make_palette(instance);
    if (model->info.morph_count)
        memmove(state->morphs, pose->morphs ? pose->morphs : model->rest_morphs,
                model->info.morph_count * sizeof(float));
}

qs_transform *qs_fused_world(qs_instance *instance, const qs_clip_data *clip)
{
    const qs_keyed_state *state = instance->state;
    return clip->same_hierarchy ? instance->joints : state->scratch + instance->model->most_tracks;
}

void qs_fused_finish(qs_instance *instance, const qs_clip_data *clip, uint32_t flags)
{
    if (!clip->same_hierarchy) {
        const qs_transform *world = qs_fused_world(instance, clip);
        for (uint32_t joint = 0; joint < instance->model->info.joint_count; joint++)
            instance->joints[joint] = world[clip->drivers[joint]];
    }
    if (!(flags & QS_POSE_JOINTS_ONLY))
        make_palette(instance);
}

/* Exact, which composing the rest pose would not be. */
static void show_bind_pose(qs_instance *instance)
{
    for (uint32_t joint = 0; joint < instance->model->info.joint_count; joint++) {
        instance->joints[joint] = instance->model->joints[joint].bind;
        instance->palette[joint] = (qs_transform)QS_TRANSFORM_IDENTITY;
    }
}

static void pose_clip(qs_instance *instance, int32_t index, double time, uint32_t flags)
{
    const qs_model *model = instance->model;
    const qs_clip_data *clip = &model->clips[index];
    const qs_pose_kernels *kernels = model->kernels->pose;
    qs_keyed_state *state = instance->state;
    time = qs_clip_time(&clip->info, time, flags);
    if (qs_is_fused(model, clip)) {
        kernels->sample_tracks(state->scratch, clip, qs_clip_moment(&clip->info, time));
        kernels->compose(qs_fused_world(instance, clip), &clip->hierarchy, clip->bases, state->scratch);
        qs_fused_finish(instance, clip, flags);
    } else if (!clip->same_hierarchy && !instance->matrices && !model->info.morph_count) {
        /* Straight to model space: a way round through the model's hierarchy would lose a joint scaled to nothing. */
        qs_transform *world = qs_fused_world(instance, clip);
        qs_sample_own(model, clip, time, &(qs_pose){ world, NULL, NULL });
        kernels->compose_range(world, clip->parents, world, 0, clip->joint_count);
        qs_fused_finish(instance, clip, flags);
    } else {
        stack_pose room;
        const qs_pose sampled = passing_pose(model, &room, &state->pose);
        qs_sample_clip(model, index, time, &sampled, state->scratch);
        show(instance, &sampled, flags);
    }
}

static bool pose(qs_instance *instance, int32_t clip, double time, uint32_t flags, qs_error *err)
{
    (void)err;
    const qs_model *model = instance->model;
    if (clip != QS_REST) {
        pose_clip(instance, clip, time, flags);
    } else if (model->rests_in_bind && !instance->matrices && !model->info.morph_count) {
        show_bind_pose(instance);
    } else {
        const qs_pose rest = qs_rest_pose(model);
        show(instance, &rest, flags);
    }
    return true;
}

static void *create_pose(qs_instance *instance, qs_arena *arena, qs_error *err)
{
    const qs_model *model = instance->model;
    qs_keyed_state *state = instance->state;
    qs_pose *const own[] = { &state->pose, &state->reference };
    for (size_t i = 0; !fits_stack(model) && i < QS_COUNT(own); i++)
        if (!own[i]->locals && !qs_pose_allocate(model, own[i], &instance->arena, err)) {
            own[i]->locals = NULL;
            return NULL;
        }
    /* In one piece, which a character out of the cache fetches at once. */
    size_t joints = model->info.joint_count, stretches = qs_is_stretched(model) ? joints : 0,
           morphs = model->info.morph_count;
    qs_pose *made = qs_arena_alloc_apart(
        arena, (2 + joints) * sizeof(qs_transform) + stretches * sizeof(qs_vec3) + morphs * sizeof(float), err);
    if (!made)
        return NULL;
    char *after = (char *)(made + 1);
    qs_transform *locals = (qs_transform *)(void *)(after + -(uintptr_t)after % sizeof(qs_transform));
    qs_vec3 *extras = (qs_vec3 *)(locals + joints);
    *made = (qs_pose){ locals, stretches ? extras : NULL, morphs ? (float *)(extras + stretches) : NULL };
    const qs_pose rest = qs_whole_rest_pose(model);
    qs_pose_copy(model, made, &rest);
    return made;
}

static void mix(qs_instance *instance, void *out, const void *older, const void *newer, float weight)
{
    const qs_pose rest = qs_whole_rest_pose(instance->model);
    const qs_layer layer = { .weight = weight, .pose = newer ? *(const qs_pose *)newer : rest };
    qs_blend_layer(instance->model, out, older ? older : &rest, &layer, true);
}

/* Apart, so that other layers do not take the stack of two poses. */
static __attribute__((noinline)) void add_clip(qs_instance *instance, void *out, const qs_pose *below, int32_t clip,
                                               qs_layer layer)
{
    qs_keyed_state *state = instance->state;
    stack_pose room;
    layer.reference = passing_pose(instance->model, &room, &state->reference);
    qs_sample_clip(instance->model, clip, 0, &layer.reference, state->scratch);
    qs_blend_layer(instance->model, out, below, &layer, true);
}

static void apply(qs_instance *instance, void *out, const void *below, const qs_clip_layer *clip)
{
    const qs_model *model = instance->model;
    qs_keyed_state *state = instance->state;
    const qs_pose rest = qs_whole_rest_pose(model), *under = below ? below : &rest;
    if (!clip || clip->weight == 0) {
        qs_pose_copy(model, out, under);
        return;
    }
    if (clip->weight == 1 && !clip->joint_weights && !clip->additive && !clip->keyed_only) {
        qs_sample_clip(model, clip->clip, clip->time, out, state->scratch);
        return;
    }
    stack_pose room;
    qs_layer layer = { .weight = clip->weight,
                       .pose = passing_pose(model, &room, &state->pose),
                       .joint_weights = clip->joint_weights };
    qs_sample_clip(model, clip->clip, clip->time, &layer.pose, state->scratch);
    if (clip->keyed_only)
        qs_keep_unkeyed(model, &model->clips[clip->clip], &layer.pose, under);
    if (clip->additive)
        add_clip(instance, out, under, clip->clip, layer);
    else if (out == below)
        qs_blend_clip_onto(model, out, &layer);
    else
        qs_blend_layer(model, out, under, &layer, true);
}

static bool finish(qs_instance *instance, const void *local_pose, double elapsed, qs_error *err)
{
    (void)elapsed;
    if (!local_pose)
        return pose(instance, QS_REST, 0, 0, err);
    show(instance, local_pose, 0);
    return true;
}

const qs_animator qs_keyed_animator = { .create = create,
                                        .pose = pose,
                                        .create_pose = create_pose,
                                        .apply = apply,
                                        .mix = mix,
                                        .finish = finish,
                                        .hides = qs_clip_hides };

bool qs_instance_set_pose(qs_instance *instance, const qs_pose *local_pose, qs_error *err)
{
    if (!qs_check_pose(instance->model, local_pose, err))
        return false;
    show(instance, local_pose, 0);
    return true;
}
