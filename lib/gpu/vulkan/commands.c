/* Recording commands into a device's one command buffer, and running them between two timestamps. */
#include "gpu/vulkan/device.h"

enum { STARTED, ENDED, TIMESTAMP_COUNT };

static bool make_commands(qs_vk *vk, qs_error *err)
{
    const char *doing = "making a command buffer";
    const VkQueryPoolCreateInfo queries = { VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                            .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = TIMESTAMP_COUNT };
    const VkCommandPoolCreateInfo pool = { VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                           .queueFamilyIndex = vk->queue_family };
    vk->GetDeviceQueue(vk->device, vk->queue_family, 0, &vk->queue);
    if (!vk->timestamps && !qs_vk_check(vk->CreateQueryPool(vk->device, &queries, NULL, &vk->timestamps), doing, err))
        return false;
    if (!vk->command_pool &&
        !qs_vk_check(vk->CreateCommandPool(vk->device, &pool, NULL, &vk->command_pool), doing, err))
        return false;
    const VkCommandBufferAllocateInfo buffer = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                 .commandPool = vk->command_pool, .commandBufferCount = 1 };
    return qs_vk_check(vk->AllocateCommandBuffers(vk->device, &buffer, &vk->commands), doing, err);
}

bool qs_vk_begin(qs_vk *vk, qs_error *err)
{
    const VkCommandBufferBeginInfo once = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
    if (!(vk->commands || make_commands(vk, err)) ||
        !qs_vk_check(vk->BeginCommandBuffer(vk->commands, &once), "recording commands", err))
        return false;
    qs_vk_barrier(vk);
    if (vk->timestamp_mask) {
        vk->CmdResetQueryPool(vk->commands, vk->timestamps, 0, TIMESTAMP_COUNT);
        vk->CmdWriteTimestamp(vk->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, vk->timestamps, STARTED);
    }
    return true;
}

