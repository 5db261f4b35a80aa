// The palette in a shader storage buffer, at binding 0. Needs OpenGL 4.3 or OpenGL ES 3.1.
layout(std430, binding = 0) restrict readonly buffer qs_palette_block {
#if QS_INTEGER_PALETTE
    uvec4 qs_palette[];
#else
    vec4 qs_palette[];
#endif
};
#define QS_ROW(joint, row) qs_palette[QS_ROWS * (joint) + (row)]
