// Skins a range of the benchmark's 32-byte vertices into a buffer, once for each y.
layout(local_size_x = 64) in;

layout(std430, binding = 1) restrict readonly buffer bench_source_block {
    uvec4 bench_source[];
};
layout(std430, binding = 2) restrict writeonly buffer bench_target_block {
    vec2 bench_target[]; // a position and a normal in three
};
uniform uvec3 bench_range; // the first vertex, how many, and where they go

void main()
{
    uint index = gl_GlobalInvocationID.x;
    if (index >= bench_range.y)
        return;
    uvec4 shape = bench_source[2u * (bench_range.x + index)], binding = bench_source[2u * (bench_range.x + index) + 1u];
    vec3 position = uintBitsToFloat(shape.xyz);
    vec3 normal = vec3(ivec3(uvec3(shape.w) << uvec3(22u, 12u, 2u)) >> 22) * (1.0 / 511.0);
#if QS_EXACT_FORM
    qs_skin(position, normal, int(binding.x), int(binding.y));
#else
    ivec4 joints = ivec4(uvec4(binding.x & 65535u, binding.x >> 16, binding.y & 65535u, binding.y >> 16));
    qs_skin(position, normal, joints, vec4(unpackUnorm2x16(binding.z), unpackUnorm2x16(binding.w)));
#endif
    normal = normalize(normal);

    uint to = 3u * (bench_range.z + gl_GlobalInvocationID.y * bench_range.y + index);
    bench_target[to] = position.xy;
    bench_target[to + 1u] = vec2(position.z, normal.x);
    bench_target[to + 2u] = normal.yz;
}
