// Puts each character in its own cell of a grid. Both outputs are declared for transform feedback in every stage, so
// no driver can optimise them away, and the program that is timed is the one that was checked.
// Global names have a prefix, since they share their scope with a user's file.
uniform mat4 bench_view;  // its last column is the middle of the first cell
uniform vec4 bench_place; // the middle of this pose, and the number of its first cell
uniform vec3 bench_grid;  // columns, their inverse, and a cell's size

out vec3 bench_position;
out vec3 bench_normal;

void main()
{
    vec3 position, normal;
    qs_skinned(position, normal);
    bench_position = position;
    bench_normal = normalize(normal);

    float cell = bench_place.w + float(gl_InstanceID), line = floor((cell + 0.5) * bench_grid.y);
    gl_Position = bench_view * vec4(position - bench_place.xyz, 1.0);
    gl_Position.xy += vec2(cell - line * bench_grid.x, line) * bench_grid.z;
}
