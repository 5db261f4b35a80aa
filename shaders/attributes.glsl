// The vertex attributes of every technique, and the one call that a main() needs. Vectors are not of unit length.
layout(location = 0) in vec3 qs_position;
layout(location = 1) in vec3 qs_normal;
layout(location = 2) in uvec4 qs_joints; // in the exact form, the first weight and the number of weights

#if QS_EXACT_FORM
#define QS_VERTEX_WEIGHTS int(qs_joints.x), int(qs_joints.y)
#else
layout(location = 3) in vec4 qs_weights;
#define QS_VERTEX_WEIGHTS ivec4(qs_joints), qs_weights
#endif

#ifdef QS_TANGENTS
layout(location = 4) in vec4 qs_tangent; // w is the bitangent's sign, which passes through

void qs_skinned(out vec3 position, out vec3 normal, out vec4 tangent)
{
    position = qs_position;
    normal = qs_normal;
    tangent = qs_tangent;
    qs_skin(position, normal, tangent.xyz, QS_VERTEX_WEIGHTS);
}
#else
void qs_skinned(out vec3 position, out vec3 normal)
{
    position = qs_position;
    normal = qs_normal;
    qs_skin(position, normal, QS_VERTEX_WEIGHTS);
}
#endif
