// Studio lighting that follows the viewer: a warm key, a cool fill, the sky, and a rim that parts the figure from the
// background. Both sides of a face are lit. Each of these adds a step:
//   TEXTURED   an image            CUT_OUT    only a range of alpha is drawn, and the image is premultiplied
//   TINTED     a linear colour     MIRRORED   the winding may be reversed, so faces are culled here and not by GL
in vec3 view_normal;
in vec2 texture_uv;
#ifdef TINTED
in vec4 tint;
#endif
#ifdef MIRRORED
in float handedness;
#endif
uniform sampler2D image;
uniform vec2 alpha_range; // from, and up to but not including
uniform bool translucent, draws_front;
out vec4 fragment;

const vec3 key = vec3(-0.55, 0.60, 0.58), fill = vec3(0.80, 0.10, 0.59);

vec3 to_srgb(vec3 linear)
{
    linear = max(linear, 0.0);
    return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main()
{
#if defined(TEXTURED)
    vec4 surface = texture(image, texture_uv);
#elif defined(TINTED)
    vec4 surface = vec4(1.0);
#else
    vec4 surface = vec4(0.72, 0.71, 0.70, 1.0);
#endif
#ifdef CUT_OUT
    surface.rgb /= max(surface.a, 1e-6);
#endif
#ifdef TINTED
    surface *= vec4(to_srgb(tint.rgb), tint.a);
#endif
    float alpha = 1.0;
#ifdef CUT_OUT
    if (surface.a < alpha_range.x || surface.a >= alpha_range.y)
        discard;
    alpha = translucent ? surface.a : 1.0;
#endif
#ifdef MIRRORED
    bool front = gl_FrontFacing != (handedness < 0.0);
    if (front != draws_front)
        discard;
#else
    bool front = gl_FrontFacing;
#endif
    vec3 n = view_normal * inversesqrt(max(dot(view_normal, view_normal), 1e-12));
    n = front ? n : -n;
    float edge = 1.0 - abs(n.z);
    vec3 light = mix(vec3(0.05, 0.045, 0.04), vec3(0.20, 0.22, 0.27), 0.5 + 0.5 * n.y) +
                 vec3(1.20, 1.14, 1.04) * max(dot(n, key), 0.0) + vec3(0.12, 0.15, 0.21) * max(dot(n, fill), 0.0) +
                 vec3(0.40, 0.46, 0.58) * (edge * edge * edge);
    // Light adds up linearly, and images are stored at a gamma of about 2.
    fragment = vec4(min(surface.rgb * sqrt(light), 1.0), 1.0) * alpha;
}
