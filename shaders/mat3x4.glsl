// Linear blend skinning with the three upper rows of each matrix: three vec4 a joint.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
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

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    vec4 top = vec4(0.0, 0.0, 0.0, 0.0), middle = top, bottom = top;
    for (int i = 0; i < QS_WEIGHTS; i++) {
        vec4 first = QS_ROW(joints[i], 0), second = QS_ROW(joints[i], 1), third = QS_ROW(joints[i], 2);
        float weight = QS_WEIGHTS > 1 ? weights[i] : 1.0;
        // Weighting two rows before adding either lets AMD's compiler in Mesa 22 overlap more of the loads.
        first *= weight;
        second *= weight;
        top += first;
        middle += second;
        bottom += weight * third;
    }
    vec3 x = vec3(top.x, middle.x, bottom.x), y = vec3(top.y, middle.y, bottom.y), z = vec3(top.z, middle.z, bottom.z);
    vec3 place = vec3(top.w, middle.w, bottom.w);
    position = place + x * position.x + y * position.y + z * position.z;
    normal = x * normal.x + y * normal.y + z * normal.z;
#ifdef QS_TANGENTS
    tangent = x * tangent.x + y * tangent.y + z * tangent.z;
#endif
}
