// Vulkan's stand-in for transform feedback: it stores the outputs of crowd.vert, in the order in which GL captures them.
BENCH_AT(0) in vec3 bench_position;
#if !BENCH_SHADOW
BENCH_AT(1) in vec3 bench_normal;
#ifdef QS_TANGENTS
BENCH_AT(2) in vec4 bench_tangent;
#endif
#endif
#if BENCH_MOTION
BENCH_AT(3) in vec3 bench_previous;
#endif
BENCH_AT(4) flat in uint bench_index;

layout(std430, binding = 2) restrict writeonly buffer bench_target_block {
    float bench_target[];
};

layout(location = 0) out vec4 color;

void bench_store(inout uint to, vec3 value)
{
    for (int i = 0; i < 3; i++)
        bench_target[to++] = value[i];
}

void main()
{
    uint to = bench_index * uint(BENCH_OUTPUT_FLOATS);
    bench_store(to, bench_position);
#if !BENCH_SHADOW
    bench_store(to, bench_normal);
#ifdef QS_TANGENTS
    bench_store(to, bench_tangent.xyz);
    bench_target[to++] = bench_tangent.w;
#endif
#endif
#if BENCH_MOTION
    bench_store(to, bench_previous);
#endif
    color = vec4(0.0);
}
