// A control that skins nothing: its time is what a stage costs by itself. A technique that is no slower than this is
// not being run.
void qs_skin(inout vec3 position, inout vec3 normal, ivec4 joints, vec4 weights)
{
}
