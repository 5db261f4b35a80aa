/* Records a frame's passes as Vulkan commands. It does so anew in every frame, as an engine does. */
#include "qskinbench/device/vulkan.h"

enum { SOURCE_BINDING = 1, TARGET_BINDING = 2 }; /* as in shaders/bench/skin.comp */

static qs_vk_resource *resource_of(handle made)
{
    return made ? ((const vulkan_object *)made)->resources[0] : NULL;
}

/* The set is made for the pass's first frame, and kept with the row's palettes. */
static const qs_vk_bindings *bindings_of(vulkan_state *state, const frame *f, const pass *p)
{
    vulkan_object *palettes = f->palettes;
    const vulkan_object *mesh = f->mesh;
    FOR_ITEMS (const descriptor_set, set, palettes->sets, palettes->set_count)
        if (set->output == p->output)
            return set->bindings;
    qs_vk_resource *resources[QS_VK_BINDING_COUNT] = { [SOURCE_BINDING] = mesh->resources[VERTICES],
                                                       [TARGET_BINDING] = resource_of(p->output),
                                                       [QS_GL_WEIGHT_UNIT] = mesh->resources[WEIGHTS],
                                                       [QS_GL_WEIGHT_JOINT_UNIT] = mesh->resources[WEIGHT_JOINTS] };
    resources[palettes->binding] = palettes->resources[0];
    for (uint32_t i = 0; i < QS_VK_BINDING_COUNT; i++)
        if (!resources[i])
            resources[i] = i >= QS_VK_FIRST_TEXTURE && i < QS_VK_OTHER_UNIFORMS ? state->blank_texture : state->zeros;
    uint32_t bytes =
        palettes->technique->joint_bytes * (palettes->binding == QS_VK_PALETTE_UNIFORMS ? palettes->joints : 1);
    qs_vk_bindings *bindings = qs_vk_bindings_create(state->vk, resources, bytes, &state->failure);
    if (bindings)
        *APPEND(palettes->sets, palettes->set_count) = (descriptor_set){ p->output, bindings };
    return bindings;
}

static void issue(qs_vk *vk, const pass *p, const draw_call *draw)
{
    const struct {
        pass_constants of_pass;
        draw_constants of_draw;
    } constants = { p->constants, draw->constants };
    const draw_constants *c = &draw->constants;
    qs_vk_push(vk, &constants, sizeof constants);
    if (p->role == ROLE_COMPUTE)
        qs_vk_dispatch(vk, (c->vertex_count + COMPUTE_GROUP - 1) / COMPUTE_GROUP, draw->instances);
    else if (p->captured || p->role == ROLE_UNSEEN)
        qs_vk_draw(vk, c->first_vertex, c->vertex_count, draw->instances);
    else
        qs_vk_draw_indexed(vk, draw->indices.first, draw->indices.count, draw->instances,
                           p->input[0] ? c->first_vertex : 0);
}

static void record_pass(qs_vk *vk, const frame *f, const pass *p, const qs_vk_bindings *bindings)
{
    const vulkan_object *mesh = f->mesh, *palettes = f->palettes;
    qs_vk_resource *const streams[QS_VK_MAX_STREAMS] = { p->input[0] ? resource_of(p->input[0])
                                                                     : mesh->resources[VERTICES],
                                                         resource_of(p->input[1]) };
    if (p->target) {
        qs_vk_begin_pass(resource_of(p->target), background);
        qs_vk_bind_mesh(vk, streams, mesh->resources[INDICES]);
    }
    FOR_ITEMS (const draw_call, draw, p->draws, p->draw_count) {
        if (draw == p->draws || draw->program != draw[-1].program)
            qs_vk_use(((const vulkan_object *)draw->program)->pipeline);
        if (draw == p->draws || draw->palette != draw[-1].palette)
            qs_vk_bind(bindings, draw->palette * palettes->stride);
        issue(vk, p, draw);
    }
    if (p->target)
        qs_vk_end_pass(vk);
    else
        qs_vk_barrier(vk);
}

static void send_palettes(const vulkan_object *palettes, const qs_transform *transforms)
{
    for (size_t i = 0; i < palettes->count; i++)
        palettes->technique->encode(palettes->encoded + i * palettes->stride, transforms + i * palettes->joints,
                                    palettes->joints);
    qs_vk_send(palettes->resources[0]);
}

void vulkan_submit(device *d, const frame *f)
{
    vulkan_state *state = d->state;
    if (state->failure.code != QS_OK || !qs_vk_begin(state->vk, &state->failure))
        return;
    if (f->transforms)
        send_palettes(f->palettes, f->transforms);
    FOR_ITEMS (const pass, p, f->passes, f->pass_count) {
        const qs_vk_bindings *bindings = bindings_of(state, f, p);
        if (!bindings)
            return;
        record_pass(state->vk, f, p, bindings);
    }
    qs_vk_submit(state->vk, &state->failure);
}
