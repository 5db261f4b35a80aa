#include "qskinbench/device/spirv.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <stdlib.h>
#include <string.h>

#include "qskinbench/memory.h"

static bool fail_with_log(const char *log, qs_error *err)
{
    tool_error(err, QS_ERR_DEVICE, NULL, "the shader does not compile: %s", log);
    for (char *end = err ? strchr(err->message, '\n') : NULL; end; end = strchr(end, '\n'))
        *end = ' ';
    return false;
}

static bool translate(qs_vk_code *code, const glslang_input_t *input, glslang_shader_t *shader,
                      glslang_program_t *program, qs_error *err)
{
    /* The relaxed rules gather loose uniforms into a block, which takes the first free binding for uniforms. All such
     * bindings are shifted, so that it lands on QS_VK_OTHER_UNIFORMS, and storage/ubo.glsl's on the next. */
    glslang_shader_set_options(shader, GLSLANG_SHADER_AUTO_MAP_BINDINGS | GLSLANG_SHADER_VULKAN_RULES_RELAXED);
    glslang_shader_shift_binding(shader, GLSLANG_RESOURCE_TYPE_UBO, QS_VK_OTHER_UNIFORMS);
    if (!glslang_shader_preprocess(shader, input) || !glslang_shader_parse(shader, input))
        return fail_with_log(glslang_shader_get_info_log(shader), err);
    glslang_program_add_shader(program, shader);
    if (!glslang_program_link(program, (int)input->messages) || !glslang_program_map_io(program))
        return fail_with_log(glslang_program_get_info_log(program), err);
    glslang_program_SPIRV_generate(program, input->stage);
    size_t count = glslang_program_SPIRV_get_size(program);
    uint32_t *words = must_allocate(count, sizeof *words);
    glslang_program_SPIRV_get(program, words);
    *code = (qs_vk_code){ words, count };
    return true;
}

static bool compile_stage(qs_vk_code *code, const qs_gl_program *description, int32_t stage, qs_error *err)
{
    static const glslang_stage_t stages[] = { GLSLANG_STAGE_VERTEX, GLSLANG_STAGE_FRAGMENT, GLSLANG_STAGE_COMPUTE };
    static bool started;
    started = started || glslang_initialize_process();
    memory_file text;
    bool compiled = qs_gl_program_text(description, QS_GL_VULKAN, stage, memory_file_open(&text), err);
    const glslang_input_t input = { .language = GLSLANG_SOURCE_GLSL,
                                    .stage = stages[stage],
                                    .client = GLSLANG_CLIENT_VULKAN,
                                    .client_version = GLSLANG_TARGET_VULKAN_1_0,
                                    .target_language = GLSLANG_TARGET_SPV,
                                    .target_language_version = GLSLANG_TARGET_SPV_1_0,
                                    .code = memory_file_close(&text),
                                    .default_version = 450,
                                    .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
                                    .resource = glslang_default_resource() };
    glslang_shader_t *shader = must_exist(glslang_shader_create(&input));
    glslang_program_t *program = must_exist(glslang_program_create());
    compiled = compiled && translate(code, &input, shader, program, err);
    glslang_program_delete(program);
    glslang_shader_delete(shader);
    free(text.data);
    return compiled;
}

qs_vk_pipeline *compile_pipeline(qs_vk *vk, const qs_gl_program *program, qs_vk_pipeline_opts shape, qs_error *err)
{
    shape.size = sizeof shape;
    bool compiled = program->compute ? compile_stage(&shape.compute, program, QS_GL_COMPUTE_STAGE, err)
                                     : compile_stage(&shape.vertex, program, QS_GL_VERTEX_STAGE, err) &&
                                           (!program->fragment ||
                                            compile_stage(&shape.fragment, program, QS_GL_FRAGMENT_STAGE, err));
    qs_vk_pipeline *pipeline = compiled ? qs_vk_pipeline_create(vk, &shape, err) : NULL;
    free((void *)shape.vertex.words);
    free((void *)shape.fragment.words);
    free((void *)shape.compute.words);
    return pipeline;
}

uint32_t vulkan_format(qs_attribute a)
{
    static const uint32_t formats[] = {
        [QS_TYPE_FLOAT32] = QS_VK_FLOAT4, [QS_TYPE_SNORM16] = QS_VK_SNORM16X4, [QS_TYPE_UNORM16] = QS_VK_UNORM16X4,
        [QS_TYPE_UINT8] = QS_VK_UINT8X4,  [QS_TYPE_UINT16] = QS_VK_UINT16X4,   [QS_TYPE_UINT32] = QS_VK_UINT32X2
    };
    return a.components == 3 ? QS_VK_FLOAT3 : formats[a.type];
}
