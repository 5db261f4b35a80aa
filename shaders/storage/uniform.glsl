// The palette in plain uniforms, sent with glUniform4fv before each draw.
#if QS_INTEGER_PALETTE
uniform uvec4 qs_palette[QS_ROWS * QS_JOINTS];
#else
uniform vec4 qs_palette[QS_ROWS * QS_JOINTS];
#endif
#define QS_ROW(joint, row) qs_palette[QS_ROWS * (joint) + (row)]
