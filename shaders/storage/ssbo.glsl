// The palette in a shader storage buffer, at binding 0. Needs OpenGL 4.3 or OpenGL ES 3.1.
layout(std430, binding = 0) restrict readonly buffer qs_palette_block {
#if QS_INTEGER_PALETTE
    uvec4 qs_palette[];
#else
    vec4 qs_palette[];
#endif
};
// A program that holds several palettes in one store defines QS_FIRST_JOINT as the start of the one to read.
#ifndef QS_FIRST_JOINT
#define QS_FIRST_JOINT 0
#endif
#define QS_ROW(joint, row) qs_palette[QS_ROWS * (QS_FIRST_JOINT + (joint)) + (row)]
