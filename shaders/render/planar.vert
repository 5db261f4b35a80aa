// A vertex of a Spine attachment that the quaternion shader has skinned, or of a mask.
layout(location = 0) in vec2 position;
layout(location = 2) in vec2 uv;
uniform mat4 model_to_clip;
uniform mat3x2 uv_to_page;
out vec2 image_uv;
out vec2 page_uv;

void main()
{
    image_uv = uv;
    page_uv = uv_to_page * vec3(uv, 1.0);
    gl_Position = vec4((model_to_clip * vec4(position, 0.0, 1.0)).xy, 0.0, 1.0);
}
