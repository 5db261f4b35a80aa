/* Compiles the project's GLSL for Vulkan, with glslang. */
#ifndef QSKINBENCH_SPIRV_H
#define QSKINBENCH_SPIRV_H

#include "qskin/gl_technique.h"
#include "qskin/vulkan.h"

/* Compiles each stage of a program and makes a pipeline of them. `shape` gives the flags and the attributes.
 * A shader that does not compile fails with QS_ERR_DEVICE and the compiler's log, as in qs_gl_link. Uniforms outside
 * any block, which a user's shader may have, are read from the binding QS_VK_OTHER_UNIFORMS. */
qs_vk_pipeline *compile_pipeline(qs_vk *vk, const qs_gl_program *program, qs_vk_pipeline_opts shape, qs_error *err);
/* The QS_VK_* format in which a pipeline reads one of the runtime's attributes. */
uint32_t vulkan_format(qs_attribute a);

#endif