static void make_writes_visible(const qs_vk *vk, VkPipelineStageFlags to, VkAccessFlags access)
{
    const VkMemoryBarrier barrier = { VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT, access };
    vk->CmdPipelineBarrier(vk->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void qs_vk_barrier(qs_vk *vk)
{
    make_writes_visible(vk, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
}

static void change_layout(const qs_vk_resource *resource, VkImageLayout from, VkImageLayout to)
{
    const VkImageMemoryBarrier barrier = { VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                           .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                           .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                           .oldLayout = from,
                                           .newLayout = to,
                                           .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                           .image = resource->color.handle,
                                           .subresourceRange = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 } };
    resource->vk->CmdPipelineBarrier(resource->vk->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

static VkBufferImageCopy whole_image(const qs_vk_resource *resource)
{
    return (VkBufferImageCopy){ .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
                                .imageExtent = { resource->width, resource->height, 1 } };
}

void qs_vk_send(qs_vk_resource *resource)
{
    qs_vk *vk = resource->vk;
    if (resource->buffer.handle) {
        vk->CmdCopyBuffer(vk->commands, resource->staging.handle, resource->buffer.handle, 1,
                          &(VkBufferCopy){ .size = resource->bytes });
        qs_vk_barrier(vk);
        return;
    }
    const VkBufferImageCopy region = whole_image(resource);
    change_layout(resource, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vk->CmdCopyBufferToImage(vk->commands, resource->staging.handle, resource->color.handle,
                             VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    change_layout(resource, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
}

void qs_vk_fetch(qs_vk_resource *resource)
{
    qs_vk *vk = resource->vk;
    qs_vk_barrier(vk);
    if (resource->buffer.handle) {
        vk->CmdCopyBuffer(vk->commands, resource->buffer.handle, resource->staging.handle, 1,
                          &(VkBufferCopy){ .size = resource->bytes });
    } else {
        const VkBufferImageCopy region = whole_image(resource);
        change_layout(resource, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
        vk->CmdCopyImageToBuffer(vk->commands, resource->color.handle, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                 resource->staging.handle, 1, &region);
        change_layout(resource, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    }
    make_writes_visible(vk, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
}

void qs_vk_begin_pass(qs_vk_resource *target, const float color[4])
{
    const qs_vk *vk = target->vk;
    const VkClearValue clears[] = { { .depthStencil = { 1, 0 } },
                                    { .color = { { color[0], color[1], color[2], color[3] } } } };
    const VkRenderPassBeginInfo info = {
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = vk->render_passes[!target->color.handle],
        .framebuffer = target->framebuffer,       .renderArea.extent = { target->width, target->height },
        .clearValueCount = QS_COUNT(clears),      .pClearValues = clears
    };
    vk->CmdBeginRenderPass(vk->commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vk->CmdSetViewport(vk->commands, 0, 1, &(VkViewport){ 0, 0, (float)target->width, (float)target->height, 0, 1 });
    vk->CmdSetScissor(vk->commands, 0, 1, &info.renderArea);
}

void qs_vk_end_pass(qs_vk *vk)
{
    vk->CmdEndRenderPass(vk->commands);
}

void qs_vk_use(const qs_vk_pipeline *pipeline)
{
    qs_vk *vk = pipeline->vk;
    vk->bind_point = pipeline->bind_point;
    vk->CmdBindPipeline(vk->commands, pipeline->bind_point, pipeline->handle);
}

void qs_vk_bind(const qs_vk_bindings *bindings, uint32_t palette_offset)
{
    const qs_vk *vk = bindings->vk;
    vk->CmdBindDescriptorSets(vk->commands, vk->bind_point, vk->pipeline_layout, 0, 1, &bindings->set, 1,
                              &palette_offset);
}

void qs_vk_bind_mesh(qs_vk *vk, qs_vk_resource *const streams[QS_VK_MAX_STREAMS], qs_vk_resource *indices)
{
    for (uint32_t i = 0; i < QS_VK_MAX_STREAMS; i++)
        if (streams[i])
            vk->CmdBindVertexBuffers(vk->commands, i, 1, &streams[i]->buffer.handle, &(VkDeviceSize){ 0 });
    if (indices)
        vk->CmdBindIndexBuffer(vk->commands, indices->buffer.handle, 0, VK_INDEX_TYPE_UINT32);
}

void qs_vk_push(qs_vk *vk, const void *constants, uint32_t bytes)
{
    vk->CmdPushConstants(vk->commands, vk->pipeline_layout, VK_SHADER_STAGE_ALL, 0, bytes, constants);
}

void qs_vk_draw(qs_vk *vk, uint32_t first_vertex, uint32_t count, uint32_t instances)
{
    vk->CmdDraw(vk->commands, count, instances, first_vertex, 0);
}

void qs_vk_draw_indexed(qs_vk *vk, uint32_t first_index, uint32_t count, uint32_t instances, uint32_t base_vertex)
{
    vk->CmdDrawIndexed(vk->commands, count, instances, first_index, (int32_t)base_vertex, 0);
}

void qs_vk_dispatch(qs_vk *vk, uint32_t groups_x, uint32_t groups_y)
{
    vk->CmdDispatch(vk->commands, groups_x, groups_y, 1);
}

bool qs_vk_submit(qs_vk *vk, qs_error *err)
{
    const VkSubmitInfo info = { VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                .pCommandBuffers = &vk->commands };
    if (vk->timestamp_mask)
        vk->CmdWriteTimestamp(vk->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, vk->timestamps, ENDED);
    return qs_vk_check(vk->EndCommandBuffer(vk->commands), "recording commands", err) &&
           qs_vk_check(vk->QueueSubmit(vk->queue, 1, &info, VK_NULL_HANDLE), "submitting commands", err);
}

bool qs_vk_wait(qs_vk *vk, double *nanoseconds, qs_error *err)
{
    uint64_t ticks[TIMESTAMP_COUNT] = { 0 };
    if (!qs_vk_check(vk->QueueWaitIdle(vk->queue), "running commands", err))
        return false;
    if (!nanoseconds)
        return true;
    if (vk->timestamp_mask &&
        !qs_vk_check(vk->GetQueryPoolResults(vk->device, vk->timestamps, 0, TIMESTAMP_COUNT, sizeof ticks, ticks,
                                             sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                     "reading timestamps", err))
        return false;
    *nanoseconds = (double)((ticks[ENDED] - ticks[STARTED]) & vk->timestamp_mask) * vk->timestamp_period;
    return true;
}
