// Puts each character in its own cell of a grid. The outputs are declared for transform feedback in every stage, so
// that the program that is timed can be read back and checked.
BENCH_AT(0) out vec3 bench_position;
BENCH_AT(1) out vec3 bench_normal;
#ifdef QS_TANGENTS
BENCH_AT(2) out vec4 bench_tangent;
#endif
#if BENCH_MOTION
BENCH_AT(3) out vec3 bench_previous;
#endif
#if BENCH_CAPTURE
BENCH_AT(4) flat out uint bench_index;
#endif

#if BENCH_PRESKINNED
layout(location = 0) in vec3 bench_skinned_position;
layout(location = 1) in vec3 bench_skinned_normal;
#ifdef QS_TANGENTS
layout(location = 4) in vec4 bench_skinned_tangent;
#endif
#if BENCH_MOTION
layout(location = 5) in vec3 bench_skinned_previous;
#endif
#endif

void bench_skin(out vec3 position, out vec3 normal, out vec4 tangent)
{
    tangent = vec4(0.0);
#if BENCH_PRESKINNED
    position = bench_skinned_position;
    normal = bench_skinned_normal;
#ifdef QS_TANGENTS
    tangent = bench_skinned_tangent;
#endif
#elif defined(QS_TANGENTS)
    qs_skinned(position, normal, tangent);
#else
    qs_skinned(position, normal);
#endif
}

void main()
{
    float zero = bench_grid.w;
    vec3 position, normal, again, again_normal;
    vec4 tangent, again_tangent;
    bench_first_joint = bench_palette_of(gl_InstanceID);
    bench_skin(position, normal, tangent);
    // Each repeat seems to depend on the last and to change the result, so that the compiler must keep it.
    for (int i = 1; i < BENCH_REPEATS; i++) {
        bench_first_joint += int(zero * position.x);
        bench_skin(again, again_normal, again_tangent);
        position += zero * again;
        normal += zero * again_normal;
        tangent += zero * again_tangent;
    }

    bench_position = position;
#if !BENCH_SHADOW
    bench_normal = normalize(normal);
#ifdef QS_TANGENTS
    bench_tangent = vec4(normalize(tangent.xyz), tangent.w);
#endif
#endif
#if BENCH_MOTION && BENCH_PRESKINNED
    bench_previous = bench_skinned_previous;
#elif BENCH_MOTION
    bench_first_joint += BENCH_JOINTS / 2; // the second half of a palette is the previous pose
    bench_skin(again, again_normal, again_tangent);
    bench_previous = again;
#endif

    float cell = bench_first.y + float(gl_InstanceID), line = floor((cell + 0.5) * bench_grid.y);
    gl_Position = bench_view * vec4(position, 1.0);
    gl_Position.xy += vec2(cell - line * bench_grid.x, line) * bench_grid.z;

    // Where nothing is captured or shaded, a driver computes only what gl_Position needs. So it needs everything.
#if BENCH_UNSEEN
    gl_Position.xyz += zero * bench_normal;
#ifdef QS_TANGENTS
    gl_Position += zero * bench_tangent;
#endif
#endif

    // With no transform feedback, each vertex becomes a point, and capture.frag stores what it is given.
#if BENCH_CAPTURE
    bench_index = bench_range.z + uint(gl_InstanceID) * bench_range.w + uint(gl_VertexID) - bench_range.x;
    gl_Position = vec4(0.0, 0.0, 0.5, 1.0);
    gl_PointSize = 1.0;
#endif
}
