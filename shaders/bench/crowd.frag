// A key light and a sky light, in the model's own axes.
in vec3 bench_normal;
out vec4 color;

void main()
{
    vec3 normal = normalize(bench_normal);
    float key = max(dot(normal, vec3(0.48, -0.6, 0.64)), 0.0), sky = 0.5 + 0.5 * normal.z;
    color = vec4(sqrt(vec3(0.85, 0.55, 0.3) * key + vec3(0.1, 0.15, 0.22) * sky + 0.03), 1.0);
}
