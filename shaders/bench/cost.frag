// Reads every output of cost.vert, so that the compiler keeps the work behind it.
layout(location = 0) in vec3 bench_normal;
#ifdef QS_TANGENTS
layout(location = 1) in vec4 bench_tangent;
#endif
layout(location = 0) out vec4 color;

void main()
{
    color = vec4(bench_normal, 1.0);
#ifdef QS_TANGENTS
    color += bench_tangent;
#endif
}
