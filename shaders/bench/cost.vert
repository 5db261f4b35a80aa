// The least that an engine's vertex shader does around skinning. `qskinbench cost` compiles it, for Vulkan.
layout(push_constant) uniform bench_constants {
    mat4 bench_view;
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
}
