// The least that an engine's vertex shader does around skinning. `qskinbench cost` compiles it, for Vulkan.
layout(push_constant) uniform bench_constants {
    mat4 bench_view;
    float bench_zero; // which the compiler cannot know
};
layout(location = 0) out vec3 bench_normal;
#ifdef QS_TANGENTS
layout(location = 1) out vec4 bench_tangent;
#endif

void main()
{
    vec3 position, normal;
#ifdef QS_TANGENTS
    vec4 tangent;
    qs_skinned(position, normal, tangent);
    bench_tangent = vec4(normalize(tangent.xyz), tangent.w);
#else
    qs_skinned(position, normal);
#endif
    bench_normal = normalize(normal);
    gl_Position = bench_view * vec4(position, 1.0);

    // Some drivers describe only the code that gl_Position needs. For those it needs everything.
#ifdef BENCH_ALL_IN_POSITION
    gl_Position.xyz += bench_zero * bench_normal;
#ifdef QS_TANGENTS
    gl_Position += bench_zero * bench_tangent;
#endif
#endif
}
