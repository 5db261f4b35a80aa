// One light, which wraps round the character. With tangents, a fixed tilt stands in for a normal map.
BENCH_AT(1) in vec3 bench_normal;
#ifdef QS_TANGENTS
BENCH_AT(2) in vec4 bench_tangent;
#endif
#if BENCH_MOTION
BENCH_AT(0) in vec3 bench_position;
BENCH_AT(3) in vec3 bench_previous;
#endif

layout(location = 0) out vec4 color;

void main()
{
#ifdef QS_TANGENTS
    vec3 bitangent = cross(bench_normal, bench_tangent.xyz) * bench_tangent.w;
    vec3 normal = normalize(bench_normal + 0.1 * bench_tangent.xyz + 0.05 * bitangent);
#else
    vec3 normal = normalize(bench_normal);
#endif
    float facing = dot(normal, bench_light.xyz);
    color = vec4(sqrt(vec3(0.85, 0.55, 0.3) * max(facing, 0.0) + vec3(0.05, 0.075, 0.11) * (1.0 + facing) + 0.03), 1.0);
#if BENCH_MOTION
    color.a = distance(bench_position, bench_previous); // this stands in for a motion vector
#endif
}
