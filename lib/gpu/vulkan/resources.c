/* Buffers, textures and render targets. There are few of them, so each has an allocation of its own. */
#include <stdlib.h>
#include <string.h>

#include "gpu/vulkan/device.h"

enum { COLOR_BYTES = 4 };

/* Takes the first type of memory that has the wanted properties. Drivers list the fastest first. */
static bool allocate(const qs_vk *vk, VkMemoryRequirements needs, VkMemoryPropertyFlags wanted, VkDeviceMemory *memory,
                     qs_error *err)
{
    for (uint32_t i = 0; i < vk->memory.memoryTypeCount; i++) {
        if (!(needs.memoryTypeBits >> i & 1) || (vk->memory.memoryTypes[i].propertyFlags & wanted) != wanted)
            continue;
        const VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, i };
        return qs_vk_check(vk->AllocateMemory(vk->device, &info, NULL, memory), "allocating memory", err);
    }
    return qs_fail(err, QS_ERR_DEVICE, "the Vulkan device has no memory of the kind that is needed");
}

static bool make_block(const qs_vk *vk, qs_vk_block *block, size_t bytes, VkBufferUsageFlags usage,
                       VkMemoryPropertyFlags wanted, qs_error *err)
{
    const char *doing = "making a buffer";
    const VkBufferCreateInfo info = { VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes,
                                      .usage =
                                          usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT };
    if (!qs_vk_check(vk->CreateBuffer(vk->device, &info, NULL, &block->handle), doing, err))
        return false;
    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(vk->device, block->handle, &needs);
    return allocate(vk, needs, wanted, &block->memory, err) &&
           qs_vk_check(vk->BindBufferMemory(vk->device, block->handle, block->memory, 0), doing, err);
}

static bool make_image(const qs_vk_resource *owner, qs_vk_image *image, VkFormat format, VkImageUsageFlags usage,
                       qs_error *err)
{
    const char *doing = "making an image";
    const qs_vk *vk = owner->vk;
    if (owner->width > vk->limits.image_side || owner->height > vk->limits.image_side)
        return qs_fail(err, QS_ERR_UNSUPPORTED, "this device's images are at most %u pixels long",
                       vk->limits.image_side);
    const VkImageCreateInfo info = { VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = format,
                                     .extent = { owner->width, owner->height, 1 },
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = usage };
    if (!qs_vk_check(vk->CreateImage(vk->device, &info, NULL, &image->handle), doing, err))
        return false;
    VkMemoryRequirements needs;
    vk->GetImageMemoryRequirements(vk->device, image->handle, &needs);
    VkImageAspectFlags aspect = image == &owner->depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageViewCreateInfo view = { VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image->handle,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                         .subresourceRange = { aspect, 0, 1, 0, 1 } };
    return allocate(vk, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &image->memory, err) &&
           qs_vk_check(vk->BindImageMemory(vk->device, image->handle, image->memory, 0), doing, err) &&
           qs_vk_check(vk->CreateImageView(vk->device, &view, NULL, &image->view), doing, err);
}

static qs_vk_resource *start_resource(qs_vk_resource shape, qs_error *err)
{
    qs_vk_resource *resource = qs_vk_allocate(sizeof *resource, err);
    if (resource)
        *resource = shape;
    return resource;
}

static qs_vk_resource *keep_if(bool made, qs_vk_resource *resource)
{
    if (!made)
        qs_vk_resource_free(resource);
    return made ? resource : NULL;
}

qs_vk_resource *qs_vk_buffer(qs_vk *vk, size_t bytes, qs_error *err)
{
    const VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                     VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
    /* Vulkan has no empty buffers. */
    qs_vk_resource *r = start_resource((qs_vk_resource){ .vk = vk, .bytes = bytes ? bytes : sizeof(uint32_t) }, err);
    return keep_if(r && make_block(vk, &r->buffer, r->bytes, usage, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, err), r);
}

qs_vk_resource *qs_vk_texture(qs_vk *vk, uint32_t format, uint32_t width, uint32_t height, qs_error *err)
{
    size_t texel = format == QS_VK_UINT32 ? sizeof(uint32_t) : sizeof(uint32_t[4]);
    qs_vk_resource *r = start_resource(
        (qs_vk_resource){ .vk = vk, .bytes = texel * width * height, .width = width, .height = height }, err);
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    return keep_if(r && make_image(r, &r->color, (VkFormat)format, usage, err), r);
}

static bool make_target(qs_vk_resource *r, bool depth_only, qs_error *err)
{
    const qs_vk *vk = r->vk;
    const VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    if (!make_image(r, &r->depth, vk->depth_format, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, err) ||
        !(depth_only || make_image(r, &r->color, QS_VK_COLOR_FORMAT, usage, err)))
        return false;
    const VkImageView views[] = { r->depth.view, r->color.view };
    const VkFramebufferCreateInfo info = { VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = vk->render_passes[depth_only],
                                           .attachmentCount = depth_only ? 1 : 2,
                                           .pAttachments = views,
                                           .width = r->width,
                                           .height = r->height,
                                           .layers = 1 };
    return qs_vk_check(vk->CreateFramebuffer(vk->device, &info, NULL, &r->framebuffer), "making a target", err);
}

qs_vk_resource *qs_vk_target(qs_vk *vk, uint32_t side, bool depth_only, qs_error *err)
{
    qs_vk_resource *r = start_resource(
        (qs_vk_resource){ .vk = vk, .bytes = (size_t)COLOR_BYTES * side * side, .width = side, .height = side }, err);
    return keep_if(r && make_target(r, depth_only, err), r);
}

static void release_block(const qs_vk *vk, qs_vk_block *block)
{
    vk->DestroyBuffer(vk->device, block->handle, NULL);
    vk->FreeMemory(vk->device, block->memory, NULL);
    *block = (qs_vk_block){ 0 };
}

static void release_image(const qs_vk *vk, const qs_vk_image *image)
{
    vk->DestroyImageView(vk->device, image->view, NULL);
    vk->DestroyImage(vk->device, image->handle, NULL);
    vk->FreeMemory(vk->device, image->memory, NULL);
}

void *qs_vk_map(qs_vk_resource *resource, qs_error *err)
{
    const qs_vk *vk = resource->vk;
    const VkMemoryPropertyFlags on_host = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    if (resource->mapped)
        return resource->mapped;
    if (make_block(vk, &resource->staging, resource->bytes, 0, on_host, err) &&
        qs_vk_check(vk->MapMemory(vk->device, resource->staging.memory, 0, VK_WHOLE_SIZE, 0, &resource->mapped),
                    "mapping memory", err))
        return memset(resource->mapped, 0, resource->bytes);
    release_block(vk, &resource->staging);
    return resource->mapped = NULL;
}

void qs_vk_resource_free(qs_vk_resource *resource)
{
    if (!resource)
        return;
    const qs_vk *vk = resource->vk;
    vk->DestroyFramebuffer(vk->device, resource->framebuffer, NULL);
    release_image(vk, &resource->color);
    release_image(vk, &resource->depth);
    release_block(vk, &resource->buffer);
    release_block(vk, &resource->staging);
    free(resource);
}
