// A vertex that a technique has skinned, on its way to lit.frag, which lists the steps that may be defined.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
uniform mat4 model_to_clip;
uniform mat3 model_to_view;
out vec2 texture_uv;
#ifdef FLAT
uniform vec4 view_sphere; // the pivot, and one over the radius
out vec3 view_position;
#else
out vec3 view_normal;
#endif
#ifdef TINTED
layout(location = 3) in vec4 color;
uniform vec4 material_color;
out vec4 tint;
#endif
#ifdef MIRRORED
layout(location = 4) in float vertex_handedness;
out float handedness;
#endif
#ifdef EMISSIVE
layout(location = 5) in vec2 second_uv;
uniform mat3x2 to_emissive_uv;
out vec2 emissive_uv;
#endif

void main()
{
    texture_uv = uv;
#ifdef FLAT
    view_position = model_to_view * ((position - view_sphere.xyz) * view_sphere.w);
#else
    view_normal = model_to_view * normal;
#endif
#ifdef TINTED
    tint = material_color * color;
#endif
#ifdef MIRRORED
    handedness = vertex_handedness;
#endif
#ifdef EMISSIVE
    emissive_uv = to_emissive_uv * vec3(second_uv, 1.0);
#endif
    gl_Position = model_to_clip * vec4(position, 1.0);
}
