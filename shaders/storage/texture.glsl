// Palettes one after another in an RGBA32F (or RGBA32UI) texture, 256 joints to a line.
#if QS_INTEGER_PALETTE
uniform usampler2D qs_palette_texture;
#else
uniform sampler2D qs_palette_texture;
#endif
uniform int qs_first_joint;

ivec2 qs_palette_texel(int joint, int row)
{
    int index = qs_first_joint + joint;
    return ivec2(QS_ROWS * (index & 255) + row, index >> 8);
}
#define QS_ROW(joint, row) texelFetch(qs_palette_texture, qs_palette_texel(joint, row), 0)
