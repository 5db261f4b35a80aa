// Linear blend skinning as MD5 and Spine define it: any number of weights, each with its own position.
// A joint is two vec4: a unit quaternion, then the translation with the scale in w. That is a qs_transform.
// Paste it after the #version line (330 or 300 es) or prelude.hlsl, and call qs_skin. Normalise the normal afterwards.
// Define QS_JOINTS to size the palette, or QS_ROW for another storage; QS_WEIGHT and QS_WEIGHT_JOINT likewise.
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
#ifndef QS_WEIGHT
#ifdef VULKAN
layout(binding = 6)
#endif
uniform highp sampler2D qs_weight_texture; // RGBA32F: a position and a weight, which is a qs_weight
#ifdef VULKAN
layout(binding = 7)
#endif
uniform highp usampler2D qs_weight_joint_texture; // R32UI: its joint
#define QS_WEIGHT(index) texelFetch(qs_weight_texture, ivec2((index) & 2047, (index) >> 11), 0)
#define QS_WEIGHT_JOINT(index) texelFetch(qs_weight_joint_texture, ivec2((index) & 2047, (index) >> 11), 0).x
#endif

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
    position = vec3(0.0, 0.0, 0.0);
    normal = vec3(0.0, 0.0, 0.0);
#ifdef QS_TANGENTS
    vec3 bind_tangent = tangent;
    tangent = vec3(0.0, 0.0, 0.0);
#endif
    for (int i = first_weight; i < first_weight + weight_count; i++) {
        vec4 weight = QS_WEIGHT(i);
        int joint = int(QS_WEIGHT_JOINT(i));
        vec4 q = QS_ROW(joint, 0), place = QS_ROW(joint, 1);
        float share = weight.w * place.w;
        position += share * qs_rotate(q, weight.xyz) + weight.w * place.xyz;
        normal += share * qs_rotate(q, bind_normal);
#ifdef QS_TANGENTS
        tangent += share * qs_rotate(q, bind_tangent);
#endif
    }
}
