// Linear blend skinning with 4x4 matrices: four vec4 columns a joint.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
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
#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    vec3 x = vec3(0.0, 0.0, 0.0), y = x, z = x, place = x;
    for (int i = 0; i < QS_WEIGHTS; i++) {
        vec4 a = QS_ROW(joints[i], 0), b = QS_ROW(joints[i], 1), c = QS_ROW(joints[i], 2), d = QS_ROW(joints[i], 3);
        float weight = QS_WEIGHTS > 1 ? weights[i] : 1.0;
        // Weighting two columns before adding either lets AMD's compiler in Mesa 22 overlap more of the loads.
        a *= weight;
        b *= weight;
        x += a.xyz;
        y += b.xyz;
        z += weight * c.xyz;
        place += weight * d.xyz;
    }
    position = place + x * position.x + y * position.y + z * position.z;
    normal = x * normal.x + y * normal.y + z * normal.z;
#ifdef QS_TANGENTS
    tangent = x * tangent.x + y * tangent.y + z * tangent.z;
#endif
}
