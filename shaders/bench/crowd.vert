// Puts each character in its own cell of a grid. The outputs are declared for transform feedback in every stage, so
// that the program that is timed can be read back and checked.
// Global names have a prefix, since they share their scope with a user's file.
uniform mat4 bench_view;  // its last column is the middle of the first cell
uniform vec4 bench_place; // the middle of this pose, and the number of its first cell
uniform vec3 bench_grid;  // columns, their inverse, and a cell's size
uniform float bench_zero; // which the compiler cannot know

out vec3 bench_position;
out vec3 bench_normal;
#ifdef QS_TANGENTS
out vec4 bench_tangent;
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
    bench_position = position;
    bench_normal = normalize(normal);

    float cell = bench_place.w + float(gl_InstanceID), line = floor((cell + 0.5) * bench_grid.y);
    gl_Position = bench_view * vec4(position - bench_place.xyz, 1.0);
    gl_Position.xy += vec2(cell - line * bench_grid.x, line) * bench_grid.z;

    // Where nothing is captured or shaded, a driver computes only what gl_Position needs. So it needs everything.
#ifdef BENCH_UNREAD_OUTPUTS
    gl_Position.xyz += bench_zero * bench_normal;
#ifdef QS_TANGENTS
    gl_Position += bench_zero * bench_tangent;
#endif
#endif
}
