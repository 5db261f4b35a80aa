// Hands the skinned vertex to transform feedback, as the CPU kernels would give it.
out vec3 skinned_position;
out vec3 skinned_normal;

void main()
{
    vec3 position, normal;
    qs_skinned(position, normal);
#ifdef QS_PLANAR
    position.z = 0.0;
    normal = vec3(0.0, 0.0, 1.0);
#endif
    skinned_position = position;
    skinned_normal = normal * inversesqrt(max(dot(normal, normal), 1e-30));
    gl_Position = vec4(position, 1.0);
}
