// Traces the sphere, and smooths every edge over the width of a pixel. Drivers disagree on dFdx and its kin by
// more than a comparison of frames allows, so the derivatives are worked out here.
uniform mat3 to_body;
uniform float pixel; // in radii
uniform float slope; // the radius over the focal length; 0 is orthographic

in vec2 disc;
out vec4 color;

const vec3 IVORY = vec3(0.95, 0.93, 0.88);

#ifdef TEXTURED
uniform sampler2D map;

vec3 surface_color(vec3 p, vec3 dx, vec3 dy)
{
    const vec2 PER_RADIAN = vec2(0.15915494, -0.31830989);
    float square = max(dot(p.xz, p.xz), 1e-8), across = sqrt(square);
    vec2 uv = 0.5 + vec2(atan(p.x, p.z + 1e-12), atan(p.y, across)) * PER_RADIAN;
    // The level of detail is halfway between what each direction needs, or the poles would be a blur.
    vec3 east = vec3(p.z, 0.0, -p.x) / square;
    vec2 texels = abs(PER_RADIAN) * vec2(textureSize(map, 0));
    texels *= vec2(length(vec2(dot(east, dx), dot(east, dy))), length(vec2(dx.y, dy.y)) / across);
    vec4 texel = textureLod(map, uv, 0.5 * log2(max(texels.x, 1.0) * max(texels.y, 1.0)));
    return mix(IVORY, texel.rgb, texel.a);
}
#else
float squared_distance(vec2 p, vec2 a, vec2 b)
{
    vec2 along = b - a, offset = p - a;
    offset -= along * clamp(dot(offset, along) / dot(along, along), 0.0, 1.0);
    return dot(offset, offset);
}

// To the strokes of X, Y or Z, whichever `axis` picks. Each is folded onto itself, to need fewer of them.
float letter_distance(vec2 p, vec3 axis)
{
    const vec2 O = vec2(0.0), CORNER = vec2(0.105, 0.135);
    vec2 folded = axis.x * abs(p) + axis.y * vec2(abs(p.x), p.y) + axis.z * (p.y < 0.0 ? -p : p);
    float stem = squared_distance(folded, O, vec2(0.0, -CORNER.y));
    float bar = squared_distance(folded, CORNER, vec2(-CORNER.x, CORNER.y));
    float strokes = min(squared_distance(folded, O, CORNER), dot(axis, vec3(1.0, stem, bar)));
    vec2 below_letter = p + vec2(0.0, 0.228); // a dot tells X and Z from their half turns
    return sqrt(min(strokes, dot(below_letter, below_letter)));
}

float below(float value, float edge, float width)
{
    return clamp((edge - value) / width + 0.5, 0.0, 1.0);
}

// Chequered octants, and a lettered badge on each axis: filled at its positive end, and open at its negative one.
vec3 surface_color(vec3 p, vec3 dx, vec3 dy)
{
    const mat3 AXIS_COLORS = mat3(0.86, 0.22, 0.22, 0.13, 0.60, 0.33, 0.16, 0.42, 0.88);
    vec3 widths = 1.2 * sqrt(dx * dx + dy * dy) + 1e-6, sides = clamp(2.0 * p / widths, -1.0, 1.0), size = abs(p);
    vec3 paint = mix(vec3(0.47, 0.55, 0.66), IVORY, 0.5 + 0.5 * sides.x * sides.y * sides.z);

    vec3 axis = size.x > max(size.y, size.z) ? vec3(1, 0, 0) : size.y > size.z ? vec3(0, 1, 0) : vec3(0, 0, 1);
    float height = dot(p, axis), end = sign(height), width = dot(widths, axis);
    vec2 on_badge = axis.x * vec2(-end * p.z, p.y) + axis.y * vec2(p.x, -end * p.z) + axis.z * vec2(end * p.x, p.y);
    float ink = below(letter_distance(on_badge, axis), 0.03, 0.5 * dot(widths, 1.0 - axis));
    float depth = 1.0 - abs(height);
    vec3 hue = AXIS_COLORS * axis;
    vec3 badge = mix(vec3(1.0), hue, end > 0.0 ? 1.0 - ink : max(ink, 1.0 - below(depth, 0.043, width)));
    paint = mix(paint, vec3(1.0), below(depth, 0.074, width));
    return mix(paint, badge, below(depth, 0.062, width));
}
#endif

// A warm key light at the upper left, a cool sky and a glossy coat. Squares and roots stand in for sRGB.
vec3 lit(vec3 paint, vec3 normal, vec3 to_eye)
{
    const vec3 KEY = normalize(vec3(-0.45, 0.62, 0.64));
    float diffuse = max(0.85 * dot(normal, KEY) + 0.15, 0.0), grazing = 1.0 - max(dot(normal, to_eye), 0.0);
    vec3 light = vec3(0.86, 0.83, 0.78) * diffuse + vec3(0.13, 0.145, 0.175) * (1.0 + 0.3 * normal.y);
    float gloss = max(dot(normal, normalize(KEY + to_eye)), 0.0);
    grazing *= grazing;
    vec3 coat = vec3(0.30 * pow(gloss, 120.0)) + vec3(0.09, 0.11, 0.15) * grazing * grazing;
    return sqrt(min(paint * paint * light + coat, 1.0));
}

void main()
{
    float reach = length(disc);
    vec2 at = disc / max(reach, 1.0);
    // The same point as qs_trackball_point gives.
    float square = min(dot(at, at), 1.0), height = sqrt(1.0 - square), secant = sqrt(1.0 + slope * slope);
    float divisor = 1.0 + square * slope * slope, spread = (secant - slope * height) / divisor;
    vec3 normal = vec3(at * spread, (secant * square * slope + height) / divisor), to_eye = vec3(-slope * at, 1.0);
    // How far that point moves from this pixel to the next, to the right and upward.
    vec3 receding = to_body * to_eye / max(height, sqrt(pixel));
    vec3 dx = (to_body[0] - receding * normal.x) * spread * pixel;
    vec3 dy = (to_body[1] - receding * normal.y) * spread * pixel;
    float cover = clamp((1.0 - reach) / pixel + 0.5, 0.0, 1.0);
    color = vec4(lit(surface_color(to_body * normal, dx, dy), normal, normalize(to_eye)), 1.0) * cover;
}
