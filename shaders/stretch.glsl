// Linear blend skinning for joints with unequal scale or shear. Use it in place of mat3x4.glsl, whose palette it reads.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
// Define QS_JOINTS to size the palette, QS_WEIGHTS (1 to 4) to skip unused weights, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too. With QS_EXACT_FORM as 1, it takes the weights of quat-exact.glsl.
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
#ifndef QS_EXACT_FORM
#define QS_EXACT_FORM 0
#endif

#if QS_EXACT_FORM
#ifndef QS_WEIGHT
uniform highp sampler2D qs_weight_texture;
uniform highp usampler2D qs_weight_joint_texture;
#define QS_WEIGHT(index) texelFetch(qs_weight_texture, ivec2((index) & 2047, (index) >> 11), 0)
#define QS_WEIGHT_JOINT(index) texelFetch(qs_weight_joint_texture, ivec2((index) & 2047, (index) >> 11), 0).x
#endif
#define QS_WEIGHT_PARAMETERS int first_weight, int weight_count
#else
#define QS_WEIGHT_PARAMETERS ivec4 joints, vec4 weights
#endif

void qs_add_rows(inout vec4 top, inout vec4 middle, inout vec4 bottom, int joint, float weight)
{
    vec4 first = QS_ROW(joint, 0), second = QS_ROW(joint, 1), third = QS_ROW(joint, 2);
    top += weight * first;
    middle += weight * second;
    bottom += weight * third;
}

vec3 qs_apply_rows(vec4 top, vec4 middle, vec4 bottom, vec4 v)
{
    return vec3(dot(top, v), dot(middle, v), dot(bottom, v));
}

// A normal needs the inverse transpose of the matrix whose rows these are. That is its cofactor matrix over its
// determinant, of which only the sign matters here, so a joint that is scaled to nothing divides nothing by zero.
vec3 qs_turn_normal(vec3 top, vec3 middle, vec3 bottom, vec3 normal)
{
    // Cofactors are products of two entries, which would leave float's range long before the entries do.
    vec3 sizes = abs(top) + abs(middle) + abs(bottom);
    float size = max(sizes.x + sizes.y + sizes.z, 1e-30);
    vec3 a = top / size, b = middle / size, c = bottom / size;
    vec3 turned = vec3(dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal));
    return dot(a, cross(b, c)) < 0.0 ? -turned : turned;
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, QS_WEIGHT_PARAMETERS)
#else
void qs_skin(inout vec3 position, inout vec3 normal, QS_WEIGHT_PARAMETERS)
#endif
{
    vec4 top = vec4(0.0, 0.0, 0.0, 0.0), middle = top, bottom = top;
#if QS_EXACT_FORM
    position = vec3(0.0, 0.0, 0.0);
    for (int i = first_weight; i < first_weight + weight_count; i++) {
        vec4 weight = QS_WEIGHT(i);
        int joint = int(QS_WEIGHT_JOINT(i));
        position += weight.w * qs_apply_rows(QS_ROW(joint, 0), QS_ROW(joint, 1), QS_ROW(joint, 2), vec4(weight.xyz, 1.0));
        qs_add_rows(top, middle, bottom, joint, weight.w);
    }
#else
    for (int i = 0; i < QS_WEIGHTS; i++)
        qs_add_rows(top, middle, bottom, joints[i], QS_WEIGHTS > 1 ? weights[i] : 1.0);
    position = qs_apply_rows(top, middle, bottom, vec4(position, 1.0));
#endif
    normal = qs_turn_normal(top.xyz, middle.xyz, bottom.xyz, normal);
#ifdef QS_TANGENTS
    tangent = vec3(dot(top.xyz, tangent), dot(middle.xyz, tangent), dot(bottom.xyz, tangent));
#endif
}
