// The GPU's yardstick: matrices in a uniform buffer. It uses none of the library's shader files, so that no change to
// those can slow it. Its work is frozen, because stored baselines depend on it.
#ifdef VULKAN
layout(binding = 1)
#endif
layout(std140) uniform bench_yardstick_block {
    mat4 bench_matrices[BENCH_JOINTS];
};

mat4x3 bench_blend(ivec4 joints, vec4 weights)
{
    mat4x3 blended = mat4x3(0.0);
    for (int i = 0; i < BENCH_WEIGHTS; i++)
        blended += mat4x3(bench_matrices[bench_first_joint + joints[i]]) * weights[i];
    return blended;
}

#ifdef QS_TANGENTS
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    mat4x3 blended = bench_blend(joints, weights);
    position = blended * vec4(position, 1.0);
    normal = mat3(blended) * normal;
#ifdef QS_TANGENTS
    tangent = mat3(blended) * tangent;
#endif
}

#if !BENCH_COMPUTE
layout(location = 0) in vec3 qs_position;
layout(location = 1) in vec3 qs_normal;
layout(location = 2) in uvec4 qs_joints;
layout(location = 3) in vec4 qs_weights;

#ifdef QS_TANGENTS
layout(location = 4) in vec4 qs_tangent;

void qs_skinned(out vec3 position, out vec3 normal, out vec4 tangent)
{
    position = qs_position;
    normal = qs_normal;
    tangent = qs_tangent;
    qs_skin(position, normal, tangent.xyz, ivec4(qs_joints), qs_weights);
}
#else
void qs_skinned(out vec3 position, out vec3 normal)
{
    position = qs_position;
    normal = qs_normal;
    qs_skin(position, normal, ivec4(qs_joints), qs_weights);
}
#endif
#endif
