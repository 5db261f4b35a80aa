/* The device seam on Vulkan. */
#include "qskinbench/device/vulkan.h"

#include <stdlib.h>
#include <string.h>

#include "qskinbench/device/spirv.h"

enum { ZERO_BYTES = 16384 };        /* the largest uniform buffer that every device has */
enum { TEXTURE_LINE_JOINTS = 256 }; /* as in shaders/storage/texture.glsl */
enum { TEXEL_BYTES = 16 };

static qs_vk *vk_of(const device *d)
{
    return ((vulkan_state *)d->state)->vk;
}

static bool run_copy(qs_vk *vk, void (*copy)(qs_vk_resource *), qs_vk_resource *resource, qs_error *err)
{
    if (!qs_vk_begin(vk, err))
        return false;
    copy(resource);
    return qs_vk_submit(vk, err) && qs_vk_wait(vk, NULL, err);
}

/* Accepts a NULL resource, whose error is already set. */
static bool fill(qs_vk *vk, qs_vk_resource *resource, const void *data, size_t bytes, qs_error *err)
{
    void *mapped = resource ? qs_vk_map(resource, err) : NULL;
    if (mapped && bytes > 0)
        memcpy(mapped, data, bytes);
    return mapped && run_copy(vk, qs_vk_send, resource, err);
}

static void close_device(device *d)
{
    vulkan_state *state = d->state;
    qs_vk_resource_free(state->zeros);
    qs_vk_resource_free(state->blank_texture);
    qs_vk_free(state->vk);
    free(state);
}

static bool open_device(device *d, const qs_gl_opts *opts, qs_error *err)
{
    vulkan_state *state = d->state = must_allocate(1, sizeof *state);
    state->vk = qs_vk_create(opts, err);
    state->zeros = state->vk ? qs_vk_buffer(state->vk, ZERO_BYTES, err) : NULL;
    state->blank_texture = state->zeros ? qs_vk_texture(state->vk, QS_VK_FLOAT4, 1, 1, err) : NULL;
    if (!fill(state->vk, state->blank_texture, NULL, 0, err) || !fill(state->vk, state->zeros, NULL, 0, err)) {
        close_device(d);
        return false;
    }
    d->description = qs_vk_describe(state->vk);
    d->max_side = qs_vk_describe_limits(state->vk)->image_side;
    return true;
}

static void release(device *d, handle made)
{
    (void)d;
    vulkan_object *object = made;
    qs_vk_pipeline_free(object->pipeline);
    FOR_ITEMS (descriptor_set, set, object->sets, object->set_count)
        qs_vk_bindings_free(set->bindings);
    for (size_t i = 0; i < RESOURCE_COUNT; i++)
        qs_vk_resource_free(object->resources[i]);
    free(object->sets);
    free(object);
}

/* Makes a handle of the object, or releases what it holds. */
static handle keep_if(bool made, device *d, vulkan_object object)
{
    vulkan_object *kept = must_allocate(1, sizeof *kept);
    *kept = object;
    if (!made)
        release(d, kept);
    return made ? kept : NULL;
}

qs_vk_pipeline *vulkan_pipeline(qs_vk *vk, const variant *v, uint32_t flags, qs_error *err)
{
    const qs_buffer_layout input = variant_input(v);
    qs_vk_attribute attributes[QS_ATTRIBUTE_COUNT];
    qs_vk_pipeline_opts shape = { .flags = flags, .attributes = attributes };
    for (uint32_t i = 0; i < QS_ATTRIBUTE_COUNT; i++) {
        uint32_t stream = i == PREVIOUS_POSITION;
        if (!input.attributes[i].components)
            continue;
        attributes[shape.attribute_count++] =
            (qs_vk_attribute){ i, vulkan_format(input.attributes[i]), stream, input.attributes[i].offset };
        shape.strides[stream] = input.stride;
    }
    if (v->capture)
        shape.flags |= QS_VK_POINTS;
    else if (draws_triangles(v->role))
        shape.flags |= QS_VK_DEPTH_TEST | (v->role == ROLE_SHADOW ? QS_VK_DEPTH_ONLY : 0);
    program_source source;
    program_source_make(&source, v);
    qs_vk_pipeline *pipeline = compile_pipeline(vk, &source.program, shape, err);
    program_source_release(&source);
    return pipeline;
}

