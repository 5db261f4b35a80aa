// Puts each character in its own cell of a grid. Both outputs are declared for transform feedback in every stage, so
// no driver can optimise them away, and the program that is timed is the one that was checked.
uniform mat4 view;  // its last column is the middle of the first cell
uniform vec4 place; // the middle of this pose, and the number of its first cell
uniform vec3 grid;  // columns, their inverse, and a cell's size

out vec3 skinned_position;
out vec3 skinned_normal;

void main()
{
    vec3 position, normal;
    qs_skinned(position, normal);
    skinned_position = position;
    skinned_normal = normalize(normal);

    float cell = place.w + float(gl_InstanceID), line = floor((cell + 0.5) * grid.y);
    gl_Position = view * vec4(position - place.xyz, 1.0);
    gl_Position.xy += vec2(cell - line * grid.x, line) * grid.z;
}
