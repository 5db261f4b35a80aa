// Skins a range of the benchmark's 32-byte vertices into a buffer, once for each y.
layout(local_size_x = 64) in;

layout(std430, binding = 1) restrict readonly buffer bench_source_block {
    uvec4 bench_source[];
};
layout(std430, binding = 2) restrict writeonly buffer bench_target_block {
    vec2 bench_target[]; // a position and a normal in three, then any tangent in two
};
#ifdef QS_TANGENTS
layout(std430, binding = 3) restrict readonly buffer bench_tangent_block {
    uint bench_tangents[];
};
#endif
uniform uvec3 bench_range; // the first vertex, how many, and where they go

vec3 bench_direction(uint bits)
{
    return vec3(ivec3(uvec3(bits) << uvec3(22u, 12u, 2u)) >> 22) * (1.0 / 511.0);
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= bench_range.y)
        return;
    uvec4 shape = bench_source[2u * (bench_range.x + index)], binding = bench_source[2u * (bench_range.x + index) + 1u];
    vec3 position = uintBitsToFloat(shape.xyz), normal = bench_direction(shape.w);
#if QS_EXACT_FORM
    int joints = int(binding.x), weights = int(binding.y);
#else
    ivec4 joints = ivec4(uvec4(binding.x & 65535u, binding.x >> 16, binding.y & 65535u, binding.y >> 16));
    vec4 weights = vec4(unpackUnorm2x16(binding.z), unpackUnorm2x16(binding.w));
#endif

    uint to = bench_range.z + gl_GlobalInvocationID.y * bench_range.y + index;
#ifdef QS_TANGENTS
    uint bits = bench_tangents[bench_range.x + index];
    vec3 tangent = bench_direction(bits);
    qs_skin(position, normal, tangent, joints, weights);
    tangent = normalize(tangent);
    to *= 5u;
    bench_target[to + 3u] = tangent.xy;
    bench_target[to + 4u] = vec2(tangent.z, float(int(bits) >> 30));
#else
    qs_skin(position, normal, joints, weights);
    to *= 3u;
#endif
    normal = normalize(normal);
    bench_target[to] = position.xy;
    bench_target[to + 1u] = vec2(position.z, normal.x);
    bench_target[to + 2u] = normal.yz;
}