static bool has_room(const device *d, const variant *v, uint32_t joints, qs_error *err)
{
    const qs_vk_limits *limits = qs_vk_describe_limits(vk_of(d));
    if (sends_with_each_draw(v->storage))
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "Vulkan has no plain uniforms");
    uint32_t bytes = strcmp(v->storage, "ubo") == 0 ? limits->uniform_bytes : limits->storage_bytes;
    uint32_t room = strcmp(v->storage, "texture") == 0 ? limits->image_side * TEXTURE_LINE_JOINTS
                                                       : bytes / v->technique.base->joint_bytes;
    return joints <= room ||
           tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "%u joints do not fit: this storage has room for %u", joints, room);
}

static bool can_run(const device *d, const variant *v, qs_error *err)
{
    if (v->role == ROLE_FEEDBACK)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL, "Vulkan has no transform feedback");
    if (v->capture && !qs_vk_describe_limits(vk_of(d))->fragment_stores)
        return tool_fail(err, QS_ERR_UNSUPPORTED, NULL,
                         "the output cannot be checked without fragmentStoresAndAtomics");
    return has_room(d, v, v->joints, err);
}

static handle compile(device *d, const variant *v, qs_error *err)
{
    qs_vk_pipeline *pipeline = can_run(d, v, err) ? vulkan_pipeline(vk_of(d), v, 0, err) : NULL;
    return keep_if(pipeline != NULL, d, (vulkan_object){ .pipeline = pipeline });
}

static bool upload_buffer(qs_vk *vk, qs_vk_resource **made, const void *data, size_t bytes, qs_error *err)
{
    *made = qs_vk_buffer(vk, bytes, err);
    return fill(vk, *made, data, bytes, err);
}

static bool upload_weights(qs_vk *vk, qs_vk_resource **made, uint32_t format, const void *data, uint32_t count,
                           qs_error *err)
{
    *made = qs_vk_texture(vk, format, QS_GL_WEIGHT_TEXTURE_WIDTH, count / QS_GL_WEIGHT_TEXTURE_WIDTH + 1, err);
    return fill(vk, *made, data, count * (format == QS_VK_UINT32 ? sizeof(uint32_t) : sizeof(qs_weight)), err);
}

static handle make_mesh(device *d, const layout *l, qs_error *err)
{
    qs_vk *vk = vk_of(d);
    vulkan_object mesh = { 0 };
    bool made = upload_buffer(vk, &mesh.resources[VERTICES], l->vertices, l->format.vertex_bytes, err) &&
                upload_buffer(vk, &mesh.resources[INDICES], l->indices, l->index_count * sizeof *l->indices, err);
    if (made && l->options.exact)
        made = upload_weights(vk, &mesh.resources[WEIGHTS], QS_VK_FLOAT4, l->weights, l->weight_count, err) &&
               upload_weights(vk, &mesh.resources[WEIGHT_JOINTS], QS_VK_UINT32, l->weight_joints, l->weight_count, err);
    return keep_if(made, d, mesh);
}

