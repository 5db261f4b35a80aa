// Spine's two-colour tint, in premultiplied alpha.
in vec2 image_uv;
in vec2 page_uv;
uniform sampler2D page; // premultiplied
uniform vec4 kept;      // left, top, right and bottom of what trimming left of the image
uniform vec4 light;
uniform vec3 dark;
out vec4 fragment;

void main()
{
    vec4 texel = texture(page, page_uv);
    // Beyond what was kept lie other regions. Zero leaves the picture alone in every blend mode.
    vec2 inside = step(kept.xy, image_uv) * step(image_uv, kept.zw);
    fragment = inside.x * inside.y * light.a * vec4(texel.rgb * light.rgb + (texel.a - texel.rgb) * dark, texel.a);
}
