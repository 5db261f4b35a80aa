/* What the two halves of the Vulkan device share: vulkan.c makes things, and vulkan_frame.c draws with them. */
#ifndef QSKINBENCH_VULKAN_H
#define QSKINBENCH_VULKAN_H

#include "qskin/vulkan.h"
#include "qskinbench/device/device.h"

typedef struct vulkan_state {
    qs_vk *vk;
    /* These fill the bindings that a row has nothing for. A user's own uniforms, which nothing sets, read the first. */
    qs_vk_resource *zeros, *blank_texture;
    qs_error failure; /* the first since `succeeded` was last asked */
} vulkan_state;

/* A descriptor set that serves the passes of one row that write to one buffer. */
typedef struct descriptor_set {
    handle output;
    qs_vk_bindings *bindings;
} descriptor_set;

enum { VERTICES, INDICES, WEIGHTS, WEIGHT_JOINTS, RESOURCE_COUNT };

/* A handle points to one of these, in which only the fields of its own kind are set. */
typedef struct vulkan_object {
    qs_vk_pipeline *pipeline;
    qs_vk_resource *resources[RESOURCE_COUNT]; /* a mesh has them all, and anything else only the first */

    /* These describe palettes. */
    const qs_technique *technique;
    uint32_t joints, count, binding;
    uint32_t stride; /* bytes from one to the next */
    char *encoded;
    descriptor_set *sets;
    size_t set_count;
} vulkan_object;

/* Compiles one of the benchmark's programs. `flags` may add QS_VK_STATISTICS. */
qs_vk_pipeline *vulkan_pipeline(qs_vk *vk, const variant *v, uint32_t flags, qs_error *err);
void vulkan_submit(device *d, const frame *f);

#endif
