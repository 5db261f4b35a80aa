// One instance is a rectangle round the line from a parent to its joint. Distances are in units of `thickness`.
layout(location = 0) in vec3 parent;
layout(location = 1) in vec3 joint;
uniform mat4 model_to_clip;
uniform vec2 thickness; // in clip space
out vec2 place;         // along the bone from the parent, and across it
flat out float bone_length;

const float margin = 3.0;

vec2 project(vec3 point)
{
    vec4 clip = model_to_clip * vec4(point, 1.0);
    return clip.xy / (max(clip.w, 1e-6) * thickness);
}

void main()
{
    vec2 from = project(parent), to = project(joint);
    bone_length = distance(from, to);
    vec2 along = bone_length > 1e-3 ? (to - from) / bone_length : vec2(1.0, 0.0);
    place = vec2((gl_VertexID & 1) == 0 ? -margin : bone_length + margin, gl_VertexID < 2 ? -margin : margin);
    gl_Position = vec4((from + place.x * along + place.y * vec2(-along.y, along.x)) * thickness, 0.0, 1.0);
}
