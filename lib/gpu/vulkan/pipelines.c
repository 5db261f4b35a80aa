/* Pipelines, and what their drivers say of the code that they compiled. */
#include <stdlib.h>

#include "gpu/vulkan/device.h"

enum { MAX_STAGES = 2, MAX_EXECUTABLES = 8, MAX_STATISTICS = 64, MAX_LISTINGS = 8 };

typedef struct stage_list {
    VkPipelineShaderStageCreateInfo items[MAX_STAGES];
    uint32_t count;
} stage_list;

static bool add_stage(const qs_vk *vk, stage_list *stages, VkShaderStageFlagBits stage, qs_vk_code code, qs_error *err)
{
    if (!code.words)
        return true;
    const VkShaderModuleCreateInfo info = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = code.word_count * sizeof *code.words, .pCode = code.words };
    VkShaderModule module;
    if (!qs_vk_check(vk->CreateShaderModule(vk->device, &info, NULL, &module), "loading a shader", err))
        return false;
    stages->items[stages->count++] =
        (VkPipelineShaderStageCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = stage,
                                           .module = module, .pName = "main" };
    return true;
}

static VkPipelineCreateFlags flags_of(const qs_vk_pipeline *pipeline)
{
    return pipeline->has_statistics ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                          VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
                                    : 0;
}

static VkResult make_compute(qs_vk_pipeline *pipeline, const stage_list *stages)
{
    const qs_vk *vk = pipeline->vk;
    const VkComputePipelineCreateInfo info = { VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                               .flags = flags_of(pipeline), .stage = stages->items[0],
                                               .layout = vk->pipeline_layout };
    pipeline->bind_point = VK_PIPELINE_BIND_POINT_COMPUTE;
    return vk->CreateComputePipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle);
}

/* Holds pointers to itself. */
typedef struct vertex_input {
    VkPipelineVertexInputStateCreateInfo state;
    VkVertexInputBindingDescription streams[QS_VK_MAX_STREAMS];
    VkVertexInputAttributeDescription attributes[QS_VK_MAX_ATTRIBUTES];
} vertex_input;

static void describe_input(vertex_input *input, const qs_vk_pipeline_opts *opts)
{
    input->state =
        (VkPipelineVertexInputStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                .pVertexBindingDescriptions = input->streams,
                                                .vertexAttributeDescriptionCount = (uint32_t)opts->attribute_count,
                                                .pVertexAttributeDescriptions = input->attributes };
    for (uint32_t i = 0; i < QS_VK_MAX_STREAMS; i++)
        if (opts->strides[i])
            input->streams[input->state.vertexBindingDescriptionCount++] =
                (VkVertexInputBindingDescription){ i, opts->strides[i], VK_VERTEX_INPUT_RATE_VERTEX };
    for (size_t i = 0; i < opts->attribute_count; i++) {
        const qs_vk_attribute *a = &opts->attributes[i];
        input->attributes[i] =
            (VkVertexInputAttributeDescription){ a->location, a->stream, (VkFormat)a->format, a->offset };
    }
}

static VkResult make_graphics(qs_vk_pipeline *pipeline, const stage_list *stages, const qs_vk_pipeline_opts *opts)
{
    const qs_vk *vk = pipeline->vk;
    bool depth_only = opts->flags & QS_VK_DEPTH_ONLY, depth_test = opts->flags & QS_VK_DEPTH_TEST;
    vertex_input input;
    describe_input(&input, opts);
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = opts->flags & QS_VK_POINTS ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
    };
    const VkPipelineViewportStateCreateInfo viewport = { VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                         .viewportCount = 1, .scissorCount = 1 };
    const VkPipelineRasterizationStateCreateInfo raster = { VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
                                                            .lineWidth = 1 };
    const VkPipelineMultisampleStateCreateInfo samples = { VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                           .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT };
    const VkPipelineDepthStencilStateCreateInfo depth = { VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
                                                          .depthTestEnable = depth_test, .depthWriteEnable = depth_test,
                                                          .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL };
    const VkPipelineColorBlendAttachmentState opaque = { .colorWriteMask =
                                                             VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                                                             VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT };
    const VkPipelineColorBlendStateCreateInfo blend = { VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                        .attachmentCount = !depth_only, .pAttachments = &opaque };
    const VkDynamicState per_pass[] = { VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR };
    const VkPipelineDynamicStateCreateInfo dynamic = { VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                       .dynamicStateCount = QS_COUNT(per_pass),
                                                       .pDynamicStates = per_pass };
    const VkGraphicsPipelineCreateInfo info = { VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                                .flags = flags_of(pipeline),
                                                .stageCount = stages->count,
                                                .pStages = stages->items,
                                                .pVertexInputState = &input.state,
                                                .pInputAssemblyState = &assembly,
                                                .pViewportState = &viewport,
                                                .pRasterizationState = &raster,
                                                .pMultisampleState = &samples,
                                                .pDepthStencilState = &depth,
                                                .pColorBlendState = &blend,
                                                .pDynamicState = &dynamic,
                                                .layout = vk->pipeline_layout,
                                                .renderPass = vk->render_passes[depth_only] };
    pipeline->bind_point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    return vk->CreateGraphicsPipelines(vk->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline->handle);
}

