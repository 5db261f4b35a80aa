// Dual quaternion skinning. It keeps a twisted limb's volume, so it differs from linear blending, and has no scale.
// A joint is two vec4: the real part, then the dual part. That is a qs_dualquat. Put the strongest weight first.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too.
// palette: dualquat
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

// q and -q are the same turn, so each joint is first put on the side of the strongest. The real part is named `turn`,
// because Unity defines `real` as a macro.
void qs_add_joint(inout vec4 turn, inout vec4 dual, vec4 first, int joint, float weight)
{
    vec4 q = QS_ROW(joint, 0);
    float share = dot(first, q) < 0.0 ? -weight : weight;
    turn += share * q;
    dual += share * QS_ROW(joint, 1);
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    vec4 first = QS_ROW(joints.x, 0);
    float weight = QS_WEIGHTS > 1 ? weights.x : 1.0;
    vec4 turn = weight * first, dual = weight * QS_ROW(joints.x, 1);
#if QS_WEIGHTS > 1
    qs_add_joint(turn, dual, first, joints.y, weights.y);
#endif
#if QS_WEIGHTS > 2
    qs_add_joint(turn, dual, first, joints.z, weights.z);
#endif
#if QS_WEIGHTS > 3
    qs_add_joint(turn, dual, first, joints.w, weights.w);
#endif
    // Every term below is a product of two parts, so one division stands for normalising both.
    float twice = QS_WEIGHTS > 1 ? 2.0 / dot(turn, turn) : 2.0;
    vec3 inner = cross(turn.xyz, position) + turn.w * position + dual.xyz;
    position += twice * (cross(turn.xyz, inner) + turn.w * dual.xyz - dual.w * turn.xyz);
    normal += twice * cross(turn.xyz, cross(turn.xyz, normal) + turn.w * normal);
#ifdef QS_TANGENTS
    tangent += twice * cross(turn.xyz, cross(turn.xyz, tangent) + turn.w * tangent);
#endif
}
