/* What an open Vulkan device holds. */
#ifndef QS_GPU_VULKAN_DEVICE_H
#define QS_GPU_VULKAN_DEVICE_H

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "qskin/vulkan.h"
#include "runtime/base/error.h"

/* clang-format off */
/* These are looked up by name, since the loader is not linked. */
#define QS_VK_INSTANCE_FUNCTIONS(X) \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) X(CreateDevice) \
    X(GetDeviceProcAddr) X(GetPhysicalDeviceFeatures) X(GetPhysicalDeviceFormatProperties) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define QS_VK_DEVICE_FUNCTIONS(X) \
    X(DestroyDevice) X(GetDeviceQueue) X(QueueSubmit) X(QueueWaitIdle) \
    X(AllocateMemory) X(FreeMemory) X(MapMemory) \
    X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(BindBufferMemory) \
    X(CreateImage) X(DestroyImage) X(GetImageMemoryRequirements) X(BindImageMemory) \
    X(CreateImageView) X(DestroyImageView) X(CreateSampler) X(DestroySampler) \
    X(CreateRenderPass) X(DestroyRenderPass) X(CreateFramebuffer) X(DestroyFramebuffer) \
    X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout) X(CreateDescriptorPool) X(DestroyDescriptorPool) \
    X(AllocateDescriptorSets) X(UpdateDescriptorSets) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateShaderModule) X(DestroyShaderModule) \
    X(CreateGraphicsPipelines) X(CreateComputePipelines) X(DestroyPipeline) \
    X(GetPipelineExecutablePropertiesKHR) X(GetPipelineExecutableStatisticsKHR) X(GetPipelineExecutableInternalRepresentationsKHR) \
    X(CreateQueryPool) X(DestroyQueryPool) X(GetQueryPoolResults) X(CmdResetQueryPool) X(CmdWriteTimestamp) \
    X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CmdPipelineBarrier) X(CmdCopyBuffer) X(CmdCopyBufferToImage) X(CmdCopyImageToBuffer) \
    X(CmdBeginRenderPass) X(CmdEndRenderPass) X(CmdSetViewport) X(CmdSetScissor) \
    X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdBindVertexBuffers) X(CmdBindIndexBuffer) X(CmdPushConstants) \
    X(CmdDraw) X(CmdDrawIndexed) X(CmdDispatch)
/* clang-format on */

#define QS_VK_COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM

struct qs_vk {
    qs_gl_device description; /* its strings point below */
    char renderer[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE], vendor[128], version[128], failure[256];
    qs_vk_limits limits;

    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
#define QS_VK_DECLARE(name) PFN_vk##name name;
    QS_VK_INSTANCE_FUNCTIONS(QS_VK_DECLARE)
    QS_VK_DEVICE_FUNCTIONS(QS_VK_DECLARE)
#undef QS_VK_DECLARE

    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkPhysicalDeviceMemoryProperties memory;
    VkFormat depth_format;
    uint32_t queue_family;
    uint64_t timestamp_mask; /* the bits of a timestamp that count; 0 if the queue has none */
    double timestamp_period; /* nanoseconds a tick */

    /* Every pipeline shares these. */
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkRenderPass render_passes[2]; /* with colour, and for depth only */

    /* These are made with the first commands, since a driver that only compiles cannot make them. */
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkQueryPool timestamps;
    VkPipelineBindPoint bind_point; /* of the pipeline in use */
};

typedef struct qs_vk_image {
    VkImage handle;
    VkImageView view;
    VkDeviceMemory memory;
} qs_vk_image;

typedef struct qs_vk_block {
    VkBuffer handle;
    VkDeviceMemory memory;
} qs_vk_block;

struct qs_vk_resource {
    qs_vk *vk;
    size_t bytes;
    qs_vk_block buffer, staging; /* the second is the host's copy */
    void *mapped;
    uint32_t width, height;
    qs_vk_image color, depth; /* a texture has only the first */
    VkFramebuffer framebuffer;
};

struct qs_vk_bindings {
    qs_vk *vk;
    VkDescriptorPool pool;
    VkDescriptorSet set;
};

struct qs_vk_pipeline {
    qs_vk *vk;
    VkPipeline handle;
    VkPipelineBindPoint bind_point;
    bool has_statistics;
};

/* Turns a failed result into QS_ERR_DEVICE. `doing` completes the message, as in "making a buffer". */
bool qs_vk_check(VkResult result, const char *doing, qs_error *err);
/* Zeroed memory for free(), or NULL with the error set. */
void *qs_vk_allocate(size_t size, qs_error *err);
/* Makes the objects that every pipeline shares. */
bool qs_vk_make_layouts(qs_vk *vk, qs_error *err);

#endif