static handle make_palettes(device *d, const variant *v, uint32_t joints, uint32_t count, qs_error *err)
{
    if (!has_room(d, v, joints, err))
        return NULL;
    qs_vk *vk = vk_of(d);
    const qs_technique *base = v->technique.base;
    vulkan_object p = { .technique = base, .joints = joints, .count = count, .stride = joints * base->joint_bytes };
    if (strcmp(v->storage, "ubo") == 0) {
        uint32_t alignment = qs_vk_describe_limits(vk)->uniform_alignment;
        p.stride = (p.stride + alignment - 1) / alignment * alignment;
        p.binding = QS_VK_PALETTE_UNIFORMS;
    }
    if (strcmp(v->storage, "texture") == 0) {
        p.binding = QS_GL_PALETTE_UNIT;
        p.resources[0] = qs_vk_texture(vk, base->flags & QS_TECHNIQUE_INTEGER ? QS_VK_UINT32X4 : QS_VK_FLOAT4,
                                       TEXTURE_LINE_JOINTS * base->joint_bytes / TEXEL_BYTES,
                                       (joints * count + TEXTURE_LINE_JOINTS - 1) / TEXTURE_LINE_JOINTS, err);
    } else {
        p.resources[0] = qs_vk_buffer(vk, (size_t)count * p.stride, err);
    }
    p.encoded = p.resources[0] ? qs_vk_map(p.resources[0], err) : NULL;
    return keep_if(p.encoded != NULL, d, p);
}

static handle make_buffer(device *d, size_t bytes, qs_error *err)
{
    uint32_t most = qs_vk_describe_limits(vk_of(d))->storage_bytes;
    if (bytes > most) {
        tool_error(err, QS_ERR_UNSUPPORTED, NULL, "a shader can write at most %u bytes to one buffer", most);
        return NULL;
    }
    qs_vk_resource *buffer = qs_vk_buffer(vk_of(d), bytes, err);
    return keep_if(buffer != NULL, d, (vulkan_object){ .resources = { buffer } });
}

static handle make_target(device *d, uint32_t side, bool depth_only, qs_error *err)
{
    qs_vk_resource *target = qs_vk_target(vk_of(d), side, depth_only, err);
    return keep_if(target != NULL, d, (vulkan_object){ .resources = { target } });
}

/* Vulkan leaves the layout to the program, so it is as the technique says. */
static uint32_t joint_bytes(device *d, handle palettes)
{
    (void)d;
    return ((vulkan_object *)palettes)->technique->joint_bytes;
}

static void finish(device *d)
{
    vulkan_state *state = d->state;
    if (state->failure.code == QS_OK)
        qs_vk_wait(state->vk, NULL, &state->failure);
}

static double gpu_time(device *d)
{
    vulkan_state *state = d->state;
    double nanoseconds = 0;
    if (state->failure.code == QS_OK)
        qs_vk_wait(state->vk, &nanoseconds, &state->failure);
    return nanoseconds;
}

static bool succeeded(device *d, qs_error *err)
{
    vulkan_state *state = d->state;
    bool fine = state->failure.code == QS_OK;
    if (!fine && err)
        *err = state->failure;
    state->failure.code = QS_OK;
    return fine;
}

static bool write_buffer(device *d, handle buffer, const void *data, size_t bytes, qs_error *err)
{
    return fill(vk_of(d), ((vulkan_object *)buffer)->resources[0], data, bytes, err);
}

static bool read_back(device *d, handle from, void *data, size_t bytes, qs_error *err)
{
    qs_vk_resource *resource = ((vulkan_object *)from)->resources[0];
    const void *mapped = qs_vk_map(resource, err);
    if (!mapped || !run_copy(vk_of(d), qs_vk_fetch, resource, err))
        return false;
    memcpy(data, mapped, bytes);
    return true;
}

const device_api vulkan_api = {
    .clocks = &system_clocks,
    .open = open_device,
    .close = close_device,
    .compile = compile,
    .make_mesh = make_mesh,
    .make_palettes = make_palettes,
    .make_buffer = make_buffer,
    .make_target = make_target,
    .release = release,
    .joint_bytes = joint_bytes,
    .submit = vulkan_submit,
    .finish = finish,
    .gpu_time = gpu_time,
    .succeeded = succeeded,
    .write = write_buffer,
    .read = read_back,
};
