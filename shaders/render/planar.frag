// Spine's two-colour tint. The page, the colours and the result are all premultiplied.
in vec2 page_uv;
flat in vec4 light;
flat in vec3 dark;
uniform sampler2D page;
out vec4 fragment;

void main()
{
    vec4 texel = texture(page, page_uv);
    fragment = texel * light + vec4((texel.a - texel.rgb) * dark, 0.0);
}
