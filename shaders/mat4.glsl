// Linear blend skinning with 4x4 matrices: four vec4 columns a joint.
// Paste it after the #version line (330 or 300 es) and call qs_skin; the normal comes back not of unit length.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too.
// palette: mat4
#ifndef QS_ROW
#ifndef QS_JOINTS
#define QS_JOINTS 60
#endif
uniform vec4 qs_palette[4 * QS_JOINTS];
#define QS_ROW(joint, row) qs_palette[4 * (joint) + (row)]
#endif
#ifndef QS_WEIGHTS
#define QS_WEIGHTS 4
#endif

// The last row is always 0 0 0 1, so it is neither blended nor applied.
mat4x3 qs_joint(int joint)
{
    return mat4x3(QS_ROW(joint, 0).xyz, QS_ROW(joint, 1).xyz, QS_ROW(joint, 2).xyz, QS_ROW(joint, 3).xyz);
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    mat4x3 blend = qs_joint(joints.x);
#if QS_WEIGHTS > 1
    blend = blend * weights.x + qs_joint(joints.y) * weights.y;
#endif
#if QS_WEIGHTS > 2
    blend += qs_joint(joints.z) * weights.z;
#endif
#if QS_WEIGHTS > 3
    blend += qs_joint(joints.w) * weights.w;
#endif
    position = blend * vec4(position, 1.0);
    normal = mat3(blend) * normal;
#ifdef QS_TANGENTS
    tangent = mat3(blend) * tangent;
#endif
}
