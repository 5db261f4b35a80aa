// A bone that tapers toward its joint, or the joint's dot, with a dark outline that shows on any colour.
in vec2 place;
flat in float bone_length;
uniform bool joints;
out vec4 fragment;

void main()
{
    float along = clamp(place.x, 0.0, bone_length);
    float outside = joints ? distance(place, vec2(bone_length, 0.0)) - 1.7
                           : distance(place, vec2(along, 0.0)) - mix(1.2, 0.45, along / max(bone_length, 1.0));
    if (outside > 0.7)
        discard;
    fragment = vec4(outside > 0.0 ? vec3(0.08) : joints ? vec3(1.0) : vec3(1.0, 0.6, 0.0), 1.0);
}
