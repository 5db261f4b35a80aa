// Applies morphs to a vertex, from the sparse deltas that qs_mesh_buffers writes. Call qs_morph and then qs_skin.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl. `range` is the vertex's attribute QS_ATTRIBUTE_MORPHS.
// Define QS_TANGENTS if, and only if, the buffers were written with QS_BUFFERS_TANGENTS.
// Define QS_MORPHS to size the weights, or QS_MORPH_WEIGHT(morph) and QS_DELTA(index) for other storages.
#ifndef QS_DELTA
uniform highp sampler2D qs_delta_texture; // RGBA32F, 2048 to a line
#define QS_DELTA(index) texelFetch(qs_delta_texture, ivec2((index) & 2047, (index) >> 11), 0)
#endif
#ifndef QS_MORPH_WEIGHT
#ifndef QS_MORPHS
#define QS_MORPHS 64
#endif
uniform vec4 qs_morph_weights[(QS_MORPHS + 3) / 4]; // four to a vec4
#define QS_MORPH_WEIGHT(morph) qs_morph_weights[(morph) >> 2][(morph) & 3]
#endif

// A delta is a vec4 with the position's change and the morph's index, then one for the normal, and one for any tangent.
#ifdef QS_TANGENTS
#define QS_DELTA_ROWS 3
void qs_morph(inout vec3 position, inout vec3 normal, inout vec3 tangent, uvec2 range)
#else
#define QS_DELTA_ROWS 2
void qs_morph(inout vec3 position, inout vec3 normal, uvec2 range)
#endif
{
    int end = QS_DELTA_ROWS * int(range.x + range.y);
    for (int row = QS_DELTA_ROWS * int(range.x); row < end; row += QS_DELTA_ROWS) {
        vec4 delta = QS_DELTA(row);
        float weight = QS_MORPH_WEIGHT(int(delta.w));
        if (weight != 0.0) {
            position += weight * delta.xyz;
            normal += weight * QS_DELTA(row + 1).xyz;
#ifdef QS_TANGENTS
            tangent += weight * QS_DELTA(row + 2).xyz;
#endif
        }
    }
}
