// Skins a range of vertices into a buffer, once for each y. They have the layout of qs_mesh_buffers, which the
// BENCH_*_WORD defines describe.
layout(local_size_x = 64) in;

layout(std430, binding = 1) restrict readonly buffer bench_source_block {
    uint bench_source[];
};
layout(std430, binding = 2) restrict writeonly buffer bench_target_block {
    vec2 bench_target[]; // a position and a normal in three, then any tangent in two
};

vec4 bench_direction(uint word)
{
    return vec4(unpackSnorm2x16(bench_source[word]), unpackSnorm2x16(bench_source[word + 1u]));
}

void bench_skin(uint vertex, out vec3 position, out vec3 normal, out vec4 tangent)
{
    position = uintBitsToFloat(uvec3(bench_source[vertex], bench_source[vertex + 1u], bench_source[vertex + 2u]));
    normal = bench_direction(vertex + BENCH_NORMAL_WORD).xyz;
    uint low = bench_source[vertex + BENCH_JOINTS_WORD];
#if BENCH_EXACT
    int joints = int(low), weights = int(bench_source[vertex + BENCH_JOINTS_WORD + 1u]);
#else
#if BENCH_WIDE_JOINTS
    uint high = bench_source[vertex + BENCH_JOINTS_WORD + 1u];
    ivec4 joints = ivec4(uvec4(low & 65535u, low >> 16, high & 65535u, high >> 16));
#else
    ivec4 joints = ivec4(uvec4(low) >> uvec4(0u, 8u, 16u, 24u) & 255u);
#endif
    vec4 weights = vec4(unpackUnorm2x16(bench_source[vertex + BENCH_WEIGHTS_WORD]),
                        unpackUnorm2x16(bench_source[vertex + BENCH_WEIGHTS_WORD + 1u]));
#endif
#ifdef QS_TANGENTS
    tangent = bench_direction(vertex + BENCH_TANGENT_WORD);
    qs_skin(position, normal, tangent.xyz, joints, weights);
#else
    tangent = vec4(0.0);
    qs_skin(position, normal, joints, weights);
#endif
}

void main()
{
    uint index = gl_GlobalInvocationID.x, instance = gl_GlobalInvocationID.y;
    if (index >= bench_range.y)
        return;
    uint vertex = (bench_range.x + index) * BENCH_VERTEX_WORDS;
    float zero = bench_grid.w;
    vec3 position, normal, again, again_normal;
    vec4 tangent, again_tangent;
    bench_first_joint = bench_palette_of(int(instance));
    bench_skin(vertex, position, normal, tangent);
    // crowd.vert explains the repeats.
    for (int i = 1; i < BENCH_REPEATS; i++) {
        bench_first_joint += int(zero * position.x);
        bench_skin(vertex, again, again_normal, again_tangent);
        position += zero * again;
        normal += zero * again_normal;
        tangent += zero * again_tangent;
    }

    uint to = (bench_range.z + instance * bench_range.w + index) * uint(BENCH_OUTPUT_FLOATS / 2);
    normal = normalize(normal);
    bench_target[to] = position.xy;
    bench_target[to + 1u] = vec2(position.z, normal.x);
    bench_target[to + 2u] = normal.yz;
#ifdef QS_TANGENTS
    tangent.xyz = normalize(tangent.xyz);
    bench_target[to + 3u] = tangent.xy;
    bench_target[to + 4u] = tangent.zw;
#endif
}
