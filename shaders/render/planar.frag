// Spine's two-colour tint. The page, the colours and the result are all premultiplied.
in vec2 page_uv;
flat in vec4 light;
flat in vec3 dark;
uniform sampler2D page;
uniform bool multiplies;
out vec4 fragment;

void main()
{
    vec4 texel = texture(page, page_uv);
    fragment = texel * light + vec4((texel.a - texel.rgb) * dark, 0.0);
    if (multiplies) {
        // The colour is the factor for what is below. The alpha is the share of light that this takes away, so that a
        // shadow on a transparent background still darkens whatever the picture is later laid over.
        vec3 factor = fragment.rgb + (1.0 - fragment.a);
        fragment = vec4(factor, 1.0 - (factor.r + factor.g + factor.b) / 3.0);
    }
}
