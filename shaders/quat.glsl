// Linear blend skinning with quaternions. It gives what a matrix palette gives, and builds no matrix.
// A joint is two vec4: a unit quaternion, then the translation with the scale in w. That is a qs_transform.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too.
// palette: quat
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

// With q = (u, w), a turn takes v to 2 ((u.v) u + w u x v + (w w - 1/2) v). Only the first term needs v at each
// joint. The factors of the other two are summed over the joints and applied once.
#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
#ifndef QS_TANGENTS
    vec3 tangent = vec3(0.0, 0.0, 0.0); // never read, so the compiler drops its work
#endif
    vec3 zero = vec3(0.0, 0.0, 0.0), position_sum = zero, normal_sum = zero, tangent_sum = zero, translation = zero;
    vec4 turn = vec4(zero, 0.0); // w u, and w w - 1/2
    for (int i = 0; i < QS_WEIGHTS; i++) {
        vec4 q = QS_ROW(joints[i], 0), place = QS_ROW(joints[i], 1);
        float weight = QS_WEIGHTS > 1 ? weights[i] : 1.0, share = weight * place.w;
        vec4 scaled = q * share;
        position_sum += dot(q.xyz, position) * scaled.xyz;
        normal_sum += dot(q.xyz, normal) * scaled.xyz;
        tangent_sum += dot(q.xyz, tangent) * scaled.xyz;
        turn += q.w * scaled;
        turn.w -= 0.5 * share;
        translation += weight * place.xyz;
    }
    position = 2.0 * (position_sum + cross(turn.xyz, position) + turn.w * position) + translation;
    normal = normal_sum + cross(turn.xyz, normal) + turn.w * normal;
    tangent = tangent_sum + cross(turn.xyz, tangent) + turn.w * tangent;
}