static bool compile(qs_vk_pipeline *pipeline, const qs_vk_pipeline_opts *opts, qs_error *err)
{
    const char *doing = "compiling a pipeline";
    const qs_vk *vk = pipeline->vk;
    stage_list stages = { 0 };
    bool made;
    if (opts->compute.words)
        made = add_stage(vk, &stages, VK_SHADER_STAGE_COMPUTE_BIT, opts->compute, err) &&
               qs_vk_check(make_compute(pipeline, &stages), doing, err);
    else
        made = add_stage(vk, &stages, VK_SHADER_STAGE_VERTEX_BIT, opts->vertex, err) &&
               add_stage(vk, &stages, VK_SHADER_STAGE_FRAGMENT_BIT, opts->fragment, err) &&
               qs_vk_check(make_graphics(pipeline, &stages, opts), doing, err);
    for (uint32_t i = 0; i < stages.count; i++)
        vk->DestroyShaderModule(vk->device, stages.items[i].module, NULL);
    return made;
}

qs_vk_pipeline *qs_vk_pipeline_create(qs_vk *vk, const qs_vk_pipeline_opts *opts, qs_error *err)
{
    qs_vk_pipeline_opts known = { .size = sizeof known };
    if (!qs_read_opts(&known, sizeof known, opts, err))
        return NULL;
    if (!known.compute.words == !known.vertex.words || known.attribute_count > QS_VK_MAX_ATTRIBUTES) {
        qs_error_set(err, QS_ERR_ARGUMENT,
                     "a pipeline needs either a vertex or a compute shader, and at most %d attributes",
                     QS_VK_MAX_ATTRIBUTES);
        return NULL;
    }
    qs_vk_pipeline *pipeline = qs_vk_allocate(sizeof *pipeline, err);
    if (!pipeline)
        return NULL;
    *pipeline =
        (qs_vk_pipeline){ .vk = vk, .has_statistics = (known.flags & QS_VK_STATISTICS) && vk->limits.statistics };
    if (compile(pipeline, &known, err))
        return pipeline;
    free(pipeline);
    return NULL;
}

void qs_vk_pipeline_free(qs_vk_pipeline *pipeline)
{
    if (pipeline)
        pipeline->vk->DestroyPipeline(pipeline->vk->device, pipeline->handle, NULL);
    free(pipeline);
}

/* A driver may make several programs of one stage, such as a second vertex shader for binning. The first is the main
 * one. */
static bool find_executable(const qs_vk_pipeline *pipeline, uint32_t *index)
{
    const qs_vk *vk = pipeline->vk;
    const VkPipelineInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline->handle };
    VkPipelineExecutablePropertiesKHR all[MAX_EXECUTABLES];
    uint32_t count = MAX_EXECUTABLES;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutablePropertiesKHR){ .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR };
    if (vk->GetPipelineExecutablePropertiesKHR(vk->device, &info, &count, all) < VK_SUCCESS)
        return false;
    for (*index = 0; *index < count; ++*index)
        if (all[*index].stages & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT))
            return true;
    return false;
}

static double value_of(const VkPipelineExecutableStatisticKHR *statistic)
{
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        return statistic->value.b32;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        return (double)statistic->value.i64;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
        return (double)statistic->value.u64;
    default:
        return statistic->value.f64;
    }
}

bool qs_vk_pipeline_statistics(const qs_vk_pipeline *pipeline,
                               void (*found)(void *user, const char *name, double value), void *user, qs_error *err)
{
    const qs_vk *vk = pipeline->vk;
    VkPipelineExecutableInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline->handle };
    if (!pipeline->has_statistics || !find_executable(pipeline, &info.executableIndex))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "the Vulkan driver does not describe the code that it compiles");
    VkPipelineExecutableStatisticKHR all[MAX_STATISTICS];
    uint32_t count = MAX_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){ .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR };
    if (!qs_vk_check(vk->GetPipelineExecutableStatisticsKHR(vk->device, &info, &count, all), "reading statistics", err))
        return false;
    for (uint32_t i = 0; i < count; i++)
        found(user, all[i].name, value_of(&all[i]));
    return true;
}

bool qs_vk_pipeline_listings(const qs_vk_pipeline *pipeline,
                             void (*found)(void *user, const char *name, const char *text), void *user, qs_error *err)
{
    const char *doing = "reading a shader's listing";
    const qs_vk *vk = pipeline->vk;
    VkPipelineExecutableInfoKHR info = { VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline->handle };
    if (!pipeline->has_statistics || !find_executable(pipeline, &info.executableIndex))
        return qs_fail(err, QS_ERR_UNSUPPORTED, "the Vulkan driver does not describe the code that it compiles");
    VkPipelineExecutableInternalRepresentationKHR all[MAX_LISTINGS] = { 0 };
    uint32_t count = MAX_LISTINGS;
    for (uint32_t i = 0; i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR;
    /* The first call gives the sizes, and the second the texts. */
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR ask = vk->GetPipelineExecutableInternalRepresentationsKHR;
    bool read = qs_vk_check(ask(vk->device, &info, &count, all), doing, err);
    for (uint32_t i = 0; read && i < count; i++)
        read = (all[i].pData = qs_vk_allocate(all[i].dataSize + 1, err)) != NULL;
    read = read && qs_vk_check(ask(vk->device, &info, &count, all), doing, err);
    for (uint32_t i = 0; i < MAX_LISTINGS; i++) {
        if (read && i < count && all[i].isText)
            found(user, all[i].name, all[i].pData);
        free(all[i].pData);
    }
    return read;
}
