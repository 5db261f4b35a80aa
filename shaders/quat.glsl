// Linear blend skinning with quaternions. It gives what a matrix palette gives, and builds no matrix.
// A joint is two vec4: a unit quaternion, then the translation with the scale in w. That is a qs_transform.
// Paste it after the #version line (330 or 300 es) and call qs_skin; the normal comes back not of unit length.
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
struct qs_sums {
    vec3 position, normal, tangent, translation;
    vec4 turn; // w u, and w w - 1/2
};

void qs_add_joint(inout qs_sums sums, vec3 position, vec3 normal, vec3 tangent, int joint, float weight)
{
    vec4 q = QS_ROW(joint, 0), place = QS_ROW(joint, 1);
    float share = weight * place.w;
    vec4 scaled = q * share;
    sums.position += dot(q.xyz, position) * scaled.xyz;
    sums.normal += dot(q.xyz, normal) * scaled.xyz;
    sums.tangent += dot(q.xyz, tangent) * scaled.xyz;
    sums.turn += q.w * scaled;
    sums.turn.w -= 0.5 * share;
    sums.translation += weight * place.xyz;
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
#ifndef QS_TANGENTS
    vec3 tangent = vec3(0.0); // never read, so the compiler drops its work
#endif
    qs_sums sums = qs_sums(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0));
    qs_add_joint(sums, position, normal, tangent, joints.x, QS_WEIGHTS > 1 ? weights.x : 1.0);
#if QS_WEIGHTS > 1
    qs_add_joint(sums, position, normal, tangent, joints.y, weights.y);
#endif
#if QS_WEIGHTS > 2
    qs_add_joint(sums, position, normal, tangent, joints.z, weights.z);
#endif
#if QS_WEIGHTS > 3
    qs_add_joint(sums, position, normal, tangent, joints.w, weights.w);
#endif
    position = 2.0 * (sums.position + cross(sums.turn.xyz, position) + sums.turn.w * position) + sums.translation;
    normal = sums.normal + cross(sums.turn.xyz, normal) + sums.turn.w * normal;
    tangent = sums.tangent + cross(sums.turn.xyz, tangent) + sums.turn.w * tangent;
}
