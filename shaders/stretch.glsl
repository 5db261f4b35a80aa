// Linear blend skinning for joints with unequal scale or shear, which only matrices hold: three rows a joint.
// A normal then needs the blend's inverse transpose. That is its cofactor matrix over its determinant, of which only the
// sign matters here, so a joint that is scaled to nothing divides nothing by zero.
mat3x4 qs_joint(int joint)
{
    return mat3x4(QS_ROW(joint, 0), QS_ROW(joint, 1), QS_ROW(joint, 2));
}

vec3 qs_turn_normal(mat3x4 blend, vec3 normal)
{
    // Cofactors are products of two entries, which would leave float's range long before the entries do.
    vec3 sizes = abs(blend[0].xyz) + abs(blend[1].xyz) + abs(blend[2].xyz);
    mat3 rows = mat3(blend) / max(sizes.x + sizes.y + sizes.z, 1e-30);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    return (dot(rows[0], cofactors[0]) < 0.0 ? -normal : normal) * cofactors;
}

#if QS_EXACT_FORM
// As in quat-exact.glsl.
uniform highp sampler2D qs_weight_texture;
uniform highp usampler2D qs_weight_joint_texture;

void qs_skin(out vec3 position, inout vec3 normal, int first_weight, int weight_count)
{
    mat3x4 blend = mat3x4(0.0);
    position = vec3(0.0);
    for (int i = first_weight; i < first_weight + weight_count; i++) {
        ivec2 texel = ivec2(i & 2047, i >> 11);
        vec4 weight = texelFetch(qs_weight_texture, texel, 0);
        mat3x4 rows = qs_joint(int(texelFetch(qs_weight_joint_texture, texel, 0).x)) * weight.w;
        position += vec4(weight.xyz, 1.0) * rows;
        blend += rows;
    }
    normal = qs_turn_normal(blend, normal);
}
#else
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
{
    mat3x4 blend = qs_joint(joints.x) * weights.x + qs_joint(joints.y) * weights.y + qs_joint(joints.z) * weights.z +
                   qs_joint(joints.w) * weights.w;
    position = vec4(position, 1.0) * blend;
    normal = qs_turn_normal(blend, normal);
}
#endif
