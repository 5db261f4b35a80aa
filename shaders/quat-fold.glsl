// Linear blend skinning with quaternions whose scale is folded in, which takes the fewest operations of any here.
// A joint with the unit quaternion (u, w), translation t and scale s is two vec4:
//   (U, W) = sqrt(2 |s|) (u, w), with the quaternion's sign chosen so that w >= 0; W is then negated if s < 0
//   (t, c), where c = s (2 w w - 1)
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too, and QS_MIRRORS if a joint's scale can be negative.
// palette: quat-fold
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

// A joint's matrix is c I + U U^T + W [U]x, which is linear in nine products. So the products are blended, and give
// the vertex's matrix as its diagonal and the entries in which the skew part is added or subtracted.
#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    vec3 axis[QS_WEIGHTS], weighted[QS_WEIGHTS], skew = vec3(0.0, 0.0, 0.0);
    vec4 place = vec4(0.0, 0.0, 0.0, 0.0);
    for (int i = 0; i < QS_WEIGHTS; i++) {
        vec4 q = QS_ROW(joints[i], 0);
        float weight = QS_WEIGHTS > 1 ? weights[i] : 1.0;
        place += weight * QS_ROW(joints[i], 1);
#ifdef QS_MIRRORS
        weight = q.w < 0.0 ? -weight : weight;
        q.w = abs(q.w);
#endif
        axis[i] = q.xyz;
        weighted[i] = weight * q.xyz;
        skew += q.w * weighted[i];
    }
    // Each sum starts from an earlier one, so that every step is one multiply-add.
    vec3 diagonal = place.www, plus = skew;
    for (int k = 0; k < QS_WEIGHTS; k++) {
        diagonal += weighted[k] * axis[k];
        plus += weighted[k].yzx * axis[k].zxy;
    }
    vec3 minus = plus - 2.0 * skew;
    position = place.xyz + diagonal * position + minus.zxy * position.yzx + plus.yzx * position.zxy;
    normal = diagonal * normal + minus.zxy * normal.yzx + plus.yzx * normal.zxy;
#ifdef QS_TANGENTS
    tangent = diagonal * tangent + minus.zxy * tangent.yzx + plus.yzx * tangent.zxy;
#endif
}
