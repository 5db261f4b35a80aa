// Linear blend skinning with 16 bytes a joint: one uvec4, of signed 16-bit numbers that share two exponents.
//   high halves of x, y, z, w   the quaternion, with w >= 0, times the square root of |scale|; w takes the scale's sign
//   low halves of x, y, z       the translation
//   low half of w               bits 8 to 15 and 0 to 7: the float exponents of one step of each
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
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

// With q = (u, w) of any length, half of the matrix of q v q* is (w w - u.u) / 2 I + u u^T + w [u]x. The products in
// that are blended, and give one matrix for the vertex, as in quat-fold.glsl.
#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    vec3 axis[QS_WEIGHTS], weighted[QS_WEIGHTS], skew = vec3(0.0, 0.0, 0.0), translation = skew;
    vec4 squares = vec4(skew, 0.0);
    for (int i = 0; i < QS_WEIGHTS; i++) {
        uvec4 words = QS_ROW(joints[i], 0);
        vec2 steps = uintBitsToFloat(uvec2(words.w << 15u, words.w << 23u) & 0x7f800000u);
        vec4 q = vec4(ivec4(words) >> 16);
        float weight = QS_WEIGHTS > 1 ? weights[i] : 1.0, share = weight * steps.x * steps.x;
#ifdef QS_MIRRORS
        share = q.w < 0.0 ? -share : share;
        q.w = abs(q.w);
#endif
        vec4 scaled = share * q;
        axis[i] = q.xyz;
        weighted[i] = scaled.xyz;
        squares += scaled * q;
        skew += q.w * scaled.xyz;
        translation += vec3(ivec3(words.xyz << 16u) >> 16) * (weight * steps.y);
    }
    vec3 diagonal = squares.xyz + 0.5 * (squares.w - squares.x - squares.y - squares.z), plus = skew;
    for (int k = 0; k < QS_WEIGHTS; k++)
        plus += weighted[k].yzx * axis[k].zxy;
    vec3 minus = plus - 2.0 * skew;
    position = translation + 2.0 * (diagonal * position + minus.zxy * position.yzx + plus.yzx * position.zxy);
    normal = diagonal * normal + minus.zxy * normal.yzx + plus.yzx * normal.zxy;
#ifdef QS_TANGENTS
    tangent = diagonal * tangent + minus.zxy * tangent.yzx + plus.yzx * tangent.zxy;
#endif
}
