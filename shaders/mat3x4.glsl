// Linear blend skinning with the three upper rows of each matrix: three vec4 a joint.
// Paste it after the #version line (330 or 300 es) and call qs_skin; the normal comes back not of unit length.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too.
// palette: mat3x4
#ifndef QS_ROW
#ifndef QS_JOINTS
#define QS_JOINTS 60
#endif
uniform vec4 qs_palette[3 * QS_JOINTS];
#define QS_ROW(joint, row) qs_palette[3 * (joint) + (row)]
#endif
#ifndef QS_WEIGHTS
#define QS_WEIGHTS 4
#endif

mat3x4 qs_joint(int joint)
{
    return mat3x4(QS_ROW(joint, 0), QS_ROW(joint, 1), QS_ROW(joint, 2));
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    mat3x4 rows = qs_joint(joints.x);
#if QS_WEIGHTS > 1
    rows = rows * weights.x + qs_joint(joints.y) * weights.y;
#endif
#if QS_WEIGHTS > 2
    rows += qs_joint(joints.z) * weights.z;
#endif
#if QS_WEIGHTS > 3
    rows += qs_joint(joints.w) * weights.w;
#endif
    position = vec4(position, 1.0) * rows;
    normal = normal * mat3(rows);
#ifdef QS_TANGENTS
    tangent = tangent * mat3(rows);
#endif
}
