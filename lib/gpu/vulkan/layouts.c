/* The one descriptor layout and the two render passes that all pipelines share, and descriptor sets in that layout. */
#include <stdlib.h>

#include "gpu/vulkan/device.h"

static VkDescriptorType type_of(uint32_t binding)
{
    if (binding < QS_VK_FIRST_TEXTURE)
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (binding < QS_VK_OTHER_UNIFORMS)
        return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return binding == QS_VK_OTHER_UNIFORMS ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                           : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

static VkAttachmentDescription cleared_attachment(VkFormat format, VkImageLayout layout)
{
    return (VkAttachmentDescription){ .format = format,
                                      .samples = VK_SAMPLE_COUNT_1_BIT,
                                      .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                      .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                      .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                      .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                      .finalLayout = layout };
}

static VkResult make_render_pass(qs_vk *vk, bool depth_only)
{
    const VkAttachmentReference depth = { 0, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL };
    const VkAttachmentReference color = { 1, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL };
    const VkAttachmentDescription attachments[] = { cleared_attachment(vk->depth_format, depth.layout),
                                                    cleared_attachment(QS_VK_COLOR_FORMAT, color.layout) };
    const VkSubpassDescription subpass = { .colorAttachmentCount = !depth_only,
                                           .pColorAttachments = &color,
                                           .pDepthStencilAttachment = &depth };
    /* A target may be cleared again as soon as the last pass on it has ended. */
    const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT |
                                        VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT |
                                        VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkAccessFlags writes = VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    const VkSubpassDependency after_last_pass = { VK_SUBPASS_EXTERNAL, 0, stages, stages, writes, writes, 0 };
    const VkRenderPassCreateInfo info = { VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                          .attachmentCount = depth_only ? 1 : 2,
                                          .pAttachments = attachments,
                                          .subpassCount = 1,
                                          .pSubpasses = &subpass,
                                          .dependencyCount = 1,
                                          .pDependencies = &after_last_pass };
    return vk->CreateRenderPass(vk->device, &info, NULL, &vk->render_passes[depth_only]);
}

bool qs_vk_make_layouts(qs_vk *vk, qs_error *err)
{
    const char *doing = "making the pipelines' layout";
    VkDescriptorSetLayoutBinding bindings[QS_VK_BINDING_COUNT];
    for (uint32_t i = 0; i < QS_VK_BINDING_COUNT; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){ i, type_of(i), 1, VK_SHADER_STAGE_ALL, NULL };
    const VkSamplerCreateInfo nearest = { .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO };
    const VkDescriptorSetLayoutCreateInfo set = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                  .bindingCount = QS_VK_BINDING_COUNT, .pBindings = bindings };
    const VkPushConstantRange constants = { VK_SHADER_STAGE_ALL, 0, QS_VK_CONSTANT_BYTES };
    const VkPipelineLayoutCreateInfo layout = { VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
                                                .pSetLayouts = &vk->set_layout, .pushConstantRangeCount = 1,
                                                .pPushConstantRanges = &constants };
    return qs_vk_check(vk->CreateSampler(vk->device, &nearest, NULL, &vk->sampler), doing, err) &&
           qs_vk_check(vk->CreateDescriptorSetLayout(vk->device, &set, NULL, &vk->set_layout), doing, err) &&
           qs_vk_check(vk->CreatePipelineLayout(vk->device, &layout, NULL, &vk->pipeline_layout), doing, err) &&
           qs_vk_check(make_render_pass(vk, false), doing, err) && qs_vk_check(make_render_pass(vk, true), doing, err);
}

static bool allocate_set(qs_vk_bindings *bindings, qs_error *err)
{
    const char *doing = "making a descriptor set";
    qs_vk *vk = bindings->vk;
    VkDescriptorPoolSize sizes[QS_VK_BINDING_COUNT];
    for (uint32_t i = 0; i < QS_VK_BINDING_COUNT; i++)
        sizes[i] = (VkDescriptorPoolSize){ type_of(i), 1 };
    const VkDescriptorPoolCreateInfo pool = { VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                              .poolSizeCount = QS_VK_BINDING_COUNT, .pPoolSizes = sizes };
    if (!qs_vk_check(vk->CreateDescriptorPool(vk->device, &pool, NULL, &bindings->pool), doing, err))
        return false;
    const VkDescriptorSetAllocateInfo set = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = bindings->pool, .descriptorSetCount = 1,
                                              .pSetLayouts = &vk->set_layout };
    return qs_vk_check(vk->AllocateDescriptorSets(vk->device, &set, &bindings->set), doing, err);
}

qs_vk_bindings *qs_vk_bindings_create(qs_vk *vk, qs_vk_resource *const resources[QS_VK_BINDING_COUNT],
                                      uint32_t palette_bytes, qs_error *err)
{
    qs_vk_bindings *bindings = qs_vk_allocate(sizeof *bindings, err);
    if (!bindings)
        return NULL;
    bindings->vk = vk;
    if (!allocate_set(bindings, err)) {
        qs_vk_bindings_free(bindings);
        return NULL;
    }
    for (uint32_t i = 0; i < QS_VK_BINDING_COUNT; i++) {

        const VkDescriptorImageInfo image = { vk->sampler, resources[i]->color.view,
                                              VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL };
        const VkDescriptorBufferInfo buffer = { resources[i]->buffer.handle, 0,
                                                i == QS_VK_PALETTE_UNIFORMS ? palette_bytes : resources[i]->bytes };
        const VkWriteDescriptorSet write = { VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                             .dstSet = bindings->set,
                                             .dstBinding = i,
                                             .descriptorCount = 1,
                                             .descriptorType = type_of(i),
                                             .pImageInfo = &image,
                                             .pBufferInfo = &buffer };
        vk->UpdateDescriptorSets(vk->device, 1, &write, 0, NULL);
    }
    return bindings;
}

void qs_vk_bindings_free(qs_vk_bindings *bindings)
{
    if (bindings)
        bindings->vk->DestroyDescriptorPool(bindings->vk->device, bindings->pool, NULL);
    free(bindings);
}
