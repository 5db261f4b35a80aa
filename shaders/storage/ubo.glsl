// The palette in a uniform buffer, at binding 0.
layout(std140) uniform qs_palette_block {
#if QS_INTEGER_PALETTE
    uvec4 qs_palette[QS_ROWS * QS_JOINTS];
#else
    vec4 qs_palette[QS_ROWS * QS_JOINTS];
#endif
};
#define QS_ROW(joint, row) qs_palette[QS_ROWS * (joint) + (row)]
