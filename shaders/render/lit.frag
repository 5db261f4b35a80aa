// Studio lighting that follows the viewer: a warm key, a cool fill, the sky, and a rim that parts the figure from the
// background. Both sides of a face are lit. Define TEXTURED for an image, and CUT_OUT too if it has holes.
in vec3 view_normal;
in vec2 texture_uv;
uniform sampler2D image; // premultiplied
out vec4 fragment;

const vec3 key = vec3(-0.55, 0.60, 0.58), fill = vec3(0.80, 0.10, 0.59);

void main()
{
#ifdef TEXTURED
    vec4 surface = texture(image, texture_uv);
#else
    vec4 surface = vec4(0.72, 0.71, 0.70, 1.0);
#endif
#ifdef CUT_OUT
    if (surface.a < 0.5)
        discard;
    surface.rgb /= surface.a;
#endif
    vec3 n = view_normal * inversesqrt(max(dot(view_normal, view_normal), 1e-12));
    n = gl_FrontFacing ? n : -n;
    float edge = 1.0 - abs(n.z);
    vec3 light = mix(vec3(0.05, 0.045, 0.04), vec3(0.20, 0.22, 0.27), 0.5 + 0.5 * n.y) +
                 vec3(1.20, 1.14, 1.04) * max(dot(n, key), 0.0) + vec3(0.12, 0.15, 0.21) * max(dot(n, fill), 0.0) +
                 vec3(0.40, 0.46, 0.58) * (edge * edge * edge);
    // Light adds up linearly, and images are stored at a gamma of about 2.
    fragment = vec4(surface.rgb * sqrt(light), 1.0);
}
