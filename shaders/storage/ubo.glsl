// The palette in a uniform buffer, at binding 0, or on Vulkan at binding 1.
#ifdef VULKAN
layout(binding = 1)
#endif
layout(std140) uniform qs_palette_block {
#if QS_INTEGER_PALETTE
    uvec4 qs_palette[QS_ROWS * QS_JOINTS];
#else
    vec4 qs_palette[QS_ROWS * QS_JOINTS];
#endif
};
// A program that holds several palettes in one store defines QS_FIRST_JOINT as the start of the one to read.
#ifndef QS_FIRST_JOINT
#define QS_FIRST_JOINT 0
#endif
#define QS_ROW(joint, row) qs_palette[QS_ROWS * (QS_FIRST_JOINT + (joint)) + (row)]
