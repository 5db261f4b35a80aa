// A key light and a sky light. With tangents, a fixed tilt stands in for a normal map.
uniform vec3 bench_key, bench_sky; // towards each, in the model's own axes
in vec3 bench_normal;
#ifdef QS_TANGENTS
in vec4 bench_tangent;
#endif
out vec4 color;

void main()
{
#ifdef QS_TANGENTS
    vec3 bitangent = cross(bench_normal, bench_tangent.xyz) * bench_tangent.w;
    vec3 normal = normalize(bench_normal + 0.1 * bench_tangent.xyz + 0.05 * bitangent);
#else
    vec3 normal = normalize(bench_normal);
#endif
    float key = max(dot(normal, bench_key), 0.0), sky = 0.5 + 0.5 * dot(normal, bench_sky);
    color = vec4(sqrt(vec3(0.85, 0.55, 0.3) * key + vec3(0.1, 0.15, 0.22) * sky + 0.03), 1.0);
}
