// The vertex attributes of every technique, and the one call that a main() needs. The normal is not of unit length.
layout(location = 0) in vec3 qs_position;
layout(location = 1) in vec3 qs_normal;
layout(location = 2) in uvec4 qs_joints; // in the exact form, the first weight and the number of weights
layout(location = 3) in vec4 qs_weights;

void qs_skinned(out vec3 position, out vec3 normal)
{
    position = qs_position;
    normal = qs_normal;
#if QS_EXACT_FORM
    qs_skin(position, normal, int(qs_joints.x), int(qs_joints.y));
#else
    qs_skin(position, normal, ivec4(qs_joints), qs_weights);
#endif
}
