// Hands the skinned vertex to transform feedback, as the CPU kernels would give it.
out vec3 skinned_position;
out vec3 skinned_normal;
out float skinned_handedness; // -1 where the pose mirrors the vertex, which is looked for only with QS_MIRRORS

vec3 unit(vec3 v)
{
    return v * inversesqrt(max(dot(v, v), 1e-30));
}

#ifdef QS_MIRRORS
vec3 skinned_axis(vec3 axis)
{
    vec3 position = qs_position;
    qs_skin(position, axis, QS_VERTEX_WEIGHTS);
    return unit(axis);
}
#endif

void main()
{
    vec3 position, normal;
    qs_skinned(position, normal);
#ifdef QS_PLANAR
    position.z = 0.0;
    normal = vec3(0.0, 0.0, 1.0);
#endif
    skinned_position = position;
    skinned_normal = unit(normal);
    skinned_handedness = 1.0;
#ifdef QS_MIRRORS
    if (dot(skinned_axis(vec3(1, 0, 0)), cross(skinned_axis(vec3(0, 1, 0)), skinned_axis(vec3(0, 0, 1)))) < 0.0)
        skinned_handedness = -1.0;
#endif
    gl_Position = vec4(position, 1.0);
}
