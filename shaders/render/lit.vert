// A vertex that a technique has skinned, on its way to lit.frag.
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
uniform mat4 model_to_clip;
uniform mat3 model_to_view;
out vec3 view_normal;
out vec2 texture_uv;
#ifdef TINTED
layout(location = 3) in vec4 color;
uniform vec4 material_color;
out vec4 tint;
#endif
#ifdef MIRRORED
layout(location = 4) in float vertex_handedness;
out float handedness;
#endif

void main()
{
    view_normal = model_to_view * normal;
    texture_uv = uv;
#ifdef TINTED
    tint = material_color * color;
#endif
#ifdef MIRRORED
    handedness = vertex_handedness;
#endif
    gl_Position = model_to_clip * vec4(position, 1.0);
}
