// A qs_spine_vertex.
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
layout(location = 3) in vec3 dark_color;
uniform mat4 model_to_clip;
uniform vec3 paint; // of a shape that has no image, and otherwise white
out vec2 page_uv;
flat out vec4 light;
flat out vec3 dark;

void main()
{
    page_uv = uv;
    light = color * vec4(paint, 1.0);
    dark = dark_color;
    gl_Position = vec4((model_to_clip * vec4(position, 0.0, 1.0)).xy, 0.0, 1.0);
}
