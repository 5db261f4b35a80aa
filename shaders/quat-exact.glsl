// Linear blend skinning as MD5 and Spine define it: any number of weights, each with its own position.
// A joint is two vec4: a unit quaternion, then the translation with the scale in w. That is a qs_transform.
// Paste it after the #version line (330 or 300 es) and call qs_skin; the normal comes back not of unit length.
// Define QS_JOINTS to size the palette, or QS_ROW for another storage.
// Define QS_TANGENTS to skin a tangent too.
// palette: quat-exact
#ifndef QS_ROW
#ifndef QS_JOINTS
#define QS_JOINTS 60
#endif
uniform vec4 qs_palette[2 * QS_JOINTS];
#define QS_ROW(joint, row) qs_palette[2 * (joint) + (row)]
#endif

// A mesh's weights, 2048 to a line. Pass a vertex's range of them as an attribute.
#ifdef VULKAN
layout(binding = 6)
#endif
uniform highp sampler2D qs_weight_texture; // RGBA32F: a position and a weight, which is a qs_weight
#ifdef VULKAN
layout(binding = 7)
#endif
uniform highp usampler2D qs_weight_joint_texture; // R32UI: its joint

vec3 qs_rotate(vec4 q, vec3 v)
{
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
}

#ifdef QS_TANGENTS
#define QS_SKINS_TANGENT
void qs_skin(out vec3 position, inout vec3 normal, inout vec3 tangent, int first_weight, int weight_count)
#else
void qs_skin(out vec3 position, inout vec3 normal, int first_weight, int weight_count)
#endif
{
    vec3 bind_normal = normal;
    position = vec3(0.0);
    normal = vec3(0.0);
#ifdef QS_TANGENTS
    vec3 bind_tangent = tangent;
    tangent = vec3(0.0);
#endif
    for (int i = first_weight; i < first_weight + weight_count; i++) {
        ivec2 texel = ivec2(i & 2047, i >> 11);
        vec4 weight = texelFetch(qs_weight_texture, texel, 0);
        int joint = int(texelFetch(qs_weight_joint_texture, texel, 0).x);
        vec4 q = QS_ROW(joint, 0), place = QS_ROW(joint, 1);
        float share = weight.w * place.w;
        position += share * qs_rotate(q, weight.xyz) + weight.w * place.xyz;
        normal += share * qs_rotate(q, bind_normal);
#ifdef QS_TANGENTS
        tangent += share * qs_rotate(q, bind_tangent);
#endif
    }
}
