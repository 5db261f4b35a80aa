/* Finding Vulkan's devices, choosing among them and opening one. */
#include "gpu/vulkan/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/choice.h"

enum { MAX_DEVICES = 64, MAX_QUEUE_FAMILIES = 16 };

#define INSTALL_ADVICE "Install libvulkan1 and the GPU's Vulkan driver; mesa-vulkan-drivers has a software one"

bool qs_vk_check(VkResult result, const char *doing, qs_error *err)
{
    if (result >= VK_SUCCESS)
        return true;
    if (result == VK_ERROR_DEVICE_LOST)
        return qs_fail(err, QS_ERR_DEVICE, "the Vulkan device was lost while %s", doing);
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return qs_fail(err, QS_ERR_DEVICE, "the Vulkan device ran out of memory while %s", doing);
    return qs_fail(err, QS_ERR_DEVICE, "Vulkan error %d while %s", (int)result, doing);
}

void *qs_vk_allocate(size_t size, qs_error *err)
{
    void *block = calloc(1, size);
    if (!block)
        qs_error_set(err, QS_ERR_MEMORY, "out of memory");
    return block;
}

/* The loader stays open, because some drivers leave threads behind. */
static bool start_instance(qs_vk *vk, qs_error *err)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    *(void **)&vk->GetInstanceProcAddr = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL;
    if (!vk->GetInstanceProcAddr)
        return qs_fail(err, QS_ERR_DEVICE, "no usable Vulkan device: libvulkan.so.1 cannot be loaded. " INSTALL_ADVICE);
    const VkApplicationInfo application = { VK_STRUCTURE_TYPE_APPLICATION_INFO, .pApplicationName = "qskin",
                                            .apiVersion = VK_API_VERSION_1_1 };
    const VkInstanceCreateInfo info = { VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application };
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)vk->GetInstanceProcAddr(NULL, "vkCreateInstance");
    if (create(&info, NULL, &vk->instance) != VK_SUCCESS) {
        vk->instance = NULL;
        return qs_fail(err, QS_ERR_DEVICE, "no usable Vulkan device: no driver started. " INSTALL_ADVICE);
    }
#define LOAD(name) vk->name = (PFN_vk##name)vk->GetInstanceProcAddr(vk->instance, "vk" #name);
    QS_VK_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
    return true;
}

static bool has_extension(const qs_vk *vk, const char *name)
{
    uint32_t count = 0;
    vk->EnumerateDeviceExtensionProperties(vk->physical, NULL, &count, NULL);
    VkExtensionProperties *all = calloc(count + 1, sizeof *all);
    bool found = false;
    if (all && vk->EnumerateDeviceExtensionProperties(vk->physical, NULL, &count, all) >= VK_SUCCESS)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(all[i].extensionName, name) == 0;
    free(all);
    return found;
}

static bool find_queue_family(qs_vk *vk)
{
    const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vk->GetPhysicalDeviceQueueFamilyProperties(vk->physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & needed) == needed) {
            uint32_t bits = families[i].timestampValidBits;
            vk->queue_family = i;
            vk->timestamp_mask = bits ? UINT64_MAX >> (64 - bits) : 0;
            return true;
        }
    return false;
}

static void name_driver(qs_vk *vk, const VkPhysicalDeviceProperties *properties)
{
    VkPhysicalDeviceDriverProperties driver = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES };
    if (properties->apiVersion >= VK_API_VERSION_1_1 && has_extension(vk, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        vk->GetPhysicalDeviceProperties2(
            vk->physical,
            &(VkPhysicalDeviceProperties2){ VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver });
    uint32_t major = VK_API_VERSION_MAJOR(properties->apiVersion), minor = VK_API_VERSION_MINOR(properties->apiVersion);
    vk->description.gl_version = major * 10 + minor;
    snprintf(vk->vendor, sizeof vk->vendor, "%.100s", driver.driverName);
    snprintf(vk->version, sizeof vk->version, "Vulkan %u.%u %.100s", major, minor, driver.driverInfo);
}

/* Learns what can be known of a device without starting it. */
static void inspect(qs_vk *vk, VkPhysicalDevice physical, uint32_t index)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features;
    vk->physical = physical;
    vk->GetPhysicalDeviceProperties(physical, &properties);
    vk->GetPhysicalDeviceFeatures(physical, &features);
    vk->description = (qs_gl_device){ .index = index,
                                      .api = QS_GL_VULKAN,
                                      .software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
                                      .platform = "vulkan",
                                      .file = "",
                                      .renderer = vk->renderer,
                                      .vendor = vk->vendor,
                                      .version = vk->version,
                                      .failure = vk->failure };
    memcpy(vk->renderer, properties.deviceName, sizeof vk->renderer);
    name_driver(vk, &properties);
    const VkPhysicalDeviceLimits *limits = &properties.limits;
    vk->timestamp_period = limits->timestampPeriod;
    vk->limits =
        (qs_vk_limits){ .uniform_bytes = limits->maxUniformBufferRange,
                        .storage_bytes = limits->maxStorageBufferRange,
                        .uniform_alignment = (uint32_t)limits->minUniformBufferOffsetAlignment,
                        .image_side = limits->maxImageDimension2D,
                        .fragment_stores = features.fragmentStoresAndAtomics,
                        .statistics = has_extension(vk, VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME) };
    snprintf(vk->failure, sizeof vk->failure, "%s",
             properties.apiVersion < VK_API_VERSION_1_1 ? "it has no Vulkan 1.1"
             : !find_queue_family(vk)                   ? "it has no queue for both graphics and compute"
                                                        : "");
}

