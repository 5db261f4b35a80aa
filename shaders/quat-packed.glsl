// Linear blend skinning with 16 bytes a joint: one uvec4, of signed 16-bit numbers that share two exponents.
//   high halves of x, y, z, w   the quaternion, with w >= 0, times the square root of |scale|; w takes the scale's sign
//   low halves of x, y, z       the translation
//   low half of w               bits 8 to 15 and 0 to 7: the float exponents of one step of each
// Paste it after the #version line (330 or 300 es) and call qs_skin; the normal comes back not of unit length.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too, and QS_MIRRORS if a joint's scale can be negative.
// palette: quat-packed
#ifndef QS_ROW
#ifndef QS_JOINTS
#define QS_JOINTS 60
#endif
uniform uvec4 qs_palette[1 * QS_JOINTS];
#define QS_ROW(joint, row) qs_palette[1 * (joint) + (row)]
#endif
#ifndef QS_WEIGHTS
#define QS_WEIGHTS 4
#endif

// With q = (u, w) of any length, q v q* is 2 ((u.v) u + w u x v + (w w - u.u) / 2 v).
struct qs_packed_sums {
    vec3 position, normal, tangent, translation;
    vec4 turn; // w u, and w w - u.u
};

void qs_add_packed(inout qs_packed_sums sums, vec3 position, vec3 normal, vec3 tangent, int joint, float weight)
{
    uvec4 words = QS_ROW(joint, 0);
    vec2 steps = uintBitsToFloat((uvec2(words.w) << uvec2(15u, 23u)) & 0x7f800000u);
    vec4 q = vec4(ivec4(words) >> 16);
    float share = weight * steps.x * steps.x;
#ifdef QS_MIRRORS
    share = q.w < 0.0 ? -share : share;
    q.w = abs(q.w);
#endif
    vec4 scaled = q * share;
    sums.position += dot(q.xyz, position) * scaled.xyz;
    sums.normal += dot(q.xyz, normal) * scaled.xyz;
    sums.tangent += dot(q.xyz, tangent) * scaled.xyz;
    sums.turn += q.w * scaled - vec4(0.0, 0.0, 0.0, dot(q.xyz, scaled.xyz));
    sums.translation += vec3(ivec3(words.xyz << 16u) >> 16) * (weight * steps.y);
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
    qs_packed_sums sums = qs_packed_sums(vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), vec4(0.0));
    qs_add_packed(sums, position, normal, tangent, joints.x, QS_WEIGHTS > 1 ? weights.x : 1.0);
#if QS_WEIGHTS > 1
    qs_add_packed(sums, position, normal, tangent, joints.y, weights.y);
#endif
#if QS_WEIGHTS > 2
    qs_add_packed(sums, position, normal, tangent, joints.z, weights.z);
#endif
#if QS_WEIGHTS > 3
    qs_add_packed(sums, position, normal, tangent, joints.w, weights.w);
#endif
    float keep = 0.5 * sums.turn.w;
    position = 2.0 * (sums.position + cross(sums.turn.xyz, position) + keep * position) + sums.translation;
    normal = sums.normal + cross(sums.turn.xyz, normal) + keep * normal;
    tangent = sums.tangent + cross(sums.turn.xyz, tangent) + keep * tangent;
}
