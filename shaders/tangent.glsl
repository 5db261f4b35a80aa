// With QS_TANGENTS, gives a function that knows only normals the form with a tangent, which turns as a normal does.
// The compiler is left to share the work of the two calls.
#if defined(QS_TANGENTS) && !defined(QS_SKINS_TANGENT)
#if QS_EXACT_FORM
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, int joints, int weights)
#else
void qs_skin(inout vec3 position, inout vec3 normal, inout vec3 tangent, ivec4 joints, vec4 weights)
#endif
{
    vec3 again = position;
    qs_skin(again, tangent, joints, weights);
    qs_skin(position, normal, joints, weights);
}
#endif