/* Every device has one of these two. */
static VkFormat choose_depth_format(const qs_vk *vk)
{
    VkFormatProperties properties;
    vk->GetPhysicalDeviceFormatProperties(vk->physical, VK_FORMAT_X8_D24_UNORM_PACK32, &properties);
    return properties.optimalTilingFeatures & VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT
               ? VK_FORMAT_X8_D24_UNORM_PACK32
               : VK_FORMAT_D32_SFLOAT;
}

static bool start_device(qs_vk *vk, qs_error *err)
{
    const float priority = 1;
    const char *const extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    const VkDeviceQueueCreateInfo queue = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                            .queueFamilyIndex = vk->queue_family, .queueCount = 1,
                                            .pQueuePriorities = &priority };
    const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, .pipelineExecutableInfo = VK_TRUE
    };
    const VkPhysicalDeviceFeatures features = { .fragmentStoresAndAtomics = vk->limits.fragment_stores };
    const VkDeviceCreateInfo info = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = vk->limits.statistics ? &statistics : NULL,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .enabledExtensionCount = vk->limits.statistics,
                                      .ppEnabledExtensionNames = &extension,
                                      .pEnabledFeatures = &features };
    VkDevice device;
    if (!qs_vk_check(vk->CreateDevice(vk->physical, &info, NULL, &device), "starting it", err))
        return false;
    vk->device = device;
#define LOAD(name) vk->name = (PFN_vk##name)vk->GetDeviceProcAddr(device, "vk" #name);
    QS_VK_DEVICE_FUNCTIONS(LOAD)
#undef LOAD
    vk->GetPhysicalDeviceMemoryProperties(vk->physical, &vk->memory);
    vk->depth_format = choose_depth_format(vk);
    return qs_vk_make_layouts(vk, err);
}

typedef struct search {
    qs_gl_opts opts;
    void (*found)(void *user, const qs_gl_device *device); /* may be NULL */
    void *user;
} search;

/* Leaves `vk` describing the first hardware device that is wanted, or else the first software one. */
static bool choose_device(qs_vk *vk, const search *s, qs_error *err)
{
    VkPhysicalDevice all[MAX_DEVICES];
    uint32_t count = MAX_DEVICES, best = MAX_DEVICES;
    if (vk->EnumeratePhysicalDevices(vk->instance, &count, all) < VK_SUCCESS)
        count = 0;
    qs_device_answers answers = { 0 };
    bool best_is_software = true;
    for (uint32_t i = 0; i < count; i++) {
        inspect(vk, all[i], i);
        qs_note_answer(&answers, &vk->description);
        if (s->found)
            s->found(s->user, &vk->description);
        if (qs_device_is_wanted(&s->opts, &vk->description) &&
            (best == MAX_DEVICES || (best_is_software && !vk->description.software))) {
            best = i;
            best_is_software = vk->description.software;
        }
    }
    if (best == MAX_DEVICES)
        return qs_explain_no_device(&answers, &s->opts, "Vulkan", INSTALL_ADVICE, err);
    inspect(vk, all[best], best);
    return true;
}

bool qs_vk_list_devices(void (*found)(void *user, const qs_gl_device *device), void *user, qs_error *err)
{
    qs_vk *vk = qs_vk_allocate(sizeof *vk, err);
    bool usable = vk && start_instance(vk, err) && choose_device(vk, &(search){ QS_GL_DEFAULTS, found, user }, err);
    qs_vk_free(vk);
    return usable;
}

qs_vk *qs_vk_create(const qs_gl_opts *opts, qs_error *err)
{
    search s = { .opts = QS_GL_DEFAULTS };
    qs_vk *vk = qs_read_opts(&s.opts, sizeof s.opts, opts, err) ? qs_vk_allocate(sizeof *vk, err) : NULL;
    if (vk && start_instance(vk, err) && choose_device(vk, &s, err) && start_device(vk, err))
        return vk;
    qs_vk_free(vk);
    return NULL;
}

void qs_vk_free(qs_vk *vk)
{
    if (vk && vk->device) {
        vk->DestroyQueryPool(vk->device, vk->timestamps, NULL);
        vk->DestroyCommandPool(vk->device, vk->command_pool, NULL);
        for (size_t i = 0; i < QS_COUNT(vk->render_passes); i++)
            vk->DestroyRenderPass(vk->device, vk->render_passes[i], NULL);
        vk->DestroyPipelineLayout(vk->device, vk->pipeline_layout, NULL);
        vk->DestroyDescriptorSetLayout(vk->device, vk->set_layout, NULL);
        vk->DestroySampler(vk->device, vk->sampler, NULL);
        vk->DestroyDevice(vk->device, NULL);
    }
    if (vk && vk->instance)
        vk->DestroyInstance(vk->instance, NULL);
    free(vk);
}

const qs_gl_device *qs_vk_describe(const qs_vk *vk)
{
    return &vk->description;
}

const qs_vk_limits *qs_vk_describe_limits(const qs_vk *vk)
{
    return &vk->limits;
}
