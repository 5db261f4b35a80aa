// Palettes one after another in an RGBA32F (or RGBA32UI) texture, 256 joints to a line.
#ifdef VULKAN
layout(binding = 5)
#endif
#if QS_INTEGER_PALETTE
uniform highp usampler2D qs_palette_texture;
#else
uniform highp sampler2D qs_palette_texture;
#endif
// The start of the palette to read, unless the program defines QS_FIRST_JOINT itself.
#ifndef QS_FIRST_JOINT
uniform int qs_first_joint;
#define QS_FIRST_JOINT qs_first_joint
#endif

ivec2 qs_palette_texel(int joint, int row)
{
    int index = QS_FIRST_JOINT + joint;
    return ivec2(QS_ROWS * (index & 255) + row, index >> 8);
}
#define QS_ROW(joint, row) texelFetch(qs_palette_texture, qs_palette_texel(joint, row), 0)
