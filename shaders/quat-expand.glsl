// Linear blend skinning from a quaternion palette, through a matrix that the shader builds.
// A joint is two vec4: a unit quaternion, then the translation with the scale in w. That is a qs_transform.
// Paste it after the #version line (330 or 300 es) and call qs_skin; the normal comes back not of unit length.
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

// A rotation matrix is linear in the ten products of its quaternion's parts. So the products are blended, and one
// matrix is built for the vertex rather than one for each joint.
struct qs_products {
    vec4 squares;         // xx, yy, zz, ww
    vec3 pairs, by_w;     // yz, zx, xy and xw, yw, zw
    vec3 translation;
};

void qs_add_products(inout qs_products sums, int joint, float weight)
{
    vec4 q = QS_ROW(joint, 0), place = QS_ROW(joint, 1);
    vec4 scaled = q * (weight * place.w);
    sums.squares += scaled * q;
    sums.pairs += scaled.yzx * q.zxy;
    sums.by_w += scaled.xyz * q.w;
    sums.translation += weight * place.xyz;
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
#endif
{
    qs_products sums = qs_products(vec4(0.0), vec3(0.0), vec3(0.0), vec3(0.0));
    qs_add_products(sums, joints.x, QS_WEIGHTS > 1 ? weights.x : 1.0);
#if QS_WEIGHTS > 1
    qs_add_products(sums, joints.y, weights.y);
#endif
#if QS_WEIGHTS > 2
    qs_add_products(sums, joints.z, weights.z);
#endif
#if QS_WEIGHTS > 3
    qs_add_products(sums, joints.w, weights.w);
#endif
    vec3 diagonal = sums.squares.xyz + dot(sums.squares, vec4(-0.5, -0.5, -0.5, 0.5));
    vec3 plus = sums.pairs + sums.by_w, minus = sums.pairs - sums.by_w;
    mat3 halved = mat3(diagonal.x, plus.z, minus.y, minus.z, diagonal.y, plus.x, plus.y, minus.x, diagonal.z);
    position = 2.0 * (halved * position) + sums.translation;
    normal = halved * normal;
#ifdef QS_TANGENTS
    tangent = halved * tangent;
#endif
}
