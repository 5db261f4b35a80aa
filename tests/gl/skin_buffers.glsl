// Morphs and skins the runtime's vertices in a compute shader, for test_hlsl.c. It is both GLSL and HLSL.
// `words` has the vertices, then the mesh's weights, their joints, the deltas and the morphs' weights.
float word_float(int index)
{
    return uintBitsToFloat(words[index]);
}

vec4 word_vec4(int index)
{
    return vec4(word_float(index), word_float(index + 1), word_float(index + 2), word_float(index + 3));
}

uvec4 halves(int index)
{
    return uvec4(words[index] & 65535u, words[index] >> 16, words[index + 1] & 65535u, words[index + 1] >> 16);
}

vec3 direction(int index)
{
    return vec3(ivec3(halves(index).xyz << 16) >> 16) / 32767.0;
}

#define QS_ROW(joint, row) palette[ROWS * (joint) + (row)]
#define QS_WEIGHT(index) word_vec4(WEIGHTS_START + 4 * (index))
#define QS_WEIGHT_JOINT(index) words[JOINTS_START + (index)]
#define QS_DELTA(index) word_vec4(DELTAS_START + 4 * (index))
#define QS_MORPH_WEIGHT(morph) word_float(MORPHS_START + (morph))
#define QS_TANGENTS
#define QS_MIRRORS
#include "morph.glsl"
#include "technique.glsl"

void skin_vertex(int vertex)
{
    int at = STRIDE * vertex;
    vec3 position = word_vec4(at).xyz, normal = direction(at + NORMAL), tangent = direction(at + TANGENT);
    qs_morph(position, normal, tangent, uvec2(words[at + MORPHS], words[at + MORPHS + 1]));
#if QS_EXACT_FORM
    qs_skin(position, normal, tangent, int(words[at + JOINTS]), int(words[at + JOINTS + 1]));
#else
    qs_skin(position, normal, tangent, ivec4(halves(at + JOINTS)), vec4(halves(at + WEIGHTS)) / 65535.0);
#endif
    results[3 * vertex] = vec4(position, 0.0);
    results[3 * vertex + 1] = vec4(normalize(normal), 0.0);
    results[3 * vertex + 2] = vec4(normalize(tangent), 0.0);
}
