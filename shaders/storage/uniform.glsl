// The palette in plain uniforms, sent with glUniform4fv before each draw.
#if QS_INTEGER_PALETTE
uniform uvec4 qs_palette[QS_ROWS * QS_JOINTS];
#else
uniform vec4 qs_palette[QS_ROWS * QS_JOINTS];
#endif
// A program that holds several palettes in one store defines QS_FIRST_JOINT as the start of the one to read.
#ifndef QS_FIRST_JOINT
#define QS_FIRST_JOINT 0
#endif
#define QS_ROW(joint, row) qs_palette[QS_ROWS * (QS_FIRST_JOINT + (joint)) + (row)]
