// Studio lighting that follows the viewer: a warm key, a cool fill, the sky, and a rim that parts the figure from the
// background. Both sides of a face are lit. Defining each of these names adds a step:
//   TEXTURED   The colour has an image.
//   CUT_OUT    Only a range of alpha is drawn, and the image is premultiplied.
//   TINTED     The material or the vertices give a linear colour.
//   MIRRORED   The winding may be reversed, so faces are culled here and not by GL.
//   FLAT       Each face is shaded by its own normal.
//   UNLIT      The colour shows as it is.
//   EMISSIVE   The surface gives off light of its own.
in vec2 texture_uv;
#ifdef FLAT
in vec3 view_position;
#else
in vec3 view_normal;
#endif
#ifdef TINTED
in vec4 tint;
#endif
#ifdef MIRRORED
in float handedness;
#endif
#ifdef EMISSIVE
in vec2 emissive_uv;
uniform sampler2D emissive_image;
uniform vec3 emission; // linear
#endif
uniform sampler2D image;
uniform vec2 alpha_range; // from, and up to but not including
uniform bool translucent, draws_front, draws_back;
out vec4 fragment;

vec3 to_srgb(vec3 linear)
{
    linear = max(linear, 0.0);
    return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

vec3 unit(vec3 v)
{
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

vec3 studio_light(vec3 normal)
{
    const vec3 TO_KEY = vec3(-0.55, 0.60, 0.58), TO_FILL = vec3(0.80, 0.10, 0.59);
    const vec3 GROUND = vec3(0.05, 0.045, 0.04), SKY = vec3(0.20, 0.22, 0.27);
    const vec3 KEY = vec3(1.20, 1.14, 1.04), FILL = vec3(0.12, 0.15, 0.21), RIM = vec3(0.40, 0.46, 0.58);
    float edge = 1.0 - abs(normal.z);
    return mix(GROUND, SKY, 0.5 + 0.5 * normal.y) + KEY * max(dot(normal, TO_KEY), 0.0) +
           FILL * max(dot(normal, TO_FILL), 0.0) + RIM * (edge * edge * edge);
}

void main()
{
#ifdef MIRRORED
    // This avoids comparing gl_FrontFacing with another bool, which softpipe gets wrong.
    bool front = (gl_FrontFacing ? handedness : -handedness) >= 0.0;
#else
    bool front = gl_FrontFacing;
#endif
#ifdef FLAT
    vec3 normal = unit(cross(dFdx(view_position), dFdy(view_position)));
#else
    vec3 normal = unit(front ? view_normal : -view_normal);
#endif
#ifdef UNLIT
    vec3 light = vec3(1.0);
#else
    vec3 light = studio_light(normal);
#endif

#ifdef TEXTURED
    vec4 surface = texture(image, texture_uv);
#else
    vec4 surface = vec4(1.0);
#endif
#ifdef CUT_OUT
    surface.rgb /= max(surface.a, 1e-6);
#endif
#ifdef TINTED
    surface *= vec4(to_srgb(tint.rgb), tint.a);
#endif
    // Light adds up linearly, and images are stored at a gamma of about 2.
    vec3 linear = surface.rgb * surface.rgb * light;
#ifdef EMISSIVE
    vec3 glow = texture(emissive_image, emissive_uv).rgb * to_srgb(emission);
    linear += glow * glow;
#endif

    float alpha = 1.0;
#ifdef CUT_OUT
    if (surface.a < alpha_range.x || surface.a >= alpha_range.y)
        discard;
    alpha = translucent ? surface.a : 1.0;
#endif
#ifdef MIRRORED
    if (front ? !draws_front : !draws_back)
        discard;
#endif
    fragment = vec4(sqrt(min(linear, 1.0)), 1.0) * alpha;
}
