// Linear blend skinning from a quaternion palette, through a matrix that the shader builds.
// A joint is two vec4: a unit quaternion, then the translation with the scale in w. That is a qs_transform.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too.
// palette: quat-expand
#ifndef QS_ROW
#ifndef QS_JOINTS
#define QS_JOINTS 60
#endif
uniform vec4 qs_palette[2 * QS_JOINTS];
#define QS_ROW(joint, row) qs_palette[2 * (joint) + (row)]
#endif
#ifndef QS_WEIGHTS
#define QS_WEIGHTS 4
#endif

// With q = (u, w), half of a rotation matrix is (w w - 1/2) I + u u^T + w [u]x, which is linear in nine products. So
// the products are blended, and give one matrix for the vertex rather than one for each joint.
#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    vec3 axis[QS_WEIGHTS], weighted[QS_WEIGHTS], skew = vec3(0.0, 0.0, 0.0);
    vec4 place = vec4(0.0, 0.0, 0.0, 0.0); // the translation, and the factor of I
    for (int i = 0; i < QS_WEIGHTS; i++) {
        vec4 q = QS_ROW(joints[i], 0), moved = QS_ROW(joints[i], 1);
        float weight = QS_WEIGHTS > 1 ? weights[i] : 1.0, scale = weight * moved.w;
        place += vec4(weight * moved.xyz, scale * (q.w * q.w - 0.5));
        axis[i] = q.xyz;
        weighted[i] = scale * q.xyz;
        skew += q.w * weighted[i];
    }
    // Each sum starts from an earlier one, so that every step is one multiply-add.
    vec3 diagonal = place.www, plus = skew;
    for (int k = 0; k < QS_WEIGHTS; k++) {
        diagonal += weighted[k] * axis[k];
        plus += weighted[k].yzx * axis[k].zxy;
    }
    vec3 minus = plus - 2.0 * skew;
    position = place.xyz + 2.0 * (diagonal * position + minus.zxy * position.yzx + plus.yzx * position.zxy);
    normal = diagonal * normal + minus.zxy * normal.yzx + plus.yzx * normal.zxy;
#ifdef QS_TANGENTS
    tangent = diagonal * tangent + minus.zxy * tangent.yzx + plus.yzx * tangent.zxy;
#endif
}
